"""Tells why an episode ended, and whether any keys could have saved it."""

from pathlib import Path
from typing import Any

from pydantic import Field

from dinolab import courses
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport.protocol import decode_outcomes, request
from dinolab.browser.workers.pool import Pool
from dinolab.constants import ACTION_NAMES
from dinolab.nn.formats import Network, Recorded
from dinolab.players import Player
from dinolab.policy import Policy
from dinolab.settings import Cap, GameSettings, Section, Whole
from dinolab.workflows import evaluate, gifs, replay

# The GIF shows this much game time on either side of the crash. With no way out, it only holds the last picture.
_SECONDS_BEFORE, _SECONDS_AFTER, _SECONDS_HELD = 1.2, 0.5, 0.2
_SLOW_MOTION = 0.25


class Explaining(Section):
    course: Whole = Field(courses.FIRST_TEST, ge=0, le=courses.LAST)
    cap: Cap = 30_000


def _seconds(milliseconds: float) -> float:
    return round(float(milliseconds) / 1000, 3)


def _result(name: str, course: int, answer: dict[str, Any]) -> dict[str, Any]:
    (outcome,), way = decode_outcomes(answer["outcome"]), answer["way"]
    crashed = bool(outcome["obstacle"])
    return {
        "policy": name,
        "course": course,
        "crashed": crashed,
        "score": int(outcome["score"]),
        "seconds": _seconds(outcome["time"]),
        "obstacle": evaluate.obstacle_name(outcome) if crashed else None,
        "speed": round(float(outcome["speed"]), 2),
        "hertz": float(outcome["hertz"]),
        "decisions": [
            {"seconds": _seconds(each.pop("time")), **each, "action": ACTION_NAMES[each["action"]]}
            for each in answer["decisions"] * crashed
        ],
        "avoidable": answer["avoidable"],
        "last_chance_seconds": way and _seconds(way["time"]),
        "last_chance_is_exact": way and way["isLatest"],
        "way_out": [{"seconds": _seconds(time), "action": ACTION_NAMES[key]} for time, key in way["presses"]]
        if way
        else [],
    }


def _racer(game: GameSettings, network: Network) -> Policy:
    """Unchecked, since a policy file may not hold recorded actions."""
    return Policy.model_construct(game=game, network=network)  # type: ignore[arg-type]


def explain(name: str, player: Player, own: Explaining, options: BrowserOptions, gif: Path | None) -> dict[str, Any]:
    if gif:
        gifs.require_gif_path(gif)
    with Pool(options, useful=1) as pool:
        evaluate.note_other_game(player, pool)
        arena = BrowserArena(pool, player.game)
        network = arena.network_of(player, own.course, own.cap)
        direct = player.game.model_copy(update={"decision_interval": 1, "reaction_delay": 0, "observation": "edges"})
        message = request("explain", game=player.game, direct=direct, network=network, **own.model_dump())
        answer = pool.map([lambda worker, _: worker.ask(message)])[0].value
        result = _result(name, own.course, answer)
        if not gif:
            return result
        racers: replay.Racers = [(name, _racer(player.game, network))]
        if way := answer["way"]:
            racers.append(("a way out", _racer(direct, Recorded(kind="recorded", changes=way["changes"]))))
        start = max(
            0, min(result["seconds"] - _SECONDS_BEFORE, (result["last_chance_seconds"] or result["seconds"]) - 0.3)
        )
        seconds = (result["seconds"] + (_SECONDS_AFTER if way else _SECONDS_HELD) - start) / _SLOW_MOTION
        stretch = replay.Replay(course=own.course, cap=own.cap, speed=_SLOW_MOTION, start=start, seconds=seconds)
        replay.film(pool, racers, stretch, gif)
    return result | {"gif": str(gif)}
