"""One CSV file of an export, written a part at a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pyarrow as pa
from pyarrow import compute, csv

from trialtree.analysis.exports import NEEDS_PREFIX, PLAIN_NUMBER, TEXT_PREFIX
from trialtree.app.export.cells import Cells, cells_of, enclosed, rows_as_text


@dataclass(frozen=True)
class Lines:
    text: pa.Buffer
    rows: int
    types: dict[str, str]


class CsvTable:
    def __init__(self, path: Path, description: str, columns: Mapping[str, str]) -> None:
        self.path = path
        self.description = description
        self.columns = columns
        self.types = dict.fromkeys(columns, "text")
        self.rows = 0
        with path.open("wb") as file:
            csv.write_csv(pa.table({name: pa.nulls(0) for name in columns}), file)
        self.sha256 = sha256(path.read_bytes())

    def format(self, part: pa.Table) -> Lines:
        """Changes nothing, so any thread may call it."""
        columns = {name: cells_of(part[name]) for name in self.columns}
        types = {name: _type_name(cells.distinct.type) for name, cells in columns.items()}
        endings = [*[","] * (len(columns) - 1), "\n"]
        fields = [
            Cells(_fields(cells.distinct, types[name] == "text", ending), cells.places)
            for (name, cells), ending in zip(columns.items(), endings, strict=True)
        ]
        return Lines(rows_as_text(fields), part.num_rows, types)

    def write(self, lines: Lines) -> None:
        with self.path.open("ab") as file:
            file.write(lines.text)
        self.sha256.update(lines.text)
        self.types = lines.types
        self.rows += lines.rows

    def append(self, part: pa.Table) -> None:
        self.write(self.format(part))


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_integer(kind):
        return "integer"
    return "number" if pa.types.is_floating(kind) else "text"


def _fields(values: pa.Array, are_texts: bool, ending: str) -> pa.Array:
    fields = values.cast(pa.string())
    if are_texts:
        fields = enclosed('"', compute.replace_substring(_never_formulas(fields), '"', '""'), '"')
    return compute.binary_join_element_wise(fields, "", ending, null_handling="replace")


def _never_formulas(texts: pa.Array) -> pa.Array:
    suspect = compute.match_substring_regex(texts, NEEDS_PREFIX)
    if not suspect.true_count:
        return texts
    at_risk = compute.and_not(suspect, compute.match_substring_regex(texts, PLAIN_NUMBER))
    return compute.if_else(at_risk, enclosed(TEXT_PREFIX, texts, ""), texts)
