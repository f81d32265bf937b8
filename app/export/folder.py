"""Writes a study's Psych-DS folder from one snapshot of the database."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
from pyarrow import compute
from sqlalchemy import Connection

from trialtree.app.export.csv_table import CsvTable, Lines
from trialtree.app.export.derived_table import Built, DerivedTable
from trialtree.app.export.metadata import write_json, write_metadata
from trialtree.app.export.request import ExportRequest
from trialtree.app.export.runs_table import ID_COLUMNS, SelectedRuns
from trialtree.app.export.threads import map_in_threads
from trialtree.app.export.trials_table import StoredPart, stored_parts, trial_columns, trials_of
from trialtree.app.lab import Lab
from trialtree.app.studies.store import find_study
from trialtree.app.studies.study_file import write_public_study_file
from trialtree.experiments.columns import Column
from trialtree.experiments.plan import Json

# Arrow's own allocator would claim 100 MB more, which takes longer than it saves.
pa.set_memory_pool(pa.system_memory_pool())


def write_folder(lab: Lab, request: ExportRequest, folder: Path) -> Json:
    """Fills an empty folder, and returns the manifest."""
    for name in ("analysis", "materials"):
        (folder / name).mkdir()
    with lab.database.read() as connection:
        tables = _Tables(lab, connection, request, folder)
        other_formats = tables.fill(connection, list(tables.files))
    for name, text in (tables.scripts() | other_formats).items():
        (folder / "analysis" / name).write_bytes(text.encode())
    _write_materials(folder / "materials", tables.selected)
    counts, designs = _counts(tables.runs), tables.selected.designs
    return write_metadata(folder, tables.study, request, tables.files, counts, designs)


def write_table(lab: Lab, request: ExportRequest, name: str, folder: Path) -> Path | list[str]:
    """Only that table, without the work for the others. Returns its file in the empty `folder`,
    or the names of all tables if it is none of them."""
    with lab.database.read() as connection:
        tables = _Tables(lab, connection, request, folder)
        if name not in tables.files:
            return list(tables.files)
        tables.fill(connection, [name])
    return tables.files[name].path


class _Tables:
    """The files under data/. Each begins as just its header."""

    def __init__(
        self, lab: Lab, connection: Connection, request: ExportRequest, folder: Path
    ) -> None:
        self.study = find_study(lab, connection, request.slug)
        versions = lab.versions.of_study(connection, self.study.id)
        self.selected = SelectedRuns(connection, self.study, versions, request)
        self.runs = self.selected.runs_table()
        self.files: dict[str, CsvTable] = {}
        self._folder = folder
        self._paradigm = self.study.definition.experiment
        self._inputs = self._paradigm.analysis_inputs([d.settings for d in self.selected.designs])
        (folder / "data").mkdir()
        self._add("runs", "One row for each run.", _described(self.selected.run_columns()))
        self._add("trials", "One row for each screen.", _described(trial_columns(self._paradigm)))
        for table in self._inputs.tables:
            self._add(table.name, table.description, table.columns)
        if request.recruiter_ids:
            self._add("ids", "Who each run was. Personal data.", _described(ID_COLUMNS))

    def _relative_path(self, name: str) -> str:
        return f"data/study-{re.sub('[^a-z0-9]', '', self.study.slug)}_description-{name}_data.csv"

    def _add(self, name: str, description: str, columns: Mapping[str, str]) -> None:
        self.files[name] = CsvTable(self._folder / self._relative_path(name), description, columns)

    def scripts(self) -> dict[str, str]:
        paths = {f"{{{name}_file}}": self._relative_path(name) for name in self.files}
        return {
            name: re.sub(r"\{\w+_file\}", lambda found: paths.get(found[0], found[0]), text)
            for name, text in self._inputs.files.items()
        }

    def fill(self, connection: Connection, names: list[str]) -> dict[str, str]:
        """Writes those tables' rows, and returns their other formats."""
        if "runs" in names:
            self.files["runs"].append(self.runs)
        if "ids" in names:
            self.files["ids"].append(self.selected.ids_table())
        log = self.files["trials"] if "trials" in names else None
        derived = [
            DerivedTable(table, self.files[table.name])
            for table in self._inputs.tables
            if table.name in names
        ]
        if log or derived:
            self._stream_trials(connection, log, derived)
        return {name: text for table in derived for name, text in table.finish().items()}

    def _stream_trials(
        self, connection: Connection, log: CsvTable | None, derived: list[DerivedTable]
    ) -> None:
        """This thread reads and writes, and others do all that lies between."""

        def prepare(part: StoredPart) -> tuple[Lines | None, list[Built | pa.Table]]:
            trials = trials_of(part, self._paradigm)
            lines = log.format(trials) if log else None
            analysed = _analysed(part.runs)
            if derived and analysed.num_rows < part.runs.num_rows:
                trials = trials.filter(compute.is_in(trials["run_id"], analysed["run_id"]))
            return lines, [table.prepare(trials) for table in derived]

        trial_counts = [row["position"] - 1 for row in self.selected.rows]
        parts = stored_parts(connection, self.runs, trial_counts)
        for lines, prepared in map_in_threads(prepare, parts):
            if log and lines:
                log.write(lines)
            for table, rows in zip(derived, prepared, strict=True):
                table.add(rows)


def _described(columns: Sequence[Column]) -> dict[str, str]:
    return {column.name: column.description for column in columns}


def _analysed(runs: pa.Table) -> pa.Table:
    is_finished = compute.equal(runs["status"], "finished")
    return runs.filter(compute.and_(is_finished, compute.equal(runs["excluded"], 0)))


def _counts(runs: pa.Table) -> dict[str, int]:
    finished = runs["status"].to_pylist().count("finished")
    analysed = _analysed(runs).num_rows
    return {
        "all": runs.num_rows,
        "analysed": analysed,
        "excluded": finished - analysed,
        "unfinished": runs.num_rows - finished,
    }


def _write_materials(folder: Path, selected: SelectedRuns) -> None:
    for version in selected.versions:
        study_file = write_public_study_file(version.definition)
        (folder / f"version-{version.number}.toml").write_bytes(study_file.encode())
    by_number = {version.number: version for version in selected.versions}
    conditions = [
        vars(design)
        | {
            "settings": design.settings.model_dump(mode="json"),
            "translations": by_number[design.versions[0]].translations(design.settings),
        }
        for design in selected.designs
    ]
    write_json(folder / "conditions.json", conditions)
