"""What a newcomer waits for: a new lab, and nothing compiled yet."""

from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, report, timed
from reporting import PARTICIPANTS
from servers import trialtree
from simulated_studies import FILES, SIZES, STUDIES, simulated_studies


def run() -> Iterator[Figure]:
    files = [simulated_studies(SIZES[0]) / FILES[name] for name in ("MODEL", "MPT")]
    yield _first_use("the first `mpt fit`", ["mpt", "fit", *files])
    for preset in STUDIES.values():
        yield _first_use(
            f"{preset}: `study new`, `simulate` and the first `report`",
            ["study", "new", preset, "--slug", "first"],
            ["simulate", "first", "--participants", PARTICIPANTS[preset]],
            ["report", "first", "--simulated", "--out", "first.html"],
        )


def _first_use(work: str, *commands: list[object]) -> Figure:
    with TemporaryDirectory() as scratch, chdir(scratch):
        uncompiled = {"NUMBA_CACHE_DIR": str(Path(scratch, "compiled"))}
        command = partial(trialtree, Path("data"), environment=uncompiled)
        timing = timed(lambda: [command(*arguments) for arguments in commands])
    return Figure(work, str(timing), target="120 s")


if __name__ == "__main__":
    report(run())
