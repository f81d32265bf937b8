"""Serving with granian: one worker process, whose threads share one group commit.

This process only watches the worker, so it leaves the application's imports to that.
"""

import gc
import socket
from collections.abc import Callable
from functools import partial
from wsgiref.types import WSGIApplication

from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels
from sqlalchemy import URL

from trialtree.analysis.errors import InputError
from trialtree.app.child_process import exit_with_parent
from trialtree.app.web.hosting import Hosting

THREADS = 64
MAX_CONNECTIONS = 8192
SHUTDOWN_TIMEOUT_S = 15


def free_address(host: str, port: int) -> str:
    """The host as a number, which granian needs, if nothing listens there.

    granian shares a port with whoever has it, so a second server would get half the people.
    """
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as listener:
            return str(listener.getsockname()[0])
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from error


def run_server(
    database: URL, hosting: Hosting, host: str, port: int, on_start: Callable[[], None]
) -> None:
    server = Granian(
        "trialtree",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        websockets=False,
        blocking_threads=THREADS,
        backlog=MAX_CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=SHUTDOWN_TIMEOUT_S,
        log_level=LogLevels.error,
    )
    server.on_startup(on_start)
    server.serve(target_loader=partial(_load_in_worker, database, hosting), wrap_loader=False)


def _load_in_worker(database: URL, hosting: Hosting) -> WSGIApplication:
    exit_with_parent()
    gc.disable()  # Imports leave next to no garbage.
    from trialtree.app.web.worker import start_worker

    app = start_worker(database, hosting)
    gc.freeze()  # Spares every later collection a search through all the loaded modules.
    gc.enable()
    return app
