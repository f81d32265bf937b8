"""Our command and our server, each in a process of its own, on loopback."""

import os
import socket
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
from measure import Timing

from trialtree.app.export.apart import READY_AFTER_S

TRIALTREE = (sys.executable, "-m", "trialtree.app")
START_TIMEOUT_S = 120
direct = build_opener(ProxyHandler({}))

SAMPLING_STUDY = """
paradigm = "shares"
name = "Benchmark"
settings.learning = {{ sampling = "by_context_and_option", sampled_trials = {trials} }}
conditions = [{{ name = "one" }}, {{ name = "other" }}]
"""

SCREENS_IN_A_RUN = 114
SIMULATED_AT_MOST = 500

# What a browser would have added to the simulated runs, so that they weigh as much as real ones.
_AS_IF_REAL = """
UPDATE runs SET kind = 'real';
UPDATE trials SET content = json_set(content, '$.context_rt_ms', abs(random() % 20000) / 10.0)
    WHERE phase = 'learning';
UPDATE trials SET content = json_set(content, '$.rt_ms', abs(random() % 20000) / 10.0,
    '$.input', 'mouse'), stored_at_ms = stored_at_ms + position * 3000 + random() % 1000;
INSERT INTO displays SELECT run_id, position, 1, json_object(
    'option_ms', (6500 + random() % 9) / 10.0, 'outcome_ms', (6500 + random() % 9) / 10.0,
    'blank_ms', (5000 + random() % 9) / 10.0,
    'onset_ms', (position * 30000 + random() % 10000) / 10.0,
    'duration_ms', (30000 + random() % 10000) / 10.0, 'frame_ms', 16.7, 'missed_frames', 0,
    'hidden_ms', 0.0, 'unfocused_ms', 0.0, 'late', 0, 'untrusted', 0, 'pasted', 0) FROM trials;
"""


@dataclass(frozen=True)
class Running:
    port: int
    process: psutil.Process
    start_s: float
    """From the command to its first answer."""
    answered_at: float = field(default_factory=time.perf_counter)

    def timed(self, work: Callable[[], object]) -> Timing:
        """The CPU time is the server's, not the client's."""
        cpu_before, wall_before = self._cpu_s(), time.perf_counter()
        work()
        return Timing(self._cpu_s() - cpu_before, time.perf_counter() - wall_before)

    def _cpu_s(self) -> float:
        family = [self.process, *self.process.children(recursive=True)]
        return sum(sum(process.cpu_times()[:2]) for process in family)

    def settle(self) -> None:
        """Waits until our server has done all that it does by itself after a start."""
        time.sleep(max(0, self.answered_at + READY_AFTER_S + 0.5 - time.perf_counter()))
        while self.timed(lambda: time.sleep(0.5)).cpu_s > 0.03:
            pass


def trialtree(data: Path, *arguments: object, environment: Mapping[str, str] = {}) -> None:
    command = [*TRIALTREE, "--data", str(data), *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | environment)


def add_sampling_study(
    data: Path, slug: str, trials: int = 68, environment: Mapping[str, str] = {}
) -> None:
    data.mkdir(exist_ok=True)
    (data / "study.toml").write_text(SAMPLING_STUDY.format(trials=trials))
    arguments = ("study", "new", data / "study.toml", "--slug", slug, "--open")
    trialtree(data, *arguments, environment=environment)


def fill_with_trials(data: Path, slug: str, trials: int) -> int:
    """A new SQLite lab with about this many trials, display rows included. Returns how many.

    Some hundred runs are simulated, and the others are copies of them, which is quicker.
    """
    add_sampling_study(data, slug)
    people = -(-trials // SCREENS_IN_A_RUN)
    simulated = min(people, SIMULATED_AT_MOST)
    trialtree(data, "simulate", slug, "--participants", simulated)
    with closing(sqlite3.connect(data / "trialtree.sqlite3")) as database:
        database.executescript("PRAGMA journal_mode = OFF;" + _AS_IF_REAL)
        for done in range(simulated, people, simulated):
            for table in ("runs", "blocks", "trials", "displays"):
                key, *others = (row[1] for row in database.execute(f"PRAGMA table_info({table})"))
                database.execute(
                    f"INSERT INTO {table} SELECT {key} + ?, {', '.join(others)} FROM {table} "
                    f"WHERE {key} <= ?",
                    (done, min(simulated, people - done)),
                )
        database.commit()
        stored: int = database.execute("SELECT count(*) FROM trials").fetchone()[0]
    return stored


@contextmanager
def our_server(data: Path, environment: Mapping[str, str] = {}) -> Iterator[Running]:
    port = free_port()
    command = [*TRIALTREE, "serve", "--data", str(data), "--port", str(port)]
    with serving(command, port, "/healthz", data, environment) as running:
        yield running


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port: int = listener.getsockname()[1]
    return port


@contextmanager
def serving(
    command: Sequence[str], port: int, probe: str, folder: Path, environment: Mapping[str, str]
) -> Iterator[Running]:
    began = time.perf_counter()
    with (folder / "server.log").open("w") as log:
        child = subprocess.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log
        )
    process = psutil.Process(child.pid)
    try:
        while not _answers(f"http://127.0.0.1:{port}{probe}"):
            if child.poll() is not None or time.perf_counter() - began > START_TIMEOUT_S:
                raise RuntimeError((folder / "server.log").read_text())
            time.sleep(0.02)
        yield Running(port, process, time.perf_counter() - began)
    finally:
        if child.poll() is None:
            for member in (*process.children(recursive=True), process):
                member.terminate()
        child.wait()


def _answers(url: str) -> bool:
    try:
        direct.open(url, timeout=10).close()
    except OSError:
        return False
    return True
