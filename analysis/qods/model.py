"""What QODS (Hattori 2002) and ODS (Oaksford & Chater 1994) predict from P(p) and P(q).

Probabilities broadcast against each other, and the four cards come last in every result.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from trialtree.analysis.errors import InputError
from trialtree.analysis.qods.cards import Floats

ODS_CONSTANT = 0.1
_ROUNDING = 1e-12
# Hypotheses any more alike, or more certain, leave differences that rounding would swamp.
_LEAST = 0.001


@dataclass(frozen=True)
class Model:
    """What a fit holds fixed. Independence has the prior that the two rules leave over."""

    prior_rule: float = 0.5
    dependency: float = 1.0
    """c in P(q | p, rule) = y + c (1 - y). Below 1, the rule allows exceptions."""
    prior_opposite: float = 0.0
    """The prior of "if p then not q". Above 0, it requires P(p) + P(q) <= 1."""
    a: float = -2.43
    b: float = 9.27

    def __post_init__(self) -> None:
        if not _LEAST <= self.prior_rule <= 1 - _LEAST:
            raise InputError(
                f"The rule's prior must be from 0.001 to 0.999, not {self.prior_rule:g}: "
                "no card informs someone who is already certain."
            )
        if not 0 <= self.prior_opposite <= 1 - self.prior_rule + _ROUNDING:
            raise InputError(
                f"The opposite rule's prior must be from 0 to {1 - self.prior_rule:g}, not "
                f"{self.prior_opposite:g}: the priors cannot add up to more than 1."
            )
        if not _LEAST <= self.dependency <= 1:
            raise InputError(
                f"The dependency must be from 0.001 to 1, not {self.dependency:g}: "
                "at 0 the rule is the same hypothesis as independence."
            )
        if not (abs(self.a) <= 100 and 0 < self.b <= 200):
            raise InputError(
                "The tendency function needs an a from -100 to 100, and a b above 0 and at "
                f"most 200, not a = {self.a:g} and b = {self.b:g}."
            )

    @property
    def prior_independent(self) -> float:
        return max(0.0, 1 - self.prior_rule - self.prior_opposite)


PUBLISHED = Model()


@dataclass(frozen=True)
class Margins:
    """P(p) and P(q) with their complements, which 1 - x would lose near 1."""

    p: Floats
    not_p: Floats
    q: Floats
    not_q: Floats


def information(prob_p: ArrayLike, prob_q: ArrayLike, model: Model = PUBLISHED) -> Floats:
    """Each card's mutual information, in bits, between hypothesis and hidden face (Eq. 3)."""
    x, y = _checked(prob_p, prob_q, model)
    return np.moveaxis(_information_nats(Margins(x, 1 - x, y, 1 - y), model), 0, -1) / math.log(2)


def scaled_information(prob_p: ArrayLike, prob_q: ArrayLike, model: Model = PUBLISHED) -> Floats:
    """Each card's share of the four cards' information (Eq. 4)."""
    return _shares(information(prob_p, prob_q, model))


def selection_tendency(prob_p: ArrayLike, prob_q: ArrayLike, model: Model = PUBLISHED) -> Floats:
    """The probability that each card is selected (Eq. 7)."""
    return logistic(model.a + model.b * scaled_information(prob_p, prob_q, model))


def logistic(logits: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-logits)))


def information_shares(margins: Margins, model: Model) -> Floats:
    """Scaled information for the optimisers: unchecked, and with the cards on the first axis."""
    nats = _information_nats(margins, model)
    return np.asarray(nats / nats.sum(axis=0))


