import math
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import optimize, stats

from support.trees import RECOGNITION, TWO_HIGH_THRESHOLD, coins, tosses
from trialtree.analysis import mpt
from trialtree.analysis.errors import InputError
from trialtree.analysis.mpt.derivatives import differentiate
from trialtree.analysis.mpt.identifiability import structure_for
from trialtree.analysis.mpt.likelihood import log_likelihood

CRITICAL = stats.chi2.isf(0.05, 1)


def test_recognition_by_hand():
    fit = mpt.fit(TWO_HIGH_THRESHOLD, RECOGNITION)
    assert fit.estimates == pytest.approx({"d": 0.6, "g": 0.25})
    assert fit.parameters()["d"]["se"] == pytest.approx(math.sqrt(0.0021 + 0.0009))
    assert (fit.g2, fit.df, fit.notes()) == (0, 0, [])
    assert math.isnan(fit.p_value)


def test_g2_and_criteria_of_two_equal_proportions():
    fit = mpt.fit(coins("a", "b").restrict("a=b"), tosses(100, a=70, b=50))
    table = stats.chi2_contingency([[70, 30], [50, 50]], correction=False, lambda_=0)
    assert (fit.g2, fit.df, fit.p_value) == pytest.approx((table.statistic, 1, table.pvalue))
    assert (fit.aic, fit.bic) == pytest.approx((fit.g2 + 2, fit.g2 + math.log(200)))
    # The integral of a binomial's root information is pi.
    assert fit.fia == pytest.approx(fit.g2 / 2 + math.log(200 * math.pi / 2) / 2)


def test_fia_of_a_multinomial_with_30_parameters():
    stops = [
        "".join(f"(1-p{j})*" for j in range(i)) + (f"p{i}" if i < 30 else "1") for i in range(31)
    ]
    model = mpt.parse_model("\n".join(f"t c{i} {branch}" for i, branch in enumerate(stops)))
    fit = mpt.fit(model, dict.fromkeys(model.categories, 10))
    # Dirichlet's integral.
    volume = 15.5 * math.log(math.pi) - math.lgamma(15.5)
    assert fit.complexity.log_volume == pytest.approx(volume, abs=0.05)


def test_an_order_halves_the_volume_in_fia():
    data = tosses(100, a=30, b=50)
    free, ordered = (mpt.fit(coins("a", "b").restrict(text), data) for text in ("", "a<b"))
    assert free.fia - ordered.fia == pytest.approx(math.log(2), abs=0.04)


@pytest.mark.parametrize("successes", [0, 1, 7, 20])
def test_the_interval_of_a_proportion(successes):
    row = mpt.fit(coins("a"), tosses(20, a=successes)).parameters()["a"]
    estimate = successes / 20

    def excess(p):
        return -2 * np.diff(stats.binom.logpmf(successes, 20, [estimate, p]))[0] - CRITICAL

    low = optimize.brentq(excess, 1e-9, estimate) if successes else 0
    high = optimize.brentq(excess, estimate, 1 - 1e-9) if successes < 20 else 1
    assert (row["estimate"], row["ci_low"], row["ci_high"]) == pytest.approx(
        (estimate, low, high), abs=1e-4
    )
    on_bound = successes in (0, 20)
    assert (math.isnan(row["se"]), row["status"] == "boundary") == (on_bound, on_bound)


@pytest.mark.parametrize("model", [TWO_HIGH_THRESHOLD, TWO_HIGH_THRESHOLD.restrict("d<g")])
def test_fixing_a_parameter_at_its_limit_costs_the_critical_value(model):
    fit = mpt.fit(model, RECOGNITION)
    for name, row in fit.parameters().items():
        for limit in (row["ci_low"], row["ci_high"]):
            held = mpt.fit(model.restrict(f"{name}={limit}"), RECOGNITION)
            assert held.g2 - fit.g2 == pytest.approx(CRITICAL, abs=0.005)


