"""One installation's data, opened and ready to use."""

import hmac
import os
from functools import cached_property
from pathlib import Path
from secrets import token_hex
from typing import TYPE_CHECKING

from sqlalchemy import URL, make_url, select
from sqlalchemy.exc import ArgumentError, DatabaseError

from trialtree.analysis.errors import InputError
from trialtree.app.storage.database import Database, sqlite_url, upsert
from trialtree.app.storage.migrate import migrate
from trialtree.app.storage.schema import secrets

if TYPE_CHECKING:
    from trialtree.app.studies.versions import Versions

DATABASE_FILE = "trialtree.sqlite3"
SECRET_NAMES = ("session", "identity", "setup")


class Lab:
    def __init__(self, url: URL) -> None:
        self.database = Database(url)
        try:
            migrate(self.database)
            self.secrets = self._load_secrets()
        except DatabaseError as error:
            raise InputError(f"{self.database}: cannot open the database: {error.orig}") from error

    @cached_property
    def versions(self) -> Versions:
        # Loading the settings' models takes a third of a second, and some commands read no study.
        from trialtree.app.studies.versions import Versions

        return Versions()

    def keyed_hash(self, text: str) -> str:
        """Recognises an id or an address again without keeping it."""
        return hmac.digest(self.secrets["identity"].encode(), text.encode(), "sha256").hex()

    def _load_secrets(self) -> dict[str, str]:
        with self.database.read() as connection:
            stored = {row.name: row.value for row in connection.execute(select(secrets))}
        if stored.keys() >= set(SECRET_NAMES):
            return stored
        with self.database.write() as connection:
            connection.execute(
                upsert(connection.dialect.name, secrets).on_conflict_do_nothing(),
                [{"name": name, "value": token_hex(32)} for name in SECRET_NAMES],
            )
        return self._load_secrets()


def database_url(data_folder: Path) -> URL:
    """PostgreSQL if TRIALTREE_DATABASE_URL is set, else a file that only this user can read."""
    if configured := os.environ.get("TRIALTREE_DATABASE_URL"):
        return _postgresql_url(configured)
    file = data_folder.resolve() / DATABASE_FILE
    try:
        data_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise InputError(f"{data_folder}: cannot keep data here: {error.strerror}") from error
    return sqlite_url(file)


def _postgresql_url(text: str) -> URL:
    refusal = InputError("TRIALTREE_DATABASE_URL must look like postgresql://USER@HOST/DATABASE")
    try:
        url = make_url(text)
    except ArgumentError, ValueError:
        raise refusal from None
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise refusal
    return url.set(drivername="postgresql+psycopg")
