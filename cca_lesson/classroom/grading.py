"""Marks one hand-in with its master's checks."""

import os
import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import NamedTuple, TypeVar

from nbformat import NotebookNode
from tqdm import tqdm

from cca_lesson.classroom.feedback import quote
from cca_lesson.classroom.kernel import Kernel
from cca_lesson.classroom.masters import (
    Exercise,
    Master,
    NotebookError,
    exercise_of,
    for_student,
    is_installed,
    label_of,
    pack,
    read_notebook,
    released_masters,
)
from cca_lesson.classroom.sheets import CALL_PREFIX, FORMAT

MAX_KERNELS = 4
TIMEOUTS_PER_HAND_IN = 12  # A hand-in's own cells may take this many timeouts in all.
# A hand-in's own calls to its checks, in either format. They are never run.
OWN_CHECKS = re.compile(
    rf'^check\.sealed\(\s*"[^"]*"\s*\)|^(?:{re.escape(CALL_PREFIX)}|check\.)(?:begin|exercise|preview|total)\(.*',
    flags=re.M,
)
SOLUTION_MARKER = re.compile("BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
DERIVATION_CHECK = re.compile(r'^check\.derivation\(\s*"(\w+)"', flags=re.M)
UNDECIDED = re.compile(r"\*\*(Unreadable|Unproved)\.\*\*")
Job = TypeVar("Job")


class Mark(NamedTuple):
    """An exercise's title and points, and what one answer to it earned."""

    title: str
    possible: float
    points: float
    message: str


@dataclass
class Grade:
    """The marks of one file, by exercise. It has none if it could not be graded, and `notes` says why."""

    marks: dict[str, Mark] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def points(self) -> float:
        return sum(mark.points for mark in self.marks.values())

    @property
    def possible(self) -> float:
        return sum(mark.possible for mark in self.marks.values())

    @cached_property  # The table of marks is written again after every hand-in.
    def undecided(self) -> list[str]:
        """The exercises with a line that the checker could not read, or neither prove nor refute."""
        return [name for name, mark in self.marks.items() if UNDECIDED.search(mark.message)]


def grade(path: Path, masters: Mapping[str, Master], timeout: float, student: str, cancelled: Event) -> Grade:
    """Grade one file, with the variant of `student`, if any. A file that can't be graded gets a note."""
    try:
        notebook = read_notebook(path)
        master, notes = _as_handed_out(notebook, for_student(identify(notebook, masters), student))
        if any(SOLUTION_MARKER.search(cell.source) for cell in notebook.cells):
            notes.append("it holds text of the published solutions")
        result = _grade_notebook(notebook, master, timeout, cancelled)
        return Grade(result.marks, notes + result.notes)
    except (NotebookError, OSError, RuntimeError) as error:
        return Grade(notes=[f"not graded: {error}"])


def _grade_notebook(notebook: NotebookNode, master: Master, timeout: float, cancelled: Event) -> Grade:
    # The master need not have imported `check`, or may use that name for something else.
    begin = f'__import__("cca_lesson.classroom").classroom.check.begin("", "{pack(master)}")'
    with Kernel(f"{master.setup}\n{begin}", timeout, cancelled) as kernel:
        return _run_cells(notebook, master, kernel, time.monotonic() + TIMEOUTS_PER_HAND_IN * timeout)


@contextmanager
def in_parallel(
    work: Callable[[Job, Event], Grade], jobs: Sequence[Job], label: str
) -> Iterator[Iterator[tuple[Job, Grade]]]:
    """Give each job with its grade, as they finish. Leaving the block stops the rest."""
    cancelled = Event()
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS))
    try:
        pending = {pool.submit(work, job, cancelled): job for job in jobs}
        with tqdm(as_completed(pending), label, len(jobs), unit="file", disable=len(jobs) == 1) as finished:
            yield ((pending[future], future.result()) for future in finished)
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def identify(notebook: NotebookNode, masters: Mapping[str, Master]) -> Master:
    """The master of a hand-in: the one its metadata names, or else the one whose exercises it holds."""
    if label := label_of(notebook):
        if label.get("format") not in range(1, FORMAT + 1):
            raise NotebookError(f"its format is {label.get('format')}: upgrade cca-lesson to grade it")
        if str(label.get("sheet")) not in masters:
            raise NotebookError(f"no master is named {label.get('sheet')}: give its folder with --masters")
        return masters[str(label["sheet"])]
    present = {exercise_of(cell) for cell in notebook.cells}
    matches = [
        master
        for name, master in masters.items()
        if present & {*master.exercises, *released_masters().get(name, master).exercises}
    ]
    if not matches:
        raise NotebookError("a notebook, but not a known exercise sheet: ask for the sheet, or use --masters")
    if len(matches) > 1:
        names = " and ".join(master.name for master in matches)
        raise NotebookError(f"it holds exercises of {names}: ask for one sheet in each file")
    return matches[0]


