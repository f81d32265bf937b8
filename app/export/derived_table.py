"""A paradigm's frequency table, fed with the trials as they stream past."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from trialtree.app.export.cells import decoded
from trialtree.app.export.csv_table import CsvTable, Lines
from trialtree.experiments.paradigm import Table


@dataclass(frozen=True)
class Built:
    frame: pd.DataFrame
    lines: Lines


class DerivedTable:
    def __init__(self, table: Table, file: CsvTable) -> None:
        self._table = table
        self._file = file
        self._needs = list(
            dict.fromkeys(["run_id", "condition", "phase", "position", *table.needs])
        )
        self._held_trials: list[pa.Table] = []
        self._frames: list[pd.DataFrame] = []

    def prepare(self, trials: pa.Table) -> Built | pa.Table:
        """Takes whole runs, and does all that needs no others. Any thread may call it."""
        needed = decoded(trials.select(self._needs))
        return self._build(needed) if self._table.by_run and needed.num_rows else needed

    def add(self, prepared: Built | pa.Table) -> None:
        if isinstance(prepared, Built):
            self._file.write(prepared.lines)
            if self._table.also_as:
                self._frames.append(prepared.frame)
        elif prepared.num_rows:
            self._held_trials.append(prepared)

    def finish(self) -> dict[str, str]:
        """Returns the table in its other formats."""
        if self._held_trials:
            self.add(self._build(pa.concat_tables(self._held_trials)))
        if not self._frames:
            return {}
        whole = pd.concat(self._frames, ignore_index=True)
        return {name: convert(whole) for name, convert in self._table.also_as.items()}

    def _build(self, trials: pa.Table) -> Built:
        frame = self._table.build(trials.to_pandas(use_threads=False))
        rows = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
        return Built(frame, self._file.format(rows))
