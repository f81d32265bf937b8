"""What a participant's save takes while each kind of job runs, and how soon a cancel works."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from measure import Figure, report
from sampler import Sampler
from servers import Running, add_sampling_study, our_server

from trialtree.app.jobs import store
from trialtree.app.jobs.store import Job, Kind
from trialtree.app.lab import Lab, database_url
from trialtree.experiments.plan import Json

PEOPLE, TRIALS, PAUSE_S = 20, 50, 0.1
TIMEOUT_S = 300
MANY = {"participants": 100_000, "seed": 1, "random": False, "changes": {}, "replace": False}
JOBS: dict[Kind, Json] = {
    "simulation": MANY,
    "report": {"report": {}},
    "power": {"request": {"studies": 20_000}, "changes": {}, "seed": 1},
    "removal": {},
}


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        add_sampling_study(Path(folder), "study")
        lab = Lab(database_url(Path(folder)))
        with closing(lab.database), our_server(Path(folder)) as server:
            server.settle()
            yield Figure("A save while no job runs", _saves(server))
            for kind in JOBS:
                yield from _beside(lab, server, kind)
            yield Figure("A save while no job runs, again", _saves(server))


def _beside(lab: Lab, server: Running, kind: Kind) -> Iterator[Figure]:
    def job() -> Job:
        with lab.database.read() as connection:
            return store.jobs_in(connection, 1, "simulated")[0]

    idle = set(server.process.children(recursive=True))
    with lab.database.write() as connection:
        store.submit(connection, 1, "simulated", kind, JOBS[kind], "benchmark")
    _wait_until(lambda: job().done > 0)
    saves = _saves(server)
    if not job().is_unfinished:
        yield Figure(f"A save during a {kind} job, which ended meanwhile", saves)
        return
    yield Figure(f"A save during a {kind} job", saves, target="the same")
    with lab.database.write() as connection:
        store.cancel(connection, job(), "benchmark")
    began = time.perf_counter()
    _wait_until(lambda: set(server.process.children(recursive=True)) <= idle)
    yield Figure("Cancelling it", f"process gone in {time.perf_counter() - began:.2f} s")


def _wait_until(test: Callable[[], bool]) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    while not test():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.02)


def _saves(server: Running) -> str:
    times_ms: list[float] = []

    async def play(person: Sampler, delay_s: float) -> None:
        await asyncio.sleep(delay_s)
        for _ in range(TRIALS):
            began = time.perf_counter()
            await person.sample(0, 0)
            times_ms.append(1000 * (time.perf_counter() - began))
            await asyncio.sleep(PAUSE_S)
        await person.close()

    async def play_all() -> None:
        people = [Sampler(server.port, "study") for _ in range(PEOPLE)]
        for person in people:
            await person.prepare()
        await asyncio.gather(*(play(one, PAUSE_S * n / PEOPLE) for n, one in enumerate(people)))

    asyncio.run(play_all())
    tail = quantiles(times_ms, n=100)[-1]
    return f"median {median(times_ms):.0f} ms, 99% {tail:.0f} ms, slowest {max(times_ms):.0f} ms"


if __name__ == "__main__":
    report(run())
