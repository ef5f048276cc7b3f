"""Windows, as a person meets them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

from dinolab import demonstrations, evaluate, policy
from dinolab.errors import BadInput
from dinolab.settings import GameSettings
from dinolab.workflows import replay
from sharing import share_browsers
from support import QUICK, click, course_of, dinolab_json, eventually, parts_of, running, sets, text_of

MARKUP = "<img src=x onerror=alert(1)>$a$"


def figure(page, name):
    found = re.search(rf"{name}([\d,]+)", text_of(page, "figures"))
    return int(found[1].replace(",", "")) if found else -1


def press(page, keys):
    page.driver.find_element("tag name", "body").send_keys(keys)


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout


def close_window(process):
    for driver in (child for child in process.children() if "chromedriver" in child.name()):
        for browser in parts_of(driver.pid)["browser"]:
            if "--app" in " ".join(browser.cmdline()):
                browser.terminate()


def test_windows_are_tiled_and_closing_them_does_not_stop_training(display, quick_run):
    with running(
        "train", "neat-sequential", "--windows", 2, "--workers", 1, "--out", "run", *sets(QUICK["neat"])
    ) as process:
        windows = eventually(lambda: (found := xdotool("search", "--name", "dinolab: neat").split())[1:] and found)
        assert len({xdotool("getwindowgeometry", "--shell", window).split()[1] for window in windows}) == 2
        close_window(process)
        process.finish()
    assert course_of("run") == course_of(quick_run)


def test_a_replayed_race_shows_evals_scores(display, pool, monkeypatch):
    share_browsers(monkeypatch, pool)
    names = ["scripted", "random", "dqn", "neat"]
    shown = dinolab_json("replay", *names, "--course", 12, "--cap", 900, "--speed", 256)
    scores = [evaluate(name, first_course=12, courses=1, cap=900).scores[0] for name in names]
    assert shown["shown_scores"] == shown["scores"] == scores


@pytest.mark.posix
def test_replay_controls_and_names_as_text(visit):
    shutil.copy(policy.pretrained()["neat"], f"{MARKUP}.json")
    with running("replay", "neat", "idle", f"{MARKUP}.json", "--cap", 5000) as process:
        page = visit(process.address())
        eventually(lambda: figure(page, "running") == 3)
        assert MARKUP in text_of(page, "title") and not page.driver.find_elements("css selector", "main img")
        click(page, "pause")
        page.run("const bar = document.getElementById('scrubber'); bar.value = bar.max / 2; bar.oninput({target: bar})")
        eventually(lambda: figure(page, "score") > 1500)
        click(page, "crash")
        eventually(lambda: 20 < figure(page, "score") < 60)
        click(page, "join")
        eventually(lambda: "4 of 4" in text_of(page, "figures"))
        page.close()
        process.finish()


def test_gifs_of_any_generation_need_no_display(quick_run):
    result = dinolab_json(
        "replay", quick_run, "--generation", 1, "--generation", 5, "--gif", "a.gif", "--start", 3, "--seconds", 0.6
    )
    assert len(result["scores"]) == 2
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 20 and gif.size == (900, 150)
        assert len(gif.convert("RGB").getcolors()) > 3
    with pytest.raises(BadInput, match="The nearest is 6"):
        replay.find_racers([quick_run], [99], {})


@pytest.mark.linux
def test_a_file_whose_name_is_not_utf8_can_race():
    shutil.copy(policy.pretrained()["neat"], name := os.fsdecode(b"caf\xe9.json"))
    assert dinolab_json("replay", name, "idle", "--gif", "a.gif", "--seconds", 0.1, "--cap", 100)["scores"][0] == 100


def test_a_person_records_with_real_keys_and_closing_the_window_loses_nothing(display):
    def lines():
        return [json.loads(line) for line in Path("mine.jsonl").read_text().split("\n")[1:-1]]

    with running("record", "mine.jsonl") as process:
        process.expect("Recording")
        window = eventually(lambda: xdotool("search", "--name", "dinolab: recording").split())[0]
        xdotool("windowfocus", "--sync", window, "sleep", "0.3")
        xdotool("keydown", "space")
        eventually(lambda: any(row[2] > 0.5 for line in lines() for row in line["observations"]))
        xdotool("keyup", "space", "keydown", "Down")
        eventually(lambda: sum(line["actions"].count(2) for line in lines()) > 5)
        xdotool("keyup", "Down")
        eventually(lambda: any(line["end"] == "crash" for line in lines()))
        eventually(lambda: xdotool("key", "Up", "sleep", "0.3") or len({line["course"] for line in lines()}) == 2)
        close_window(process)
        assert "Added 2 episodes" in process.finish()
    first, second = list(demonstrations.load(Path("mine.jsonl"), GameSettings()))
    assert (first.player, first.end, second.end) == ("person", "crash", "stop")
    assert first.actions[0] == 1 and first.actions.count(2) > 5 and first.actions[-1] == 0
    assert max(row[2] for row in first.observations) > 0.5


def test_play_restarts_after_a_crash():
    def played_as_expected():
        result = dinolab_json("play", "idle", "--seconds", 9, "--headless")
        return result["crashes"] == 1 and len(result["scores"]) == 2 and 35 < result["score"] < 70

    # The game is in real time, and one long frame on a busy machine can carry the dino through a cactus.
    assert played_as_expected() or played_as_expected()
