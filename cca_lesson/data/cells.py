"""Read cells: as text, or as numbers written with a decimal point or a decimal comma."""

import math
import re
import unicodedata

import numpy as np
import pandas as pd

UNCALCULATED = "#UNCALCULATED!"
MISSING = re.compile(r"|\.|na|#?n/a|nan|null|#[a-z/0]+[!?]", re.IGNORECASE)
NOTE = re.compile(r"(notes?|sources?) ?:")
TOTAL = re.compile(r"((grand )?totals?|sum):?")
NUMERAL = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{group}'’\s]\d{{3}})+)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}
# 1.234 is a little over one in London, and over a thousand in Berlin.
AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
PLAIN = {".": str.maketrans("", "", ",'’"), ",": str.maketrans(",", ".", ".'’")}
WORD, DOUBTFUL = math.inf, -math.inf


def text(cell: object) -> str:
    """Return a cell as a spreadsheet shows it: the number 7.0 is ``7``, and an accent has one coding."""
    shown = str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
    return unicodedata.normalize("NFC", shown.strip())


def fold(cell: object) -> str:
    """Return a cell's text without the differences that people overlook: letter case and blanks."""
    return " ".join(text(cell).casefold().split())


def numbers(cells: pd.DataFrame, decimal: str | None) -> pd.DataFrame:
    """Return the cells' values, with the rows counted from 0: NaN if missing, `WORD` or `DOUBTFUL`."""
    texts = (_tidy(cell) for cell in cells.to_numpy().flat if isinstance(cell, str) and not cell.isdigit())
    fits = ([mark for mark in NUMERAL if NUMERAL[mark].fullmatch(cell)] for cell in texts)
    seen = next((marks[0] for marks in fits if len(marks) == 1), cells.attrs.get("decimal"))
    return pd.DataFrame(np.vectorize(_number, [float])(cells, decimal, seen), columns=cells.columns)


def _number(cell: object, decimal: str | None, seen: str | None) -> float:
    """Read a cell. `decimal` is the user's mark, and `seen` that of the first cell that left no doubt."""
    if isinstance(cell, int | float):
        return WORD if math.isinf(cell) else cell
    cell, mark = _tidy(str(cell)), decimal or seen or "."
    if not decimal and (match := AMBIGUOUS.fullmatch(cell)) and match[1] != seen:
        return DOUBTFUL
    if NUMERAL[mark].fullmatch(cell):
        return float("".join(cell.translate(PLAIN[mark]).split()))
    if any(numeral.fullmatch(cell) for numeral in NUMERAL.values()):
        return DOUBTFUL
    return math.nan if MISSING.fullmatch(cell) else WORD


def _tidy(cell: str) -> str:
    return cell.strip().replace("−", "-").replace("－", "-").replace("．", ".")
