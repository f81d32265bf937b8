"""Exports for the server, made in a process of their own so that participants never wait.

A new process takes longer over its imports than over most exports, so one is kept ready.
"""

import gc
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import Empty, Full, Queue
from typing import Any

from sqlalchemy import URL

from trialtree.app.export.request import ExportRequest
from trialtree.app.jobs.process import Apart, ProcessFailed, Reporter
from trialtree.app.lab import Lab
from trialtree.experiments.paradigm import paradigms
from trialtree.experiments.plan import Json

# After a start, the participants who were waiting come first.
READY_AFTER_S = 10

_ready: Queue[Apart[Any]] = Queue(maxsize=1)
# On Linux such a process dies with the thread that started it, and those of requests come and go.
_starter = ThreadPoolExecutor(1, "export starter")


def export_apart(lab: Lab, request: ExportRequest, target: Path) -> Json:
    """As `delivery.export_study`."""
    return _run(partial(_in_process, lab.database.url, partial(_study, request, target)))


def export_table_apart(
    lab: Lab, request: ExportRequest, name: str, folder: Path
) -> Path | list[str]:
    """As `delivery.export_table`."""
    return _run(partial(_in_process, lab.database.url, partial(_table, request, name, folder)))


def get_ready_for_exports() -> None:
    def start() -> None:
        with suppress(ProcessFailed):  # The first export will then start its own.
            _run(_import_all)

    timer = threading.Timer(READY_AFTER_S, start)
    timer.daemon = True
    timer.start()


def _run[T](work: Callable[[Reporter], T]) -> T:
    process: Apart[T] = _hand_to_the_ready_one(work) or _starter.submit(Apart(work).start).result()
    try:
        return process.result()
    finally:
        try:
            _ready.put_nowait(process)
        except Full:
            process.stop()


def _hand_to_the_ready_one[T](work: Callable[[Reporter], T]) -> Apart[T] | None:
    try:
        process = _ready.get_nowait()
    except Empty:
        return None
    if process.take_on(work):
        return process
    process.stop()
    return None


def _import_all(reporter: Reporter) -> None:
    import trialtree.app.export.delivery  # noqa: F401

    paradigms()
    gc.freeze()  # Spares every later collection a search through all the loaded modules.


def _in_process[T](database: URL, export: Callable[[Lab], T], reporter: Reporter) -> T:
    """Between exports the process holds no connection, and little memory."""
    import pyarrow as pa

    lab = Lab(database)
    try:
        return export(lab)
    finally:
        lab.database.close()
        pa.system_memory_pool().release_unused()


def _study(request: ExportRequest, target: Path, lab: Lab) -> Json:
    from trialtree.app.export.delivery import export_study

    return export_study(lab, request, target)


def _table(request: ExportRequest, name: str, folder: Path, lab: Lab) -> Path | list[str]:
    from trialtree.app.export.delivery import export_table

    return export_table(lab, request, name, folder)
