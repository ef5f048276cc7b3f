"""What commands say and write is true, and replaces nothing of the user's."""

import pickle
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from dinolab import compare, files, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display import viewer
from dinolab.cli import output
from dinolab.errors import BadInput, DinolabError
from dinolab.settings import GameSettings
from dinolab.workflows import record, replay
from support import dinolab

ONE = BrowserOptions(workers=1)


def test_only_our_own_pages_and_animations_are_replaced(quick_run):
    def film():
        replay.write_gif(replay.find_racers(["idle"], [], {}), replay.Replay(seconds=0.1), ONE, Path("a.gif"))

    film()
    files.require_replaceable(Path("a.gif"))
    files.require_replaceable(quick_run / "report.html")
    Path("out").mkdir()
    for path in (mine := [Path("a.gif"), Path("out/comparison.html")]):
        path.write_text("about dinolab")
    for write in (film, lambda: compare("idle", out="out")):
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
