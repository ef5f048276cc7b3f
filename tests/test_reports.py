import re
import shutil
from pathlib import Path

import pytest

from support import QUICK, dinolab, dinolab_json, sets

MARKUP = "<img src=x onerror=alert(1)>$a$"


def test_a_report_is_whole_and_self_contained(quick_run):
    page = (quick_run / "report.html").read_text()
    for heading in ("by frames", "by time", "Species", "network", "Test scores", "What killed it", "dinolab train "):
        assert heading in page
    assert not re.search(r'<script|<link|(src|href)="[^#]', page)


@pytest.mark.posix
def test_overlaid_runs_keep_their_names_as_text(quick_run, visit):
    shutil.copytree(quick_run, MARKUP)
    path = Path(dinolab_json("report", quick_run, MARKUP)["report"])
    driver = visit(path.absolute().as_uri()).driver
    assert not driver.find_elements("tag name", "img")
    assert MARKUP in driver.find_element("tag name", "table").text
    assert MARKUP in driver.find_element("class name", "key").text


def test_tensorboard_logging():
    dinolab("train", "neat", "--tensorboard", "--out", "run", *sets(QUICK["neat"]))
    (log,) = Path("run/tensorboard").iterdir()
    assert log.read_bytes().count(b"frames_a_second") == 6


def test_compare_tabulates_and_goes_on_where_it_stopped():
    settings = [each for each in QUICK["neat"] if not each.startswith("test")]
    arguments = [
        "compare",
        "neat",
        "idle",
        "--courses",
        5,
        "--cap",
        1200,
        "--out",
        "out",
        "--workers",
        1,
        *sets(settings),
    ]
    first = dinolab_json(*arguments, "--seeds", 1)
    finished_at = Path("out/neat-seed1/checkpoint.npz").stat().st_mtime_ns
    neat, idle = dinolab_json(*arguments, "--seeds", 2)["rows"]
    assert Path("out/neat-seed1/checkpoint.npz").stat().st_mtime_ns == finished_at
    assert neat["means"][:1] == first["rows"][0]["means"] and neat["episodes"] == 10
    assert idle["crashes"] == 5 and idle["mean"] < 60
    assert "<svg" in Path("out/comparison.html").read_text()
    assert "test.cap" in dinolab(*arguments, "--cap", 99, status=2).stderr
