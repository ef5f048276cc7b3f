"""Workers on a WebDriver server."""

import itertools
from contextlib import closing, suppress
from pathlib import Path

import gymnasium
import numpy as np
import psutil
import pytest

from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.webdriver import GuardedService
from dinolab.browser.workers import pages
from dinolab.browser.workers.pool import Pool
from support import QUICK, alive, course_of, dinolab, eventually, parts_of, running, sets


@pytest.fixture
def server():
    guard = Guard()
    service = GuardedService(discover().driver.path, guard)
    service.start()
    service.url = f"http://127.0.0.1:{service.port}"
    service.browsers = lambda: alive(psutil.Process(service.process.pid).children())
    yield service
    guard.close()


def test_a_remote_run_equals_a_local_one_and_shows_no_credentials(server, quick_run):
    url = server.url.replace("//", "//someone:hunter2@")
    done = dinolab("train", "neat", "--remote", url, "--out", "run", *sets(QUICK["neat"]), DINOLAB_CHROME="/none")
    assert course_of("run") == course_of(quick_run)
    assert "hunter2" not in done.stdout + done.stderr
    assert not any(b"hunter2" in path.read_bytes() for path in Path("run").iterdir())
    eventually(lambda: not server.browsers(), 10)


@pytest.mark.parametrize("url", ["http://a:hunter2@127.0.0.1:9", "a:hunter2@127.0.0.1", "http://a:hunter2/x@127.0.0.1"])
def test_a_bad_address_is_explained_without_its_credentials(url):
    message = dinolab("eval", "idle", "--remote", url, status=2).stderr
    assert "--remote" in message and "hunter2" not in message


def test_remote_games_equal_local_ones_even_when_a_browser_is_lost(server):
    with (
        closing(gymnasium.make_vec("DinoLab-v0", 6, frame_skip=20, remote=server.url, workers=2)) as remote,
        closing(gymnasium.make_vec("DinoLab-v0", 6, frame_skip=20)) as local,
    ):
        remote.reset(seed=1), local.reset(seed=1)
        for step, actions in enumerate(np.random.default_rng(0).integers(3, size=(60, 6))):
            if step == 30:
                server.browsers()[0].kill()
            assert all(map(np.array_equal, remote.step(actions)[:4], local.step(actions)[:4]))


def test_a_node_with_another_game_is_refused(server, pool, monkeypatch):
    games = itertools.chain(
        [pool.launcher.game.replace("gravity: 0.6", "gravity: 0.7")], itertools.repeat(pool.launcher.game)
    )
    monkeypatch.setattr(pages, "copy_game", lambda _: next(games))
    with Pool(BrowserOptions(remote=server.url, workers=2), fingerprint=pool.fingerprint) as mixed:
        assert "behaves differently" in str(eventually(lambda: mixed._error))
        assert len(mixed.lease(2)) == 1


def busiest_page_seconds(server):
    with suppress(psutil.NoSuchProcess):
        return max((page.cpu_times().user for page in parts_of(server.process.pid)["renderer"]), default=0)
    return 0


def test_a_killed_harness_gives_its_sessions_back(server):
    with running("eval", "neat", "--remote", server.url, "--workers", 1, "--courses", 100_000) as process:
        # Only play keeps a page this busy. Until the server has answered, the harness has no session to give back.
        eventually(lambda: busiest_page_seconds(server) > 2, 60)
        process.kill()
    eventually(lambda: not server.browsers(), 15)
