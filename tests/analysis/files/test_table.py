import csv
from contextlib import suppress
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trialtree.analysis.errors import InputError
from trialtree.analysis.files import limits, read_table

PLAIN = "id,group,n,rt\n007,Müller,3,0.5\n010,b c,12,1.25\n"
TABLE = {"id": ["007", "010"], "group": ["Müller", "b c"], "n": [3, 12], "rt": [0.5, 1.25]}
GERMAN = PLAIN.replace(",", ";").replace(".", ",")
SAME_TABLE = {
    "plain": PLAIN,
    "semicolons": PLAIN.replace(",", ";"),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "decimal commas": GERMAN,
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "quoted decimal commas": PLAIN.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "crlf": PLAIN.replace("\n", "\r\n"),
    "no last line end": PLAIN.strip(),
    "blank rows": "\n" + PLAIN.replace("\n", "\n\n,,,\n  \n"),
    "title": "Experiment 1\n" + PLAIN,
    "title with a comma": "Experiment 1, final\n\n" + GERMAN,
    "padded title": "Experiment 1,,,\nSaved,2024,,\n,,,\n" + PLAIN,
    "separator hint": "sep=;\n" + GERMAN,
    "padding": PLAIN.replace(",", " ,\u00a0"),
    "space before a quote": PLAIN.replace("b c", ' "b c"'),
    "trailing separators": PLAIN.replace("\n", ",\n"),
    "trailing separator in the header": PLAIN.replace("\n", ",\n", 1),
    "empty first column": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "write.csv": '"","id","group","n","rt"\n"1","007","Müller",3,0.5\n"2","010","b c",12,1.25\n',
    "write.table": '"id" "group" "n" "rt"\n"1" "007" "Müller" 3 0.5\n"2" "010" "b c" 12 1.25\n',
    "pandas twice": "Unnamed: 0,id,group,n,rt\n0,007,Müller,3,0.5\n1,010,b c,12,1.25\n",
}


def read(text, **options):
    return read_table(text.encode(), name="data.csv", **options)


def columns(text, **options):
    return read(text, **options).to_dict("list")


@pytest.mark.parametrize("expected", [(), ("n", "rt")])
@pytest.mark.parametrize("variant", SAME_TABLE)
def test_ways_of_saving_one_table(variant, expected):
    frame = read(SAME_TABLE[variant], expected=expected)
    assert frame.to_dict("list") == TABLE
    assert (frame["n"].dtype, frame["rt"].dtype) == ("int64", "float64")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_from_a_path(tmp_path, encoding):
    path = tmp_path / "counts.csv"
    path.write_text(GERMAN, encoding)
    frame = read_table(path)
    assert frame.to_dict("list") == TABLE
    assert frame.attrs["source"] == "counts.csv"


def test_the_index_is_the_line_in_the_file():
    frame = read('Title\n\na,b\n"two\nlines",1\n\nx,2\n')
    assert frame.index.tolist() == [4, 7]
    assert frame["a"].tolist() == ["two\nlines", "x"]


def test_names_take_the_expected_spelling():
    frame = read(" N ;Not P;not.q;Other\n1;2;3;4\n", expected=["n", "not_p", "not_q", "absent"])
    assert list(frame) == ["n", "not_p", "not_q", "Other"]


@pytest.mark.parametrize("header", ["0000,0010,1000", "X0000,X0010,X1000", "0,10,1000"])
def test_pattern_names_survive_r_and_excel(header):
    table = columns(f"Patterns\n{header}\n10,0,1000\n", expected=["0000", "0010", "1000"])
    assert table == {"0000": [10], "0010": [0], "1000": [1000]}


def test_names_that_differ_in_case_are_distinct():
    assert columns("Ee,EE\n1,2\n", expected=["EE", "Ee"]) == {"Ee": [1], "EE": [2]}


def test_a_row_of_data_is_never_taken_for_the_header():
    assert columns("a,b\n5,6\n1,2\n7,8\n", expected=["1", "2"]) == {"a": [5, 1, 7], "b": [6, 2, 8]}


@pytest.mark.parametrize("missing", ["NA", ""])
def test_a_first_row_without_numbers_is_still_data(missing):
    frame = read(f"id,rt,\np1,{missing},slow\np2,3,ok\np3,4,ok\n")
    assert list(frame) == ["id", "rt", "column 3"]
    assert frame["id"].tolist() == ["p1", "p2", "p3"]


