import gc
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from support.postgres import Cluster
from support.server import Server
from trialtree.app.lab import DATABASE_FILE, Lab, database_url
from trialtree.app.runs.writer import Writer
from trialtree.app.storage.database import Database, sqlite_url
from trialtree.app.storage.migrate import migrate
from trialtree.app.web.application import Hosting, create_app
from trialtree.app.web.context import Services

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent
ON_BOTH_DATABASES = {TESTS / "app" / name for name in ("export", "runs")}
# The first two fill numba's cache while the browser tests, which hardly need it, keep the other
# processes from compiling the same. Short files come last, so that all processes end together.
ORDER = (
    *("analysis/mpt/test_mpt_reference.py", "analysis/hierarchical/test_reference.py", "browser"),
    *("test_docs_examples.py", "experiments/report", "app", "analysis/hierarchical"),
    *("test_installation.py", "experiments", "analysis/mpt"),
)


def pytest_addoption(parser):
    parser.addoption("--full-fault-run", action="store_true", help="200 participants, 100 kills")
    parser.addoption(
        "--both-databases", action="store_true", help="Every test with a lab, on PostgreSQL too"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "both_databases: runs on SQLite and on PostgreSQL")
    config.addinivalue_line("markers", "postgresql: runs on PostgreSQL only")
    config.addinivalue_line("markers", "sqlite: never runs on PostgreSQL")


def pytest_generate_tests(metafunc):
    test = metafunc.definition
    everywhere = test.path.parent in ON_BOTH_DATABASES or test.config.getoption("both_databases")
    if test.get_closest_marker("postgresql"):
        metafunc.parametrize("database_kind", ["postgresql"])
    elif test.get_closest_marker("both_databases") or (
        everywhere and "lab" in metafunc.fixturenames and not test.get_closest_marker("sqlite")
    ):
        metafunc.parametrize("database_kind", ["sqlite", "postgresql"])


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def place(path):
        matching = (n for n, start in enumerate(ORDER) if path.is_relative_to(TESTS / start))
        return next(matching, len(ORDER))

    places = {path: place(path) for path in {item.path for item in items}}
    items.sort(key=lambda item: places[item.path])


def pytest_collection_finish():
    gc.freeze()  # Spares every later collection a search through all the loaded modules.


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture(scope="session")
def cluster():
    """Skips the test without TRIALTREE_TEST_POSTGRES_URL."""
    with closing(Cluster()) as cluster:
        yield cluster


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch, database_kind, request):
    """The data folder, which commands use too. No test may touch the user's own."""
    monkeypatch.setenv("TRIALTREE_DATA", str(tmp_path / "data"))
    monkeypatch.delenv("TRIALTREE_DATABASE_URL", raising=False)
    if database_kind == "sqlite":
        yield tmp_path / "data"
        return
    with request.getfixturevalue("cluster").database() as url:
        monkeypatch.setenv("TRIALTREE_DATABASE_URL", url)
        yield tmp_path / "data"


@pytest.fixture(scope="session")
def empty_sqlite(tmp_path_factory):
    """Copying it is quicker than migrating."""
    file = tmp_path_factory.mktemp("template") / DATABASE_FILE
    with closing(Database(sqlite_url(file))) as database:
        migrate(database)
    return file


@pytest.fixture
def lab(data, empty_sqlite):
    url = database_url(data)
    if url.get_backend_name() == "sqlite" and not (data / DATABASE_FILE).stat().st_size:
        shutil.copyfile(empty_sqlite, data / DATABASE_FILE)
    lab = Lab(url)
    yield lab
    lab.database.close()


@pytest.fixture(scope="session")
def shared_app():
    """Compiling the routes and templates anew would take longer than most tests do."""
    made = []

    def on(lab):
        if not made:
            made.append(create_app(lab, Hosting()))
        (app,) = made
        app.config.update(TESTING=True, SECRET_KEY=lab.secrets["session"])
        app.extensions["trialtree"] = Services(lab, Writer(lab))
        return app

    return on


@pytest.fixture
def client(lab, shared_app):
    """A test that changes the application itself makes its own with `create_app`."""
    return shared_app(lab).test_client()


@pytest.fixture
def server(lab, data):
    with Server(data) as running:
        yield running
