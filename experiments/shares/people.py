"""Simulated participants who sample and decide as the published mixed models say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import exp
from random import Random
from typing import TYPE_CHECKING

from trialtree.experiments.plan import Json
from trialtree.experiments.population import Person, bounded
from trialtree.experiments.screen import Turn
from trialtree.experiments.shares.parameters import Choice, Sampler, SharesParameters, Skipping
from trialtree.experiments.shares.screens import GAIN
from trialtree.experiments.shares.settings import SharesSettings

if TYPE_CHECKING:
    from trialtree.analysis.mpt.algebra import Floats

CODES = {"C1": 1, "C2": -1, "X1": 1, "X2": -1, "forced": 1, "free": -1}


def people(settings: SharesSettings, parameters: SharesParameters, rng: Random) -> Iterator[Person]:
    while True:
        yield Trader(parameters, rng)


def choice_log_odds[Numbers: (float, "Floats")](
    choice: Choice, trial_type: str, samples: Numbers, z: Numbers
) -> Numbers:
    """For one person or for many, with their shares of samples and their z-scores."""
    trial = CODES[trial_type]
    slope = choice.samples + trial * choice.samples_forced
    return choice.preference + trial * choice.forced + slope * samples + choice.sd * z


def correlated[Numbers: (float, "Floats")](
    first: Numbers, noise: Numbers, correlation: float
) -> Numbers:
    """A z-score with this correlation to the first."""
    rest: float = (1 - correlation**2) ** 0.5
    return correlation * first + rest * noise


def beta_shapes(skipping: Skipping) -> tuple[float, float] | None:
    """Of people's chances of skipping; None if these do not vary."""
    if not skipping.consistency or skipping.share in (0, 1):
        return None
    total = 1 / skipping.consistency - 1
    return total * skipping.share, total * (1 - skipping.share)


class Trader:
    def __init__(self, parameters: SharesParameters, rng: Random) -> None:
        self._parameters, self._rng = parameters, rng
        context, option = self._pair(parameters.sampling_correlation)
        self._context_bias = parameters.context_sampling_sd * context
        self._option_bias = parameters.option_sampling_sd * option
        self._z = dict(zip(("C1", "C2"), self._pair(parameters.choice_correlation), strict=True))
        self._skip_chance = {}
        for role in self._z:
            skipping = parameters.within(role).skipping
            shapes = beta_shapes(skipping)
            self._skip_chance[role] = rng.betavariate(*shapes) if shapes else skipping.share
        self._last_sample: Turn | None = None
        self._counts: list[int] = []

    def __call__(self, turn: Turn) -> Json | None:
        match turn.block.phase:
            case "learning" if turn.block.shared["picks"]:
                return self._sample(turn)
            case "decision":
                return self._decide(turn)
            case "estimate":
                return self._estimate(turn.step["facts"])
        return None

    def samples(self, context: str) -> float:
        """The predictor of `Choice.samples`; 0 where nothing was sampled."""
        if self._last_sample is None:
            return 0.0
        # Scoring has added the last outcome to this turn's state.
        block, tally = self._last_sample.block, self._last_sample.state["tally"]
        contexts = block.secret["contexts"]
        if "option" in block.shared["picks"]:
            counts = [sum(outcomes) for outcomes in tally[contexts.index(context)]]
            first = block.secret["options"].index("X1")
        else:
            counts, first = [sum(map(sum, options)) for options in tally], contexts.index("C1")
        return counts[first] / sum(counts) - 0.5 if any(counts) else 0.0

    def _sample(self, turn: Turn) -> Json:
        parameters, shared, roles = self._parameters, turn.block.shared, turn.block.secret
        last_context, last_option, outcome = self._previous(turn)
        if 0 < shared["stop_after"] <= turn.index and self._rng.random() < parameters.stop_chance:
            return {"stop": True}
        answer = {}
        context = turn.step["show"].get("context")
        if "context" in shared["picks"]:
            log_odds = _sampling_log_odds(parameters.context_sampling, last_context, outcome)
            context = answer["context"] = self._pick(
                log_odds + self._context_bias, roles["contexts"]
            )
        if "option" in shared["picks"]:
            sampler = parameters.within(roles["contexts"][context]).option_sampling
            log_odds = _sampling_log_odds(sampler, last_option, outcome)
            answer["option"] = self._pick(log_odds + self._option_bias, roles["options"])
        return answer

    def _previous(self, turn: Turn) -> tuple[int, int, int]:
        """The codes of the last trial's context, option and outcome: the count that has risen."""
        before, self._last_sample = self._counts, turn
        self._counts = [n for options in turn.state["tally"] for pair in options for n in pair]
        for cell, count in enumerate(before):
            if self._counts[cell] > count:
                roles = turn.block.secret
                context, option = roles["contexts"][cell // 4], roles["options"][cell // 2 % 2]
                return CODES[context], CODES[option], 1 if cell % 2 == GAIN else -1
        return 0, 0, 0

    def _decide(self, turn: Turn) -> Json:
        roles, trial_type = turn.block.secret, turn.block.facts["trial_type"]
        context = roles["contexts"][turn.step["show"]["context"]]
        if trial_type == "free" and self._rng.random() < self._skip_chance[context]:
            return {"skip": True}
        choice = self._parameters.within(context).choice
        log_odds = choice_log_odds(choice, trial_type, self.samples(context), self._z[context])
        return {"option": self._pick(log_odds, roles["options"])}

    def _estimate(self, facts: Json) -> Json:
        parameters, z = self._parameters, self._rng.gauss()
        context, option = facts.get("context"), facts.get("option")
        holder = parameters.within(context) if context else parameters
        estimate = getattr(holder, f"estimate_{option.lower()}" if option else "estimate")
        if context and option:
            z = correlated(CODES[option] * self._z[context], z, parameters.estimate_correlation)
        return {"value": bounded(estimate.mean + estimate.sd * z, 0, 100)}

    def _pair(self, correlation: float) -> tuple[float, float]:
        first = self._rng.gauss()
        return first, correlated(first, self._rng.gauss(), correlation)

    def _pick(self, log_odds: float, roles: Sequence[str]) -> int:
        """The place of X1 or C1 with these log odds, and else the other of the two."""
        code = 1 if self._rng.random() * (1 + exp(-log_odds)) < 1 else -1
        return 0 if CODES[roles[0]] == code else 1


def _sampling_log_odds(sampler: Sampler, previous: int, outcome: int) -> float:
    staying = sampler.stay + sampler.win_stay * outcome
    return sampler.bias + sampler.after_gain * outcome + staying * previous
