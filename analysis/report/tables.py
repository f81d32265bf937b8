"""A table of a report: its columns, its cells as printed, and its CSV file."""

import csv
import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import pandas as pd

from trialtree.analysis.exports import spreadsheet_text
from trialtree.analysis.report import apa

Format = Callable[[float], str]


@dataclass(frozen=True)
class Column:
    heading: str
    keys: tuple[str, ...]
    """The frame's column; or two, for the ends of an interval."""
    show: Callable[[Any], str]
    is_text: bool = False
    spanner: str = ""
    optional: bool = False
    """Whether it is left out where the frame has no values for it."""

    def cell(self, row: Mapping[Any, Any]) -> str:
        values = [row[key] for key in self.keys]
        if any(pd.isna(value) for value in values):
            return "" if self.is_text else apa.MISSING
        shown = [self.show(value) for value in values]
        return shown[0] if len(shown) == 1 else f"[{', '.join(shown)}]"


def text(heading: str, key: str, names: Mapping[str, str] | Callable[[str], str] = str) -> Column:
    """`names` gives the words that a reader sees in place of the frame's codes."""
    show = names if callable(names) else lambda code: names.get(code, code)
    return Column(heading, (key,), show, is_text=True)


def number(heading: str, key: str, show: Format = apa.decimal) -> Column:
    """The heading is our own words, and may have the marks of `apa.rich`."""
    return Column(apa.rich(heading), (key,), show)


def interval(low: str, high: str, show: Format = apa.decimal, heading: str = "95% CI") -> Column:
    return Column(heading, (low, high), show)


def under(spanner: str, *columns: Column) -> list[Column]:
    return [replace(column, spanner=spanner) for column in columns]


def if_known(*columns: Column) -> list[Column]:
    return [replace(column, optional=True) for column in columns]


def as_published(*columns: Column) -> list[Column]:
    return under("Published", *if_known(*columns))


N = number("*n*", "n", apa.whole)
P = number("*p*", "p_value", apa.p_value)
DF = number("*df*", "df", apa.whole)
CONDITION = text("Condition", "condition")


class Cell(NamedTuple):
    text: str
    kind: str
    """stub (names the row), repeat (a stub as in the row above), text or number."""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    frame: pd.DataFrame
    columns: Sequence[Column]
    notes: Sequence[str] = ()
    credit: str = ""
    """The source of the published columns. It is shown only if they are."""
    warning: str = ""
    """A few words that must stay with the table wherever it goes."""

    @cached_property
    def shown(self) -> list[Column]:
        def has_values(key: str) -> bool:
            return key in self.frame and bool(self.frame[key].notna().any())

        return [c for c in self.columns if not c.optional or has_values(c.keys[0])]

    def spanners(self) -> list[tuple[str, list[Column]]]:
        return [(name, list(run)) for name, run in groupby(self.shown, lambda c: c.spanner)]

    def all_notes(self) -> list[str]:
        notes = [note for note in self.notes if note]
        if self.credit and any(column.spanner == "Published" for column in self.shown):
            keys = [column.keys[0] for column in self.shown if column.spanner == "Published"]
            gaps = "; a dash marks a row without one" * bool(self.frame[keys].isna().any(axis=None))
            notes.append(f"Published values are from {self.credit}{gaps}.")
        return notes

    def rows(self) -> list[list[Cell]]:
        last = len(self.shown) - 1
        stubs = next((i for i, column in enumerate(self.shown) if not column.is_text), last)
        rows, above = [], list[str]()
        for record in self.frame.to_dict("records"):
            texts = [column.cell(record) for column in self.shown]
            kinds = ["text" if column.is_text else "number" for column in self.shown]
            for i in range(stubs):
                kinds[i] = (
                    "repeat" if i < stubs - 1 and texts[: i + 1] == above[: i + 1] else "stub"
                )
            rows.append(list(map(Cell, texts, kinds, strict=True)))
            above = texts
        return rows

    def to_csv(self, simulated: bool) -> bytes:
        """Unrounded, with the ends of an interval apart. The byte-order mark is for Excel."""
        marks = {"Data": "simulated" if simulated else "", "Warning": self.warning}
        marks = {heading: mark for heading, mark in marks.items() if mark}
        headings = [
            spreadsheet_text(self._csv_heading(column) + end)
            for column in self.shown
            for end in ([""] if len(column.keys) == 1 else [", lower", ", upper"])
        ]
        file = io.StringIO()
        writer = csv.writer(file)
        writer.writerow([*headings, *marks])
        for row in self.frame.to_dict("records"):
            cells = [_csv_cell(column, row[key]) for column in self.shown for key in column.keys]
            writer.writerow([*cells, *marks.values()])
        return file.getvalue().encode("utf-8-sig")

    def _csv_heading(self, column: Column) -> str:
        spanner = apa.plain(column.spanner)
        if self.credit and spanner == "Published":
            spanner = f"Published in {self.credit}"
        return ": ".join(filter(None, [spanner, apa.plain(column.heading)]))


def _csv_cell(column: Column, value: Any) -> str:
    if pd.isna(value):
        return ""
    return spreadsheet_text(apa.plain(column.show(value))) if column.is_text else f"{value:.10g}"
