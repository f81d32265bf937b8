"""The runs that an export covers, and its `runs` and `ids` tables."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

import pyarrow as pa
from sqlalchemy import Connection, RowMapping, case, select

from trialtree.analysis.errors import InputError
from trialtree.analysis.exports import ARROW_TYPES
from trialtree.app.export.request import ExportRequest
from trialtree.app.runs.assignment import shown_status
from trialtree.app.storage.schema import identities, iso_time, payments, runs
from trialtree.app.studies.store import Study
from trialtree.app.studies.versions import Version
from trialtree.experiments.columns import Column
from trialtree.experiments.plan import Json
from trialtree.experiments.procedure import StudySettings

RUN_ID = Column("run_id", "integer", "The run: one participant's pass through the study.")
CONDITION = Column(
    "condition",
    "text",
    "The condition's name. If its design changed between the versions in this export, the "
    "version that brought each design follows, as in `control (v3)`.",
)
VERSION = Column("version", "integer", "The version of the study on which the run began.")
SIMULATED = Column("simulated", "integer", "1 for a simulated participant, 0 for a person.")

RUN_COLUMNS = (
    RUN_ID,
    CONDITION,
    VERSION,
    Column("design", "integer", "The first version in which the condition had this design."),
    SIMULATED,
    Column("cell", "text", "The counterbalancing cell; empty if the paradigm has none."),
    Column(
        "status",
        "text",
        "finished, active, abandoned (idle for too long), screened_out, declined (no consent) "
        "or withdrawn (its answers are erased).",
    ),
    Column("excluded", "integer", "1 if the run is left out of the frequency tables for cause."),
    Column("exclusion_reason", "text", "The rule, or the researcher's reason."),
    Column("flags", "text", "The quality flags that the run raised, joined by |."),
    Column("last_phase", "text", "The phase in which the run ended or stands."),
    Column("points", "integer", "The run's total; empty if the task has no points."),
    Column("started_at", "text", "When the run began, in ISO 8601 and UTC."),
    Column("duration_s", "number", "Seconds from the start to the end; empty until it ends."),
    Column("reloads", "integer", "How often the page was loaded again."),
    Column("failed_checks", "integer", "Wrong answers to attention and comprehension checks."),
    Column("longest_streak", "integer", "The most identical answers in a row."),
    Column("width_px", "integer", "The width of the browser window at the start, in CSS pixels."),
    Column("height_px", "integer", "Its height at the start, in CSS pixels."),
    Column("webdriver", "integer", "1 if the browser said that a program controlled it."),
    Column("seed", "text", "The seed from which the run's plan was drawn."),
)

ID_COLUMNS = (
    RUN_ID,
    Column("recruiter_id", "text", "The recruiter's id for the person, or the single-use key."),
    Column("recruiter_details", "text", "The link's other ids, such as SESSION_ID, as JSON."),
    Column("completion_code", "text", "The run's own code, shown if the study sets none."),
    Column("bonus", "text", "The bonus earned, as an exact decimal."),
    Column("currency", "text", "The bonus's currency."),
)


@dataclass
class Design:
    """A condition, over those versions in which it is the same."""

    label: str
    name: str
    factors: dict[str, str]
    settings: StudySettings
    versions: list[int] = field(default_factory=list)


class SelectedRuns:
    def __init__(
        self, connection: Connection, study: Study, versions: list[Version], request: ExportRequest
    ) -> None:
        _check_filters(versions, request)
        self.versions = [v for v in versions if v.number in (request.versions or [v.number])]
        self._by_id = {version.id: version for version in self.versions}
        self._flags = study.definition.quality.flags()
        status = shown_status(study)
        query = (
            select(runs, status.label("shown_status"), *identities.c["recruiter_id", "details"])
            .add_columns(*payments.c["amount", "currency"])
            .add_columns(*(case((t, 1)).label(f"flag_{name}") for name, t in self._flags.items()))
            .outerjoin(identities)
            .outerjoin(payments)
            .where(runs.c.study_id == study.id, runs.c.version_id.in_(self._by_id))
            .where(runs.c.kind == ("simulated" if request.simulated else "real"))
            .order_by(runs.c.id)
        )
        if request.conditions:
            query = query.where(runs.c.condition.in_(request.conditions))
        if request.statuses:
            query = query.where(status.in_(request.statuses))
        self.rows = connection.execute(query).mappings().all()
        self._designs = self._find_designs()

    @property
    def designs(self) -> list[Design]:
        return list(self._designs.values())

    def _find_designs(self) -> dict[tuple[str, int], Design]:
        """Those that have runs, or the newest version's if there are no runs."""
        used = {(row["version_id"], row["condition"]) for row in self.rows}
        designs: dict[tuple[str, int], Design] = {}
        for version in self.versions if used else self.versions[-1:]:
            for condition in version.definition.conditions:
                name = condition.name
                if (version.id, name) in used or not used:
                    settings = version.definition.condition_settings[name]
                    design = Design(name, name, condition.factors, settings)
                    design = designs.setdefault((name, version.designs[name]), design)
                    design.versions.append(version.number or 0)
        numbers = defaultdict(list)
        for name, number in designs:
            numbers[name].append(number)
        for (name, number), design in designs.items():
            if len(numbers[name]) > 1:
                design.label = f"{name} (v{number})"
        return designs

    def run_columns(self) -> list[Column]:
        factors = {_factor_column(name): name for d in self.designs for name in d.factors}
        return [
            *RUN_COLUMNS,
            *(Column(key, "text", f"The level of the factor {n}.") for key, n in factors.items()),
        ]

    def runs_table(self) -> pa.Table:
        return _table([self._run(row) for row in self.rows], self.run_columns())

    def ids_table(self) -> pa.Table:
        sources = ("id", "recruiter_id", "details", "code", "amount", "currency")
        names = {column.name: source for column, source in zip(ID_COLUMNS, sources, strict=True)}
        ids = [{name: row[source] for name, source in names.items()} for row in self.rows]
        return _table(ids, list(ID_COLUMNS))

    def _run(self, row: RowMapping) -> Json:
        version = self._by_id[row["version_id"]]
        design_number = version.designs[row["condition"]]
        design = self._designs[row["condition"], design_number]
        started_ms, ended_ms = row["started_at_ms"], row["ended_at_ms"]
        is_simulated = row["kind"] == "simulated"
        kept = ("exclusion_reason", "points", "failed_checks", "longest_streak")
        return {
            **{name: row[name] for name in (*kept, "width_px", "height_px")},
            **{_factor_column(name): level for name, level in design.factors.items()},
            "run_id": row["id"],
            "condition": design.label,
            "version": version.number,
            "design": design_number,
            "simulated": int(is_simulated),
            "cell": row["cell"] or None,
            "status": row["shown_status"],
            "excluded": int(row["exclusion_reason"] is not None),
            "flags": "|".join(name for name in self._flags if row[f"flag_{name}"]) or None,
            "last_phase": row["phase"],
            "started_at": iso_time(started_ms),
            "duration_s": (ended_ms - started_ms) / 1000 if ended_ms and not is_simulated else None,
            "reloads": row["loads"] - 1,
            "webdriver": int(row["webdriver"]),
            "seed": str(row["seed"]),
        }


def _check_filters(versions: list[Version], request: ExportRequest) -> None:
    numbers = [version.number for version in versions]
    names = list({c.name: None for version in versions for c in version.definition.conditions})
    filters = (("version", request.versions, numbers), ("condition", request.conditions, names))
    for kind, wanted, known in filters:
        if unknown := [value for value in wanted if value not in known]:
            choices = ", ".join(map(str, known))
            raise InputError(f"{request.slug} has no {kind} {unknown[0]!r}; it has {choices}")


def _factor_column(name: str) -> str:
    return "factor_" + re.sub(r"\W", "_", name)


def _table(rows: list[Json], columns: list[Column]) -> pa.Table:
    return pa.Table.from_pylist(rows, pa.schema([(c.name, ARROW_TYPES[c.type]) for c in columns]))
