"""Each preset's report as a whole command, at the published sample size and at ten times that.

Name presets to time only those.
"""

import sys
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, report, timed
from servers import trialtree

from trialtree.app.studies.definition import presets

# The published sample sizes, where there are any.
PARTICIPANTS = {
    "selection": 133,
    "selection-explication": 82,
    "selection-negations": 120,
    "shares": 76,
    "shares-predetermined": 43,
    "shares-by-option": 128,
    "shares-by-context": 76,
    "shares-partial-feedback": 120,
    "source-memory": 130,
    "source-memory-two-groups": 60,
}


def _reports(names: Iterable[str], factor: int) -> Iterator[Figure]:
    with TemporaryDirectory() as scratch:
        command, page = partial(trialtree, Path(scratch, "data")), Path(scratch, "report.html")
        for preset in names:
            participants = factor * PARTICIPANTS[preset]
            command("study", "new", preset, "--slug", preset)
            command("simulate", preset, "--participants", participants)
            timing = timed(partial(command, "report", preset, "--simulated", "--out", page))
            size = f"{page.stat().st_size / 1000:,.0f} kB"
            yield Figure(f"{preset}, {participants:,} participants", f"{timing}; {size}")


def run(names: Sequence[str] = ()) -> Iterator[Figure]:
    for preset in sorted(presets().keys() - PARTICIPANTS.keys()):
        yield Figure(preset, "**no timing case**")
    for factor in (1, 10):
        yield from _reports(names or PARTICIPANTS, factor)


if __name__ == "__main__":
    report(run(sys.argv[1:]))
