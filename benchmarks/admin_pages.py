"""Every admin page of a study with 1,000 and 10,000 runs: its time and its number of queries.

They are listed slowest first, by the first visit, which a new process makes after the warm-up that
a server does by itself soon after its start. A page that has no case here is reported.
"""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from flask import Flask
from measure import Figure, Timing, median_of, report, timed
from sqlalchemy import URL, event

from trialtree.app.admin.editor.navigation import settings_pages
from trialtree.app.jobs import store
from trialtree.app.jobs.runner import Runner
from trialtree.app.lab import Lab, database_url
from trialtree.app.studies.differences import STUDY_PARTS
from trialtree.app.studies.entry_keys import MAX_AT_ONCE, add_keys
from trialtree.app.web.application import Hosting, create_app
from trialtree.app.web.warm_up import warm_up
from trialtree.experiments.plan import Json

SIZES = (1000, 10_000)
REPEATS = 5
STUDY, CARDS, MEMORY = (f"/admin/studies/{slug}" for slug in ("study", "cards", "memory"))
NOT_TIMED = {"login.first_account"}
"""Gone once there is an account, and the login form in all but its words."""

# The tests' helpers make the studies and log in.
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
admin, crowd, studies = (import_module(f"support.{name}") for name in ("admin", "crowd", "studies"))

SIMULATION = {"participants": 40, "seed": 1, "random": False, "changes": {}, "replace": False}
JOBS: list[tuple[store.Lane, store.Kind, Json]] = [
    ("simulated", "simulation", SIMULATION | {"report": {}}),
    ("planning", "power", {"request": {"studies": 100}, "changes": {}, "seed": 1}),
]
SITE_PAGES = ("", "login", "new", "load", "erase", "account", "accounts", "log")
STUDY_PAGES = (
    *("", "/live", "/recruit", "/runs", "/runs?flag=none&status=finished&page=9999", "/runs/1"),
    *("/pay", "/pay/batches/1", "/export", "/team", "/log"),
    *("/edit", *(f"/edit/study/{part}" for part in STUDY_PARTS), "/edit/versions"),
    *("/edit/conditions", "/edit/conditions/cross", "/edit/files", "/edit/files/download"),
    *("/edit/catalogue", "/results", "/results/real", "/results/simulated"),
    *("/results/reports/1", "/results/reports/1/download", "/jobs/1"),
    *("/planning/2", "/planning/2/power.svg", "/planning/2/power.csv"),
)
IN_EACH_PARADIGM = ("/edit/preview", "/results/simulate", "/planning", "/export", "/recruit")


class Visit(NamedTuple):
    first: Timing
    later: Timing
    queries: int

    def __str__(self) -> str:
        return f"{self.later}; {self.queries} queries; first visit {self.first.cpu_s:.2g} s CPU"


def run() -> Iterator[Figure]:
    visits = []
    for size in SIZES:
        with TemporaryDirectory() as folder, ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            url = database_url(Path(folder))
            paths, untimed = _prepare(url, size)
            visits.append(fresh.submit(_visit_all, url, paths).result())
    for rule in untimed:
        yield Figure(f"`{rule}`", "**no timing case**")
    small, large = visits
    for path, visit in sorted(large.items(), key=lambda item: -item[1].first.cpu_s):
        before = f"{small[path].later.cpu_s:.2g} s CPU and {small[path].queries} queries"
        ours = f"{visit}; at {SIZES[0]:,} runs {before}"
        yield Figure(f"`{path}`, {SIZES[1]:,} runs", ours, target="under 0.2 s")


def _prepare(url: URL, size: int) -> tuple[list[str], list[str]]:
    """Fills the lab. Returns the paths to visit, and the routes that none of them reaches."""
    paid_study = import_module("support.paid_study")  # Its imports must not reach the new process.
    lab = Lab(url)
    with closing(lab.database):
        app = create_app(lab, Hosting())
        admin.add_account(lab, "ada", administrator=True)
        paid = {"recruitment": paid_study.PROLIFIC, "payment": paid_study.FLAT_BONUS}
        made = {
            STUDY: studies.add_study(lab, "shares", **paid),
            CARDS: studies.add_study(
                lab, "selection", "cards", recruitment={"source": "single_use"}
            ),
            MEMORY: studies.add_study(lab, "source-memory", "memory"),
        }
        paid_study.from_prolific(app.test_client(), "first").play()
        crowd.add_crowd(lab, made[STUDY], size - 1)
        for _ in range(size // MAX_AT_ONCE):
            add_keys(lab, "cards", MAX_AT_ONCE, "ada")
        _run_jobs(lab, made[STUDY].id)
    paths = [f"/admin/{page}" for page in SITE_PAGES] + [STUDY + page for page in STUDY_PAGES]
    for root, study in made.items():
        paths += [f"{root}/edit/settings/{page}" for page in settings_pages(study.definition)]
        paths.append(f"{root}/edit/conditions/one?condition={study.definition.conditions[0].name}")
        paths += [root + page for page in IN_EACH_PARADIGM]
    paths = list(dict.fromkeys([*paths, f"{MEMORY}/edit/lists/pool"]))
    return paths, _not_reached(app, paths)


def _run_jobs(lab: Lab, study_id: int) -> None:
    with lab.database.write() as connection:
        waiting = [store.submit(connection, study_id, *job, "ada") for job in JOBS]
    runner = Runner(lab)
    runner.start()
    while waiting:
        time.sleep(0.2)
        with lab.database.read() as connection:
            job = store.find_job(connection, study_id, waiting[-1])
        if not (job and job.is_unfinished):
            waiting.pop()
    runner.stop()


def _not_reached(app: Flask, paths: list[str]) -> list[str]:
    routes = app.url_map.bind("localhost")
    reached = {routes.match(path.partition("?")[0])[0] for path in paths} | NOT_TIMED
    pages = (rule for rule in app.url_map.iter_rules() if "GET" in (rule.methods or ()))
    return [
        one.rule for one in pages if one.rule.startswith("/admin") and one.endpoint not in reached
    ]


def _visit_all(url: URL, paths: list[str]) -> dict[str, Visit]:
    lab = Lab(url)
    app = create_app(lab, Hosting())
    warm_up(app)
    ada = admin.Researcher(app.test_client()).log_in("ada")
    queries: list[object] = []
    event.listen(lab.database.engine, "before_cursor_execute", lambda *call: queries.append(call))

    def get(path: str) -> None:
        queries.clear()
        if (status := ada.get(path).status_code) not in (200, 302):
            raise RuntimeError(f"{path} answered {status}")

    visits = {}
    for path in paths:
        if "/batches/" in path:  # Only now, so that the page before it has everyone to pay.
            destination = {"source": "prolific", "project": crowd.PROJECT, "currency": "GBP"}
            ada.post(f"{STUDY}/pay/batches", destination)
        first, *later = (timed(partial(get, path)) for _ in range(1 + REPEATS))
        visits[path] = Visit(first, median_of(later), len(queries))
    lab.database.close()
    return visits


if __name__ == "__main__":
    report(run())
