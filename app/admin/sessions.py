"""The login cookie, and whose it is."""

from dataclasses import dataclass

from flask import Flask, Request, request, session
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_login import LoginManager, current_user, login_user

from trialtree.app.accounts.store import Account, find_account
from trialtree.app.admin.addresses import ADMIN
from trialtree.app.storage.schema import accounts
from trialtree.app.web.context import current_lab

SESSION_LIFETIME_S = 14 * 86_400


class _AdminSessions(SecureCookieSessionInterface):
    """Only the admin pages have a session, and its cookie follows the public address."""

    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        return super().open_session(app, request) if request.path.startswith(ADMIN) else None

    def get_cookie_path(self, app: Flask) -> str:
        return cookie_path()

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


@dataclass(frozen=True)
class _User:
    """An account as Flask-Login wants it."""

    account: Account
    is_active = is_authenticated = True

    def get_id(self) -> str:
        return self.account.session_key


def add_sessions(app: Flask) -> None:
    app.session_interface = _AdminSessions()
    app.config.update(
        SESSION_COOKIE_NAME="trialtree_session",
        SESSION_COOKIE_SAMESITE="Lax",
        PERMANENT_SESSION_LIFETIME=SESSION_LIFETIME_S,
    )
    manager = LoginManager(app, add_context_processor=False)
    manager.user_loader(_load_user)


def cookie_path() -> str:
    return request.script_root + ADMIN


def start_session(account: Account) -> None:
    session.clear()
    login_user(_User(account))


def logged_in_account() -> Account | None:
    account: Account | None = getattr(current_user, "account", None)
    return account


def _load_user(session_key: str) -> _User | None:
    with current_lab().database.read() as connection:
        found = find_account(connection, accounts.c.session_key == session_key)
    return _User(found) if found and not found.disabled else None
