"""Case E1 against the real server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import insert, literal, select, true, update

from support.admin import add_account
from support.http_client import connect, remote
from support.server import Server
from support.studies import add_study
from trialtree.app.accounts.tokens import create_token
from trialtree.app.storage.schema import runs, trials

RUNS, TEXT_LENGTH = 200, 3000


@pytest.fixture
def server(lab, data, tmp_path):
    """One that does not warm up meanwhile, which would look like a download held in memory."""
    never = "from trialtree.app.export import apart; apart.READY_AFTER_S = 3600"
    (tmp_path / "sitecustomize.py").write_text(never)
    with Server(data, environment={"PYTHONPATH": str(tmp_path)}) as running:
        yield running


def multiply(lab, person):
    """Copies of the run, with a long text in every row. Returns the number of rows in all."""
    original = person.run._asdict()
    own_id = original.pop("id")
    content = literal(f'{{"text": "{"x" * TEXT_LENGTH}"}}')
    kept = ("position", "block", "step", "phase", "stored_at_ms")
    copies = (
        select(runs.c.id, content, *trials.c[*kept])
        .join_from(runs, trials, true())
        .where(runs.c.id > own_id, trials.c.run_id == own_id)
    )
    with lab.database.write() as connection:
        connection.execute(insert(runs), [original] * (RUNS - 1))
        connection.execute(insert(trials).from_select(["run_id", "content", *kept], copies))
        connection.execute(update(runs).values(exclusion_reason="a copy"))
    return RUNS * len(person.trials())


def test_people_keep_saving_during_a_big_export_and_a_stalled_download(lab, server):
    add_study(lab, "shares", "big", only="predetermined")
    add_study(lab, "shares")
    rows = multiply(lab, remote(lab, server, slug="big").play())
    account = add_account(lab, administrator=True)
    with lab.database.write() as connection:
        headers = {"Authorization": f"Bearer {create_token(connection, account, 'test')}"}
    memory_before = server.worker.memory_info().rss

    with ExitStack() as stack:
        download = stack.enter_context(closing(connect(server)))
        download.request("GET", "/api/studies/big/tables/trials.csv", headers=headers)
        download.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)
        exporting = stack.enter_context(ThreadPoolExecutor(1)).submit(download.getresponse)
        person = remote(lab, server).play(until="market")
        assert not exporting.done()
        response = exporting.result()
        size = int(response.headers["Content-Length"])
        assert response.status == 200 and size > 50_000_000

        assert person.play().run.status == "finished"  # Nothing of the download is read meanwhile.
        assert server.worker.memory_info().rss - memory_before < size / 2
        assert response.read().count(b"\n") == 1 + rows
