import random
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
import xlsxwriter

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits, read_table
from trialtree.analysis.files.checks import numeric_column

ROWS = [["id", "0010", "rt"], ["007", 3, 1.234], ["010", "12", 2]]
TABLE = {"id": ["007", "010"], "0010": [3, 12], "rt": [1.234, 2.0]}


def workbook(sheets, *, hidden=(), corner=(0, 0), edit=None):
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for line, row in enumerate(rows, corner[0]):
                sheet.write_row(line, corner[1], row)
            if title in hidden:
                sheet.hide()
        if edit:
            edit(sheet)
    return file.getvalue()


def test_a_table_below_a_title_and_away_from_the_corner():
    frame = read_table(workbook({"Data": [["Study 1"], [], *ROWS]}, corner=(2, 1)))
    assert frame.to_dict("list") == TABLE
    assert frame.index.tolist() == [6, 7]


def test_notes_empty_sheets_and_hidden_sheets_are_passed_over():
    sheets = {"Notes": [["Read me"], ["Wave 1"]], "Empty": [], "Old": ROWS[:2], "Data": ROWS}
    assert read_table(workbook(sheets, hidden=["Old"])).to_dict("list") == TABLE


def test_expected_names_choose_the_sheet():
    data = workbook({"Codebook": [["name", "meaning"], ["x", "time"]], "Data": ROWS})
    assert read_table(data, expected=["rt"]).to_dict("list") == TABLE


def test_two_sheets_that_fit_are_refused():
    with pytest.raises(InputError, match="any of the sheets 'One', 'Two'"):
        read_table(workbook({"One": ROWS, "Two": ROWS}), expected=["rt"])


def test_a_formula_gives_its_value_and_an_error_is_not_a_missing_value():
    def add_formulas(sheet):
        sheet.write_formula("B2", "=2+3", None, 5)
        sheet.write_formula("C3", "=1/0", None, "#DIV/0!")

    frame = read_table(workbook({"Data": ROWS}, edit=add_formulas))
    assert frame["0010"].tolist() == [5, 12]
    with pytest.raises(InputError, match="line 3, column 'rt': '#DIV/0!' is not a number"):
        numeric_column(frame, "rt", allow_missing=True)


def test_a_number_keeps_its_value_beside_text_with_commas():
    rows = [["ticked", "rt", "slip"], ["1,2", 1.234, 1.234], ["2,3", 250, "250,5"]]
    frame = read_table(workbook({"Data": rows}))
    assert frame["rt"].tolist() == [1.234, 250]
    with pytest.raises(InputError, match="line 3, column 'slip': '250,5' is not a number"):
        numeric_column(frame, "slip")


def test_a_number_too_large_for_its_duration_format():
    file = BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet().write("A2", 1.7e9, book.add_format({"num_format": "[h]:mm:ss"}))
    with pytest.raises(InputError, match="formatted as a duration"):
        read_table(file.getvalue())


@pytest.mark.parametrize("cell", ["K1000000", "XFD1048576"])
def test_a_far_cell_does_not_fill_the_memory(cell):
    with pytest.raises(InputError, match="limit is 10,000,000 cells"):
        read_table(workbook({"Data": ROWS}, edit=lambda sheet: sheet.write(cell, 1)))


@pytest.mark.parametrize("stated_size", [2_000_000, 10])
def test_a_zip_bomb_is_refused_whatever_size_it_states(monkeypatch, stated_size):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", bytes(2_000_000))
        archive.getinfo("xl/workbook.xml").file_size = stated_size
    with pytest.raises(InputError, match="limit is 1,000,000 bytes when unpacked"):
        read_table(file.getvalue())


@pytest.mark.parametrize("data", [b"PK\x03\x04cut off", b"\xd0\xcf\x11\xe0" + bytes(600)])
def test_other_archives_and_old_workbooks_are_told_what_to_do(data):
    with pytest.raises(InputError, match="Save it as xlsx"):
        read_table(data)


def test_a_damaged_workbook_gives_the_table_or_a_message():
    data, chance = workbook({"Data": ROWS}), random.Random(1)
    for _ in range(200):
        damaged = bytearray(data)
        damaged[chance.randrange(4, len(data))] = chance.randrange(256)
        try:
            assert read_table(bytes(damaged)).to_dict("list") == TABLE
        except InputError as error:
            assert str(error).startswith("the file")
