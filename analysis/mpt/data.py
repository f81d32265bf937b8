"""Tables of counts: one row a participant or data set, one column a category."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import pooled_design_notes
from trialtree.analysis.files import read_table, read_text
from trialtree.analysis.files.checks import (
    count_column,
    is_meant_as_numbers,
    locate,
    require_distinct_labels,
)
from trialtree.analysis.files.header import name_key
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.files.text import Source, source_name
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.expressions import NUMBER
from trialtree.analysis.mpt.limits import MAX_CATEGORIES, MAX_COUNT
from trialtree.analysis.mpt.model import Model

Data = pd.DataFrame | Mapping[str, float]
"""A table, or one data set as {category: count}."""

ID_COLUMNS = ("run_id", "id", "subject", "participant", "dataset")
_LABEL_COLUMN = re.compile(
    rf"{'|'.join(ID_COLUMNS)}|condition|group|unnamed.*|column 1|", re.IGNORECASE
)
SOURCE_NOTES = "source_notes"
"""The key in a rearranged table's `attrs` of the notes on the table that it was made from."""
_MAX_MDT_CELLS = 2_000_000


def read_counts(
    source: Source, model: Model, *, name: str | None = None, labels: Sequence[str] = ()
) -> pd.DataFrame:
    """Read a table or an .mdt file, with every column. ``labels`` are kept as they are written."""
    name = source_name(source, name)
    if Path(name).suffix.lower() == ".mdt":
        return parse_mdt(read_text(source, name=name), name=name)
    expected = model.categories if model.labelled else ()
    table = read_table(source, name=name, expected=expected, literal_columns=labels)
    require_distinct_labels(table, labels)
    return table


def as_table(data: Data) -> pd.DataFrame:
    return data if isinstance(data, pd.DataFrame) else pd.DataFrame([dict(data)])


def count_matrix(model: Model, data: Data) -> Floats:
    """Rows x ``model.categories``, matched by name and checked to be counts."""
    table = as_table(data)
    cells = table.iloc[:, category_columns(model, table)].rename(columns=str)
    if not len(table):
        raise InputError(f"{locate(table)}: there are no rows of counts")
    counts = np.column_stack([count_column(cells, name) for name in cells.columns]).astype(float)
    if _taken_by_position(model, table):
        _check_tree_totals(model, table, counts)
    return counts


def category_columns(model: Model, table: pd.DataFrame) -> list[int]:
    """The position of each category's column. Only a model without labels goes by order."""
    names = [str(column).strip() for column in table.columns]
    exact: dict[str, list[int]] = {}
    loose: dict[str, list[int]] = {}
    categories = set(model.categories)
    for position, name in enumerate(names):
        exact.setdefault(name, []).append(position)
        if name not in categories:
            loose.setdefault(name_key(name), []).append(position)
    found = {name: exact.get(name) or loose.get(name_key(name), []) for name in model.categories}
    missing = [name for name, positions in found.items() if not positions]
    if missing and not model.labelled:
        return _columns_in_order(model, table, names)
    if missing:
        line = next(e.line for e in model.equations if e.category == missing[0])
        where = f" ({model.name}, line {line})" if line else ""
        more = f", nor for {listed(missing[1:])}" if missing[1:] else ""
        raise InputError(
            f"{locate(table)}: there is no column for category {quoted(missing[0])}{where}{more}. "
            f"The columns are {listed(names)}"
        )
    owner: dict[int, str] = {}
    for name, positions in found.items():
        if len(positions) > 1:
            raise InputError(f"{locate(table)}: several columns match category {quoted(name)}")
        if (other := owner.setdefault(positions[0], name)) != name:
            raise InputError(
                f"{locate(table)}: column {quoted(names[positions[0]])} could be category "
                f"{quoted(other)} or {quoted(name)}, which differ only in case or spelling"
            )
    return list(owner)


def _columns_in_order(model: Model, table: pd.DataFrame, names: list[str]) -> list[int]:
    positions = [
        position
        for position, name in enumerate(names)
        if not _LABEL_COLUMN.fullmatch(name)
        and is_meant_as_numbers(table.iloc[:, [position]], table.columns[position])
    ]
    if any(NUMBER.fullmatch(names[position]) for position in positions):
        raise InputError(
            f"{locate(table)}: the first row must name the columns, by words or by the numbers "
            f"1 to {len(model.categories)}"
        )
    if len(positions) != len(model.categories):
        raise InputError(
            f"{model.name} does not name its {len(model.categories)} categories, and "
            f"{locate(table)} has {len(positions)} columns of numbers. Name the column for each "
            "line of the model (--categories)"
        )
    return positions


def _taken_by_position(model: Model, table: pd.DataFrame) -> list[str]:
    """The categories' columns, if no name says that they are the right ones."""
    if model.labelled:
        return []
    columns = [str(table.columns[position]).strip() for position in category_columns(model, table)]
    return [] if columns == list(model.categories) else columns


