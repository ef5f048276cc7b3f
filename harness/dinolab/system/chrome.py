"""Where each system keeps Chrome and its policies, and what Chrome needs there."""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dinolab.system.processes import is_root

CAN_USE_XVFB = sys.platform == "linux"
_GAME_POLICY = "AllowDinosaurEasterEgg"


def reported_version(program: str) -> str:
    """What a program says to `--version`. Raises OSError with its own complaint if that is no version."""
    try:
        answer = subprocess.run(
            [program, "--version"], capture_output=True, errors="replace", timeout=30, stdin=subprocess.DEVNULL
        )
    except subprocess.TimeoutExpired:
        raise OSError("it gave no answer") from None
    if version := re.search(r"\d+\.\d+\.\d+\.\d+", answer.stdout):
        return version[0]
    raise OSError(answer.stderr.strip()[-500:] or "it printed none")


if sys.platform == "win32":
    import winreg

    import pywintypes
    import win32api

    BROWSERS = tuple(
        str(Path(os.environ[root], product, "Application", "chrome.exe"))
        for product in ("Google/Chrome", "Chromium")
        for root in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
        if root in os.environ
    )
    INSTALL_COMMAND = "`winget install Google.Chrome`"
    # Started by an administrator, Chrome would start itself again, out of its driver's reach.
    FLAGS: tuple[str, ...] = ("--do-not-de-elevate",)

    def browser_version(browser: str) -> str:
        """Asked for `--version`, Chrome on Windows opens a window."""
        try:
            facts = win32api.GetFileVersionInfo(browser, "\\")
        except pywintypes.error as error:
            raise OSError(error.strerror) from None
        halves = (facts["FileVersionMS"], facts["FileVersionLS"])
        return ".".join(f"{half >> 16 & 0xFFFF}.{half & 0xFFFF}" for half in halves)

    def private_environment(folder: Path) -> dict[str, str]:
        return {"TMP": str(folder), "TEMP": str(folder)}

    def _game_policies() -> Iterator[object]:
        for root in (winreg.HKEY_LOCAL_MACHINE, winreg.HKEY_CURRENT_USER):
            for product in (r"Google\Chrome", "Chromium"):
                with suppress(OSError), winreg.OpenKey(root, rf"Software\Policies\{product}") as key:
                    yield winreg.QueryValueEx(key, _GAME_POLICY)[0]

elif sys.platform == "darwin":
    BROWSERS = tuple(
        f"{home}/Applications/{app}.app/Contents/MacOS/{app}"
        for app in ("Google Chrome", "Chromium")
        for home in ("", Path.home())
    )
    INSTALL_COMMAND = "`brew install --cask google-chrome`"
    FLAGS = ("--no-sandbox",) if is_root() else ()
    browser_version = reported_version

    def private_environment(folder: Path) -> dict[str, str]:
        return {"TMPDIR": str(folder), "MAC_CHROMIUM_TMPDIR": str(folder)}

    def _game_policies() -> Iterator[object]:
        for product in ("com.google.Chrome", "org.chromium.Chromium"):
            for path in Path("/Library/Managed Preferences").rglob(f"{product}.plist"):
                with suppress(OSError, ValueError):
                    yield plistlib.loads(path.read_bytes()).get(_GAME_POLICY)

else:
    BROWSERS = ()
    INSTALL_COMMAND = (
        "Debian: `sudo apt-get install chromium chromium-driver`; Fedora: `sudo dnf install chromium chromedriver`"
    )
    FLAGS = ("--no-sandbox",) if is_root() else ()
    POLICY_FOLDERS = tuple(
        Path("/etc", product, "policies") for product in ("opt/chrome", "chromium", "chromium-browser")
    )
    browser_version = reported_version

    def private_environment(folder: Path) -> dict[str, str]:
        return {
            **dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"), str(folder)),
            "XAUTHORITY": os.environ.get("XAUTHORITY", str(Path("~/.Xauthority").expanduser())),
            # Chrome aborts if the path of its socket passes 107 bytes; this name for the folder is always short.
            "TMPDIR": "/proc/self/cwd",
        }

    def _game_policies() -> Iterator[object]:
        for folder in POLICY_FOLDERS:
            for path in folder.glob("managed/*"):
                # Chrome allows comments and trailing commas here, which a JSON parser would refuse.
                with suppress(OSError):
                    if re.search(rf'"{_GAME_POLICY}"\s*:\s*false', path.read_text("utf-8", "replace")):
                        yield False


def game_is_forbidden() -> bool:
    """Whether this machine's policy for Chrome switches the game off. Chrome for Testing would not read it."""
    return any(policy == 0 for policy in _game_policies())


def has_display() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
