"""The R side of a benchmark: one process, which waits between its rounds (see peer.R)."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from measure import Timing


class PeerInR:
    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        assert process.stdin and process.stdout
        self._requests, self._replies = process.stdin, process.stdout
        self.folder = folder
        self.answers: list[dict[str, Any]] = []
        self._name = self._replies.readline().strip()  # Sent once it has warmed up.

    def __str__(self) -> str:
        return self._name

    def timed(self, table: pd.DataFrame, *arguments: object) -> Timing:
        """Has the script's `fit` run on the table. Its `summarise` is added to `answers`."""
        table.to_csv(path := self.folder / "data.csv", index=False)
        print(json.dumps([path, *arguments], default=str), file=self._requests, flush=True)
        self.answers.append(answer := json.loads(self._replies.readline()))
        return Timing(answer["cpu_s"], answer["wall_s"])


@contextmanager
def peer_in_r(script: str, package: str) -> Iterator[PeerInR | None]:
    """None where R or the package is missing."""
    check = f"quit(status = !all(c('{package}', 'jsonlite') %in% .packages(TRUE)))"
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", check]).returncode:
        yield None
        return
    here, pipe = Path(__file__).parent, subprocess.PIPE
    command = ["Rscript", str(here / "peer.R"), str(here / script), package]
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process,
    ):
        yield PeerInR(process, Path(folder))
