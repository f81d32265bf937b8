"""The `trials` table, a few whole runs at a time, so that memory stays flat.

The database joins each stored column into one text and Arrow parses those: no Python code runs per
trial.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute
from sqlalchemy import Connection, RowMapping, Select, Table, Text, bindparam, cast, func, select

from trialtree.analysis.exports import ARROW_TYPES
from trialtree.app.export.cells import decoded
from trialtree.app.export.runs_table import CONDITION, RUN_ID, SIMULATED, VERSION
from trialtree.app.export.stored_content import SEPARATOR, content_columns
from trialtree.app.storage.schema import displays, trials
from trialtree.experiments.columns import DISPLAY_COLUMNS, RESPONSE_COLUMNS, Column
from trialtree.experiments.paradigm import Paradigm

TRIALS_PER_PART = 12_000
POSITION_BITS = 20  # Positions and attempts are limited to a million.

FROM_THE_RUN = (RUN_ID, CONDITION, VERSION, SIMULATED)
PHASE = Column("phase", "text", "The part of the study, such as consent, learning or test.")
POSITION = Column("position", "integer", "The row's place in its run, from 1, without gaps.")
TIMES_SHOWN = Column(
    "times_shown",
    "integer",
    "How often the screen was shown: above 1 after a reload. The durations are those of its "
    "first complete showing. Empty if the browser never reported one.",
)
STORED_AT = Column("stored_at_ms", "integer", "When the server stored it, in ms since 1970, UTC.")


def trial_columns(paradigm: Paradigm[Any]) -> list[Column]:
    return [
        *(*FROM_THE_RUN, PHASE, POSITION),
        *(*paradigm.columns, *RESPONSE_COLUMNS),
        *(*paradigm.timed_parts, *DISPLAY_COLUMNS),
        *(TIMES_SHOWN, STORED_AT),
    ]


_OF_A_TRIAL = (RUN_ID, POSITION, PHASE, STORED_AT)
_OF_A_DISPLAY = (RUN_ID, POSITION, Column("attempt", "integer", ""))


@dataclass(frozen=True)
class StoredPart:
    """A slice of the `runs` table, and its stored columns, each as a text with a line per row."""

    runs: pa.Table
    trials: RowMapping
    displays: RowMapping


def stored_parts(
    connection: Connection, runs: pa.Table, trial_counts: Sequence[int]
) -> Iterator[StoredPart]:
    queries = _as_lines(trials, _OF_A_TRIAL), _as_lines(displays, _OF_A_DISPLAY)
    part_of_run = np.cumsum(np.maximum(trial_counts, 5)) // TRIALS_PER_PART
    _, starts, lengths = np.unique(part_of_run, return_index=True, return_counts=True)
    for start, length in zip(starts, lengths, strict=True):
        some_runs = runs.slice(start, length)
        ids = {"run_ids": some_runs["run_id"].to_pylist()}
        yield StoredPart(some_runs, *(connection.execute(q, ids).mappings().one() for q in queries))


def _as_lines(table: Table, own: Sequence[Column]) -> Select[Any]:
    """The aggregates of one query meet the rows in one order, whichever that is. None of them may
    meet a null, which it would leave out."""
    texts = {column.name: cast(table.c[column.name], Text) for column in own}
    content = func.coalesce(table.c.content, "{}")
    return select(
        *(func.aggregate_strings(text, "\n").label(name) for name, text in texts.items()),
        func.aggregate_strings(content, SEPARATOR).label("content"),
    ).where(table.c.run_id.in_(bindparam("run_ids", expanding=True)))


def trials_of(part: StoredPart, paradigm: Paradigm[Any]) -> pa.Table:
    """In order, each with its first complete display."""
    stored = _parse(part.trials, _OF_A_TRIAL, [*paradigm.columns, *RESPONSE_COLUMNS])
    stored = _take(stored, np.argsort(_keys(stored), kind="stable"))
    shown = _parse(part.displays, _OF_A_DISPLAY, [*paradigm.timed_parts, *DISPLAY_COLUMNS])
    shown = _take(shown, np.lexsort([shown["attempt"].to_numpy(), _keys(shown)]))
    keys, shown_keys = _keys(stored), _keys(shown)
    times_shown = np.searchsorted(shown_keys, keys, "right") - np.searchsorted(shown_keys, keys)
    completed = np.flatnonzero(decoded(shown.select(["late"]))["late"].is_valid().to_numpy())
    _, has_one, first = np.intersect1d(keys, shown_keys[completed], return_indices=True)
    own_display = np.full(len(keys), -1)
    own_display[has_one] = completed[first]
    own_run = np.searchsorted(part.runs["run_id"].to_numpy(), stored["run_id"].to_numpy())
    pieces = (
        _take(shown.drop_columns([column.name for column in _OF_A_DISPLAY]), own_display),
        pa.table({c.name: part.runs[c.name].dictionary_encode() for c in FROM_THE_RUN}).take(
            own_run
        ),
        stored.drop_columns("run_id"),
    )
    columns = {name: piece[name] for piece in pieces for name in piece.column_names}
    return pa.table(columns | {"times_shown": pa.array(times_shown, mask=times_shown == 0)})


def _keys(rows: pa.Table) -> NDArray[np.int64]:
    keys: NDArray[np.int64] = rows["run_id"].to_numpy() << POSITION_BITS
    return keys + rows["position"].to_numpy()  # type: ignore[no-any-return]


def _take(rows: pa.Table, indices: NDArray[np.intp]) -> pa.Table:
    """An index of -1 gives an empty row."""
    if np.array_equal(indices, np.arange(rows.num_rows)):
        return rows
    return rows.take(pa.array(indices, mask=indices < 0))


def _parse(lines: RowMapping, own: Sequence[Column], content: Sequence[Column]) -> pa.Table:
    """The table's `own` columns and those in its JSON content."""
    if lines["content"] is None:
        return _schema([*own, *content]).empty_table()
    plain = {
        field.name: compute.split_pattern(lines[field.name], "\n").values.cast(field.type)
        for field in _schema(own)
    }
    return pa.table(plain | content_columns(lines["content"], content))


def _schema(columns: Sequence[Column]) -> pa.Schema:
    return pa.schema([(column.name, ARROW_TYPES[column.type]) for column in columns])
