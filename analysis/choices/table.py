"""From the trial log to one row per choice, coded as in Bott and Meiser (2020).

A cell that an equation must not use is empty. Every fitter leaves out incomplete rows, so the
formula alone selects the right ones, here and in R.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from trialtree.analysis.errors import InputError

CHOICE_COLUMNS = {
    "run_id": "The run that made the choice.",
    "id": "The run again, under the name that the published model formulas use.",
    "condition": "The run's condition.",
    "procedure": "What the participant picked while learning: predetermined (nothing), "
    "by_option, by_context or by_context_and_option.",
    "position": "The trial's position in the run; two rows share it where both a context and an "
    "option were sampled.",
    "phase": "learning for a sample, decision for a decision.",
    "chose_x1": "In a decision, 1 if option X1 was chosen and 0 if X2 was; empty for a skip and "
    "for samples.",
    "skipped": "In a free decision, 1 if it was skipped and 0 if not; otherwise empty.",
    "sampled_c1": "Where a context was sampled, 1 for C1 and 0 for C2; otherwise empty.",
    "sampled_x1": "Where an option was sampled, 1 for X1 and 0 for X2; otherwise empty.",
    "sampled": "sampled_c1 and sampled_x1 stacked in one column; empty for decisions.",
    "sampling": "+1 if the participant sampled, -1 if the learning trials were predetermined.",
    "feedback": "+1 under partial feedback, where samples pay, and -1 where they do not.",
    "hint": "+1 after the true hint, -1 after the false hint; empty without a hint.",
    "context": "The context of this trial: +1 for C1 (mostly gains in the published table), "
    "-1 for C2.",
    "trial": "+1 for a forced decision, -1 for a free one; empty for samples.",
    "prevC": "The context of the run's previous sample: +1 for C1, -1 for C2; empty for its "
    "first sample and for decisions.",
    "prevX": "The option of the run's previous sample: +1 for X1, -1 for X2; empty for its "
    "first sample and for decisions.",
    "prevY": "The outcome of the run's previous sample: +1 for a gain, -1 for a loss; empty for "
    "its first sample and for decisions.",
    "relC1": "C1's share of the run's samples, minus .5; empty for predetermined runs.",
    "relX1": "X1's share of the run's samples, minus .5; empty for predetermined runs.",
    "relC1X1": "X1's share of the run's samples in C1, minus .5; empty if it sampled none there.",
    "relC2X1": "X1's share of the run's samples in C2, minus .5; empty if it sampled none there.",
    "indC": "1 if the row is the sampling of a context, else 0.",
    "indX": "1 if the row is the sampling of an option, else 0.",
    "indC1": "1 if the trial's context is C1, else 0.",
    "indC2": "1 if the trial's context is C2, else 0.",
}

_CODES = {
    "context": {"C1": 1, "C2": -1},
    "option": {"X1": 1, "X2": -1, "skip": 0},
    "outcome": {"gain": 1, "loss": -1},
    "trial_type": {"forced": 1, "free": -1},
    "sampling": {"predetermined": -1, "by_option": 1, "by_context": 1, "by_context_and_option": 1},
    "feedback": {"partial": 1, "free": -1},
    "hint": {"true_hint": 1, "false_hint": -1},
}

_Values = NDArray[np.float64]
"""NaN marks an empty cell."""
_Rows = NDArray[np.intp]


def choice_table(trials: pd.DataFrame) -> pd.DataFrame:
    """One row per choice in the share-trading `trials`, with the columns of `CHOICE_COLUMNS`.

    A learning trial gives a row for each thing that the participant picked in it: none, one or
    two. Give whole runs, since the shares of samples are counted within each.
    """
    source = trials.attrs.get("source", "The trials table")
    needed = ("run_id", "condition", "position", "phase", *_CODES)
    if missing := [name for name in needed if name not in trials]:
        raise InputError(
            f"{source} is not a share-trading trial log: it lacks {', '.join(missing)}."
        )
    # Until `trial` is known, each array has a value for every learning and decision trial.
    phase = _Labels(trials["phase"])
    is_learning, is_decision = phase.equals("learning"), phase.equals("decision")
    run = pd.factorize(trials["run_id"], sort=True, use_na_sentinel=False)[0]
    position = trials["position"].to_numpy(dtype=float)
    rows = np.flatnonzero(is_learning | is_decision)
    rows = rows[np.lexsort([position[rows], run[rows]])]
    run, is_decision = run[rows], is_decision[rows]
    labels = {name: _Labels(trials[name], rows) for name in _CODES}
    coded = {name: labels[name].coded(name, source) for name in _CODES}
    context, option = coded["context"], coded["option"]
    is_sample = ~is_decision & (coded["sampling"] == 1)
    picks_context = is_sample & ~labels["sampling"].equals("by_option")
    picks_option = is_sample & ~labels["sampling"].equals("by_context")

    trial, kind = np.divmod(
        np.flatnonzero(np.column_stack([picks_context, picks_option, is_decision])), 3
    )
    of_context, of_option, decided = (kind == number for number in range(3))
    is_c1, is_x1 = (context[trial] + 1) / 2, (option[trial] + 1) / 2
    skipped, trial_type = is_x1 == 0.5, coded["trial_type"][trial]
    previous = _previous_sample(run, is_sample)[trial]
    whole = {
        "position": position[rows][trial],
        "chose_x1": _only(decided & ~skipped, is_x1),
        "skipped": _only(decided & (trial_type == -1), skipped),
        "sampled_c1": _only(of_context, is_c1),
        "sampled_x1": _only(of_option, is_x1),
        "sampled": _only(~decided, np.where(of_context, is_c1, is_x1)),
        **{name: coded[name][trial] for name in ("sampling", "feedback", "hint", "context")},
        "trial": _only(decided, trial_type),
        "prevC": _only(previous >= 0, context[previous]),
        "prevX": _only(previous >= 0, option[previous]),
        "prevY": _only(previous >= 0, coded["outcome"][previous]),
        "indC": of_context,
        "indX": of_option,
        "indC1": is_c1 == 1,
        "indC2": is_c1 == 0,
    }
    sampled = {
        "relC1": _only(is_sample, context),
        "relX1": _only(is_sample, option),
        "relC1X1": _only(is_sample & (context == 1), option),
        "relC2X1": _only(is_sample & (context != 1), option),
    }
    copied = {"run_id": "run_id", "id": "run_id", "procedure": "sampling"}
    copied |= {"condition": "condition", "phase": "phase"}
    columns = {
        **{name: trials[old].array.take(rows[trial]) for name, old in copied.items()},
        **{name: _nullable_integers(values) for name, values in whole.items()},
        **{name: _share_in_run(codes, run)[trial] for name, codes in sampled.items()},
    }
    return pd.DataFrame({name: columns[name] for name in CHOICE_COLUMNS}, copy=False)


class _Labels:
    """Some rows of a column of texts, each distinct one of which is looked at only once."""

    def __init__(self, column: pd.Series, rows: _Rows | slice = slice(None)) -> None:
        index, distinct = pd.factorize(column)
        # factorize marks an empty cell with -1, which picks the last label.
        self._index, self._distinct = index[rows], [*distinct, ""]

    def equals(self, wanted: str) -> NDArray[np.bool_]:
        return np.array([label == wanted for label in self._distinct])[self._index]

    def coded(self, name: str, source: str) -> _Values:
        codes = _CODES[name]
        values = np.array([codes.get(label, np.nan) for label in self._distinct])[self._index]
        if len(unknown := self._index[np.isnan(values) & (self._index >= 0)]):
            raise InputError(
                f"{source}: column {name} holds {self._distinct[unknown[0]]!r}; "
                f"it can hold {', '.join(codes)}."
            )
        return values


def _only(kept: NDArray[np.bool_], values: _Values | NDArray[np.bool_]) -> _Values:
    return np.where(kept, values, np.nan)


def _previous_sample(run: _Rows, is_sample: NDArray[np.bool_]) -> _Rows:
    """For each sample, the one before it in its run; otherwise -1."""
    samples = np.flatnonzero(is_sample)
    earlier, later = samples[:-1], samples[1:]
    previous = np.full(len(run), -1)
    previous[later] = np.where(run[earlier] == run[later], earlier, -1)
    return previous


def _share_in_run(codes: _Values, run: _Rows) -> _Values:
    """The mean of a +1/-1 code, halved, is the share of its +1 level minus .5."""
    given = ~np.isnan(codes)
    sums, counts = np.bincount(run, np.where(given, codes, 0)), np.bincount(run, given)
    return (sums / np.where(counts > 0, counts, np.nan) / 2)[run]


def _nullable_integers(values: _Values | NDArray[np.bool_]) -> pd.arrays.IntegerArray:
    """So that a file holds 1 and not 1.0, whether or not a part of it has gaps."""
    gaps = np.isnan(values)
    return pd.arrays.IntegerArray(np.where(gaps, 0, values).astype(np.int64), gaps)