def _check_tree_totals(model: Model, table: pd.DataFrame, counts: Floats) -> None:
    """Where everyone had as many trials, a tree whose sum varies has columns of another tree."""
    if np.ptp(counts.sum(axis=1)):
        return
    for tree, totals in enumerate(model.tree_totals(counts).T):
        if len(np.unique(totals[totals > 0])) > 1:
            columns = np.array(_taken_by_position(model, table))[model.tree_of == tree]
            raise InputError(
                f"{locate(table)}: the columns seem to be in another order than the lines of "
                f"{model.name}. Every row has the same sum, but not in {listed(columns)}, which "
                f"would be tree {model.trees[tree]}. Name the column for each line (--categories)"
            )


def parse_mdt(text: str, *, name: str = "data") -> pd.DataFrame:
    """Data sets of a title, ``category count`` lines and ``===``. Titles go in ``dataset``."""
    lines = text.splitlines()
    if len(lines) > _MAX_MDT_CELLS:
        raise InputError(f"{name}: over the limit of {_MAX_MDT_CELLS:,} lines")
    blocks: list[list[tuple[int, str]]] = [[]]
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.strip("="):
            blocks.append([])
        elif line:
            blocks[-1].append((number, line))
    rows: dict[int, dict[str, float | str]] = {}
    first: dict[str, float] = {}
    for block in filter(None, blocks):
        start, title = block[0]
        if title.split()[0] in first and len(block) == len(first):
            raise InputError(f"{name}, line {start}: the data set has no title line")
        counts = _mdt_counts(block[1:], name)
        first = first or counts
        if not counts:
            raise InputError(f"{name}, line {start}: data set {quoted(title)} has no counts")
        if odd := sorted(counts.keys() ^ first.keys()):
            raise InputError(
                f"{name}, line {start}: category {quoted(odd[0])} is in only one of data set "
                f"{quoted(title)} and the first"
            )
        rows[start] = {"dataset": title, **counts}
    if not rows:
        raise InputError(f"{name}: there are no data sets")
    table = pd.DataFrame(list(rows.values()), index=pd.Index(list(rows), name="line"))
    table.attrs["source"] = name
    return table


def _mdt_counts(lines: list[tuple[int, str]], name: str) -> dict[str, float]:
    if len(lines) > MAX_CATEGORIES:
        raise InputError(f"{name}, line {lines[0][0]}: over {MAX_CATEGORIES:,} categories")
    counts: dict[str, float] = {}
    for number, line in lines:
        words = line.split()
        count = float(words[1]) if len(words) == 2 and NUMBER.fullmatch(words[1]) else -1.0
        if not (0 <= count <= MAX_COUNT and count.is_integer()):
            raise InputError(
                f"{name}, line {number}: expected a category and a whole number from 0 to "
                f"{MAX_COUNT:.0e}, but found {quoted(line)}"
            )
        if words[0] == "dataset":
            raise InputError(f"{name}, line {number}: a line of === must come before this title")
        if words[0] in counts:
            raise InputError(f"{name}, line {number}: category {quoted(words[0])} occurs twice")
        counts[words[0]] = int(count)
    return counts


def to_mdt(model: Model, data: Data) -> str:
    """The text of an .mdt file, one data set a row. Chunks of rows can be concatenated."""
    table = as_table(data)
    if not len(table):
        return ""
    counts = count_matrix(model, table).astype(np.int64)
    label = id_column(model, table)
    titles = table[label] if label else range(1, len(table) + 1)
    prefix = "" if label == "dataset" else f"{label or 'dataset'} "
    layout = "".join(f"{name.replace('%', '%%')} %d\n" for name in model.categories)
    return "".join(
        f"{prefix}{' '.join(str(title).split())}\n{layout % tuple(row)}===\n"
        for title, row in zip(titles, counts.tolist(), strict=True)
    )


def id_column(model: Model, table: pd.DataFrame) -> str | None:
    """The column that names the rows, if it has one of the usual names."""
    columns = {c.casefold(): c for c in table if isinstance(c, str) and c not in model.categories}
    return next((columns[name] for name in ID_COLUMNS if name in columns), None)


def table_notes(
    model: Model, table: pd.DataFrame, kept_apart: Collection[str] = ()
) -> tuple[str, ...]:
    """What a reader must know of how the table was taken. `kept_apart` names columns."""
    pooled = pooled_design_notes(table, [column.casefold() for column in kept_apart])
    return (*table.attrs.get(SOURCE_NOTES, ()), *_matching_notes(model, table), *pooled)


def _matching_notes(model: Model, table: pd.DataFrame) -> tuple[str, ...]:
    """Says which columns were taken, where the model had no names to match."""
    if not (columns := _taken_by_position(model, table)):
        return ()
    return (
        f"{model.name} names no categories, so its lines take the columns {', '.join(columns)}. "
        "If that is not their order, the result is wrong: name them with --categories.",
    )
