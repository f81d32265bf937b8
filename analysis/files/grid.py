"""A file's cells as text, before it is known which row is the header."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    cells: pa.Array
    """Every cell, row after row, without padding."""
    starts: Integers
    """Where each row begins in `cells`."""
    widths: Integers
    """How many cells each row has."""
    extents: Integers
    """Each row's width without its trailing empty cells."""
    lines: Integers
    """The line of the file on which each row begins."""

    @classmethod
    def of(cls, cells: pa.Array, widths: Integers, lines: Integers) -> Grid:
        """The rows that are not blank."""
        cells = pc.utf8_trim_whitespace(cells)
        ends = np.cumsum(widths)
        starts = ends - widths
        empty = np.flatnonzero(pc.equal(cells, "").to_numpy(zero_copy_only=False))
        empty_before_end = np.searchsorted(empty, ends)
        # A row's trailing empty cells have as many filled cells before them as its end has.
        filled_before = empty - np.arange(len(empty))
        trailing = empty_before_end - np.searchsorted(filled_before, ends - empty_before_end)
        extents = widths - trailing
        kept = extents > 0
        return cls(cells, starts[kept], widths[kept], extents[kept], lines[kept])

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> list[str]:
        cells: list[str] = self.cells.slice(self.starts[index], self.extents[index]).to_pylist()
        return cells

    def below(self, index: int) -> Grid:
        rows = slice(index + 1, None)
        return Grid(
            self.cells, self.starts[rows], self.widths[rows], self.extents[rows], self.lines[rows]
        )

    def column(self, position: int) -> pa.Array:
        return self.cells.take(self.starts + position)
