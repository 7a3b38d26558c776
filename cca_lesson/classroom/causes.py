"""Names the cause of a wrong number, array or formula."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cca_lesson.classroom.compare import Same, close, numbers
from cca_lesson.classroom.functions import attempt


def fault_in_value(answer: Any, expected: Any, mistakes: Mapping[str, Any], same: Same) -> str | None:
    def equals(other: Any) -> bool:
        outcome = attempt(same, (answer, other))
        return not isinstance(outcome, BaseException) and bool(outcome)

    if equals(expected):
        return None
    for message, wrong in mistakes.items():
        if equals(wrong):
            return message
    if close(answer, expected, tolerance=0.01):
        return "That is close, but not close enough. Give exact values, such as `2 / 7`, and don't round."
    if isinstance(expected, tuple) and not (
        isinstance(answer, tuple | list) and len(answer) == len(expected)
    ):
        return f"The answer should have {len(expected)} parts, separated by commas."
    if isinstance(expected, tuple) and same is close:
        right = [
            str(k) for k, parts in enumerate(zip(answer, expected, strict=True), start=1) if close(*parts)
        ]
        if right:
            return f"Of the {len(expected)} parts, these are right so far: {', '.join(right)}."
    if isinstance(answer, str) and not isinstance(expected, str):
        return "Your answer is text. Remove the quotes."
    found, wanted = (attempt(numbers, (x,)) for x in (answer, expected))
    if isinstance(found, np.ndarray) and isinstance(wanted, np.ndarray) and found.shape != wanted.shape:
        return f"Your answer has shape {found.shape}, but it should have shape {wanted.shape}."
    return "That is not the answer, nor a slip that this check knows."
