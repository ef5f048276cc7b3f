"""chrome://dino itself, in real time."""

import json
import subprocess
import time
from contextlib import closing
from urllib.parse import quote

import pytest

import dinolab
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.display.untouched import untouched_game
from dinolab.browser.display.windows import open_window
from dinolab.browser.workers import pages, scripts
from dinolab.nn.baselines import RANDOM, SCRIPTED
from support import ROOT, eventually

RECORDING = "data:text/javascript," + quote((ROOT / "tests" / "scripts" / "recording.js").read_text(encoding="utf-8"))
# JSON keeps every bit of a number.
CALL = "return JSON.stringify(await (await import(arguments[0]))[arguments[1]](...JSON.parse(arguments[2])))"
ADD_MAP = (
    'document.head.append(Object.assign(document.createElement("script"), {type: "importmap", text: arguments[0]}))'
)


def call(chrome, name, *arguments):
    return json.loads(chrome.run(CALL, RECORDING, name, json.dumps(arguments), seconds=90))


def test_a_recording_of_the_untouched_game_replays_on_the_fast_path(pool):
    with closing(Chrome(BrowserOptions())) as chrome:
        chrome.start()
        pages.open_game(chrome)
        chrome.run(ADD_MAP, scripts.import_map("js_patches/player/pilot.js"))
        recording = call(chrome, "record", SCRIPTED, RANDOM, 5.5)
    page = pool.lease(1)[0].chrome
    for updates_a_frame, game in zip([2, 1], recording["games"], strict=True):
        replayed = call(page, "replay", game, updates_a_frame == 2)
        for number, (ours, frame) in enumerate(zip(replayed["states"], game["frames"], strict=True)):
            assert ours == frame["state"], game["frames"][max(0, number - 1) : number + 1]
        assert (replayed["crashed"], replayed["unusedDraws"]) == (True, 0)
        assert {len(frame["times"]) for frame in game["frames"][:-1]} == {updates_a_frame}
        assert len(game["frames"]) > 100 and len(game["draws"]) >= 3
    # A style's animation ends the intro, so it lasts a frame or two more or less than ours.
    assert (
        abs(call(page, "walkIn", recording["intro"]) - recording["games"][0]["x"]) <= 3 + max(recording["intro"]) / 10
    )


@pytest.mark.posix
def test_the_game_does_not_hear_of_the_focus(display):
    def focus(name):
        command = ["xdotool", "search", "--sync", "--onlyvisible", "--name", name, "windowfocus", "--sync"]
        subprocess.run(command, check=True, timeout=30)
        time.sleep(0.1)

    count = "window.heard = 0; for (const type of ['blur', 'focus']) addEventListener(type, () => heard++)"
    with (
        untouched_game(BrowserOptions(), dinolab.load("neat"), headless=False) as game,
        closing(open_window(BrowserOptions(), "data:text/html,<title>elsewhere</title>", (300, 200))) as other,
    ):
        game.chrome.run(count), other.run(count)
        for name in ["elsewhere", "dino"] * 3:
            focus(name)
        assert other.run("return heard") >= 3
        assert game.chrome.run("return heard") == 0


def test_a_champion_plays_with_nothing_patched():
    with untouched_game(BrowserOptions(), dinolab.load("neat"), headless=True) as game:
        eventually(lambda: (standing := game.play_for(0.1)).finished or standing.current > 70)
        assert game.play_for(0).finished == []
        natives = game.chrome.run("return [Math.random, performance.now, requestAnimationFrame].map(String)")
        assert all("[native code]" in source for source in natives)
        assert game.chrome.driver.current_url == "chrome://dino/"


def test_an_agent_in_python_plays_crashes_and_starts_afresh():
    champion, episodes = dinolab.load("neat-edges"), []

    class Tiring:
        def __init__(self):
            episodes.append(self)
            self.cleared, self.left = 0, 3

        def __call__(self, observation):
            self.cleared += self.left < 0.3 < observation[3]
            self.left = observation[3]
            return champion(observation) if self.cleared < 1 else 0

    result = dinolab.play(Tiring, seconds=10, headless=True)
    assert episodes[0].cleared >= 1 and len(episodes) == len(result.scores) == result.crashes + 1 == 2
    assert result.decisions > 100 and 20 < result.hertz < 90


def test_a_slow_agent_is_told_so_and_pixels_show_the_dino(caplog):
    seen = []

    def slow(observation):
        seen.append(observation)
        time.sleep(0.1)
        return 0

    result = dinolab.play(slow, seconds=3, headless=True, observation="pixels", frame_stack=2)
    assert result.too_slow and result.late >= result.decisions - 1 > 5
    assert "too slow for this display" in caplog.text
    picture = seen[-1][-1]
    assert seen[-1].shape == (2, 38, 150)
    # The dino stands at the left, and the score at the top right is left out.
    assert picture[24:35, 5:17].min() < 100 and picture[:6, 100:].min() == 255
