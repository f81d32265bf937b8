"""Input is checked before any sampling."""

import numpy as np
import pandas as pd
import pytest

from support.hierarchical import RECOGNITION, recognition_data
from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical import BetaPriors, Sampling, TraitPriors
from trialtree.analysis.hierarchical.names import shared_parameters
from trialtree.analysis.hierarchical.predictors import parse_predictions
from trialtree.analysis.hierarchical.specification import specify
from trialtree.analysis.mpt import parse_model

DATA = recognition_data(6)
SCORES = pd.DataFrame({"id": DATA["id"], "iq": 10.0 * np.arange(6)})


def specified(data=DATA, model=RECOGNITION, priors=None, **options):
    return specify(model, data, priors or TraitPriors(), **options)


@pytest.mark.parametrize("id_type", [int, float, str])
def test_covariates_join_by_id_and_not_by_position(id_type):
    scores = SCORES.iloc[::-1].astype({"id": id_type})
    specification = specified(predict="g ~ iq", covariates=scores)
    assert specification.people.numbers("iq").tolist() == SCORES["iq"].tolist()
    assert specification.notes == []


@pytest.mark.parametrize(
    "scores", [SCORES.drop(index=2), SCORES.assign(iq=SCORES["iq"].mask(SCORES["id"] == 103))]
)
def test_a_missing_covariate_is_refused_or_its_person_is_named(scores):
    with pytest.raises(InputError, match="no 'iq' for id '103'"):
        specified(predict="g ~ iq", covariates=scores)
    specification = specified(predict="g ~ iq", covariates=scores, drop_incomplete=True)
    assert "'103'. Left out: 1 of 6 people" in specification.notes[0]
    people = specification.people
    assert people.ids == ["101", "102", "104", "105", "106"]
    assert people.numbers("iq").tolist() == [0, 10, 30, 40, 50]
    assert people.counts[:, 0].tolist() == DATA["hit"].drop(index=2).tolist()


def test_two_id_columns_that_pair_people_differently_are_refused():
    data = DATA.assign(subject=list("abcdef"))
    scores = SCORES.assign(Subject=list("fedcba"))
    with pytest.raises(InputError, match="differently by 'id' and by 'subject'"):
        specified(data, predict="g ~ iq", covariates=scores)
    people = specified(data, predict="g ~ iq", covariates=scores, id_column="subject").people
    assert people.numbers("iq").tolist() == [50, 40, 30, 20, 10, 0]
    agreeing = SCORES.assign(Subject=[None, *"bcdef"]).iloc[::-1]
    people = specified(data, predict="g ~ iq", covariates=agreeing).people
    assert people.numbers("iq").tolist() == [0, 10, 20, 30, 40, 50]


def test_ids_may_be_in_the_index():
    data, scores = DATA.iloc[::-1].set_index("id"), SCORES.set_index("id")
    people = specified(data, predict="g ~ iq", covariates=scores).people
    assert people.ids == ["106", "105", "104", "103", "102", "101"]
    assert people.numbers("iq").tolist() == [50, 40, 30, 20, 10, 0]


def test_a_column_may_be_partly_repeated_among_the_covariates():
    people = specified(predict="g ~ age", covariates=DATA[["id", "age"]].head(3)).people
    assert people.numbers("age").tolist() == DATA["age"].tolist()


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ("g<D", "g<D", {"D", "g", "g_ratio"}),
        ("g<D", "g<0.5", {"D", "g"}),
        ("D=g", "g=D", {"D", "g"}),
        ("g=0.5", "g=0.5", {"D"}),
    ],
)
def test_parameters_that_two_fits_can_compare(first, second, shared):
    models = (RECOGNITION.restrict(restriction) for restriction in (first, second))
    assert set(shared_parameters(*models)) == shared


def test_covariates_of_nobody_are_reported():
    scores = pd.concat([SCORES, pd.DataFrame({"id": [999], "iq": [1.0]})])
    assert "not used: '999'" in specified(predict="g ~ iq", covariates=scores).notes[0]


def test_covariates_and_ids_are_found_in_any_case():
    scores = SCORES.iloc[::-1].rename(columns=str.upper)
    data = DATA.rename(columns={"age": "Age", "id": "Id"})
    people = specified(data, predict="g ~ iq + age", covariates=scores, id_column="id").people
    assert people.numbers("iq").tolist() == SCORES["iq"].tolist()
    assert people.numbers("age").tolist() == DATA["age"].tolist()


def test_columns_taken_by_position_and_pooled_designs_are_reported():
    model = parse_model("D+(1-D)*g\n(1-D)*(1-g)\n\n(1-D)*g\nD+(1-D)*(1-g)\n")
    data = DATA[["hit", "miss", "alarm", "rejection"]].assign(condition=["a (v1)", "a (v2)"] * 3)
    taken, pooled = specified(data, model).notes
    assert "take the columns hit, miss, alarm, rejection" in taken
    assert "pools 'a (v1)', 'a (v2)'" in pooled
    assert specified(data, model, predict="g ~ condition").notes == [taken]


