"""Equations 2 to 11 of Bott and Meiser (2020), and our model of the partial-feedback study."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from trialtree.analysis.choices.design import pooling_notes, within_runs
from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate, require_columns
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.glmm import GlmmFit, fit_glmm
from trialtree.analysis.glmm.formula import parse_formula, without_columns
from trialtree.analysis.results import Progress
from trialtree.analysis.sections import Sections, run_sections

PARTIAL_FEEDBACK = "partial-feedback"


@dataclass(frozen=True)
class Equation:
    formula: str
    procedure: str | None
    """The sampling procedure of the experiment that it belongs to."""


EQUATIONS = {
    "2": Equation("chose_x1 ~ context*trial + (context*trial || id)", "predetermined"),
    "3": Equation("sampled_x1 ~ context*prevX*prevY + (1 | id)", "by_option"),
    "4": Equation("chose_x1 ~ sampling*context*trial + (trial || id)", "by_option"),
    "5": Equation("chose_x1 ~ context*relX1*trial + (1 | id)", "by_option"),
    "6": Equation("sampled_c1 ~ prevC*prevY + (1 | id)", "by_context"),
    "7": Equation("chose_x1 ~ sampling*context*trial + (context*trial || id)", "by_context"),
    "8": Equation("chose_x1 ~ relC1*context*trial + (context + trial || id)", "by_context"),
    "9": Equation(
        "sampled ~ 0 + indC + indC:(prevC*prevY) + indX + indX:(prevX*prevY + context)"
        " + (0 + indC + indX | id)",
        "by_context_and_option",
    ),
    "10": Equation("chose_x1 ~ sampling*context*trial + (context || id)", "by_context_and_option"),
    "11": Equation(
        "chose_x1 ~ 0 + indC1 + indC2 + indC1:relC1X1 + indC2:relC2X1 + (0 + indC1 + indC2 | id)",
        "by_context_and_option",
    ),
    PARTIAL_FEEDBACK: Equation("chose_x1 ~ feedback*hint*context + (context || id)", None),
}

# Experiment 2 gave each participant one context. People differ widely in the effect of context, so
# where they meet both, its tests need a random slope. These take those of equations 7 and 8.
_WITH_BOTH_CONTEXTS = {
    "4": EQUATIONS["7"].formula,
    "5": "chose_x1 ~ context*relX1*trial + (context + trial || id)",
}

# A study may lack any of these contrasts, such as one with no predetermined condition.
_DESIGN_FACTORS = ("sampling", "feedback", "hint", "context", "trial")


def equations_for(choices: pd.DataFrame) -> list[str]:
    """The names of the equations that belong to the design seen in the `choices` table."""
    require_columns(choices, ["run_id", "procedure", "feedback", "hint", "context"])
    if choices.empty:
        raise InputError(f"{locate(choices)} has no choices to analyse.")
    if choices["feedback"].nunique() > 1 or choices["hint"].nunique() > 1:
        return [PARTIAL_FEEDBACK]
    sampled = set(choices["procedure"].unique()) - {"predetermined"}
    if sampled:
        return [name for name, equation in EQUATIONS.items() if equation.procedure in sampled]
    # With one context a run, context can have no random slope.
    return ["2"] if within_runs(choices, ["context"]) else ["4"]


def fit_equation(choices: pd.DataFrame, name: int | str) -> GlmmFit:
    """Fit one of `EQUATIONS` to the rows of the `choices` table that it is about."""
    if not (equation := EQUATIONS.get(str(name))):
        raise InputError(f"There is no equation {quoted(name)}. There are {', '.join(EQUATIONS)}.")
    formula = parse_formula(equation.formula)
    columns = ["run_id", "condition", "procedure", *formula.columns]
    require_columns(choices, columns)
    rows, remarks = choices[columns], []
    own = rows["procedure"].isin([equation.procedure, "predetermined"])
    if (rows["procedure"] == equation.procedure).any() and not own.all():
        remarks.append(f"Left out the runs of {listed(rows.loc[~own, 'procedure'].unique())}.")
        rows = rows[own]

    shares = [column for column in formula.columns if column.startswith("rel")]
    previous = [column for column in formula.columns if column.startswith("prev")]
    rows = rows.dropna(subset=[formula.response.column, *previous])
    if shares:
        rows = rows[rows["procedure"] != "predetermined"]
        if runs := rows.loc[rows[shares].isna().any(axis="columns"), "id"].nunique():
            remarks.append(f"Left out {runs:,} run(s) that never sampled one of the contexts.")
            rows = rows.dropna(subset=shares)
    if rows.empty:
        raise InputError(
            f"{locate(choices)} has none of the choices that equation {name} is about."
        )

    if str(name) in _WITH_BOTH_CONTEXTS and within_runs(rows, ["context"]):
        formula = parse_formula(_WITH_BOTH_CONTEXTS[str(name)])
        remarks.append("Added random slopes to the published model: runs met both contexts.")
    if "hint" in rows and rows["hint"].nunique() > 1 and rows["hint"].hasnans:
        unhinted = rows.loc[rows["hint"].isna(), "condition"].unique()
        remarks.append(f"Left out the runs of {listed(unhinted)}, which had no hint.")
        rows = rows.dropna(subset="hint")

    factors = [factor for factor in _DESIGN_FACTORS if factor in rows]
    constant = [factor for factor in factors if rows[factor].nunique() < 2]
    remarks += pooling_notes(rows, [factor for factor in factors if factor not in constant])
    if constant:
        remarks.append(
            f"Left out the terms with {', '.join(constant)}: this study lacks that contrast."
        )
    fit = fit_glmm(rows, without_columns(formula, constant) if constant else formula.text)
    return replace(fit, remarks=remarks + fit.remarks)


def fit_equations(
    choices: pd.DataFrame, names: Iterable[int | str] = (), progress: Progress | None = None
) -> Sections[GlmmFit]:
    """Fit the named equations, or those of the study's design, under titles like "Equation 9"."""
    chosen = list(names) or equations_for(choices)
    fits = {f"Equation {name}": partial(fit_equation, choices, name) for name in chosen}
    return run_sections(fits, progress)
