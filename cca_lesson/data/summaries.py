"""Tell the rows that sum up other rows, by their numbers. X has shape (n, D), and NaN for a gap."""

import re
import warnings

import numpy as np
import pandas as pd

from cca_lesson.data.cells import fold

LONGEST_FOOT = 12
CHANCE = 1e-3
TOTAL = re.compile(r"(.* )?(sub-?)?totals?( .*|:)?")
STATISTIC = re.compile(r"(sum|mean|average|median|sd|std|min|max|count):?")


def refuse_unexplained(kept: pd.DataFrame) -> None:
    """Ask about a kept row labelled as a summary. It may be a weighted mean, or a real sample."""
    labels = [next(filter(None, map(fold, row))) for row in kept.to_numpy()]
    doubtful = [row for row, label in zip(kept.index, labels, strict=True) if TOTAL.fullmatch(label)]
    if doubtful := doubtful or list(kept.index[-1:] if STATISTIC.fullmatch(labels[-1]) else []):
        raise ValueError(
            f"These rows are labelled as summaries, but their numbers don't show it: {doubtful[:10]}. "
            "Delete them or, if they are samples, pass last_row= with the number of the last row of samples."
        )


def summary_rows(X: np.ndarray) -> list[int]:
    """Return the indices of subtotals, of statistics at the foot, and of a total at the top."""
    filled = np.flatnonzero(~np.isnan(X).all(axis=1))
    rows = np.delete(filled, _subtotals(np.nan_to_num(X[filled])))
    ends = range(max(3, len(rows) - LONGEST_FOOT), len(rows))
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # An empty or constant column.
        rows = rows[: next((end for end in ends if _is_foot(X[rows[end:]], X[rows[:end]])), None)]
    if len(rows) > 3 and _is_total(X[rows[:1]], X[rows[1:]])[0]:
        rows = rows[1:]
    return list(np.setdiff1d(filled, rows))


def _subtotals(X: np.ndarray) -> list[int]:
    """Find each row that is the sum of those since the last such row. A single one may be chance."""
    found = [-1]
    while len(rest := X[found[-1] + 1 :]) > 2:
        is_sum = np.isclose(rest[1:], rest.cumsum(axis=0)[:-1], rtol=1e-3, atol=0).all(axis=1)
        is_largest = (abs(rest[1:]) > np.maximum.accumulate(abs(rest))[:-1]).sum(axis=1) > 1
        if not (hits := is_sum & is_largest).any():
            break
        found.append(found[-1] + 2 + int(hits.argmax()))
    return found[1:] if len(found) > 2 else []


def _is_total(rows: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Say which rows hold sums: in every column, or far above any sample in a quarter, beside rates."""
    is_sum, largest = np.isclose(rows, np.nansum(X, axis=0), rtol=1e-3, atol=0), np.fmax.reduce(abs(X))
    is_small_count = (abs(rows) < 10) & (rows % 1 == 0)
    is_far = (abs(rows) > 2 * largest) & ~is_small_count
    in_all = is_sum.all(axis=1) & ((abs(rows) > largest).sum(axis=1) > 1)
    return np.asarray(in_all | ((is_sum & is_far).mean(axis=1) >= 0.25))


def _is_foot(rows: np.ndarray, X: np.ndarray) -> bool:
    """Say whether `rows`, the first and at least half of them, are statistics of X, too nearly for chance."""
    n, sd, count = len(X), np.nanstd(X, axis=0, ddof=1), np.isfinite(X).sum(axis=0)
    moments = [np.nansum(X, axis=0), np.nanmean(X, axis=0), sd, sd**2, np.nanstd(X, axis=0), sd / count**0.5]
    ranked = [np.nanmedian(X, axis=0), np.nanmin(X, axis=0), np.nanmax(X, axis=0)]
    errors = abs(rows - np.array([*moments, count, *ranked])[:, None])
    rounding = 0.501 / 10.0 ** sum(rows.round(digits) != rows for digits in range(7))
    fits = ((errors <= rounding) | np.isnan(rows)).all(axis=2)
    # Roughly how often a sample would come so near. Even exact hits occur, above all on a value seen twice.
    exact = np.repeat([1 / n**2, 1 / n], [len(moments) + 1, len(ranked)])[:, None, None]
    is_common = np.array([(row == X).sum(axis=0) > 1 for row in rows]) | np.isnan(rows)
    by_cell = np.where(is_common, 1, np.fmax(errors / sd, exact).clip(max=1))
    chance = np.where(fits, fits.size * by_cell.prod(axis=2), 1).min(axis=0).clip(max=1) * ~_is_total(rows, X)
    explained = fits.any(axis=0) | (chance == 0)
    return bool(chance.prod() < CHANCE and explained[0] and explained.mean() >= 0.5)
