"""A simulated study of each paradigm with its export, made once for all the benchmarks of a run."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from servers import trialtree

SIZES = (120, 1200)
"""Participants: a usual study, and one ten times as large."""
STUDIES = {"cards": "selection", "market": "shares", "memory": "source-memory"}
FILES = {
    "QODS": "cards/data/study-cards_description-qods_data.csv",
    "CHOICES": "market/data/study-market_description-choices_data.csv",
    "MODEL": "memory/analysis/model.eqn",
    "MPT": "memory/data/study-memory_description-mpt_data.csv",
}


def simulated_studies(participants: int) -> Path:
    """A folder with the lab in `data`, and each export under its study's slug."""
    return Path(_made(participants).name)


@cache
def _made(participants: int) -> TemporaryDirectory[str]:
    scratch = TemporaryDirectory()
    data = Path(scratch.name, "data")
    for slug, preset in STUDIES.items():
        trialtree(data, "study", "new", preset, "--slug", slug)
        trialtree(data, "simulate", slug, "--participants", participants, "--seed", participants)
        trialtree(data, "export", slug, Path(scratch.name, slug), "--simulated")
    return scratch
