"""Participants who go on through a bad network while their server is killed again and again.

They keep to docs/protocol.md and know only what the server tells them. The seed fixes their
answers and the faults that they meet; the interleaving is the scheduler's.
"""

import json
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException
from random import Random

from support.http_client import connect
from trialtree.experiments.plan import Block
from trialtree.experiments.screen import Turn

FAULTS = {
    "none": 60,
    "request dropped": 6,
    "request cut short": 4,
    "reply dropped": 8,
    "delayed past later ones": 8,
    "duplicated": 8,
    "overtaken": 6,
}
RELOADS = 0.02
KILLS_END_AT = 0.85  # Of all steps, so that the last kill still meets traffic.
MAX_TRIES = 1000
PATIENCE_S = 600


class FaultRun:
    def __init__(self, server, studies, participants, kills, seed=1):
        self.server, self._kills_wanted = server, kills
        self.people = [
            _Person(self, studies[number % len(studies)], Random(f"{seed} {number}"))
            for number in range(participants)
        ]
        self.counts = Counter()
        self.is_up, self.has_failed = threading.Event(), False
        self._rng = Random(seed)
        self._counting, self._killing = threading.Lock(), threading.Lock()

    def play(self):
        self.is_up.set()
        with ThreadPoolExecutor(len(self.people)) as pool:
            list(pool.map(self._play_one, self.people))
        return self

    def _play_one(self, person):
        try:
            if not self.has_failed:
                person.play()
        except BaseException:
            if not self.has_failed:  # Only the first failure is of interest.
                self.has_failed = True
                self.is_up.set()
                raise

    def count(self, name, change=1):
        with self._counting:
            self.counts[name] += change

    def kill_if_due(self):
        """Called after an acknowledgement: the moment at which a kill could lose a trial."""
        if not self._killing.acquire(blocking=False):
            return
        try:
            done = sum(person.progress for person in self.people) / len(self.people)
            kills = self.counts["kills"]
            if kills < self._kills_wanted and done >= KILLS_END_AT * kills / self._kills_wanted:
                time.sleep(self._rng.choice([0, self._rng.uniform(0, 0.02)]))
                self.count("kills with requests in flight", self.counts["in flight"] > 0)
                self.server.kill()
                self.is_up.clear()
                self.count("kills")
                self.server.start()
                self.is_up.set()
        finally:
            self._killing.release()


class _Person:
    def __init__(self, run, study, rng):
        self._run, self._rng, self.study = run, rng, study
        self.token = f"{rng.getrandbits(128):032x}"
        self.progress = 0
        self.acknowledged = {}
        """The response at each position."""
        self.results = {}
        self.shown = set()
        """The position and attempt of each display that was acknowledged."""
        self.end = None
        self._delayed = []

    def play(self):
        reply = self._deliver(f"/s/{self.study.slug}/enrol", {"query": {"PROLIFIC_PID": self.id}})
        attempt, view = reply["attempt"], reply["view"]
        while "end" not in view:
            if self._rng.random() < RELOADS:
                reply = self._deliver("/run/resume", {})
                assert reply["view"]["position"] == view["position"], (
                    "an acknowledged trial is gone"
                )
                attempt, view = reply["attempt"], reply["view"]
            view = self._answer_some(view, attempt)
        self.end, self.progress = view["end"], 1
        for path, body in self._delayed:
            self._try(path, body)

    @property
    def id(self):
        return self.token[::-1][:24]

    def _answer_some(self, view, attempt):
        block, first = view["block"], view["position"]
        steps = [{"show": show} for show in block["steps"][: self._rng.choice([1, 1, 1, 2, 5])]]
        guess = self.study.definition.experiment.all_screens[block["screen"]].guess
        seen = Block("", block["screen"], steps, block["shared"])
        responses = [
            {
                "position": first + index,
                "answer": guess(Turn(seen, index, block["state"]), self._rng),
                "rt_ms": self._rng.uniform(200, 3000),
            }
            for index in range(len(steps))
        ]
        displays = [{"position": one["position"], "attempt": attempt} for one in responses]
        reply = self._deliver("/run/save", {"responses": responses, "displays": displays})
        assert reply["position"] == first + len(steps)
        view = reply["view"] or {
            "position": reply["position"],
            "progress": [view["progress"][0] + len(steps), view["progress"][1]],
            "block": block | {"steps": block["steps"][len(steps) :]},
        }
        if "progress" in view:
            self.progress = view["progress"][0] / view["progress"][1]
        return view

    def _deliver(self, path, body):
        for _ in range(MAX_TRIES):
            assert not self._run.has_failed
            if self._delayed and self._rng.random() < 0.2:
                self._try(*self._delayed.pop(self._rng.randrange(len(self._delayed))))
            if reply := self._through_the_network(path, body):
                assert "error" not in reply, reply
                self._run.kill_if_due()
                return reply
            time.sleep(0.02)
            assert self._run.is_up.wait(PATIENCE_S)
        raise AssertionError(f"{path} never got through")

    def _through_the_network(self, path, body):
        (fault,) = self._rng.choices(list(FAULTS), list(FAULTS.values()))
        if fault == "overtaken" and len(body.get("responses", [])) < 2:
            fault = "none"
        self._run.count(fault)
        match fault:
            case "none":
                return self._try(path, body)
            case "duplicated":
                with ThreadPoolExecutor(2) as pool:
                    return list(pool.map(self._try, [path] * 2, [body] * 2))[1]
            case "overtaken":
                self._try(path, {"responses": body["responses"][1:]})
            case "delayed past later ones":
                self._delayed.append((path, body))
            case "request cut short" | "reply dropped":
                with closing(connect(self._run.server)) as connection, suppress(OSError):
                    self._send(connection, path, body, whole=fault == "reply dropped")
        return None

    def _send(self, connection, path, body, whole=True):
        content = json.dumps(body).encode()
        headers = {"X-Run-Token": self.token, "Content-Length": str(len(content))}
        connection.request("POST", path, content if whole else content[:-1], headers)

    def _try(self, path, body):
        """The reply, if there is a final one. Whatever it acknowledges is noted."""
        self._run.count("in flight")
        try:
            with closing(connect(self._run.server)) as connection:
                self._send(connection, path, body)
                response = connection.getresponse()
                reply = json.loads(response.read())
        except OSError, HTTPException:
            self._run.count("broken off by a kill")
            return None
        finally:
            self._run.count("in flight", -1)
        assert response.status in (200, 409, 503), reply
        if response.status == 200:
            self.acknowledged |= {one["position"]: one for one in body.get("responses", [])}
            self.shown |= {(one["position"], one["attempt"]) for one in body.get("displays", [])}
            for position, result in reply.get("results", {}).items():
                assert self.results.setdefault(int(position), result) == result, "it changed"
        return None if response.status == 503 else reply
