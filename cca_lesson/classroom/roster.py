"""Reads a class's roster, and finds its students' ids in a path."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from cca_lesson.classroom.masters import NotebookError
from cca_lesson.data.cells import fold, text
from cca_lesson.data.grid import read_table

NO_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$|.{61}|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)
# Where Moodle and Canvas put the id of whoever uploaded a file. The rest of its name is the student's choice.
UPLOADER = re.compile(r"([^_/]+)_assignsubmission_file|(?:^|/)[^_/]+_(?:LATE_)?([^_/]+)_\d+_")


def read_roster(path: Path) -> pd.DataFrame:
    """The roster as text, with `id` as its first column."""
    try:
        table = read_table(path, ["id"])
    except ValueError as error:
        # The reader goes on to offer arguments that only a notebook can pass.
        reason = re.sub(r",? or (pass|try) .*| Pass sheet=.*", "", str(error))
        raise NotebookError(f"{path.name}: {reason.rstrip('.')}") from None
    rows: dict[str, int] = {}
    for row, student in table["id"].items():
        place = f"{path.name}: row {row}"
        if not student:
            raise NotebookError(f"{place} has no id. Give it one, or delete the row")
        if NO_FILE_NAME.search(student):
            raise NotebookError(f"{place}: the id {student!r} can't name a file. Use letters and digits")
        if (first := rows.setdefault(fold(student), row)) != row:
            raise NotebookError(f"{place} repeats the id {student!r} of row {first}. Give each their own")
    return pd.concat([table.pop("id"), table], axis=1)


def named_in(path: str, students: dict[str, str], sheets: Iterable[str]) -> list[str]:
    """The ids that stand as whole words in a path. `students` has each under its folded spelling."""
    # The longest word is tried first, so that `02` is not found in `02_correlation`, nor `1` in `quiz (1)`.
    words = sorted([*students, *map(fold, sheets)], key=len, reverse=True)
    pattern = rf"\(\d\)|(?<![^\W_])(?:{'|'.join(map(re.escape, words))})(?![^\W_])"
    return list(dict.fromkeys(students[x] for x in re.findall(pattern, fold(path)) if x in students))


def uploader_of(path: str, students: dict[str, str]) -> str:
    """The student whose id stands where Moodle or Canvas puts it, if any."""
    found = UPLOADER.search(text(path))
    return students.get(fold(found[1] or found[2]), "") if found else ""
