"""Tell the rows that sum up other rows, by their numbers alone."""

import numpy as np
import pandas as pd

LONGEST_FOOT = 12


def summary_rows(X: np.ndarray) -> list[int]:
    """Return the indices of the subtotals and the closing summaries among the rows of `X`, of shape (n, D)."""
    filled = np.flatnonzero(~np.isnan(X).all(axis=1))
    subtotals = filled[_subtotals(np.nan_to_num(X[filled]))]
    rows = np.setdiff1d(filled, subtotals)
    for end in range(max(3, len(rows) - LONGEST_FOOT), len(rows)):
        if _sums_up(X[rows[end:]], X[rows[:end]]):
            return [*subtotals, *rows[end:]]
    return list(subtotals)


def _subtotals(X: np.ndarray) -> list[int]:
    """Find each row that is the sum of those since the last such row. A single one may be chance."""
    found = [-1]
    while len(rest := X[found[-1] + 1 :]) > 2:
        is_sum = np.isclose(rest[1:], rest.cumsum(axis=0)[:-1], rtol=1e-3, atol=0).all(axis=1)
        is_largest = (abs(rest[1:]) > np.maximum.accumulate(abs(rest))[:-1]).mean(axis=1) > 0.5
        if not (hits := is_sum & is_largest).any():
            break
        found.append(found[-1] + 2 + int(hits.argmax()))
    return found[1:] if len(found) > 2 else []


def _sums_up(foot: np.ndarray, X: np.ndarray) -> bool:
    """Say whether the first row of `foot` and most others are statistics of `X`, and one too well for chance."""
    table, empty = pd.DataFrame(X), np.isnan(foot)
    total, sd = table.sum().to_numpy(), table.std().to_numpy()
    others = [
        table.mean(),
        table.std(ddof=0),
        table.sem(),
        table.count(),
        table.median(),
        table.min(),
        table.max(),
    ]
    # A value may be rounded to the digits that it shows. The fewer the columns, the closer it must be.
    rounding = 0.501 / 10.0 ** sum(foot.round(digits) != foot for digits in range(7))
    tolerance = np.fmin(rounding, sd * 1e-3 ** (1 / X.shape[1]))
    fits = (
        ((abs(foot - np.array([total, sd, sd**2, *others])[:, None]) <= tolerance) | empty)
        .all(axis=2)
        .any(axis=0)
    )
    is_rare = np.array([((row == X).sum(axis=0) < 2) for row in foot]) & ~empty
    # A row of totals may hold rates too, which don't add up.
    is_total = (
        np.isclose(foot, total, rtol=5e-3, atol=0) & (abs(total) > 2 * table.abs().max().to_numpy())
    ).mean(axis=1) >= 0.25
    telling = is_total | fits & (is_rare.sum(axis=1) > max(1, X.shape[1] / 2))
    return bool(telling.any() and (fits | is_total)[0] and (fits | is_total).mean() >= 0.5)
