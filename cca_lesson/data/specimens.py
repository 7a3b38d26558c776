"""Animals measured for real studies."""

from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def penguins() -> "pd.DataFrame":
    """Load the Palmer penguins: 344 adults of three species, measured in Antarctica from 2007 to 2009.

    Returns
    -------
    DataFrame of shape (344, 8)
        A row is a bird. The columns are ``species``, ``island``, ``bill_length_mm``, ``bill_depth_mm``,
        ``flipper_length_mm``, ``body_mass_g``, ``sex`` and ``year``. Two birds were not measured, and nine
        more have no recorded sex.
    """
    import pandas as pd

    with (files("cca_lesson.data") / "penguins.csv").open("rb") as file:
        return pd.read_csv(file)
