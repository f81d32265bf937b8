"""Adds the researchers' pages to the application."""

from flask import Flask
from flask_bootstrap import Bootstrap5
from flask_wtf import CSRFProtect
from werkzeug.routing import IntegerConverter

from trialtree.app.admin import (
    accounts,
    api,
    audit_log,
    erase_person,
    export,
    login,
    overview,
    own_account,
    pay,
    recruit,
    runs,
    studies,
    team,
)
from trialtree.app.admin.access import API, check_access
from trialtree.app.admin.addresses import ADMIN
from trialtree.app.admin.editor import blueprint as editor
from trialtree.app.admin.editor import transfer
from trialtree.app.admin.errors import add_error_pages
from trialtree.app.admin.jobs import control, planning, results
from trialtree.app.admin.layout import add_layout
from trialtree.app.admin.sessions import add_sessions

# Under /admin.
SITE_PAGES = [
    login.pages,
    studies.pages,
    transfer.site_pages,
    erase_person.pages,
    own_account.pages,
    accounts.pages,
    audit_log.site_pages,
]
# Under /admin/studies/<slug>.
STUDY_PAGES = [
    overview.pages,
    editor.pages,
    recruit.pages,
    runs.pages,
    pay.pages,
    export.pages,
    results.pages,
    planning.pages,
    control.pages,
    team.pages,
    audit_log.study_pages,
]


class _IdConverter(IntegerConverter):
    """<id:name> is a number that the database can hold."""

    regex = "[0-9]{1,9}"


def add_admin(app: Flask) -> None:
    app.config.update(
        BOOTSTRAP_SERVE_LOCAL=True,
        WTF_CSRF_CHECK_DEFAULT=False,  # check_access does it, and spares the participants' routes.
        WTF_CSRF_TIME_LIMIT=None,  # An expiry would lose a half-written study.
    )
    app.static_url_path = "/static"  # Bootstrap-Flask builds its own address from this.
    app.url_map.converters["id"] = _IdConverter
    Bootstrap5(app)
    CSRFProtect(app)
    add_sessions(app)
    add_layout(app)
    add_error_pages(app)
    app.before_request(check_access)
    app.register_blueprint(api.pages, url_prefix=API)
    for prefix, blueprints in ((ADMIN, SITE_PAGES), (f"{ADMIN}/studies/<slug>", STUDY_PAGES)):
        for blueprint in blueprints:
            app.register_blueprint(blueprint, url_prefix=prefix + (blueprint.url_prefix or ""))
