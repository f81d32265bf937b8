"""Turning columns of text into a typed data frame."""

from collections.abc import Collection, Mapping

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.grid import Integers
from trialtree.analysis.files.messages import quoted
from trialtree.analysis.files.numbers import (
    MISSING_NUMBER,
    MISSING_TEXT,
    NUMBER_PROBLEMS,
    Numerals,
    settle_mark,
)


def typed_frame(
    columns: Mapping[str, pa.Array],
    lines: Integers,
    *,
    name: str,
    usual_mark: str,
    points_are_decimal: bool,
    text_columns: Collection[str],
    literal_columns: Collection[str],
    expected: Collection[str],
) -> pd.DataFrame:
    # Most columns repeat a few values, so each distinct value is looked at once.
    encoded = {
        column: cells.dictionary_encode()
        for column, cells in columns.items()
        if column not in text_columns
    }
    numerals = {
        column: Numerals.of(_blank_out(cells.dictionary, MISSING_NUMBER), points_are_decimal)
        for column, cells in encoded.items()
    }
    proven = {mark for each in numerals.values() if (mark := each.proven_mark())}

    def cell(column: str, value: str) -> str:
        code = pc.index(numerals[column].values, value).as_py()
        line = lines[pc.index(encoded[column].indices, code).as_py()]
        return f"{name}, line {line}, column {quoted(column)}: {quoted(value)}"

    numbers, problems = {}, {}
    for column, each in numerals.items():
        mark = max(each.marks, default=None)
        if undecided := each.ambiguous_value():
            mark = settle_mark(undecided, proven, usual_mark)
        value = each.doubtful_thousands(mark) if mark else undecided
        if value:
            problems[column] = f"{cell(column, value)} {_ambiguity(value)}"
            if column in expected or not expected:
                raise InputError(problems[column])
        elif mark:
            numbers[column] = each.parse(mark)[encoded[column].indices.to_numpy()]
        elif value := each.stray_value():
            problems[column] = (
                f"{cell(column, value)} is not a number written like the others in its column. "
                "Correct it, and use one decimal mark throughout."
            )

    frame = pd.DataFrame(
        {
            column: numbers[column]
            if column in numbers
            else _blank_out(cells, ("",) if column in literal_columns else MISSING_TEXT).to_pandas()
            for column, cells in columns.items()
        }
    )
    frame.index = pd.Index(lines, name="line")
    frame.attrs["source"] = name
    if problems:
        frame.attrs[NUMBER_PROBLEMS] = problems
    return frame


def _blank_out(cells: pa.Array, missing: tuple[str, ...]) -> pa.Array:
    return pc.if_else(pc.is_in(cells, pa.array(missing, cells.type)), None, cells)


def _ambiguity(value: str) -> str:
    whole = value.replace(",", "").replace(".", "")
    return (
        f"could be a decimal or the whole number {whole}. "
        f"Write {whole}, or {value}0 for the decimal."
    )
