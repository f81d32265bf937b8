"""The process that answers the requests."""

from multiprocessing.util import Finalize

from flask import Flask
from sqlalchemy import URL

from trialtree.app.jobs.runner import Runner
from trialtree.app.lab import Lab
from trialtree.app.web.application import create_app
from trialtree.app.web.hosting import Hosting
from trialtree.app.web.housekeeping import start_housekeeping


def start_worker(database: URL, hosting: Hosting) -> Flask:
    lab = Lab(database)
    start_housekeeping(lab)
    jobs = Runner(lab)
    jobs.start()
    Finalize(None, jobs.stop, exitpriority=0)  # A worker process runs no atexit functions.
    return create_app(lab, hosting)
