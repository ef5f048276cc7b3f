"""Lets a policy loose on the untouched game."""

import logging
import time
from collections.abc import Callable
from typing import Any

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import has_display
from dinolab.browser.display.untouched import Standing, untouched_game
from dinolab.errors import BrowserFault
from dinolab.policy import Policy

_HEADLESS_SECONDS = 60
_SECONDS_BETWEEN_LOOKS = 0.5
_log = logging.getLogger("dinolab")


def play(
    policy: Policy,
    options: BrowserOptions,
    seconds: float | None,
    headless: bool,
    announce: Callable[[dict[str, Any]], None],
) -> None:
    """Announces the scores however it ends: at the time limit, when the window closes, or on Ctrl-C."""
    if not headless and not has_display():
        _log.info("There is no display, so the game runs headless.")
        headless = True
    limit = seconds or (_HEADLESS_SECONDS if headless else float("inf"))
    standing, elapsed = Standing([], 0, 0), 0.0
    with untouched_game(options, policy, headless=headless) as game:
        _log.info(
            "Playing chrome://dino %s.", f"for {limit:g} seconds" if seconds or headless else "until you close it"
        )
        started = time.monotonic()
        try:
            while elapsed < limit:
                time.sleep(min(_SECONDS_BETWEEN_LOOKS, limit - elapsed))
                known, standing = len(standing.finished), game.standing()
                elapsed = time.monotonic() - started
                for score in standing.finished[known:]:
                    _log.info("Crashed at %d. Restarting.", score)
        except BrowserFault:
            # A window may be closed; a headless browser has no such excuse.
            if headless:
                raise
        finally:
            scores = standing.finished + ([] if standing.current is None else [standing.current])
            announce(
                {
                    "score": max(scores, default=0),
                    "crashes": len(standing.finished),
                    "seconds": round(elapsed, 1),
                    "scores": scores,
                    "display_frames": standing.frames,
                }
            )
