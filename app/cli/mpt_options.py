"""The arguments and options that the `trialtree mpt` commands share."""

import functools
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from trialtree.app.cli.designs_option import designs_option, refuse_pooled_designs
from trialtree.app.cli.output import EXISTING_FILE

if TYPE_CHECKING:
    import pandas as pd

    from trialtree.analysis.mpt import Model

Command = Callable[..., None]

data_argument = click.argument("data_file", metavar="DATA", type=EXISTING_FILE)
categories_option = click.option(
    "--categories",
    metavar="A,B,...",
    default="",
    help="For a .model file: the column that belongs to each of its lines.",
)
restrict_option = click.option(
    "--restrict", multiple=True, metavar="TEXT", help='Such as "a=b", "g=0.5" or "a<b". Repeatable.'
)


def split_list(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def model_argument(command: Command) -> Command:
    """MODEL and its restrictions. The command gets ``model``."""

    @click.argument("model_file", metavar="MODEL", type=EXISTING_FILE)
    @restrict_option
    @click.option("--restrictions", type=EXISTING_FILE, help="A file with one restriction a line.")
    @categories_option
    @functools.wraps(command)
    def with_model(
        model_file: Path,
        restrict: Sequence[str],
        restrictions: Path | None,
        categories: str,
        **options: Any,
    ) -> None:
        from trialtree.analysis.mpt import read_model, read_restrictions

        in_file = read_restrictions(restrictions) if restrictions else ()
        model = read_model(model_file, [*in_file, *restrict], categories=split_list(categories))
        command(model=model, **options)

    return with_model


def model_and_data(command: Command) -> Command:
    """MODEL, DATA and the restrictions. The command gets ``model`` and ``table``."""

    @model_argument
    @data_argument
    @designs_option
    @functools.wraps(command)
    def with_data(data_file: Path, **options: Any) -> None:
        command(table=counts_to_analyse(data_file, options["model"], options), **options)

    return with_data


def counts_to_analyse(data_file: Path, model: Model, options: Mapping[str, Any]) -> pd.DataFrame:
    """`options` are the command's, which decide whether it pools a condition's designs."""
    from trialtree.analysis.mpt import read_counts
    from trialtree.analysis.mpt.data import id_column

    labels = [options["by"]] if options.get("by") else []
    table = read_counts(data_file, model, labels=labels)
    ids = options.get("id_column") or id_column(model, table)
    if ids and ids in table and table[ids].dtype.kind == "f":  # 1.1 and 1.10 are two people.
        table = read_counts(data_file, model, labels=[*labels, ids])
    if regression := next((name for name in ("predict", "control") if name in options), None):
        words = re.findall(r"\w+", " ".join(options[regression]))
        # The ready-made validation has no --covariate, and controls for the condition itself.
        if options.get("columns") != ():
            refuse_pooled_designs(table, words, f'Add --{regression} "PARAMETERS ~ condition"')
    elif not options.get("individual"):
        refuse_pooled_designs(table, [options["by"]], "Use --by condition")
    return table


def assignments(texts: Sequence[str], option: str) -> dict[str, float]:
    """Reads repeated or comma-separated NAME=NUMBER. A bare number gets the name ""."""
    numbers: dict[str, float] = {}
    for part in split_list(",".join(texts)):
        name, _, number = (side.strip() for side in part.rpartition("="))
        if name in numbers:
            raise click.BadParameter(f"{name or 'a number'} is given twice.", param_hint=option)
        try:
            numbers[name] = float(number)
        except ValueError:
            raise click.BadParameter(f"{part!r} is not NAME=NUMBER.", param_hint=option) from None
    return numbers


def one_or_each(numbers: dict[str, float], names: Sequence[str]) -> dict[str, float]:
    """Gives the bare number, if there is one, to every name that has none of its own."""
    named = {name: number for name, number in numbers.items() if name}
    return dict.fromkeys(names, numbers[""]) | named if "" in numbers else named
