import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from support.admin import PASSWORD, Researcher, add_account, text_of
from trialtree.app.accounts import passwords
from trialtree.app.admin.addresses import first_account_path
from trialtree.app.storage.schema import accounts, throttles

pytestmark = pytest.mark.both_databases


def first_account(name, password=PASSWORD):
    return {"name": name, "password": password, "repeated": password}


def stored(lab, table):
    with lab.database.read() as connection:
        return connection.execute(select(table)).all()


def at(client, address):
    return Researcher(client, environ_base={"REMOTE_ADDR": address})


def open_setup(client, path):
    """A browser with the form open, and a function that sends it."""
    browser = client.application.test_client()
    token = browser.get(path).text.split('name="csrf_token" value="')[1].split('"')[0]
    return browser, lambda form: browser.post(path, data=form | {"csrf_token": token})


def test_the_link_creates_one_administrator_and_is_then_spent(lab, client):
    path = first_account_path(lab)
    assert lab.secrets["setup"] not in client.get("/admin", follow_redirects=True).text
    assert client.get("/admin/setup/" + "0" * 64).status_code == 404
    browser, send = open_setup(client, path)
    assert "Use 12 to 200 characters" in send(first_account("ada", "short")).text
    assert "no spaces" in send(first_account("a da")).text
    assert "differ" in send(first_account("ada") | {"repeated": "another password"}).text
    assert send(first_account(" Ada ")).location == "/admin/"
    assert browser.get("/admin/accounts").status_code == 200

    (account,) = stored(lab, accounts)
    assert account.name == "ada"
    assert account.password_hash.startswith("scrypt:32768:8:3$")
    assert first_account_path(lab) is None
    assert client.get(path).status_code == 404


def test_people_who_send_the_link_at_once_make_one_account(lab, client):
    senders = [open_setup(client, first_account_path(lab))[1] for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: senders[n](first_account(f"user{n}")), range(4)))
    assert [reply.status_code for reply in replies].count(302) == 1
    assert len(stored(lab, accounts)) == 1


def test_a_wrong_name_and_a_wrong_password_read_alike(lab, client):
    add_account(lab, "ada")
    browser = Researcher(client)
    wrong = [browser.try_log_in("ada", "not the password"), browser.try_log_in("nobody")]
    assert [reply.status_code for reply in wrong] == [400, 400]
    assert text_of(wrong[0]) == text_of(wrong[1])
    assert browser.get("/admin").status_code == 302


def test_logging_out_ends_the_session_and_any_copy_of_its_cookie(client, admin):
    cookie, copy = admin.client.get_cookie("trialtree_session", path="/admin"), Researcher(client)
    copy.client.set_cookie(cookie.key, cookie.value, path="/admin")
    assert copy.get("/admin").status_code == 200
    admin.post("/admin/logout")
    assert (admin.get("/admin").status_code, copy.get("/admin").status_code) == (302, 302)
    assert admin.log_in("ada").get("/admin").status_code == 200


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/admin/account?x=1", "/admin/account?x=1"),
        ("https://elsewhere.example/admin/", "/admin/"),
        ("//elsewhere.example", "/admin/"),
        ("/admin/\r\nSet-Cookie: a=b", "/admin/"),
    ],
)
def test_login_leads_on_only_to_admin_pages(lab, client, wanted, reached):
    add_account(lab, "ada")
    assert Researcher(client).try_log_in("ada", query_string={"next": wanted}).location == reached


def test_guessing_is_stopped_for_a_while_and_for_the_guesser_only(lab, client, monkeypatch):
    add_account(lab, "ada")
    guesser = at(client, "203.0.113.9")
    codes = [guesser.try_log_in("ada", f"guess {n}").status_code for n in range(60)]
    assert codes == [400] * 10 + [429] * 50
    assert guesser.try_log_in("ada").status_code == 429
    assert at(client, "198.51.100.1").try_log_in("ada").status_code == 302
    assert "203.0.113.9" not in str(stored(lab, throttles))

    later = time.time_ns() + 16 * 60 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert guesser.try_log_in("ada").status_code == 302


def test_guesses_from_many_addresses_do_not_keep_out_a_known_browser(lab, client):
    add_account(lab, "ada")
    add_account(lab, "eve")
    own = at(client, "203.0.113.0").log_in("ada")
    own.post("/admin/logout")
    for address in range(5):
        for _ in range(10):
            assert at(client, f"203.0.113.{address}").try_log_in("ada", "guess").status_code == 400
    assert at(client, "198.51.100.1").try_log_in("ada").status_code == 429
    assert at(client, "198.51.100.2").log_in("eve").try_log_in("ada").status_code == 429
    assert own.try_log_in("ada").status_code == 302


def test_one_address_cannot_try_name_after_name(lab, client, monkeypatch):
    add_account(lab, "ada")
    monkeypatch.setattr(passwords, "METHOD", "pbkdf2:sha256:1")
    codes = [Researcher(client).try_log_in(f"name{n}").status_code for n in range(51)]
    assert codes == [400] * 50 + [429]


def test_right_passwords_do_not_count(lab, client):
    add_account(lab, "ada")
    assert {Researcher(client).try_log_in("ada").status_code for _ in range(12)} == {302}
