"""From a formula and a table to the model's matrices, coded and named as R's model.matrix does."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.factors import complete_rows, factor_codes, predictor_values
from trialtree.analysis.files.checks import (
    count_column,
    is_meant_as_numbers,
    locate,
    numeric_column,
    require_columns,
)
from trialtree.analysis.files.messages import listed, quoted
from trialtree.analysis.glmm.formula import Formula, Response, Terms, Variable

Floats = NDArray[np.float64]

INTERCEPT = "(Intercept)"
MAX_FIXED_EFFECTS = 300
MAX_RANDOM_EFFECTS = 20


@dataclass(frozen=True)
class Matrix:
    names: list[str]
    values: Floats


@dataclass(frozen=True)
class Design:
    successes: Floats
    trials: Floats
    fixed: Matrix
    random: list[Matrix]
    groups: NDArray[np.intp]
    group_names: list[str]
    notes: list[str]


def build_design(data: pd.DataFrame, formula: Formula, factors: Collection[str]) -> Design:
    require_columns(data, factors)
    rows, notes = complete_rows(data, formula.columns)
    successes, trials = _outcome(rows, formula.response, notes)
    variables = {v for part in (formula.fixed, *formula.random) for t in part.terms for v in t}
    coded = {v: _code(rows, v, v.column in factors) for v in sorted(variables, key=str)}
    fixed = _model_matrix(formula.fixed, coded, len(rows), MAX_FIXED_EFFECTS)
    random = [_model_matrix(part, coded, len(rows), MAX_RANDOM_EFFECTS) for part in formula.random]
    if not fixed.names:
        raise InputError("The formula has no fixed effects. Keep the intercept or add a predictor.")
    if sum(len(block.names) for block in random) > MAX_RANDOM_EFFECTS:
        raise InputError(f"A model can have at most {MAX_RANDOM_EFFECTS} random effects.")
    if formula.grouping is None:
        return Design(successes, trials, fixed, [], np.zeros(len(rows), np.intp), [], notes)
    groups, names = factor_codes(rows[formula.grouping])
    if len(names) < 2 or np.bincount(groups, trials).max() < 2:
        raise InputError(
            f"{locate(rows, column=formula.grouping)}: random effects need at least two groups, "
            f"and repeated trials within them. There are {trials.sum():,.0f} trials in "
            f"{len(names):,} group{'s' * (len(names) != 1)}."
        )
    return Design(successes, trials, fixed, random, groups, names, notes)


def _outcome(rows: pd.DataFrame, response: Response, notes: list[str]) -> tuple[Floats, Floats]:
    column = response.column
    if response.other is not None:
        successes, other = (count_column(rows, name) for name in (column, response.other))
        trials = other if response.other_is_total else successes + other
        for row in rows.index[(trials < successes) | (trials == 0)]:
            raise InputError(f"{locate(rows, row)}: no trials, or more successes than trials.")
        return successes.astype(float), trials.astype(float)
    if pd.api.types.is_any_real_numeric_dtype(rows[column]):
        values = numeric_column(rows, column)
        if (neither := (values != 0) & (values != 1)).any():
            first = int(neither.argmax())
            raise InputError(
                f"{locate(rows, rows.index[first], column)}: {values[first]:g} is not 0 or 1. Only "
                "logistic models are supported; for counts write cbind(successes, failures)."
            )
        return values, np.ones(len(rows))
    codes, levels = factor_codes(rows[column])
    if len(levels) != 2:
        raise InputError(
            f"{locate(rows, column=column)}: an outcome has two values, not {listed(levels)}."
        )
    notes.append(f"The model is of the probability that {column} is {quoted(levels[1])}.")
    return codes.astype(float), np.ones(len(rows))


@dataclass(frozen=True)
class _Factor:
    codes: NDArray[np.intp]
    levels: list[str]


def _code(rows: pd.DataFrame, variable: Variable, is_factor: bool) -> Floats | _Factor:
    column, place = variable.column, locate(rows, column=variable.column)
    plain = not variable.function and variable.power == 1
    is_factor = is_factor or not is_meant_as_numbers(rows, column)
    if variable.function == "factor" or (plain and is_factor):
        factor = _Factor(*factor_codes(rows[column]))
        if len(factor.levels) < 2:
            raise InputError(f"{place} is always {quoted(factor.levels[0])}, so it has no effect.")
        return factor
    values = predictor_values(rows, column)
    with np.errstate(all="ignore"):
        match variable.function:
            case "scale":
                values = (values - values.mean()) / values.std(ddof=min(1, len(values) - 1))
            case "log":
                values = np.log(values)
            case "sqrt":
                values = np.sqrt(values)
        values = values**variable.power
    for row in rows.index[~np.isfinite(values)]:
        raise InputError(f"{locate(rows, row, column)}: {variable.label} is undefined.")
    return values


def _model_matrix(
    part: Terms, coded: dict[Variable, Floats | _Factor], rows: int, limit: int
) -> Matrix:
    """Treatment contrasts by the rule of Chambers and Hastie (1992).

    A factor loses its first level if the rest of its term is already in the model. Without an
    intercept, the first factor keeps all its levels.
    """
    columns = [(INTERCEPT, np.ones(rows))] if part.intercept else []
    spans_intercept = part.intercept
    for index, term in enumerate(part.terms):
        product = [("", np.ones(rows))]
        for variable in term:
            values, rest = coded[variable], set(term) - {variable}
            if isinstance(values, _Factor):
                contrasts = not rest or any(rest <= set(earlier) for earlier in part.terms[:index])
                levels = list(enumerate(values.levels))[int(contrasts and spans_intercept) :]
                spans_intercept = True
                _check_size(len(columns) + len(product) * len(levels), limit, variable)
                own = [(variable.label + level, 1.0 * (values.codes == i)) for i, level in levels]
            else:
                _check_size(len(columns) + len(product), limit, variable)
                own = [(variable.label, values)]
            product = [
                (f"{left}:{right}" if left else right, first * second)
                for right, second in own
                for left, first in product
            ]
        columns.extend(product)
    matrix = np.array([values for _, values in columns]).reshape(-1, rows).T
    return Matrix([name for name, _ in columns], matrix)


def _check_size(columns: int, limit: int, variable: Variable) -> None:
    if columns > limit:
        raise InputError(
            f"With {variable.label} the model has too many effects: at most {MAX_FIXED_EFFECTS} "
            f"can be fixed and {MAX_RANDOM_EFFECTS} random."
        )
