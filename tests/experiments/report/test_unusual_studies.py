"""Little or no data, changed designs, and paradigms without a report of their own."""

import json
from dataclasses import replace

import pytest

from support.participant import Participant
from support.report_page import ReportPage, export, report_on, simulate
from support.studies import add_study, change_study
from trialtree.analysis.errors import InputError
from trialtree.experiments.paradigm import paradigms
from trialtree.experiments.report import render_report


@pytest.mark.parametrize("preset", ["selection", "shares", "source-memory"])
def test_without_data_the_method_still_appears(lab, tmp_path, preset):
    add_study(lab, preset)
    page = report_on(tmp_path, simulated=False)
    assert "Nobody has started" in page.text
    assert "The study ran in a web browser, in English." in page.text
    assert page.cautions == [
        "Not available. No run has finished without being excluded, so nothing is analysed."
    ]


@pytest.mark.parametrize(
    ("preset", "table", "missing"),
    [
        ("selection", "QODS Estimates", "One participant a group"),
        ("shares-partial-feedback", "Estimated Chance", "a cell of the design is empty"),
        ("source-memory", "Responses in the Memory Test", "regression between the estimates"),
    ],
)
def test_three_participants(lab, tmp_path, preset, table, missing):
    add_study(lab, preset)
    simulate(3, "--random")
    page = report_on(tmp_path)
    assert page.cautions[0].startswith("Fewer than 10 participants")
    assert missing in " ".join(page.cautions)
    assert len(page.table(table))


def test_conditions_may_differ_in_case_alone(lab, tmp_path):
    add_study(lab, "source-memory-two-groups", conditions=[{"name": "a"}, {"name": "A"}])
    simulate(8)
    page = report_on(tmp_path, hierarchical="short", validation=True)
    assert "Condition was a factor on" in page.text
    assert len(page.table("Slopes of Source Guessing")) == 4


def test_real_runs_are_not_marked_and_a_condition_can_be_empty(lab, client, tmp_path):
    add_study(lab, "selection-explication")
    Participant(client).play()
    Participant(client).enrol()
    page = report_on(tmp_path, simulated=False)
    assert "Simulated" not in page.source
    assert page.table("Participant Flow").iloc[-1][["Started", "Analysed"]].tolist() == [2, 1]
    assert "(n = 0)" in page.cautions[0]
    assert "a comparison needs at least two" in " ".join(page.cautions).lower()


def test_the_method_follows_the_settings_and_published_values_go(lab, tmp_path):
    learning = {"sampled_trials": 30, "outcome_ms": 1234, "bars": False}
    add_study(lab, "shares", settings={"learning": learning, "language": "de"})
    simulate(20)
    page = report_on(tmp_path)
    for said in (
        "in German",
        "In the predetermined condition, participants watched 68 learning trials",
        "In the by-context-and-option condition, participants picked first the context and then "
        "the share on each of 30 learning trials",
        "stayed for 1,234 ms",
        "in these settings: learning.sampled_trials, learning.bars, and learning.outcome_ms.",
    ):
        assert said in page.text
    assert "Bars counted" not in page.text
    assert "Published" not in page.text


def test_designs_are_kept_apart_or_said_to_be_pooled(lab, tmp_path):
    add_study(lab, "shares-predetermined")
    simulate(10)
    change_study(lab, settings={"payoffs": {"gain": 50}})
    simulate(10, "--seed", 2)
    page = report_on(tmp_path)
    assert "predetermined (v1), predetermined (v2) count as separate" in page.cautions[0]
    choices = page.table("Percentage of Decisions").set_index("Condition")
    theirs = choices["Published in Bott and Meiser (2020): M"]
    assert theirs.tolist() == ["61.33", "60.07", "", ""]
    model = page.figure("Fixed Effects").text
    assert "Pooled the conditions 'predetermined (v1)'" in model
    assert "Published" not in model
    assert sum("Pooled the conditions" in caution for caution in page.cautions) == 2
    assert page.table("Conditions Differ")["Value"].tolist() == [10, 50]


def test_conditions_with_and_without_towns_get_their_own_models(lab, tmp_path):
    two_groups = paradigms()["source-memory"].presets["source-memory-two-groups"].settings
    conditions = [{"name": "towns"}, {"name": "plain", "settings": two_groups}]
    add_study(lab, "source-memory", conditions=conditions)
    simulate(20)
    page = report_on(tmp_path)
    assert {"Only towns", "Only plain"} <= set(page.headings)
    assert page.text.index("the crossed-source model") < page.text.index("the two-source model")
    assert page.table("Goodness of Fit")[["Condition", "n", "df"]].to_numpy().tolist() == [
        ["towns", 10, 18]
    ]


def test_phases_that_were_left_out_have_no_section(lab, tmp_path):
    estimates = dict.fromkeys(("option_in_context", "option", "context"), "")
    add_study(lab, "shares", settings={"estimates": estimates, "decisions": {"free": 0}})
    simulate(20)
    page = report_on(tmp_path)
    assert page.cautions == []
    assert not {"Probability estimates", "Contingency models"} & set(page.headings)


def test_a_researchers_words_stay_text(lab, tmp_path):
    rule = "If <script>alert(1)</script> then *q*"
    add_study(lab, "selection", only="low-high", name="<i>Mine", settings={"rule": rule})
    simulate(10)
    page = report_on(tmp_path)
    assert "<script" not in page.source
    assert "<h1>&lt;i&gt;Mine</h1>" in page.source
    assert "If &lt;script&gt;alert(1)&lt;/script&gt; then *q*" in page.source


@pytest.mark.parametrize("installed", [True, False])
def test_another_paradigm_gets_the_participant_flow(lab, tmp_path, monkeypatch, installed):
    add_study(lab, "selection")
    simulate(6)
    folder = export(tmp_path)
    if installed:
        monkeypatch.setitem(
            paradigms(), "selection", replace(paradigms()["selection"], report=None)
        )
    else:
        manifest = json.loads((folder / "manifest.json").read_text()) | {"paradigm": "lexical"}
        (folder / "manifest.json").write_text(json.dumps(manifest))
    page = ReportPage(render_report(folder))
    assert page.table("Participant Flow")["Started"].tolist() == [2, 2, 2, 6]
    assert ("brings no analyses" if installed else "lexical is not installed") in page.text
    assert "failed unexpectedly" not in page.text


def test_a_changed_export_is_refused(lab, tmp_path):
    add_study(lab, "selection")
    folder = export(tmp_path)
    next(folder.glob("data/*trials*")).write_text("run_id\n")
    with pytest.raises(InputError, match="checksum"):
        render_report(folder)


def test_a_memory_study_without_ratings_is_not_the_published_design(lab, tmp_path):
    add_study(lab, "source-memory", settings={"ratings": {"traits": []}})
    page = report_on(tmp_path, simulated=False)
    assert "in these settings: ratings.traits." in page.text


@pytest.mark.parametrize(
    ("preset", "settings", "said"),
    [
        ("selection-explication", {"ranking_prompt": ""}, "After selecting, participants rated"),
        (
            "source-memory",
            {"frequencies": {"prompt": "How many about {source} were undesirable?"}},
            "They finally estimated how many statements",
        ),
    ],
)
def test_the_method_tells_only_what_happened(lab, tmp_path, preset, settings, said):
    add_study(lab, preset, settings=settings)
    assert said in report_on(tmp_path, simulated=False).text
