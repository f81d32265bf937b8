"""Contingency judgements: the models compared by Bott, Kellen and Klauer (2020)."""

from trialtree.analysis.contingency.fitting import ModelFits, fit
from trialtree.analysis.contingency.judgements import JUDGEMENT_COLUMNS, judgement_table
from trialtree.analysis.contingency.marginal import (
    corpus_alphas,
    joint_model,
    marginal_draws,
    marginal_means,
    marginal_model,
    single_cell_model,
)
from trialtree.analysis.contingency.posterior import Posterior
from trialtree.analysis.contingency.regression import dependency_regression
from trialtree.analysis.contingency.succession import (
    PointEstimates,
    carnap,
    carnap_means,
    rule_of_succession,
)
from trialtree.analysis.contingency.tables import describe
from trialtree.analysis.two_by_two import delta_p, heuristic_sign, phi

__all__ = [
    "JUDGEMENT_COLUMNS",
    "ModelFits",
    "PointEstimates",
    "Posterior",
    "carnap",
    "carnap_means",
    "corpus_alphas",
    "delta_p",
    "dependency_regression",
    "describe",
    "fit",
    "heuristic_sign",
    "joint_model",
    "judgement_table",
    "marginal_draws",
    "marginal_means",
    "marginal_model",
    "phi",
    "rule_of_succession",
    "single_cell_model",
]
