"""Checks, in the browser at hand, that a flock plays exactly as the game's own loop does."""

from typing import Any

from dinolab.browser.chrome.discovery import NEWEST_TESTED, OLDEST_TESTED, UnusableBrowser
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.worker import PageError, Worker
from dinolab.nn.baselines import RANDOM, SCRIPTED
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings

# The fingerprint of the game in Chromium 150 and 156.
TESTED_FINGERPRINT = "7916935e"


def trial(game: GameSettings, course: int, cap: int, network: Network) -> dict[str, Any]:
    return {"game": game.model_dump(), "course": course, "cap": cap, "network": network}


def quick_trials() -> list[dict[str, Any]]:
    """Random play for the keys, and scripted play that reaches pterodactyls and night.

    Fingerprints are stored in users' files, so these trials must not change.
    """
    exact, real = GameSettings(timing="exact"), GameSettings(timing="real")
    return [
        *(trial(game, course, 100, RANDOM) for game in (exact, real) for course in range(3)),
        trial(exact, 0, 1200, SCRIPTED),
        trial(real, 1, 300, SCRIPTED),
    ]


def fingerprint(worker: Worker) -> str:
    """A digest of how the worker's game behaves. Raises if the fast path does not match that game."""
    try:
        report = worker.ask(request("compare", trials=quick_trials()))
    except PageError as error:
        report = {"mismatch": str(error)}
    if report["mismatch"]:
        raise UnusableBrowser(
            f"This browser's dino game does not behave as dinolab expects ({report['mismatch']})",
            "Results would be wrong. Upgrade dinolab, or point DINOLAB_CHROME at Chromium "
            f"{OLDEST_TESTED} to {NEWEST_TESTED}.",
        )
    return f"{report['digest'] & 0xFFFFFFFF:08x}"
