"""Grades a class's hand-ins, and writes the tables of marks, the summary and the feedback."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import pandas as pd

from cca_lesson.classroom.downloads import files_under, unpack_zip
from cca_lesson.classroom.feedback import MAX_QUOTE, quote
from cca_lesson.classroom.grading import Grade, grade, in_parallel
from cca_lesson.classroom.hand_ins import HandIn, sort_out
from cca_lesson.classroom.masters import Master, NotebookError, read_master
from cca_lesson.classroom.roster import read_roster
from cca_lesson.classroom.summary import Summary
from cca_lesson.pages import html_of, page
from cca_lesson.report import as_csv

MAX_NOTES = 10


@dataclass
class Row:
    """What is kept of a graded file. `points` and `possible` are None if it could not be graded."""

    hand_in: HandIn
    points: float | None
    possible: float | None
    marks: dict[str, float]
    note: str
    feedback: Path


def read_masters(folder: Path) -> dict[str, Master]:
    """The masters under a folder, by the id of their sheet."""
    masters = [read_master(path) for path in files_under(folder).values() if path.suffix.lower() == ".ipynb"]
    by_name = {master.name: master for master in masters}
    if not masters or len(by_name) < len(masters):
        raise NotebookError(f"{folder} must hold at least one master, and no two with the same file name")
    return by_name


def outputs(out: Path) -> tuple[Path, Path, Path]:
    """What goes beside the table: the table by student, the summary, and the folder of feedback."""
    stem = out.stem
    return (
        out.with_name(f"{stem}_by_student.csv"),
        out.with_name(f"{stem}_summary.html"),
        out.with_name(f"{stem}_feedback"),
    )


def grade_folder(
    source: Path, out: Path, masters: Mapping[str, Master], timeout: float, roster: Path | None = None
) -> list[Row]:
    """Grade every file in a folder or zip, write the table to `out`, and write the rest beside it."""
    if out.suffix.lower() != ".csv":
        raise NotebookError(f"{out} does not end in .csv. Choose a name such as grades.csv")
    by_student, summary_page, feedback = outputs(out)
    ours = {path.resolve() for path in (out, *outputs(out))}
    if roster and roster.resolve() in ours:
        raise NotebookError(f"the marks would replace the roster, {roster}. Choose another name for --out")
    students = read_roster(roster) if roster else None
    ids = [] if students is None else list(students["id"])
    ours.add((roster or out).resolve())
    with TemporaryDirectory() as scratch:
        files = unpack_zip(source, Path(scratch)) if source.is_file() else files_under(source)
        files = {name: x for name, x in files.items() if ours.isdisjoint([x.resolve(), *x.resolve().parents])}
        if not files:
            raise NotebookError(f"{source} holds no files. Put the hand-ins in it")
        feedback.mkdir(parents=True, exist_ok=True)
        for table in [out, by_student] if ids else [out]:
            table.open("a").close()  # A table that is open in a spreadsheet should fail now, not later.
        rows, summary = _grade_all(sort_out(files, masters, ids), masters, timeout, out, bool(ids))
    if students is None:
        for row in rows:
            _write_page(row.feedback.with_suffix(".html"), row.feedback.read_text(encoding="utf-8"))
    else:
        _write_by_student(rows, students, by_student, feedback)
    noted = (f"- {quote(row.hand_in.name)}: {quote(row.note)}" for row in rows if row.note)
    notes = "\n".join(noted) or "None."
    _write_page(summary_page, f"{summary.as_markdown()}\n\n## Notes on the files\n\n{notes}")
    return rows


def _grade_all(
    hand_ins: Sequence[HandIn], masters: Mapping[str, Master], timeout: float, out: Path, has_roster: bool
) -> tuple[list[Row], Summary]:
    """Save each result as it comes, so that an interrupted run keeps it."""

    def mark(hand_in: HandIn, cancelled: Event) -> Grade:
        return grade(hand_in.path, masters, timeout, hand_in.marked_as, cancelled)

    rows: list[Row] = []
    summary = Summary()
    *whole_class, feedback = outputs(out)
    for stale in whole_class:  # They would disagree with the rows of an interrupted run.
        stale.unlink(missing_ok=True)
    try:
        with in_parallel(mark, hand_ins, "Grading") as results:
            for hand_in, result in results:
                rows.append(_record(hand_in, result, feedback))
                rows.sort(key=lambda row: row.hand_in.name.split("/"))
                if hand_in.counts and not hand_in.is_disputed:
                    summary.add(result)
                with suppress(PermissionError):  # The teacher may be looking at the table.
                    _write_table(rows, out, has_roster)
    finally:
        _write_table(rows, out, has_roster)
    return rows, summary


def _record(hand_in: HandIn, result: Grade, folder: Path) -> Row:
    text = _feedback_page(hand_in, result).encode(errors="replace")
    notes = [*hand_in.notes, *result.notes][:MAX_NOTES]
    file = folder / f"{hand_in.name}.md"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".html").unlink(missing_ok=True)  # The page of an earlier run.
        file.write_bytes(text)
    except OSError:  # A zip can hold a name that this system does not allow.
        file = folder / f"{hashlib.sha256(ascii(hand_in.name).encode()).hexdigest()[:12]}.md"
        file.write_bytes(text)
        notes.append(f"its feedback is in {file.name}")
    points, possible = (result.points, result.possible) if result.master else (None, None)
    marks = {name: result.marks[name].points for name in result.master.exercises} if result.master else {}
    note = " | ".join(" ".join(note.split())[:MAX_QUOTE] for note in notes)
    return Row(hand_in, points, possible, marks, note, file)


def _write_table(rows: Sequence[Row], out: Path, has_roster: bool) -> None:
    by_sheet = sorted(rows, key=lambda row: row.hand_in.sheet)
    exercises = list(dict.fromkeys(name for row in by_sheet for name in row.marks))
    header = ["file", "sheet", "points", "possible", "note", *exercises]
    cells = [
        [x.hand_in.name, x.hand_in.sheet, _tidy(x.points), _tidy(x.possible), x.note]
        + [_tidy(x.marks.get(name)) for name in exercises]
        for x in rows
    ]
    table = pd.DataFrame(cells, columns=header, dtype=object)
    if has_roster:
        table.insert(1, "student", [row.hand_in.student for row in rows], allow_duplicates=True)
    out.write_bytes(as_csv(table, index=False))


def _write_by_student(rows: Sequence[Row], roster: pd.DataFrame, out: Path, folder: Path) -> None:
    """Write the table by student, and each student's page of feedback."""
    counted = {(x.hand_in.student, x.hand_in.sheet): x for x in rows if x.hand_in.counts and x.marks}
    sheets = sorted({sheet for _, sheet in counted})
    cells = []
    for student in roster["id"]:
        own = {sheet: counted[student, sheet] for sheet in sheets if (student, sheet) in counted}
        points = {sheet: row.points or 0 for sheet, row in own.items()}
        cells.append([*map(_tidy, map(points.get, sheets)), _tidy(sum(points.values()) if own else None)])
        # A file that could not be graded has no sheet to count for, but its owner should learn why.
        shown = [*own.values(), *(x for x in rows if x.hand_in.student == student and not x.marks)]
        text = "\n".join(row.feedback.read_text(encoding="utf-8") for row in shown)
        _write_page(folder / f"{student}.html", text or f"No hand-in is credited to {quote(student)}.")
    marks = pd.DataFrame(cells, roster.index, [*sheets, "total"], dtype=object)
    carried = roster.rename(columns=lambda name: f"{name} (roster)" if name in marks else name)
    out.write_bytes(as_csv(pd.concat([carried, marks], axis=1), index=False))


def _tidy(points: float | None) -> float | str:
    return "" if points is None else int(points) if points == int(points) else round(points, 6)


def _write_page(path: Path, markdown: str) -> None:
    path.write_text(page(path.stem, html_of(markdown)), encoding="utf-8", errors="replace")


def _feedback_page(hand_in: HandIn, result: Grade) -> str:
    parts = [f"# Feedback on {quote(hand_in.name)}"]
    if hand_in.is_disputed or not hand_in.counts:  # The notes name other students, and are the teacher's.
        parts.append("**These marks may not count.** The file is another student's, or one of several.")
    if result.master:
        parts.append(
            f"Sheet {quote(result.master.name)}: **{result.points:g} of {result.possible:g} points**."
        )
        for name, exercise in result.master.exercises.items():
            mark = result.marks[name]
            parts += [f"## {exercise.title}", f"{mark.points:g} of {exercise.points:g}. {mark.message}"]
    if result.notes:
        parts += ["## Problems in running the file", "\n".join(f"- {quote(note)}" for note in result.notes)]
    return "\n\n".join(parts) + "\n"
