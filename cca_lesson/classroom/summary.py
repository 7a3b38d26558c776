"""What a class got right, and its commonest mistakes."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from cca_lesson.classroom.feedback import quote
from cca_lesson.classroom.grading import Grade

MISTAKES_SHOWN = 3
VERDICT = re.compile(r"^[✗◐○] |\*\*Not yet\.\*\* |\S+ of \S+ points so far\. ")
FAULTY_LINE = re.compile(r"&emsp; [✗?] (.*)")
COUNTEREXAMPLE = re.compile(r"(The premises allow|A numerical example that|On (an|a numerical) example,).*")
# What differs between two students who made the same mistake: numbers, and quotes of their own text.
PARTICULARS = re.compile(r"`[^`]*`|[-−]?\d+(\.\d+)?(e[-+]?\d+)?")


@dataclass
class _Tally:
    hand_ins: int = 0
    right: int = 0
    mistakes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)


class Summary:
    """Counts for each exercise of each sheet. It keeps one message of each kind."""

    def __init__(self) -> None:
        self._sheets: dict[str, dict[tuple[str, str], _Tally]] = defaultdict(lambda: defaultdict(_Tally))

    def add(self, grade: Grade) -> None:
        if grade.master is None:
            return
        for name, exercise in grade.master.exercises.items():
            tally, message = self._sheets[grade.master.name][name, exercise.title], grade.marks[name].message
            tally.hand_ins += 1
            if message.startswith("✓"):
                tally.right += 1
            else:
                gist = _gist(message)
                kind = "".join(PARTICULARS.sub("", gist).split())
                tally.mistakes[kind] += 1
                tally.examples[kind] = min(gist, tally.examples.get(kind, gist))

    def as_markdown(self) -> str:
        parts = [
            "# How the class did",
            "Each mistake is shown by one student's feedback. Numbers may differ.",
        ]
        for sheet, tallies in sorted(self._sheets.items()):
            parts.append(f"## Sheet {quote(sheet)}")
            for (_, title), x in tallies.items():
                parts += [f"### {title}", f"**{x.right / x.hand_ins:.0%} right**: {x.right} of {x.hand_ins}."]
                commonest = sorted(x.mistakes, key=lambda kind: (-x.mistakes[kind], kind))[:MISTAKES_SHOWN]
                parts += [f"- **{x.mistakes[kind]} ×** {x.examples[kind]}" for kind in commonest]
        return "\n\n".join(parts)


def _gist(message: str) -> str:
    """A message's first line or, for a derivation, the first fault, less any counterexample."""
    if message.startswith("○"):
        return "Not answered."
    gist = VERDICT.sub("", message).partition("\n")[0]
    if line := FAULTY_LINE.search(message):
        gist = f"The first line at fault: {line[1]}"
    return COUNTEREXAMPLE.sub("", gist).strip()
