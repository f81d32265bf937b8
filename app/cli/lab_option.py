"""The --data option of every command that uses the database."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from trialtree.app.lab import Lab

_FOLDER_KEY = "trialtree.data"


def _remember(context: click.Context, option: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta[_FOLDER_KEY] = folder


data_option = click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember,
    expose_value=False,
    help="The data folder.  [default: TRIALTREE_DATA, else your user data folder]",
)


def data_folder() -> Path:
    """From --data, which may stand before or after the command's name."""
    from platformdirs import user_data_path

    given = click.get_current_context().meta.get(_FOLDER_KEY) or os.environ.get("TRIALTREE_DATA")
    return Path(given) if given else user_data_path("trialtree", appauthor=False)


def open_lab() -> Lab:
    """Stays open until the command ends."""
    from trialtree.app.lab import Lab, database_url

    lab = Lab(database_url(data_folder()))
    click.get_current_context().with_resource(closing(lab.database))
    return lab
