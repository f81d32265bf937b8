"""`trialtree simulate` for each preset, as a whole command."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, report, timed
from servers import trialtree

from trialtree.app.studies.definition import presets

PARTICIPANTS = 1_000


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        command = partial(trialtree, Path(folder))
        for preset in presets():
            command("study", "new", preset, "--slug", preset)
            timing = timed(partial(command, "simulate", preset, "--participants", PARTICIPANTS))
            yield Figure(f"simulate {preset}, {PARTICIPANTS:,} runs", str(timing), target="10 s")


if __name__ == "__main__":
    report(run())
