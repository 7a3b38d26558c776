"""Reads a master, and makes the students' sheet from it.

A master is a notebook in nbgrader's format. Its first code cell sets up imports and data. Answer cells hold
solution regions, check cells hold a hidden-tests region, and worked solutions are mark-scheme regions.
"""

import ast
import base64
import copy
import hashlib
import json
import lzma
import re
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from cca_lesson.course import MASTERS

FORMAT = 2
RELEASED = Path(__file__).with_name("format_1.json.xz")  # The code and headings of that format's masters.
MAX_BYTES = 20_000_000
MAX_CELLS = 1000
STUB = "# Write your answer in this cell."
# A cell that imports for itself can say "run the first cell", where a bare `check` would raise NameError.
CALL = "from cca_lesson.classroom import check; check."
NAMED_CHECK = re.compile(r'\A# Run this cell to check exercise ([\w-]+)|\bcheck\.exercise\("([\w-]+)"\)')


class NotebookError(ValueError):
    """A file can't be used. The message names the cause and the cure."""


def read_notebook(path: Path) -> NotebookNode:
    """Read a notebook, whatever its file name."""
    if path.stat().st_size > MAX_BYTES:
        raise NotebookError(f"larger than {MAX_BYTES // 10**6} MB: clear its outputs and save it again")
    try:
        content = json.loads(path.read_bytes())
        notebook = nbformat.v4.to_notebook(content)
        sound = notebook.nbformat == 4 and all(
            isinstance(cell.source, str)
            and cell.cell_type
            and isinstance(cell.metadata.get("nbgrader", {}), dict)
            for cell in notebook.cells
        )
    except (ValueError, TypeError, AttributeError, KeyError, RecursionError):
        sound = False
    if not sound:
        raise NotebookError(
            "not a notebook, or a damaged one: unpack it if it is a zip, or ask for the .ipynb file"
        )
    if len(notebook.cells) > MAX_CELLS:
        raise NotebookError(f"more than {MAX_CELLS} cells: remove those that are not needed")
    return notebook


def exercise_of(cell: NotebookNode) -> str | None:
    """The id of the exercise that a cell checks, if it is a check cell."""
    if cell.cell_type != "code":
        return None
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("grade") and not marks.get("solution"):
        return str(marks.get("grade_id"))
    named = NAMED_CHECK.search(cell.source)  # Some editors drop metadata, so the source carries the id too.
    return named and (named[1] or named[2])


@dataclass(frozen=True)
class Exercise:
    """One exercise of a master. `sealed` is its check with the first cell, encoded for `check.sealed`."""

    title: str
    points: float
    sealed: str


@dataclass(frozen=True)
class Master:
    """A master notebook. Its file name, without the extension, is the id of its sheet."""

    name: str
    notebook: NotebookNode
    setup: str
    exercises: dict[str, Exercise]


def read_master(path: Path) -> Master:
    """Read a master, and refuse one that would leak a solution or give wrong marks."""
    try:
        return _as_master(path.stem, read_notebook(path))
    except NotebookError as error:
        raise NotebookError(f"{path.name}: {error}") from None


def _as_master(sheet: str, notebook: NotebookNode) -> Master:
    setup = next((cell.source for cell in notebook.cells if cell.cell_type == "code"), "")
    exercises: dict[str, Exercise] = {}
    title = ""
    for number, cell in enumerate(notebook.cells, start=1):
        if cell.cell_type == "markdown":
            title = next(iter(re.findall(r"^## (.+)", cell.source, flags=re.M)), title)
        if name := exercise_of(cell):
            if name in exercises or not re.fullmatch(r"[\w-]+", name):
                raise NotebookError(f"cell {number} needs a grade_id of its own: letters, digits, _ and -")
            sealed = base64.b64encode(f"{setup}\n{cell.source}".encode()).decode()
            exercises[name] = Exercise(title or name, _points(cell, number), sealed)
        else:
            _for_students(cell, number)
    if not exercises:
        raise NotebookError('no check cell: give one the nbgrader metadata "grade": true')
    return Master(sheet, notebook, setup, exercises)


@cache
def course_master(name: str) -> Master | None:
    """The installed course's master of this name, if there is one."""
    return next((read_master(path) for path in MASTERS.glob("*.ipynb") if path.stem == name), None)


def is_installed(master: Master) -> bool:
    """Whether a master has the checks of the course's own, so that every student has them too."""
    installed = course_master(master.name)
    return installed is not None and installed.exercises == master.exercises


@cache
def released_masters() -> dict[str, Master]:
    """The course's masters as they were in format 1. Its sheets carry these very checks."""
    stored = json.loads(lzma.decompress(RELEASED.read_bytes()))
    return {name: _as_master(name, nbformat.from_dict(notebook)) for name, notebook in stored.items()}


def pack(master: Master) -> str:
    """What a sheet needs of its master, as text that a reader does not take in at a glance."""
    checks = {
        name: (x.title, x.points, base64.b64decode(x.sealed).decode()) for name, x in master.exercises.items()
    }
    return base64.b64encode(zlib.compress(json.dumps([checks, blank_answers(master)]).encode())).decode()