def test_a_parameter_that_the_data_never_reach_gets_no_estimate():
    fit = mpt.fit(TWO_HIGH_THRESHOLD, {"hit": 20, "miss": 0, "fa": 0, "cr": 20})
    g = fit.parameters()["g"]
    assert fit.estimates["d"] == 1
    assert (g["status"], g["ci_low"], g["ci_high"]) == ("undetermined", 0, 1)
    assert math.isnan(g["estimate"])
    assert "These data do not determine g." in fit.notes()


def test_empty_trees_cost_no_degrees_of_freedom():
    data = tosses(100, a=70, b=50) | tosses(0, c=0, d=0)
    fit = mpt.fit(coins(*"abcd").restrict("a=b=c"), data)
    assert (fit.df, fit.estimates["c"]) == (1, pytest.approx(0.6))
    assert math.isnan(fit.estimates["d"])
    assert fit.aic == pytest.approx(fit.g2 + 2)


def test_an_impossible_category_is_refused_if_observed_and_free_if_not():
    model = coins("a").restrict("a=0")
    assert mpt.fit(model, tosses(5, a=0)).df == 0
    with pytest.raises(InputError, match="'a1' was observed"):
        mpt.fit(model, tosses(5, a=1))


def test_groups_and_individuals():
    table = pd.DataFrame(
        {"id": ["x", "y", "z"], "age": ["old", "young", "old"], "a1": [1, 5, 3], "a0": [9, 5, 7]}
    )
    groups = mpt.fit_groups(coins("a"), table, "age")
    assert {f.label: f.estimates["a"] for f in groups} == pytest.approx({"old": 0.2, "young": 0.5})
    seen = []
    people = mpt.fit_individuals(coins("a"), table, progress=lambda *done: seen.append(done))
    assert people.to_frame().set_index("id")["a"].to_dict() == pytest.approx(
        {"x": 0.1, "y": 0.5, "z": 0.3}
    )
    assert seen[-1] == (3, 3)
    joint = mpt.fit(*mpt.join_groups(coins("a"), table, "age"))
    assert joint.estimates == pytest.approx({"a_old": 0.2, "a_young": 0.5})
    with pytest.raises(InputError, match="missing"):
        mpt.fit_groups(coins("a"), table.assign(age=["old", None, "old"]), "age")


def test_a_participant_without_data_gets_no_estimates():
    fits = mpt.fit_individuals(coins("a"), pd.DataFrame({"a1": [0, 1], "a0": [0, 1]}), fia=True)
    assert fits.to_frame()["a"].tolist() == pytest.approx([math.nan, 0.5], nan_ok=True)


PRODUCT = mpt.parse_model("t y a*b\nt n 1-a*b\nu c1 c\nu c0 1-c")
MIRROR = mpt.parse_model("t same a*a + (1-a)*(1-a)\nt other 2*a*(1-a)")


def test_identifiability_names_the_parameters_at_fault():
    assert mpt.check_identifiability(TWO_HIGH_THRESHOLD).identifiable
    assert mpt.check_identifiability(PRODUCT).structure.confounded == (("a", "b"),)
    assert mpt.check_identifiability(PRODUCT.restrict("a=c")).identifiable
    assert mpt.check_identifiability(MIRROR).ambiguous == ("a",)
    assert mpt.check_identifiability(MIRROR.restrict("a<.5")).identifiable
    assert mpt.check_identifiability(TWO_HIGH_THRESHOLD, empty_trees=["new"]).at_fault == ("d", "g")


def test_an_unidentified_fit_reports_only_what_is_known():
    fit = mpt.fit(PRODUCT, {"y": 4000, "n": 6000, "c1": 3, "c0": 7})
    assert fit.estimates == pytest.approx({"a": math.nan, "b": math.nan, "c": 0.3}, nan_ok=True)
    a = fit.parameters()["a"]
    assert (a["ci_low"], a["ci_high"]) == pytest.approx((0.39, 1), abs=0.001)
    assert (fit.df, math.isnan(fit.fia)) == (0, True)
    assert fit.notes()[0].startswith("Not identifiable: a, b")
    assert math.isnan(mpt.fit(MIRROR, {"same": 68, "other": 32}).estimates["a"])


