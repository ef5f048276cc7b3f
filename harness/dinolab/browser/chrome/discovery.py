"""Chooses a Chrome, and the driver that matches it: the one named, the one installed, or a tested one."""

import functools
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from dinolab.browser.chrome import manager
from dinolab.errors import BadInput, DinolabError
from dinolab.system import chrome as system

OLDEST_TESTED, NEWEST_TESTED = 150, 156

_BROWSERS = ("chromium", "google-chrome", "google-chrome-stable", "chromium-browser", *system.BROWSERS)
_DRIVERS = ("chromedriver", "chromium.chromedriver")
# A snap's driver is confined and cannot run the snap's launcher, only the program behind it.
_SNAP_LAUNCHER = "/snap/bin/chromium"
_SNAP_BROWSER = "/snap/chromium/current/usr/lib/chromium-browser/chrome"
_BY_HAND = "point DINOLAB_CHROME and DINOLAB_CHROMEDRIVER at a Chrome and its driver"
_log = logging.getLogger("dinolab")


class UnusableBrowser(DinolabError):
    """This browser runs, but its game is of no use. Another version's may be."""

    def __init__(self, problem: str, *advice: str) -> None:
        super().__init__(problem, *advice)
        self.problem = problem

    def __str__(self) -> str:
        return ". ".join(self.args)


class Program(NamedTuple):
    path: str
    version: str

    @property
    def major(self) -> int:
        return int(self.version.split(".")[0])


class Installation(NamedTuple):
    chrome: Program
    driver: Program
    why: str
    # Whether dinolab chose it among those installed, and so may put a tested one in its place.
    replaceable: bool = False


def _program(path: str, version_of: Callable[[str], str]) -> Program:
    # Links stay unresolved: a snap's driver is a link to `snap`, which goes by the name it is called by.
    return Program(str(Path(path).absolute()), version_of(path))


def _named(choice: str, what: str, variable: str, version_of: Callable[[str], str]) -> Program:
    problem = "does not exist or cannot be run"
    if path := shutil.which(str(Path(choice).expanduser())):
        try:
            return _program(path, version_of)
        except OSError as error:
            problem = f"does not report a version ({error})"
    raise BadInput(f'The {what} "{choice}" {problem}. Correct or unset {variable} and its option.')


def _installed(names: Sequence[str], version_of: Callable[[str], str]) -> Iterator[Program]:
    found = (shutil.which(name, path=folder) for name in names for folder in os.get_exec_path())
    for path in dict.fromkeys(filter(None, found)):
        with suppress(OSError):
            yield _program(path, version_of)


def installed_chrome(choice: str | None = None) -> Program | None:
    """The named browser, or else the first that is recent enough, or else the first."""
    if choice := choice or os.environ.get("DINOLAB_CHROME"):
        return _named(choice, "browser", "DINOLAB_CHROME", system.browser_version)
    first = None
    for chrome in _installed(_BROWSERS, system.browser_version):
        if chrome.major >= OLDEST_TESTED:
            return chrome
        first = first or chrome
    return first


def installed_driver(chrome: Program, choice: str | None = None) -> Program | None:
    """The named driver, or else the first on PATH that matches the browser: a stale one is passed over."""
    if choice := choice or os.environ.get("DINOLAB_CHROMEDRIVER"):
        driver = _named(choice, "driver", "DINOLAB_CHROMEDRIVER", system.reported_version)
        if chrome.major != driver.major:
            raise BadInput(
                f"The driver {driver.path} is version {driver.major}, but the browser {chrome.path} is version "
                f"{chrome.major}. Point DINOLAB_CHROMEDRIVER at a chromedriver {chrome.major}, or unset it."
            )
        return driver
    return next(
        (driver for driver in _installed(_DRIVERS, system.reported_version) if driver.major == chrome.major), None
    )


def _fetched(path: str, version_of: Callable[[str], str]) -> Program:
    try:
        return _program(path, version_of)
    except OSError as error:
        raise BadInput(
            f"Selenium Manager fetched {path}, but it does not start: {error}\n"
            f"Install what it lacks, or a browser of your system's own ({system.INSTALL_COMMAND})."
        ) from None


def _fetched_driver(path: str, chrome: Program) -> Program:
    driver = _fetched(path, system.reported_version)
    # When it cannot reach its server, Selenium Manager offers whatever it has in its cache.
    if driver.major != chrome.major:
        raise manager.NotFetched(f"it has only a driver of version {driver.major}")
    return driver


@functools.cache
def tested_instead(problem: str, driver_choice: str | None = None) -> Installation:
    """Chrome for Testing, in a version that dinolab was tested on. `problem` says why no installed one will do."""
    if system.game_is_forbidden():
        raise DinolabError(
            f"{problem}, and this machine's administrator has switched the dino game off, so no other is fetched."
        )
    _log.warning("%s. Using Chrome for Testing %d, which Selenium Manager fetches once.", problem, NEWEST_TESTED)
    try:
        chrome_path, driver_path = manager.chrome_for_testing(NEWEST_TESTED)
        chrome = _fetched(chrome_path, system.browser_version)
        driver = (driver_choice and installed_driver(chrome, driver_choice)) or _fetched_driver(driver_path, chrome)
    except manager.NotFetched as error:
        raise BadInput(
            f"{problem}, and Selenium Manager could not fetch Chrome for Testing {NEWEST_TESTED} ({error}). Go online, "
            f"or install Chrome or Chromium with its chromedriver ({system.INSTALL_COMMAND}), or {_BY_HAND}. "
            f"Versions {OLDEST_TESTED} to {NEWEST_TESTED} are known to work."
        ) from None
    return Installation(chrome, driver, f"{problem}, so Chrome for Testing is used")


@functools.cache
def _choose(chrome_choice: str | None, driver_choice: str | None) -> Installation:
    chrome = installed_chrome(chrome_choice)
    if not chrome:
        return tested_instead("No Chrome or Chromium was found", driver_choice)
    if chrome.major < OLDEST_TESTED and not chrome_choice:
        return tested_instead(f"{chrome.path} is version {chrome.major}, which is too old", driver_choice)
    try:
        driver = installed_driver(chrome, driver_choice) or _fetched_driver(manager.driver_for(chrome.path), chrome)
    except manager.NotFetched as error:
        problem = f"No chromedriver for {chrome.path} (version {chrome.major}) was found or could be fetched"
        if not chrome_choice:
            return tested_instead(problem, None)
        raise BadInput(f"{problem} ({error}). Go online, or point DINOLAB_CHROMEDRIVER at one.") from None
    if chrome_choice:
        return Installation(chrome, driver, "It is named by --chrome or DINOLAB_CHROME")
    if driver.path.startswith("/snap/") and Path(_SNAP_LAUNCHER).exists():
        chrome = chrome._replace(path=_SNAP_BROWSER)
    # A named driver fits this browser only.
    return Installation(chrome, driver, "It is the first installed browser that is recent enough", not driver_choice)


def discover(chrome_choice: str | None = None, driver_choice: str | None = None) -> Installation:
    return _choose(
        chrome_choice or os.environ.get("DINOLAB_CHROME"), driver_choice or os.environ.get("DINOLAB_CHROMEDRIVER")
    )


def forget() -> None:
    """Look at what is installed afresh the next time."""
    _choose.cache_clear()
