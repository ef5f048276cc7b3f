"""One browser, started and driven by Selenium."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil
import urllib3
from selenium.common import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.remote.webdriver import WebDriver

from dinolab.browser.chrome import discovery
from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.webdriver import Endpoint, GuardedService
from dinolab.errors import BrowserFault
from dinolab.system import shell
from dinolab.system.chrome import FLAGS as SYSTEM_FLAGS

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
)
_WITHOUT_FEATURES = (
    # Each of these keeps a renderer of its own in memory.
    *("BackForwardCache", "SpareRendererForSitePerProcess", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
    *("WebUIOmniboxFullPopup", "InitialWebUI", "WebUIReloadButton", "PreloadTopChromeWebUI", "Translate"),
    # On macOS, Chrome copies its whole app at every start, and a killed one leaves the copy behind.
    "MacAppCodeSignClone",
)
_HEADLESS_FLAGS = ("--headless", "--disable-gpu", "--in-process-gpu", "--disable-software-rasterizer")
_LOAD_SECONDS = 20
# As good as none, so that the timeout of each request rules.
_SCRIPT_MILLISECONDS = 2**31 - 1
# A Grid may queue the request until a node is free.
_REMOTE_START_SECONDS = 60
# Browsers that all start at once on a few cores time out.
_starting = threading.Semaphore(max(2, os.cpu_count() or 1))


@contextmanager
def _faults(doing: str) -> Iterator[None]:
    try:
        yield
    except (WebDriverException, urllib3.exceptions.HTTPError, OSError, ValueError) as error:
        cause = str(getattr(error, "msg", None) or error).strip().split("\n")[0].split("; For documentation")[0]
        raise BrowserFault(f"The browser failed while {doing}: {cause}") from None


class Chrome:
    """Closing it from any thread, at any moment, also ends whatever call is waiting on it."""

    def __init__(self, options: BrowserOptions, installation: discovery.Installation | None = None) -> None:
        """A local browser is the one that discovery chooses, unless `installation` is given."""
        self.options = options
        self.installation = installation
        self.service: GuardedService | None = None
        self._guard = Guard()
        self._opening_session = threading.Lock()

    def start(self, *, headless: bool = True, flags: Sequence[str] = (), without_features: Sequence[str] = ()) -> None:
        capabilities = Options()
        capabilities.timeouts = {"script": _SCRIPT_MILLISECONDS}
        capabilities.add_argument(f"--disable-features={','.join((*_WITHOUT_FEATURES, *without_features))}")
        capabilities.add_experimental_option("excludeSwitches", ["enable-automation", "enable-logging"])
        extra = shell.split(os.environ.get("DINOLAB_CHROME_FLAGS", ""))
        for flag in (*_FLAGS, *(_HEADLESS_FLAGS if headless else ()), *SYSTEM_FLAGS, *flags, *extra):
            capabilities.add_argument(flag)
        if self.options.remote:
            endpoint = Endpoint(self.options.remote)
            self._connection = endpoint.connect(_REMOTE_START_SECONDS)
            with self._opening_session, _faults(f"starting at {endpoint.url}"):
                self.driver = WebDriver(self._connection, options=capabilities)
                authorization = self._connection.client_config.get_auth_header() or {}
                self._guard.watch_session(f"{endpoint.url}/session/{self.driver.session_id}", *authorization.values())
        else:
            self._start_locally(capabilities)

    def _start_locally(self, capabilities: Options) -> None:
        self.installation = self.installation or discovery.discover(self.options.chrome, self.options.chromedriver)
        capabilities.binary_location = self.installation.chrome.path
        self.service = GuardedService(self.installation.driver.path, self._guard)
        try:
            with _starting, _faults("starting"):
                self.service.start()
                self._connection = Endpoint(f"http://127.0.0.1:{self.service.port}").connect(_LOAD_SECONDS)
                with self.service.expecting_browser():
                    self.driver = WebDriver(self._connection, options=capabilities)
        except BrowserFault as fault:
            # Chrome may have updated itself since its driver was chosen.
            discovery.forget()
            if words := self.service.last_words():
                raise BrowserFault(f"{str(fault).rstrip('.')}. It said: {words}") from None
            raise

    @property
    def version(self) -> str:
        return self.driver.capabilities["browserVersion"]

    @property
    def driver_failed(self) -> bool:
        return bool(self.service and self.service.family.head_failed())

    def cpu_seconds(self) -> float | None:
        """The processor time that a local browser's living processes have used. None for a remote one."""
        if not self.service:
            return None
        total = 0.0
        with suppress(psutil.Error):
            for process in psutil.Process(self.service.process.pid).children(recursive=True):
                with suppress(psutil.Error):
                    total += sum(process.cpu_times()[:2])
        return total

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

    def devtools(self, command: str, **parameters: Any) -> Any:
        """Send a DevTools command to the page, and return its result."""
        self._connection.client_config.timeout = _LOAD_SECONDS
        self._connection.add_command("devtools", "POST", "/session/$sessionId/goog/cdp/execute")
        with _faults(f"running {command}"):
            return self.driver.execute("devtools", {"cmd": command, "params": parameters})["value"]

    def place(self, left: int, top: int, width: int, height: int) -> None:
        with _faults("placing its window"):
            self.driver.set_window_rect(left, top, width, height)

    def close(self) -> None:
        # A remote session can be ended only once its id is known.
        if self._opening_session.acquire(timeout=_LOAD_SECONDS / 4):
            self._opening_session.release()
        self._guard.close()
