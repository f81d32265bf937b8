"""An export through each of our interfaces, beside a custom export from a running oTree.

Nothing of an export is kept, so each is made from the stored rows. Ours from a server are its first
since the start. The figures are medians of rounds in which the sides alternate.
"""

import shutil
import subprocess
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request

import peer_otree
import psutil
from measure import Figure, Timing, median_of, report, timed
from servers import TRIALTREE, Running, direct, fill_with_trials, our_server

from trialtree.app.accounts.store import create_account
from trialtree.app.accounts.tokens import create_token
from trialtree.app.lab import Lab, database_url

ROUNDS = {100_000: 5, 1_000_000: 3}
OTREE_TRIALS_EACH = 1000
TABLE = "the trial table from a running server"
ZIP = "the whole zip from a running server"
COMMAND = "the whole folder by the command, start-up included"
COLD = "the trial table from a server that has only just started"
PATHS = {TABLE: "tables/trials.csv", ZIP: "export.zip"}


@dataclass(frozen=True)
class Cost:
    rows: int
    timing: Timing
    peak_mb: float

    @property
    def per_s(self) -> float:
        return self.rows / self.timing.wall_s

    def __str__(self) -> str:
        return f"{self.per_s:,.0f} trials/s; {self.timing}; {self.peak_mb:.0f} MB"


def run() -> Iterator[Figure]:
    for size, rounds in ROUNDS.items():
        costs = _costs(size, rounds)
        theirs = costs.get("oTree")
        for way in (TABLE, ZIP, COMMAND, COLD):
            work, ours = f"{size:,} trials: {way}", costs[way]
            peer = f"{peer_otree.name()}: {theirs}" if theirs else peer_otree.NOT_MEASURED
            ratio = ours.per_s / theirs.per_s if theirs else None
            yield Figure(work, str(ours), peer, ratio, "" if way == COLD else "5")


def _costs(size: int, rounds: int) -> dict[str, Cost]:
    costs = defaultdict(list)
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        data = Path(scratch)
        rows = fill_with_trials(data, "study", size)
        download = partial(_download, token=_token(data), rows=rows)
        with our_server(data) as server:
            costs[COLD].append(download(server, TABLE))
        # A server for each download, so that none gains from an earlier one.
        fresh = [(way, stack.enter_context(our_server(data))) for way in [*PATHS] * rounds]
        otree = stack.enter_context(peer_otree.otree_server()) if peer_otree.PROGRAM else None
        if otree:
            peer_otree.new_session(otree, size // OTREE_TRIALS_EACH, OTREE_TRIALS_EACH)
        for _, server in fresh:
            server.settle()
        for way, server in fresh:
            costs[way].append(download(server, way))
            if way == TABLE and otree:
                costs["oTree"].append(_otree_export(otree, size))
            if way == ZIP:
                costs[COMMAND].append(_command(data, rows))
    return {way: _median(found) for way, found in costs.items()}


def _median(costs: list[Cost]) -> Cost:
    timing = median_of([cost.timing for cost in costs])
    return Cost(costs[0].rows, timing, max(cost.peak_mb for cost in costs))


def _token(data: Path) -> str:
    with closing(Lab(database_url(data)).database) as database, database.write() as connection:
        account = create_account(connection, "benchmark", "no password", True, "benchmark")
        return create_token(connection, account, "benchmark")


def _download(server: Running, way: str, token: str, rows: int) -> Cost:
    address = f"http://127.0.0.1:{server.port}/api/studies/study/{PATHS[way]}"
    request = Request(address, headers={"Authorization": f"Bearer {token}"})
    return _fetch(server, request, rows, is_table=way == TABLE)


def _otree_export(server: Running, rows: int) -> Cost:
    address = f"http://127.0.0.1:{server.port}/api/export_app_custom?app=sampling"
    return _fetch(server, Request(address), rows, is_table=True)


def _fetch(server: Running, request: Request, rows: int, is_table: bool) -> Cost:
    lines: list[int] = []

    def fetch() -> None:
        with direct.open(request, timeout=900) as response:
            lines.extend(block.count(b"\n") for block in iter(lambda: response.read(1 << 20), b""))

    cost = _watched(server.process, lambda: server.timed(fetch), rows)
    assert not is_table or sum(lines) == 1 + rows
    return cost


def _command(data: Path, rows: int) -> Cost:
    command = [*TRIALTREE, "export", "study", str(data / "out"), "--data", str(data)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        cost = _watched(psutil.Process(child.pid), lambda: timed(child.wait), rows)
    assert child.returncode == 0
    shutil.rmtree(data / "out")
    return cost


def _watched(process: psutil.Process, work: Callable[[], Timing], rows: int) -> Cost:
    """The memory is the peak of the largest of that process and those it started."""
    sizes, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                sizes.extend(member.memory_info().rss for member in family)

    threading.Thread(target=watch, daemon=True).start()
    timing = work()
    done.set()
    return Cost(rows, timing, max(sizes) / 1e6)


if __name__ == "__main__":
    report(run())
