"""What a volunteer's page says and keeps, as connections come and go."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.transport import connection
from dinolab.browser.workers.contributions import Contribution, Ledger
from dinolab.errors import BadInput
from dinolab.nn.baselines import SCRIPTED
from dinolab.runs.directory import RunDirectory
from dinolab.training.host import Hosting, hosted
from support import FIXTURES, click, eventually, text_of

LOCAL = Hosting("127.0.0.1", 0, None, 0)
HURRY = "const wait = setTimeout; window.setTimeout = (then, milliseconds) => wait(then, milliseconds / 4)"
STORED = "return [sessionStorage, localStorage].flatMap(Object.values).map((text) => JSON.parse(text))"


@pytest.fixture(scope="module")
def page():
    with closing(Chrome(BrowserOptions())) as chrome:
        chrome.start()
        yield chrome


@pytest.fixture
def run():
    return RunDirectory(shutil.copytree(FIXTURES / "runs-v1" / "neat", Path("run")))


@contextmanager
def sitting(pool, run):
    with hosted(pool, LOCAL, run) as feed:
        feed.begin(run)
        yield feed


@pytest.fixture
def host(pool, run):
    with sitting(pool, run) as feed:
        yield feed.host


def says(page, words):
    eventually(lambda: words in text_of(page, "state"))


def name_in(page):
    return page.run("return document.getElementById('name').value")


def start(page, host, name=""):
    page.driver.find_element("id", "name").send_keys(name)
    click(page, "start")
    eventually(lambda: host.present == 1)


def contribute(arena, host):
    before = host.roster()[-1]["frames"]
    eventually(lambda: arena.play([SCRIPTED], range(60), 3000).size and host.roster()[-1]["frames"] > before)


def stop(page, host):
    click(page, "stop")
    eventually(lambda: not host.present)


def test_a_wrong_link_is_explained_and_a_missing_slash_forgiven(page, host):
    page.visit(host.url[:-3])
    assert "ask whoever is hosting" in page.driver.find_element("tag name", "body").text
    page.visit(host.url.rstrip("/"))
    start(page, host)
    says(page, "Connected")


def test_a_contribution_and_its_name_outlast_a_stop_a_reload_and_a_resume(page, pool, arena, run):
    with sitting(pool, run) as feed:
        host = feed.host
        page.visit(host.url)
        assert page.run(STORED) == []
        start(page, host, "Ad")
        contribute(arena, host)
        stop(page, host)
        start(page, host, "a")
        page.driver.refresh()
        assert name_in(page) == "Ada"
        eventually(lambda: not host.present)
        start(page, host)
        contribute(arena, host)
    says(page, "The host has stopped the run")
    (before,) = host.roster()
    assert host.url.split("/")[-2] not in (run.path / "volunteers.json").read_text()
    with sitting(pool, run) as feed:
        page.run("sessionStorage.clear()")
        page.visit(feed.host.url)
        assert name_in(page) == "Ada"
        start(page, feed.host)
        assert feed.host.roster() == [before]
        eventually(lambda: text_of(page, "contribution").endswith(f"batches{before['jobs']}"))
        assert "generation2" in text_of(page, "run")
        stop(page, feed.host)
    assert [sorted(each) for each in page.run(STORED)] == [["name", "token"]] * 2
    click(page, "forget")
    assert page.run(STORED) == [] and name_in(page) == ""


def test_a_name_claims_only_an_absent_volunteers_earlier_work():
    ledger = Ledger([Contribution("old", "Ada", frames=5), Contribution("older", "anonymous", frames=7)])
    visitors = [("1", "Ada"), ("2", "Ada"), ("3", "anonymous"), ("1", "Ada L.")]
    assert [ledger.join(*visitor).frames for visitor in visitors] == [5, 0, 0, 5]
    assert [each.name for each in ledger.entries] == ["Ada L.", "anonymous", "Ada", "anonymous"]


def test_a_damaged_list_of_volunteers_is_named_and_kept(pool, run):
    text = json.dumps({"format": "dinolab-volunteers", "version": 1, "volunteers": [{"name": 3}]})
    (run.path / "volunteers.json").write_text(text)
    with pytest.raises(BadInput, match=r"volunteers\.json"), sitting(pool, run):
        pass
    assert (run.path / "volunteers.json").read_text() == text


def test_a_frozen_tab_comes_back_unasked(page, host, arena, monkeypatch):
    page.visit(host.url)
    start(page, host, "Ada")
    with monkeypatch.context() as patch:
        patch.setattr(connection, "SILENCE_SECONDS", 0.2)
        page.devtools("Page.setWebLifecycleState", state="frozen")
        eventually(lambda: host.roster()[0]["left"])
    page.devtools("Page.setWebLifecycleState", state="active")
    eventually(lambda: host.present)
    contribute(arena, host)
    assert [(each["name"], each["left"]) for each in host.roster()] == [("Ada", None)]


def test_a_silent_host_is_noticed_and_so_is_its_new_link(page, pool, run):
    with sitting(pool, run) as feed:
        page.visit(feed.host.url)
        page.run(HURRY)
        start(page, feed.host)
        says(page, "Connected")
        (volunteer,) = (worker for worker in pool.scheduler.workers if not worker.trusted)
        feed.host._server.close()
        with volunteer.lock:
            says(page, "Cannot reach the host")
    with sitting(pool, run):
        says(page, "This link is out of date")


def test_those_who_wait_are_told_what_for_and_have_dinos_to_watch(page, pool):
    page.devtools("Emulation.setDeviceMetricsOverride", width=360, height=700, deviceScaleFactor=1, mobile=True)
    with ThreadPoolExecutor() as threads, hosted(pool, LOCAL) as feed, pytest.MonkeyPatch.context() as patch:
        threads.submit(feed.wait_for, 2)
        try:
            page.visit(feed.host.url)
            start(page, feed.host)
            says(page, "Waiting for more volunteers: 1 of 2 here")
            assert page.driver.find_element("id", "stage").is_displayed() and "random" in text_of(page, "caption")
            assert all(page.driver.find_element("id", name).size["height"] >= 44 for name in ("name", "start", "stop"))
            assert page.run("return document.documentElement.scrollWidth") == 360
        finally:
            patch.setattr(type(feed.host), "present", 2)
            threads.shutdown()


def test_the_curve_keeps_its_newest_generation(pool):
    with hosted(pool, LOCAL) as feed:
        for step in range(1, 300):
            feed({"step": step, "best": 2, "mean": 1})
            assert feed.host.news["curve"][-1][0] == step and len(feed.host.news["curve"]) <= 61
