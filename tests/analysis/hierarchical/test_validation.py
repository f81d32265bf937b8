from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from support.hierarchical import RECOGNITION, TOKEN, recognition_data
from trialtree.analysis.errors import InputError
from trialtree.analysis.hierarchical import (
    Sampling,
    validate_covariates,
    validate_source_memory,
)
from trialtree.analysis.mpt import simulate
from trialtree.analysis.source_memory import Design, covariate_columns, default_model

DATA = recognition_data()


def test_a_covariate_predicts_its_own_parameter_alone():
    steps = []
    result = validate_covariates(
        RECOGNITION,
        DATA,
        ["age", "noise"],
        control="D ~ group",
        one_sided={("g", "age"): ">0"},
        sampling=Sampling(warmup=150),
        progress=lambda done, total: steps.append(done / total),
    )
    rows = result.to_frame().set_index(["covariate", "parameter"])
    own = rows.loc["age", "g"]
    assert own["hypothesis"] == ">0" and own["bf10"] > 100
    assert own["lower"] < 0.05 * DATA["age"].std() < own["upper"]
    others = rows.drop(index=("age", "g"))
    assert len(others) == 3 and (others["hypothesis"] == "!=0").all() and others["bf10"].max() < 1
    assert result.converged
    assert steps == sorted(steps) and steps[-1] == 1
    assert [len(result.plot(which).axes) for which in (None, "noise")] == [1, 2]
    three = np.array([[True, False], [True, True]])
    fits = {
        column: replace(fit, posterior=replace(fit.posterior, diverging=three))
        for column, fit in result.fits.items()
    }
    assert replace(result, fits=fits).to_dict()["divergences"] == 6


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (["age", "nosuch"], {}, "no column 'nosuch'"),
        (["age", "group"], {}, "'u' is not a number"),
        (["age"], {"one_sided": {("g", "noise"): ">0"}}, "one of 'age'"),
        ([], {}, "at least one covariate"),
    ],
)
def test_bad_input_is_refused_before_any_fit(columns, options, message):
    with pytest.raises(InputError, match=message):
        validate_covariates(
            RECOGNITION, DATA, columns, progress=lambda *_: pytest.fail("sampled"), **options
        )


@pytest.mark.parametrize(
    ("towns", "expected"),
    [
        (
            True,
            {
                ("trait_x_minus_y", "gp_town"): ">0",
                ("trait_x_minus_y", "gn_town"): "<0",
                ("frequency_a_minus_b_in_y", "gp_groupY"): "<0",
                ("frequency_a_minus_b_in_y", "gn_groupY"): ">0",
            },
        ),
        (False, {("trait_a_minus_b", "gp"): ">0", ("trait_a_minus_b", "gn"): "<0"}),
    ],
)
def test_the_papers_analysis_of_a_source_memory_table(towns, expected):
    design, rng = Design(towns=towns), np.random.default_rng(0)
    model = default_model(design)
    table = simulate(model, dict.fromkeys(model.parameters, 0.5), 8, participants=8)
    table = table.rename(columns={"id": "run_id"}).assign(condition=["told", "not told"] * 4)
    table[list(covariate_columns(design))] = np.nan
    for column, _ in expected:
        table[column] = rng.normal(size=8)
    scores = pd.DataFrame({"run_id": table["run_id"][1:], "speed": rng.normal(size=7), "sex": "f"})

    result = validate_source_memory(
        model, table, covariates=scores, drop_incomplete=True, sampling=TOKEN
    )
    sides = result.to_frame().set_index(["covariate", "parameter"])["hypothesis"]
    assert sides[sides != "!=0"].to_dict() == expected
    assert sides["speed"].index.tolist() == list(model.parameters)
    controlled = {
        t.parameter for t in result.fits["speed"].specification.terms if t.column == "condition"
    }
    assert controlled == {name for name in model.parameters if name.startswith("g")}
    assert "NOT CONVERGED" in result.notes()[0] and "NOT CONVERGED" in result.plot().get_suptitle()
    assert "Left out: 1 of 8" in str(result) and "empty or constant: '" in str(result)
    assert "being text: 'sex'" in str(result)
