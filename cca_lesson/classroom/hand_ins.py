"""Settles whose each hand-in is, which variant marks it, and whether it counts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from cca_lesson.classroom.feedback import MAX_QUOTE
from cca_lesson.classroom.grading import Grade, identify
from cca_lesson.classroom.masters import VARIANT, Master, NotebookError, for_student, label_of, read_notebook
from cca_lesson.data.cells import fold, text

MAX_NOTES = 10
# Where Moodle and Canvas put the name and id of whoever uploaded a file. The rest is the student's choice.
UPLOADER = re.compile(r"([^/]*)_([^_/]+)_assignsubmission_file|(?:^|/)([^_/]+)_(?:LATE_)?([^_/]+)_\d+_")


@dataclass
class HandIn:
    """One file. `name` is its path in the folder or zip, and `path` is where to read it."""

    name: str
    path: Path
    sheet: str = ""
    stored_id: str = ""
    variant: str = ""  # Its own `variant` line.
    student: str = ""  # The student on the roster whom it is credited to.
    is_disputed: bool = False  # It holds the id of one student, and came from another.
    marked_as: str = ""  # The id whose variant marks it. With none, the master's own numbers do.
    counts: bool = True
    notes: list[str] = field(default_factory=list)
    grade: Grade = field(default_factory=Grade)

    @property
    def uploader(self) -> tuple[str, str]:
        """The name and the id that Moodle or Canvas wrote into its path, if they did."""
        found = UPLOADER.search(text(self.name))
        return (found[1] or found[3] or "", found[2] or found[4]) if found else ("", "")

    @property
    def note(self) -> str:
        """Its own notes and its grade's, on one line for the teacher."""
        unsure = self.grade.undecided
        review = [f"check {', '.join(unsure)} by hand: a line could not be read or decided"] * bool(unsure)
        notes = [*self.notes, *review, *self.grade.notes][:MAX_NOTES]
        return " | ".join(" ".join(note.split())[:MAX_QUOTE] for note in notes)


def sort_out(
    files: Mapping[str, Path], masters: Mapping[str, Master], roster: Mapping[str, str]
) -> list[HandIn]:
    """A `HandIn` for each file. `roster` has the text of each id's row, and is empty where there is none."""
    hand_ins = [HandIn(name, path) for name, path in files.items()]
    students = {fold(student): student for student in roster}
    by_sheet: dict[str, list[HandIn]] = defaultdict(list)
    for hand_in in hand_ins:
        with suppress(NotebookError, OSError):  # Grading will say what is wrong.
            notebook = read_notebook(hand_in.path)
            hand_in.stored_id = str(label_of(notebook).get("student") or "")
            hand_in.variant, hand_in.sheet = _variant_line(notebook), identify(notebook, masters).name
            by_sheet[hand_in.sheet].append(hand_in)
        if "_LATE_" in hand_in.name:
            hand_in.notes.append("late")
        if students:
            _credit(hand_in, students, masters)
    for sheet, group in by_sheet.items():
        _choose_variants(group, masters[sheet])
        _settle_doubles(group, roster)
    return hand_ins


def _variant_line(notebook: NotebookNode) -> str:
    lines = (VARIANT.search(cell.source) for cell in notebook.cells if cell.cell_type == "code")
    return next((line[0].replace(" ", "") for line in lines if line), "")


def _credit(hand_in: HandIn, students: dict[str, str], masters: Mapping[str, Master]) -> None:
    stored = students.get(fold(hand_in.stored_id), "")
    uploader = students.get(fold(hand_in.uploader[1]), "")
    words = _ids_in(hand_in.name, students, masters)
    named = [uploader] if uploader else words
    if uploader and not stored and len(words) > 1:
        hand_in.notes.append(f"its path names {' and '.join(words)}: credited to {uploader}, who uploaded it")
    hand_in.student = stored or (named[0] if len(named) == 1 else "")
    if hand_in.stored_id and not stored:
        hand_in.notes.append(f"the id stored in it, {hand_in.stored_id[:60]}, is not on the roster")
    if stored and (others := " and ".join(x for x in named if x != stored)):
        hand_in.is_disputed = True
        hand_in.notes.append(
            f"it is the sheet of {stored}, but its path names {others}, who gets nothing for it"
        )
    if not hand_in.student:
        whom = " and ".join(named) or "no id on the roster"
        hand_in.notes.append(f"credited to no one: its path names {whom}. Put one id in its name")


def _ids_in(path: str, students: dict[str, str], sheets: Iterable[str]) -> list[str]:
    """The ids that stand as whole words in a path. `students` has each under its folded spelling."""
    # The longest word is tried first, so that `02` is not found in `02_correlation`, nor `1` in `quiz (1)`.
    words = sorted([*students, *map(fold, sheets)], key=len, reverse=True)
    pattern = rf"\(\d\)|(?<![^\W_])(?:{'|'.join(map(re.escape, words))})(?![^\W_])"
    return list(dict.fromkeys(students[x] for x in re.findall(pattern, fold(path)) if x in students))


def _choose_variants(group: list[HandIn], master: Master) -> None:
    """The class shows whether a sheet had personal numbers, since one student can edit their own file."""
    if not (common := _variant_line(master.notebook)):
        return
    is_personal = 2 * sum(bool(x.stored_id) or x.variant != common for x in group) >= len(group)
    for hand_in in group:
        if is_personal or hand_in.stored_id:
            hand_in.marked_as = hand_in.student or hand_in.stored_id
        if hand_in.variant != _variant_line(for_student(master, hand_in.marked_as).notebook):
            whose = hand_in.marked_as[:60] or "the master: if each student had their own, --roster is needed"
            hand_in.notes.append(f"its variant is not the one that it is marked with, that of {whose}")


def _settle_doubles(group: list[HandIn], roster: Mapping[str, str]) -> None:
    by_student: dict[str, list[HandIn]] = defaultdict(list)
    for hand_in in group:
        by_student[hand_in.student].append(hand_in)
    by_student.pop("", None)
    for student, files in by_student.items():
        _find_owner([x for x in files if not x.is_disputed], roster[student])
        *others, chosen = sorted(files, key=_precedence)
        for other in others:
            other.counts = False
            other.notes.append(f"not counted: {chosen.name} counts for {chosen.student}")
            kind = "also handed in under another id" if other.is_disputed else "handed in more than once"
            chosen.notes.append(f"{kind}: this file counts, and {other.name} does not")


def _find_owner(files: list[HandIn], row: str) -> None:
    """Where several people uploaded one student's sheet, tell the owner by the name on the roster."""
    if len({x.uploader[1] for x in files} - {""}) < 2:
        return
    words = re.findall(r"[^\W\d_]+", fold(row))
    likeness = {x.uploader: sum(len(word) for word in words if word in fold(x.uploader[0])) for x in files}
    best = [uploader for uploader, score in likeness.items() if score == max(likeness.values())]
    for hand_in in files:
        if hand_in.uploader not in best:
            hand_in.is_disputed = True
            hand_in.notes.append(f"it is the sheet of {hand_in.student}, but {hand_in.uploader[0]} sent it")
        elif len(best) > 1:
            hand_in.notes.append(f"several people sent the sheet of {hand_in.student}: remove the copies")


def _precedence(hand_in: HandIn) -> tuple[bool, list[str | int]]:
    """A student's own file comes after a disputed one, and `quiz-10` after `quiz-2`, after `quiz`."""
    parts = re.split(r"([0-9]{1,30})", re.sub(r"\.\w+$", "", hand_in.name).casefold())
    return not hand_in.is_disputed, [int(part) if i % 2 else part for i, part in enumerate(parts)]
