"""Give each column of a table its role, and combine one table or two into views."""

import unicodedata
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cca_lesson.data.cells import MISSING, WORD, fold, numbers, text
from cca_lesson.data.grid import read_cells, spell
from cca_lesson.data.samples import reasons, refuse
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


def read_tables(sources: list[Any], views: list[list[str] | None], roles: Roles, options: list[Any]) -> Views:
    """Read both views from one table, or one from each of two. `options` end the arguments of `_part`."""
    if not set(roles.categorical) <= set(roles.confounders):
        raise ValueError(f"categorical must name some of the confounders, {roles.confounders}.")
    if len(sources) == 1:
        part = _part(sources[0], views, roles, *options)
        return _views([part], part.rows, roles)
    if len(sources) != 2 or not roles.id:
        raise ValueError('Give one table, or two and the column that joins them, such as id="subject".')
    parts = []
    for k, source in enumerate(sources):
        own = [option[k] if isinstance(option, tuple | list) else option for option in options]
        try:
            parts.append(_part(source, [views[k]], roles, *own))
        except ValueError as error:
            raise ValueError(f"In table {k + 1}: {error}") from None
    return _views(parts, _join(parts[0].rows, parts[1].rows), roles)


def _part(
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
    named, extra = [name for view in views for name in view or []], roles.confounders + roles.groups
    codes = set(map(fold, roles.categorical + roles.groups))
    if isinstance(source, pd.DataFrame):
        codes.update(map(fold, source.select_dtypes("category")))
        if roles.id == [source.index.name] and roles.id[0] not in source:
            source = source.reset_index().set_axis(source.index)
        table, end = source.astype(object).where(source.notna(), ""), last_row
    else:
        table = read_cells(Path(source).expanduser(), named + roles.id, encoding, sheet, last_row)
        end = last_row and int((table.index <= last_row).sum())
    if len(views) == 1:
        extra = [name for name in extra if fold(name) in map(fold, table.columns)]
    taken = named + extra + ([] if roles.id == roles.groups else roles.id)
    table = spell(table, taken)
    rest = [name for name in table.columns.drop(taken) if name]
    if [] in (names := [view or rest for view in views]):
        raise ValueError("No column is left for the view that is None.")
    variables = [name for view in names for name in view]
    cells = spell(table, variables).iloc[:end]

    labels = [name for name in extra if fold(name) in codes]
    X = numbers(cells[variables + extra].drop(columns=labels), decimal)
    for name in labels:
        X[name] = [np.nan if MISSING.fullmatch(text(cell)) else WORD for cell in cells[name]]
    why = reasons(cells, X, variables, seek_summaries=last_row is None)
    values = X[why == ""].copy()
    for name in extra:
        if (values[name] == WORD).any():
            values[name] = _levels(cells, values[name])

    ids = map(text, table[roles.id[0]] if roles.id else table.index)
    rows = pd.DataFrame({"where": [f"row {row}" for row in table.index]})
    rows["id"] = ["" if MISSING.fullmatch(id) else id for id in ids]
    rows["why"] = why.reindex(rows.index, fill_value="below last_row")
    return Part(names, values.set_axis(rows["id"][values.index]), rows)


def _levels(cells: pd.DataFrame, values: pd.Series) -> pd.Series:
    """Return the samples' text in a column of categories, unless a slip would make a new level."""
    if (values != WORD).any():
        cure = f"Correct it, or pass categorical=[{values.name!r}] if the numbers are codes"
        refuse(cells, values.to_frame() == WORD, f"is a word among numbers. {cure}")
    levels = pd.Series(map(text, cells[values.name].iloc[values.index]), values.index, name=values.name)
    plain = [unicodedata.normalize("NFKC", fold(level)).replace(" ", "").rstrip(".") for level in levels]
    first = levels.groupby(np.array(plain)).transform("first")
    is_slip = levels != first
    refuse(cells, is_slip.to_frame(), f"is nearly {first[is_slip.idxmax()]!r}. Spell them alike")
    return levels


def _join(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of two parts, so that each id has one line."""
    for k, (rows, other) in enumerate([(first, second), (second, first)], 1):
        rows["where"] += f" of table {k}"
        used, has_id = rows["why"] == "", rows["id"] != ""
        if (twice := rows["id"].duplicated(keep=False) & has_id & used).any():
            id = rows["id"][twice].iloc[0]
            places = " and ".join(rows["where"][rows["id"] == id].head(2))
            cure = "To join two tables, give each row its own id, such as the person and the visit: p17-2"
            raise ValueError(f"The id {id!r} is in {places}. {cure}.")
        rows.loc[used & ~rows["id"].isin(other["id"]), "why"] = "its id is not in the other table"
        rows.loc[used & ~has_id, "why"] = "no id"
    rows = pd.concat([first, second], ignore_index=True)
    by_id = rows.groupby(_id_or_place(rows), sort=False)
    both = by_id.agg({"where": " and ".join, "id": "first", "why": lambda why: "; ".join(filter(None, why))})
    if (both["why"] != "").all():
        heads = " and ".join(str(rows["id"].head(3).tolist()) for rows in (first, second))
        raise ValueError(f"No complete row has its id in both tables. Write the ids alike: {heads}.")
    return both


def _id_or_place(rows: pd.DataFrame) -> np.ndarray:
    return np.asarray(rows["id"].where(rows["id"] != "", rows["where"]), dtype=str)


def _views(parts: list[Part], rows: pd.DataFrame, roles: Roles) -> Views:
    """Return the views of those `rows` that have no reason to be left out."""
    kept, lost = rows[rows["why"] == ""], rows[rows["why"] != ""]
    tables = [part.values if len(parts) == 1 else part.values.loc[kept["id"]] for part in parts]
    names1, names2 = (tuple(view) for part in parts for view in part.names)
    ids, other = _id_or_place(kept), {}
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
