"""Fetches a driver or a Chrome for Testing through Selenium Manager, once."""

import logging
import os
import re
import threading

# Once it knows a version, it would otherwise ask again every hour, and fetch each new patch.
_REMEMBER_SECONDS = 10 * 365 * 24 * 3600
_ALWAYS = ("--browser", "chrome", "--avoid-stats", "--skip-driver-in-path", "--ttl", str(_REMEMBER_SECONDS))
# Selenium Manager heeds SE_OFFLINE for drivers only. This address, which is none, leaves it its cache for browsers.
_NO_SERVER = ("--browser-mirror-url", "offline/")
_log = logging.getLogger("dinolab")
# With no handler, Python would print Selenium Manager's warnings beside our own message.
logging.getLogger("selenium.webdriver.common.selenium_manager").addHandler(logging.NullHandler())


class NotFetched(Exception):
    """Says why."""


def _ask(*arguments: str) -> tuple[str, str]:
    from selenium.common import WebDriverException
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    offline = os.environ.get("SE_OFFLINE") == "true"
    # From its cache it answers at once, and nothing need be said.
    notice = threading.Timer(2, _log.warning, ["Waiting for Selenium Manager to download."])
    notice.start()
    try:
        paths = SeleniumManager().binary_paths([*_ALWAYS, *arguments, *(_NO_SERVER if offline else ())])
        if paths["browser_path"] and paths["driver_path"]:
            return paths["browser_path"], paths["driver_path"]
        cause = "its settings forbid the download"
    except WebDriverException as error:
        said = re.search(r"""'message': (['"])(.*?)\1""", str(error.msg))
        cause = said[2] if said else str(error.msg)
    finally:
        notice.cancel()
    raise NotFetched("SE_OFFLINE is set" if offline else cause)


def driver_for(browser: str) -> str:
    return _ask("--browser-path", browser, "--avoid-browser-download", "--timeout", "120")[1]


def chrome_for_testing(major: int) -> tuple[str, str]:
    """The paths of the browser and its driver."""
    return _ask("--browser-version", str(major), "--force-browser-download", "--timeout", "900")