def _information_nats(margins: Margins, model: Model) -> Floats:
    # Every hypothesis is the independent table plus a covariance on the diagonal and minus it off
    # the diagonal. Working with that difference avoids cancellation where probabilities are tiny.
    x, not_x, y, not_y = margins.p, margins.not_p, margins.q, margins.not_q
    hypotheses = [(model.prior_rule, model.dependency * x * not_y)]
    if model.prior_opposite:
        hypotheses.append((model.prior_opposite, -x * y))
    mean = sum(prior * covariance for prior, covariance in hypotheses)
    departures = [(prior, covariance - mean) for prior, covariance in hypotheses]
    departures.append((model.prior_independent, -np.asarray(mean)))

    def cell(independent: Floats, sign: int) -> Floats:
        mixed = np.maximum(independent + sign * mean, 1e-300)
        scale = sign / mixed
        terms = (prior * _divergence(departure * scale) for prior, departure in departures if prior)
        return mixed * sum(terms)

    both, p_only = cell(x * y, 1), cell(x * not_y, -1)
    q_only, neither = cell(not_x * y, -1), cell(not_x * not_y, 1)
    return np.stack(
        [
            (both + p_only) / x,
            (q_only + neither) / not_x,
            (both + q_only) / y,
            (p_only + neither) / not_y,
        ]
    )


def _divergence(excess: Floats) -> Floats:
    """A cell's term of the Kullback-Leibler divergence, where it is 1 + excess times expected."""
    excess = np.maximum(excess, -1 + 2e-16)
    return np.asarray((1 + excess) * np.log1p(excess) - excess)


def ods_information(prob_p: ArrayLike, prob_q: ArrayLike, prior_rule: float = 0.5) -> Floats:
    """Each card's information, in bits, in the original ODS model.

    P(q | not-p) is the same under both hypotheses, so their P(q) differ and the visible face
    already shifts belief. As in Hattori (2002, footnote 2), the gain is counted from there.
    """
    x, y = _checked(prob_p, prob_q, Model(prior_rule=prior_rule))
    w = (y - x * prior_rule) / (1 - x * prior_rule)
    rule = np.array([[x, 0 * x], [(1 - x) * w, (1 - x) * (1 - w)]])
    independence = np.array([[x * w, x * (1 - w)], rule[1]])
    joint = np.stack([prior_rule * rule, (1 - prior_rule) * independence])
    faces = (joint[:, 0], joint[:, 1], joint[:, :, 0], joint[:, :, 1])
    return np.stack([_mutual_information(face) for face in faces], axis=-1)


def ods_scaled_information(prob_p: ArrayLike, prob_q: ArrayLike, prior_rule: float = 0.5) -> Floats:
    """ODS information plus .10, as a share of the four cards' sum. It predicts only an order."""
    return _shares(ods_information(prob_p, prob_q, prior_rule) + ODS_CONSTANT)


def _mutual_information(table: Floats) -> Floats:
    joint = table / table.sum(axis=(0, 1))
    expected = np.maximum(joint.sum(axis=0) * joint.sum(axis=1, keepdims=True), 1e-300)
    return np.asarray((expected * _divergence(joint / expected - 1)).sum(axis=(0, 1)) / math.log(2))


def _shares(bits: Floats) -> Floats:
    return np.asarray(bits / bits.sum(axis=-1, keepdims=True))


def _checked(prob_p: ArrayLike, prob_q: ArrayLike, model: Model) -> tuple[Floats, Floats]:
    x, y = np.broadcast_arrays(np.asarray(prob_p, dtype=float), np.asarray(prob_q, dtype=float))
    too_likely = (x + y > 1 + _ROUNDING) & (model.prior_opposite > 0)
    for wrong, cause in (
        (~((x > 1e-100) & (x < 1) & (y > 1e-100) & (y < 1)), "both must be above 0 and below 1"),
        (x > y + _ROUNDING, "P(p) cannot exceed P(q), since under the rule every p is a q"),
        (too_likely, "the opposite rule needs P(p) + P(q) <= 1, since under it no p is a q"),
    ):
        if wrong.any():
            raise InputError(f"P(p) = {x[wrong][0]:g} and P(q) = {y[wrong][0]:g}: {cause}.")
    return x, y
