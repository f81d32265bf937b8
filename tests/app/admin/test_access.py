"""Walks the route map, so that no page can be added without a guard."""

import re
import time
from io import BytesIO
from zipfile import ZipFile

import pytest
from sqlalchemy import select

from support.admin import Researcher, add_account, researcher
from support.paid_study import add_paid_study, from_prolific
from support.participant import Participant
from support.studies import change_study
from trialtree.app.accounts.tokens import create_token
from trialtree.app.admin.access import requires
from trialtree.app.storage.schema import metadata
from trialtree.app.web.application import Hosting, create_app

PUBLIC_BLUEPRINTS = {"participant", "bootstrap"}
PUBLIC = {"asset", "login.log_in", "login.first_account"}
# These change nothing of the study or its data.
VIEWERS_MAY_POST = {"runs.find", "export.download", "editor.preview.start"}
FIELDS = """page run status number text reason name role key version flag condition kind
format person standing label source project currency slug preset simulated"""


def guarded_requests(app, slug="study"):
    """(endpoint, method, path) for each route that is not listed as public."""
    for rule in app.url_map.iter_rules():
        if rule.endpoint not in PUBLIC and rule.endpoint.split(".")[0] not in PUBLIC_BLUEPRINTS:
            path = re.sub(r"<any\(\W?([\w-]+)[^>]*>", r"\1", rule.rule.replace("<slug>", slug))
            for method in sorted(rule.methods - {"OPTIONS"}):
                yield rule.endpoint, method, re.sub("<[^>]+>", "1", path)


def send(who, method, path, **options):
    form = None if method in ("GET", "HEAD") else {"csrf_token": who.csrf_token()}
    return who.client.open(path, method=method, data=form, **options)


def everything_stored(lab):
    with lab.database.read() as connection:
        return {
            table.name: connection.execute(select(table)).all() for table in metadata.sorted_tables
        }


@pytest.fixture
def study(lab, client):
    study = add_paid_study(lab)
    from_prolific(client, "person1").play()
    add_account(lab, "owner", study=study, role="owner")
    return study


@pytest.fixture
def routes(client):
    found = list(guarded_requests(client.application))
    assert len(found) > 50
    return found


def test_every_route_refuses_a_stranger(lab, client, study, routes):
    stranger, before = Researcher(client), everything_stored(lab)
    for endpoint, method, path in routes:
        response = send(stranger, method, path)
        if path.startswith("/api/"):
            assert response.status_code == 401, endpoint
        else:
            assert response.status_code == 302, endpoint
            assert response.location.startswith("/admin/login"), endpoint
    assert everything_stored(lab) == before


def test_a_study_does_not_exist_for_the_owner_of_another(lab, client, study, routes):
    account = add_account(lab, "eve", study=add_paid_study(lab, "other"), role="owner")
    with lab.database.write() as connection:
        headers = {"Authorization": f"Bearer {create_token(connection, account, 'notebook')}"}
    eve = Researcher(client).log_in("eve")
    before = everything_stored(lab)
    for endpoint, method, path in routes:
        if "/studies/study" in path:
            refused = send(eve, method, path, headers=headers)
            missing = path.replace("/studies/study", "/studies/missing")
            assert refused.status_code == 404, endpoint
            assert len(refused.data) == len(send(eve, method, missing, headers=headers).data)
    assert everything_stored(lab) == before
    assert "/studies/study" not in eve.get("/admin").text


def test_a_viewer_changes_nothing(lab, client, study, routes):
    viewer = researcher(client, "vi", study=study, role="viewer")
    before = everything_stored(lab)
    for endpoint, method, path in routes:
        if path.startswith("/admin/studies/study") and endpoint not in VIEWERS_MAY_POST:
            response = send(viewer, method, path)
            assert response.status_code == 403 or method in ("GET", "HEAD"), endpoint
            assert response.status_code < 500, endpoint
            assert b"person1" not in response.data, endpoint
    assert everything_stored(lab) == before


