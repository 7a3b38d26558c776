"""Runs the checks of a sheet for the learner who has it open."""

import ast
import io
import zlib
from collections import Counter
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np

from cca_lesson.classroom.causes import fault_in_value
from cca_lesson.classroom.feedback import Feedback, quote
from cca_lesson.classroom.masters import Exercise


def run_check(code: str) -> Feedback:
    """Run a check among variables of its own, which the learner's can neither disturb nor see."""
    *statements, last = ast.parse(code).body
    if not isinstance(last, ast.Expr):
        raise ValueError("A check cell must end in a call to a check, such as check.value(...).")
    private: dict[str, Any] = {}
    exec(compile(ast.Module(statements, []), "<check>", "exec"), private)
    return cast(Feedback, eval(compile(ast.Expression(last.value), "<check>", "eval"), private))


def _check_quietly(exercise: Exercise) -> Feedback:
    with redirect_stdout(io.StringIO()):
        return run_check(exercise.code)


@dataclass
class Sitting:
    """The exercises of the open sheet, and how many practice questions each has set."""

    exercises: dict[str, Exercise] = field(default_factory=dict)
    rounds: Counter[str] = field(default_factory=Counter)

    def total(self) -> Feedback:
        """Check every exercise afresh."""
        marks = [(exercise, _check_quietly(exercise)) for exercise in self.exercises.values()]
        points, possible = sum(mark.points for _, mark in marks), sum(x.points for x, _ in marks)
        left = [
            f"- **{x.title}**: {mark.points:g} of {x.points:g}"
            + ", not answered yet" * mark.message.startswith("○")
            for x, mark in marks
            if mark.points < x.points
        ]
        rest = "Still to do:\n\n" + "\n".join(left) if left else "Nothing is left to do."
        return Feedback(points, f"**{points:g} of {possible:g} points.** {rest}")

    def practise(self, name: str, exercise: Exercise, answer: Any) -> str:
        """Set a new question or, given an answer, judge it against the latest."""
        practice = _check_quietly(exercise).practice
        if practice is None:
            return f"Exercise {quote(name)} has no fresh numbers. Those that do say so under their check."
        if answer is not None and not self.rounds[name]:
            return f'There is no question to answer yet. Run `check.practice("{name}")` first.'
        self.rounds[name] += answer is None
        rng = np.random.default_rng([zlib.crc32(name.encode()), self.rounds[name]])
        question, expected, worked = practice.fresh(rng)
        if answer is None:
            return (
                f"**Practice {self.rounds[name]}.** {question}\n\n"
                f'To have it judged, run `check.practice("{name}", your_answer)` in another cell.\n\n'
                f"<details><summary>Worked solution</summary>\n\n{worked}\n\n</details>"
            )
        if fault := fault_in_value(answer, expected, {}, practice.same):
            return f"✗ **Not yet.** {fault}"
        return f'✓ **Correct.** For new numbers, run `check.practice("{name}")` again.'
