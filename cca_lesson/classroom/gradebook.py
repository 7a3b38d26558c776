"""Grades a folder of hand-ins, and writes the table of marks and the feedback."""

import csv
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tqdm import tqdm

from cca_lesson.classroom.feedback import MAX_QUOTE, quote
from cca_lesson.classroom.grading import Grade, grade
from cca_lesson.classroom.sheets import Master, NotebookError, read_master

MAX_KERNELS = 4


def files_under(folder: Path) -> list[Path]:
    """Every file under a folder, but for the hidden ones that Jupyter, Git and macOS leave behind."""
    if not folder.is_dir():
        raise NotebookError(f"{folder} is not a folder. Check its name")
    visible = (
        p for p in folder.rglob("*") if not any(x.startswith(".") for x in p.relative_to(folder).parts)
    )
    return sorted(path for path in visible if path.is_file())


def read_masters(folder: Path) -> dict[str, Master]:
    """The masters under a folder, by the id of their sheet."""
    masters = [read_master(path) for path in files_under(folder) if path.suffix.lower() == ".ipynb"]
    by_name = {master.name: master for master in masters}
    if not masters or len(by_name) < len(masters):
        raise NotebookError(f"{folder} must hold at least one master, and no two with the same file name")
    return by_name


def feedback_folder(out: Path) -> Path:
    """Where the feedback goes: beside the table."""
    return out.with_name(f"{out.stem}_feedback")


def grade_folder(folder: Path, out: Path, masters: Mapping[str, Master], timeout: float) -> dict[Path, Grade]:
    """Grade every file under `folder`, write the table to `out`, and write the feedback beside it."""
    if out.suffix.lower() != ".csv":
        raise NotebookError(f"{out} does not end in .csv. Choose a name such as grades.csv")
    ours = {out.resolve(), feedback_folder(out).resolve()}
    paths = [p for p in files_under(folder) if ours.isdisjoint([p.resolve(), *p.resolve().parents])]
    if not paths:
        raise NotebookError(f"{folder} holds no files. Put the hand-ins in it")
    feedback_folder(out).mkdir(parents=True, exist_ok=True)
    out.open("a").close()  # A table that is open in a spreadsheet should fail now, not after the grading.
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_KERNELS)) as pool:
        results = pool.map(lambda path: grade(path, masters, timeout), paths)
        progress = tqdm(results, total=len(paths), desc="Grading", unit="file")
        grades = {path.relative_to(folder): result for result, path in zip(progress, paths, strict=True)}
    _write_table(grades, out)
    for path, result in grades.items():
        page = feedback_folder(out) / f"{path}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(_feedback_page(path, result), encoding="utf-8", errors="replace")
    return grades


def _as_text(text: str) -> str:
    """Keep a spreadsheet from reading text as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _write_table(grades: Mapping[Path, Grade], out: Path) -> None:
    masters = sorted((result.master for result in grades.values() if result.master), key=lambda x: x.name)
    exercises = list(dict.fromkeys(name for master in masters for name in master.exercises))
    # Excel needs the byte order mark to read UTF-8. Where it splits at semicolons, quotes keep text whole.
    with out.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        table.writerow(["file", "sheet", "points", "possible", "note", *map(_as_text, exercises)])
        for path, result in grades.items():
            totals = [_tidy(result.points), _tidy(result.possible)] if result.master else ["", ""]
            note = " | ".join(" ".join(note.split())[:MAX_QUOTE] for note in result.notes[:10])
            marks = [_tidy(result.marks[name].points) if name in result.marks else "" for name in exercises]
            sheet = result.master.name if result.master else ""
            table.writerow([_as_text(path.as_posix()), _as_text(sheet), *totals, _as_text(note), *marks])


def _tidy(points: float) -> float:
    return int(points) if points == int(points) else round(points, 6)


def _feedback_page(path: Path, result: Grade) -> str:
    parts = [f"# Feedback on {quote(path.as_posix())}"]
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
