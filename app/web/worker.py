"""The process that answers the requests."""

from multiprocessing.util import Finalize
from threading import Timer

from flask import Flask
from sqlalchemy import URL

from trialtree.app.export.apart import READY_AFTER_S, get_ready_for_exports
from trialtree.app.jobs.runner import Runner
from trialtree.app.lab import Lab
from trialtree.app.web.application import create_app
from trialtree.app.web.hosting import Hosting
from trialtree.app.web.housekeeping import start_housekeeping
from trialtree.app.web.warm_up import warm_up


def start_worker(database: URL, hosting: Hosting) -> Flask:
    lab = Lab(database)
    start_housekeeping(lab)
    get_ready_for_exports()
    jobs = Runner(lab)
    jobs.start()
    Finalize(None, jobs.stop, exitpriority=0)  # A worker process runs no atexit functions.
    app = create_app(lab, hosting)
    later = Timer(READY_AFTER_S, warm_up, [app])
    later.daemon = True
    later.start()
    return app