def unpack(text: str) -> tuple[dict[str, Exercise], list[str]]:
    """The exercises and the blank answers that `pack` stored."""
    checks, blanks = json.loads(zlib.decompress(base64.b64decode(text)))
    exercises = {
        name: Exercise(title, points, base64.b64encode(code.encode()).decode())
        for name, (title, points, code) in checks.items()
    }
    return exercises, blanks


def blank_answers(master: Master) -> list[str]:
    """The sources of the answer cells, as a student gets them."""
    cells = [cell for cell in master.notebook.cells if cell.metadata.get("nbgrader", {}).get("solution")]
    return [_for_students(cell, 0) for cell in cells]


def _call(cell: NotebookNode) -> Any:
    return ast.parse(cell.source).body[-1].value


def _points(cell: NotebookNode, number: int) -> float:
    try:
        points = next(ast.literal_eval(word.value) for word in _call(cell).keywords if word.arg == "points")
    except (SyntaxError, ValueError, IndexError, AttributeError, StopIteration):
        raise NotebookError(
            f"cell {number} must be Python that ends in a check, such as check.value(..., points=2). "
            "Is this a students' sheet, and not its master?"
        ) from None
    if points != cell.metadata.get("nbgrader", {}).get("points"):
        raise NotebookError(f"cell {number} says points={points}. Give its nbgrader metadata the same points")
    return points


def _for_students(cell: NotebookNode, number: int) -> str:
    """The source of a cell that is no check, without its solution."""
    marks = cell.metadata.get("nbgrader", {})
    if marks.get("grade"):
        raise NotebookError(
            f"cell {number} is to be marked by hand, which this grader can't do. Remove its points"
        )
    source = cell.source
    for region, stub in [("SOLUTION", rf"\1{STUB}"), ("MARK SCHEME", "")]:
        source = re.sub(rf"^([ \t]*).*BEGIN {region}(?s:.*?)END {region}.*$", stub, source, flags=re.M)
    if re.search(r"(BEGIN|END) (SOLUTION|MARK SCHEME)", source):
        raise NotebookError(f"cell {number} has a BEGIN or END line without its partner. Add the missing one")
    if cell.cell_type == "code" and re.search(
        r"HIDDEN TESTS|check\.(value|example|function|line|derivation)\(", source
    ):
        raise NotebookError(f'cell {number} holds a check. Give it the nbgrader metadata "grade": true')
    return STUB if marks.get("solution") and source == cell.source else source.strip()


def make_sheet(master: Master) -> NotebookNode:
    """The students' sheet: no solutions, no outputs, one line for each check, and the total at the end."""
    sheet = copy.deepcopy(master.notebook)
    cells = []
    for number, cell in enumerate(sheet.cells, start=1):
        cells.append(cell)
        if name := exercise_of(cell):
            if any(word.arg == "practice" for word in _call(cell).keywords):
                invitation = (
                    f'*To practise with fresh numbers, run* `check.practice("{name}")` *in a new cell.*'
                )
                cells.append(new_markdown_cell(invitation, id=f"practice-{number}"))
            cell.source = f'{CALL}exercise("{name}")'
            cell.metadata.update(editable=False, deletable=False)
        else:
            cell.source = _for_students(cell, number)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    first = next(i for i, cell in enumerate(cells) if cell.cell_type == "code")
    if is_installed(master):
        cells[first].source += f'\n\ncheck.begin("{master.name}")'
    else:
        source = (
            f'# Run this cell first. It holds the checks.\n{CALL}begin({master.name!r}, "{pack(master)}")'
        )
        folded = {"jupyter": {"source_hidden": True}, "editable": False, "deletable": False}
        cells.insert(first, new_code_cell(source, metadata=folded, id="checks"))
    cells.append(new_code_cell(f"# Your total, and what is left.\n{CALL}total()", id="total"))
    sheet.cells = [cell for cell in cells if cell.source]
    sheet.nbformat_minor = 5  # The first version in which cells have ids.
    for number, cell in enumerate(sheet.cells):
        cell.setdefault("id", f"cell-{number}")
    sheet.metadata.pop("widgets", None)
    sheet.metadata["cca_lesson"] = {
        "sheet": master.name,
        "format": FORMAT,
        "exercises": list(master.exercises),
        "blank": _fingerprint(sheet),
    }
    return sheet


def _fingerprint(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps([cell.source for cell in notebook.cells]).encode()).hexdigest()[:16]


def write_sheet(master: Path, out: Path) -> None:
    """Write a master's sheet. The only file it will replace is a sheet that nobody has written in."""
    sheet = make_sheet(read_master(master))
    if out.exists():
        try:
            old = read_notebook(out)
            is_blank = old.metadata.get("cca_lesson", {}).get("blank") == _fingerprint(old)
        except NotebookError:
            is_blank = False
        if not is_blank:
            raise NotebookError(f"{out} exists and is not a blank sheet. Move it, or choose another name")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(nbformat.writes(sheet) + "\n", encoding="utf-8", newline="\n")
