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
