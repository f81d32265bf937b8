"""From a file's bytes to a data frame with one row for each row of data."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits
from trialtree.analysis.files.columns import typed_frame
from trialtree.analysis.files.delimited import find_separator, split_cells
from trialtree.analysis.files.grid import Grid
from trialtree.analysis.files.header import column_names, find_header
from trialtree.analysis.files.messages import quoted
from trialtree.analysis.files.text import decode
from trialtree.analysis.files.totals import refuse_total_row
from trialtree.analysis.files.workbook import is_workbook, read_sheet


def parse_table(
    data: bytes,
    name: str,
    text_columns: Sequence[str],
    literal_columns: Sequence[str],
    expected: Sequence[str],
) -> pd.DataFrame:
    wanted = [*expected, *text_columns]
    if is_workbook(data):
        text, separator, grid = "", "", read_sheet(data, wanted, name)
    else:
        text = decode(data, name)
        separator = find_separator(text, wanted, name)
        grid = split_cells(text, separator, name)
    if not grid:
        raise InputError(f"{name} is empty.")
    limits.check(name, int(grid.extents.max()), limits.COLUMNS, "columns")

    header = find_header(grid, wanted).row
    place = f"{name}, line {grid.lines[header]}"
    names = column_names(grid.row(header), wanted, place)
    body = grid.below(header)
    if not body:
        raise InputError(f"{place}: there are no rows below the header.")
    if _has_bare_row_names(text, body, int(grid.widths[header])):
        names.insert(0, "")
    # Beside the table, a spreadsheet may have notes under an empty header cell.
    names += [""] * (min(grid.widths[header], body.extents.max()) - len(names))
    _refuse_ragged_rows(body, len(names), name)

    frame = typed_frame(
        _named_columns(body, names),
        body.lines,
        name=name,
        usual_mark="," if separator == ";" else ".",
        points_are_decimal=is_workbook(data),
        text_columns=text_columns,
        literal_columns=literal_columns,
        expected=expected,
    )
    refuse_total_row(frame)
    return frame


def _has_bare_row_names(text: str, body: Grid, header_width: int) -> bool:
    """R's write.table begins each row with its name in quotes, and leaves it out of the header."""
    if not (body.widths == header_width + 1).all():
        return False
    first = int(body.lines[0])
    return (
        text.split("\n", first)[first - 1].startswith('"')
        and len(body.column(0).unique()) == len(body)
        and bool((body.extents > header_width).any())
    )


def _refuse_ragged_rows(body: Grid, width: int, name: str) -> None:
    """There is no telling which cell is missing or extra, so values could change columns."""
    ragged = (body.widths < width) | (body.extents > width)
    if not ragged.any():
        return
    row = int(ragged.argmax())
    if body.extents[row] > width:
        count, fix = body.extents[row], "Put quotation marks round a value with the separator in it"
        if (body.widths == width + 1).all():
            fix += ", or name every column: R leaves out the name of its row names"
    else:
        count, fix = body.widths[row], "Add the missing cells, even if empty, or remove the line"
    raise InputError(
        f"{name}, line {body.lines[row]}: the header has {width} columns but this row, which "
        f"begins {quoted(body.row(row)[0])}, has {count}. {fix}."
    )


def _named_columns(body: Grid, names: list[str]) -> dict[str, pa.Array]:
    """Unnamed columns are dropped if they are empty or only number the rows."""
    columns: dict[str, pa.Array] = {}
    for position, name in enumerate(names):
        cells = body.column(position)
        if not name:
            if pc.all(pc.equal(cells, "")).as_py() or (not columns and _numbers_rows(cells)):
                continue
            name = f"column {position + 1}"
            while name in names:
                name += "_"
        columns[name] = cells
    return columns


def _numbers_rows(cells: pa.Array) -> bool:
    return pc.all(pc.ascii_is_decimal(cells)).as_py() and len(cells.unique()) == len(cells)
