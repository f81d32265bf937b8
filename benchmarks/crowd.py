"""Many people at once: 2,000 at a human pace, and 300 who arrive within a second."""

import asyncio
import sqlite3
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from random import Random
from statistics import median, quantiles
from tempfile import TemporaryDirectory

import psutil
from measure import Figure, report
from sampler import Sampler
from servers import TRIALTREE, add_sampling_study, fill_with_trials, our_server, trialtree

PEOPLE, SECONDS_PER_TRIAL, TRIALS_EACH = 2000, 3, 5
ARRIVALS = 300
PEOPLE_PER_STUDY = 500  # They share one address, and a study limits its enrolments.


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        data = Path(scratch)
        fill_with_trials(data, "large", 1_000_000)
        trialtree(data, "study", "new", "source-memory", "--slug", "memory", "--open")
        trialtree(data, "simulate", "memory", "--participants", 130)
        trialtree(data, "export", "memory", data / "memory", "--simulated")
        slugs = [f"crowd-{number}" for number in range(PEOPLE // PEOPLE_PER_STUDY)]
        for slug in slugs:
            add_sampling_study(data, slug)
        with our_server(data) as server, asyncio.Runner() as runner:
            yield _arrivals(runner, server.port, data)
            people = [Sampler(server.port, slug) for slug in slugs * PEOPLE_PER_STUDY]
            for person in people:
                runner.run(person.prepare())
            server.settle()
            work = f"{PEOPLE:,} participants at one trial per {SECONDS_PER_TRIAL} s"
            for label, meanwhile, target in (
                (work, nullcontext(), "p99 under 200 ms"),
                ("The same, during an export and a hierarchical fit", _busy(data), "under 650 ms"),
            ):
                with meanwhile:
                    waits = runner.run(_paced(people))
                p99 = quantiles(waits, n=100)[-1]
                ours = f"median {median(waits):.0f} ms, p99 {p99:.0f} ms, {len(waits):,} all saved"
                yield Figure(label, ours, target=target)
            for person in people:
                runner.run(person.close())


def _arrivals(runner: asyncio.Runner, port: int, data: Path) -> Figure:
    async def arrive(delay_s: float) -> None:
        await asyncio.sleep(delay_s)
        person = Sampler(port, "memory")
        await person.enrol()
        await person.close()

    async def everyone() -> None:
        await asyncio.gather(*(arrive(number / ARRIVALS) for number in range(ARRIVALS)))

    began = time.perf_counter()
    runner.run(everyone())
    took_s = time.perf_counter() - began
    with closing(sqlite3.connect(data / "trialtree.sqlite3")) as database:
        counts = database.execute(
            "SELECT count(*) FROM runs JOIN studies ON studies.id = study_id "
            "WHERE slug = 'memory' AND kind = 'real' GROUP BY condition"
        ).fetchall()
    ours = f"all in after {took_s:.2f} s; {' and '.join(str(n) for (n,) in counts)} by condition"
    return Figure(f"{ARRIVALS} arrivals within a second (source memory)", ours, target="3 s")


async def _paced(people: list[Sampler]) -> list[float]:
    """Each wait counts from when the trial was due, so a backlog cannot hide."""
    chance, began, waits = Random(1), time.perf_counter(), []

    async def play(person: Sampler, offset_s: float) -> None:
        for trial in range(TRIALS_EACH):
            due = began + offset_s + trial * SECONDS_PER_TRIAL
            await asyncio.sleep(due - time.perf_counter())
            await person.sample(chance.getrandbits(1), chance.getrandbits(1))
            waits.append(1000 * (time.perf_counter() - due))

    await asyncio.gather(*(play(p, 0.2 + chance.random() * SECONDS_PER_TRIAL) for p in people))
    return waits


@contextmanager
def _busy(data: Path) -> Iterator[None]:
    """Both at the low priority at which the admin pages run them."""
    table = next((data / "memory/data").glob("*-mpt_data.csv"))
    commands = (
        ("export", "large", data / "large.zip", "--data", data),
        ("mpt", "hierarchical", data / "memory/analysis/model.eqn", table),
    )
    children = [
        psutil.Popen([*TRIALTREE, *map(str, command)], stdout=subprocess.DEVNULL)
        for command in commands
    ]
    for child in children:
        child.nice(10)
    try:
        yield
        assert all(child.poll() in (None, 0) for child in children)
    finally:
        for child in children:
            if child.poll() is None:
                child.kill()
            child.wait()


if __name__ == "__main__":
    report(run())
