"""One browser, started and driven by Selenium."""

import os
import shlex
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import urllib3
from selenium.common import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.remote.webdriver import WebDriver

from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.webdriver import Endpoint, GuardedService
from dinolab.errors import BrowserFault

_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-breakpad",
    "--disable-dev-shm-usage",
    "--mute-audio",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # A covered window still gets animation frames.
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-background-timer-throttling",
    # Chrome opens no debugging port, and exits when its driver does.
    "--remote-debugging-pipe",
    # Lets the game's methods and a network be compiled into one loop.
    "--js-flags=--max-inlined-bytecode-size-cumulative=4000 --max-inlined-bytecode-size=1200 "
    "--max-inlined-bytecode-size-absolute=12000 --min-inlining-frequency=0.02",
    # One process fewer on the way of every message.
    "--enable-features=NetworkServiceInProcess2",
    # Each of these keeps a renderer of its own in memory.
    "--disable-features=BackForwardCache,SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,Translate",
)
_HEADLESS_FLAGS = ("--headless", "--disable-gpu", "--in-process-gpu", "--disable-software-rasterizer")
_LOAD_SECONDS = 20
# A Grid may queue the request until a node is free.
_REMOTE_START_SECONDS = 60
# Browsers that all start at once on a few cores time out.
_starting = threading.Semaphore(max(2, os.cpu_count() or 1))


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


@contextmanager
def _faults(doing: str) -> Iterator[None]:
    try:
        yield
    except (WebDriverException, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        cause = str(getattr(error, "msg", None) or error).strip().split("\n")[0].split("; For documentation")[0]
        raise BrowserFault(f"The browser failed while {doing}: {cause}") from None


class Chrome:
    """Closing it from any thread, at any moment, also ends whatever call is waiting on it."""

    def __init__(self, options: BrowserOptions) -> None:
        self.options = options
        self.service: GuardedService | None = None
        self._guard = Guard()
        self._opening_session = threading.Lock()

    def start(self, *, headless: bool = True, flags: Sequence[str] = ()) -> None:
        capabilities = Options()
        capabilities.add_experimental_option("excludeSwitches", ["enable-automation", "enable-logging"])
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        extra = shlex.split(os.environ.get("DINOLAB_CHROME_FLAGS", ""))
        for flag in (*_FLAGS, *(_HEADLESS_FLAGS if headless else ()), *as_root, *flags, *extra):
            capabilities.add_argument(flag)
        if self.options.remote:
            endpoint = Endpoint(self.options.remote)
            self._connection = endpoint.connect(_REMOTE_START_SECONDS)
            with self._opening_session, _faults(f"starting at {endpoint.url}"):
                self.driver = WebDriver(self._connection, options=capabilities)
                authorization = self._connection.client_config.get_auth_header() or {}
                self._guard.watch(
                    "session", f"{endpoint.url}/session/{self.driver.session_id}", *authorization.values()
                )
            return
        installation = discover(self.options.chrome, self.options.chromedriver)
        capabilities.binary_location = installation.chrome.path
        with _starting, _faults("starting"):
            self.service = GuardedService(installation.driver.path, self._guard)
            self.service.start()
            self._connection = Endpoint(f"http://127.0.0.1:{self.service.port}").connect(_LOAD_SECONDS)
            self.driver = WebDriver(self._connection, options=capabilities)

    @property
    def version(self) -> str:
        return self.driver.capabilities["browserVersion"]

    @property
    def driver_failed(self) -> bool:
        if not self.service:
            return False
        with suppress(psutil.Error):
            return psutil.Process(self.service.process.pid).status() in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE)
        return True

    def visit(self, url: str) -> None:
        self._connection.client_config.timeout = _LOAD_SECONDS
        with _faults("loading the game"):
            try:
                self.driver.get(url)
            except WebDriverException as error:
                # The dino page is Chrome's page for this error.
                if "ERR_INTERNET_DISCONNECTED" not in str(error):
                    raise

    def run(self, script: str, *arguments: Any, seconds: int = _LOAD_SECONDS) -> Any:
        """Run a script in the page. If it returns a promise, wait for that."""
        self._connection.client_config.timeout = seconds
        with _faults("running the game"):
            return self.driver.execute_script(script, *arguments)

    def place(self, left: int, top: int, width: int, height: int) -> None:
        with _faults("placing its window"):
            self.driver.set_window_rect(left, top, width, height)

    def close(self) -> None:
        # A remote session can be ended only once its id is known.
        if self._opening_session.acquire(timeout=_LOAD_SECONDS / 4):
            self._opening_session.release()
        self._guard.close()
        if self.service and hasattr(self.service, "process"):
            self.service.process.communicate()
