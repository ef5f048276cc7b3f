"""Lets a policy, or a user's agent, loose on the untouched game."""

import logging
import time
from collections.abc import Callable
from typing import Any

from pydantic import Field

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.untouched import AgentsGame, Standing, UntouchedGame, untouched_game
from dinolab.errors import BrowserFault
from dinolab.players import Player
from dinolab.policy import Policy
from dinolab.settings import LEAST_HERTZ, MOST_HERTZ, Number, Section
from dinolab.system import shell
from dinolab.system.chrome import has_display

_HEADLESS_SECONDS = 60
_SECONDS_BETWEEN_LOOKS = 0.5
# More late answers than this are no accident, once there have been enough to tell.
_MOST_LATE_SHARE = 0.1
_FEWEST_LATE = 5
_RATE_TOLERANCE = 0.06
# By then the game has started, and the page has measured the rate twice.
_FRAMES_TO_KNOW_THE_RATE = 150
_log = logging.getLogger("dinolab")


class Playing(Section):
    seconds: Number | None = Field(None, ge=0.1, le=10_000_000)
    headless: bool = False


def _is_too_slow(standing: Standing) -> bool:
    return standing.late >= max(_FEWEST_LATE, _MOST_LATE_SHARE * standing.decisions)


def _warn_of_slowness(game: UntouchedGame, standing: Standing) -> None:
    assert isinstance(game, AgentsGame)
    thinking, frame = 1000 * game.thinking_seconds / standing.decisions, 1000 / standing.hertz
    cause, remedy = "The agent is too slow", "Make it faster, close other programs,"
    if thinking < frame / 4:
        cause, remedy = "This machine is too busy", "Close other programs,"
    _log.warning(
        "%s",
        f"{cause} for this display: {standing.late} of {standing.decisions} answers came after the next frame. The "
        f"agent takes {thinking:.1f} ms a decision, and a frame at {standing.hertz} Hz lasts {frame:.1f} ms. {remedy} "
        "or convert it to a policy, which runs in the page.",
    )


def _note_other_display(policy: Policy, hertz: int) -> None:
    if not any(abs(hertz / rate - 1) < _RATE_TOLERANCE for rate in policy.trained_rates):
        _log.warning(
            "This display runs at %d Hz, which the policy was not trained for. To train one that is: "
            "%s train neat+any-display --set game.hertz=%d",
            hertz,
            shell.program_name(),
            min(max(hertz, LEAST_HERTZ), MOST_HERTZ),
        )


def _result(game: UntouchedGame, standing: Standing, seconds: float) -> dict[str, Any]:
    scores = standing.finished + ([] if standing.current is None else [standing.current])
    result = {
        "score": max(scores, default=0),
        "crashes": len(standing.finished),
        "seconds": round(seconds, 1),
        "scores": scores,
        "display_frames": standing.frames,
        "hertz": standing.hertz,
    }
    if isinstance(game, AgentsGame):
        result |= {"decisions": standing.decisions, "late": standing.late, "too_slow": _is_too_slow(standing)}
    return result


def play(
    player: Player, playing: Playing, options: BrowserOptions, on_interrupt: Callable[[dict[str, Any]], None]
) -> dict[str, Any]:
    """Ends at the time limit, or when the window closes. On Ctrl-C, `on_interrupt` gets the scores so far."""
    headless = playing.headless or not has_display()
    if headless and not playing.headless:
        _log.info("There is no display, so the game runs headless.")
    limit = playing.seconds or (_HEADLESS_SECONDS if headless else float("inf"))
    standing, elapsed, warned = Standing([]), 0.0, False
    with untouched_game(options, player, headless=headless) as game:
        _log.info("Playing chrome://dino %s.", f"for {limit:g} s" if limit < float("inf") else "until you close it")
        started = time.monotonic()
        try:
            while elapsed < limit:
                before, standing = standing, game.play_for(min(_SECONDS_BETWEEN_LOOKS, limit - elapsed))
                elapsed = time.monotonic() - started
                for score in standing.finished[len(before.finished) :]:
                    _log.info("Crashed at %d. Restarting.", score)
                if isinstance(player, Policy) and before.frames < _FRAMES_TO_KNOW_THE_RATE <= standing.frames:
                    _note_other_display(player, standing.hertz)
                if not warned and (warned := _is_too_slow(standing)):
                    _warn_of_slowness(game, standing)
        except BrowserFault:
            # A window may be closed; a headless browser has no such excuse.
            if headless:
                raise
        except KeyboardInterrupt:
            on_interrupt(_result(game, standing, elapsed))
            raise
    return _result(game, standing, elapsed)
