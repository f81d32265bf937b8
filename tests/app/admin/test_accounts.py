import pytest
from click.testing import CliRunner
from sqlalchemy import select

from support.admin import PASSWORD, Researcher, add_account, audit_entries, copy_box, researcher
from support.command import run
from trialtree.app.accounts import passwords
from trialtree.app.cli.main import trialtree
from trialtree.app.storage.schema import api_tokens

pytestmark = pytest.mark.both_databases

NEW = "a quite different one"


@pytest.fixture(autouse=True)
def _quick_hashes(monkeypatch):
    """test_login.py tests the real method, which is slow on purpose."""
    monkeypatch.setattr(passwords, "METHOD", "scrypt:1024:1:1")


def new_token(who):
    return copy_box(who.post("/admin/account/tokens", {"label": "notebook"}), "API token")


def api_status(client, token):
    return client.get("/api/studies", headers={"Authorization": f"Bearer {token}"}).status_code


def test_a_password_change_ends_the_other_sessions(client, admin):
    other = Researcher(client).log_in("ada")
    form = {"current": "not the password", "password": NEW, "repeated": NEW}
    assert "This is not your password" in admin.post("/admin/account/password", form).text
    assert other.get("/admin").status_code == 200

    assert admin.post("/admin/account/password", form | {"current": PASSWORD}).status_code == 302
    assert (admin.get("/admin").status_code, other.get("/admin").status_code) == (200, 302)
    assert other.try_log_in("ada").status_code == 400
    other.log_in("ada", NEW)


def test_an_administrator_adds_resets_and_disables_an_account(lab, client, admin):
    first = copy_box(admin.post("/admin/accounts", {"name": "Bo"}), "New password")
    assert "exists already" in admin.post("/admin/accounts", {"name": "bo"}).text
    bo = Researcher(client).log_in("bo", first)
    assert bo.get("/admin/accounts").status_code == 403

    token = new_token(bo)
    second = copy_box(admin.post("/admin/accounts/reset", {"name": "bo"}), "New password")
    assert (bo.get("/admin").status_code, api_status(client, token)) == (302, 401)

    token = new_token(bo.log_in("bo", second))
    admin.post("/admin/accounts/standing", {"name": "bo", "standing": "disabled"})
    assert (bo.get("/admin").status_code, api_status(client, token)) == (302, 401)
    assert bo.try_log_in("bo", second).status_code == 400

    admin.post("/admin/accounts/standing", {"name": "bo", "standing": "administrator"})
    assert bo.get("/admin").status_code == 302
    assert bo.log_in("bo", second).get("/admin/accounts").status_code == 200
    assert ("ada", "changed account", "bo, disabled") in audit_entries(lab)
    assert "reset password" in admin.get("/admin/log").text


def test_the_last_administrator_stays_one(admin):
    for standing in ("disabled", "researcher"):
        refused = admin.post("/admin/accounts/standing", {"name": "ada", "standing": standing})
        assert "There must be one administrator" in refused.text
    assert admin.get("/admin/accounts").status_code == 200


def test_a_token_is_shown_once_stored_hashed_and_revoked_by_its_holder_alone(lab, client, admin):
    token = new_token(admin)
    with lab.database.read() as connection:
        assert token[10:] not in str(connection.execute(select(api_tokens)).all())
    assert token not in admin.get("/admin/account").text
    researcher(client, "eve").post("/admin/account/tokens/1/revoke")
    assert api_status(client, token) == 200
    admin.post("/admin/account/tokens/1/revoke")
    assert api_status(client, token) == 401


def test_a_token_opens_no_admin_page_and_a_cookie_no_api(client, admin):
    headers = {"Authorization": f"Bearer {new_token(admin)}"}
    assert client.get("/admin", headers=headers).status_code == 302
    assert client.post("/api/studies", headers=headers).status_code == 405
    assert admin.get("/api/studies").status_code == 401


def test_the_command_resets_a_password_and_lifts_the_limit_on_guesses(lab, client, admin):
    browser = Researcher(client)
    assert [browser.try_log_in("ada", "guess").status_code for _ in range(11)][-1] == 429
    password = run("account", "reset", "Ada").stdout.split("Password: ")[1].strip()
    browser.log_in("ada", password)
    assert admin.get("/admin").status_code == 302


def test_the_command_lists_and_adds_accounts(lab):
    assert "Added ada (administrator)" in run("account", "add", "ada").stdout
    add_account(lab, "bo")
    assert run("account", "list").stdout.split() == ["ada", "administrator", "bo", "researcher"]
    unknown = run("account", "reset", "cy")
    assert (unknown.exit_code, unknown.stderr) == (2, "Error: there is no account named 'cy'\n")


def test_the_command_can_ask_for_the_password(lab, client):
    add_account(lab, "ada")
    arguments = ["account", "reset", "ada", "--prompt"]
    short = CliRunner().invoke(trialtree, arguments, input="short\nshort\n")
    assert (short.exit_code, "12 to 200 characters" in short.stderr) == (2, True)
    assert NEW not in CliRunner().invoke(trialtree, arguments, input=f"{NEW}\n{NEW}\n").output
    Researcher(client).log_in("ada", NEW)
