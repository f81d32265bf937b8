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
from sqlalchemy import (
    BigInteger,
    Connection,
    Executable,
    RowMapping,
    Table,
    Text,
    bindparam,
    cast,
    func,
    select,
)

from trialtree.analysis.exports import ARROW_TYPES
from trialtree.app.export.cells import decoded
from trialtree.app.export.runs_table import CONDITION, RUN_ID, SIMULATED, VERSION
from trialtree.app.export.stored_content import SEPARATOR, content_columns, cut
from trialtree.app.storage.schema import displays, trials
from trialtree.experiments.columns import DISPLAY_COLUMNS, RESPONSE_COLUMNS, Column
from trialtree.experiments.paradigm import Paradigm

TRIALS_PER_PART = 12_000
POSITIONS_PER_RUN = 1 << 20  # They are limited to a million.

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


_KEY = Column("key", "integer", "The run and the position in one number, which sorts like them.")
_OF_A_TRIAL = (_KEY, PHASE, STORED_AT)
_OF_A_DISPLAY = (_KEY, Column("attempt", "integer", "Which loading of the page showed it."))


@dataclass(frozen=True)
class StoredPart:
    """A slice of the `runs` table, and its stored columns, each joined into one text."""

    runs: pa.Table
    trials: RowMapping
    displays: RowMapping


def stored_parts(
    connection: Connection, runs: pa.Table, trial_counts: Sequence[int]
) -> Iterator[StoredPart]:
    queries = _joined(trials, _OF_A_TRIAL), _joined(displays, _OF_A_DISPLAY)
    part_of_run = np.cumsum(np.maximum(trial_counts, 5)) // TRIALS_PER_PART
    _, starts, lengths = np.unique(part_of_run, return_index=True, return_counts=True)
    for start, length in zip(starts, lengths, strict=True):
        some_runs = runs.slice(start, length)
        ids = {"run_ids": some_runs["run_id"].to_pylist()}
        yield StoredPart(some_runs, *(connection.execute(q, ids).mappings().one() for q in queries))


def _joined(table: Table, own: Sequence[Column]) -> Executable:
    """The aggregates of one query meet the rows in one order, whichever that is. None of them may
    meet a null, which it would leave out."""
    key = cast(table.c.run_id, BigInteger) * POSITIONS_PER_RUN + table.c.position
    texts = {
        **{c.name: cast(key if c is _KEY else table.c[c.name], Text) for c in own},
        "content": func.coalesce(table.c.content, "{}"),
    }
    joined = (func.aggregate_strings(text, SEPARATOR).label(name) for name, text in texts.items())
    return select(*joined).where(table.c.run_id.in_(bindparam("run_ids", expanding=True)))


def trials_of(part: StoredPart, paradigm: Paradigm[Any]) -> pa.Table:
    """In order, each with its first complete display."""
    stored = _parse(part.trials, _OF_A_TRIAL, [*paradigm.columns, *RESPONSE_COLUMNS])
    stored = _take(stored, np.argsort(stored["key"].to_numpy(), kind="stable"))
    shown = _parse(part.displays, _OF_A_DISPLAY, [*paradigm.timed_parts, *DISPLAY_COLUMNS])
    shown = _take(shown, np.lexsort([shown["attempt"].to_numpy(), shown["key"].to_numpy()]))
    keys, shown_keys = stored["key"].to_numpy(), shown["key"].to_numpy()
    times_shown = np.searchsorted(shown_keys, keys, "right") - np.searchsorted(shown_keys, keys)
    completed = np.flatnonzero(decoded(shown.select(["late"]))["late"].is_valid().to_numpy())
    _, has_one, first = np.intersect1d(keys, shown_keys[completed], return_indices=True)
    own_display = np.full(len(keys), -1)
    own_display[has_one] = completed[first]
    run_ids, positions = np.divmod(keys, POSITIONS_PER_RUN)
    of_runs = pa.table({c.name: part.runs[c.name].dictionary_encode() for c in FROM_THE_RUN})
    pieces = (
        _take(shown.drop_columns(["key", "attempt"]), own_display),
        of_runs.take(np.searchsorted(part.runs["run_id"].to_numpy(), run_ids)),
        stored.drop_columns("key"),
    )
    columns = {name: piece[name] for piece in pieces for name in piece.column_names}
    times = pa.array(times_shown, mask=times_shown == 0)
    return pa.table(columns | {"position": positions, "times_shown": times})


def _take(rows: pa.Table, indices: NDArray[np.intp]) -> pa.Table:
    """An index of -1 gives an empty row."""
    if np.array_equal(indices, np.arange(rows.num_rows)):
        return rows
    return rows.take(pa.array(indices, mask=indices < 0))


def _parse(texts: RowMapping, own: Sequence[Column], content: Sequence[Column]) -> pa.Table:
    """The table's `own` columns and those in its JSON content."""
    if texts["content"] is None:
        return pa.table({c.name: pa.array([], ARROW_TYPES[c.type]) for c in (*own, *content)})
    plain = {c.name: cut(texts[c.name]).cast(ARROW_TYPES[c.type]) for c in own}
    return pa.table(plain | content_columns(texts["content"], content))
