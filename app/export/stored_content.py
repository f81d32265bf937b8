"""From the stored JSON of many rows to columns.

Rows repeat nearly all their members, such as `"outcome":"gain"`. So the text is cut into members,
and each distinct one is parsed once, which takes half the time of Arrow's own JSON reader. The
columns stay dictionary-encoded, so that each is also formatted once.
"""

from collections.abc import Sequence

import numpy as np
import orjson
import pyarrow as pa
from pyarrow import compute

from trialtree.analysis.exports import ARROW_TYPES
from trialtree.experiments.columns import Column

SEPARATOR = ',"'
"""It stands between two members, and the database is to put it between two rows too."""
# A quote within a text has a backslash before it. So only a text that ends in a comma looks like a
# separator, and a cut there leaves one of these pieces.
_LEFT_BY_A_WRONG_CUT = pa.array(["", "}"])


def content_columns(objects: str, columns: Sequence[Column]) -> dict[str, pa.DictionaryArray]:
    """Takes flat objects as `to_json` writes them. Fails on a name or a value that does not fit
    the `columns`: nothing may vanish unnoticed."""
    members = _members(objects)
    member = members.indices.to_numpy().astype(np.intp)
    opens_a_row = compute.starts_with(members.dictionary, "{").to_numpy(zero_copy_only=False)
    row_starts = np.flatnonzero(opens_a_row[member])
    rows = len(row_starts)
    row = np.repeat(np.arange(rows), np.diff(row_starts, append=len(member)))

    names, values = _names_and_values(members.dictionary)
    column = compute.index_in(names, pa.array([declared.name for declared in columns]))
    # An empty object goes to a spare column.
    column = compute.if_else(compute.equal(members.dictionary, "{}"), len(columns), column)
    if column.null_count:
        unknown = names.filter(column.is_null())[0]
        raise ValueError(f"a stored row holds {unknown.as_py()!r}, which is not a declared column")
    column = column.to_numpy().astype(np.intp)
    of_column = [np.flatnonzero(column == number) for number in range(len(columns))]
    # In each column's dictionary, place 0 is for the rows that lack it.
    place = np.zeros(len(column), np.int32)
    for own in of_column:
        place[own] = np.arange(1, len(own) + 1)
    places = np.zeros((len(columns) + 1, rows), np.int32)
    places.ravel()[(column * rows)[member] + row] = place[member]
    return {
        declared.name: pa.DictionaryArray.from_arrays(
            indices, _dictionary(values.take(own), declared), safe=False
        )
        for declared, own, indices in zip(columns, of_column, places, strict=False)
    }


def cut(text: str) -> pa.StringArray:
    """At each separator. Arrow would copy a Python text three times, so it is handed the bytes."""
    encoded = pa.py_buffer(text.encode())
    bounds = pa.py_buffer(np.array([0, encoded.size], np.int32))
    whole = pa.Array.from_buffers(pa.string(), 1, [None, bounds, encoded])
    return compute.split_pattern(whole, SEPARATOR).values


def _members(objects: str) -> pa.DictionaryArray:
    members = cut(objects).dictionary_encode()
    if compute.is_in(members.dictionary, _LEFT_BY_A_WRONG_CUT).true_count:
        escaped = objects.replace(',",', '\\u002c",').replace(',"}', '\\u002c"}')
        return cut(escaped).dictionary_encode()
    return members


def _names_and_values(members: pa.StringArray) -> tuple[pa.StringArray, pa.StringArray]:
    bare = compute.ascii_rtrim(compute.ascii_ltrim(members, '{"'), "}")
    pairs = compute.split_pattern(bare, '":', max_splits=1)
    bounds = pairs.offsets.to_numpy()
    return pairs.values.take(bounds[:-1]), pairs.values.take(bounds[1:] - 1)


def _dictionary(values: pa.StringArray, column: Column) -> pa.Array:
    """A null, and then the values."""
    kind = ARROW_TYPES[column.type]
    if column.type == "text" or not len(values):
        return pa.array([None, *map(orjson.loads, values.to_pylist())], kind)
    numbers = compute.if_else(compute.equal(values, "null"), None, values)
    return pa.concat_arrays([pa.nulls(1, kind), numbers.cast(kind)])
