"""Which condition and counterbalancing cell the next participant gets."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from random import Random

from sqlalchemy import ColumnElement, Connection, and_, case, func, select

from trialtree.app.runs.progress import Kind
from trialtree.app.storage.schema import now_ms, runs
from trialtree.app.studies.store import Study
from trialtree.experiments.conditions import Condition


def shown_status(study: Study) -> ColumnElement[str]:
    """A run's status, with `abandoned` for an idle one. That is not stored: it may come back."""
    idle_before = now_ms() - study.definition.recruitment.idle_minutes * 60_000
    is_idle = and_(runs.c.status == "active", runs.c.seen_at_ms < idle_before)
    return case((is_idle, "abandoned"), else_=runs.c.status)


def holds_a_place(study: Study) -> ColumnElement[bool]:
    return and_(shown_status(study).in_(["active", "finished"]), runs.c.exclusion_reason.is_(None))


class Places:
    """The places held in a study. Lock the study before counting them for an assignment."""

    def __init__(self, connection: Connection, study: Study, kind: Kind) -> None:
        self._definition = study.definition
        self._has_limit = kind == "real"
        held = (
            select(runs.c.condition, runs.c.cell, func.count())
            .where(runs.c.study_id == study.id, runs.c.kind == kind, holds_a_place(study))
            .group_by(runs.c.condition, runs.c.cell)
        )
        self._by_cell: Counter[tuple[str, str]] = Counter()
        self.by_condition: Counter[str] = Counter()
        for condition, cell, count in connection.execute(held):
            self.hold(condition, cell, count)

    def hold(self, condition: str, cell: str, count: int = 1) -> None:
        self._by_cell[condition, cell] += count
        self.by_condition[condition] += count

    def open_conditions(self) -> list[Condition]:
        return [
            condition
            for condition in self._definition.conditions
            if not condition.paused
            if not (self._has_limit and 0 < condition.target <= self.by_condition[condition.name])
        ]

    def choose(self, rng: Random) -> tuple[str, str]:
        """The open condition with the least share of its target, and its least-filled cell.

        Shares, not differences, so that unequal targets fill side by side over the whole study.
        """
        name = _least(
            self.open_conditions(),
            lambda condition: Fraction(self.by_condition[condition.name], condition.target or 1),
            rng,
        ).name
        cells = self._definition.experiment.cells(self._definition.condition_settings[name])
        return name, _least(cells, lambda cell: self._by_cell[name, cell], rng)


def _least[T](candidates: Sequence[T], fill: Callable[[T], Fraction | int], rng: Random) -> T:
    return min(rng.sample(candidates, len(candidates)), key=fill)
