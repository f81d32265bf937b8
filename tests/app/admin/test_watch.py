import re

import pytest
from sqlalchemy import event

from support.admin import audit_entries, researcher, text_of
from support.command import run
from support.crowd import PROJECT, add_crowd
from support.paid_study import add_paid_study, change_run, from_prolific
from support.participant import Participant
from support.studies import add_study, change_study, get_study
from trialtree.app.accounts.roles import set_role
from trialtree.app.accounts.store import account_named
from trialtree.app.runs.enrolment import start_preview

pytestmark = pytest.mark.both_databases

STUDY = "/admin/studies/study"
RUNS = f"{STUDY}/runs"


def took(seconds, **more):
    return {
        "status": "finished",
        "started_at_ms": 1000,
        "ended_at_ms": 1000 + seconds * 1000,
    } | more


# Runs 1 to 10.
PEOPLE = [
    {"condition": "a", **took(100)},
    {"condition": "a", **took(200, failed_checks=1)},
    {"condition": "a", **took(900, hidden_ms=30_000, loads=3)},
    {"condition": "a", **took(5, exclusion_reason="by a rule")},
    {"condition": "b", **took(300)},
    {"condition": "b", "webdriver": True},
    {"condition": "b", "seen_at_ms": 0, "phase": "selection", "block": 3},
    {"condition": "b", "status": "withdrawn", "phase": "selection", "block": 3},
    {"condition": "b", "seen_at_ms": 0, "phase": "instructions", "block": 1},
    {"condition": "a", "status": "declined"},
]


@pytest.fixture
def study(lab, client):
    study = add_study(lab, "selection", conditions=[{"name": n, "target": 20} for n in "ab"])
    for values in PEOPLE:
        person = Participant(client)
        person.enrol()
        change_run(lab, person.run.id, **values)
    with lab.database.write() as connection:
        start_preview(connection, study, "a")
    return study


def listed(who, query=""):
    page = who.get(f"{RUNS}?{query}")
    assert page.status_code == 200
    return sorted(map(int, re.findall(rf'href="{RUNS}/(\d+)"', page.text)))


def test_the_live_counts(admin, study):
    run("simulate", "study", "--participants", 4)
    real, simulated = text_of(admin.get(f"{STUDY}/live")).split("Simulated runs")
    assert real.startswith(
        "Finished 4 of 40 Taking part now 1 Left early 4 Excluded 1 Flagged 4 "
        "Median time 4 min 10 s"
    )
    assert "Finished Progress Active Abandoned Withdrawn Screened out Declined Excluded" in real
    assert "a 3 of 20 0 0 0 0 1 1 3 min 20 s b 1 of 20 1 2 1 0 0 0 5 min 00 s" in real
    assert "consent 1 1 declined instructions 1 1 abandoned selection 2 1" in real
    assert "failed checks 1 too fast 1 hidden 1 reloads 1 automation 1" in real
    assert "not people" in simulated
    assert "a 2 0 0 b 2 0 0 All 4 0 0" in simulated


def test_the_counts_tell_of_a_full_study_and_of_changed_conditions(lab, admin, study):
    assert "The study is full" not in admin.get(STUDY).text
    change_study(lab, conditions=[{"name": "a", "target": 3, "settings": {"full_screen": True}}])
    shown = text_of(admin.get(STUDY))
    assert "The study is full" in shown
    assert "a this design since version 2 3 of 3" in shown
    assert "b removed 1" in shown


def test_the_filters(admin, study):
    expected = {
        "": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        "condition=a&status=finished&excluded=no": [1, 2, 3],
        "excluded=yes": [4],
        "status=abandoned": [7, 9],
        "status=active": [6],
        "flag=any": [2, 3, 4, 6],
        "flag=none": [1, 5, 7, 8, 9, 10],
        "flag=too_fast": [4],
        "kind=simulated": [],
    }
    assert {query: listed(admin, query) for query in expected} == expected


def test_flags_follow_the_present_thresholds_and_runs_keep_their_version(lab, client, admin, study):
    change_study(lab, quality={"too_fast_s": 250})
    newer = Participant(client)
    newer.enrol()
    assert listed(admin, "flag=too_fast") == [1, 2, 4]
    assert listed(admin, "version=2") == [newer.run.id]


def test_pages_cover_every_run_once_and_keep_the_filter(lab, admin):
    run_ids = add_crowd(lab, add_paid_study(lab), 120)
    assert sorted(n for page in (1, 2, 3) for n in listed(admin, f"page={page}")) == run_ids
    assert listed(admin, "page=99") == listed(admin, "page=3")
    assert f'href="{RUNS}?flag=none&amp;page=2"' in admin.get(f"{RUNS}?flag=none").text


def test_exclusion_needs_a_reason_keeps_an_earlier_one_and_can_be_undone(lab, admin, study):
    exclusions = f"{RUNS}/exclusions"
    assert admin.post(exclusions, {"run": 1, "reason": " "}).status_code == 400
    moved = admin.post(f"{exclusions}?flag=any", {"run": [2, 3, 4, 8], "reason": "inattentive"})
    assert moved.location == f"{RUNS}?flag=any"
    assert listed(admin, "excluded=yes") == [2, 3, 4]
    assert "by a rule" in admin.get(f"{RUNS}/4").text

    admin.post(exclusions, {"run": [3, 4], "undo": ""})
    assert listed(admin, "excluded=yes") == [2]
    assert audit_entries(lab)[-4:] == [
        ("ada", "excluded", "run 2: inattentive"),
        ("ada", "excluded", "run 3: inattentive"),
        ("ada", "undid exclusion", "run 3: inattentive"),
        ("ada", "undid exclusion", "run 4: by a rule"),
    ]


