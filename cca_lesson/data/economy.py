"""Fifty years of the US economy, a quarter at a time."""

from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def macro() -> "pd.DataFrame":
    """Load the bundled US economic series, from 1959Q1 to 2009Q3.

    Returns
    -------
    DataFrame of shape (203, 14)
        A row is a quarter, and the index is a `PeriodIndex`. The columns are:

        - ``year``, ``quarter``: the date, as integers.
        - ``realgdp``, ``realcons``, ``realinv``, ``realgovt``, ``realdpi``: gross domestic product, personal
          consumption, private investment, federal spending and disposable income, in billions of 2005
          dollars a year, seasonally adjusted.
        - ``cpi``: the consumer price index, with 1982–84 as 100.
        - ``m1``: the money stock M1, in billions of dollars.
        - ``tbilrate``: the interest rate on three-month Treasury bills, in per cent a year.
        - ``unemp``: the unemployment rate, in per cent.
        - ``pop``: the population, in millions.
        - ``infl``: inflation, in per cent a year: 400 times the change in the logarithm of ``cpi``.
        - ``realint``: the real interest rate, ``tbilrate − infl``.

        The first quarter has no earlier one, so its ``infl`` and ``realint`` are placeholders of 0.
    """
    import pandas as pd

    with (files("cca_lesson.data") / "macro.npz").open("rb") as file, np.load(file) as stored:
        table = pd.DataFrame(dict(stored))
    return table.set_index(pd.PeriodIndex.from_fields(year=table["year"], quarter=table["quarter"], freq="Q"))
