import json
import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from support.lme4 import assert_agrees_with_lme4
from support.reference import reference
from trialtree.analysis.errors import InputError
from trialtree.analysis.glmm import (
    RankDeficiencyError,
    SeparationError,
    fit_glmm,
    likelihood_ratio_test,
)

FIXTURES = Path(__file__).parent / "fixtures"
DATA = pd.read_csv(FIXTURES / "made_up.csv")
LME4 = {fit["formula"]: fit for fit in json.loads((FIXTURES / "lme4.json").read_text())}
SIMULATED = "y ~ a + b + ab + (1 + a + b + ab || id)"


@pytest.mark.parametrize(
    ("name", "data", "formula"),
    [
        ("cbpp", "cbpp", "cbind(incidence,size-incidence) ~ period + (1|herd)"),
        ("cbpp_null", "cbpp", "cbind(incidence,size-incidence) ~ 1 + (1|herd)"),
        ("sim_76x32", "glmm_sim_76x32", SIMULATED),
        ("sim_760x32", "glmm_sim_760x32", SIMULATED),
    ],
)
def test_reference_fits(name, data, formula):
    expected = json.loads(reference("expected/glmer.json").read_text())[name]["tight"]
    table = pd.read_csv(reference(f"data/{data}.csv"))
    fit = fit_glmm(table, formula, factors=["period"] if data == "cbpp" else [])
    assert_agrees_with_lme4(fit, expected)


@pytest.mark.parametrize("formula", LME4)
def test_coding_names_and_estimates_are_lme4s(formula):
    fit = fit_glmm(DATA, formula)
    assert_agrees_with_lme4(fit, LME4[formula])
    modes = np.atleast_1d(LME4[formula]["first_group"])
    assert fit.random_effects.loc["1"].to_numpy() == pytest.approx(modes, abs=1e-3)


def test_without_a_random_term_it_is_the_log_odds_ratio():
    table = pd.DataFrame({"x": [0, 1], "yes": [10, 30], "no": [20, 15]})
    slope = fit_glmm(table, "cbind(yes, no) ~ x").to_frame().iloc[1]
    assert slope["estimate"] == pytest.approx(math.log(4))
    assert slope["se"] == pytest.approx(math.sqrt(1 / 10 + 1 / 20 + 1 / 30 + 1 / 15), rel=1e-5)


def test_units_origin_and_row_order_do_not_matter():
    moved = DATA.assign(x=1e6 + 1e3 * DATA["x"]).sample(frac=1, random_state=1)
    fit, expected = fit_glmm(moved, "y ~ x + (x | id)"), LME4["y ~ x + (x | id)"]
    assert fit.loglik == pytest.approx(expected["logLik"], abs=1e-4)
    assert fit.coefficients["x"] * 1e3 == pytest.approx(expected["fixed"][1]["estimate"], abs=1e-4)
    assert not fit.singular


def test_identical_participants_give_a_singular_fit_that_says_so():
    table = pd.DataFrame({"id": np.repeat(range(10), 4), "y": [1, 1, 1, 0] * 10})
    fit = fit_glmm(table, "y ~ 1 + (1 | id)")
    assert fit.coefficients.iloc[0] == pytest.approx(math.log(3))
    assert fit.singular
    assert "Singular fit: zero variance for (Intercept)" in str(fit)


def test_a_text_outcome_says_which_level_is_modelled():
    fit = fit_glmm(DATA.assign(y=DATA["y"].map({0: "no", 1: "yes"})), "y ~ x + (1 | id)")
    assert_agrees_with_lme4(fit, LME4["y ~ x + (1 | id)"])
    assert fit.notes() == [
        f"Left out 2 of {len(DATA)} rows for an empty cell in x (2).",
        "The model is of the probability that y is 'yes'.",
    ]


def test_a_random_slope_of_a_between_code_is_called_unidentified():
    table = DATA.assign(side=2 * (DATA["id"] % 2) - 1)
    assert "not identified" in str(fit_glmm(table, "y ~ side + (side || id)"))
    assert "not identified" not in str(fit_glmm(table, "y ~ side + (x || id)"))


def test_participants_who_almost_never_vary_get_a_warning():
    table = DATA.assign(y=(DATA["id"] % 2).where(DATA["id"] > 1, DATA["y"]))
    assert "Near separation" in str(fit_glmm(table, "y ~ 1 + (1 | id)"))


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (DATA["y"].mask(DATA["cue"] == "cherry", 1), "without error by cuecherry, so"),
        ((DATA["x"] > 0.2).astype(int), "without error by .*x"),
        (1, "the same in every row"),
        (DATA["id"] % 2, "never varies within a level of id"),
    ],
)
def test_separation_is_named(outcome, message):
    with pytest.raises(SeparationError, match=message):
        fit_glmm(DATA.assign(y=outcome), "y ~ x + cue + (1 | id)")


