"""Participants' estimates, beside the table that each of them saw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.contingency.tables import tables_in
from trialtree.analysis.errors import InputError
from trialtree.analysis.files.checks import locate, numeric_column, require_columns
from trialtree.analysis.two_by_two import CELLS, Floats, Integers, margins

ESTIMATES = ("p_a", "p_b")
JUDGEMENT_COLUMNS = ("run_id", "condition", "context", *CELLS, *ESTIMATES)


def judgement_table(trials: pd.DataFrame) -> pd.DataFrame:
    """One row per run and context, from a share-trading or a source-memory trial log.

    The cells count that run's own learning trials. A is share X1 or Group A, and + is a gain or a
    desirable behaviour. `p_a` and `p_b` are the estimates of P(+ | A) and P(+ | B), from 0 to 1.
    """
    require_columns(trials, ["run_id", "condition", "phase"])
    learning = trials[trials["phase"] == "learning"]
    if trials.empty:
        return pd.DataFrame(columns=list(JUDGEMENT_COLUMNS))
    if "option" in learning and learning["option"].notna().any():
        require_columns(trials, ["context", "outcome", "value"])
        context, group, outcome = "context", ("option", "X1", "X2"), ("outcome", "gain", "loss")
        asked = trials[trials["phase"] == "estimate"].dropna(subset=["context", "option"])
        stated = numeric_column(asked, "value", allow_missing=True) / 100
    elif "group" in learning and learning["group"].notna().any():
        require_columns(trials, ["town", "valence", "value", "statements"])
        context, group, outcome = (
            "town",
            ("group", "A", "B"),
            ("valence", "desirable", "undesirable"),
        )
        asked = trials[trials["phase"] == "frequency"]
        out_of = numeric_column(asked, "statements")
        # The question is how many were undesirable.
        undesirable = numeric_column(asked, "value", allow_missing=True)
        stated = 1 - undesirable / np.where(out_of > 0, out_of, np.nan)
    else:
        raise InputError(
            f"{locate(trials)} has no learning trials of a share-trading or source-memory study."
        )

    def keyed(rows: pd.DataFrame) -> pd.DataFrame:
        labels = rows[["condition", context]].astype(object).fillna("").astype(str)
        return labels.set_axis(["condition", "context"], axis=1).assign(run_id=rows["run_id"])

    keys = list(JUDGEMENT_COLUMNS[:3])
    cell = 2 * _is_second(learning, *group) + _is_second(learning, *outcome)
    tallies = {name: cell == code for code, name in enumerate(CELLS)}
    seen = keyed(learning).assign(**tallies).groupby(keys).sum()
    of_b = _is_second(asked, *group)
    answers = keyed(asked).assign(
        p_a=np.where(of_b, np.nan, stated), p_b=np.where(of_b, stated, np.nan)
    )
    # Someone who never sampled a context still gave estimates for it, having seen nothing there.
    table = seen.join(answers.groupby(keys).mean(), how="outer")
    return table.fillna(dict.fromkeys(CELLS, 0)).astype(dict.fromkeys(CELLS, "int64")).reset_index()


def _is_second(rows: pd.DataFrame, column: str, first: str, second: str) -> NDArray[np.bool_]:
    for row in rows.index[~rows[column].isin([first, second])]:
        raise InputError(f"{locate(rows, row, column)} must be {first} or {second}.")
    return rows[column].isin([second]).to_numpy()


@dataclass(frozen=True)
class Judgements:
    """The checked rows that have both estimates."""

    labels: pd.DataFrame
    tables: Integers
    estimates: Floats
    incomplete: int

    @property
    def skewed(self) -> NDArray[np.bool_]:
        """Whether a row has a majority group and a frequent outcome."""
        a, b, plus, minus = margins(self.tables)
        return np.asarray((a != b) & (plus != minus))

    def oriented(self, estimates: Floats) -> Floats:
        """P(frequent outcome) in the majority and in the minority, by each row's own margins."""
        a, b, plus, minus = margins(self.tables)
        of_frequent = np.where((plus < minus)[:, None], 1 - estimates, estimates)
        return np.where((a < b)[:, None], of_frequent[:, ::-1], of_frequent)

    def units(self, columns: Sequence[str]) -> Integers:
        """Numbers the combinations of these labels from 0, in order of appearance."""
        require_columns(self.labels, columns)
        if not columns:
            return np.zeros(len(self.tables), dtype=np.int64)
        groups = self.labels.groupby(list(columns), sort=False, dropna=False)
        return np.asarray(groups.ngroup(), dtype=np.int64)

    def notes(self) -> list[str]:
        return [f"Rows left out for a missing estimate: {self.incomplete:,}."] * bool(
            self.incomplete
        )


def read_judgements(frame: pd.DataFrame) -> Judgements:
    require_columns(frame, [*CELLS, *ESTIMATES])
    tables = tables_in(frame)
    estimates = np.column_stack([numeric_column(frame, c, allow_missing=True) for c in ESTIMATES])
    for row, group in np.argwhere((estimates < 0) | (estimates > 1)):
        raise InputError(
            f"{locate(frame, frame.index[row], ESTIMATES[group])}: {estimates[row, group]:g} is "
            "not a probability from 0 to 1. Divide percentages by 100."
        )
    complete = ~np.isnan(estimates).any(axis=1)
    if not complete.any():
        raise InputError(f"{locate(frame)} has no row with both estimates, p_a and p_b.")
    labels = (
        frame.iloc[np.flatnonzero(complete)]
        .drop(columns=[*CELLS, *ESTIMATES])
        .reset_index(drop=True)
    )
    return Judgements(labels, tables[complete], estimates[complete], int((~complete).sum()))
