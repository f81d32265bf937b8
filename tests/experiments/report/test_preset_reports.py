"""Each preset's report, from simulated runs that went through the engine and the export."""

import pandas as pd
import pytest

from support.reference import reference
from support.report_page import report_on, simulate
from support.studies import add_study
from trialtree.analysis.exports import analysed_trials, read_export_table
from trialtree.experiments.paradigm import paradigms
from trialtree.experiments.selection.published import GROUPS

SELECTION = ["Card selections", "QODS fits", "Differences between conditions"]
SHARES = ["Decisions", "Mixed models", "Probability estimates", "Contingency models"]
MEMORY = ["Trait scores", "Frequency estimates", "Aggregate MPT model", "Distinctiveness"]
# Some of each report's sections, and the table that has published values if any has.
EXPECTED = {
    "selection": ([*SELECTION, "Strategy groups", "Belief in the rule"], "QODS Estimates and"),
    "selection-explication": ([*SELECTION, "Strategy groups"], "QODS Estimates and"),
    "selection-negations": ([*SELECTION, "Independence of the cards"], None),
    "shares": ([*SHARES, "Sampling", "Sampling C1 and X1 (Equation 9)"], "X1: Fixed Effects"),
    "shares-predetermined": ([*SHARES, "Choosing X1 (Equation 2)"], "X1: Fixed Effects"),
    "shares-by-option": ([*SHARES, "Sampling X1 (Equation 3)"], "X1: Fixed Effects"),
    "shares-by-context": ([*SHARES, "Sampling C1 (Equation 6)"], "C1: Fixed Effects"),
    "shares-partial-feedback": ([*SHARES, "Choosing X1 (not a published model)"], None),
    "source-memory": (MEMORY, "Trait Scores of Each Source"),
    "source-memory-two-groups": (MEMORY, None),
}


def published(table):
    return table.filter(like="Published").rename(columns=lambda name: name.rpartition(": ")[2])


@pytest.mark.parametrize("preset", [name for one in paradigms().values() for name in one.presets])
def test_every_preset_has_a_whole_report(lab, tmp_path, preset):
    add_study(lab, preset)
    simulate(48)
    page, (sections, compared) = report_on(tmp_path), EXPECTED[preset]
    assert page.cautions == []
    assert page.headings[1:4] == ["Participants", "Method", "Results"]
    assert set(sections) <= set(page.headings)
    assert page.table("Participant Flow")["Started"].iloc[-1] == 48
    assert all(b"imulated" in content for content in page.files.values())
    if compared:
        assert not published(page.table(compared)).empty
        if preset.startswith("shares"):  # A term that we name otherwise would have a gap.
            assert (
                "a dash marks" not in page.text.partition("Logistic")[2].partition("Estimated")[0]
            )
    else:
        assert "No published values are shown, because" in page.text
        assert "Published" not in page.text


def test_selections_are_the_exports_beside_the_papers(lab, tmp_path):
    add_study(lab, "selection")
    simulate(36)
    table = report_on(tmp_path).table("Selected Each Card")
    row = table.query("Task == 'Story' and Condition == 'high-high' and Group == 'All'")
    rows = analysed_trials(tmp_path / "export").query(
        "phase == 'selection' and task == 'story' and condition == 'high-high'"
    )
    assert row["Card: not-q"].item() == pytest.approx(rows["selected_not_q"].mean())
    assert published(row).astype(float).iloc[0].tolist() == [47, 0.72, 0.43, 0.49, 0.70]


def test_the_published_proportions_are_those_of_the_reconstructed_counts():
    counts = pd.read_csv(reference("data/hattori2002_selections.csv")).tail(20)
    fitted = [group for one in GROUPS.values() for group in one.values() if group.estimates]
    assert [group.n for group in fitted] == counts["n"].tolist()
    shares = counts[["p", "not_p", "q", "not_q"]].div(counts["n"], axis=0).to_numpy()
    assert shares == pytest.approx(
        pd.DataFrame(g.proportions for g in fitted).to_numpy(), abs=0.0051
    )


def test_choices_are_the_exports_beside_the_papers(lab, tmp_path):
    add_study(lab, "shares")
    simulate(24)
    page = report_on(tmp_path)
    choices = read_export_table(tmp_path / "export", "choices").query("sampling == 1")
    own = choices.query("context == 1").groupby("run_id")["chose_x1"].mean()
    table = page.table("Percentage of Decisions")
    row = table.query("Condition == 'by-context-and-option' and Context == 'C1'")
    assert row["M"].item() == pytest.approx(100 * own.mean())
    assert published(row).iloc[0].tolist() == [27.89, 22.47]
    effects = page.table("Choosing X1: Fixed").set_index("Effect")
    assert published(effects).loc["Sampling × context"].tolist() == [-0.64, 0.14]


def test_an_unconverged_fit_says_so_first_and_everywhere(lab, tmp_path):
    add_study(lab, "source-memory")
    simulate(20)
    page = report_on(tmp_path, hierarchical="short")
    assert page.cautions[0].startswith("The sampler has not converged")
    assert page.text.index("has not converged") < page.text.index("Of 20 participants")
    assert "source guessing differed" not in page.text
    assert b"Not converged" in page.figure("Memory and Guessing").files.popitem()[1]
    table = page.table("Estimates of the Hierarchical Model")
    assert set(table["Warning"]) == {"Not converged"}
    town = table[table["Process"] == "Guessing Town X (g_town)"].set_index("Behaviour")
    assert published(town)["Est."].to_dict() == {"Desirable": 0.63, "Undesirable": 0.36}
    assert town["Group median: Est."].idxmax() == "Desirable"
    assert len(page.table("Posterior Predictive")) == 6
    differences = page.figure("Desirable Minus Undesirable Behaviours in the Hier").text
    assert "> .995" in differences and "> .999" not in differences  # No finer than its draws.


def test_the_validation_analysis_comes_on_request(lab, tmp_path):
    add_study(lab, "source-memory-two-groups")
    simulate(12)
    page = report_on(tmp_path, hierarchical="short", validation=True)
    own = page.table("Slopes of Source Guessing")
    assert own[["Covariate", "Behaviour", "H_1"]].to_numpy().tolist() == [
        ["Trait score, A − B", "Desirable", "> 0"],
        ["Trait score, A − B", "Undesirable", "< 0"],
        ["Frequency, A − B", "Desirable", "< 0"],
        ["Frequency, A − B", "Undesirable", "> 0"],
    ]
    assert len(page.table("Slopes of All Other")) == 12
    assert "--hierarchical short --validation" in page.text
