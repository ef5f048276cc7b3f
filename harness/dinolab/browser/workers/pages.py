"""Copies the game out of a browser, and builds pages from the copy and our scripts."""

import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from dinolab import assets, files
from dinolab.browser.chrome.session import Chrome
from dinolab.errors import DinolabError

# These run before the game's own script.
_BEFORE = ("environment", "clock")
# These touch nothing of the game's, so they also serve on the untouched page.
PLAYER = ("controls", "observe", "activations", "graph", "layers", "policy", "pilot")
_ENGINE = (
    *("random", "game", "timing", "course", *PLAYER, "leeway", "naps", "flock", "reference"),
    *("scene", "camera", "playback", "stage"),
    *("link", "fidelity", "rollout", "games", "snapshots", "foresight", "lookahead"),
    *("demonstrate", "film", "baseline"),
)

_COPY = """
const copy = document.documentElement.cloneNode(true);
copy.querySelector("#content")?.replaceChildren();
return [copy.outerHTML, window.loadTimeDataRaw ?? {}, typeof Runner === "function" && "getInstance" in Runner];
"""


def open_game(chrome: Chrome) -> str:
    """Open chrome://dino, and return its source as it was before the game drew itself."""
    chrome.visit("chrome://dino")
    source, data, has_game = chrome.run(_COPY)
    if "disabledEasterEgg" in data:
        raise DinolabError("This browser's administrator has switched the dino game off. Use another Chrome.")
    if not has_game:
        raise DinolabError(
            f"This browser (version {chrome.version}) has no dino game that dinolab knows at chrome://dino. "
            "Use a full Chrome or Chromium, version 150 or later; Edge and the headless shell do not carry it."
        )
    return source


def copy_game(chrome: Chrome) -> str:
    if saved := os.environ.get("DINOLAB_GAME"):
        return files.read_text(Path(saved), "copy of the game", 16 * files.MEGABYTE)
    return open_game(chrome)


@functools.cache
def bundle(folder: Path, names: Sequence[str]) -> str:
    """Scripts in order, each in a scope of its own. They share only the `dinolab` object."""
    scripts = ((folder / f"{name}.js").read_text(encoding="utf-8") for name in names)
    scoped = (f'(() => {{\n"use strict";\n{script}}})();\n' for script in scripts)
    return "window.dinolab ??= {};\n" + "".join(scoped)


def build_page(game: str, body: str = "", scripts: Sequence[str] = ()) -> str:
    """The patched game, with one of our pages from game/ on top of it if `body` names one."""
    start, rest = re.split(r"(?<=<head>)", game, maxsplit=1)
    middle, end = rest.rsplit("</body>", 1)
    ours = f"<script>{bundle(assets.PATCHES, _ENGINE)}</script>"
    if body:
        style, markup = ((assets.PAGES / name).read_text(encoding="utf-8") for name in ("style.css", f"{body}.html"))
        ours += f"<style data-dinolab>{style}</style>{markup}<script>{bundle(assets.PAGES, scripts)}</script>"
    before = f'<meta charset="utf-8"><link rel="icon" href="data:,"><script>{bundle(assets.PATCHES, _BEFORE)}</script>'
    return f"<!doctype html>{start}{before}{middle}{ours}</body>{end}"
