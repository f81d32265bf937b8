"""Puts the Flask application together."""

from importlib.resources import files

from flask import Flask

from trialtree.app.admin.setup import add_admin
from trialtree.app.lab import Lab
from trialtree.app.runs.writer import Writer
from trialtree.app.web import participant
from trialtree.app.web.assets import serve_assets
from trialtree.app.web.context import Services
from trialtree.app.web.headers import add_default_headers
from trialtree.app.web.hosting import Hosting
from trialtree.app.web.run_api import with_run_api

__all__ = ["Hosting", "create_app"]

MAX_UPLOAD_BYTES = 50_000_000


def create_app(lab: Lab, hosting: Hosting) -> Flask:
    root = str(files("trialtree.templates"))
    # Flask's search for an instance folder, which we don't use, can fail on a namespace package.
    app = Flask("trialtree", static_folder=None, root_path=root, instance_path=root)
    app.template_folder = "."
    app.config.update(SECRET_KEY=lab.secrets["session"], MAX_CONTENT_LENGTH=MAX_UPLOAD_BYTES)
    app.extensions["trialtree"] = Services(lab, Writer(lab))
    app.register_blueprint(participant.pages)
    app.after_request(add_default_headers)
    add_admin(app)
    serve_assets(app)
    whole = with_run_api(app.wsgi_app, lambda: app.extensions["trialtree"])
    app.wsgi_app = hosting.around(whole)  # type: ignore[method-assign,assignment]
    return app
