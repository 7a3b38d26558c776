"""Shows how a line or a derivation is read, in an exam. It knows the symbols, but no premise and no goal."""

from collections.abc import Mapping, Sequence
from typing import Any

from cca_lesson.classroom.derivations import ExerciseBoard, as_text
from cca_lesson.classroom.feedback import quote
from cca_lesson.classroom.lines import read_line
from cca_lesson.proof import Step
from cca_lesson.proof.kernel.tree import Claim
from cca_lesson.proof.spelling import Unreadable, key_of
from cca_lesson.proof.typeset import inline, pieces
from cca_lesson.proof.work import Line


class _Unjudged(Line):
    def _repr_markdown_(self) -> str:
        return f"{self.number}. {inline(list(self.pieces))}"


class _ReadingBoard(ExerciseBoard):
    def __init__(self, symbols: Mapping[str, str]) -> None:
        super().__init__((), "")
        for key, declaration in symbols.items():
            self.scope.let(declaration)
            self.scope.names[key] = self.scope.names[key_of(declaration.partition(":")[0])]
        self.scope.used.clear()  # An answer may repeat a definition, and we can't compare the two.

    def _judge(self, written: Claim, text: str, in_chain: bool) -> None:
        self.entries.append(_Unjudged(self._lines + 1, text, tuple(pieces(written)), "unproved", ""))


def declarations(given: Sequence[Step], start: str) -> dict[str, str]:
    """The name and shape of each symbol that an exercise adds to the course's."""
    course = ExerciseBoard((), "").scope.names
    return {
        key: f"{x.name}: {'×'.join(map(str, x.shape)) if x.is_Matrix else 'number'}"
        for key, x in ExerciseBoard(given, start).scope.names.items()
        if course.get(key) != x and not x.is_integer
    }


def typeset_derivation(answer: Any, symbols: Mapping[str, str]) -> str:
    """Each line in Markdown, or why it can't be read."""
    if (text := as_text(answer)) is None:
        return "The derivation can't be read. Write it as text, one equation to a line."
    return _ReadingBoard(symbols).write(text)._repr_markdown_()


def typeset_line(answer: Any, symbols: Mapping[str, str]) -> str:
    """The line in Markdown, or why it can't be read."""
    try:
        return inline(pieces(*read_line(answer, _ReadingBoard(symbols))))
    except (TypeError, ValueError) as error:
        return f"The line can't be read. {error if isinstance(error, Unreadable) else quote(error)}"
