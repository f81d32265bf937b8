"""Hattori's (2002) strategy indices and groups, and the `qods` table, from a trial log."""

import numpy as np
import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.qods.cards import CARDS, PATTERNS, SELECTED

QODS_COLUMNS = ("condition", "task", "subgroup", "n", *CARDS, *PATTERNS)
ESTIMATES = ("prob_p", "prob_q", "prob_rule", "prob_p_given_q")
RATINGS = ("probability", "certainty", "converse")


def phase_rows(trials: pd.DataFrame, phase: str, columns: list[str]) -> pd.DataFrame:
    """One phase's rows. A phase that never occurs need not have its columns."""
    wanted = ["run_id", "condition", *columns]
    in_phase = trials["phase"] == phase if "phase" in trials else None
    needed = wanted if in_phase is not None and in_phase.any() else []
    missing = [column for column in ("phase", *needed) if column not in trials]
    if missing or in_phase is None:
        raise InputError(f"The trial table lacks these columns: {', '.join(missing)}.")
    rows = trials.loc[in_phase, trials.columns.intersection(wanted)].reindex(columns=wanted)
    return rows.assign(condition=rows["condition"].fillna("").astype(str))


def card_answers(
    trials: pd.DataFrame, phase: str, prefix: str, allowed: tuple[int, ...]
) -> pd.DataFrame:
    """One row per run and task, with one checked answer per card under the card's name."""
    columns = [f"{prefix}_{card}" for card in CARDS]
    rows = phase_rows(trials, phase, ["task", *columns])
    answers = rows[columns].apply(pd.to_numeric, errors="coerce").astype(float)
    wrong = ~answers.isin(allowed).all(axis=1).to_numpy() | rows["task"].isna().to_numpy()
    choices = ", ".join(map(str, allowed))
    _refuse(rows[wrong], f"a {phase} needs a task, and one of {choices} for each card")
    _refuse(rows[rows.duplicated(["run_id", "task"])], f"there are two {phase}s for one task")
    numbers = {card: answers[name].astype(int) for card, name in zip(CARDS, columns, strict=True)}
    return rows.drop(columns=columns).assign(task=rows["task"].astype(str), **numbers)


def _item_answers(
    trials: pd.DataFrame, phase: str, items: tuple[str, ...], low: int, high: int
) -> pd.DataFrame:
    rows = phase_rows(trials, phase, ["item", "value"]).dropna(subset="value")
    rows = rows[rows["item"].isin(items)]
    values = pd.to_numeric(rows["value"], errors="coerce").astype(float)
    _refuse(rows[~values.between(low, high)], f"each {phase} must be from {low} to {high}")
    _refuse(rows[rows.duplicated(["run_id", "item"])], f"one item has two {phase}s")
    wide = rows.assign(value=values).pivot(index="run_id", columns="item", values="value")
    return wide.reindex(columns=list(items)).astype(float)


def _refuse(wrong: pd.DataFrame, cause: str) -> None:
    if len(wrong):
        raise InputError(f"Run {wrong['run_id'].iloc[0]} of the trial table: {cause}.")


def strategy_indices(trials: pd.DataFrame) -> pd.DataFrame:
    """One row per run that made a selection: its percentages, ratings, indices and groups.

    `pi` is the probability rating and `bi` is v = P(p | rule, q). `di` is |P(q) - 100 P(p) / v|,
    and is empty where v = 0. `pc` is 1 where PI >= 4. `cc` is 1 where BI and DI are at most the
    medians of all the runs given, P(p) <= 50 and P(q) >= 50. Both are empty for a run that lacks
    the answers they rest on.
    """
    runs = phase_rows(trials, "selection", []).drop_duplicates("run_id").set_index("run_id")
    estimates = _item_answers(trials, "estimate", ESTIMATES, 0, 100).reindex(runs.index)
    ratings = _item_answers(trials, "rating", RATINGS, 1, 5).reindex(runs.index)
    prob_p, prob_q, bi = estimates["prob_p"], estimates["prob_q"], estimates["prob_p_given_q"]
    pi = ratings["probability"]
    # Rounded, so that two equal deviations fall on the same side of the median.
    di = (prob_q - 100 * prob_p / bi.where(bi > 0)).abs().round(9)
    consistent = _at_most_median(bi) & _at_most_median(di) & (prob_p <= 50) & (prob_q >= 50)
    indices = pd.concat([runs, estimates, ratings[["certainty", "converse"]]], axis=1).assign(
        pi=pi,
        bi=bi,
        di=di,
        pc=(pi >= 4).astype(float).where(pi.notna()),
        cc=consistent.astype(float).where(prob_p.notna() & prob_q.notna() & bi.notna()),
    )
    return indices.rename_axis(index="run_id", columns=None).reset_index()


def _at_most_median(index: pd.Series[float]) -> pd.Series[bool]:
    return index <= index.dropna().median()


def qods_table(trials: pd.DataFrame) -> pd.DataFrame:
    """Card and pattern counts by condition, task and subgroup (all, PC, non-PC, CC, non-CC).

    Give it all the runs to be analysed at once: the CC group rests on their pooled medians.
    A subgroup without members has no row.
    """
    chosen = card_answers(trials, "selection", "selected", (0, 1))
    if chosen.empty:
        types = dict.fromkeys(QODS_COLUMNS, "int64") | dict.fromkeys(QODS_COLUMNS[:3], "str")
        return pd.DataFrame(columns=list(QODS_COLUMNS)).astype(types)
    groups = strategy_indices(trials).set_index("run_id")[["pc", "cc"]].reindex(chosen["run_id"])
    pc, cc = groups.to_numpy().T
    members = {
        "all": np.ones(len(chosen), dtype=bool),
        "PC": pc == 1,
        "non-PC": pc == 0,
        "CC": cc == 1,
        "non-CC": cc == 0,
    }
    # The story comes first, as it does for the participant.
    cells = chosen.assign(later=chosen["task"] != "story").groupby(["condition", "later", "task"])
    labels = cells.size().index.to_frame(index=False)[["condition", "task"]]
    slot = cells.ngroup().to_numpy() * 16 + chosen[list(CARDS)].to_numpy() @ [8, 4, 2, 1]
    tallies = [np.bincount(slot[mask], minlength=16 * len(labels)) for mask in members.values()]
    patterns = np.stack([tally.reshape(-1, 16) for tally in tallies], axis=1).reshape(-1, 16)
    counts = np.column_stack([patterns.sum(axis=1), patterns @ SELECTED, patterns])
    table = labels.merge(pd.DataFrame({"subgroup": list(members)}), how="cross").join(
        pd.DataFrame(counts, columns=list(QODS_COLUMNS[3:]))
    )
    return table[table["n"] > 0].reset_index(drop=True)
