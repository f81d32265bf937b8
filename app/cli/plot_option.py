"""`--plot FILE`, for commands whose result can draw itself."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from trialtree.analysis.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _check_path(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuses before the analysis starts, and never takes a data file for the figure's."""
    if path and path.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise click.BadParameter(f"{path} must end in .png, .pdf or .svg.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"the folder {path.parent} does not exist.")
    return path


plot_option = click.option(
    "--plot",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_check_path,
    help="Save a figure as .png, .pdf or .svg.",
)


def save_figure(draw: Callable[[], Figure], path: Path | None) -> None:
    if path:
        try:
            draw().savefig(path, dpi=300)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from error
