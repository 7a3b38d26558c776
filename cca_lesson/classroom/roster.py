"""Reads a class's roster."""

import re
from pathlib import Path

import pandas as pd

from cca_lesson.classroom.masters import NotebookError
from cca_lesson.data.cells import fold, text
from cca_lesson.data.grid import read_cells, refuse_ragged, spell

BAD_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$|.{61}|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


def read_roster(path: Path) -> pd.DataFrame:
    """The roster as text, with `id` as its first column."""
    try:
        refuse_ragged(cells := read_cells(path, ["id"], "utf-8", None))
        table = spell(cells, ["id"]).map(text)
    except ValueError as error:
        # The reader goes on to offer arguments that only a notebook can pass.
        reason = re.sub(r",? or (pass|try) .*| Pass sheet=.*", "", str(error))
        raise NotebookError(f"{path.name}: {reason.rstrip('.')}") from None
    rows: dict[str, int] = {}
    for row, student in table["id"].items():
        place = f"{path.name}: row {row}"
        if not student:
            raise NotebookError(f"{place} has no id. Give it one, or delete the row")
        if BAD_FILE_NAME.search(student):
            raise NotebookError(f"{place}: the id {student!r} can't name a file. Use letters and digits")
        if (first := rows.setdefault(fold(student), row)) != row:
            raise NotebookError(f"{place} repeats the id {student!r} of row {first}. Give each their own")
    return pd.concat([table.pop("id"), table], axis=1)