def test_a_viewer_sees_no_code_or_address_that_claims_pay(lab, client, admin, study, routes):
    exits = {"finished": {"code": "SECRET"}, "declined": {"redirect": "https://a.example/SECRET"}}
    change_study(lab, recruitment=exits)
    viewer = researcher(client, "vi", study=study, role="viewer")
    paths = [path for _, method, path in routes if method == "GET" and "/studies/study" in path]
    paths.append("/admin/studies/study/edit/study/recruitment")

    def telling(who):
        for path in paths:
            content = who.get(path).data
            if content.startswith(b"PK") and "download" in path:
                content = ZipFile(BytesIO(content)).read("study.toml")
            if b"SECRET" in content:
                yield path.rpartition("/")[2]

    assert set(telling(admin)) == {"recruit", "recruitment", "versions", "download"}
    assert list(telling(viewer)) == []
    condition = study.definition.conditions[0].name
    form = {"condition": condition, "phase": "debriefing"}
    link = viewer.post("/admin/studies/study/edit/preview", form).location
    preview = Participant(client, token=link.partition("#")[2])
    preview.resume()
    assert preview.play().view["end"]["code"] == "PREVIEW"


def test_another_studys_runs_and_batches_are_out_of_reach_through_ones_own(lab, client, study):
    owner = Researcher(client).log_in("owner")
    batch = {"source": "prolific", "project": "p1", "currency": "GBP"}
    assert owner.post("/admin/studies/study/pay/batches", batch).location.endswith("/batches/1")
    eve = researcher(client, "eve", study=add_paid_study(lab, "other"), role="owner")
    before = everything_stored(lab)
    form = {"run": 1, "reason": "mine", "number": 1, "text": "person1"}
    for endpoint, method, path in guarded_requests(client.application, "other"):
        if re.match("/admin/studies/other/(runs|pay)/", path):
            response = eve.post(path, form) if method == "POST" else eve.get(path)
            assert response.status_code != 200, endpoint
    eve.post("/admin/erase", {"person": "person1", "run": 1})
    assert "person1" not in eve.get("/admin/studies/other/runs?run=1").text
    assert everything_stored(lab) == before


def test_only_the_owner_chooses_the_team_or_deletes(client, study):
    editor = researcher(client, "ed", study=study, role="editor")
    for path in ("team", "team/delete"):
        form = {"name": "ed", "role": "owner"}
        assert editor.post(f"/admin/studies/study/{path}", form).status_code == 403


def test_only_administrators_manage_accounts_and_read_the_whole_log(client, study, routes):
    owner = Researcher(client).log_in("owner")
    theirs = [route for route in routes if route[0].startswith(("accounts.", "site_log."))]
    assert {send(owner, method, path).status_code for _, method, path in theirs} == {403}


def test_every_post_needs_its_own_sessions_csrf_token(lab, client, admin, study, routes):
    anothers = Researcher(client).csrf_token()
    posts = [path for _, method, path in routes if method == "POST"]
    before = everything_stored(lab)
    for path in [*posts, "/admin/login", f"/admin/setup/{lab.secrets['setup']}"]:
        for form in ({}, {"csrf_token": anothers}):
            response = admin.client.post(path, data=form)
            assert (response.status_code, "CSRF" in response.text) == (400, True), path
    assert everything_stored(lab) == before


def test_a_form_does_not_expire(admin, monkeypatch):
    token, tomorrow = admin.csrf_token(), time.time() + 86_400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    form = {"csrf_token": token, "label": "notebook"}
    assert admin.client.post("/admin/account/tokens", data=form).status_code == 200


def test_a_view_that_names_no_right_is_refused_even_to_an_administrator(lab):
    app = create_app(lab, Hosting())
    app.add_url_rule("/admin/forgotten", "forgotten", lambda: "secret")
    app.add_url_rule("/admin/loose/<slug>", "loose", requires("account")(lambda slug: "secret"))
    administrator = researcher(app.test_client(), "root", administrator=True)
    assert administrator.get("/admin/forgotten").status_code == 403
    assert administrator.get("/admin/loose/study").status_code == 403


@pytest.mark.parametrize("junk", ["", "x", "-1", "9" * 30, "²", "a\0b", "'\"<>%"])
def test_junk_in_any_field_is_no_server_error(client, admin, study, routes, junk):
    for endpoint, method, path in routes:
        if endpoint in ("login.log_out", "team.delete", "accounts.index", "accounts.reset"):
            continue
        values = dict.fromkeys(FIELDS.split(), junk)
        if method == "POST":
            assert admin.post(path, values).status_code < 500, endpoint
        elif method == "GET":
            assert admin.get(path, query_string=values).status_code < 500, endpoint


def test_participants_get_no_cookie_and_no_way_into_the_admin_pages(client, study):
    for path in ("/s/study", "/s/missing", "/nowhere"):
        response = client.get(path)
        assert "Set-Cookie" not in response.headers
        assert 'href="/admin' not in response.text
    assert "There is no study at this address" in client.get("/s/missing").text
