"""Reading the bonuses that were fixed when runs ended. Excluded and late runs have them too."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import orjson
from sqlalchemy import ColumnElement, Connection, case, select

from trialtree.app.lab import Lab
from trialtree.app.storage.schema import identities, payments, runs
from trialtree.app.studies.recruitment import RECRUITERS

# The link parameters that name the recruiter's own study, of which several may lead to ours.
PROJECT_PARAMETERS = ("STUDY_ID", "projectId")

_PAYEE = case((identities.c.run_id.is_(None), runs.c.code), else_=identities.c.recruiter_id)
_WITH_RUNS = payments.join(runs).outerjoin(identities)


class Bonus(NamedTuple):
    run_id: int
    payee: str | None
    """The recruiter's id; on an open link the run's completion code; None once it is erased."""
    amount: str
    currency: str
    batch_id: int | None
    status: str
    exclusion_reason: str | None


class Destination(NamedTuple):
    """What one bonus file must have in common, or the recruiter refuses it or pays wrongly."""

    source: str
    project: str
    currency: str

    @property
    def title(self) -> str:
        title = RECRUITERS[self.source].title
        return f"{title}, study {self.project}" if self.project else title


@dataclass
class Total:
    people: int = 0
    amounts: dict[str, Decimal] = field(default_factory=dict)
    """By currency."""

    @classmethod
    def of(cls, bonuses: Iterable[tuple[str, str]]) -> Total:
        """From amounts with their currencies."""
        total = cls()
        for (amount, currency), people in Counter(bonuses).items():
            total += cls(people, {currency: Decimal(amount) * people})
        return total

    def __add__(self, other: Total) -> Total:
        amounts = dict(self.amounts)
        for currency, amount in other.amounts.items():
            amounts[currency] = amounts.get(currency, 0) + amount
        return Total(self.people + other.people, amounts)

    def __str__(self) -> str:
        parts = (f"{amount:,} {currency}" for currency, amount in sorted(self.amounts.items()))
        return " + ".join(parts) or "0"


def totals_by_batch(connection: Connection, study_id: int) -> dict[int | None, Total]:
    """What is in no batch stands under None."""
    query = select(*payments.c["batch_id", "amount", "currency"]).join(runs)
    bonuses = defaultdict(list)
    for batch_id, amount, currency in connection.execute(query.filter_by(study_id=study_id)).all():
        bonuses[batch_id].append((amount, currency))
    return {batch_id: Total.of(amounts) for batch_id, amounts in bonuses.items()}


def list_bonuses(connection: Connection, *tests: ColumnElement[bool]) -> list[Bonus]:
    columns = (runs.c.id, _PAYEE, *payments.c["amount", "currency", "batch_id"])
    query = select(*columns, *runs.c["status", "exclusion_reason"]).select_from(_WITH_RUNS)
    return [Bonus(*row) for row in connection.execute(query.where(*tests).order_by(runs.c.id))]


def owed(lab: Lab, connection: Connection, study_id: int) -> dict[Destination, dict[int, str]]:
    """The amounts that are in no batch, by run."""
    query = (
        select(
            runs.c.id,
            runs.c.version_id,
            payments.c.amount,
            payments.c.currency,
            identities.c.details,
        )
        .select_from(_WITH_RUNS)
        .where(runs.c.study_id == study_id, payments.c.batch_id.is_(None))
    )
    by_version: dict[tuple[int, str, str], dict[int, str]] = defaultdict(dict)
    for run_id, version_id, amount, currency, details in connection.execute(query).all():
        by_version[version_id, _project(details), currency][run_id] = amount
    groups: dict[Destination, dict[int, str]] = defaultdict(dict)
    for (version_id, project, currency), amounts in sorted(by_version.items()):
        source = lab.versions.get(connection, version_id).definition.recruitment.source
        groups[Destination(source, project, currency)] |= amounts
    return dict(groups)


def _project(details: str | None) -> str:
    given: dict[str, str] = orjson.loads(details or "{}")
    return "".join(given.get(name, "") for name in PROJECT_PARAMETERS)


def bonus_file(bonuses: Iterable[Bonus]) -> str:
    """Prolific's bulk format. An id holds no comma or quote, and no stored amount is zero."""
    return "".join(f"{bonus.payee},{bonus.amount}\n" for bonus in bonuses)
