"""Slips in a researcher's table must not become another analysis."""

import math

import pytest

from support.command import run, run_json
from support.trees import TWO_HIGH_THRESHOLD_EQN

COUNTS = "id,condition,hit,miss,fa,cr\n1,{},40,10,5,45\n2,{},30,20,5,45\n3,z,40,10,10,40\n"
UNLABELLED_MODEL = "d+(1-d)*g\n(1-d)*(1-g)\n\n(1-d)*g\nd+(1-d)*(1-g)\n"
TWO_DESIGNS = "condition,procedure,site,hit,miss,fa,cr\n" + "".join(
    f"a (v{1 + row // 4 * 2}),p,{'xy'[row % 2]},{30 + row**2 % 7},{20 - row**2 % 7},5,45\n"
    for row in range(8)
)
NOT_APART = "does not keep 'a (v1)', 'a (v3)' apart"
POOLS = "this analysis pools 'a (v1)', 'a (v3)'"


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "m.eqn").write_text(TWO_HIGH_THRESHOLD_EQN)
    (tmp_path / "m.model").write_text(UNLABELLED_MODEL)
    return lambda text: (tmp_path / "d.csv").write_text(text, encoding="utf-8")


def refusal(*arguments):
    result = run(*arguments)
    assert result.exit_code == 2, result.stdout
    return " ".join(result.stderr.split())


def notes(*arguments):
    return " ".join(run_json(*arguments)["notes"])


def test_two_slips_do_not_make_a_factor_of_a_coded_predictor(write):
    write("x,y\n" + "1,0\n1,1\n-1,0\n-1,1\n" * 3 + "l,0\nl,1\n-l,0\n-l,1\n")
    message = refusal("glmm", "d.csv", "y ~ x")
    assert "line 14, column 'x': 'l' is not a number" in message
    assert "write factor(x)" in message
    assert len(run_json("glmm", "d.csv", "y ~ factor(x)")["fixed"]) == 4


def test_a_slip_in_a_count_does_not_hand_its_place_to_another_column(write):
    write("age,hit,miss,fa,cr\n21,40,10,5,45\n34,3O,20,5,45\n28,40,10,10,40\n")
    assert "has 5 columns of numbers" in refusal("mpt", "fit", "m.model", "d.csv")


@pytest.mark.parametrize("slip", ["Young", "young.", "ｙｏｕｎｇ"])
@pytest.mark.parametrize(
    "command",
    [
        ["mpt", "fit", "m.eqn", "d.csv", "--by", "condition"],
        ["mpt", "hierarchical", "m.eqn", "d.csv", "--predict", "g ~ condition"],
        ["glmm", "d.csv", "cbind(hit, miss) ~ condition"],
        ["anova", "d.csv", "--dv", "hit", "--between", "condition"],
        ["qods", "compare", "d.csv"],
        ["contingency", "fit", "d.csv"],
    ],
)
def test_a_misspelt_label_is_not_a_group_of_its_own(write, command, slip):
    rows = (f"{label},40,12,5,45\n" for label in ("young", slip, "old", "old"))
    write("condition,hit,miss,fa,cr\n" + "".join(rows))
    assert f"line 3, column 'condition': '{slip}' is almost 'young'" in refusal(*command)


@pytest.mark.parametrize(
    ("command", "apart"),
    [
        ("mpt fit m.eqn d.csv --no-fia", "--by condition"),
        ("mpt fit m.eqn d.csv --no-fia", "--individual"),
        ("mpt compare m.eqn d.csv --test g=0.5", None),
        ("mpt select m.eqn d.csv --variant g=0.5", "--by condition"),
        ("mpt heterogeneity m.eqn d.csv --samples 9", "--by condition"),
        ("anova d.csv --dv hit --between site", "--between condition"),
        ("glmm d.csv cbind(hit,miss)~site", None),
    ],
)
def test_designs_are_pooled_only_on_request(write, command, apart):
    write(TWO_DESIGNS)
    assert NOT_APART in refusal(*command.split())
    assert POOLS in notes(*command.split(), "--pool-designs")
    if apart:
        assert "design changed" not in notes(*command.split(), *apart.split())


@pytest.mark.parametrize(
    "command",
    [
        "mpt hierarchical m.eqn d.csv --by condition --predict g~site",
        "mpt validate m.eqn d.csv --covariate site",
        "qods calibrate d.csv",
        "qods compare d.csv --by site",
        "qods cards d.csv --by site",
        "contingency fit d.csv --by site",
        "contingency regress d.csv --within site",
        "glmm d.csv",
    ],
)
def test_no_other_command_pools_designs_unasked(write, command):
    write(TWO_DESIGNS)
    assert NOT_APART in refusal(*command.split())


def test_a_term_for_the_condition_keeps_designs_apart(write):
    write(TWO_DESIGNS)
    assert "design changed" not in notes("glmm", "d.csv", "cbind(hit, miss) ~ site + condition")


@pytest.mark.parametrize(
    "command",
    [
        "fit --no-fia",
        "compare --by condition --test d_y=d_z",
        "select --variant g=0.5",
        "heterogeneity --samples 9",
        "heterogeneity --samples 9 --by condition",
        "mdt",
    ],
)
def test_every_command_lists_the_columns_taken_by_position(write, command):
    write(COUNTS.format("y", "y"))
    name, *options = command.split()
    result = run("mpt", name, "m.model", "d.csv", *options)
    assert result.exit_code == 0
    assert "take the columns hit, miss, fa, cr" in (
        result.stderr if name == "mdt" else result.stdout
    )


def test_columns_that_cannot_be_in_the_order_of_the_lines_are_refused(write):
    write("hit,fa,miss,cr\n40,5,10,45\n30,5,20,45\n")
    assert "not in 'hit', 'fa', which would be tree 1" in refusal("mpt", "mdt", "m.model", "d.csv")
    named = run("mpt", "mdt", "m.model", "d.csv", "--categories", "hit,miss,fa,cr")
    assert "hit 40\nmiss 10\nfa 5\ncr 45\n" in named.stdout


def test_true_and_false_count_as_1_and_0(write):
    write("group,right\n" + "a,TRUE\n" * 3 + "a,FALSE\nb,TRUE\n" + "b,FALSE\n" * 3)
    # Means of .75 and .25: 0.5 between, and 1.5 within on 6 df.
    anova = run_json("anova", "d.csv", "--dv", "right", "--between", "group")
    assert anova["effects"]["group"]["f"] == pytest.approx(2)
    fixed = run_json("glmm", "d.csv", "right ~ group")["fixed"]
    assert fixed["(Intercept)"]["estimate"] == pytest.approx(math.log(3), abs=1e-4)
