"""The two kinds of WebDriver server: a chromedriver that we start, and a remote one."""

import os
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import unquote, urlsplit

import psutil
import urllib3
from selenium.common import WebDriverException
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.proxy import Proxy, ProxyType
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.remote_connection import RemoteConnection

from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.guard_process import LOOPBACK
from dinolab.errors import BadInput
from dinolab.system.chrome import private_environment

_SECONDS_BETWEEN_LOOKS = 0.3


def _is_alive(process: psutil.Process) -> bool:
    return process.is_running() and process.status() != psutil.STATUS_ZOMBIE


class GuardedService(Service):
    """A chromedriver that Ctrl-C does not reach, and that its guard ends."""

    def __init__(self, path: str, guard: Guard) -> None:
        self._guard = guard
        self._log = guard.folder / "driver.log"
        super().__init__(
            path, service_args=["--enable-chrome-logs"], env=os.environ | private_environment(guard.folder)
        )

    def env_path(self) -> None:
        """Discovery has chosen the driver; Selenium's own variable must not override it."""

    def _start_process(self, path: str) -> None:
        with self._log.open("wb") as log:
            command = [path, *self.command_line_args()]
            self.family = self._guard.start(
                command, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=log
            )
        self.process = self.family.head

    def stop(self) -> None:
        """The guard ends the processes. Selenium's polite way waits a minute for a frozen one."""

    @contextmanager
    def expecting_browser(self) -> Iterator[None]:
        """If the browser exits as it starts, fail at once: the driver would go on waiting for it."""
        started, exited = threading.Event(), threading.Event()

        def watch() -> None:
            browsers: list[psutil.Process] = []
            with suppress(psutil.Error):
                while not started.wait(_SECONDS_BETWEEN_LOOKS):
                    browsers = psutil.Process(self.process.pid).children() or browsers
                    if browsers and not any(map(_is_alive, browsers)):
                        exited.set()
                        return self.family.kill()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        except urllib3.exceptions.HTTPError:
            if exited.is_set():
                raise WebDriverException("it exited") from None
            raise
        finally:
            started.set()

    def last_words(self) -> str:
        """What the browser and the driver last complained of, without a crash's stack and registers."""
        with suppress(OSError):
            lines = self._log.read_text("utf-8", "replace").splitlines()
            fatal = [line for line in lines if ":FATAL:" in line]
            return " ".join(fatal[:1] or lines[-3:]).strip()[:1000]
        return ""


class Endpoint:
    """The address of a WebDriver server, held apart from its credentials so that no message can show them."""

    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.path
        except ValueError:
            usable = False
        if not usable or parts.query or parts.fragment:
            raise BadInput(
                "--remote should look like http://host:4444 or https://user:password@host/wd/hub, "
                "with special characters in a password percent-encoded."
            )
        self.url = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        self._user, self._password = unquote(parts.username or ""), unquote(parts.password or "")
        self._loopback = parts.hostname in LOOPBACK

    def connect(self, seconds: int) -> RemoteConnection:
        config = ClientConfig(
            self.url,
            proxy=Proxy({"proxyType": ProxyType.DIRECT}) if self._loopback else None,
            timeout=seconds,
            # A request that is sent twice could step a game twice.
            init_args_for_pool_manager={"init_args_for_pool_manager": {"retries": False}},
            username=self._user,
            password=self._password,
        )
        return RemoteConnection(client_config=config)

    def free_slots(self) -> int | None:
        """How many Chromes a Grid can start now. Other servers do not say."""
        connection = self.connect(10)
        connection.add_command("status", "GET", "/status")
        try:
            answer = connection.execute("status", {})
        except urllib3.exceptions.HTTPError:
            raise BadInput(f"No WebDriver server answers at {self.url}. Check the address given to --remote.") from None
        finally:
            connection.close()
        status = answer.get("value")
        if not isinstance(status, dict):
            problem = "refuses the credentials" if answer.get("status") in (401, 403) else "is not a WebDriver server"
            raise BadInput(f"{self.url} {problem}. Check the address given to --remote.")
        slots = [slot for node in status.get("nodes", []) if node["availability"] == "UP" for slot in node["slots"]]
        return sum(not slot["session"] and slot["stereotype"].get("browserName") == "chrome" for slot in slots) or None
