"""Decide which rows are samples, and give each of the others a reason."""

import re
from itertools import takewhile

import numpy as np
import pandas as pd

from cca_lesson.data.cells import DOUBTFUL, NOTE, TOTAL, UNCALCULATED, WORD, fold, text

LONGEST_FOOT = 6
SUBTOTAL = re.compile(r"(.* )?(sub-?)?totals?( .*|:)?")
STATISTIC = re.compile(r"(sum|mean|average|median|sd|std|min|max|count):?")


def reasons(table: pd.DataFrame, X: pd.DataFrame, variables: list[str], seek_summaries: bool) -> pd.Series:
    """Return why each row is left out, or "". X holds cells' numbers, and `variables` may hold no words."""
    why = pd.Series("", X.index, dtype=object)
    is_word, is_number = X[variables] == WORD, np.isfinite(X[variables])
    if seek_summaries:
        labels = [next(filter(None, map(fold, row)), "") for row in table.to_numpy()]
        why[[bool(NOTE.match(label)) for label in labels]] = "a note"
        rows = X[variables].where(is_number)[why == ""].dropna(how="all")
        totals = _closing_totals(rows, labels)
        why[totals] = "a total (if it is a sample, pass last_row=)"
        if suspects := _suspects(rows.drop(totals), labels):
            raise ValueError(
                f"These rows look like summaries of others: {table.index[suspects[:10]].tolist()}. Delete "
                "every summary, or pass last_row= with the number of the last row that is a sample."
            )
    is_doubtful, is_stray = X[why == ""] == DOUBTFUL, is_word[(why == "") & is_number.any(axis=1)]
    refuse(table, is_doubtful, 'leaves the decimal mark in doubt. Use one mark, and pass decimal="." or ","')
    refuse(table, is_stray, "is not a number. Write a plain number, or empty the cell")
    for i in X.index[(why == "") & is_word.any(axis=1)]:
        why[i] = f"{text(table.iloc[i][is_word.loc[i].idxmax()])[:60]!r} is not a number"
    for i in X.index[(why == "") & X.isna().any(axis=1)]:
        gaps = X.columns[X.loc[i].isna()]
        why[i] = f"no value for {', '.join(gaps[:3])}" + f" and {len(gaps) - 3} more" * (len(gaps) > 3)
        if UNCALCULATED in set(table.iloc[i][gaps]):
            why[i] += " (open and save the workbook, to calculate its formulas)"
    if (why != "").all():
        raise ValueError(f"No row is complete. The commonest reason is: {why.mode().get(0, 'no rows')}.")
    return why


def refuse(table: pd.DataFrame, is_faulty: pd.DataFrame, fault: str) -> None:
    """Stop at the first faulty cell, if there is one. The rows of `is_faulty` are positions in `table`."""
    if is_faulty.any(axis=None):
        i, name = is_faulty.stack().idxmax()
        raise ValueError(f"Column {name!r}, row {table.index[i]}: {text(table[name].iat[i])[:60]!r} {fault}.")


def _closing_totals(X: pd.DataFrame, labels: list[str]) -> list[int]:
    """Return the last rows if they are called totals, and hold a column's sum, or are one row of rates."""
    foot = list(takewhile(lambda i: TOTAL.fullmatch(labels[i]), X.index[::-1]))
    rows, above = X.loc[foot].to_numpy(), X.drop(foot)
    has_sum = (np.isclose(rows, above.sum(), rtol=0.01) & (rows != 0)).any()
    # A mean, however it is weighted, lies within its column's range.
    is_rates = len(rows) == 1 and not ((rows[0] < above.min()) | (rows[0] > above.max())).any()
    return foot if has_sum or is_rates else []


def _suspects(X: pd.DataFrame, labels: list[str]) -> list[int]:
    """Return the rows that their labels or their numbers mark as summaries. Each may yet be a sample."""
    found = {i for i in X.index if SUBTOTAL.fullmatch(labels[i])}
    found.update(takewhile(lambda i: STATISTIC.fullmatch(labels[i]), X.index[::-1]))
    sums_above = X.fillna(0).cumsum().shift()
    is_small_count = X.isin(range(10)).all(axis=1)  # Such a row is too often a sum by chance.
    fitting = set(X.index[2:][_hold(X[2:].to_numpy(), sums_above[2:], X.std()) & ~is_small_count[2:]])
    feet = [(X[end:], X[:end]) for end in range(max(3, len(X) - LONGEST_FOOT), len(X))]
    for rows, others in [(X[:1], X[1:]), *feet]:
        values, sums, sd = rows.to_numpy(), others.sum(), others.std()
        for statistic in (sums, others.mean(), sd):
            fitting.update(rows.index[_hold(values, statistic, sd)])
        # Beside rates, only some columns of a total are sums. Those stand far above every sample.
        is_far_sum = np.isclose(values, sums, rtol=1e-3) & (values > 2 * others.abs().max().to_numpy())
        if len(others) >= 5 and (is_far_sum[0] & (values[0] >= 10)).mean() >= 0.25:
            found.add(rows.index[0])
    # On a scale of 1 to 5, a sample often fits by chance. But then its values are common ones.
    return sorted(found | {i for i in fitting if (X.eq(X.loc[i]).sum() <= 2).sum() >= 2})


def _hold(rows: np.ndarray, statistic: pd.Series | pd.DataFrame, sd: pd.Series) -> np.ndarray:
    """Say which rows hold a statistic in every column: to their last digit, and too nearly for chance."""
    decimals = sum(rows.round(digits) != rows for digits in range(7))
    tolerance = np.minimum(0.501 / 10**decimals, 1e-4 ** (1 / len(sd)) * sd.to_numpy())
    return np.asarray((abs(rows - statistic.to_numpy()) <= tolerance).all(axis=1))
