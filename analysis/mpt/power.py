"""Power of the likelihood-ratio test, from the noncentral chi-square distribution.

The noncentrality is the G2 of the restricted model on the exact predictions of the true values
(Erdfelder, Faul & Buchner 2005; Moshagen 2010).
"""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from trialtree.analysis.errors import InputError
from trialtree.analysis.mpt.estimation import maximise
from trialtree.analysis.mpt.identifiability import structure_for
from trialtree.analysis.mpt.model import Model
from trialtree.analysis.mpt.restrictions import parse_restrictions
from trialtree.analysis.mpt.simulation import Trials, check_samples, free_values, tree_trials
from trialtree.analysis.results import Result


@dataclass(frozen=True, repr=False)
class Power(Result):
    power: float
    participants: int
    observations: int
    alpha: float
    df: int
    critical_value: float
    noncentrality: float
    effect_size_w: float

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([asdict(self)])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"notes": self.notes()}

    def notes(self) -> list[str]:
        return ["This treats participants as alike. Where they differ, more are needed."]


def post_hoc_power(
    model: Model,
    hypothesis: str,
    values: Mapping[str, float],
    trials: Trials,
    *,
    participants: int = 1,
    alpha: float = 0.05,
) -> Power:
    """The chance of rejecting ``hypothesis`` (such as ``a=b``) when ``values`` are true."""
    check_samples(participants, "participants")
    return _Effect.of(model, hypothesis, values, trials, alpha).power_with(participants)


def a_priori_power(
    model: Model,
    hypothesis: str,
    values: Mapping[str, float],
    trials: Trials,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
) -> Power:
    """The fewest participants, each with these ``trials``, who give at least this power."""
    from scipy.special import chndtrinc

    effect = _Effect.of(model, hypothesis, values, trials, alpha)
    if not alpha < power < 1:
        raise InputError(f"the power must lie between alpha and 1, not {power}")
    if effect.noncentrality < 1e-12 * effect.observations:
        raise InputError("these values agree with the hypothesis, so no sample is large enough")
    needed = float(chndtrinc(effect.critical_value, effect.df, 1 - power))
    return effect.power_with(math.ceil(needed / effect.noncentrality))


@dataclass(frozen=True)
class _Effect:
    """What one participant contributes."""

    observations: int
    noncentrality: float
    df: int
    alpha: float
    critical_value: float

    @classmethod
    def of(
        cls,
        model: Model,
        hypothesis: str,
        values: Mapping[str, float],
        trials: Trials,
        alpha: float,
    ) -> _Effect:
        from scipy.special import chdtri

        if not 0 < alpha < 1:
            raise InputError(f"alpha must lie between 0 and 1, not {alpha}")
        restrictions = parse_restrictions(hypothesis)
        restricted, totals = model.restrict(*restrictions), tree_trials(model, trials)
        expected = model.probabilities(free_values(model, values)) * totals[model.tree_of]
        df = structure_for(restricted, expected).df - structure_for(model, expected).df
        if df < 1 or any(one.ordered for one in restrictions):
            raise InputError("the hypothesis must consist of equalities that remove a parameter")
        scale = 1e6 / totals.sum()
        g2 = float(maximise(restricted, scale * expected).g2[0] / scale)
        return cls(int(totals.sum()), g2, df, alpha, float(chdtri(df, alpha)))

    def power_with(self, participants: int) -> Power:
        from scipy.special import chndtr

        noncentrality = participants * self.noncentrality
        return Power(
            power=1 - float(chndtr(self.critical_value, self.df, min(noncentrality, 1e6))),
            participants=participants,
            observations=participants * self.observations,
            alpha=self.alpha,
            df=self.df,
            critical_value=self.critical_value,
            noncentrality=noncentrality,
            effect_size_w=math.sqrt(self.noncentrality / self.observations),
        )
