"""Read one cell: as text, or as a number written with a decimal point or a decimal comma."""

import math
import re
import unicodedata
from collections.abc import Iterable

UNCALCULATED = "#UNCALCULATED!"
MISSING = re.compile(r"|\.|na|#?n/a|nan|null|#[a-z/0]+[!?]", re.IGNORECASE)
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


def decimal_mark(cells: Iterable[object]) -> str | None:
    """Return the decimal mark of the first cell that can be read in only one way."""
    texts = (_tidy(cell) for cell in cells if isinstance(cell, str) and not cell.isdigit())
    fits = ([mark for mark in NUMERAL if NUMERAL[mark].fullmatch(cell)] for cell in texts)
    return next((marks[0] for marks in fits if len(marks) == 1), None)


def number(cell: object, decimal: str | None, seen: str | None) -> float:
    """Return a cell's value, NaN if missing, `WORD` or `DOUBTFUL`. `seen` is the file's apparent mark."""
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
