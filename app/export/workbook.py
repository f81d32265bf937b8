"""An export's tables as one xlsx workbook, in which text is always text.

XlsxWriter makes the workbook with empty sheets. It would take a Python call for each of millions of
cells, so their rows are filled in here (ECMA-376, part 1, 18.3.1).
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from html import escape
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name, xl_range

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import csv_options, without_prefixes
from trialtree.app.export.cells import Cells, cells_of, enclosed, rows_as_text
from trialtree.app.export.metadata import CODEBOOK, CODEBOOK_COLUMNS
from trialtree.app.export.threads import map_in_threads
from trialtree.app.export.zipping import write_zip
from trialtree.experiments.plan import Json

MAX_SHEET_ROWS = 1_048_575  # Excel's limit, less the header.
MAX_CELL_LENGTH = 32_767
CSV_BYTES_PER_PART = 1 << 20
# XML cannot hold these, so they become _xHHHH_. So does an underscore that seems to begin that.
_NOT_FOR_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


@dataclass(frozen=True)
class _Sheet:
    parts: Iterable[pa.Table]
    rows: int
    columns: int


def write_workbook(folder: Path, manifest: Json, path: Path) -> None:
    """Uses the space beside `path` for its work."""
    about = [manifest["name"], manifest["covers"], *manifest["notes"]]
    sheets = {"about": _Sheet([pa.table({"about": about})], len(about), 1)}
    for name, table in manifest["tables"].items():
        if table["rows"] > MAX_SHEET_ROWS:
            raise InputError(
                f"the {name} table has {table['rows']:,} rows and a sheet holds "
                f"{MAX_SHEET_ROWS:,}: filter the runs, or export CSV"
            )
        sheets[name] = _csv_sheet(folder / table["file"], table["columns"], table["rows"])
    described = sum(len(table["columns"]) for table in manifest["tables"].values())
    texts = dict.fromkeys(CODEBOOK_COLUMNS, "text")
    sheets["codebook"] = _csv_sheet(folder / CODEBOOK, texts, described)

    unpacked = path.with_name("workbook")
    with ZipFile(_empty_workbook(sheets)) as empty:
        empty.extractall(unpacked)
        names = empty.namelist()
    for number, sheet in enumerate(sheets.values(), start=1):
        _fill(unpacked / f"xl/worksheets/sheet{number}.xml", sheet)
    write_zip(unpacked, names, path)


def _csv_sheet(path: Path, columns: Mapping[str, str], rows: int) -> _Sheet:
    def parts() -> Iterator[pa.Table]:
        yield pa.table({name: [name] for name in columns})
        reading = csv.ReadOptions(use_threads=False, block_size=CSV_BYTES_PER_PART)
        with path.open("rb") as file:
            for batch in csv.open_csv(file, reading, **csv_options(columns)):
                yield without_prefixes(pa.table(batch))

    return _Sheet(parts(), 1 + rows, len(columns))


def _empty_workbook(names: Iterable[str]) -> BytesIO:
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        for name in names:
            book.add_worksheet(name).freeze_panes(1, 0)
    return file


def _fill(path: Path, sheet: _Sheet) -> None:
    extent = xl_range(0, 0, sheet.rows - 1, sheet.columns - 1)
    frame = path.read_text("utf-8").replace('<dimension ref="A1"', f'<dimension ref="{extent}"')
    before, after = frame.split("<sheetData/>")
    with path.open("wb") as file:
        file.write(f"{before}<sheetData>".encode())
        file.writelines(map_in_threads(lambda part: _rows(*part), _with_first_row(sheet.parts)))
        file.write(f"</sheetData>{after}".encode())


def _with_first_row(parts: Iterable[pa.Table]) -> Iterator[tuple[pa.Table, int]]:
    first = 1
    for part in parts:
        yield part, first
        first += part.num_rows


def _rows(part: pa.Table, first: int) -> pa.Buffer:
    """A cell is three pieces: its column, its row and the rest. Those of an empty one are empty."""
    each = np.arange(part.num_rows, dtype=np.int32)
    numbers = pa.array(each + first).cast(pa.string())
    number_or_nothing = pa.concat_arrays([numbers, pa.array([""])])
    pieces = [Cells(enclosed('<row r="', numbers, '">'), each)]
    for index, column in enumerate(part.columns):
        cells = cells_of(column)
        contents = _contents(cells.distinct)
        is_empty = contents.is_null().to_numpy(zero_copy_only=False)[cells.places]
        pieces += [
            Cells(pa.array([f'<c r="{xl_col_to_name(index)}', ""]), is_empty.astype(np.int32)),
            Cells(number_or_nothing, np.where(is_empty, part.num_rows, each)),
            Cells(contents.fill_null(""), cells.places),
        ]
    return rows_as_text([*pieces, Cells(pa.array(["</row>"]), np.zeros_like(each))])


def _contents(values: pa.Array) -> pa.Array:
    if pa.types.is_string(values.type):
        texts = pa.array([text and _text_element(text) for text in values.to_pylist()], pa.string())
        return enclosed('" t="inlineStr"><is>', texts, "</is></c>")
    numbers = enclosed('"><v>', values.cast(pa.string()), "</v></c>")
    return compute.if_else(compute.is_finite(values), numbers, '" t="e"><v>#NUM!</v></c>')


def _text_element(text: str) -> str:
    if len(text) > MAX_CELL_LENGTH:
        raise InputError(
            f"a text has {len(text):,} characters and a cell holds {MAX_CELL_LENGTH:,}: export CSV"
        )
    escaped = escape(_NOT_FOR_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False)
    # Only where it is needed, since R's openxlsx misreads such a cell.
    blanks = "" if escaped == escaped.strip() else ' xml:space="preserve"'
    return f"<t{blanks}>{escaped}</t>"
