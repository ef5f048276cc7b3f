"""Plays chrome://dino itself, in real time, with nothing patched."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from dinolab.browser.chrome import guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.workers import pages, scripts
from dinolab.policy import Policy

_PLAYER = "js_patches/player/untouched.js"
_LET_LOOSE = """
const [importMap, player, policy] = arguments;
const script = Object.assign(document.createElement("script"), { type: "importmap", text: importMap });
document.head.append(script);
return import(player).then(({ letLoose }) => void (window.dinolab = letLoose(JSON.parse(policy))));
"""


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
        # Losing or gaining the focus would drop the dino to the ground, even in mid-jump.
        chrome.devtools("Emulation.setFocusEmulationEnabled", enabled=True)
        chrome.run(
            _LET_LOOSE, scripts.import_map(_PLAYER), _PLAYER, policy.model_dump_json(include={"game", "network"})
        )
        yield UntouchedGame(chrome)
    finally:
        chrome.close()
