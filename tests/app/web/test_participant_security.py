"""What a participant can and cannot do with the public routes."""

import json
import os
import re
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import select

from support.command import run
from support.deployment import block, program
from support.dump import dump
from support.http_client import fetch, remote
from support.participant import Participant
from support.quick_studies import quick_settings
from support.server import Server
from support.studies import add_study
from trialtree.app.lab import Lab, database_url
from trialtree.app.runs import enrolment
from trialtree.app.storage.schema import throttles
from trialtree.app.studies.definition import InvalidStudy
from trialtree.app.web.application import Hosting, create_app
from trialtree.experiments.texts import render_markdown

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(1)> {{ 7*191 }} {0.real}"
HIDDEN_KEYS = re.compile(r'"(secret|facts|decks|roles|condition|cell|seed|is_old|source)"')


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """One lab and server for the tests that leave it running."""
    data = tmp_path_factory.mktemp("shared") / "data"
    with pytest.MonkeyPatch.context() as environment:
        environment.delenv("TRIALTREE_DATABASE_URL", raising=False)
        lab, server = Lab(database_url(data)), Server(data).start()
    yield lab, server
    server.kill()
    lab.database.close()


def test_d7_points_cannot_be_raised(shared):
    lab, server = shared
    add_study(lab, "shares", "points", payment={"per_point": "0.01"})
    person = remote(lab, server, slug="points").play(until="trade")
    position = person.view["position"]
    for forged in ({"points": 999}, {"outcome": "gain"}, {"option": 2}, {"option": True}):
        assert person.answer({"option": 0} | forged)["status"] == 422
    ahead = {"responses": [{"position": position + 1, "answer": {"option": 0}}]}
    assert person.post("/run/save", ahead)["status"] == 409
    decision = {"position": position, "answer": {"option": 0}, "points": 999}
    reply = person.post("/run/save", {"responses": [decision], "points": 999})
    assert (reply["results"], reply["view"]) == ({}, None)
    first = person.trials("decision")
    person.post("/run/save", {"responses": [decision | {"answer": {"option": 1}}] * 50})
    assert person.trials("decision") == first and abs(first[0]["points"]) < 999
    assert person.resume()["view"]["block"]["state"] == {}
    points = sum(row.get("points", 0) for row in person.play().trials())
    again = [decision | {"position": person.view["position"]}]
    assert person.post("/run/save", {"responses": again})["view"] == person.view
    assert person.run.points == points


@pytest.mark.parametrize("preset", ["selection", "shares-by-context", "source-memory"])
def test_d7_nothing_that_is_sent_gives_the_plan_away(shared, preset):
    lab, server = shared
    conditions = [{"name": "zebra-condition"}]
    add_study(lab, preset, preset, conditions=conditions, settings=quick_settings(preset))
    person = remote(lab, server, slug=preset).play()
    sent = json.dumps(person.replies) + fetch(server, f"/s/{preset}").content.decode()
    assert "zebra" not in sent and str(person.run.seed) not in sent
    assert HIDDEN_KEYS.findall(sent) == []
    blocks = [r["view"]["block"] for r in person.replies if "block" in (r["view"] or {})]
    for one in blocks:
        # A step that awaits a choice shows a context or a statement, and nothing of its scoring.
        if one["screen"] in ("trade", "sequence") or one["shared"].get("picks"):
            assert {key for step in one["steps"] for key in step} <= {"context", "text", "html"}
    assert person.token not in server.log.read_text() + repr(dump(lab.database))


def test_a_lecture_hall_behind_one_address_gets_in_evenly(shared):
    lab, server = shared
    study = add_study(lab, "selection-negations", "hall")
    people = [remote(lab, server, slug="hall") for _ in range(300)]
    with ThreadPoolExecutor(100) as pool:
        assert set(pool.map(lambda person: person.enrol()["status"], people)) == {200}
    conditions = [person.run.condition for person in people]
    assert [conditions.count(one.name) for one in study.definition.conditions] == [75] * 4


def test_a_body_of_unstated_length_is_read_and_limited_too(shared):
    lab, server = shared
    add_study(lab, "selection", "chunks")
    person = remote(lab, server, slug="chunks").play(until="consent")
    body = b'{"responses": [{"position": 1, "answer": {"agreed": true}}]}'
    header = {"X-Run-Token": person.token}
    large = body + b" " * (1_000_001 - len(body))
    for content in (large, iter([large])):
        assert fetch(server, "/run/save", content, header).status == 413
    assert person.trials() == []
    assert fetch(server, "/run/save", iter([body[:9], body[9:]]), header).status == 200
    assert len(person.trials()) == 1


