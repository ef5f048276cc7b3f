"""What commands say and write is true, and replaces nothing of the user's."""

import pickle
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from dinolab import files, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display import viewer
from dinolab.cli import output
from dinolab.errors import BadInput, DinolabError
from dinolab.settings import GameSettings, Trial
from dinolab.training import experiments
from dinolab.workflows import compare, record, replay
from dinolab.workflows.train import resume
from support import QUICK, dinolab, session

ONE = BrowserOptions(workers=1)


def compared(names, *assignments):
    changes = experiments.parse_changes(assignments)
    return compare.compare(names, 1, Trial(courses=4, cap=500), changes, Path("out"), ONE)["rows"]


def test_baselines_play_the_game_that_the_table_names():
    (row,) = compared(["scripted"], "game.reaction_delay=200")
    assert row["mean"] < 100 and row["game"]["reaction_delay"] == 200
    assert "reaction_delay = 200" in Path("out/comparison.html").read_text()
    with pytest.raises(BadInput, match="budget has no effect on a baseline"):
        compared(["scripted"], "budget.steps=2")


def test_each_game_gets_its_own_table(monkeypatch):
    result = {"test": {"mean": 1, "crashes": 0, "scores": [1]}, "reached": {}, "size": 1}
    monkeypatch.setattr(compare, "_train_once", lambda *_: result)
    stock, delayed = compare.tables(compared(["neat", "neat+reflex", "dqn", "scripted"])).values()
    assert [row["name"] for row in stock + delayed] == ["neat", "dqn", "scripted", "neat+reflex", "scripted"]
    assert stock[-1]["mean"] == 500 and delayed[-1]["mean"] < 100


def test_compare_notices_that_a_run_was_resumed():
    settings = [each for each in QUICK["neat"] if not each.startswith("test")]
    (before,) = compared(["neat"], *settings, "budget.steps=1")
    summary = resume(Path("out/neat-seed1"), {"budget": {"steps": 12}}, session())
    (after,) = compared(["neat"], *settings, "budget.steps=12")
    assert before["mean"] != after["mean"] == summary["test"]["mean"]


def test_only_our_own_pages_and_animations_are_replaced(quick_run):
    def film():
        replay.write_gif(replay.find_racers(["idle"], [], {}), replay.Replay(seconds=0.1), ONE, Path("a.gif"))

    film()
    files.require_replaceable(Path("a.gif"))
    files.require_replaceable(quick_run / "report.html")
    Path("out").mkdir()
    for path in (mine := [Path("a.gif"), Path("out/comparison.html")]):
        path.write_text("about dinolab")
    for write in (film, lambda: compared(["idle"])):
        with pytest.raises(BadInput, match="replaces only what it wrote"):
            write()
    assert "replaces only" in dinolab("report", quick_run, "--out", mine[1], status=2).stderr
    assert [path.read_text() for path in mine] == ["about dinolab"] * 2


def test_a_page_that_nobody_opens_is_a_failure(monkeypatch):
    monkeypatch.setattr(viewer, "SECONDS_TO_CONNECT", 0)
    with pytest.raises(DinolabError, match="Nobody opened"):
        replay.replay(replay.find_racers(["idle"], [], {}), replay.Replay(), ONE, print, linger=False)
    with pytest.raises(DinolabError, match="Nobody opened"):
        record.record_person(Path("mine.jsonl"), GameSettings(), ImitationSettings(), ONE)
    assert not Path("mine.jsonl").exists()


def test_binary_files_are_called_binary_and_utf16_is_read():
    Path("a.pkl").write_bytes(pickle.dumps({"genome": [1.5]}))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("data", "{}")
    for name in ("a.pkl", "a.zip"):
        with pytest.raises(BadInput, match="binary data"):
            policy.find(name)
    Path("a.json").write_text(policy.pretrained()["neat"].read_text(), encoding="utf-16", newline="\r\n")
    assert policy.find("a.json") == policy.find("neat")


def test_counts_read_well_and_a_cut_list_says_so():
    cause = {"crashes": 1, "obstacle": "cactus", "speed": 6, "hertz": 60, "course": 0}
    test = {"scores": [1], "first_course": 0, "timing": "real", "cap": 9, "mean": 1, "median": 1, "seconds": 1}
    one = output.evaluation(test | {"crashes": 1, "frames": 1, "causes": [cause]})
    assert one.startswith("1 course from") and "1 crash (1 frame in" in one and "more" not in one
    assert "and 9 more" in output.evaluation(test | {"crashes": 14, "frames": 1, "causes": [cause] * 14})


def test_the_version_needs_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dinolab", "--version"], capture_output=True, text=True, check=True
    )
    assert done.stdout == f"dinolab {metadata.version('dinolab')}\n"
    assert not any(name in done.stderr for name in ("numpy", "pydantic", "selenium"))
