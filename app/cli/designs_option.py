"""The --pool-designs option: a condition whose design was changed counts as several."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import click

from trialtree.analysis.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_ALLOWED_KEY = "trialtree.pool_designs"
EXPORT_ONE_DESIGN = "Export the versions of one design"


def _remember(context: click.Context, option: click.Parameter, allowed: bool) -> None:
    context.meta[_ALLOWED_KEY] = allowed


designs_option = click.option(
    "--pool-designs",
    is_flag=True,
    callback=_remember,
    expose_value=False,
    help='Allow pooling the designs of one condition, such as "a (v1)" and "a (v3)".',
)


def refuse_pooled_designs(
    table: pd.DataFrame, kept_apart: Collection[str | None], remedy: str
) -> None:
    """Unless the analysis keeps the column `condition` apart, or the user has allowed it."""
    from trialtree.analysis.exports import pooled_designs
    from trialtree.analysis.files.checks import locate
    from trialtree.analysis.files.messages import listed

    pooled = pooled_designs(table, [name.casefold() for name in kept_apart if name])
    if pooled and not click.get_current_context().meta[_ALLOWED_KEY]:
        raise InputError(
            f"{locate(table)}: the design changed during the study, and this analysis does not "
            f"keep {listed(pooled)} apart. {remedy}, or give --pool-designs."
        )
