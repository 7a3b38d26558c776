"""Read two views from a table of the user's own, or from two that share an id."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from cca_lesson.data.cells import MISSING, fold, text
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
        CSV, TSV or ``.xlsx``. A pair is joined on `id`, with view 1 from the first and view 2 from the second.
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
    import pandas as pd

    from cca_lesson.data.grid import read_cells
    from cca_lesson.data.samples import samples, select

    sources = list(path) if isinstance(path, tuple | list) else [path]
    views = [None if view is None else _names(view) for view in (view1, view2)]
    adjust, codes, group, key = map(_names, (confounders, categorical, groups, id))
    if [] in views or (views == [None, None] and len(sources) == 1):
        raise ValueError(
            f'view{2 - (not views[0])} needs the name of each column, such as ["height", "age"].'
        )
    if len(sources) != 1 and (len(sources) != 2 or not key):
        raise ValueError('Give one table, or two and the column that joins them, such as id="subject".')
    if not set(codes) <= set(adjust):
        raise ValueError(f"categorical is {codes}. It must be some of the confounders, {adjust}.")

    parts, names, unread = [], [], adjust + group
    for k, source in enumerate(sources):
        mark, code, title, end = (_option(option, k) for option in (decimal, encoding, sheet, last_row))
        if mark not in (None, ".", ","):
            raise ValueError(f'decimal is {mark!r}. It must be "." or ",".')
        if end is not None and (not isinstance(end, int) or end < 1):
            raise ValueError(f"last_row is {end!r}. Give the number of a row, counted from 1.")
        own = views if len(sources) == 1 else [views[k]]
        wanted = [name for view in own for name in view or []] + adjust + group + key
        place = "" if len(sources) == 1 else f" of table {k + 1}"
        try:
            if isinstance(source, pd.DataFrame):
                table = (
                    source.reset_index() if id and id == source.index.name and id not in source else source
                )
                row_numbers = np.arange(1, len(table) + 1)
                codes += [name for name in adjust if fold(name) in map(fold, table.select_dtypes("category"))]
                table = table.astype(object).where(table.notna(), "").set_axis(source.index)
            else:
                table = read_cells(Path(source).expanduser(), wanted, code, title)
                row_numbers = table.index.to_numpy()
            header, taken = set(map(fold, table.columns)), {"", *map(fold, wanted)}
            rest = [text(name) for name in table.columns if fold(name) not in taken]
            names += [rest if view is None else view for view in own]
            if [] in names:
                raise ValueError("No column is left for the view that is None.")
            extra = [name for name in unread if fold(name) in header or k == len(sources) - 1]
            unread = [name for name in unread if name not in extra]
            variables = [name for view in names[-len(own) :] for name in view]
            cells = select(table, variables + extra + key)
            past_end = None if end is None else row_numbers > end
            values, reasons = samples(cells[variables + extra], variables, codes + group, mark, past_end)
        except ValueError as error:
            raise ValueError(f"In table {k + 1}: {error}" if place else str(error)) from None
        ids = [text(cell) for cell in (cells[key[0]] if key else table.index)]
        rows = pd.DataFrame(
            {"where": [f"row {row}{place}" for row in table.index], "id": ids, "why": reasons}
        )
        parts.append((values, rows))

    rows = (
        parts[0][1].assign(at_1=lambda rows: rows.index)
        if len(parts) == 1
        else _join(parts[0][1], parts[1][1])
    )
    kept, lost = rows[rows["why"] == ""], rows[rows["why"] != ""]
    tables = [
        values.iloc[kept[f"at_{k}"].astype(int)].set_axis(kept["id"])
        for k, (values, _) in enumerate(parts, 1)
    ]
    other = {name: table[name].to_numpy() for table in tables for name in adjust + group if name in table}
    left_out = tuple(
        (f"{r.where} (id {r.id[:60]})" if key and r.id else r.where, r.why) for r in lost.itertuples()
    )
    return Views(
        tables[0][names[0]].to_numpy(float, copy=True).T,
        tables[-1][names[1]].to_numpy(float, copy=True).T,
        tuple(names[0]),
        tuple(names[1]),
        dropped=len(left_out),
        confounders=pd.DataFrame(other, kept["id"].to_numpy())[adjust].T if adjust else None,
        groups=other[group[0]].astype(str) if group else None,
        ids=kept["id"].to_numpy(str),
        left_out=left_out,
    )


def _names(names: Iterable[object] | None) -> list[str]:
    return [] if names is None else [names] if isinstance(names, str) else [text(name) for name in names]


def _option(option: Any, k: int) -> Any:
    return option[k] if isinstance(option, tuple | list) else option


def _join(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Pair two tables' rows by id, in the first's order. ``at_1`` and ``at_2`` are their positions."""
    import pandas as pd

    named, nameless = [], []
    for rows in first, second:
        has_id = ~rows["id"].map(lambda id: bool(MISSING.fullmatch(id)))
        twice = rows[has_id & rows["id"].duplicated(keep=False)]
        if (twice["why"] == "").any():
            id = twice["id"][twice["why"] == ""].iloc[0]
            places = " and ".join(twice["where"][twice["id"] == id][:2])
            raise ValueError(f"The id {id!r} is in {places}. To join two tables, give each row its own id.")
        usable = has_id & ~rows.index.isin(twice.index)
        named.append(rows[usable].reset_index(names="at"))
        nameless.append(rows[~usable].replace({"why": {"": "no id"}}))
    both = named[0].merge(named[1], on="id", how="outer", suffixes=("_1", "_2")).sort_values(["at_1", "at_2"])
    where, why = both[["where_1", "where_2"]].fillna(""), both[["why_1", "why_2"]].fillna("")
    both["where"] = [" and ".join(filter(None, pair)) for pair in where.to_numpy()]
    both["why"] = [
        "; ".join(filter(None, reasons)) or ("" if all(pair) else "its id is not in the other table")
        for pair, reasons in zip(where.to_numpy(), why.to_numpy(), strict=True)
    ]
    if (both["why"] != "").all():
        shown = [rows["id"][:3].tolist() for rows in (first, second)]
        raise ValueError(
            f"No complete row has its id in both tables. The ids begin {shown[0]} and {shown[1]}."
        )
    return pd.concat([both, *nameless])
