"""The first account, logging in and logging out."""

from hmac import compare_digest
from secrets import token_hex

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, Signer
from werkzeug import Response

from trialtree.app.accounts.login import TooManyGuesses, authenticate
from trialtree.app.accounts.passwords import hash_password
from trialtree.app.accounts.store import (
    Account,
    create_first_account,
    end_sessions,
    has_accounts,
    normal_name,
)
from trialtree.app.admin import forms
from trialtree.app.admin.access import current_account, requires
from trialtree.app.admin.addresses import ADMIN
from trialtree.app.admin.layout import sentence
from trialtree.app.admin.sessions import cookie_path, start_session
from trialtree.app.storage.throttle import network_of
from trialtree.app.web.context import current_lab

BROWSER_COOKIE = "trialtree_browser"
BROWSER_COOKIE_LIFETIME_S = 365 * 86_400

pages = Blueprint("login", __name__)


class LoginForm(forms.Form):
    name = forms.line_field("Name", longest=100, autocomplete="username", autofocus="")
    password = forms.password_field("Password")


class FirstAccountForm(forms.Form):
    name = forms.line_field("Name", "A user name or an email address.", autocomplete="username")
    password = forms.new_password_field("Password")
    repeated = forms.repeat_password_field()


@pages.route("/setup/<key>", methods=["GET", "POST"])
@requires("anyone")
def first_account(key: str) -> ResponseReturnValue:
    lab = current_lab()
    if not compare_digest(key.encode(), lab.secrets["setup"].encode()) or _is_set_up():
        abort(404, "This link is wrong, or the first account has been created already.")
    form = FirstAccountForm()
    if form.validate_on_submit():
        with forms.errors_beside(form.name):
            password_hash = hash_password(form.password.data)
            with lab.database.write() as connection:
                account = create_first_account(connection, form.name.data, password_hash)
            return _admit(account)
    return render_template("admin/first_account.html", form=form), 400 if form.errors else 200


@pages.route("/login", methods=["GET", "POST"])
@requires("anyone")
def log_in() -> ResponseReturnValue:
    form, status = LoginForm(), 400 if request.method == "POST" else 200
    if form.validate_on_submit():
        try:
            if account := check_password(form.name.data, form.password.data):
                return _admit(account)
            form.password.errors.append("The name or the password is wrong.")
        except TooManyGuesses as error:
            form.password.errors.append(sentence(error))
            status = 429
    return render_template("admin/login.html", form=form, is_set_up=_is_set_up()), status


@pages.post("/logout")
@requires("account")
def log_out() -> Response:
    """In every browser: nothing tells a copy of this cookie from another login."""
    with current_lab().database.write() as connection:
        end_sessions(connection, current_account())
    session.clear()
    return redirect(url_for(".log_in"))


def check_password(name: str, password: str) -> Account | None:
    try:
        browser = _browser_signer(name).unsign(request.cookies.get(BROWSER_COOKIE, "")).decode()
    except BadSignature:
        browser = None
    address = network_of(request.remote_addr or "")
    return authenticate(current_lab(), name, password, address, browser)


def _is_set_up() -> bool:
    with current_lab().database.read() as connection:
        return has_accounts(connection)


def _browser_signer(name: str) -> Signer:
    return Signer(current_lab().secrets["session"], salt=f"browser of {normal_name(name)}")


def _admit(account: Account) -> Response:
    start_session(account)
    wanted = request.args.get("next", "")
    is_ours = wanted.startswith(f"{ADMIN}/") and wanted.isprintable()
    response = redirect(request.script_root + wanted if is_ours else url_for("studies.index"))
    response.set_cookie(
        BROWSER_COOKIE,
        _browser_signer(account.name).sign(token_hex(16)).decode(),
        max_age=BROWSER_COOKIE_LIFETIME_S,
        path=cookie_path(),
        secure=request.is_secure,
        httponly=True,
        samesite="Lax",
    )
    return response
