"""Read two views from a table of the user's own, or from two that share an id."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from typing import TYPE_CHECKING, TypeAlias

from cca_lesson.data.views import Views

if TYPE_CHECKING:
    import pandas as pd

    Source: TypeAlias = str | PathLike[str] | pd.DataFrame


def read_views(
    path: Source | tuple[Source, Source],
    view1: Iterable[str] | None,
    view2: Iterable[str] | None,
    confounders: Iterable[str] | None = (),
    groups: str | None = None,
    id: str | None = None,
    *,
    categorical: Iterable[str] = (),
    decimal: str | tuple[str, str] | None = None,
    encoding: str | tuple[str, str] = "utf-8",
    sheet: str | tuple[str | None, str | None] | None = None,
    last_row: int | tuple[int | None, int | None] | None = None,
) -> Views:
    """Read two views from a table that has a row for each sample. ``docs/tables.md`` gives the rules.

    Parameters
    ----------
    path : path or DataFrame, or a pair of them
        CSV, TSV or ``.xlsx``. A pair is joined on `id`: view 1 is in the first, and view 2 in the second.
    view1, view2 : list of str, or None
        Each view's columns. None means every named column that has no other role.
    confounders, categorical : list of str
        The columns to adjust for, and those among them whose numbers are codes for categories.
    groups, id : str, optional
        The column that says which samples belong together, and the one that names each sample.
    decimal, encoding, sheet, last_row : optional
        The decimal mark, the text's encoding, the worksheet, and the number of the last row of samples. An
        error says when one is needed. For two tables, each may be a pair.

    Returns
    -------
    Views
        Every row below the header is a sample, or is in ``left_out`` with the reason, unless it is blank.
    """
    from cca_lesson.data.tables import Roles, read_tables  # Here, since it imports pandas.

    sources = list(path) if isinstance(path, tuple | list) else [path]
    views = [None if view is None else _names(view) for view in (view1, view2)]
    if [] in views or (views == [None, None] and len(sources) == 1):
        raise ValueError(f'view{2 if views[0] else 1} needs the name of each column, such as ["height"].')
    roles = Roles(*map(_names, (confounders, categorical, groups, id)))
    return read_tables(sources, views, roles, [decimal, encoding, sheet, last_row])


def _names(names: Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]
