import pytest
import xarray

from support.command import run, run_json
from support.hierarchical import EQN, recognition_data

TOKEN = ("--chains", 2, "--warmup", 30, "--max-draws", 30)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = recognition_data()
    (tmp_path / "model.eqn").write_text(EQN)
    data.drop(columns="age").to_csv("counts.csv", index=False)
    data[["id", "age"]].iloc[::-1].rename(columns={"id": "ID"}).to_csv(
        "ages.csv", sep=";", index=False
    )
    data[["id", "age"]].iloc[1:].to_csv("gappy.csv", index=False)
    return "model.eqn", "counts.csv"


def test_json_has_the_documented_keys(files):
    found = run_json(
        "mpt", "hierarchical", *files, "--covariates", "ages.csv", "--predict", "g ~ age"
    )
    assert found["rhat_max"] <= 1.01 and found["ess_min"] >= 400 and found["converged"]
    assert found["parameters"]["D"]["median"]["mean"] == pytest.approx(0.5, abs=0.08)
    assert found["parameters"]["D"]["sigma"]["mean"] == pytest.approx(0.45, abs=0.15)
    slope = found["slopes"]["g~age"]
    assert slope["mean"] == pytest.approx(0.05, abs=2.5 * slope["sd"])
    assert [row["hypothesis"] for row in found["bayes_factors"]["rows"]] == ["!=0", ">0", "<0"]
    assert [row["statistic"] for row in found["fit_checks"]["rows"]] == ["T1", "T2"]


def test_every_section_with_the_warning_first(files, tmp_path):
    result = run(
        *("mpt", "hierarchical", *files, *TOKEN, "--predict", "D ~ group", "--by", "group"),
        *("--difference", "D", "g", "--correlations", "--individuals", "--loo"),
        *("--plot", "trace.png", "--plot-kind", "trace", "--draws", "draws.nc"),
    )
    assert result.stdout.startswith("NOT CONVERGED")
    for text in ("u - v", "D - g", "D,g", "group=v", "WAIC", "Individual estimates"):
        assert text in result.stdout
    assert (tmp_path / "trace.png").read_bytes().startswith(b"\x89PNG")
    assert xarray.load_datatree("draws.nc")["posterior"]["median"].shape == (2, 30, 2)


def test_beta_mpt_with_its_priors(files):
    found = run_json("mpt", "hierarchical", *files, *TOKEN, "--beta", "--prior", "minimum=50")
    assert found["parameters"]["g"]["alpha"]["lower"] > 50


def test_validate(files):
    found = run_json(
        *("mpt", "validate", *files, *TOKEN, "--covariates", "gappy.csv", "--drop-incomplete"),
        *("--covariate", "age", "--one-sided", "g ~ age > 0", "--control", "D ~ group"),
    )
    assert [(r["parameter"], r["hypothesis"]) for r in found["rows"]] == [("D", "!=0"), ("g", ">0")]
    assert any("gappy.csv has no 'age' for id '101'" in note for note in found["notes"])
    assert found["divergences"] >= 0 and not found["converged"]


def test_ids_that_look_like_decimals_stay_as_written(files):
    data = recognition_data().head(4).assign(id=["1.1", "1.10", "2.1", "2.10"])
    data.drop(columns="age").to_csv("counts.csv", index=False)
    data[["id", "age"]].to_csv("ages.csv", index=False)
    options = ("--covariates", "ages.csv", "--predict", "g ~ age", "--individuals")
    assert "2.10" in run("mpt", "hierarchical", *files, *TOKEN, *options).stdout.split()


@pytest.mark.parametrize(
    ("command", "options", "message"),
    [
        ("hierarchical", ["--predict", "g ~ age", "--covariates", "gappy.csv"], "id '101'"),
        ("hierarchical", ["--difference", "D", "x"], "no parameter 'x'"),
        ("hierarchical", ["--by", "id"], "id=101 has one"),
        ("hierarchical", ["--plot-kind", "regression"], "needs a covariate"),
        ("hierarchical", ["--beta", "--prior", "mu_sd=1"], "no such setting"),
        ("hierarchical", ["--draws", "counts.csv"], "must end in .nc"),
        ("hierarchical", ["--level", "95"], "between 0 and 1"),
        ("hierarchical", ["--chains", "1"], "chains must be"),
        ("validate", [], "source-memory export"),
        ("validate", ["--control", "D ~ group"], "need a --covariate"),
        ("validate", ["--covariate", "noise", "--one-sided", "g>0"], "write it like"),
    ],
)
def test_bad_input_exits_with_its_cause(files, command, options, message):
    result = run("mpt", command, *files, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