@pytest.mark.parametrize("first", ["NA", "1"])
@pytest.mark.parametrize("last", ['"b" NA', '"b, c" 2'])
def test_write_table_with_missing_values_and_commas(first, last):
    frame = read(f'"group" "rt"\n"p1" "a" {first}\n"p2" "a" 3\n"p3" {last}\n')
    assert list(frame) == ["column 1", "group", "rt"]
    assert frame["column 1"].tolist() == ["p1", "p2", "p3"]


def test_write_table_of_words_alone():
    frame = read('"group" "sex"\n"p1" "a" "f"\n"p2" "a" "m"\n"p3" "b" NA\n')
    assert frame["group"].tolist() == ["a", "a", "b"]


@pytest.mark.parametrize("title", ["Experiment 1, 2024", "Study,memory,\nN,4,"])
def test_a_title_with_a_number_above_a_narrow_table(title):
    table = columns(f"{title}\nid,group,rt\n1,a,0.5\n2,b,0.6\n", expected=["group", "rt"])
    assert table == {"id": [1, 2], "group": ["a", "b"], "rt": [0.5, 0.6]}


def test_rows_that_were_sorted_above_the_header_are_not_skipped():
    assert "rt" not in read("a1,x,0.5\nid,group,rt\np1,y,0.6\np2,y,0.7\n", expected=["group", "rt"])


def test_one_column_keeps_its_commas():
    statements = ["helps, always", "lies, often"]
    text = "\n".join(["Statement", *statements])
    assert columns(text, expected=["statement"]) == {"statement": statements}
    assert columns("x\n1,5\n2,5\n", expected=["x"]) == {"x": [1.5, 2.5]}


def test_row_names_that_are_words_are_kept():
    assert columns(",n\nann,1\nbo,2\n") == {"column 1": ["ann", "bo"], "n": [1, 2]}


def test_ids_stay_text():
    text = "a,b,c,d\n1.1,0010,12345678901234567890,1\n1.10,1000,12345678901234567891,2\n"
    assert columns(text, text_columns=["A"]) == {
        "A": ["1.1", "1.10"],
        "b": ["0010", "1000"],
        "c": ["12345678901234567890", "12345678901234567891"],
        "d": [1, 2],
    }


def test_missing_values():
    frame = read("condition,x\nnull,NA\nNone,.\nNA,\n,2\n")
    assert frame["condition"].fillna("?").tolist() == ["null", "None", "?", "?"]
    assert frame["x"].fillna(-1).tolist() == [-1, -1, -1, 2]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,x\nu,1.234\n", [1.234]),
        ("a;x\nu;1,234\n", [1.234]),
        ("a;x\nu;1.234\nv;0.987\n", [1.234, 0.987]),
        ("a;x\n0,5;1.234\n0,7;987\n", [1234, 987]),
        ("a;x\nu;1.234\nv;987,5\n", [1234, 987.5]),
        ("a;x\n1.;1,234\n", [1.234]),
        ("a;x\n0.5;1.234\n", [1.234]),
        ('a,x\n0.5,"1,234"\n0.7,987\n', [1234, 987]),
        ("a;x\nu;1.234,5\nv;2.000\n", [1234.5, 2000]),
        ('a,x\nu,"1,234.5"\n', [1234.5]),
        ("a;x\nu;1\u202f234,5\nv;1’000\n", [1234.5, 1000]),
        ("a;x\nu;−1,5E-2\nv;+2\nw;,5\n", [-0.015, 2, 0.5]),
        ("a,x\nu,１２\nv,－０．５\n", [12, -0.5]),
        ("a,x\nu,0.30000000000000004\n", [0.1 + 0.2]),
    ],
)
def test_ways_of_writing_numbers(text, values):
    assert columns(text)["x"] == values


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "data.csv is empty"),
        (" \n\n", "data.csv is empty"),
        ("a,b\n", "line 1: there are no rows"),
        ("a,b,a\n1,2,3\n", "line 1: 2 columns are named 'a'"),
        ("a,b,c\n1,2,3\n4,5\n", "line 3: the header has 3 columns .* has 2"),
        ("a,b\n1,2\n3,4,5\n", "line 3: the header has 2 columns .* has 3"),
        ("id,rt\n1,0,5\n2,0,7\n", "line 2: the header has 2 columns .* has 3"),
        ("text,kind\nhelps, always,good\nlies, often,bad\n", "line 2: the header has 2 columns"),
        ('a,b\n1,"open\n2,x\n', "line 2: a cell begins with a quotation mark"),
        ("a;n\nu;7\nv;1.234\n", r"line 3, column 'n': '1\.234' .* Write 1234, or 1\.2340"),
        ('a,n\nu,"1,234"\n', "line 2, column 'n': '1,234' could be a decimal"),
        ('a,n\n"1,2",1.234\n', r"line 2, column 'n': '1\.234' could be a decimal"),
        ("a;x\n0,5;1.234\n", r"line 2, column 'x': '1\.234' could be a decimal"),
        ('a,x\n0.5,"1,234"\n', "line 2, column 'x': '1,234' could be a decimal"),
        ("ticked;n\n1,2;1.234\n2;2.345\n", r"line 2, column 'n': '1\.234' could be a decimal"),
        ("class\tn\n1.\t1,234\n2.\t987\n", "line 2, column 'n': '1,234' could be a decimal"),
        ("a;n\nu;1.234\nv;1,5\nw;2.345\n", r"line 2, column 'n': '1\.234' could be a decimal"),
        ("id\trt\n1\tp1\t0.5\n2\tp2\t0.6\n", "has 3. .* R leaves out the name of its row names"),
        ("id,n\na,1\nb,2\nTotal,3\n", "line 4: the row 'Total' adds up"),
    ],
)
def test_refusals(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("header", "expected", "message"),
    [
        ("ee,x", ["EE", "Ee"], "'ee' could be any of 'EE', 'Ee'"),
        ("ee,Ee", ["EE"], "each of the columns 'ee', 'Ee' could be 'EE'"),
    ],
)
def test_ambiguous_names(header, expected, message):
    with pytest.raises(InputError, match=message):
        read(f"{header}\n1,2\n", expected=expected)


