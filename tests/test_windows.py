"""The promises that Windows keeps by other means."""

import signal
import threading
from pathlib import Path

import pytest

from dinolab import files
from support import ENDLESS, alive, course_of, dinolab, eventually, member_of, running

pytestmark = pytest.mark.windows


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary files é").mkdir()
    for name in ("TMPDIR", "TMP", "TEMP"):
        monkeypatch.setenv(name, str(folder))
    return folder


def family_of(process):
    process.expect("generation 3 ")
    family = process.children(recursive=True)
    assert member_of(family, "chrome.exe")
    return family


def test_ctrl_c_checkpoints_and_leaves_nothing(scratch):
    with running(*ENDLESS) as process:
        family = family_of(process)
        assert "Another process" in dinolab("resume", "run", status=2).stderr
        process.send_signal(signal.SIGINT)
        assert "Replacing" not in process.finish(130)
    eventually(lambda: not alive(family) and not list(scratch.iterdir()), 10)
    steps = course_of("run")[1]
    dinolab("resume", "run", "--workers", 1, "--set", f"budget.steps={len(steps) + 1}")
    assert course_of("run")[1][:-1] == steps


def test_a_kill_leaves_nothing(scratch):
    with running(*ENDLESS) as process:
        family = family_of(process)
    eventually(lambda: not alive(family) and not list(scratch.iterdir()), 10)


def test_a_kill_of_the_guard_too_leaves_no_browser(scratch):
    with running(*ENDLESS) as process:
        family = family_of(process)
        member_of(family, "guard_process").kill()
    eventually(lambda: not alive(family), 10)
    dinolab("doctor")
    assert not list(scratch.iterdir())


def test_a_file_is_replaced_once_its_reader_has_closed_it():
    (path := Path("champion.json")).write_text("old")
    threading.Timer(0.3, path.open().close).start()
    files.write_text(path, "new")
    assert path.read_text() == "new"