@pytest.mark.parametrize(
    "rest",
    [
        b'Content-Length: 50\r\n\r\n{"responses": [',
        b'Transfer-Encoding: chunked\r\n\r\nf\r\n{"responses": [\r\n',
    ],
)
def test_a_body_that_is_cut_short_gets_no_final_refusal(shared, rest):
    """After one, the browser would drop the responses that it holds."""
    _, server = shared
    head = f"POST /run/save HTTP/1.1\r\nHost: x\r\nX-Run-Token: {'a' * 32}\r\n"
    with socket.create_connection(("127.0.0.1", server.port), timeout=20) as connection:
        connection.sendall(head.encode() + rest)
        connection.shutdown(socket.SHUT_WR)
        assert b'"trialtree"' not in connection.makefile("rb").read()
    assert fetch(server, "/run/save", b"{}", {"X-Run-Token": "a" * 32}).status == 404


def test_replies_to_a_run_are_never_cached_or_sniffed(lab, client):
    add_study(lab, "selection", "study")
    for path, status in (("/s/study/enrol", 200), ("/run/save", 200), ("/s/other/enrol", 403)):
        reply = client.post(path, json={}, headers={"X-Run-Token": "a" * 32})
        assert (reply.status_code, reply.json["trialtree"]) == (status, True)
        assert reply.headers["Cache-Control"] == "no-store"
        assert reply.headers["X-Content-Type-Options"] == "nosniff"


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_by_default_only_this_user_and_this_computer_have_access(shared):
    _, server = shared
    listening = [c.laddr.ip for c in server.worker.net_connections() if c.status == "LISTEN"]
    assert set(listening) == {"127.0.0.1"}
    assert {path.stat().st_mode & 0o077 for path in [server.data, *server.data.iterdir()]} == {0}
    assert "cannot listen" in run("serve", "--port", server.port).stderr


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("hosting", "statuses"),
    [
        (Hosting(), [200, 200, 429, 429, 429, 429]),
        (Hosting("https://example.org", proxies=1), [200, 200, 429, 200, 200, 200]),
    ],
    ids=["direct", "proxied"],
)
def test_enrolments_are_limited_by_network(lab, monkeypatch, hosting, statuses):
    limit = replace(enrolment.ENROLMENTS_PER_ADDRESS, hits=2)
    monkeypatch.setattr(enrolment, "ENROLMENTS_PER_ADDRESS", limit)
    add_study(lab, "selection")
    client, people = create_app(lab, hosting).test_client(), []
    mapped = [f"::ffff:192.0.2.{number}" for number in (1, 2, 3)]
    for address in ("2001:db8::1", "2001:db8::2", "192.0.2.9, 2001:db8::3", *mapped):
        client.environ_base["HTTP_X_FORWARDED_FOR"] = address
        people.append(Participant(client))
        people[-1].enrol()
    assert [person.replies[0]["status"] for person in people] == statuses
    assert people[0].enrol()["status"] == 200
    with lab.database.read() as connection:
        assert not re.search("[.:]", "".join(connection.scalars(select(throttles.c.key))))


@pytest.mark.parametrize(
    "options", [("--proxies", 1), ("--public-url", "example.org"), ("--public-url", "http://a/?b")]
)
def test_an_unusable_public_address_is_refused(options):
    result = run("serve", *options)
    assert result.exit_code == 2 and "public" in result.stderr


def test_a_picture_from_another_host_is_refused_and_would_not_load(lab):
    remote = "![picture](https://example.org/a.png)"
    with pytest.raises(InvalidStudy, match="only uploaded ones"):
        add_study(lab, "selection", settings={"welcome": remote})
    assert render_markdown(remote) == '<p><img alt="picture"></p>'


def test_a_researchers_text_stays_text(lab, client):
    welcome = f"{MARKUP} [link](javascript:alert(1))"
    add_study(lab, "selection", settings={"title": MARKUP, "welcome": welcome})
    response = client.get("/s/study", query_string={MARKUP: MARKUP})
    assert response.text.count("<script") == 2 and "<img" not in response.text
    boot = json.loads(re.search(r'id="boot">(.*?)</script>', response.text)[1])
    assert boot["frame"]["title"] == MARKUP and "{{ 7*191 }} {0.real}" in boot["welcome"]
    assert re.findall(r"<\w+[^>]*>", boot["welcome"]) == ["<p>"]
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy and "unsafe" not in policy
    assert response.headers["Referrer-Policy"] == "same-origin"


def test_static_files_are_compressed_and_outlive_an_upgrade(lab, client):
    add_study(lab, "selection")
    address = re.search(r'src="(/static/\w+)/participant/main.js"', client.get("/s/study").text)[1]
    script = client.get(f"{address}/participant/run.js", headers={"Accept-Encoding": "gzip"})
    assert script.content_encoding == "gzip" and script.mimetype.endswith("/javascript")
    assert client.get("/static/old/participant/run.js").location == f"{address}/participant/run.js"
    assert {client.get(f"{address}/{p}").status_code for p in ("__init__.py", "../../x")} == {404}


def test_systemd_accepts_the_documented_unit(tmp_path):
    unit = tmp_path / "trialtree.service"
    unit.write_text(block("ini").replace("/opt/trialtree/bin/trialtree", program("true")))
    command = [program("systemd-analyze"), "verify", unit]
    checked = subprocess.run(command, capture_output=True, text=True)
    assert checked.returncode == 0 and "trialtree" not in checked.stderr, checked.stderr
