"""What the viewer's screens say. The tests share one browser, and the races one page."""

import io
import json
import logging
import re
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

from dinolab import demonstrations, policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.display import viewer
from dinolab.browser.display.viewer import Viewer
from dinolab.constants import PALETTE
from dinolab.runs import shows
from dinolab.settings import GameSettings
from dinolab.training import experiments
from dinolab.workflows import replay, train
from sharing import share_browsers
from support import QUICK, click, course_of, eventually, running, session, sets, text_of

CUT_OR_SPILT = """
const texts = document.querySelectorAll("main :is(h2, p, dt, dd, button, .rows span, #lanes b)");
const shown = [...texts].filter((each) => each.offsetWidth);
const wrong = (each) => each.scrollWidth > each.clientWidth + 1 || each.getBoundingClientRect().right > innerWidth;
return shown.filter(wrong).map((each) => each.textContent);
"""
# What a reload would have left. A key that is pressed from outside may come after the show has ended.
START_PAUSED = "sessionStorage[location.pathname] ??= JSON.stringify({ state: { speed: 1, paused: true } })"


class Page:
    def __init__(self, chrome):
        self.chrome = chrome

    def open(self, url):
        self.resize(1280, 860)
        self.chrome.visit(url)
        eventually(lambda: self["figures"])
        return self

    def open_paused(self, url):
        script = self.chrome.devtools("Page.addScriptToEvaluateOnNewDocument", source=START_PAUSED)
        self.open(url).chrome.devtools("Page.removeScriptToEvaluateOnNewDocument", **script)
        return self

    def __getitem__(self, element):
        return text_of(self.chrome, element)

    def says(self, element, words):
        try:
            eventually(lambda: words in self[element], 20)
        except AssertionError:
            pytest.fail(f"#{element} says {self[element]!r}, not {words!r}")

    def figure(self, name):
        return int(re.search(rf"{name}([\d,]+)", self["figures"])[1].replace(",", ""))

    def press(self, keys):
        ActionChains(self.chrome.driver, duration=0).send_keys(keys).perform()

    def player(self, code):
        return self.chrome.run(f'return import("game/viewer/viewer.js").then(({{ player }}) => {code})')

    def each(self, selector, expression="each.textContent"):
        return self.chrome.run(
            f"return [...document.querySelectorAll(arguments[0])].map((each) => {expression})", selector
        )

    def rows(self, element):
        return dict(self.each(f"#{element} > div", "[each.firstChild.textContent, each.lastChild.textContent]"))

    def live_buttons(self):
        return set(self.each(".controls button:enabled:not([hidden])", "each.id"))

    def resize(self, width, height):
        self.chrome.devtools(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )

    def check_layout(self):
        for width, height, columns in ((640, 450, 3), (390, 800, 1), (1280, 860, 3)):
            self.resize(width, height)
            assert self.chrome.run(CUT_OR_SPILT) == []
            assert len(set(self.each("#panels > *", "each.offsetLeft"))) == columns


@pytest.fixture(scope="module")
def chrome():
    chrome = Chrome(BrowserOptions())
    chrome.start()
    yield chrome
    chrome.close()


@pytest.fixture
def page(chrome):
    yield Page(chrome)
    chrome.visit("about:blank")
    assert [
        each for each in chrome.driver.execute("getLog", {"type": "browser"})["value"] if each["level"] == "SEVERE"
    ] == []


@pytest.fixture(scope="module")
def staged(pool):
    racers = replay.find_racers(["neat", "dqn", "idle", "random"], [], {})
    show, result = replay._stage(pool, racers, replay.Replay(course=12, cap=400, speed=3))
    assert result["crashed"] == [False, False, True, True]
    return show, result


@pytest.fixture
def race(pool, staged, page):
    """The page, with the race's `show` and `result`, and all that it has `said` to Python."""
    (page.show, page.result), page.said = staged, []
    with Viewer(pool.launcher.game, page.said.append) as page.viewer:
        page.viewer.publish(page.show)
        yield page.open(page.viewer.url)


@pytest.fixture
def watched(pool, monkeypatch, caplog):
    """Trains on another thread. Gives the run's `url`, its `progress` so far, and at last its `result()`."""

    @contextmanager
    def watch(name, *assignments):
        experiment = experiments.load(name, experiments.parse_changes([*QUICK[name], *assignments]))
        own = replace(session(), windows=1, progress=io.StringIO())
        with ThreadPoolExecutor() as threads:
            run = threads.submit(train.train, experiment, own, Path("run"))
            try:
                run.url = eventually(lambda: re.search(r"http://\S+", caplog.text) or (run.done() and run.result()))[0]
                run.progress = own.progress.getvalue
                yield run
                run.result(120)
            finally:
                pool.interrupted = lambda: True

    share_browsers(monkeypatch, pool)
    caplog.set_level(logging.INFO, "dinolab")
    # A starved page must not be taken for a hidden one.
    monkeypatch.setattr(viewer, "_SECONDS_UNSEEN", 30)
    return watch


