"""A study's versions. They never change, so each process may keep them."""

from dataclasses import dataclass
from hashlib import sha256

import orjson
from sqlalchemy import Connection, select

from trialtree.app.storage.schema import versions
from trialtree.app.studies.declarations import declared
from trialtree.app.studies.definition import Definition
from trialtree.experiments.procedure import OUTSIDE_THE_DESIGN, StudySettings
from trialtree.experiments.texts import Texts


@dataclass(frozen=True)
class Version:
    id: int
    number: int | None
    """None for a draft that was replaced. A cached version may not know that yet."""
    definition: Definition
    catalogues: dict[str, dict[str, str]]
    designs: dict[str, int]
    """For each condition, the first version in which its design was as it is here."""

    def texts(self, settings: StudySettings) -> Texts:
        return Texts(self.catalogues[catalogue_key(settings)])

    def translations(self, settings: StudySettings) -> dict[str, str]:
        """What participants read in place of the texts in these settings."""
        catalogue = self.catalogues[catalogue_key(settings)]
        parts = declared(type(settings)).walk(settings.model_dump())
        texts = (value for _, setting, value in parts if setting.kind in ("line", "markdown"))
        return {text: catalogue[text] for text in texts if text in catalogue}


def catalogue_key(settings: StudySettings) -> str:
    return f"{settings.language}:{settings.catalogue}"


def design_fingerprint(settings: StudySettings) -> str:
    return sha256(settings.model_dump_json(exclude=set(OUTSIDE_THE_DESIGN)).encode()).hexdigest()


class Versions:
    def __init__(self) -> None:
        self._known: dict[int, Version] = {}

    def get(self, connection: Connection, version_id: int) -> Version:
        if known := self._known.get(version_id):
            return known
        row = connection.execute(select(versions).where(versions.c.id == version_id)).one()
        version = Version(
            row.id,
            row.number,
            Definition.model_validate_json(row.definition),
            orjson.loads(row.catalogues),
            orjson.loads(row.designs),
        )
        # If that transaction is undone, SQLite gives the same id to another version.
        if not connection.get_execution_options().get("adds_version"):
            self._known[version_id] = version
        return version

    def of_study(self, connection: Connection, study_id: int) -> list[Version]:
        """Oldest first."""
        numbered = (
            select(versions.c.id)
            .where(versions.c.study_id == study_id, versions.c.number.is_not(None))
            .order_by(versions.c.number)
        )
        return [self.get(connection, found) for found in connection.scalars(numbered).all()]
