"""The published figures as the parameters of a condition's simulated participants."""

from collections.abc import Sequence
from math import prod

from trialtree.experiments.plan import Json
from trialtree.experiments.shares.parameters import SharesParameters
from trialtree.experiments.shares.published import (
    COEFFICIENTS,
    CONTEXT_ESTIMATES,
    COVARIANCES,
    ESTIMATES,
    OPTION_ESTIMATES,
    SKIPS,
    VARIANCES,
)
from trialtree.experiments.shares.settings import SharesSettings

MeanAndSd = tuple[float, float]

_EXPERIMENT_OF = {"by_option": 2, "by_context": 3, "by_context_and_option": 4}
# By experiment and whether people sampled. Those who did decide by their own samples.
_CHOICE_EQUATION = {
    (1, False): "2", (2, False): "4", (2, True): "5", (3, False): "7", (3, True): "8",
    (4, False): "10", (4, True): "11",
}  # fmt: skip
# Experiment 4's contexts differ by 3.08 skips, with t = 8.79 after sampling and 3.60 without.
_MORE_SKIPS_IN_C2_AFTER_SAMPLING = 3.08 * (8.79 - 3.60) / (8.79 + 3.60)

# Assumed: the thesis gives only the direction of these effects.
_PAID_WIN_STAY = 1.5
_HINT_IN_SAMPLING = 0.2
_HINT_IN_CHOICE = {"true_hint": {1: 0.4, -1: 0.4}, "false_hint": {1: 0.75, -1: -0.15}}


def defaults(settings: SharesSettings, study: Sequence[SharesSettings]) -> SharesParameters:
    """The nearest published condition, with its effects turned to fit the condition's table."""
    experiment = _experiment(settings, study)
    equation = _CHOICE_EQUATION[experiment, bool(settings.learning.picks)]
    contexts = {role: _in_context(settings, experiment, role) for role in ("C1", "C2")}
    favoured, other = OPTION_ESTIMATES.get(experiment, OPTION_ESTIMATES[3])
    # Those who pick shares come to favour X2 in the published table, and all others X1.
    towards_x1 = _sign(settings, max(contexts, key=lambda role: _gain_rate(settings, role)))
    towards_x1 *= -1 if "option" in settings.learning.picks else 1
    content = {
        "c1": contexts["C1"],
        "c2": contexts["C2"],
        "choice_correlation": _choice_spread(equation)[2],
        **_option_estimates(favoured, other, towards_x1),
        **_sampling(settings),
    }
    return SharesParameters.model_validate(_rounded(content))


def _experiment(settings: SharesSettings, study: Sequence[SharesSettings]) -> int:
    """Predetermined learning is like that of the experiment which it is the control of."""
    if settings.learning.picks:
        return _EXPERIMENT_OF[settings.learning.sampling]
    if settings.contexts_used != "both":
        return 2
    others = {_EXPERIMENT_OF.get(other.learning.sampling) for other in study}
    return 4 if 4 in others else 3 if 3 in others else 1


def _in_context(settings: SharesSettings, experiment: int, role: str) -> Json:
    """A context of mostly gains is like the published C1, and any other like C2."""
    learning, sign = settings.learning, _sign(settings, role)
    sampled, c = bool(learning.picks), 1 if _gain_rate(settings, role) >= 0.5 else -1
    place = 0 if c == 1 else 1
    equation = _CHOICE_EQUATION[experiment, sampled]
    choice = _choice(equation, c) | {"sd": _choice_spread(equation)[place]}
    for name in ("preference", "forced"):
        choice[name] *= sign
    if learning.sampling == "by_context":
        # This predictor is C1's share, which does not turn with the shares as X1's share does.
        for name in ("samples", "samples_forced"):
            choice[name] *= sign * _better_context(settings)
    sampler = {}
    if "option" in learning.picks:
        sampler = _sampler("9" if experiment == 4 else "3", "prevX", context=c, indC=0, indX=1)
        sampler = _turned_sampler(sampler, sign, learning.feedback)
    if learning.hint != "none":
        hinted = 1 if (settings.better_option == "X1") == (learning.hint == "true_hint") else -1
        choice["preference"] += hinted * _HINT_IN_CHOICE[learning.hint][c]
        if sampler:
            sampler["bias"] += hinted * _HINT_IN_SAMPLING
    x1, x2 = ESTIMATES[experiment, sampled][2 * place : 2 * place + 2]
    return {
        "option_sampling": sampler,
        "choice": choice,
        "skipping": _skipping(experiment, sampled, place),
        "estimate": _estimate(CONTEXT_ESTIMATES.get(experiment, CONTEXT_ESTIMATES[1])[place]),
        **_option_estimates(x1, x2, sign),
    }


def _effect(equation: str, *of: str, **fixed: int) -> float:
    """The coefficient on the product of the predictors `of`, once the `fixed` ones have values."""
    total = 0.0
    for term, (estimate, _) in COEFFICIENTS[equation].items():
        names = set(term.split(":")) - {"(Intercept)"}
        if names - fixed.keys() == set(of):
            total += estimate * prod(fixed[name] for name in names & fixed.keys())
    return total