def test_a_crash_is_held_with_the_dino_that_died(race):
    assert race["speed"] == "3\N{MULTIPLICATION SIGN}"
    race.press("rbc+++")
    first = race.show["crashes"][0]
    name, score = race.result["policies"][first["lane"]], race.result["scores"][first["lane"]]
    race.says("notice", f"{name} hit a ")
    race.says("signals-title", f"of {name}, as it crashed")
    assert (
        race.figure("score") == score
        and race.player("player.paused && player.playback.course.time") < first["time"] + 500
    )
    race.press("p+++++")
    eventually(lambda: race.player("player.finished"))
    assert race.figure("score") == score
    race.chrome.driver.find_elements("css selector", "#lanes button")[1].click()
    race.says("network-title", "Network of dqn")
    assert race.figure("score") == 400 and "Not drawn" in race["network-note"]
    race.check_layout()


def test_panels_show_the_latest_decision_at_any_speed(race):
    race.press("p")
    race.player("player.follow(1)")
    seen = set()
    for moment in range(4000, 5400, 200):
        race.player(f"player.seek({moment})")
        race.says("facts", f"{moment / 1000:.1f} s")
        outputs = race.rows("outputs")
        seen.add(action := outputs.pop("action"))
        assert float(outputs[action]) == max(map(float, outputs.values()))
    assert len(seen) > 1
    race.player("(player.restart(), player.follow(2), player.speed = Infinity, player.paused = false)")
    race.says("signals-title", "idle, as it crashed")
    # A dino is 44 pixels wide, and a length of 1 is 300.
    assert 0 < float(race.rows("inputs")["next left"]) < 60 / 300
    assert "no edges" in race["network-note"] and "duck wins" in race["outputs-note"]


def test_input_lines_end_at_the_obstacle(race):
    race.press("p")
    left, ticks = race.player("""import("game/viewer/lines.js").then(({ drawInputLines }) => {
      player.seek(4000);
      const words = {};
      const context = new OffscreenCanvas(900, 150).getContext("2d");
      context.fillText = (text, x) => (words[text] = [x, x + context.measureText(text).width]);
      drawInputLines(context, player.subject);
      return [player.playback.course.horizon.obstacles[0].xPos, words];
    })""")
    assert ticks["next left"][1] == pytest.approx(left - 2) and ticks["right"][0] > left and "top" in ticks


def test_twelve_racers_each_have_a_lane_a_colour_and_a_name(race):
    idle = policy.find("idle")
    groups = [shows.racer(idle.game, idle.network, f"generation {100 + lane}", lane) for lane in range(11)]
    groups.append(shows.racer(idle.game, {"kind": "recorded", "changes": [[0, 1]]}, "mine.py:agent", 11))
    race.viewer.publish(race.show | {"groups": groups})
    race.says("lanes", "mine.py:agent")
    painted = "each.getContext('2d').getImageData(0, 0, 120, 150).data.join().includes(arguments[1])"
    for lane, colour in enumerate(PALETTE):
        script = f"const each = document.querySelectorAll('#lanes canvas')[arguments[0]]; return {painted}"
        assert race.chrome.run(script, lane, ",".join(map(str, bytes.fromhex(colour[1:]))))
    race.check_layout()
    race.player("player.follow(11)")
    race.says("network-note", "your own Python agent")
    assert list(race.rows("outputs")) == ["action"] and float(race.rows("inputs")["speed"]) > 0


def test_joining_a_race(race):
    race.press("j")
    ActionChains(race.chrome.driver).key_down(Keys.DOWN).send_keys("j").key_up(Keys.DOWN).send_keys("j+++").perform()
    race.says("notice", "Space starts again")
    assert set(race.player("player.playback.keysByFrame")) == {0}
    own = race.figure("score")
    assert f"at {own}." in race["notice"] and race["notice"].startswith("You hit a ")
    race.press("+++")
    (finished,) = eventually(lambda: [each for each in race.said if each["type"] == "finished"])
    assert finished["scores"] == race.result["scores"] and race.figure("score") == own == race.result["scores"][2]
    race.press(" ")
    race.says("figures", "5 of 5")


def test_space_presses_a_focused_button_and_otherwise_pauses(race):
    race.press(" ")
    assert race.player("player.paused")
    click(race.chrome, "faster")
    race.press(" ")
    assert race.player("[player.paused, player.speed]") == [True, 8]


@pytest.mark.parametrize("name", sorted(QUICK.keys() - {"neat"}))
def test_every_learner_can_be_watched_and_goes_on_when_the_page_closes(page, watched, name):
    panel = "Fitness shares" if name == "neuroevolution" else "Health"
    with watched(name, "budget.steps=2") as run:
        page.open_paused(run.url).says("extra-title", panel)
        assert page.figure("score") > 0 and not run.done()
        page.chrome.visit("about:blank")
    assert run.result()["steps"] == 2


