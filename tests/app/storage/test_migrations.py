import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, nullcontext

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from support.command import run
from support.dump import dump
from support.participant import Participant
from support.studies import add_study
from trialtree.analysis.errors import InputError
from trialtree.app.lab import DATABASE_FILE, Lab, database_url
from trialtree.app.storage import migrate
from trialtree.app.storage.database import Database, sqlite_url
from trialtree.app.storage.schema import metadata
from trialtree.app.studies.deletion import delete_study

HEAD = migrate.known_revisions()[-1]
NEXT = f"""
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9000", "{HEAD}"

def upgrade():
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    with op.batch_alter_table(
        "studies",
        recreate="always" if is_sqlite else "auto",
        table_kwargs={{"sqlite_autoincrement": True}},
    ) as table:
        table.add_column(sa.Column("note", sa.Text()))
"""


@pytest.fixture
def release(lab, client, tmp_path, monkeypatch):
    """Installs a later release, with one more revision, over a lab with data."""
    add_study(lab, "selection")
    delete_study(lab, add_study(lab, "selection", "deleted").slug, "test")
    Participant(client).play(until="cards")

    def install(last_line=""):
        folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "migrations")
        (folder / "versions" / "9000_next.py").write_text(f"{NEXT}    {last_line}\n")
        monkeypatch.setattr(migrate, "MIGRATIONS", folder)
        lab.database.close()

    return install


@pytest.mark.both_databases
def test_the_migrations_give_the_models(lab):
    with lab.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_server_default": True})
        assert compare_metadata(context, metadata) == []


def test_sqlite_keeps_the_options_that_alembic_does_not_compare(lab):
    with lab.database.read() as connection:
        made = dict(connection.exec_driver_sql("SELECT name, sql FROM sqlite_master").all())
    for name, table in metadata.tables.items():
        options = table.dialect_options["sqlite"]
        assert ("AUTOINCREMENT" in made[name]) == options["autoincrement"], name
        assert ("WITHOUT ROWID" in made[name]) != options["with_rowid"], name


@pytest.mark.both_databases
def test_an_upgrade_keeps_every_row_and_a_copy(lab, release, data):
    before = dump(lab.database)
    release()
    upgraded = Lab(lab.database.url)
    with closing(upgraded.database):
        assert dump(upgraded.database) == before | {
            "alembic_version": [{"version_num": "9000"}],
            "studies": [row | {"note": None} for row in before["studies"]],
        }
        assert add_study(upgraded, "selection", "next").id == 3  # 2 was the deleted study's.
        with pytest.raises(Exception, match=r"(?i)foreign key"), upgraded.database.write() as c:
            c.exec_driver_sql("DELETE FROM studies")
    if lab.database.is_sqlite:
        with closing(Database(sqlite_url(data / f"trialtree-schema-{HEAD}.sqlite3"))) as copy:
            assert dump(copy) == before


@pytest.mark.parametrize(
    ("last_line", "cause"), [("1 / 0", "zero"), ("op.execute('DELETE FROM runs')", "without their")]
)
def test_a_failed_upgrade_changes_nothing(lab, release, last_line, cause):
    before = dump(lab.database)
    release(last_line)
    with pytest.raises((ZeroDivisionError, InputError), match=cause):
        Lab(lab.database.url)
    assert dump(lab.database) == before


@pytest.mark.both_databases
def test_a_backup_leaves_the_schema_and_a_restore_upgrades_it(lab, release, tmp_path, monkeypatch):
    before, folder = dump(lab.database), tmp_path / "restored"
    release()
    assert run("backup", tmp_path / "old").exit_code == 0
    assert dump(lab.database) == before
    monkeypatch.delenv("TRIALTREE_DATABASE_URL", raising=False)
    assert run("restore", tmp_path / "old", "--data", folder).exit_code == 0
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as restored:
        assert restored.execute("SELECT slug, note FROM studies").fetchall() == [("study", None)]


@pytest.mark.both_databases
def test_a_newer_database_is_refused_and_left_alone(lab, tmp_path):
    with lab.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    before = dump(lab.database)
    for command in (("study", "new", "shares", "--slug", "a"), ("backup", tmp_path / "copy")):
        result = run(*command)
        assert result.exit_code == 2 and "newer release" in result.stderr
    assert dump(lab.database) == before


def test_a_database_that_cannot_hold_every_answer_is_refused(cluster, monkeypatch):
    with cluster.database("TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'") as url:
        monkeypatch.setenv("TRIALTREE_DATABASE_URL", url)
        assert "encoding UTF8" in run("study", "dump", "a").stderr


@pytest.mark.postgresql
def test_careless_defaults_of_a_cluster_are_overruled(lab, cluster):
    for setting in ("synchronous_commit = off", "default_transaction_isolation = serializable"):
        cluster.execute(f"ALTER DATABASE {lab.database.url.database} SET {setting}")
    lab.database.close()
    with lab.database.read():
        pass
    with lab.database.write() as connection:
        names = ("synchronous_commit", "transaction_isolation")
        found = [connection.exec_driver_sql(f"SHOW {name}").scalar() for name in names]
    assert found == ["on", "read committed"]


FIRST_START = """
import sys, alembic.command
from pathlib import Path
from trialtree.app.lab import Lab, database_url
print(flush=True), input()
print(Lab(database_url(Path(sys.argv[1]))).secrets)
"""


@pytest.mark.both_databases
def test_two_first_starts_at_once_agree(data, database_kind, request, monkeypatch):
    empty = nullcontext("")
    if database_kind == "postgresql":
        empty = request.getfixturevalue("cluster").database("TEMPLATE template0")
    with empty as url:
        monkeypatch.setenv("TRIALTREE_DATABASE_URL", url)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        starts = [
            subprocess.Popen([sys.executable, "-c", FIRST_START, data], **pipes) for _ in "ab"
        ]
        for start in starts:
            start.stdout.readline()
        for start in starts:
            start.stdin.write("\n")
        told = {start.communicate()[0].strip() for start in starts}
        lab = Lab(database_url(data))
        lab.database.close()
    assert told == {str(lab.secrets)}


def test_a_first_start_waits_for_one_that_has_just_locked_the_new_file(tmp_path):
    url = database_url(tmp_path / "new")
    other = sqlite3.connect(url.database, isolation_level=None, check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.3, other.close).start()
    with closing(Lab(url).database) as database, database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