def _choice(equation: str, c: int) -> dict[str, float]:
    """`c` is the context's code. Only equations for predetermined learning have `sampling`."""
    fixed = {"context": c, "sampling": -1, "indC1": int(c == 1), "indC2": int(c == -1)}
    own = {"5": "relX1", "8": "relC1"}.get(equation, "relC1X1" if c == 1 else "relC2X1")
    return {
        "preference": _effect(equation, **fixed),
        "forced": _effect(equation, "trial", **fixed),
        "samples": _effect(equation, own, **fixed),
        "samples_forced": _effect(equation, own, "trial", **fixed),
    }


def _choice_spread(equation: str) -> tuple[float, float, float]:
    """The SDs of the preference in C1 and in C2, and their correlation."""
    if equation in COVARIANCES:
        return _correlated_spread(equation)
    intercept, context = VARIANCES[equation]["(Intercept)"], VARIANCES[equation].get("context", 0)
    variance = intercept + context
    return variance**0.5, variance**0.5, (intercept - context) / variance


def _correlated_spread(equation: str) -> tuple[float, float, float]:
    first, second = (variance**0.5 for variance in VARIANCES[equation].values())
    return first, second, COVARIANCES[equation] / (first * second)


def _sampler(equation: str, previous: str, **fixed: int) -> dict[str, float]:
    return {
        "bias": _effect(equation, **fixed),
        "stay": _effect(equation, previous, **fixed),
        "win_stay": _effect(equation, previous, "prevY", **fixed),
        "after_gain": _effect(equation, "prevY", **fixed),
    }


def _sampling(settings: SharesSettings) -> Json:
    sign, learning = _better_context(settings), settings.learning
    content: Json = {"context_sampling": {}}
    if "context" in learning.picks:
        sampler = _sampler("9" if "option" in learning.picks else "6", "prevC", indC=1, indX=0)
        content["context_sampling"] = _turned_sampler(sampler, sign, learning.feedback)
    if learning.sampling == "by_option":
        content["option_sampling_sd"] = VARIANCES["3"]["(Intercept)"] ** 0.5
    if learning.sampling == "by_context_and_option":
        context_sd, option_sd, correlation = _correlated_spread("9")
        content |= {
            "context_sampling_sd": context_sd,
            "option_sampling_sd": option_sd,
            "sampling_correlation": correlation
            * sign
            * _sign(settings, "C1" if sign > 0 else "C2"),
        }
    return content


def _turned_sampler(sampler: dict[str, float], sign: int, feedback: str) -> dict[str, float]:
    return sampler | {
        "bias": sign * sampler["bias"],
        "after_gain": sign * sampler["after_gain"],
        "win_stay": sampler["win_stay"] * (_PAID_WIN_STAY if feedback == "partial" else 1),
    }


def _skipping(experiment: int, sampled: bool, place: int) -> Json:
    """The beta-binomial distribution with the published mean and SD."""
    trials, (mean, sd) = SKIPS[experiment][0], SKIPS[experiment][1:][place]
    consistency = (sd**2 / (mean * (1 - mean / trials)) - 1) / (trials - 1)
    if (experiment, place) == (4, 1):
        mean += _MORE_SKIPS_IN_C2_AFTER_SAMPLING * (1 if sampled else -1)
    return {"share": mean / trials, "consistency": consistency}


def _estimate(published: MeanAndSd) -> Json:
    return {"mean": published[0], "sd": published[1]}


def _option_estimates(x1: MeanAndSd, x2: MeanAndSd, sign: int) -> Json:
    if not sign:
        x1 = x2 = ((x1[0] + x2[0]) / 2, (x1[1] + x2[1]) / 2)
    first, second = (x2, x1) if sign < 0 else (x1, x2)
    return {"estimate_x1": _estimate(first), "estimate_x2": _estimate(second)}


def _counts(settings: SharesSettings, role: str) -> tuple[int, int, int, int]:
    return (*settings.table.events(role, "X1"), *settings.table.events(role, "X2"))


def _gain_rate(settings: SharesSettings, role: str) -> float:
    counts = _counts(settings, role)
    return sum(counts[::2]) / max(sum(counts), 1)


def _better_context(settings: SharesSettings) -> int:
    lead = _gain_rate(settings, "C1") - _gain_rate(settings, "C2")
    return (lead > 0) - (lead < 0)


def _sign(settings: SharesSettings, role: str) -> int:
    """1 where the shares stand as in the published table, -1 where reversed, 0 where alike.

    What counts is which is truly better for those who pick shares, and else the base rates.
    """
    from trialtree.analysis.two_by_two import heuristic_sign

    counts = _counts(settings, role)
    if "option" not in settings.learning.picks:
        return int(heuristic_sign(counts))
    lead_of_x2 = counts[1] * counts[2] - counts[0] * counts[3]
    return (lead_of_x2 > 0) - (lead_of_x2 < 0)


def _rounded(content: Json) -> Json:
    # Adding 0.0 turns a negative zero into a plain one.
    return {
        name: _rounded(value) if isinstance(value, dict) else round(value, 3) + 0.0
        for name, value in content.items()
    }
