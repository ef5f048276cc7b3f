"""Plays chrome://dino itself, in real time, with nothing patched."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dinolab import assets
from dinolab.browser.chrome import guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.workers import pages
from dinolab.policy import Policy


class Standing(NamedTuple):
    finished: list[int]
    # None between a crash and the restart.
    current: int | None
    frames: int


class UntouchedGame:
    def __init__(self, chrome: Chrome) -> None:
        self.chrome = chrome

    def standing(self) -> Standing:
        return Standing(**self.chrome.run("return dinolab.standing()"))


@contextmanager
def untouched_game(options: BrowserOptions, policy: Policy, *, headless: bool) -> Iterator[UntouchedGame]:
    guard.sweep()
    chrome = Chrome(options)
    try:
        chrome.start(headless=headless, flags=["--window-size=1100,640"])
        pages.open_game(chrome)
        script = (
            pages.bundle(assets.PATCHES, (*pages.PLAYER, "untouched")) + "dinolab.letLoose(JSON.parse(arguments[0]));"
        )
        chrome.run(script, policy.model_dump_json(include={"game", "network"}))
        yield UntouchedGame(chrome)
    finally:
        chrome.close()
