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
    """Read two views from a file or DataFrame with a row for each sample, or from a pair joined on `id`.

    Every row below the header is a sample, or is listed in ``left_out`` with the reason. Where a table can
    be read in two ways, an error names the place and the cure. ``docs/tables.md`` describes each argument.
    """
    from cca_lesson.data.joining import join  # Here, since they import pandas.
    from cca_lesson.data.tables import Roles, as_views, file_name, read_lines

    views = {role: None if x is None else _names(x) for role, x in [("view1", view1), ("view2", view2)]}
    roles = Roles(*map(_names, (confounders, categorical, groups, id)))
    if not set(roles.categorical) <= set(roles.extra):
        raise ValueError(f"categorical must name some of the confounders, {roles.confounders}.")
    options = {"decimal": decimal, "encoding": encoding, "sheet": sheet, "last_row": last_row}
    settings = {"id": id, "groups": groups, "categorical": roles.categorical, **options}
    if isinstance(path, tuple | list):
        lines = join(path, views, roles, options)
        return as_views(lines, roles, {"path": tuple(map(file_name, path)), **settings})
    lines = read_lines(path, views, roles, **options)
    return as_views(lines, roles, {"path": file_name(path), **settings})


def _names(names: Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]
