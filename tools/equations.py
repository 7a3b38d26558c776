"""Make docs/equations.md from the steps of the derivation."""

from collections import Counter
from itertools import groupby
from pathlib import Path

from cca_lesson.derivation import steps
from cca_lesson.proof import Step

NOTEBOOKS = Path(__file__).resolve().parents[1] / "notebooks"

INTRODUCTION = """\
# Every equation

`tools/rebuild.py` writes this page from the steps in `cca_lesson/derivation/`. Edit those, not this.

A step's name is stable, and its number may change. Each identity and inequality is proved from the
definitions and the assumptions that it rests on. An assumption is *supposed* of the problem, *chosen* by us,
or *provided* by a cited theorem. A cited statement needs a known theorem or an argument in words, so the
machine has not proved it. [Architecture](architecture.md#how-a-step-is-proved) says what a proof consists of.
Lessons 15 to 18 derive their own results on boards, and those are not listed here.
"""


def standing(step: Step) -> str:
    """How strongly a step is established."""
    verdict = step.verify()
    if verdict.status == "given":
        return f"provided by ({step.source.number})" if step.source else step.role or step.kind
    return f"proved, {verdict.strength}" if verdict else verdict.status


def row(step: Step) -> str:
    """One step as a row of a table."""
    statement = f"${step.formula}$" if step.formula else step.words
    source = f": {step.cites}" if step.cites else ""
    return f"| {step.number} | {statement} | {standing(step)}{source} | `{step.name}` |"


def equations_page() -> str:
    """The whole page, in Markdown."""
    lines = [INTRODUCTION, "| Standing | Steps |", "|:--|--:|"]
    counts = Counter(
        standing(step).partition(" (")[0].replace(" by", " by a cited theorem") for step in steps()
    )
    lines += [f"| {label} | {count} |" for label, count in counts.most_common()]
    for lesson, group in groupby(steps(), key=lambda step: int(step.number.split(".")[0])):
        (notebook,) = NOTEBOOKS.glob(f"{lesson:02}_*.ipynb")
        lines += [
            "",
            f"## Lesson {lesson:02}",
            "",
            f"From [{notebook.stem}](../notebooks/{notebook.name}).",
            "",
        ]
        lines += ["| No. | Statement | Standing | Name |", "|:--|:--|:--|:--|", *map(row, group)]
    return "\n".join(lines) + "\n"
