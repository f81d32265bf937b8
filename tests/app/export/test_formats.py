import csv
from hashlib import sha256
from io import BytesIO
from xml.etree import ElementTree
from zipfile import ZipFile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import csv as arrow_csv
from python_calamine import CalamineWorkbook

from trialtree.analysis.errors import InputError
from trialtree.app.export import workbook, zipping
from trialtree.app.export.csv_table import CsvTable
from trialtree.app.export.metadata import CODEBOOK, CODEBOOK_COLUMNS

SCHEMA = pa.schema({"text": "string", "n": "int64", "x": "float64"})
ROW = st.fixed_dictionaries(
    {
        "text": st.sampled_from([None, ""]) | st.text('a",\né\r ', max_size=4).map("a".__add__),
        "n": st.none() | st.integers(-(2**63), 2**63 - 1),
        "x": st.none() | st.floats(allow_nan=False),
    }
)


def written(path, rows):
    file = CsvTable(path, "", dict.fromkeys(rows.column_names, ""))
    file.append(rows)
    return file


@given(st.lists(ROW, max_size=8), st.booleans())
def test_the_csv_is_what_arrow_would_write(tmp_path_factory, rows, is_encoded):
    plain = pa.Table.from_pylist(rows, SCHEMA)
    encoded = pa.table({name: plain[name].dictionary_encode() for name in SCHEMA.names})
    file = written(tmp_path_factory.getbasetemp() / "table.csv", encoded if is_encoded else plain)
    arrow_csv.write_csv(plain, expected := BytesIO())
    assert file.path.read_bytes() == expected.getvalue()
    assert file.sha256.digest() == sha256(expected.getvalue()).digest()
    assert file.types == {"text": "text", "n": "integer", "x": "number"}


def as_workbook(folder, rows):
    file = written(folder / "table.csv", rows)
    with (folder / CODEBOOK).open("w", newline="") as codebook:
        described = [["table", name, kind, "?"] for name, kind in file.types.items()]
        csv.writer(codebook).writerows([CODEBOOK_COLUMNS, *described])
    table = {"file": "table.csv", "rows": file.rows, "columns": file.types}
    manifest = {"name": "=A & B", "covers": "all", "notes": [], "tables": {"table": table}}
    workbook.write_workbook(folder, manifest, folder / "book.xlsx")
    return folder / "book.xlsx"


def test_a_workbook_holds_each_value_in_its_cell_however_the_parts_fall(tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "CSV_BYTES_PER_PART", 100)
    texts = ["=1+1", "'a", "007", " a ", "<b>&amp;]]>", "a\r\nb", "\x01", "_x000D_", "🙂", None]
    numbers = [0.1 + 0.2, None, -1e-7, 1e21, 2.0] * 2
    rows = pa.table({"text": texts * 3, "x": numbers * 3, "n": list(range(30))})
    path = as_workbook(tmp_path, rows)
    book = CalamineWorkbook.from_path(path)
    about, table, codebook = (
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in ("about", "table", "codebook")
    )
    cells = [["" if cell is None else cell for cell in row.values()] for row in rows.to_pylist()]
    assert table == [["text", "x", "n"], *cells]
    assert about == [["=A & B"], ["all"]]
    assert codebook[2] == ["table", "x", "number", "?"]
    with ZipFile(path) as archive:
        sheet = ElementTree.fromstring(archive.read("xl/worksheets/sheet2.xml"))
    assert sheet.find("{*}dimension").get("ref") == "A1:C31"


def test_a_text_that_no_cell_can_hold_is_not_cut_short(tmp_path):
    with pytest.raises(InputError, match="32,768 characters"):
        as_workbook(tmp_path, pa.table({"text": ["x" * 32_768]}))


def test_a_zip_of_separately_compressed_blocks_reads_back(tmp_path, monkeypatch):
    monkeypatch.setattr(zipping, "BYTES_PER_BLOCK", 1000)
    contents = {"empty": b"", "long": str(list(range(3000))).encode(), "even": bytes(2000)}
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    zipping.write_zip(tmp_path, contents, tmp_path / "all.zip")
    with ZipFile(tmp_path / "all.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == contents
        assert archive.getinfo("even").compress_size < 500
