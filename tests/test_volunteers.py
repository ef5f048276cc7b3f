import json
from contextlib import ExitStack, suppress
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from dinolab.browser.workers import volunteers
from dinolab.browser.workers.volunteers import Host
from dinolab.constants import OUTCOME_FIELDS
from dinolab.nn.baselines import SCRIPTED
from sharing import share_browsers
from support import QUICK, click, course_of, eventually, running, sets, text_of, train

# Runs a statement on each reply that holds outcomes, on its way out.
TAMPER = """
const { send } = WebSocket.prototype;
WebSocket.prototype.send = function (text) {
  const reply = JSON.parse(text);
  if (reply.outcomes) %s;
  send.call(this, JSON.stringify(reply));
};
"""
LIE = TAMPER % f"reply.outcomes = reply.outcomes.map((value, at) => (at % {len(OUTCOME_FIELDS)} ? value : value - 1))"
LEAVE = TAMPER % "return document.getElementById('stop').click()"


def test_four_volunteers_of_whom_one_leaves_and_one_lies(visit, pool, monkeypatch):
    def said(volunteer, element):
        page.driver.switch_to.window(tabs[volunteer])
        return text_of(page, element)

    share_browsers(monkeypatch, pool)
    settings = [*QUICK["neat"], "budget.steps=25", "race.rounds=[{courses=12,cap=400}]"]
    train("neat", "local", *settings)
    names = ["<img src=x onerror=alert(1)>", "honest", "leaver", "liar"]
    with running("host", "neat", "--out", "hosted", "--wait", 4, "--workers", 1, *sets(settings)) as host:
        page, tabs = visit("about:blank"), {}
        for name in names:
            page.driver.switch_to.new_window("tab")
            page.visit(host.address())
            tabs[name] = page.driver.current_window_handle
            assert "BSD" in page.driver.find_element("tag name", "footer").text
            page.run({"leaver": LEAVE, "liar": LIE}.get(name, ""))
            page.driver.find_element("id", "name").clear()
            page.driver.find_element("id", "name").send_keys(name)
            click(page, "start")
        output = host.finish()
    assert course_of("hosted") == course_of("local")
    roster = {each["name"]: each for each in json.loads(Path("hosted/summary.json").read_text())["volunteers"]}
    assert roster["honest"]["frames"] > 0 and roster[names[0]]["frames"] > 0
    assert "differ" in roster["liar"]["left"] and "closed" in roster["leaver"]["left"]
    assert all(name in output for name in names)
    assert "let this browser go" in said("liar", "state")
    eventually(lambda: "has ended" in said("honest", "state"))
    assert "budget ran out in generation 25. On 4 courses" in said("honest", "result")
    assert "generation25" in said("honest", "run") and "champion" in said("honest", "caption")
    kept = json.loads(Path("hosted/volunteers.json").read_text())["volunteers"]
    assert {each["name"]: each["frames"] for each in kept} == {name: each["frames"] for name, each in roster.items()}


@pytest.fixture
def host(pool):
    with Host(pool, "127.0.0.1", 0, None) as host:
        yield host


def join(host, pool, stack):
    origin = f"http://{urlsplit(host.url).netloc}"
    url = host.url.replace("http", "ws") + "socket"
    socket = stack.enter_context(connect(url, origin=origin, proxy=None, close_timeout=0.2))
    socket.recv()
    socket.send(json.dumps({"name": "test\x1b[31m", "token": "1"}))
    socket.recv()
    socket.send(json.dumps({"mismatch": None, "digest": int(pool.fingerprint, 16)}))
    eventually(lambda: host.present)
    return socket


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda job: "{", "malformed"),
        (lambda job: b"\xff", "malformed"),
        (lambda job: " " * 2**21, "oversized"),
        (lambda job: json.dumps({"ticket": -1, "outcomes": []}), "not given"),
        (lambda job: json.dumps({"ticket": job["ticket"], "outcomes": None}), "too often"),
        (
            lambda job: json.dumps(
                {"ticket": job["ticket"], "outcomes": [1e9] * len(OUTCOME_FIELDS) * len(job["courses"])}
            ),
            "impossible",
        ),
        (
            lambda job: json.dumps(
                {"ticket": job["ticket"], "outcomes": [1] * len(OUTCOME_FIELDS) * len(job["courses"])}
            ),
            "differ",
        ),
    ],
)
def test_a_bad_answer_costs_only_that_connection(host, arena, monkeypatch, answer, reason):
    def misbehave():
        with suppress(ConnectionClosed):
            for message in map(json.loads, socket):
                socket.send(answer(message) if message["do"] == "play" else "{}")

    def dismissed():
        """The host's own browsers may take every job of a batch."""
        assert np.array_equal(arena.play([SCRIPTED], range(60), 5000), expected)
        return host.roster()[0]["left"]

    monkeypatch.setattr(volunteers, "_SHORTEST_SLICE_SECONDS", 60)
    expected = arena.play([SCRIPTED], range(60), 5000)
    with ExitStack() as stack:
        socket = join(host, arena.pool, stack)
        Thread(target=misbehave, daemon=True).start()
        eventually(dismissed)
    assert host.roster()[0]["name"] == "test[31m"
    assert reason in host.roster()[0]["left"]


def test_a_flood_is_cut_off(host, pool):
    with ExitStack() as stack, suppress(ConnectionClosed):
        socket = join(host, pool, stack)
        for _ in range(50):
            socket.send("{}")
        eventually(lambda: host.roster()[0]["left"])
    assert "nobody asked for" in host.roster()[0]["left"]
