from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import psutil
import pytest

from support.jobs import priority
from support.server import is_alive, wait_until
from trialtree.app.export import apart
from trialtree.app.jobs import process


@pytest.fixture
def ready(monkeypatch):
    monkeypatch.setattr(process, "NICENESS", 0)
    monkeypatch.setattr(apart, "_ready", Queue(maxsize=1))
    yield apart._ready
    apart._ready.get_nowait().stop()


def test_one_process_outlives_the_requests_and_is_replaced_if_it_dies(ready):
    with ThreadPoolExecutor(1) as request:
        first, _ = request.submit(apart._run, priority).result()
    assert apart._run(priority)[0] == first

    (dying := psutil.Process(first)).kill()
    wait_until(lambda: not is_alive(dying) and dying.num_threads() == 1)
    assert apart._run(priority)[0] != first
    assert not psutil.pid_exists(first)