def _as_handed_out(notebook: NotebookNode, master: Master) -> tuple[Master, list[str]]:
    """The master with the exercises that were on this sheet, and a note if those are not all that it has."""
    label = label_of(notebook)
    is_sealed = any(re.search(r"^check\.sealed\(", cell.source, flags=re.M) for cell in notebook.cells)
    if (label["format"] == 1 if label else is_sealed) and is_installed(master):
        return released_masters().get(master.name, master), []
    listed = label.get("exercises")
    exercises = {
        name: x for name, x in master.exercises.items() if isinstance(listed, list) and name in listed
    }
    if not exercises or listed == list(master.exercises):
        return master, []
    note = f"its sheet and the master differ: marked out of the {len(exercises)} exercises that both have"
    return replace(master, exercises=exercises), [note]


def _run_cells(notebook: NotebookNode, master: Master, kernel: Kernel, deadline: float) -> Grade:
    """Run the learner's cells in order, with the master's checks in place of theirs."""
    marks: dict[str, Mark] = {}
    notes: list[str] = []
    settled: set[str] = set()
    failures: dict[str, str] = {}  # For each exercise, the last error in the cells that lead up to its check.
    # A derivation is slow to mark. It is plain text, so it can change only in a cell that names its variable.
    variables = {name: m[1] for name, x in master.exercises.items() if (m := DERIVATION_CHECK.search(x.code))}
    unchanged: set[str] = set()

    def check(name: str) -> None:
        if name in master.exercises and name not in settled | unchanged:
            if name in variables:
                unchanged.add(name)
            mark, trouble = _mark(master.exercises[name], kernel)
            if mark.points >= marks.get(name, mark).points:
                marks[name] = mark
            if trouble:
                notes.append(f"{name}: the check could not finish: {trouble}")
            if trouble or mark.points == mark.possible:
                settled.add(name)

    failure = ""
    for number, cell in enumerate(notebook.cells, start=1):
        source = OWN_CHECKS.sub("", cell.source) if cell.cell_type == "code" else ""
        if lines := [line for line in source.splitlines() if line.strip() and not line.startswith("#")]:
            if time.monotonic() > deadline:
                notes.append(f"out of time: cell {number} and the cells after it were not run")
                break
            unchanged -= {name for name in unchanged if variables[name] in source}
            outcome = kernel.run(source)
            if outcome.tampered:
                notes.insert(0, f"cell {number} replaced the checks' {outcome.tampered}: it was undone")
            if error := outcome.error:
                failure = f"The cell that begins {quote(lines[0])} failed: {quote(error)}."
                notes.append(f"cell {number}: {error}")
        if name := exercise_of(cell):
            check(name)
            failures[name], failure = failure, ""
    for name in master.exercises:  # A check cell may have been deleted, or its answer written below it.
        check(name)
        if failures.get(name) and not marks[name].points:
            marks[name] = marks[name]._replace(message=f"{failures[name]}\n\n{marks[name].message}")
    return Grade({name: marks[name] for name in master.exercises}, notes)


def _mark(exercise: Exercise, kernel: Kernel) -> tuple[Mark, str]:
    """The mark for one exercise, and the reason if its check could not finish."""
    title, possible, code = exercise
    outcome = kernel.run(code, is_check=True)
    if outcome.feedback and not outcome.tampered:
        return Mark(title, possible, min(outcome.feedback.points, possible), outcome.feedback.message), ""
    trouble = outcome.error or f"it replaced the checks' {outcome.tampered}"
    return Mark(title, possible, 0, f"✗ Your answer could not be checked: {quote(trouble)}."), trouble


def try_master(master: Master, timeout: float, students: Sequence[str] = ()) -> None:
    """Refuse a master unless its own solutions earn every point: in each student's variant, if any."""

    def mark(student: str, cancelled: Event) -> Grade:
        variant = for_student(master, student)
        try:
            return _grade_notebook(variant.notebook, variant, timeout, cancelled)
        except RuntimeError as error:
            return Grade(notes=[f"{error}."])

    with in_parallel(mark, students or [""], "Trying the solutions") as results:
        for student, result in results:
            failed = [
                f"{name}: {x.message}" for name, x in result.marks.items() if not x.message.startswith("✓")
            ]
            if failed or not result.marks:
                raise NotebookError(
                    f"{master.name} does not earn full marks with its own solutions"
                    f"{student and f' in the variant of {student}'}. {' '.join(failed or result.notes)} "
                    "Correct that, and note that a check sees only the first code cell and the answer"
                )
