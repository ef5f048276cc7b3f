"""Copies the game out of a browser, and builds pages from the copy and our scripts."""

import os
import re
from pathlib import Path

from dinolab import assets, files
from dinolab.browser.chrome.discovery import OLDEST_TESTED, UnusableBrowser
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.workers import scripts
from dinolab.errors import DinolabError

WORKER_SCRIPT = "js_patches/requests/link.js"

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
        raise UnusableBrowser(
            f"This browser (version {chrome.version}) has no dino game that dinolab knows at chrome://dino",
            f"Use a full Chrome or Chromium, {OLDEST_TESTED} or later; Edge and the headless shell do not carry it.",
        )
    return source


def saved_game() -> str | None:
    """The file that stands in for every browser's own game, if there is one."""
    return os.environ.get("DINOLAB_GAME")


def copy_game(chrome: Chrome) -> str:
    if saved := saved_game():
        return files.read_text(Path(saved), "copy of the game", 16 * files.MEGABYTE)
    return open_game(chrome)


def build_page(game: str, name: str | None = None) -> str:
    """The patched game: as a worker, or under the page of this name from game/."""
    start, rest = re.split(r"(?<=<head>)", game, maxsplit=1)
    middle, end = rest.rsplit("</body>", 1)
    entry = f"game/{name}/{name}.js" if name else WORKER_SCRIPT
    before = (
        '<meta charset="utf-8"><link rel="icon" href="data:,">'
        f"<script>{_read(assets.PATCHES / 'boot' / 'environment.js')}</script>"
        f'<script type="importmap">{scripts.import_map(entry)}</script><script type="module">import "{entry}"</script>'
    )
    ours = ""
    if name:
        sheets = [assets.PAGES / "shared" / "style.css", *sorted((assets.PAGES / name).glob("*.css"))]
        ours = f"<style data-dinolab>{''.join(map(_read, sheets))}</style>{_read(assets.PAGES / name / f'{name}.html')}"
    return f"<!doctype html>{start}{before}{middle}{ours}</body>{end}"


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")
