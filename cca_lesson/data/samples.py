"""Turn rows of cells into samples. Every row becomes one, or is given the reason why not."""

import unicodedata

import numpy as np
import pandas as pd

from cca_lesson.data.cells import DOUBTFUL, UNCALCULATED, WORD, decimal_mark, fold, number, text
from cca_lesson.data.summaries import summary_rows


def samples(
    cells: pd.DataFrame, D: int, labels: list[str], decimal: str | None, end: int | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the samples' values, and each row's reason for being left out, which is empty for a sample.

    The first `D` columns hold numbers, `labels` hold text, and any other may hold either. The rows from
    position `end` on are no samples. With no `end`, summary rows are looked for.
    """
    grid, names, is_label = cells.to_numpy()[:end], cells.columns, cells.columns.isin(labels)
    seen = decimal_mark(grid[:, ~is_label].flat) or cells.attrs.get("decimal")
    X = np.fromiter((number(cell, decimal, seen) for cell in grid.flat), float).reshape(grid.shape)
    X[is_label & ~np.isnan(X)] = WORD
    is_number = np.isfinite(X[:, :D])
    reasons = np.array([""] * len(grid) + ["below last_row"] * (len(cells) - len(grid)), dtype=object)
    if end is None:
        summaries = summary_rows(np.where(is_number, X[:, :D], np.nan))
        reasons[summaries] = "a summary of other rows (if it is a sample, pass last_row=)"

    def refusal(i: np.intp, j: np.intp, fault: str) -> ValueError:
        return ValueError(f"Column {names[j]!r}, row {cells.index[i]}: {text(grid[i, j])[:60]!r} {fault}.")

    for i, j in np.argwhere(X == DOUBTFUL)[:1]:
        raise refusal(i, j, 'leaves the decimal mark in doubt. Use one mark, and pass decimal="." or ","')
    foot = np.flatnonzero(is_number.all(axis=1)).max(initial=-1)
    for i in np.flatnonzero(~is_number.all(axis=1) | np.isnan(X).any(axis=1)):
        words, gaps = np.flatnonzero(X[i, :D] == WORD), names[np.isnan(X[i])]
        if reasons[i]:
            continue
        if words.size:
            word = text(grid[i, words[0]])
            if is_number[i].any() and not (0 <= foot < i and " " in word):  # Else units, or a note.
                raise refusal(i, words[0], "is not a number. Write a plain number, or empty the cell")
            reasons[i] = f"{word[:60]!r} is not a number"
        else:
            cure = " (open and save the workbook, to calculate its formulas)" * (UNCALCULATED in grid[i])
            reasons[i] = (
                f"no value for {', '.join(gaps[:3])}{f' and {len(gaps) - 3} more' * (len(gaps) > 3)}{cure}"
            )
    if not (used := np.flatnonzero(reasons == "")).size:
        raise ValueError(
            f"No row is complete. The commonest reason is: {pd.Series(reasons).mode().get(0, 'no rows')}."
        )

    values = pd.DataFrame(X[used], columns=names)
    for j in np.flatnonzero((X[used] == WORD).any(axis=0)):
        if np.isfinite(X[used, j]).any():
            cure = f"Correct it, or pass categorical=[{names[j]!r}] if the numbers are codes"
            raise refusal(used[X[used, j].argmax()], j, f"is a word among numbers. {cure}")
        values[names[j]] = levels = [text(cell) for cell in grid[used, j]]
        spellings: dict[str, str] = {}
        for i, level in zip(used, levels, strict=True):
            plain = unicodedata.normalize("NFKC", fold(level)).replace(" ", "").rstrip(".")
            if spellings.setdefault(plain, level) != level:
                raise refusal(i, j, f"is nearly {spellings[plain]!r}. Spell them alike, or rename one")
    return values, reasons
