"""`trialtree glmm`: logistic mixed models."""

from pathlib import Path

import click

from trialtree.app.cli.designs_option import (
    EXPORT_ONE_DESIGN,
    designs_option,
    refuse_pooled_designs,
)
from trialtree.app.cli.output import json_option, print_result, progress_bar
from trialtree.app.cli.plot_option import plot_option, save_figure


@click.command()
@click.argument("data", type=click.Path(exists=True, path_type=Path))
@click.argument("formula", required=False)
@click.option(
    "--factor",
    "factors",
    multiple=True,
    metavar="COLUMN",
    help="Treat this column of numbers as a factor. Repeatable.",
)
@click.option(
    "--compare", metavar="FORMULA", help="Test against this nested model by likelihood ratio."
)
@click.option(
    "--equation",
    "equations",
    multiple=True,
    metavar="NAME",
    help="Fit this ready-made model: 2 to 11, or partial-feedback. Repeatable.",
)
@click.option(
    "--describe",
    is_flag=True,
    help="Print an export's samples, win-stay and lose-shift rates, choices, skips and estimates.",
)
@designs_option
@plot_option
@json_option
def glmm(
    data: Path,
    formula: str | None,
    factors: tuple[str, ...],
    compare: str | None,
    equations: tuple[str, ...],
    describe: bool,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Fit a logistic mixed model.

    DATA is a table, or the export folder of a share-trading study. FORMULA is written as for
    lme4: "y ~ a*b + (1 + a || id)". Without one, the published equations for the study's design
    are fitted to its choices table.
    """
    if bool(formula) + bool(equations) + describe > 1:
        raise click.UsageError("Give one of FORMULA, --equation and --describe.")
    if (factors or compare or plot) and not formula:
        raise click.UsageError("--factor, --compare and --plot need a FORMULA.")
    if describe and not data.is_dir():
        raise click.UsageError("--describe needs the whole export folder as DATA.")

    from trialtree.analysis.exports import (
        analysed_trials,
        pooled_design_notes,
        read_export_table,
        read_manifest,
    )
    from trialtree.analysis.files import read_table
    from trialtree.analysis.files.checks import require_distinct_labels
    from trialtree.analysis.sections import Prefaced

    preface = read_manifest(data)["notes"] if data.is_dir() else []
    if describe:
        from trialtree.analysis.choices.descriptives import describe_choices

        print_result(Prefaced(preface, describe_choices(analysed_trials(data))), as_json)
        return

    from trialtree.analysis.choices.equations import fit_equations
    from trialtree.analysis.glmm import fit_glmm, likelihood_ratio_test
    from trialtree.analysis.glmm.formula import parse_formula

    parsed = [parse_formula(text) for text in (formula, compare) if text]
    columns = [column for model in parsed for column in model.columns]
    if data.is_dir():
        table = read_export_table(data, "choices")
    else:
        # Ids are text, or 1.1 and 1.10 would be one participant.
        ids = [model.grouping for model in parsed if model.grouping]
        table = read_table(data, text_columns=ids, expected=columns)
        require_distinct_labels(table, columns)
    if formula:
        refuse_pooled_designs(table, columns, "Add condition to the formula")
        preface += pooled_design_notes(table, columns)
    if formula and compare:
        test = likelihood_ratio_test(table, formula, compare, factors=factors)
        print_result(Prefaced(preface, test), as_json)
        save_figure(test.full.plot, plot)
    elif formula:
        fit = fit_glmm(table, formula, factors=factors)
        print_result(Prefaced(preface, fit), as_json)
        save_figure(fit.plot, plot)
    elif "procedure" not in table:
        raise click.UsageError(f"{data} is not an export's choices table, so it needs a FORMULA.")
    else:
        refuse_pooled_designs(table, [], EXPORT_ONE_DESIGN)
        with progress_bar("Fitting") as progress:
            fits = fit_equations(table, equations, progress)
        print_result(Prefaced(preface, fits), as_json)