def test_an_ambiguous_column_that_is_not_needed_stays_text():
    assert columns("a;n\n1.234;7\n", expected=["n"]) == {"a": ["1.234"], "n": [7]}


def test_a_condition_may_be_called_total():
    assert columns("recall,n\nfree,1\ncued,2\ntotal,7\n")["n"] == [1, 2, 7]


@pytest.mark.parametrize(
    "text",
    [
        "id,hit,miss\n1,30,10\n2,28,12\n3,32,8\n,90,30\n",
        "id,hit,miss\na,30,10\nb,28,12\nc,32,8\n,90,30\n",
        "hit,miss\n30,10\n28,12\n32,8\n90,30\n",
        "id,hit,miss\n1,30,10\n2,28,12\n3,32,8\nErgebnis,90,30\n",
        "id,hit,miss\n1,30,10\n2,28,12\n3,32,8\nTotal (all),90,30\nMean,30,10\n",
    ],
)
def test_a_row_of_totals_is_refused(text):
    with pytest.raises(InputError, match=r"line 5: the row .*adds up the rows above"):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "group,a,b,c\nyoung,1,2,3\nold,4,5,6\npooled,5,7,9\n",
        "recall,x\nfree,1\ntotal,-1\nfree,1\ntotal,1\n",
        "comment,late\nfine,1\nlong,0\nthe total was too low,1\n",
        "id,n\n1,2\n2,3\n3,5\n",
        "id,hit,miss\n1,30,10\n2,28,12\n3,32,8\n4,90,30\n",
        "rating\n1\n2\n-3\n1\n2\n-3\n1\n1\n2\n",
    ],
)
def test_data_that_resembles_totals_is_read(text):
    assert len(read(text)) == text.count("\n") - 1


@pytest.mark.parametrize("limit", ["TABLE_BYTES", "LINES", "COLUMNS", "CELLS"])
def test_limits(monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="too large: the limit is 2 "):
        read(PLAIN)


@given(
    words=st.lists(st.text("ab,;\t\n\"' ü語"), min_size=1, max_size=5),
    number=st.floats(allow_nan=False, allow_infinity=False),
    separator=st.sampled_from(",;\t"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_what_the_csv_module_writes_comes_back(words, number, separator, quoting):
    rows = [[f"x{word}x", number, 0.5] for word in words]
    file = StringIO()
    csv.writer(file, delimiter=separator, quoting=quoting).writerows([["t", "x", "y"], *rows])
    assert read(file.getvalue(), expected=["t", "x"]).to_numpy().tolist() == rows


@settings(max_examples=300)
@given(
    pieces=st.lists(st.sampled_from([*',;\t |\n\n\r".-e01an\0\x1f', "1,234", "NA", "Total"])),
    expected=st.sampled_from([(), ("a", "n"), ("1",)]),
)
def test_any_text_gives_a_table_or_a_message(pieces, expected):
    with suppress(InputError):
        frame = read("".join(pieces), expected=expected)
        assert len(frame) > 0
        assert frame.columns.is_unique
        assert frame.index.is_monotonic_increasing