def test_a_steep_slope_is_not_separation():
    x = np.array([-50, -1, -0.1, 0.1, 1, 50])
    assert fit_glmm(pd.DataFrame({"x": x, "y": [0, 0, 1, 0, 1, 1]}), "y ~ x").converged


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + size + hits + misses", "misses is a linear combination of size, hits\\."),
        ("y ~ x + one + (1 | id)", r"one is a linear combination of \(Intercept\)"),
        ("y ~ x + zero + (1 | id)", "zero is zero in every row"),
        ("y ~ x + (one | id)", "random effects are rank-deficient"),
    ],
)
def test_rank_deficiency_is_named(formula, message):
    with pytest.raises(RankDeficiencyError, match=message):
        fit_glmm(DATA.assign(one=1, zero=0), formula)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + (1 | id) + (1 | cue)", "Crossed or nested .* id and cue"),
        ("y ~ x + (1 | class/id)", "Nested grouping"),
        ("y ~ x + (1 | class:id)", "interaction of grouping factors"),
        ("y ~ poly(x, 2) + (1 | id)", r"poly\(...\) is not supported"),
        ("y ~ offset(x) + (1 | id)", r"offset\(...\) is not supported"),
        ("y ~ log(x + 1)", r"log\(...\) is not supported"),
        ("y ~ {print(1)}", r"print\(...\) is not supported"),
        ("y ~ .", "'.' is not supported"),
        ("y ~ x | id", "brackets of its own"),
        ("y ~ x * (1 | id)", "brackets of its own"),
        ("y ~ x +", "cannot be read"),
        ("y ~ (x", "cannot be read"),
        ("y ~ 2:x", "cannot be read"),
        ("y x", "an outcome, ~ and predictors"),
        ("y ~ y + x", "both sides"),
        ("y ~ 0 + (1 | id)", "no fixed effects"),
        ("y ~ x + (0 | id)", "no effects before its bar"),
        ("y ~ nowhere", "no column 'nowhere'"),
        ("y ~ log(x)", r"log\(x\) is undefined"),
        ("hits ~ x", "is not 0 or 1"),
        ("cue ~ x", "has two values"),
        ("hits/size ~ x", "is not supported"),
        ("cbind(size, hits - size) ~ x", "more successes than trials"),
        ("y ~ x + (1 | row)", "repeated trials within them"),
        ("y ~ factor(row)", "too many effects"),
        ("y ~ slip", "row 3, column 'slip': '1o' is not a number"),
        ("y ~ site", "'01' could be a label or a number"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(formula, message):
    slip = DATA["size"].astype(str).mask(DATA.index == 3, "1o")
    site = np.resize(["01", "02", "03"], len(DATA))
    with pytest.raises(InputError, match=message):
        fit_glmm(DATA.assign(row=DATA.index, slip=slip, site=site), formula)


def test_any_column_name_can_be_quoted():
    table = DATA.rename(columns={"x": "load (kg) | v1", "id": "subject no"})
    fit = fit_glmm(table, "y ~ `load (kg) | v1` + (1 | `subject no`)")
    assert fit.loglik == pytest.approx(LME4["y ~ x + (1 | id)"]["logLik"], abs=1e-4)


def test_likelihood_ratio():
    small, large = "y ~ x + (1 | id)", "y ~ x + (x | id)"
    test = likelihood_ratio_test(DATA, large, small)
    chi2 = 2 * (LME4[large]["logLik"] - LME4[small]["logLik"])
    assert (test.chi2, test.df) == pytest.approx((chi2, 2), abs=1e-3)
    assert test.p_value == pytest.approx(math.exp(-chi2 / 2), rel=1e-3)
    assert "conservative" in str(test)


def test_both_models_of_a_comparison_use_the_same_rows():
    test = likelihood_ratio_test(DATA, "y ~ 1 + (1 | id)", "y ~ x + (1 | id)")
    assert test.reduced.n == test.full.n == len(DATA) - 2


@pytest.mark.parametrize(
    "other", ["y ~ cue + (1 | id)", "y ~ x + cue + (0 + x | id)", "y ~ x + (1 | id)"]
)
def test_models_that_are_not_nested_are_not_compared(other):
    with pytest.raises(InputError, match="with terms removed"):
        likelihood_ratio_test(DATA, "y ~ x + (1 | id)", other)


def test_the_plot_labels_each_term_as_written():
    fit = fit_glmm(DATA.replace("cherry", "c$^$"), "y ~ cue + (1 | id)")
    figure = fit.plot()
    figure.draw_without_rendering()
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert labels == ["(Intercept)", "cueBerry", "cuec$^$"]
