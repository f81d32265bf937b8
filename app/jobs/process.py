"""Work done in a process of its own and at low priority, so that participants never wait."""

import ctypes
import logging
import os
import pickle
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing import connection, get_context
from typing import Any, Protocol, Self

from trialtree.analysis.errors import InputError
from trialtree.app.child_process import exit_with_parent

NICENESS = 10
PROGRESS_EVERY_S = 0.2
_BELOW_NORMAL_PRIORITY_CLASS = 0x4000
_PR_SET_PDEATHSIG = 1

log = logging.getLogger(__name__)


class ProcessFailed(Exception):
    """For any cause but bad input. The message is for the researcher."""


@dataclass(frozen=True)
class Progress:
    stage: str = ""
    done: int = 0
    total: int = 0


class _Pipe(Protocol):
    def send(self, message: object, /) -> None: ...
    def recv(self) -> Any: ...


class Reporter:
    """How the work tells of its progress."""

    def __init__(self, pipe: _Pipe) -> None:
        self._pipe, self._progress, self._sent_at = pipe, Progress(), 0.0

    def announce(self, stage: str) -> None:
        self._progress = replace(self._progress, stage=stage)
        self._pipe.send(self._progress)

    def advance(self, done: int, total: int) -> None:
        self._progress = replace(self._progress, done=done, total=total)
        if done == total or time.monotonic() - self._sent_at >= PROGRESS_EVERY_S:
            self._pipe.send(self._progress)
            self._sent_at = time.monotonic()


@dataclass(frozen=True)
class _Ending[T]:
    result: T
    error: Exception | None = None


class Apart[T]:
    """Leaving the `with` block kills the process, which stops compiled code too."""

    def __init__(self, work: Callable[[Reporter], T]) -> None:
        context = get_context("spawn")
        self._pipe, self._childs_end = context.Pipe()
        # Pickled here, so that the child imports what the work needs only at low priority.
        arguments = (pickle.dumps(work), self._childs_end, NICENESS)
        self._process = context.Process(target=_work, args=arguments, daemon=True)
        self._ending: _Ending[Any] | None = None
        self.progress = Progress()

    def start(self) -> Self:
        with self._childs_end:
            self._process.start()
        return self

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.stop()

    def take_on(self, work: Callable[[Reporter], T]) -> bool:
        """More work for the same process, once the last has ended. False if that one failed for
        any cause but bad input, or if the process is gone."""
        if self._ending is None or isinstance(self._ending.error, ProcessFailed):
            return False
        try:
            self._pipe.send(pickle.dumps(work))
        except OSError:
            return False
        self._ending, self.progress = None, Progress()
        return True

    def wait(self, seconds: float) -> bool:
        """Whether the work has ended."""
        deadline = time.monotonic() + seconds
        while self._ending is None and (left := deadline - time.monotonic()) > 0:
            self._receive(left)
        return self._ending is not None

    def result(self) -> T:
        """Waits for it. Raises the work's InputError, or ProcessFailed."""
        while self._ending is None:
            self._receive(None)
        if self._ending.error:
            raise self._ending.error
        result: T = self._ending.result
        return result

    def _receive(self, seconds: float | None) -> None:
        if not connection.wait([self._pipe, self._process.sentinel], seconds):
            return
        try:
            # On Windows, the pipe of a process that died as it started stays open.
            if not self._pipe.poll():
                raise EOFError
            message = self._pipe.recv()
        except EOFError, OSError:
            self._process.join()
            message = _Ending(None, ProcessFailed(_cause_of_death(self._process.exitcode or 0)))
        if isinstance(message, Progress):
            self.progress = message
        else:
            self._ending = message


def _cause_of_death(exit_code: int) -> str:
    if exit_code >= 0:
        return f"its process ended with the exit code {exit_code}; the server's log may say why"
    cause = f"its process was ended by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    if exit_code == -signal.SIGTERM:
        return f"{cause}, as happens when the server is stopped"
    return f"{cause}; the machine may have run out of memory"


def _work(pickled: bytes, pipe: _Pipe, niceness: int) -> None:
    _give_way(niceness)
    _end_with_the_server()
    with suppress(EOFError, OSError):  # The server has gone.
        while True:
            _do(pickled, pipe)
            pickled = pipe.recv()


def _do(pickled: bytes, pipe: _Pipe) -> None:
    try:
        pipe.send(_Ending(pickle.loads(pickled)(Reporter(pipe))))
    except InputError as error:
        # Not the error itself: a subclass may not survive pickling.
        pipe.send(_Ending(None, InputError(str(error))))
    except Exception as error:
        log.exception("Background work failed")
        pipe.send(_Ending(None, ProcessFailed(f"{type(error).__name__}: {error}")))


def _give_way(niceness: int) -> None:
    if sys.platform == "win32":
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(niceness)


def _end_with_the_server() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the server's, which then ends us.
    exit_with_parent()
    if sys.platform == "linux":
        # The thread above must wait for compiled code to release the interpreter; this need not.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
