import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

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
# Tests fetch nothing. They may use a driver that `dinolab doctor` has fetched, whatever they make of HOME.
os.environ["SE_OFFLINE"] = "true"
os.environ.setdefault("SE_CACHE_PATH", str(Path.home() / ".cache" / "selenium"))
# Hundreds of commands would each compile the package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts its background jobs deaf to Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)

SYSTEMS = {"posix": os.name == "posix", "linux": sys.platform == "linux", "windows": sys.platform == "win32"}


def pytest_configure(config):
    for name in SYSTEMS:
        config.addinivalue_line("markers", f"{name}: uses what only such a system has")


def pytest_runtest_setup(item):
    needs = {mark.name for mark in item.iter_markers()} | ({"linux"} if "display" in item.fixturenames else set())
    for name in needs & SYSTEMS.keys():
        if not SYSTEMS[name]:
            pytest.skip(f"only on {name}")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder_with_no_display(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(autouse=True)
def _with_the_logger_restored_afterwards():
    """The command line takes it over, and some tests run that in this process."""
    logger = logging.getLogger("dinolab")
    handlers, propagate, level = logger.handlers[:], logger.propagate, logger.level
    yield
    logger.handlers, logger.propagate = handlers, propagate
    logger.setLevel(level)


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