def test_a_watched_run_explains_itself_and_says_what_waits(page, watched, quick_run, visit, caplog, monkeypatch):
    def colours():
        return dict(page.each("#shares span", "[each.title, each.style.background]"))

    monkeypatch.setattr(viewer, "_SECONDS_TO_RELOAD", 30)
    with watched("neat") as run:
        page.open_paused(run.url).press("+")
        page.says("status", "Training has reached generation 2, and waits for this window, which is paused")
        assert "score a life" in caplog.text and "score a life" in page["curve-note"] and "leader" in page["caption"]
        page.check_layout()

        # This leaves the player's clock a little ahead of its frame.
        moment = page.player("(player.play(player.playback.course.timing.period / 8), player.playback.course.time)")
        before = page["figures"]
        page.chrome.driver.refresh()
        page.says("figures", before)
        assert page.player("[player.paused, player.speed, player.playback.course.time]") == [True, 2, moment]
        assert "generation 3 " not in run.progress()

        score = page.figure("score")
        page.press("." * 30 + "s")
        page.says("notice", "Saved as")
        assert page.figure("score") > score and policy.find("run/saved/generation-1.json").origin["step"] == 1

        page.press("n")
        page.says("figures", "generation2")
        assert float(page.rows("inputs")["speed"]) > 0
        species = colours()

        other = Page(visit("about:blank")).open_paused(run.url)
        other.says("figures", "generation2")
        page.press("p" + "+" * 6)
        page.says("status", "waits for another window, which is paused")
        page.press("pen")
        page.says("status", "every generation in full")
        page.says("figures", "generation3")
        assert page.player("player.isBrief") is False
        assert (kept := species.keys() & colours().keys()) and all(species[key] == colours()[key] for key in kept)
        page.press("f")
    page.says("verdict", "Not solved: the budget ran out after 6 generations")
    page.says("status", "nothing more can be saved")
    summary, champion = json.loads(Path("run/summary.json").read_text()), policy.find("run")
    assert f"generation {champion.origin['step']}, and is kept in {summary['champion']}" in page["findings"]
    assert f"mean score was {summary['test']['mean']:,.0f}" in page["findings"] and "resume run" in page["tries"]
    assert page.figure("generation") == champion.origin["step"]
    assert f"{course_of('run')[1][-1]['gate_stages']} of 2 stages" in page["gate-title"]
    assert not page.live_buttons() & {"save", "next", "free", "every"}
    page.check_layout()
    assert course_of("run") == course_of(quick_run)


def test_a_solved_and_a_stopped_run_end_differently(page, watched):
    with watched("neat", "gate=[{courses=1,cap=20}]") as run:
        page.open(run.url).press("n")
    page.says("verdict", "Solved in 1 generation")
    assert "1 of 1 stages" in page["gate-title"] and "resume" not in page["tries"]
    with running("train", "neat", "--watch", "--workers", 1, *sets(QUICK["neat"])) as process:
        page.open_paused(process.address())
        page.says("status", "generation 2, and waits")
        process.send_signal(signal.SIGINT)
        process.finish(130)
    page.says("verdict", "Stopped after 2 generations")
    assert "not been tested" in page["findings"] and "resume" in page["tries"]


def test_a_brief_show_speeds_up_and_ends_in_time(race):
    as_watched = {
        "mode": "watch",
        "groups": race.show["groups"][:1],
        "gate": [],
        "score_name": "",
        "score_note": "",
        "step_name": "step",
    }
    race.viewer.publish(race.show | as_watched | {"cap": 1000})
    race.says("curve-title", "by step")
    play = """{
      player.load({ ...player.show, cap: CAP });
      Object.assign(player, { speed: 1, paused: false });
      let [frames, normal] = [0, 0];
      for (; !player.finished; frames++, normal += player.hurry === 1) player.tick(1000 / 60);
      return [frames / 60, normal / 60, player.playback.course.score];
    }"""
    seconds, normal, score = race.player(play.replace("CAP", "1000"))
    assert 14 < seconds < 19 and 4.5 < normal < 5.5 and score == 1000
    assert race.player(play.replace("CAP", "30000"))[0] < 19


def test_recording_pauses_without_the_focus_and_stops_with_the_command(page):
    with running("record", "mine.jsonl") as process:
        page.open(process.address()).press(" ")
        eventually(lambda: page.figure("score") > 1)
        page.chrome.run("window.dispatchEvent(new Event('blur'))")
        page.says("notice", "Paused")
        frames = page.player("player.playback.person.flock.frames")
        time.sleep(0.2)
        assert page.player("player.playback.person.flock.frames") == frames
        page.player("player.speed = 16")
        page.press(Keys.DOWN)
        page.says("figures", "episode2")
        assert page.figure("last") == page.figure("best") > 30
        page.check_layout()
        process.send_signal(signal.SIGINT)
        assert "Added 1 episode" in process.finish(130)
    page.says("notice", "Recording has ended")
    page.press(" p")
    time.sleep(0.2)
    assert page.figure("score") == 0 and "Recording has ended" in page["notice"]
    assert [episode.end for episode in demonstrations.load(Path("mine.jsonl"), GameSettings())] == ["crash"]
