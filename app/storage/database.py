"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from sqlalchemy import URL, Connection, Insert, Table, Update, create_engine, event
from sqlalchemy.dialects import sqlite
from sqlalchemy.sql.compiler import SQLCompiler

from trialtree.analysis.errors import InputError

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

APPLICATION_NAME = "trialtree"
BUSY_TIMEOUT_S = 20
SQLITE_PRAGMAS = (
    *("foreign_keys=ON", "secure_delete=ON"),
    *("synchronous=FULL", "fullfsync=ON"),  # On macOS only the latter reaches the disk.
    "wal_autocheckpoint=5000",  # Pages. A crowd rewrites the same ones, which are then copied once.
)
POSTGRESQL_CONNECTION = {
    "application_name": APPLICATION_NAME,
    "client_encoding": "utf8",
    "connect_timeout": 5,
    # A database that falls silent is given up in seconds; the system's default is hours.
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 2,
    "tcp_user_timeout": BUSY_TIMEOUT_S * 1000,
}
POSTGRESQL_SETTINGS = (
    f"SET lock_timeout = '{BUSY_TIMEOUT_S}s'",
    # A server that hangs or loses power must not keep runs locked against the others.
    "SET idle_in_transaction_session_timeout = '30s'",
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off'",
)


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.engine = create_engine(
            url,
            pool_size=8,
            max_overflow=16,
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,  # Answers and ids stay out of the log.
            # A row lock must be followed by a fresh read, whatever the cluster's default.
            isolation_level=None if self.is_sqlite else "READ COMMITTED",
            connect_args=(
                {"timeout": BUSY_TIMEOUT_S, "isolation_level": None}
                if self.is_sqlite
                else POSTGRESQL_CONNECTION
            ),
        )
        # SQLite makes a second writer poll; a lock wakes it as soon as the first is done.
        self._one_writer: AbstractContextManager[object] = nullcontext()
        if self.is_sqlite:
            self._one_writer = threading.Lock()
        prepare = _prepare_sqlite if self.is_sqlite else _prepare_postgresql
        event.listen(self.engine, "connect", prepare)

    def __str__(self) -> str:
        """For messages: without a password."""
        if self.is_sqlite:
            return str(self.url.database)
        shown = self.url.difference_update_query(["password", "sslpassword"])
        return str(shown.set(drivername="postgresql"))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot, which blocks no writer."""
        with self.engine.connect() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
                # An export pauses between queries, and holds no lock that a save needs.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """A transaction that is on disk once the block is left. Do not nest two."""
        with self._one_writer, self.engine.begin() as connection:
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def purge_log(self) -> None:
        """Drops deleted rows from SQLite's write-ahead log, unless a long read still needs it."""
        if self.is_sqlite:
            path = str(self.url.database)
            with self._one_writer, closing(sqlite3.connect(path, timeout=0.2)) as file:
                file.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()


def _prepare_sqlite(connection: sqlite3.Connection, record: object) -> None:
    _use_write_ahead_log(connection)
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """A new file must be locked for this, and here SQLite does not wait for the lock by itself."""
    give_up_at = time.monotonic() + BUSY_TIMEOUT_S
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up_at:
                raise
            time.sleep(0.01)


def _prepare_postgresql(connection: Any, record: object) -> None:
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise InputError(
            f"the database {connection.info.dbname} has the encoding {encoding}, in which some "
            "answers cannot be stored: create it with the encoding UTF8"
        )
    connection.execute("; ".join(POSTGRESQL_SETTINGS))
    connection.commit()


def sqlite_url(file: Path) -> URL:
    return URL.create("sqlite", database=str(file))


def upsert(dialect: str, table: Table) -> sqlite.Insert | postgresql.Insert:
    """An insert that has ON CONFLICT clauses."""
    if dialect == "sqlite":
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # A lab on SQLite is spared this import.

    return postgresql.insert(table)


class BulkWrite:
    """A statement for many rows of plain numbers and texts, which all have the same keys.

    They need none of SQLAlchemy's work on each row, which would double the time.
    """

    def __init__(self, statement: Callable[[str], Insert | Update]) -> None:
        """`statement` is given the dialect's name."""
        self._statement = statement
        self._compiled: dict[str, SQLCompiler] = {}

    def __call__(self, connection: Connection, rows: list[dict[str, Any]]) -> None:
        if not rows:
            return
        dialect = connection.dialect
        if dialect.name not in self._compiled:
            statement = self._statement(dialect.name)
            self._compiled[dialect.name] = statement.compile(
                dialect=dialect, column_keys=[*rows[0]]
            )
        compiled = self._compiled[dialect.name]
        in_order = compiled.positiontup
        values = list(map(itemgetter(*in_order), rows)) if in_order else rows
        connection.exec_driver_sql(compiled.string, values)


def to_json(value: Any) -> str:
    return orjson.dumps(value).decode()
