"""What a report says of the study must hold for that study."""

import pytest

from support.report_page import export, report_on, simulate
from support.studies import add_study, change_study
from trialtree.experiments.catalogues import shipped_catalogue
from trialtree.experiments.report import Contents, ReportedStudy, ReportOptions
from trialtree.experiments.report.method import assignment_cautions, method
from trialtree.experiments.report.study import Export
from trialtree.experiments.shares.report import contents
from trialtree.experiments.source_memory.stimuli import NAMES

NOT_RANDOM = "not assigned at random between all conditions"


@pytest.mark.parametrize("language", ["de", "ja"])
def test_the_method_quotes_what_participants_read(lab, tmp_path, language):
    study = add_study(lab, "selection-explication", settings={"language": language})
    settings = study.definition.condition_settings["explication"]
    text = report_on(tmp_path, simulated=False).text.partition("Reproducibility")[2]
    method = text.partition("Reproducibility")[0]
    for english in (settings.rule, settings.explication, settings.cards.p.label):
        assert f"“{shipped_catalogue(language)[english]}”" in method
        assert english not in method


def test_shares_and_contexts_are_named_as_shown(lab, tmp_path):
    add_study(lab, "shares", settings={"language": "de"})
    assert "two shares, “Hut” and “Schwein”" in report_on(tmp_path, simulated=False).text


@pytest.mark.parametrize(
    ("later", "caution"),
    [
        ([{"name": "a"}, {"name": "b"}, {"name": "c"}], "Not open: c in version 1."),
        ([{"name": "a"}, {"name": "b", "paused": True}], "Not open: b in version 2."),
        ([{"name": "b"}], "Not open: a in version 2."),
        ([{"name": "b"}, {"name": "a"}], None),
    ],
    ids=["added", "paused", "removed", "reordered"],
)
def test_a_condition_that_was_not_always_open_gets_a_caution(lab, tmp_path, later, caution):
    add_study(lab, "selection", conditions=[{"name": "a"}, {"name": "b"}])
    simulate(2)
    change_study(lab, conditions=later)
    simulate(1, "--seed", 2)
    cautions = list(assignment_cautions(Export.read(export(tmp_path))))
    assert [caution in one.text and NOT_RANDOM in one.text for one in cautions] == [True] * bool(
        caution
    )


def test_a_condition_without_runs_still_belongs_to_the_design(lab, tmp_path):
    add_study(lab, "selection", conditions=[{"name": "a"}, {"name": "b"}])
    simulate(1)
    study = ReportedStudy.of(Export.read(export(tmp_path)), ReportOptions())
    (empty,) = {"a", "b"} - set(study.designs)
    opening = next(method(study, Contents()))
    assert opening.startswith("There were 2 conditions")
    assert f"This report has no runs of {empty}." in opening


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"shuffle_sources": False}, "study’s. The wording and the materials are trialtree’s, not"),
        ({"names": list(NAMES[::-1])}, "set its own names. All other wording and materials are"),
    ],
)
def test_only_shipped_materials_are_said_not_to_be_the_original(lab, tmp_path, settings, said):
    add_study(lab, "source-memory", settings=settings)
    assert said in report_on(tmp_path, simulated=False).text


@pytest.mark.parametrize(
    ("decisions", "note"),
    [
        ({"free": 0}, "The rest were for X2."),
        ({"forced": 0}, "The rest were for X2. Skips are left out."),
        ({}, "The rest were for X2. Forced and free decisions are pooled. Skips are left out."),
    ],
)
def test_the_note_on_decisions_names_only_the_kinds_that_were_made(lab, tmp_path, decisions, note):
    add_study(lab, "shares-predetermined", settings={"decisions": decisions})
    simulate(3)
    study = ReportedStudy.of(Export.read(export(tmp_path)), ReportOptions())
    section = next(one for one in contents(study).results if one.title == "Decisions")
    table = next(iter(section.parts(lambda done, total: None)))
    assert " ".join(filter(None, table.notes)).endswith(note)


def test_one_participant_gets_each_reason_once_and_in_plain_words(lab, tmp_path):
    add_study(lab, "shares-predetermined")
    simulate(1)
    cautions = report_on(tmp_path).cautions
    assert (
        "Not available. One participant a group leaves nothing to estimate error from." in cautions
    )
    assert "the data:" not in " ".join(cautions)
