"""Results go to standard output and progress to standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from trialtree.analysis.results import Progress, Result

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed_option = click.option(
    "--seed", type=click.IntRange(0), default=1, show_default=True, help="Seed of the random draws."
)


def print_result(result: Result, as_json: bool) -> None:
    import orjson

    # orjson writes NaN as null, where the standard library would write invalid JSON.
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    click.echo(orjson.dumps(result.to_dict(), option=options) if as_json else str(result))


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    from rich import console, progress

    errors = console.Console(stderr=True)
    with progress.Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
