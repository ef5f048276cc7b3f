"""Visible Chrome windows."""

import math
from contextlib import suppress

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.errors import BrowserFault

_SCREEN = "return [screen.availLeft, screen.availTop, screen.availWidth, screen.availHeight]"


def tile(index: int, count: int, screen: list[int], largest: tuple[int, int]) -> tuple[int, int, int, int]:
    """The left, top, width and height of one of `count` windows."""
    left, top, screen_width, screen_height = screen
    columns = math.ceil(math.sqrt(count))
    width, height = (
        min(largest[0], screen_width // columns),
        min(largest[1], screen_height // math.ceil(count / columns)),
    )
    return left + index % columns * width, top + index // columns * height, width, height


def open_window(options: BrowserOptions, url: str, largest: tuple[int, int], index: int = 0, count: int = 1) -> Chrome:
    """A window without tabs or an address bar, on this machine even if the workers are remote."""
    chrome = Chrome(options.model_copy(update={"remote": None}))
    try:
        chrome.start(headless=False, flags=["--app=data:,"])
        # Some window systems do not let a program place its windows.
        with suppress(BrowserFault):
            chrome.place(*tile(index, count, chrome.run(_SCREEN), largest))
        chrome.visit(url)
    except BaseException:
        chrome.close()
        raise
    return chrome
