"""Grades a class's hand-ins, and writes the tables of marks, the summary and the feedback."""

import hashlib
from bisect import insort
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import pandas as pd

from cca_lesson.classroom.downloads import files_under, unpack_zip
from cca_lesson.classroom.feedback import NOT_YET, quote
from cca_lesson.classroom.grading import Grade, grade, in_parallel
from cca_lesson.classroom.hand_ins import HandIn, sort_out
from cca_lesson.classroom.masters import Master, NotebookError, read_master
from cca_lesson.classroom.roster import read_roster
from cca_lesson.classroom.summary import summary
from cca_lesson.pages import html_of, page
from cca_lesson.report import as_csv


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
) -> list[HandIn]:
    """Grade every file in a folder or zip, write the table to `out`, and write the rest beside it."""
    if out.suffix.lower() != ".csv":
        raise NotebookError(f"{out} does not end in .csv. Choose a name such as grades.csv")
    by_student, summary_page, feedback = outputs(out)
    ours = {path.resolve() for path in (out, *outputs(out))}
    if roster and roster.resolve() in ours:
        raise NotebookError(f"the marks would replace the roster, {roster}. Choose another name for --out")
    students = read_roster(roster) if roster else None
    text_by_id = {} if students is None else {row[0]: " ".join(row) for row in students.to_numpy()}
    ours.add((roster or out).resolve())
    with TemporaryDirectory() as scratch:
        files = unpack_zip(source, Path(scratch)) if source.is_file() else files_under(source)
        files = {name: x for name, x in files.items() if ours.isdisjoint([x.resolve(), *x.resolve().parents])}
        if not files:
            raise NotebookError(f"{source} holds no files. Put the hand-ins in it")
        feedback.mkdir(parents=True, exist_ok=True)
        for table in [out, by_student] if text_by_id else [out]:
            table.open("a").close()  # A table that is open in a spreadsheet should fail now, not later.
        by_student.unlink(missing_ok=True)  # These two would disagree with the rows of an interrupted run.
        summary_page.unlink(missing_ok=True)
        hand_ins = _grade_all(sort_out(files, masters, text_by_id), masters, timeout, out, bool(text_by_id))
    if students is not None:
        _write_by_student(hand_ins, students, by_student, feedback)
    _write_page(summary_page, summary(hand_ins))
    return hand_ins


def _grade_all(
    hand_ins: Sequence[HandIn], masters: Mapping[str, Master], timeout: float, out: Path, has_roster: bool
) -> list[HandIn]:
    """Save each result as it comes, so that an interrupted run keeps it."""

    def mark(hand_in: HandIn, cancelled: Event) -> Grade:
        return grade(hand_in.path, masters, timeout, hand_in.marked_as, cancelled)

    finished: list[HandIn] = []
    try:
        with in_parallel(mark, hand_ins, "Grading") as results:
            for hand_in, result in results:
                hand_in.grade = result
                insort(finished, hand_in, key=lambda x: x.name.split("/"))
                _write_feedback(hand_in, outputs(out)[-1], with_page=not has_roster)
                with suppress(PermissionError):  # The teacher may be looking at the table.
                    _write_table(finished, out, has_roster)
    finally:
        _write_table(finished, out, has_roster)
    return finished


def _write_feedback(hand_in: HandIn, folder: Path, with_page: bool) -> None:
    text, file = _feedback(hand_in), folder / f"{hand_in.name}.md"
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.with_suffix(".html").unlink(missing_ok=True)  # The page of an earlier run.
        file.write_bytes(text.encode())
    except OSError:  # A zip can hold a name that this system does not allow.
        file = folder / f"{hashlib.sha256(ascii(hand_in.name).encode()).hexdigest()[:12]}.md"
        file.write_bytes(text.encode())
        hand_in.notes.insert(0, f"its feedback is in {file.name}")
    if with_page:
        _write_page(file.with_suffix(".html"), text)


def _write_table(hand_ins: Sequence[HandIn], out: Path, has_roster: bool) -> None:
    by_sheet = sorted(hand_ins, key=lambda x: x.sheet)
    exercises = list(dict.fromkeys(name for x in by_sheet for name in x.grade.marks))
    rows = []
    for x in hand_ins:
        marks = x.grade.marks
        totals = [_rounded(x.grade.points), _rounded(x.grade.possible)] if marks else ["", ""]
        points = [_rounded(marks[name].points) if name in marks else "" for name in exercises]
        rows.append([x.name, x.sheet, *totals, x.note, *points])
    header = ["file", "sheet", "points", "possible", "note", *exercises]
    table = pd.DataFrame(rows, columns=header, dtype=object)
    if has_roster:
        table.insert(1, "student", [x.student for x in hand_ins], allow_duplicates=True)
    out.write_bytes(as_csv(table, index=False))


def _write_by_student(hand_ins: Sequence[HandIn], roster: pd.DataFrame, out: Path, folder: Path) -> None:
    """Write the table by student, and each student's page of feedback."""
    counted = {(x.student, x.sheet): x for x in hand_ins if x.counts and x.grade.marks}
    sheets = sorted({sheet for _, sheet in counted})
    rows = []
    for student in roster["id"]:
        own = {sheet: counted[student, sheet] for sheet in sheets if (student, sheet) in counted}
        total = _rounded(sum(x.grade.points for x in own.values())) if own else ""
        rows.append([*(_rounded(own[x].grade.points) if x in own else "" for x in sheets), total])
        # A file that could not be graded has no sheet to count for, but its owner should learn why.
        shown = [*own.values(), *(x for x in hand_ins if x.student == student and not x.grade.marks)]
        text = "\n".join(map(_feedback, shown))
        _write_page(folder / f"{student}.html", text or f"No hand-in is credited to {quote(student)}.")
    marks = pd.DataFrame(rows, roster.index, [*sheets, "total"], dtype=object)
    carried = roster.rename(columns=lambda name: f"{name} (roster)" if name in marks else name)
    out.write_bytes(as_csv(pd.concat([carried, marks], axis=1), index=False))


def _rounded(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def _write_page(path: Path, markdown: str) -> None:
    path.write_text(page(path.stem, html_of(markdown)), encoding="utf-8", errors="replace")


def _feedback(hand_in: HandIn) -> str:
    """What the student is told, in Markdown that can be encoded whatever they typed."""
    result, parts = hand_in.grade, [f"# Feedback on {quote(hand_in.name)}"]
    if hand_in.is_disputed or not hand_in.counts:  # The notes name other students, and are the teacher's.
        parts.append("**These marks may not count.** The file is another student's, or one of several.")
    if result.marks:
        parts.append(f"Sheet {quote(hand_in.sheet)}: **{result.points:g} of {result.possible:g} points**.")
    for mark in result.marks.values():
        message = NOT_YET.sub("", mark.message)
        parts += [f"## {mark.title}", f"{mark.points:g} of {mark.possible:g}. {message}"]
    if result.notes:
        parts += ["## Problems in running the file", "\n".join(f"- {quote(note)}" for note in result.notes)]
    return "\n\n".join(parts).encode(errors="replace").decode() + "\n"
