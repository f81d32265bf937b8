"""From columns to the text of rows, for CSV and xlsx alike.

Most columns hold few distinct values. Each is formatted once, and the rows are put together from
those pieces, which is quicker than Arrow's own CSV writer.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute


@dataclass(frozen=True)
class Cells:
    """A column whose row i holds `distinct[places[i]]`."""

    distinct: pa.Array
    places: NDArray[np.int32]


def cells_of(column: pa.ChunkedArray) -> Cells:
    whole = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    if pa.types.is_dictionary(whole.type) and whole.null_count:
        whole = whole.dictionary_decode()
    if not pa.types.is_dictionary(whole.type):
        whole = whole.dictionary_encode(null_encoding="encode")
    return Cells(whole.dictionary, whole.indices.to_numpy().astype(np.int32, copy=False))


def decoded(rows: pa.Table) -> pa.Table:
    """With plain columns in place of dictionary-encoded ones."""
    kinds = [getattr(field.type, "value_type", field.type) for field in rows.schema]
    return rows.cast(pa.schema(zip(rows.column_names, kinds, strict=True)))


def enclosed(before: str, texts: pa.Array, after: str) -> pa.Array:
    """A null stays null."""
    return compute.binary_join_element_wise(before, texts, after, "")


def rows_as_text(columns: Sequence[Cells]) -> pa.Buffer:
    """Row after row, with nothing between the cells, which are texts and never null."""
    sizes = [len(column.distinct) for column in columns]
    places = np.stack([column.places for column in columns])
    places += np.cumsum([0, *sizes[:-1]], dtype=np.int32)[:, None]
    pieces = pa.concat_arrays([column.distinct for column in columns])
    text = compute.take(pieces, places.T.ravel(), boundscheck=False)
    _, offsets, characters = text.buffers()
    return characters[: np.frombuffer(offsets, np.int32)[len(text)]]
