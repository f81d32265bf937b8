"""For functions.py: a call of each public function, on the studies in the folder given.

A function that takes arrays gets 100 values for each participant, and one that takes a single
table gets as many observations as the study has participants.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from simulated_studies import FILES, SIZES

from trialtree.analysis import (
    anova,
    choices,
    contingency,
    files,
    glmm,
    hierarchical,
    mpt,
    power,
    qods,
    source_memory,
)
from trialtree.analysis.choices.descriptives import describe_choices
from trialtree.analysis.exports import analysed_trials, read_export_table

Call = partial[Any]
TOWN_GUESSING = ("gp_town", "gn_town")
DESIGN = source_memory.Design(empty=[("desirable", "YA"), ("undesirable", "XB")])


def _as_they_are(*methods: Callable[[], object]) -> list[Call]:
    return [partial(method) for method in methods]


def _people(folder: Path) -> int:
    return len(read_export_table(folder / "cards", "runs"))


def _model_and_counts(folder: Path) -> tuple[mpt.Model, pd.DataFrame]:
    return mpt.read_model(folder / FILES["MODEL"]), read_export_table(folder / "memory", "mpt")


def _qods(folder: Path) -> Iterator[Call]:
    trials, generator = analysed_trials(folder / "cards"), np.random.default_rng(1)
    table = qods.qods_table(trials)
    p, q = np.sort(generator.uniform(0.01, 0.99, (2, 100 * _people(folder))), axis=0)
    rates = qods.selection_tendency(p, q)
    for of_trials in (
        *(qods.analyse_study, qods.evaluated_probabilities, qods.preference_ranks, qods.qods_table),
        *(qods.rule_belief_anova, qods.strategy_indices, qods.strategy_membership),
    ):
        yield partial(of_trials, trials)
    for of_table in (
        *(qods.calibrate, qods.compare_cards, qods.compare_groups),
        *(qods.fit, qods.independence_test),
    ):
        yield partial(of_table, table)
    for of_probabilities in (
        *(qods.information, qods.scaled_information, qods.selection_tendency),
        *(qods.ods_information, qods.ods_scaled_information),
    ):
        yield partial(of_probabilities, p, q)
    yield partial(qods.predict, 0.2, 0.25)
    yield partial(qods.estimate, generator.binomial(45, rates), 45)
    yield partial(qods.pattern_probabilities, rates, like=table[list(qods.PATTERNS)].sum())
    shares = qods.pattern_probabilities(qods.selection_tendency(0.2, 0.25))
    yield partial(qods.difference_test, generator.multinomial(_people(folder) // 3, shares, 3))
    for result in (qods.predict(0.2, 0.25), qods.calibrate(table), qods.fit(table, resamples=0)):
        yield partial(result.plot)


def _contingency(folder: Path) -> Iterator[Call]:
    trials, people = analysed_trials(folder / "market"), _people(folder)
    judgements = contingency.judgement_table(trials)
    table = np.array([9, 3, 3, 1]) * (people // 16)
    tables = 1 + np.random.default_rng(1).multinomial(44, table / table.sum(), 100 * people)
    yield partial(contingency.judgement_table, trials)
    for of_rows in (contingency.describe, contingency.fit, contingency.dependency_regression):
        yield partial(of_rows, judgements)
    for of_tables in (
        *(contingency.delta_p, contingency.phi, contingency.heuristic_sign),
        *(contingency.marginal_means, contingency.marginal_draws),
    ):
        yield partial(of_tables, tables)
    yield partial(contingency.carnap_means, tables, 2.0)
    yield partial(contingency.corpus_alphas, len(tables))
    yield partial(contingency.joint_model, table)
    yield partial(contingency.marginal_model, table)
    yield partial(contingency.rule_of_succession, table, forgetting=0.2)
    yield partial(contingency.carnap, table, 4.0, estimator="median", forgetting=0.2)
    yield partial(contingency.single_cell_model, people // 2, people)
    posterior = contingency.marginal_model(table)
    yield from _as_they_are(posterior.sample, posterior.plot, contingency.fit(judgements).plot)


def _mpt(folder: Path) -> Iterator[Call]:
    (model, table), path = _model_and_counts(folder), folder / FILES["MODEL"]
    hypothesis, values = "=".join(TOWN_GUESSING), dict.fromkeys(model.parameters, 0.6)
    values[TOWN_GUESSING[0]] = 0.55
    yield partial(mpt.read_model, path)
    yield partial(mpt.parse_model, path.read_text())
    yield partial(mpt.read_restrictions, hypothesis.encode(), name="restrictions")
    yield partial(mpt.read_counts, folder / FILES["MPT"], model)
    yield partial(mpt.check_identifiability, model)
    for of_counts in (
        *(mpt.count_matrix, mpt.to_mdt, mpt.fit),
        *(mpt.fit_individuals, mpt.heterogeneity_test),
    ):
        yield partial(of_counts, model, table)
    yield partial(mpt.fit_groups, model, table, "condition")
    yield partial(mpt.join_groups, model, table, "condition")
    yield partial(mpt.maximise, model, mpt.count_matrix(model, table))
    yield partial(mpt.simulate, model, values, 12, participants=len(table), probit_sd=0.5)
    yield partial(mpt.a_priori_power, model, hypothesis, values, 12)
    yield partial(mpt.post_hoc_power, model, hypothesis, values, 12, participants=len(table))
    full, restricted = (mpt.fit(one, table) for one in (model, model.restrict(hypothesis)))
    yield partial(mpt.bootstrap, full, kind="participants")
    yield partial(mpt.likelihood_ratio_test, full, restricted, samples=1000)
    yield partial(mpt.model_selection, {"full": full, "restricted": restricted})
    each = mpt.fit_individuals(model, table)
    yield from _as_they_are(model.plot, full.plot, full.plot_fit, each.plot, each.plot_fit)


def _hierarchical(folder: Path) -> Iterator[Call]:
    """Short fits of a small model, with two sources: hierarchical.py measures the sampler."""
    design, people = source_memory.Design(towns=False), _people(folder)
    model, covariates = source_memory.default_model(design), source_memory.covariate_columns(design)
    values, generator = dict.fromkeys(model.parameters, 0.6), np.random.default_rng(1)
    table = mpt.simulate(model, values, 16, participants=people, probit_sd=0.5).assign(
        run_id=range(people),
        condition=np.resize(["one", "other"], people),
        **{name: generator.normal(size=people) for name in covariates},
    )
    short = hierarchical.Sampling(chains=2, warmup=60, max_draws=100, min_ess=1e6)
    covariate = next(iter(covariates))
    predict = [f"gp ~ {covariate} + condition"]
    fitting = partial(hierarchical.fit_latent_trait, model, table, predict=predict, sampling=short)
    if len(table) <= SIZES[0]:
        yield fitting
        yield partial(hierarchical.fit_beta_mpt, model, table, sampling=short)
        validating = partial(
            hierarchical.validate_covariates, model, table, [covariate], sampling=short
        )
        yield validating
        yield partial(validating().plot)
        yield partial(
            hierarchical.validate_source_memory, model, table, columns=[covariate], sampling=short
        )
    fit, prior = fitting(), partial(hierarchical.prior_predictive, model, table, predict=predict)
    yield prior
    yield partial(fit.differences, [("gp", "gn")])
    yield partial(fit.minus, fit)
    yield partial(hierarchical.compare_loo, dict.fromkeys("ab", fit.loo()))
    yield from _as_they_are(fit.bayes_factors, fit.check, fit.loo, fit.to_arviz, fit.individuals)
    yield from _as_they_are(fit.correlations, fit.group_medians, fit.group_differences)
    yield from _as_they_are(fit.plot, fit.check().plot, prior().plot)


def _glmm(folder: Path) -> Iterator[Call]:
    table = read_export_table(folder / "market", "choices").dropna(subset="chose_x1")
    full, null = (f"chose_x1 ~ sampling {sign} context + (context || id)" for sign in "*+")
    yield partial(glmm.fit_glmm, table, full)
    yield partial(glmm.likelihood_ratio_test, table, full, null)
    yield partial(glmm.fit_glmm(table, full).plot)


def _anova(folder: Path) -> Iterator[Call]:
    scores = source_memory.trait_scores(analysed_trials(folder / "memory"), DESIGN)
    layout: dict[str, Any] = {
        "participant": "run_id",
        "between": ["condition"],
        "within": ["town", "group"],
    }
    yield partial(anova.mixed_anova, scores, "score", **layout)
    yield partial(anova.bayesian_anova, scores, "score", **layout)
    yield partial(anova.paired_t_test, scores["score"][::4], scores["score"][1::4])
    classical = anova.mixed_anova(scores, "score", **layout)
    yield partial(classical.follow_up, "town", ["group"], "tukey")
    yield partial(classical.plot)


def _choices(folder: Path) -> Iterator[Call]:
    trials = analysed_trials(folder / "market")
    yield partial(choices.choice_table, trials)
    yield partial(describe_choices, trials)
    yield partial(next(iter(describe_choices(trials).results.values())).plot)


def _source_memory(folder: Path) -> Iterator[Call]:
    trials = analysed_trials(folder / "memory")
    for of_design in (
        *(source_memory.covariate_columns, source_memory.mpt_columns),
        *(source_memory.default_model, source_memory.unrestricted_model),
    ):
        yield partial(of_design, DESIGN)
    yield partial(source_memory.frequency_estimates, trials)
    yield partial(source_memory.mpt_table, trials, DESIGN)
    yield partial(source_memory.trait_scores, trials, DESIGN)


def _power(folder: Path) -> Iterator[Call]:
    (model, table), generator = _model_and_counts(folder), np.random.default_rng(1)
    counts, people = mpt.count_matrix(model, table), len(table)
    # An effect that needs about as many participants as the study has.
    pools = [generator.normal(mean, 1, 100_000) for mean in (0, 5.6 / people**0.5)]
    scenario = power.Scenario(power.choice_test(pools), {"one": 1, "other": 1})
    curve = partial(power.power_curve, scenario, max_participants=20 * people)
    yield curve
    yield partial(curve().plot)
    yield partial(power.choice_test, pools)
    yield partial(power.guessing_test, model, [counts], [TOWN_GUESSING])
    yield partial(power.selection_test, qods.pattern_probabilities([[0.8, 0.1, 0.6, 0.2]] * 2))
    yield partial(power.welch_p_values, [generator.choice(pool, (1000, people)) for pool in pools])
    studies, start = generator.choice(counts, (200, people)), np.full(len(model.parameters), 0.5)
    yield partial(power.robust_p_values, model, studies, [TOWN_GUESSING], start)


def _files(folder: Path) -> Iterator[Call]:
    yield partial(files.read_table, folder / FILES["CHOICES"])
    yield partial(files.read_text, folder / FILES["MPT"])


CASES: dict[str, Callable[[Path], Iterator[Call]]] = {
    cases.__name__.lstrip("_"): cases
    for cases in (
        *(_qods, _contingency, _mpt, _hierarchical, _glmm),
        *(_anova, _choices, _source_memory, _power, _files),
    )
}
