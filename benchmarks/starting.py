"""How soon the command and the server answer. This needs an idle machine."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, Timing, median_of, report, timed
from servers import our_server, trialtree

REPEATS = 5


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        data = Path(name)
        helps = [timed(lambda: trialtree(data, "--help")) for _ in range(REPEATS)]
        yield Figure("`--help`", str(median_of(helps)), target="under 0.3 s")
        first, *later = (_start(data) for _ in range(1 + REPEATS))
    yield Figure("`serve` to its first answer", str(median_of(later)), target="under 2 s")
    yield Figure("the same when it also creates the database", str(first), target="under 2 s")


def _start(data: Path) -> Timing:
    with our_server(data) as server:
        family = [server.process, *server.process.children(recursive=True)]
        return Timing(sum(sum(process.cpu_times()[:2]) for process in family), server.start_s)


if __name__ == "__main__":
    report(run())
