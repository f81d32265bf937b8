"""`trialtree anova`: mixed ANOVAs, classical and Bayesian."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from trialtree.app.cli.designs_option import (
    EXPORT_ONE_DESIGN,
    designs_option,
    refuse_pooled_designs,
)
from trialtree.app.cli.output import json_option, print_result, progress_bar, seed_option
from trialtree.app.cli.plot_option import plot_option, save_figure

if TYPE_CHECKING:
    from trialtree.analysis.anova.follow_up import Adjustment
    from trialtree.analysis.results import Result


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.option("--dv", metavar="COLUMN", help="The dependent variable.")
@click.option("--id", "participant", metavar="COLUMN", help="Identifies participants.")
@click.option("--between", multiple=True, metavar="COLUMN", help="A between factor. Repeatable.")
@click.option("--within", multiple=True, metavar="COLUMN", help="A within factor. Repeatable.")
@click.option(
    "--observed",
    multiple=True,
    metavar="COLUMN",
    help="A factor that was measured, not manipulated; it changes ges. Repeatable.",
)
@click.option(
    "--follow-up",
    "follow_ups",
    multiple=True,
    metavar='"A|B,C"',
    help="Compare the levels of A in pairs; with a bar, at each level of B and C. Repeatable.",
)
@click.option(
    "--adjust",
    type=click.Choice(["holm", "tukey"]),
    default="holm",
    show_default=True,
    help="The correction of follow-ups.",
)
@click.option("--means", is_flag=True, help="Add the cell means.")
@click.option("--bayes", is_flag=True, help="Add Bayes factors and inclusion probabilities.")
@click.option(
    "--draws", type=int, default=20_000, show_default=True, help="Monte-Carlo draws per model."
)
@seed_option
@designs_option
@plot_option
@json_option
def anova(
    data: Path,
    dv: str | None,
    participant: str | None,
    between: tuple[str, ...],
    within: tuple[str, ...],
    observed: tuple[str, ...],
    follow_ups: tuple[str, ...],
    adjust: Adjustment,
    means: bool,
    bayes: bool,
    draws: int,
    seed: int,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Run a mixed ANOVA, classical or Bayesian.

    DATA is a table with one value a row. Or it is the export folder of a share-trading or
    source-memory study, which gets the published tests of its skips, estimates or ratings.
    """
    from trialtree.analysis.exports import pooled_design_notes, read_manifest
    from trialtree.analysis.sections import Prefaced

    if data.is_dir():
        design = (dv, participant, between, within, observed)
        if any((*design, follow_ups, means, plot, adjust != "holm")):
            raise click.UsageError("An export gets its ready-made tests. Give a table for others.")
        tests = _published_tests(data, bayes, draws, seed)
        print_result(Prefaced(read_manifest(data)["notes"], tests), as_json)
        return
    if dv is None:
        raise click.UsageError("Name the dependent variable with --dv.")

    from trialtree.analysis.anova import bayesian_anova, mixed_anova
    from trialtree.analysis.anova.summary import AnovaSummary
    from trialtree.analysis.files import read_table
    from trialtree.analysis.files.checks import require_distinct_labels

    ids = [participant] if participant else []
    table = read_table(data, text_columns=ids, expected=[dv, *between, *within])
    require_distinct_labels(table, [*ids, *between, *within])
    refuse_pooled_designs(table, [*between, *within], "Add --between condition")
    classical = mixed_anova(
        table, dv, participant=participant, between=between, within=within, observed=observed
    )
    pairs = []
    for factor, _, by in (request.partition("|") for request in follow_ups):
        splits = [name.strip() for name in by.split(",") if name.strip()]
        pairs.append(classical.follow_up(factor.strip(), splits, adjust))
    bayesian = None
    if bayes:
        with progress_bar("Comparing models") as progress:
            bayesian = bayesian_anova(
                table,
                dv,
                participant=participant,
                between=between,
                within=within,
                draws=draws,
                seed=seed,
                progress=progress,
            )
    preface = pooled_design_notes(table, [*between, *within])
    print_result(Prefaced(preface, AnovaSummary(classical, pairs, bayesian, means)), as_json)
    save_figure(classical.plot, plot)


def _published_tests(folder: Path, bayes: bool, draws: int, seed: int) -> Result:
    from trialtree.analysis.anova.ratings import compare_ratings
    from trialtree.analysis.choices.judgements import compare_skips_and_estimates
    from trialtree.analysis.exports import analysed_trials

    trials = analysed_trials(folder)
    if "statements" in trials:
        with progress_bar("Comparing models") as progress:
            return compare_ratings(trials, draws=draws, seed=seed, progress=progress)
    if "trial_type" not in trials:
        raise click.UsageError(f"{folder} has no share decisions and no source-memory ratings.")
    if bayes:
        raise click.UsageError("The ready-made tests of skips and estimates are not Bayesian.")
    refuse_pooled_designs(trials, [], EXPORT_ONE_DESIGN)
    return compare_skips_and_estimates(trials)
