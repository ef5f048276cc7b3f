import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.settings import GameSettings
from support import QUICK, train

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder_with_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def pool():
    with Pool(BrowserOptions(workers=2)) as pool:
        pool.lease(2)
        yield pool


@pytest.fixture
def arena(pool):
    return BrowserArena(pool, GameSettings())


@pytest.fixture(scope="session")
def quick_run(tmp_path_factory):
    """A short NEAT run that nothing disturbed."""
    path = tmp_path_factory.mktemp("runs") / "quick"
    train("neat", path, *QUICK["neat"])
    return path


@pytest.fixture
def display(monkeypatch):
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writer], stderr=subprocess.DEVNULL) as server, os.fdopen(reader) as pipe:
        os.close(writer)
        monkeypatch.setenv("DISPLAY", f":{pipe.readline().strip()}")
        yield
        server.terminate()


@pytest.fixture
def visit():
    """Opens an address in a browser of its own, as a visitor would."""
    browsers = []

    def open_page(url):
        browsers.append(chrome := Chrome(BrowserOptions()))
        chrome.start(flags=["--window-size=1280,900"])
        chrome.visit(url)
        return chrome

    yield open_page
    for chrome in browsers:
        chrome.close()
