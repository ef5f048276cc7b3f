"""Finds an installed Chrome and the driver that matches it."""

import functools
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from dinolab.errors import BadInput

_BROWSERS = (
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)
_DRIVERS = ("chromedriver", "chromium.chromedriver")
# A snap's driver is confined and cannot run the snap's launcher, only the program behind it.
_SNAP_LAUNCHER = "/snap/bin/chromium"
_SNAP_BROWSER = "/snap/chromium/current/usr/lib/chromium-browser/chrome"

HOW_TO_INSTALL = (
    "Install Chrome or Chromium with its driver (Debian: `sudo apt-get install chromium chromium-driver`; "
    "Fedora: `sudo dnf install chromium chromedriver`; macOS: `brew install --cask google-chrome chromedriver`), "
    "or point DINOLAB_CHROME and DINOLAB_CHROMEDRIVER at them."
)


class Program(NamedTuple):
    path: str
    version: str

    @property
    def major(self) -> str:
        return self.version.split(".")[0]


class Installation(NamedTuple):
    chrome: Program
    driver: Program


def _program(path: str) -> Program | None:
    try:
        answer = subprocess.run(
            [path, "--version"], capture_output=True, text=True, timeout=30, stdin=subprocess.DEVNULL
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    version = re.search(r"\d+\.\d+\.\d+\.\d+", answer.stdout)
    # Links stay unresolved: a snap's driver is a link to `snap`, which goes by the name it is called by.
    return Program(str(Path(path).absolute()), version[0]) if version else None


def _chosen(choice: str, what: str, variable: str) -> Program:
    path = shutil.which(Path(choice).expanduser())
    if program := path and _program(path):
        return program
    problem = "does not report a version" if path else "does not exist or cannot be run"
    raise BadInput(f"The {what} {choice!r} {problem}. Correct or unset {variable} and its option.")


def _on_path(names: tuple[str, ...]) -> list[str]:
    found = (shutil.which(name, path=folder) for name in names for folder in os.get_exec_path())
    return list(dict.fromkeys(path for path in found if path))


def installed_chrome(choice: str | None = None) -> Program | None:
    if choice := choice or os.environ.get("DINOLAB_CHROME"):
        return _chosen(choice, "browser", "DINOLAB_CHROME")
    return next(filter(None, map(_program, _on_path(_BROWSERS))), None)


def installed_driver(chrome: Program | None, choice: str | None = None) -> Program | None:
    """The chosen driver, or else the first on PATH that matches the browser: a stale one is passed over."""
    if choice := choice or os.environ.get("DINOLAB_CHROMEDRIVER"):
        return _chosen(choice, "driver", "DINOLAB_CHROMEDRIVER")
    drivers = filter(None, map(_program, _on_path(_DRIVERS)))
    return next((driver for driver in drivers if chrome and driver.major == chrome.major), None)


def _fetch(chrome: Program | None) -> Installation:
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    missing = f"No chromedriver for {chrome.path} (version {chrome.major})" if chrome else "No Chrome or Chromium"
    print(f"{missing} is installed. Asking Selenium Manager for one.", file=sys.stderr)
    arguments = ["--browser", "chrome", "--avoid-stats", "--skip-driver-in-path", "--timeout", "120"]
    try:
        paths = SeleniumManager().binary_paths(arguments + (["--browser-path", chrome.path] if chrome else []))
        fetched_chrome, driver = _program(paths["browser_path"]), _program(paths["driver_path"])
    except WebDriverException:
        fetched_chrome = driver = None
    if not fetched_chrome or not driver:
        raise BadInput(f"{missing} was found, and Selenium Manager could not fetch one. {HOW_TO_INSTALL}")
    return Installation(fetched_chrome, driver)


@functools.cache
def discover(chrome_choice: str | None = None, driver_choice: str | None = None) -> Installation:
    chrome = installed_chrome(chrome_choice)
    driver = installed_driver(chrome, driver_choice)
    if not chrome or not driver:
        fetched = _fetch(chrome)
        chrome, driver = fetched.chrome, driver or fetched.driver
    if chrome.major != driver.major:
        raise BadInput(
            f"The driver {driver.path} is version {driver.major}, but the browser {chrome.path} is version "
            f"{chrome.major}. Point DINOLAB_CHROMEDRIVER at a chromedriver {chrome.major}, or unset it."
        )
    if driver.path.startswith("/snap/") and Path(_SNAP_LAUNCHER).exists() and not chrome_choice:
        chrome = chrome._replace(path=_SNAP_BROWSER)
    return Installation(chrome, driver)
