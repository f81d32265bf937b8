"""From the trial log to response frequencies, trait scores and frequency estimates."""

from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate
from trialtree.analysis.source_memory.design import NEW, VALENCES, Design, category_name

_MEASURES = {"trait": "trait score", "frequency": "estimated share of undesirable statements"}
# Each contrast: its weights on the sources, and its description.
_WITH_TOWNS = {
    "x_minus_y": (
        {"XA": 0.5, "XB": 0.5, "YA": -0.5, "YB": -0.5},
        "Town X minus Town Y, averaged over the groups",
    ),
    "a_minus_b_in_x": ({"XA": 1.0, "XB": -1.0}, "Group A minus Group B in Town X"),
    "a_minus_b_in_y": ({"YA": 1.0, "YB": -1.0}, "Group A minus Group B in Town Y"),
}
_WITHOUT_TOWNS = {"a_minus_b": ({"A": 1.0, "B": -1.0}, "Group A minus Group B")}


def mpt_columns(design: Design) -> dict[str, str]:
    """The columns of ``mpt_table`` in order, each with a sentence for the codebook."""
    columns = {"run_id": "The run.", "condition": "The run's condition."}
    for valence, source, answer in product(VALENCES, design.answers, design.answers):
        items = (
            f"new {valence} statements"
            if source == NEW
            else f"{valence} statements about {_source_label(source)}"
        )
        response = "called new" if answer == NEW else f"attributed to {_source_label(answer)}"
        empty = " (always 0: the design has none)" if (valence, source) in design.empty else ""
        columns[category_name(valence, source, answer)] = f"Number of {items} {response}{empty}."
    return columns | covariate_columns(design)


def covariate_columns(design: Design) -> dict[str, str]:
    return {
        f"{measure}_{contrast}": f"Difference in the {what}: {between}; empty if one is missing."
        for measure, what in _MEASURES.items()
        for contrast, (_, between) in _contrasts(design).items()
    }


def mpt_table(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """One row a run: the count of every answer in every tree, and the covariates."""
    runs = trials[["run_id", "condition"]].drop_duplicates("run_id").sort_values("run_id")
    run_ids = pd.Index(runs["run_id"])
    names = [category_name(*cell) for cell in product(VALENCES, design.answers, design.answers)]
    counts = pd.DataFrame(_response_counts(trials, run_ids, design), columns=names)
    covariates = {}
    for measure, scores in (
        ("trait", trait_scores(trials, design)),
        ("frequency", frequency_estimates(trials)),
    ):
        by_source = np.full((len(run_ids), len(design.sources)), np.nan)
        source = _source_codes(scores, "town", "group", design)
        by_source[run_ids.get_indexer(pd.Index(scores["run_id"])), source] = scores["score"]
        for contrast, (weights, _) in _contrasts(design).items():
            used = [design.sources.index(name) for name in weights]
            covariates[f"{measure}_{contrast}"] = by_source[:, used] @ np.array([*weights.values()])
    return pd.concat([runs.reset_index(drop=True), counts, pd.DataFrame(covariates)], axis=1)


def trait_scores(trials: pd.DataFrame, design: Design) -> pd.DataFrame:
    """run_id, condition, town, group and ``score``: the mean rating, negative traits reversed."""
    rows = _phase(trials, "trait", "valence", "value")
    rating = rows["value"].astype(float)
    positive = _codes(rows, "valence", list(VALENCES)) == 0
    return _mean_by_source(rows, rating.where(positive, design.highest_rating - rating))


def frequency_estimates(trials: pd.DataFrame) -> pd.DataFrame:
    """run_id, condition, town, group and ``score``: the estimated share that was undesirable."""
    rows = _phase(trials, "frequency", "statements", "value")
    statements = rows["statements"].astype(float)
    return _mean_by_source(rows, rows["value"].astype(float) / statements.where(statements > 0))


def _contrasts(design: Design) -> dict[str, tuple[dict[str, float], str]]:
    return _WITH_TOWNS if design.towns else _WITHOUT_TOWNS


def _source_label(source: str) -> str:
    return f"Group {source[-1]}" + (f" in Town {source[0]}" if len(source) == 2 else "")


def _phase(trials: pd.DataFrame, phase: str, *columns: str) -> pd.DataFrame:
    wanted = ["run_id", "condition", "town", "group", *columns]
    return trials.loc[trials["phase"] == phase, wanted]


def _mean_by_source(rows: pd.DataFrame, score: pd.Series[float]) -> pd.DataFrame:
    keys = ["run_id", "condition", "town", "group"]
    scored = rows[keys].assign(score=score)
    return scored.groupby(keys, dropna=False, observed=True)["score"].mean().reset_index()


def _response_counts(
    trials: pd.DataFrame, run_ids: pd.Index[int], design: Design
) -> NDArray[np.intp]:
    answer_columns = ("answered_old", "answered_town", "answered_group")
    rows = _phase(trials, "test", "valence", "old", *answer_columns)
    kinds = len(design.answers)
    cell = run_ids.get_indexer(pd.Index(rows["run_id"])) * len(VALENCES)
    cell += _codes(rows, "valence", list(VALENCES))
    for old, town, group in (("old", "town", "group"), answer_columns):
        is_old = _codes(rows.astype({old: float}), old, [0.0, 1.0]) == 1
        kind = np.full(len(rows), design.answers.index(NEW))
        kind[is_old] = _source_codes(rows.loc[is_old, ["run_id", town, group]], town, group, design)
        cell = cell * kinds + kind
    width = len(VALENCES) * kinds**2
    return np.bincount(cell, minlength=len(run_ids) * width).reshape(len(run_ids), width)


def _source_codes(rows: pd.DataFrame, town: str, group: str, design: Design) -> NDArray[np.intp]:
    codes = _codes(rows, group, ["A", "B"])
    if design.towns:
        return codes + 2 * _codes(rows, town, ["X", "Y"])
    if rows[town].isin(["X", "Y"]).any():
        raise InputError(f"{locate(rows)} has towns, but the design has none")
    return codes


def _codes(rows: pd.DataFrame, column: str, levels: list[str] | list[float]) -> NDArray[np.intp]:
    """Each row's level. A row that fits none is refused, since it would go uncounted."""
    codes = np.full(len(rows), -1, dtype=np.intp)
    for code, level in enumerate(levels):
        codes[rows[column].isin([level]).to_numpy()] = code
    if (codes < 0).any():
        row = rows.iloc[int(codes.argmin())]
        raise InputError(
            f"{locate(rows)}, run {row['run_id']}: {column} is {row[column]}, "
            f"but must be {' or '.join(map(str, levels))}"
        )
    return codes