@st.composite
def random_trees(draw):
    """EQN lines of a few binary trees whose nodes reuse parameters and whose leaves merge."""
    generator = np.random.default_rng(draw(st.integers(0, 2**32)))
    names, lines = list("abcde"[: generator.integers(2, 6)]), []

    def grow(tree, path):
        if len(path) == 3 or (path and generator.random() < 0.3):
            lines.append(f"{tree} {tree}{generator.integers(5)} {'*'.join(path)}")
            return
        name = generator.choice([n for n in names if n not in "".join(path)] or names)
        grow(tree, [*path, name])
        grow(tree, [*path, f"(1-{name})"])

    for tree in "TUVW"[: generator.integers(2, 5)]:
        grow(tree, [])
    model = mpt.parse_model("\n".join(lines))
    return model, lines, generator.uniform(0.15, 0.85, len(model.parameters)), generator


@given(random_trees())
def test_interior_parameters_are_recovered(case):
    model, _, truth, _ = case
    counts = np.round(1e9 * model.probabilities(truth))
    assume(mpt.check_identifiability(model).identifiable)
    fit = mpt.fit(model, dict(zip(model.categories, counts, strict=True)), fia=False)
    assert list(fit.estimates.values()) == pytest.approx(truth, abs=1e-4)


@given(random_trees())
def test_the_order_of_lines_and_columns_changes_nothing(case):
    model, lines, truth, generator = case
    table = mpt.simulate(model, dict(zip(model.parameters, truth, strict=True)), 200)
    assume(not structure_for(model, np.ones(len(model.categories))).confounded)
    shuffled = mpt.parse_model("\n".join(generator.permutation(lines)))
    first = mpt.fit(model, table, fia=False)
    second = mpt.fit(shuffled, table[generator.permutation(table.columns)], fia=False)
    assert (second.g2, second.df) == pytest.approx((first.g2, first.df), abs=1e-7)
    for name, row in first.parameters().items():
        assert second.parameters()[name] == pytest.approx(row, abs=1e-4, nan_ok=True)


@given(random_trees())
def test_derivatives_against_finite_differences(case):
    model, _, theta, generator = case
    counts = generator.integers(0, 9, (1, len(model.categories))).astype(float)
    steps = 1e-6 * np.eye(len(theta))

    def slopes(function):
        return np.array([function(theta + h) - function(theta - h) for h in steps]) / 2e-6

    def loglik(at):
        return counts[0] @ np.log(model.probabilities(at))

    column = theta[:, None].copy()
    value, gradient = log_likelihood(model.circuit, column, 1 - column, counts.T.copy())
    assert value == pytest.approx(loglik(theta))
    assert gradient[:, 0] == pytest.approx(slopes(loglik), abs=1e-5)
    jacobian, _, information = differentiate(model.circuit, theta[None], counts)
    assert pytest.approx(slopes(model.probabilities), abs=1e-7) == jacobian[0].T
    hessian = slopes(lambda at: differentiate(model.circuit, at[None], counts)[1][0])
    assert -information[0] == pytest.approx(hessian, abs=1e-4)


def test_many_individual_fits_keep_their_order_and_can_be_cancelled():
    coin, heads = mpt.parse_model("t yes p\nt no (1-p)"), np.arange(1, 200)
    table = pd.DataFrame({"yes": heads, "no": 200 - heads})
    fits = mpt.fit_individuals(coin, table)
    assert [fit.estimates["p"] for fit in fits] == pytest.approx(heads / 200)

    def cancel(done, total):
        if done > 40:
            raise TimeoutError

    threads = threading.active_count()
    with pytest.raises(TimeoutError):
        mpt.fit_individuals(coin, table, progress=cancel)
    assert threading.active_count() <= threads
