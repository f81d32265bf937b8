"""Who may call a view. One that does not say, with `requires`, is refused to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from flask import abort, current_app, g, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from trialtree.app.accounts.roles import Role, includes, role_in
from trialtree.app.accounts.store import Account
from trialtree.app.accounts.tokens import token_holder
from trialtree.app.admin.addresses import ADMIN
from trialtree.app.admin.sessions import logged_in_account
from trialtree.app.studies.definition import Definition
from trialtree.app.studies.store import UnknownStudy, find_study
from trialtree.app.web.context import current_lab

API = "/api"
Need = Literal["anyone", "account", "administrator"] | Role


@dataclass(frozen=True)
class Needs:
    to_read: Need
    to_post: Need


def requires[View: Callable[..., object]](
    need: Need, *, to_post: Need | None = None
) -> Callable[[View], View]:
    """A role applies to the study named by <slug> in the URL; the view gets it as `study`.

    Posting to a viewer's page takes an editor, unless `to_post` says otherwise.
    """

    def mark(view: View) -> View:
        view.__dict__["needs"] = Needs(need, to_post or ("editor" if need == "viewer" else need))
        return view

    return mark


def current_account() -> Account:
    account: Account = g.account
    return account


def may(role: Role) -> bool:
    """Whether the current account has this role, or a higher one, in the current study."""
    return "role" in g and includes(g.role, role)


def as_shown(definition: Definition) -> Definition:
    """A completion code or address claims pay or credit, so only those who may pay see them."""
    return definition if may("editor") else definition.without_exits()


def check_access() -> Response | None:
    rule = request.url_rule
    if rule is None or not rule.rule.startswith((ADMIN, API)):
        return None
    needs: Needs | None = getattr(current_app.view_functions[rule.endpoint], "needs", None)
    if needs is None:
        abort(403, "This page does not say who may see it.")
    need = needs.to_read if request.method in ("GET", "HEAD") else needs.to_post
    if need != "anyone":
        account = _token_account() if rule.rule.startswith(API) else logged_in_account()
        if account is None:
            wanted = request.full_path.rstrip("?") if request.method == "GET" else None
            return redirect(url_for("login.log_in", next=wanted))
        g.account = account
        _check_right(account, need)
    # After the rights, so that no stranger's upload is read.
    current_app.extensions["csrf"].protect()
    # PostgreSQL can neither store nor search for one.
    if any("\0" in value for values in request.values.listvalues() for value in values):
        abort(400, "The request holds a NUL character.")
    return None


def _token_account() -> Account:
    if request.authorization and request.authorization.token:
        with current_lab().database.read() as connection:
            if account := token_holder(connection, request.authorization.token):
                return account
    advice = "Send a valid API token in the header Authorization: Bearer TOKEN."
    raise Unauthorized(advice, www_authenticate=WWWAuthenticate("bearer"))


def _check_right(account: Account, need: Literal["account", "administrator"] | Role) -> None:
    arguments = request.view_args or {}
    if need == "administrator" and not account.is_administrator:
        abort(403, "Only an administrator may do this.")
    if need == "account" or need == "administrator":
        if "slug" in arguments:
            abort(403, "This page does not say which role it needs.")
        return
    lab = current_lab()
    with lab.database.read() as connection:
        try:
            study = find_study(lab, connection, arguments.pop("slug"))
            role = role_in(connection, account, study.id)
        except UnknownStudy:
            role = None
    if role is None:
        abort(404, "There is no such study, or it has not been shared with you.")
    g.study, g.role = study, role
    if not includes(role, need):
        abort(403, f"This takes the role of {need}, and yours in this study is {role}.")
    arguments["study"] = study
