"""Marks a learner's line of algebra against the line that was asked for."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy as sp

from cca_lesson.classroom.feedback import quote
from cca_lesson.derivation.examples import theory
from cca_lesson.derivation.symbols import S12, S21
from cca_lesson.proof import Chapter, Gradient, Step, tex
from cca_lesson.proof.bridge import read_side
from cca_lesson.proof.combination import Equation

SYNONYMS = {S21: S12.T}
FORM = (
    "Write the line as a pair, `left, right`, in the course's symbols, with no quotes, `==` or `Eq`. "
    "For example: `s.S12 * s.w2, 0`."
)


def judge_of_line(
    target: tuple[Any, Any],
    given: Sequence[Step],
    by: Equation | None,
    mistakes: Mapping[str, tuple[Any, Any]],
) -> Callable[[Any], str | None]:
    """A function that says what is wrong with a line, or returns None."""
    scratch = Chapter(theory, 0, {})
    step = scratch.derive(*target, by=by, using=given, why="")
    if not step.verify():
        raise ValueError("The exercise's own target is not proved. Check its `given` and `by`.")
    slips = {message: scratch.derive(*slip, using=[step], why="") for message, slip in mistakes.items()}

    def find_fault(answer: Any) -> str | None:
        try:
            lhs, rhs = map(read_side, answer.args if isinstance(answer, sp.Eq) else _pair(answer))
            verdict = step.check(lhs, rhs)
        except TypeError:
            return FORM
        except ValueError as error:
            return quote(error)
        if step.is_restated_by(lhs, rhs, SYNONYMS):
            return None
        named = next((m for m, slip in slips.items() if slip.is_restated_by(lhs, rhs, SYNONYMS)), "")
        asked = symbols_of(*(side for side in map(read_side, target) if not side.has(Gradient)))
        reminder = f"The line asked for is written in {', '.join(f'${tex(symbol)}$' for symbol in asked)}."
        if verdict.status not in ("false", "shape"):
            standing = "That is true, but" if verdict else "On every example that is true, but"
            return f"{standing} not the line asked for. {named or reminder}"
        strays = set(symbols_of(lhs, rhs)) - {*symbols_of(step.lhs, step.rhs), S12, S21}
        advice = named or (reminder if strays else "")
        finding = "Its shapes don't fit." if verdict.status == "shape" else "Here is a counterexample."
        return f"{advice}\n\n{finding} {verdict.explanation}".strip()

    return find_fault


def symbols_of(*expressions: sp.Expr) -> list[sp.Expr]:
    return sorted({s for expr in expressions for s in expr.free_symbols}, key=str)


def _pair(answer: Any) -> Sequence[Any]:
    if not isinstance(answer, tuple | list) or len(answer) != 2:
        raise TypeError
    return answer
