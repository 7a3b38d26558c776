"""Makes the students' sheet from a master: for practice, with its checks, or for an exam, without."""

import ast
import copy
import hashlib
import io
import json
import re
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from cca_lesson.classroom.feedback import quote
from cca_lesson.classroom.masters import (
    Master,
    NotebookError,
    check_call,
    exercise_of,
    for_student,
    is_installed,
    label_of,
    pack,
    read_master,
    read_notebook,
    without_solution,
)

FORMAT = 2
# A cell that imports for itself can say "run the first cell", where a bare `check` would raise NameError.
CALL_PREFIX = "from cca_lesson.classroom import check; check."


def make_sheet(master: Master, *, exam: bool = False, student: str = "") -> NotebookNode:
    """The students' sheet: no solutions, no outputs, and a short call in place of each check."""
    master = for_student(master, student)
    sheet = copy.deepcopy(master.notebook)
    cells = [new_markdown_cell(f"This sheet is for {quote(student)}.", id="student")] if student else []
    for number, cell in enumerate(sheet.cells, start=1):
        cells.append(cell)
        if exam:  # An editor may keep anything in the metadata, and an id may be a digest of the solution.
            cell.metadata, cell.id = _only(cell.metadata, "nbgrader"), f"exam-{number}"
        if name := exercise_of(cell):
            kind, arguments = check_call(cell)
            cell.source = f'{CALL_PREFIX}exercise("{name}")'
            if exam:
                cell.source = _preview(name, kind, arguments, master.exercises[name].code)
            elif "practice" in arguments:
                offer = f'*To practise with fresh numbers, run* `check.practice("{name}")` *in a new cell.*'
                cells.append(new_markdown_cell(offer, id=f"practice-{number}"))
            cell.metadata.update(editable=False, deletable=False)
        else:
            cell.source = without_solution(cell, number)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
        if "attachments" in cell:
            names = "|".join(map(re.escape, sorted(cell.attachments, key=len, reverse=True)))
            shown = re.findall(f"attachment:({names})", unquote(cell.source))
            cell.attachments = _only(cell.attachments, *shown)
    if exam:
        sheet.metadata = _only(sheet.metadata, "kernelspec", "language_info")
    else:
        _add_checks(cells, master)
    sheet.cells = [cell for cell in cells if cell.source]
    sheet.metadata.pop("widgets", None)
    label = {"sheet": master.name, "format": FORMAT, "exercises": list(master.exercises)}
    personal = {key: x for key, x in {"exam": exam, "student": student}.items() if x}
    sheet.metadata["cca_lesson"] = label | personal | {"blank": _fingerprint(sheet)}
    return sheet


def _only(entries: NotebookNode, *keys: str) -> NotebookNode:
    return NotebookNode({key: entries[key] for key in keys if key in entries})


def _add_checks(cells: list[NotebookNode], master: Master) -> None:
    first = next(i for i, cell in enumerate(cells) if cell.cell_type == "code")
    if is_installed(master):
        cells[first].source += f'\n\ncheck.begin("{master.name}")'
    else:
        begin = f'{CALL_PREFIX}begin({master.name!r}, "{pack(master)}")'
        source = f"# Run this cell first. It holds the checks.\n{begin}"
        folded = {"jupyter": {"source_hidden": True}, "editable": False, "deletable": False}
        cells.insert(first, new_code_cell(source, metadata=folded, id="checks"))
    cells.append(new_code_cell(f"# Your total, and what is left.\n{CALL_PREFIX}total()", id="total"))


def _preview(name: str, kind: str, arguments: dict[str, ast.expr], code: str) -> str:
    """What an exam has in place of a check: the name of its variable, and the symbols that it may use."""
    call = ast.unparse(arguments["name"])
    if kind in ("line", "derivation"):
        from cca_lesson.classroom.previews import declarations  # Building the derivation takes a second.

        private: dict[str, Any] = {"display": print}
        statements = ast.parse(code).body[:-1]
        with redirect_stdout(io.StringIO()):  # The premises may be worked out from the first cell's data.
            exec(compile(ast.Module(statements, []), "<check>", "exec"), private)
        given, start = (
            eval(ast.unparse(arguments.get(x, ast.Constant(""))), private) for x in ("given", "start")
        )
        call += f", {kind}={declarations(given, start)!r}"
    return f"# Run this cell to preview exercise {name}. It gives no verdict.\n{CALL_PREFIX}preview({call})"


def _fingerprint(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps([cell.source for cell in notebook.cells]).encode()).hexdigest()[:16]


def _is_blank_sheet(path: Path) -> bool:
    try:
        notebook = read_notebook(path)
    except NotebookError:
        return False
    return label_of(notebook).get("blank") == _fingerprint(notebook)


def write_sheet(master: Path, out: Path, *, exam: bool = False, student: str = "") -> None:
    """Write a master's sheet. The only file it will replace is a sheet that nobody has written in."""
    sheet = make_sheet(read_master(master), exam=exam, student=student)
    if out.exists() and not _is_blank_sheet(out):
        raise NotebookError(f"{out} exists and is not a blank sheet. Move it, or choose another name")
    _write(sheet, out)


def write_nbgrader_source(master: Path, out: Path) -> None:
    """Write a master as nbgrader wants it: with every cell's metadata, and with each check hidden."""
    notebook = read_master(master).notebook
    if out.exists():
        raise NotebookError(f"{out} exists. Move it, or choose another name")
    for cell in notebook.cells:
        if exercise_of(cell) and "BEGIN HIDDEN TESTS" not in cell.source:
            cell.source = f"### BEGIN HIDDEN TESTS\n{cell.source}\n### END HIDDEN TESTS"
    _write(notebook, out)


def _write(notebook: NotebookNode, out: Path) -> None:
    notebook.nbformat_minor = 5  # The first version in which cells have ids.
    for number, cell in enumerate(notebook.cells):
        cell.setdefault("id", f"cell-{number}")
    out.parent.mkdir(parents=True, exist_ok=True)
    out.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
