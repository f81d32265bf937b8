"""The admin pages in a browser: their look at two widths, and what their script does."""

import pytest
from playwright.sync_api import expect

from support.admin import add_account, log_in
from support.crowd import PROJECT, add_crowd
from support.page_faults import faults
from support.paid_study import add_paid_study, from_prolific
from support.player import Player
from support.studies import add_study
from trialtree.app.admin.addresses import first_account_path
from trialtree.app.payments.batches import Payer
from trialtree.app.payments.bonuses import Destination
from trialtree.app.runs.simulation import simulate
from trialtree.app.studies.entry_keys import add_keys

TABS = ("", "/recruit", "/runs", "/pay", "/export", "/team", "/log")


@pytest.fixture
def ada(lab, server, page):
    add_account(lab, "ada", administrator=True)
    log_in(page, server)
    return page


def faults_of(page, server, paths):
    found = []
    for path in paths:
        assert page.goto(f"{server.url}/admin{path}").ok
        found += faults(page)
    return found


def test_the_pages_before_login(lab, server, page, console):
    console.allow("404")
    found = faults_of(page, server, ["/login", first_account_path(lab).removeprefix("/admin")])
    add_account(lab)
    found += faults_of(page, server, ["/login"])
    page.goto(f"{server.url}/s/missing")
    assert found + faults(page) == []


def test_the_empty_pages(lab, server, ada):
    found = faults_of(ada, server, ["/", "/new", "/erase", "/account", "/accounts", "/log"])
    add_study(lab, "source-memory", status="draft")
    assert found + faults_of(ada, server, [f"/studies/study{tab}" for tab in TABS]) == []


def test_the_pages_with_2000_runs(lab, client, server, ada):
    conditions = [{"name": name, "target": 1500} for name in ("control", "a long name " * 4 + "x")]
    study = add_paid_study(lab, name="Unbreakable" * 8, conditions=conditions)
    add_account(lab, "someone.with.a.long.name@psychology.example.org", study=study, role="editor")
    from_prolific(client, "person1").play()
    add_crowd(lab, study, 2000)
    simulate(lab, "study", 4, 1, "ada")
    Payer(lab, study, "ada").make_batch(Destination("prolific", PROJECT, "GBP"))
    add_study(lab, "selection", "lab", recruitment={"source": "single_use"})
    add_keys(lab, "lab", 60, "ada")
    paths = [f"/studies/study{tab}" for tab in (*TABS, "/runs/1", "/pay/batches/1")]
    found = faults_of(ada, server, [*paths, "/studies/lab/recruit", "/", "/accounts", "/erase"])
    ada.get_by_label("Recruiter id").fill("person1")
    ada.get_by_role("button", name="Find their runs").click()
    expect(ada.get_by_role("heading", name="1 run")).to_be_visible()
    assert found + faults(ada) == []


def test_the_counts_update_by_themselves_and_say_when_they_cannot(
    lab, client, server, ada, console
):
    console.allow("Failed to load resource")
    add_paid_study(lab)
    ada.goto(f"{server.url}/admin/studies/study")
    finished = ada.locator(".figures dd").first
    expect(finished).to_have_text("0")
    from_prolific(client, "person1").play()
    expect(finished).to_have_text("1")
    expect(ada.get_by_text("not updating")).to_be_hidden()
    server.kill()
    expect(ada.get_by_text("not updating")).to_be_visible()


def test_ticked_runs_are_excluded_and_taken_back(lab, client, server, ada):
    add_paid_study(lab)
    people = [from_prolific(client, name).play() for name in ("aa", "bb")]
    ada.goto(f"{server.url}/admin/studies/study/runs")
    ada.get_by_label("Tick all on this page").check()
    ada.get_by_label("Reason for excluding").fill("pilot")
    ada.get_by_role("button", name="Exclude").dblclick()
    expect(ada.get_by_role("status")).to_contain_text("Excluded 2 runs")
    ada.get_by_label("Tick run 2").check()
    ada.get_by_role("button", name="Undo exclusion").click()
    expect(ada.get_by_role("status")).to_contain_text("Undid the exclusion of 1 run")
    assert [person.run.exclusion_reason for person in people] == ["pilot", None]


def test_a_declined_question_changes_nothing(lab, server, ada):
    add_study(lab, "selection")
    ada.goto(f"{server.url}/admin/studies/study/team")
    ada.once("dialog", lambda dialog: dialog.dismiss())
    ada.get_by_role("button", name="Delete for good").click()
    assert ada.reload().ok
    ada.once("dialog", lambda dialog: dialog.accept())
    ada.get_by_role("button", name="Delete for good").click()
    expect(ada.get_by_text("No studies yet")).to_be_visible()


def test_a_copied_resume_link_goes_on_in_another_browser(lab, client, server, ada, new_context):
    finished = {"code": "DONE42", "redirect": f"{server.url}/healthz"}
    add_paid_study(lab, recruitment={"source": "prolific", "finished": finished})
    person = from_prolific(client, "person1").play(until="market")
    ada.context.grant_permissions(["clipboard-read", "clipboard-write"])
    ada.goto(f"{server.url}/admin/studies/study/runs/1")
    ada.get_by_role("button", name="Make a resume link").click()
    ada.get_by_role("button", name="Copy").click()
    expect(ada.get_by_role("button", name="Copied")).to_be_visible()
    link = ada.evaluate("navigator.clipboard.readText()")

    assert "DONE42" in Player(new_context().new_page()).open(link).play().text
    assert person.run.status == "finished"
