"""Sampling trials saved per second, beside oTree's live pages, and what a save costs.

TRIALTREE_BENCHMARK_POSTGRES_URL names an empty PostgreSQL database to measure too.
"""

import asyncio
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from secrets import token_hex
from statistics import mean, median, stdev
from tempfile import TemporaryDirectory

import peer_otree
from measure import Figure, report
from peer_otree import OtreeSampler
from sampler import Sampler
from servers import Running, add_sampling_study, fill_with_trials, our_server

ROUNDS = 3
OUR_TRIALS = 68  # For each participant.
OTREE_TRIALS = 1500  # In all: about ten seconds of its work.
# Two costs are compared in short turns, so that the machine's drift falls on both alike.
TURNS, TRIALS_PER_TURN, PEOPLE_IN_TURNS = 12, 8, 50
LONG_RUN = 500
POSTGRES_URL = os.environ.get("TRIALTREE_BENCHMARK_POSTGRES_URL", "")


@dataclass(frozen=True)
class Rate:
    per_s: float
    cpu_ms: float

    def __str__(self) -> str:
        return f"{self.per_s:,.0f} trials/s, {self.cpu_ms:.2f} ms CPU each"


class Group:
    """Participants who are ready to sample."""

    def __init__(self, server: Running, people: Sequence[Sampler | OtreeSampler]) -> None:
        self._server, self._people = server, people
        self._runner, self._chance = asyncio.Runner(), Random(1)
        for person in people:
            self._runner.run(person.prepare())

    def sample(self, trials: int) -> Rate:
        """Everyone sends that many trials, each as soon as the last is answered."""

        async def play(person: Sampler | OtreeSampler) -> None:
            for _ in range(trials):
                await person.sample(self._chance.getrandbits(1), self._chance.getrandbits(1))

        async def everyone() -> None:
            await asyncio.gather(*map(play, self._people))

        timing = self._server.timed(lambda: self._runner.run(everyone()))
        total = trials * len(self._people)
        return Rate(total / timing.wall_s, 1000 * timing.cpu_s / total)

    def close(self) -> None:
        with self._runner:
            for person in self._people:
                self._runner.run(person.close())


@dataclass(frozen=True)
class Site:
    data: Path
    environment: Mapping[str, str]
    server: Running

    def group(self, people: int, trials: int = OUR_TRIALS) -> closing[Group]:
        """In a new study whose runs have that many trials."""
        add_sampling_study(self.data, slug := token_hex(4), trials, self.environment)
        self.server.settle()
        return closing(Group(self.server, [Sampler(self.server.port, slug) for _ in range(people)]))

    def rate(self, people: int) -> Rate:
        with self.group(people) as group:
            return group.sample(OUR_TRIALS)


@contextmanager
def _site(data: Path, environment: Mapping[str, str] = {}) -> Iterator[Site]:
    data.mkdir(exist_ok=True)
    with our_server(data, environment) as server:
        yield Site(data, environment, server)


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        sqlite, empty = (stack.enter_context(_site(Path(scratch, n))) for n in ("sqlite", "empty"))
        postgres = None
        if POSTGRES_URL:
            environment = {"TRIALTREE_DATABASE_URL": POSTGRES_URL}
            postgres = stack.enter_context(_site(Path(scratch, "postgres"), environment))
        stored = fill_with_trials(Path(scratch, "full"), "full", 1_000_000)
        full = stack.enter_context(_site(Path(scratch, "full")))
        full.server.settle()
        for people in (50, 500):
            yield _beside_otree(sqlite, people)
            rate = postgres.rate(people) if postgres else "not measured"
            yield Figure("The same on PostgreSQL", str(rate))

        in_turns = TURNS * TRIALS_PER_TURN
        with (
            sqlite.group(PEOPLE_IN_TURNS, LONG_RUN) as late,
            sqlite.group(PEOPLE_IN_TURNS, LONG_RUN) as early,
        ):
            late.sample(LONG_RUN - in_turns)
            work = f"A save in the first and the last {in_turns} trials of {LONG_RUN}"
            yield _in_turns(work, early, late)
        with (
            empty.group(PEOPLE_IN_TURNS, in_turns) as light,
            full.group(PEOPLE_IN_TURNS, in_turns) as heavy,
        ):
            yield _in_turns(f"A save with none and {stored:,} stored", light, heavy)


def _beside_otree(site: Site, people: int) -> Figure:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        ours.append(site.rate(people))
        if peer_otree.PROGRAM:
            theirs.append(_otree_rate(people))
    work, our_rate = f"Saving trials, {people} participants", _median(ours)
    if not theirs:
        return Figure(work, str(our_rate), peer_otree.NOT_MEASURED, None, "10")
    peer = f"{peer_otree.name()}: {_median(theirs)}"
    return Figure(work, str(our_rate), peer, our_rate.per_s / _median(theirs).per_s, "10")


def _median(rates: list[Rate]) -> Rate:
    return Rate(median(rate.per_s for rate in rates), median(rate.cpu_ms for rate in rates))


def _otree_rate(people: int) -> Rate:
    with (
        peer_otree.otree_server() as server,
        closing(Group(server, peer_otree.otree_samplers(server, people))) as group,
    ):
        return group.sample(OTREE_TRIALS // people)


def _in_turns(work: str, first: Group, second: Group) -> Figure:
    costs: dict[Group, list[float]] = {first: [], second: []}
    for turn in range(TURNS):
        for group in (second, first) if turn % 2 else (first, second):
            costs[group].append(group.sample(TRIALS_PER_TURN).cpu_ms)
    more = [b - a for a, b in zip(costs[first], costs[second], strict=True)]
    means = " and ".join(f"{mean(found):.2f}" for found in costs.values())
    difference = f"{mean(more):+.2f}, standard error {stdev(more) / TURNS**0.5:.2f}"
    return Figure(work, f"{means} ms CPU; difference {difference}", target="the same")


if __name__ == "__main__":
    report(run())
