"""Timing and reporting that every benchmark shares.

A benchmark module defines ``run() -> Iterable[Figure]`` and ends with ``report(run())``.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median


@dataclass(frozen=True)
class Timing:
    cpu_s: float
    wall_s: float

    def __str__(self) -> str:
        return f"{self.cpu_s:.3g} s CPU, {self.wall_s:.3g} s wall"

    def times(self, factor: float) -> Timing:
        return Timing(self.cpu_s * factor, self.wall_s * factor)


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    peer: str = ""
    """The peer's name and figure, "NAME: not measured" if it is missing, empty if there is none."""
    ratio: float | None = None
    """How many times better we are."""
    target: str = ""


def timed(work: Callable[[], object]) -> Timing:
    """CPU time includes every thread, and child processes that have ended."""
    cpu_before, wall_before = _cpu_s(), time.perf_counter()
    work()
    return Timing(_cpu_s() - cpu_before, time.perf_counter() - wall_before)


def alternate(
    ours: Callable[[], Timing], peer: Callable[[int], Timing], rounds: int
) -> tuple[Timing, Timing]:
    """Each side's mean. Ours runs before and after each of the peer's numbered rounds."""
    our_times, their_times = [ours()], []
    for number in range(rounds):
        their_times.append(peer(number))
        our_times.append(ours())
    return mean_of(our_times), mean_of(their_times)


def mean_of(timings: Sequence[Timing]) -> Timing:
    return Timing(fmean(one.cpu_s for one in timings), fmean(one.wall_s for one in timings))


def median_of(timings: Sequence[Timing]) -> Timing:
    return Timing(median(one.cpu_s for one in timings), median(one.wall_s for one in timings))


def _cpu_s() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def report(figures: Iterable[Figure]) -> None:
    print("| Work | trialtree | Peer | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for figure in figures:
        ratio = "" if figure.ratio is None else f"{figure.ratio:,.1f}"
        cells = (figure.work, figure.ours, figure.peer, ratio, figure.target)
        print(f"| {' | '.join(cells)} |", flush=True)
