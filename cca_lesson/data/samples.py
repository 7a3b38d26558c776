"""Turn a table of cells into samples. Every row becomes one, or is given the reason why not."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pandas as pd

from cca_lesson.data.cells import MISSING, UNCALCULATED, decimal_mark, fold, number, text
from cca_lesson.data.summaries import summary_rows


def select(table: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Return the named columns. Exact spelling settles a tie, as between ``t`` and ``T``."""
    header = [text(name) for name in table.columns]
    alike: dict[str, list[int]] = {}
    for j, name in enumerate(header):
        alike.setdefault(fold(name), []).append(j)
    chosen: dict[int, str] = {}
    for name in names:
        if fold(name) not in alike:
            close = " or ".join(repr(header[alike[near][0]]) for near in get_close_matches(fold(name), alike))
            hint = f"Did you mean {close}?" if close else f"It begins: {str(header[:30])[1:-1][:500]}."
            raise ValueError(f"There is no column {name!r} in the header. {hint}")
        j, *others = [j for j in alike[fold(name)] if header[j] == name.strip()] or alike[fold(name)]
        if others:
            raise ValueError(f"{name!r} names both column {j + 1} and column {others[0] + 1}. Rename one.")
        if j in chosen:
            raise ValueError(f"Column {name!r} is asked for twice. Give each column one role.")
        chosen[j] = name
    return table.iloc[:, list(chosen)].set_axis(list(names), axis=1)


def samples(
    cells: pd.DataFrame, view: list[str], labels: list[str], decimal: str | None, past_end: np.ndarray | None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return the values, and each row's reason for being left out, which is empty for a sample.

    The `view` columns come first and hold numbers, `labels` hold text, and any other may hold either.
    """
    reasons = np.full(len(cells), "", dtype=object)
    if past_end is not None:
        reasons[past_end] = "below last_row"
    grid, names, D = cells.to_numpy(), cells.columns, len(view)
    numeric = np.flatnonzero(~names.isin(labels))
    seen = decimal_mark(grid[reasons == ""][:, numeric].flat) or cells.attrs.get("decimal")
    X = np.full(grid.shape, np.nan)
    for i in np.flatnonzero(reasons == ""):
        for j in numeric:
            try:
                X[i, j] = number(grid[i, j], decimal, seen)
            except ValueError as error:
                raise ValueError(f"Column {names[j]!r}, row {cells.index[i]}: {error}") from None
    words = np.isinf(X)
    if past_end is None:
        summaries = summary_rows(np.where(words, np.nan, X)[:, :D])
        reasons[summaries] = "a summary of the rows above (if it is a sample, pass last_row=)"
    last = np.flatnonzero(np.isfinite(X[:, :D]).all(axis=1)).max(initial=0)
    for i in np.flatnonzero(words[:, :D].any(axis=1) & (reasons == "")):
        j = words[i].argmax()
        reasons[i] = f"{text(grid[i, j])[:60]!r} is not a number"
        if np.isfinite(X[i, :D]).any() and not (i > last > 0 and " " in text(grid[i, j])):
            cure = "Write a plain number, or empty the cell if it is missing."
            raise ValueError(f"Column {names[j]!r}, row {cells.index[i]}: {reasons[i]}. {cure}")
    gaps = np.isnan(X)
    for j in np.flatnonzero(names.isin(labels)):
        gaps[:, j] = [bool(MISSING.fullmatch(text(cell))) for cell in grid[:, j]]
    for i in np.flatnonzero(gaps.any(axis=1) & (reasons == "")):
        reasons[i] = "no value for " + ", ".join(names[gaps[i]][:3]) + ", …" * int(gaps[i].sum() > 3)
        if UNCALCULATED in grid[i]:
            reasons[i] += " (open and save the workbook, to calculate its formulas)"
    if (reasons != "").all():
        raise ValueError(f"No row is complete. Row {cells.index[0]}: {reasons[0]}. Leave such columns out.")

    values, used = pd.DataFrame(X, columns=names), reasons == ""
    for j, name in enumerate(names[D:], D):
        if name in labels or words[used, j].any():
            values[name] = [text(cell) for cell in grid[:, j]]
            _check_levels(values[name].set_axis(cells.index)[used], np.isfinite(X[used, j]))
    return values, reasons


def _check_levels(column: pd.Series, is_number: np.ndarray) -> None:
    """Refuse a column of text that mixes numbers with words, or spells one level in two ways."""
    if is_number.any():
        word = column[~is_number]
        raise ValueError(
            f"Column {column.name!r} holds numbers, but row {word.index[0]} has {word.iloc[0]!r}. Correct it, "
            f"or pass categorical=[{column.name!r}] if the numbers are codes."
        )
    spellings: dict[str, str] = {}
    for row, level in column.drop_duplicates().items():
        if (first := spellings.setdefault(fold(level).replace(" ", ""), level)) != level:
            raise ValueError(
                f"Column {column.name!r} has both {first!r} and, in row {row}, {level!r}. Spell them alike, "
                "or rename one if they differ."
            )