def test_an_exclusion_outlasts_the_persons_further_answers(lab, client, admin):
    add_paid_study(lab)
    person = from_prolific(client, "person1").play(until="market")
    admin.post(f"{RUNS}/exclusions", {"run": person.run.id, "reason": "wrote in"})
    assert person.play().run.exclusion_reason == "wrote in"


def test_a_runs_page_shows_each_trial_with_its_display(lab, client, admin):
    add_paid_study(lab)
    person = from_prolific(client, "person1")
    person.enrol()
    person.answer()
    display = {"position": 1, "attempt": 1, "onset_ms": 5, "duration_ms": 4321.5, "frame_ms": 16.7}
    assert person.answer(displays=[display])["status"] == 200
    page = admin.get(f"{RUNS}/{person.play().run.id}")
    positions = re.findall(r'<tr><th scope="row">(\d+)</th>', page.text)
    assert list(map(int, positions)) == [trial["position"] for trial in person.trials()]
    assert "4321.5" in page.text
    assert "Recruiter id person1" in text_of(page)


def test_a_run_is_found_by_number_code_or_id_but_not_by_id_for_a_viewer(lab, client, admin):
    viewer = researcher(client, "vi", study=add_paid_study(lab), role="viewer")
    person = from_prolific(client, "5FAB12")
    person.enrol()

    def find(who, text):
        return who.post(f"{RUNS}/find", {"text": text}).location

    assert {find(admin, text) for text in ("1", person.run.code.lower(), " 5fab12 ")} == {
        f"{RUNS}/1"
    }
    assert (find(viewer, "1"), find(viewer, "5FAB12")) == (f"{RUNS}/1", RUNS)
    from_prolific(client, "1").enrol()
    assert find(admin, "1") == f"{RUNS}?run=2&run=1"
    assert listed(admin, "run=2&run=1") == [1, 2]


def test_erasing_a_run_takes_a_confirmation_and_leaves_no_trace(lab, client, admin, data):
    add_paid_study(lab, payment={})
    person = from_prolific(client, "5fab12cd34").play()
    admin.post(f"{RUNS}/exclusions", {"run": 1, "reason": "said something private"})
    admin.post(f"{RUNS}/1/erase", {"number": 2})
    assert person.trials()
    admin.post(f"{RUNS}/1/erase", {"number": 1})
    assert (person.trials(), person.run.status) == ([], "withdrawn")
    assert audit_entries(lab)[-2:] == [("ada", "excluded", "run 1"), ("ada", "erased", "run 1")]
    assert "The answers are erased" in admin.get(f"{RUNS}/1").text
    on_disk = b"".join(path.read_bytes() for path in data.glob("*.sqlite3*"))
    assert b"5fab12cd34" not in on_disk
    assert b"something private" not in on_disk


def test_erasure_by_id_reaches_the_ticked_runs_of_studies_that_one_may_edit(lab, client):
    people = {}
    for slug in ("study", "unticked", "viewed"):
        add_paid_study(lab, slug)
        people[slug] = from_prolific(client, "5FAB12", slug).play()
    other = from_prolific(client, "other").play()
    bo = researcher(client, "bo", study=get_study(lab), role="editor")
    with lab.database.write() as connection:
        for slug, role in (("unticked", "owner"), ("viewed", "viewer")):
            study_id = people[slug].run.study_id
            set_role(connection, study_id, account_named(connection, "bo"), role, "test")
    found = text_of(bo.post("/admin/erase", {"person": "5fab12"}))
    assert re.findall(r"Run \d of (\w+)", found) == ["study", "unticked"]
    bo.post("/admin/erase", {"person": "5fab12", "run": [1, 3, 4]})
    assert [bool(one.trials()) for one in (*people.values(), other)] == [False, True, True, True]


def test_no_page_makes_more_queries_for_more_runs_or_studies(lab, admin):
    study = add_paid_study(lab)
    statements = []
    event.listen(lab.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))
    tabs = (
        "",
        "/live",
        "/recruit",
        "/runs",
        "/runs/1",
        "/pay",
        "/pay/batches/1",
        "/export",
        "/log",
    )

    def count_queries(more_runs):
        add_crowd(lab, study, more_runs, seed=more_runs)
        destination = {"source": "prolific", "project": PROJECT, "currency": "GBP"}
        admin.post(f"{STUDY}/pay/batches", destination)
        add_crowd(lab, study, more_runs, seed=more_runs + 1)
        add_paid_study(lab, f"another{more_runs}")
        counts = {}
        for path in ("/admin", "/admin/log", *(STUDY + tab for tab in tabs)):
            statements.clear()
            assert admin.get(path).status_code == 200
            counts[path] = len(statements)
        return counts

    assert count_queries(5) == count_queries(400)
