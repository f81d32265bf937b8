"""The people in a hierarchical model: their counts, and their covariates joined by id."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.factors import predictor_values
from trialtree.analysis.files.checks import (
    is_meant_as_numbers,
    locate,
    numeric_column,
    require_columns,
    require_distinct_labels,
)
from trialtree.analysis.files.header import column_names
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.files.numbers import NUMBER_PROBLEMS
from trialtree.analysis.hierarchical.ids import (
    as_labels,
    differ,
    refuse_rival_ids,
    unique_ids,
    with_index_as_id,
)
from trialtree.analysis.mpt import Model, count_matrix
from trialtree.analysis.mpt import data as count_tables
from trialtree.analysis.mpt.algebra import Floats

MAX_PARAMETERS = 100
MAX_PERSON_PARAMETERS = 50_000


@dataclass(frozen=True)
class Participants:
    ids: list[str]
    counts: Floats
    """People x categories."""
    tables: tuple[pd.DataFrame, ...]
    """The data, then any covariates, each with one row a person in the order of `ids`."""
    notes: list[str]
    id_column: str | None
    """Without one, `ids` number the rows of the data."""

    def is_numeric(self, column: str) -> bool:
        return is_meant_as_numbers(_table_with(self.tables, column), column)

    def numbers(self, column: str) -> Floats:
        return numeric_column(_table_with(self.tables, column), column)

    def numbers_unless_labels(self, column: str) -> Floats:
        return predictor_values(_table_with(self.tables, column), column)

    def labels(self, column: str) -> list[str]:
        table = _table_with(self.tables, column)
        require_distinct_labels(table, [column])
        return as_labels(table, column)


def gather(
    model: Model,
    data: pd.DataFrame,
    covariates: pd.DataFrame | None = None,
    *,
    needed: Collection[str] = (),
    id_column: str | None = None,
    drop_incomplete: bool = False,
) -> Participants:
    """Everybody in `data`. Whoever lacks a `needed` covariate is refused, or dropped and named."""
    _check_size(model, data)
    counts = count_matrix(model, data)
    notes = list(count_tables.table_notes(model, data, needed))
    named_id = id_column
    data = with_index_as_id(data, named_id)
    id_column = named_id or count_tables.id_column(model, data)
    exact = {*data.columns, *(() if covariates is None else covariates.columns)}
    wanted = [name for name in needed if name not in exact] + ([id_column] if id_column else [])
    data = _respelled(data, wanted, keep=model.categories)
    ids = unique_ids(data, id_column) if id_column else [str(i + 1) for i in range(len(data))]
    tables = [data]
    rows = [np.arange(len(data))]
    if covariates is not None:
        if not id_column:
            raise InputError(
                f"{locate(data)} has no id column to join the covariates by. Name the column that "
                f"both tables share, or call it one of {listed(count_tables.ID_COLUMNS)}."
            )
        covariates = _respelled(with_index_as_id(covariates, id_column), wanted)
        theirs = pd.Index(unique_ids(covariates, id_column))
        tables.append(covariates)
        rows.append(theirs.get_indexer(pd.Index(ids)))
        if (rows[-1] < 0).all():
            raise InputError(
                f"No {quoted(id_column)} is in both tables. {locate(data)} has {listed(ids[:3])}, "
                f"and {locate(covariates)} has {listed(theirs[:3])}. Write the ids alike."
            )
        if not named_id:
            refuse_rival_ids(data, covariates, rows[-1], id_column)
        if unmatched := theirs.difference(ids, sort=False).tolist():
            notes.append(
                f"{locate(covariates)} has ids that are not in the data, so their covariates are "
                f"not used: {listed(unmatched)}."
            )

    keep = np.ones(len(data), dtype=bool)
    for column in needed:
        table = _table_with(tables, column, compare=False)
        at = rows[0] if table is data else rows[-1]
        # An id without a row has position -1, which finds the True appended here.
        lacking = np.append(table[column].isna().to_numpy(), True)[at]
        if lacking.any():
            who = listed(np.array(ids)[lacking])
            problem = f"{locate(table)} has no {quoted(column)} for {id_column or 'row'} {who}."
            if not drop_incomplete:
                raise InputError(
                    f"{problem} Add the values, or leave these people out with --drop-incomplete "
                    "(in Python, drop_incomplete=True)."
                )
            notes.append(f"{problem} Left out: {lacking.sum():,} of {len(data):,} people.")
            keep &= ~lacking
    if keep.sum() < 2 or not counts[keep].any():
        raise InputError(
            f"{locate(data)}: a hierarchical model needs responses from at least 2 people, "
            "one row each."
        )
    aligned = tuple(_take(table, at[keep]) for table, at in zip(tables, rows, strict=True))
    return Participants(np.array(ids)[keep].tolist(), counts[keep], aligned, notes, id_column)


def _respelled(
    table: pd.DataFrame, wanted: Collection[str], keep: Collection[str] = ()
) -> pd.DataFrame:
    """With the wanted columns under the names that they were asked for by, as `Age` for `age`."""
    names = [name for name in table.columns.unique() if isinstance(name, str) and name not in keep]
    spelled = column_names(names, wanted, locate(table))
    changes = {old: new for old, new in zip(names, spelled, strict=True) if new in wanted}
    table = table.rename(columns=changes)
    if problems := table.attrs.get(NUMBER_PROBLEMS):
        renamed = {changes.get(name, name): problem for name, problem in problems.items()}
        table.attrs = {**table.attrs, NUMBER_PROBLEMS: renamed}
    return table


def _check_size(model: Model, data: pd.DataFrame) -> None:
    parameters = len(model.parameters)
    if not 1 <= parameters <= MAX_PARAMETERS:
        raise InputError(
            f"{model.name} has {parameters} free parameters; "
            f"a hierarchical model takes 1 to {MAX_PARAMETERS}."
        )
    if parameters * len(data) > MAX_PERSON_PARAMETERS:
        raise InputError(
            f"{locate(data)}: {len(data):,} people times {parameters} parameters is over the "
            f"limit of {MAX_PERSON_PARAMETERS:,}."
        )


def _take(table: pd.DataFrame, rows: NDArray[np.intp]) -> pd.DataFrame:
    """Those rows with their line numbers, and an empty row for each -1."""
    taken = table.reset_index(drop=True).reindex(rows)
    taken.index = table.index.append(pd.Index(["?"], name=table.index.name))[rows]
    taken.attrs = table.attrs
    return taken


def _table_with(
    tables: Collection[pd.DataFrame], column: str, *, compare: bool = True
) -> pd.DataFrame:
    holders = [table for table in tables if column in table.columns]
    if not holders:
        # Covariates tend to come last, after a long run of categories.
        columns = [name for table in tables for name in table.columns][::-1]
        places = " or ".join(locate(table) for table in tables)
        raise InputError(
            f"There is no column {quoted(column)} in {places}, only {listed(columns)}."
        )
    for table in holders:
        require_columns(table, [column])
    if compare and len(holders) > 1 and differ(holders[0], holders[1], column, column):
        raise InputError(
            f"Column {quoted(column)} differs between {locate(holders[0])} and "
            f"{locate(holders[1])}. Rename one of the two."
        )
    return holders[0]
