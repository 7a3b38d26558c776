"""Take the columns of each role from a table, and combine one table or two into views."""

from os import PathLike
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from cca_lesson.data.cells import MISSING, fold, text
from cca_lesson.data.grid import find_columns, read_cells
from cca_lesson.data.samples import samples
from cca_lesson.data.summaries import refuse_unexplained
from cca_lesson.data.views import Views


class Roles(NamedTuple):
    """The names of the columns outside the views. `groups` and `id` hold one name or none."""

    confounders: list[str]
    categorical: list[str]
    groups: list[str]
    id: list[str]


class Part(NamedTuple):
    """One table: its views' names, its samples by id, and each row's ``where``, ``id`` and ``why`` not."""

    names: list[list[str]]
    values: pd.DataFrame
    rows: pd.DataFrame


def read_part(
    source: str | PathLike[str] | pd.DataFrame,
    views: list[list[str] | None],
    roles: Roles,
    decimal: str | None,
    encoding: str,
    sheet: str | None,
    last_row: int | None,
) -> Part:
    """Read `views` and the id from a table, and whichever confounders and groups it has."""
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal is {decimal!r}. It must be "." or ",".')
    if last_row is not None and (not isinstance(last_row, int) or last_row < 1):
        raise ValueError(f"last_row is {last_row!r}. Give the number of a row, counted from 1.")
    named, labels = [name for view in views for name in view or []], roles.categorical + roles.groups
    extra = roles.confounders + roles.groups
    if isinstance(source, pd.DataFrame):
        categories = set(map(fold, source.select_dtypes("category")))
        labels += [name for name in extra if fold(name) in categories]
        table = (
            source.reset_index() if roles.id == [source.index.name] and roles.id[0] not in source else source
        )
        table, end = table.astype(object).where(table.notna(), "").set_axis(source.index), last_row
    else:
        table = read_cells(Path(source).expanduser(), named + roles.id, encoding, sheet)
        end = last_row and int((table.index <= last_row).sum())
    if len(views) == 1:
        extra = [name for name in extra if fold(name) in map(fold, table.columns)]
    taken = set(find_columns(table, named + extra + roles.id))
    rest = [text(name) for j, name in enumerate(table.columns) if j not in taken and text(name)]
    if [] in (names := [view or rest for view in views]):
        raise ValueError("No column is left for the view that is None.")
    variables = [name for view in names for name in view]
    cells = table.iloc[:, find_columns(table, variables + extra)].set_axis(variables + extra, axis=1)
    values, reasons = samples(cells, len(variables), labels, decimal, end)
    if end is None:
        refuse_unexplained(table[reasons == ""])
    ids = map(text, table.iloc[:, find_columns(table, roles.id)[0]] if roles.id else table.index)
    rows = pd.DataFrame({"where": [f"row {row}" for row in table.index], "why": reasons})
    rows["id"] = ["" if MISSING.fullmatch(id) else id for id in ids]
    return Part(names, values.set_axis(rows["id"][reasons == ""]), rows)


def combine(parts: list[Part], roles: Roles) -> Views:
    """Return the views of the samples that every part has. The first part settles their order."""
    rows = parts[0].rows if len(parts) == 1 else _join(*(part.rows for part in parts))
    kept, lost = rows[rows["why"] == ""], rows[rows["why"] != ""]
    tables = [part.values if len(parts) == 1 else part.values.loc[kept["id"]] for part in parts]
    names1, names2 = (tuple(view) for part in parts for view in part.names)
    ids = kept["id"].where(kept["id"] != "", kept["where"]).to_numpy(str)
    other = {}
    for name in roles.confounders + roles.groups:
        if not (copies := [table[name].to_numpy() for table in tables if name in table]):
            raise ValueError(f"There is no column {name!r} in either table. Check its spelling.")
        if (differ := copies[0] != copies[-1]).any():
            raise ValueError(f"The tables disagree on {name!r} for id {ids[differ][0]}. Rename one column.")
        other[name] = copies[0]
    places = [f"{row.where} (id {row.id})" if roles.id and row.id else row.where for row in lost.itertuples()]
    return Views(
        tables[0][list(names1)].to_numpy(float, copy=True).T,
        tables[-1][list(names2)].to_numpy(float, copy=True).T,
        names1,
        names2,
        dropped=len(lost),
        confounders=pd.DataFrame(other, ids)[roles.confounders].T if roles.confounders else None,
        groups=other[roles.groups[0]].astype(str) if roles.groups else None,
        ids=ids,
        left_out=tuple(zip(places, lost["why"], strict=True)),
    )


def _join(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of two parts, so that each id has one line."""
    for k, (rows, other) in enumerate([(first, second), (second, first)], 1):
        rows["where"] += f" of table {k}"
        used, has_id = rows["why"] == "", rows["id"] != ""
        if (twice := rows["id"].duplicated(keep=False) & has_id & used).any():
            id = rows["id"][twice].iloc[0]
            places = " and ".join(rows["where"][rows["id"] == id].head(2))
            raise ValueError(f"The id {id!r} is in {places}. To join two tables, give each row its own id.")
        rows.loc[used & ~rows["id"].isin(other["id"]), "why"] = "its id is not in the other table"
        rows.loc[used & ~has_id, "why"] = "no id"
    rows = pd.concat([first, second], ignore_index=True)
    by_id = rows.groupby(rows["id"].where(rows["id"] != "", rows["where"]).to_numpy(), sort=False)
    both = by_id.agg({"where": " and ".join, "id": "first", "why": lambda why: "; ".join(filter(None, why))})
    if (both["why"] != "").all():
        heads = " and ".join(str(rows["id"].head(3).tolist()) for rows in (first, second))
        raise ValueError(f"No complete row has its id in both tables. Write the ids alike: {heads}.")
    return both
