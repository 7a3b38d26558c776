"""What the board answers, and how a notebook shows it."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from cca_lesson.proof.slips import Kind
from cca_lesson.proof.spelling import code
from cca_lesson.proof.typeset import inline

LineStatus = Literal["proved", "false", "shape", "unproved", "unreadable", "carried"]
MARKS = {
    "proved": "✓",
    "false": "✗ **False.**",
    "shape": "✗ **The shapes don't fit.**",
    "unproved": "? **Unproved.**",
    "unreadable": "? **Unreadable.**",
    "carried": "↳ **Carried.**",
}


@dataclass(frozen=True)
class Line:
    """The judgement of one equation or inequality.

    Attributes
    ----------
    text
        The line as it was typed. `formula` is its LaTeX, as it was understood.
    status
        "proved", "false", "shape", "unproved", "unreadable", or "carried": wrong, but it follows rightly from
        a wrong line above.
    reason
        Why, in Markdown. For a wrong line it names the slip, and ends in the evidence against the line.
    slip
        None, "factor", "sign", "transpose", "order", "index", "inverse" or "term".
    uses
        What the proof of a proved line builds on, as in ("line 2", "(3.9)").
    """

    number: int
    text: str
    pieces: tuple[str, ...]
    status: LineStatus
    reason: str
    slip: Kind | None = None
    uses: tuple[str, ...] = ()

    @property
    def formula(self) -> str:
        return " ".join(self.pieces)

    def _repr_markdown_(self) -> str:
        shown = inline(list(self.pieces)) if self.pieces else code(self.text[:200])
        return f"{self.number}. {shown} &emsp; {MARKS[self.status]} {self.reason}"


@dataclass(frozen=True, repr=False)
class Work:
    """A judged board. `reached` says whether it has a goal, and a proved line or chain states it."""

    entries: tuple[Line | str, ...]
    reached: bool
    outcome: str

    @property
    def lines(self) -> list[Line]:
        """One for each equation or inequality to be judged, and one for anything that could not be read."""
        return [entry for entry in self.entries if isinstance(entry, Line)]

    def __repr__(self) -> str:
        return f"<Board: {', '.join(line.status for line in self.lines) or 'no lines'}>"

    def _repr_markdown_(self) -> str:
        paragraphs: list[str] = []
        for word, group in groupby(self.entries, lambda x: "" if isinstance(x, Line) else x.split()[0]):
            shown = [x._repr_markdown_() if isinstance(x, Line) else x.removeprefix(word) for x in group]
            paragraphs += [word + "; &ensp;".join(shown)] if word else shown
        return "\n\n".join([*paragraphs, self.outcome]).strip() or "The board is empty."