def test_spellings_of_predictors():
    expected = parse_predictions(RECOGNITION, ["D ~ x", "g ~ x", "D ~ y", "g ~ y"])
    for line in ("D g ~ x + y", "D, g~x+y", "D + g ~ x + y + x", "* ~ x + y", "D g ; x y"):
        assert parse_predictions(RECOGNITION, line) == expected
    assert parse_predictions(RECOGNITION.restrict("D=g"), "g ~ test score")[0][:2] == (
        "D",
        "test score",
    )


def test_fixed_factors_have_orthonormal_contrasts_and_random_ones_none():
    data = DATA.assign(site=[1, 2, 3] * 2)
    fixed, random, continuous = (
        specified(data, predict=f"g ~ {term}").terms[0].predictor
        for term in ("factor(site)", "random(site)", "site")
    )
    assert fixed.contrasts.T @ fixed.contrasts == pytest.approx(np.eye(3) - 1 / 3)
    assert random.design.tolist() == np.tile(np.eye(3), 2).tolist()
    assert continuous.design.shape == (1, 6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predict": "g age"}, "write it like"),
        ({"predict": "g ~ age +"}, "write it like"),
        ({"predict": "q ~ age"}, "no parameter 'q'"),
        ({"predict": "g ~ agee"}, "no column 'agee'"),
        ({"predict": "g ~ age", "model": RECOGNITION.restrict("g=0.5")}, "'g' is fixed"),
        ({"predict": "g ~ age", "priors": BetaPriors()}, "takes no predictors"),
        ({"predict": "g ~ factor(age)"}, "6 levels for 6 people"),
        ({"predict": ["g ~ group", "D ~ random(group)"]}, "two kinds"),
        ({"predict": "g ~ age", "data": DATA.assign(age=3)}, "same for everybody"),
        ({"predict": "g ~ age", "data": DATA.assign(age=list("11223x"))}, "'x' is not a number"),
        ({"predict": "g ~ age", "data": DATA.assign(age=[*range(5), np.inf])}, "not a number"),
        ({"predict": "g ~ age", "covariates": SCORES.rename(columns={"iq": "age"})}, "differs"),
        ({"predict": "g ~ age", "data": DATA.assign(age=["01", "02"] * 3)}, "label or a number"),
        ({"predict": "g ~ group", "data": DATA.assign(group=list("aabbBb"))}, "'B' is almost 'b'"),
        ({"covariates": SCORES.assign(id="0" + SCORES["id"].astype(str))}, "has '0101'"),
        ({"covariates": SCORES.assign(id=1)}, "'1' occurs twice"),
        ({"covariates": SCORES.drop(columns="id")}, "no column 'id'"),
        ({"covariates": SCORES, "data": DATA.drop(columns="id")}, "no id column"),
        ({"data": DATA.assign(id=[1, 2, 3, 1, 2, 3])}, "row 3, column 'id': '1' occurs twice"),
        ({"data": DATA.head(1)}, "at least 2 people"),
        ({"data": DATA.assign(hit=-1)}, "not a count"),
        ({"data": pd.concat([DATA] * 9000)}, "over the limit"),
        ({"model": RECOGNITION.restrict("g=0")}, "category 'alarm' impossible"),
        ({"model": RECOGNITION.restrict("g=0.5", "D=0.5")}, "0 free parameters"),
        (
            {"model": RECOGNITION.restrict("D=g"), "priors": TraitPriors(mu_sd={"D": 1, "g": 2})},
            "two values",
        ),
        ({"priors": TraitPriors(df=1)}, "at least 2"),
        ({"priors": TraitPriors(mu_sd={"q": 1})}, "no parameter 'q'"),
    ],
)
def test_bad_input_is_refused_with_its_cause(options, message):
    with pytest.raises(InputError, match=message):
        specified(**options)


def test_priors_from_text():
    priors = TraitPriors.parse(["mu_sd = 2", "mu_mean[g]=-1", "correlated=false", "slope=normal"])
    assert priors == TraitPriors(mu_sd=2, mu_mean={"g": -1}, correlated=False, slope="normal")
    assert priors.by_parameter("mu_mean", RECOGNITION).tolist() == [0, -1]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["mu_sd"], "write NAME=VALUE"),
        (["mu_sd=0"], "'mu_sd': input should be greater"),
        (["mu_sd[g]=nan"], "'mu_sd': input should be a finite"),
        (["xi=2"], "no such setting"),
        (["self=2"], "no such setting"),
        (["mu_sd=2", "mu_sd[g]=1"], "not both"),
    ],
)
def test_bad_priors(lines, message):
    with pytest.raises(InputError, match=message):
        TraitPriors.parse(lines)


@pytest.mark.parametrize("setting", [{"chains": 1}, {"max_draws": 0}, {"target_accept": np.nan}])
def test_bad_sampling_settings(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Sampling(**setting)
