"""Installs what a fresh machine lacks. `make setup` runs this."""

import logging
import os
import platform
import shutil
import subprocess

from dinolab.browser.chrome import discovery
from dinolab.errors import DinolabError
from dinolab.system.chrome import CAN_USE_XVFB
from dinolab.system.processes import is_root

_log = logging.getLogger("dinolab")


def _apt_install(*packages: str) -> bool:
    if not (is_root() and shutil.which("apt-get") and platform.freedesktop_os_release().get("ID") == "debian"):
        return False
    _log.info("Installing Debian's %s with apt-get.", " and ".join(packages))
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for command in (["update"], ["install", "--yes", "--no-install-recommends", *packages]):
        done = subprocess.run(["apt-get", "-qq", *command], env=environment, capture_output=True, text=True)
    if done.returncode:
        _log.warning("apt-get failed: %s", done.stderr.strip()[-300:])
    return not done.returncode


def set_up(*, for_tests: bool) -> None:
    """Make sure that there is a browser and a driver, and for the tests a virtual screen."""
    chrome = discovery.installed_chrome()
    if not chrome or (not discovery.installed_driver(chrome) and chrome.path.endswith("/bin/chromium")):
        _apt_install("chromium", "chromium-driver")
        discovery.discover()
    if not for_tests:
        return
    # The tests fetch nothing themselves.
    discovery.discover()
    if CAN_USE_XVFB and not (shutil.which("Xvfb") and shutil.which("xdotool")) and not _apt_install("xvfb", "xdotool"):
        raise DinolabError(
            "The tests open real windows and press keys. Install Xvfb and xdotool (Debian: xvfb xdotool)."
        )
