"""Read two views from a table of the user's own, or from two that share an id."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from cca_lesson.data.cells import fold, label, numbers, text
from cca_lesson.data.grid import read_cells, spell
from cca_lesson.data.joining import ID, WHERE, WHY, join
from cca_lesson.data.samples import samples
from cca_lesson.data.views import Views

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
    views = {role: None if x is None else _names(x) for role, x in [("view1", view1), ("view2", view2)]}
    confounders, group, options = _names(confounders), _names(groups), [decimal, encoding, sheet, last_row]
    roles = {"extra": confounders + group, "codes": _names(categorical) + group, "id": _names(id)}
    if not set(roles["codes"]) <= set(roles["extra"]):
        raise ValueError(f"categorical must name some of the confounders, {confounders}.")
    is_pair = isinstance(path, tuple | list)
    table = join(_read, path, views, roles, options) if is_pair else _read(path, views, roles, options)
    kept, lost = table[table[WHY] == ""], table[table[WHY] != ""]
    ids = kept[ID].fillna(kept[WHERE]).to_numpy(str)
    places = lost[WHERE] + (" (id " + lost[ID] + ")").fillna("") if id else lost[WHERE]
    return Views(
        X1=kept["view1"].to_numpy(float, copy=True).T,
        X2=kept["view2"].to_numpy(float, copy=True).T,
        names1=tuple(kept["view1"]),
        names2=tuple(kept["view2"]),
        dropped=len(lost),
        confounders=kept["extra"][confounders].set_axis(ids).T if confounders else None,
        groups=kept["extra", group[0]].to_numpy(str) if group else None,
        ids=ids,
        left_out=tuple(zip(places, lost[WHY], strict=True)),
    )


def _names(names: Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [str(name) for name in names]


def _read(source: Any, views: dict[str, Any], roles: dict[str, Any], options: list[Any]) -> pd.DataFrame:
    """Return a line for each row: its values by role, and its place, its id and why it is left out."""
    decimal, encoding, sheet, last_row = options
    if last_row is not None and (not isinstance(last_row, int) or last_row < 1):
        raise ValueError(f"last_row is {last_row!r}. Give the number of a row, counted from 1.")
    named, id, codes = [name for view in views.values() for name in view or []], roles["id"], roles["codes"]
    if is_frame := isinstance(source, pd.DataFrame):
        codes = [*codes, *source.select_dtypes("category")]
        numbering = source.index.map(text) if source.index.is_unique else range(len(source))
        table = source.reset_index(drop=id != [source.index.name] or id[0] in source).set_axis(numbering)
        table = table.astype(object).where(table.notna(), "")
    else:
        table = read_cells(Path(source).expanduser(), named + id, encoding, sheet)

    extra = [name for name in roles["extra"] if len(views) == 2 or fold(name) in map(fold, table)]
    table = spell(table, taken := named + extra + [name for name in id if name not in extra])
    rest = [name for name in table.columns.drop(taken) if name]
    columns = {role: rest if view is None else view for role, view in views.items()}
    if not all(columns.values()) or (len(views) == 2 and not named):
        raise ValueError('Each view needs the names of its columns, such as ["height"]. One may be None.')
    X = numbers(table[extra], decimal)[0]
    is_category = X.columns.map(fold).isin(map(fold, codes)) | (np.isinf(X).sum() > np.isfinite(X).sum())
    amounts = [*(name for view in columns.values() for name in view), *X.columns[~is_category]]
    cells = table.iloc[:last_row] if is_frame else table.loc[:last_row]
    values, why = samples(spell(cells, amounts), amounts, list(X.columns[is_category]), decimal, not last_row)
    ids = table[id[0]].map(label) if id else (source if is_frame else table).index.map(text)
    rows = pd.DataFrame({"where": table.index.map("row {}".format), "id": ids, "why": why}, table.index)
    rows = rows.fillna({"why": "below last_row"})
    return pd.concat({"row": rows} | {k: values[x] for k, x in (columns | {"extra": extra}).items()}, axis=1)
