"""Windows Python, with a chromedriver on loopback, trains what Linux does."""

import os

import pytest

from support import QUICK, course_of, dinolab, running, sets

SETTINGS = [*QUICK["neat"], "budget.steps=40", "checkpoint_seconds=0.05"]


@pytest.mark.parametrize("where", ["remote", "local"])
def test_a_killed_and_resumed_run_equals_a_whole_one_on_linux(tmp_path, monkeypatch, where):
    monkeypatch.setenv("DINOLAB_CHROME_FLAGS", os.environ["LINUX_FLAGS"])
    run = tmp_path / "a run é"
    browsers = ["--workers", 1, *(["--remote", os.environ["LINUX_DRIVER"]] if where == "remote" else [])]
    with running("train", "neat", "--out", run, *browsers, *sets(SETTINGS)) as process:
        process.expect("generation 5 ")
    assert 0 < len(course_of(run)[1]) < 40
    dinolab("resume", run, *browsers)
    assert course_of(run) == course_of(os.environ["LINUX_RUN"])
