"""Predictors of a latent-trait model, from lines such as ``a b ~ age + factor(site)``."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from trialtree.analysis.errors import InputError
from trialtree.analysis.files.messages import quoted
from trialtree.analysis.hierarchical.names import free_name
from trialtree.analysis.hierarchical.participants import Participants
from trialtree.analysis.mpt import Model
from trialtree.analysis.mpt.algebra import Floats

MAX_LEVELS = 100
Kind = Literal["as_given", "continuous", "factor", "random"]
_WRAPPERS: dict[str, Kind] = {"factor": "factor", "random": "random"}


class Prediction(NamedTuple):
    """That one column predicts one free parameter."""

    parameter: str
    column: str
    kind: Kind = "as_given"
    """As given, numbers are continuous and text is a fixed factor."""


@dataclass(frozen=True)
class Covariate:
    values: Floats

    @property
    def sd(self) -> float:
        return float(self.values.std(ddof=1))

    def standardise(self, values: Floats) -> Floats:
        return (values - float(self.values.mean())) / self.sd

    @property
    def design(self) -> Floats:
        return self.standardise(self.values)[None]


@dataclass(frozen=True)
class Factor:
    levels: list[str]
    labels: list[str]
    """Each person's level."""
    contrasts: Floats
    """Coefficients x levels."""

    @property
    def design(self) -> Floats:
        return self.contrasts[:, [self.levels.index(label) for label in self.labels]]


@dataclass(frozen=True)
class Term:
    parameter: str
    column: str
    predictor: Covariate | Factor
    coefficients: slice
    """Its place among all coefficients, which begin with one intercept a parameter."""

    @property
    def name(self) -> str:
        return f"{self.parameter}~{self.column}"


def parse_predictions(model: Model, lines: str | Iterable[str | Prediction]) -> list[Prediction]:
    """``*`` stands for all parameters. TreeBUGS's spelling, ``a b ; x y``, is read too."""
    predictions: list[Prediction] = []
    for line in [lines] if isinstance(lines, str) else lines:
        predictions += _parse(model, line) if isinstance(line, str) else [line]
    return list(dict.fromkeys(predictions))


def _parse(model: Model, line: str) -> list[Prediction]:
    left, _, right = line.partition("~" if "~" in line else ";")
    names = left.replace(",", " ").replace("+", " ").split()
    columns = [part.strip() for part in (right.split("+") if "~" in line else right.split())]
    if not (names and columns and all(columns)):
        raise InputError(f"Predictor {quoted(line)}: write it like 'a b ~ age + factor(site)'.")
    parameters = model.parameters if names == ["*"] else [free_name(model, n) for n in names]
    predictions = []
    for column in columns:
        wrapped = re.fullmatch(r"(factor|random)\((.+)\)", column)
        name, kind = (
            (wrapped[2].strip(), _WRAPPERS[wrapped[1]]) if wrapped else (column, "as_given")
        )
        predictions += [Prediction(parameter, name, kind) for parameter in parameters]
    return predictions


def build_terms(model: Model, predictions: list[Prediction], people: Participants) -> list[Term]:
    kinds: dict[str, Kind] = {}
    for _, column, kind in predictions:
        if kinds.setdefault(column, kind) != kind:
            raise InputError(f"Column {quoted(column)} is used as two kinds of predictor.")
    predictors = {column: _predictor(people, column, kind) for column, kind in kinds.items()}
    terms, start = [], len(model.parameters)
    for parameter, column, _ in predictions:
        stop = start + len(predictors[column].design)
        terms.append(Term(parameter, column, predictors[column], slice(start, stop)))
        start = stop
    return terms


def _predictor(people: Participants, column: str, kind: Kind) -> Covariate | Factor:
    labels = people.labels(column)
    levels = sorted(set(labels))
    if len(levels) < 2:
        raise InputError(
            f"Column {quoted(column)} is the same for everybody, so it predicts nothing."
        )
    if kind == "continuous":
        return Covariate(people.numbers(column))
    if kind == "as_given" and people.is_numeric(column):
        return Covariate(people.numbers_unless_labels(column))
    if len(levels) > min(MAX_LEVELS, len(labels) - 1):
        raise InputError(
            f"Column {quoted(column)} has {len(levels):,} levels for {len(labels):,} people. "
            f"A factor needs fewer levels than people, and at most {MAX_LEVELS}."
        )
    if kind == "random":
        return Factor(levels, labels, np.eye(len(levels)))
    from scipy.linalg import helmert

    # Orthonormal sum-to-zero contrasts give every level the same prior (Rouder et al. 2012).
    return Factor(levels, labels, np.asarray(helmert(len(levels)), dtype=np.float64))
