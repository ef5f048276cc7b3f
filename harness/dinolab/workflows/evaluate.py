"""Scores policies and users' agents on test courses."""

import logging
import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from dinolab import courses
from dinolab.arena import Outcomes, summarise
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.constants import OBSTACLES
from dinolab.errors import BadInput
from dinolab.players import Player
from dinolab.settings import MOST_COURSES, Driver, Trial, Whole
from dinolab.user_agents.agent import Agent

_FLIGHT_LEVELS = {100: "low", 75: "middle", 50: "high"}


class Evaluation(Trial):
    first_course: Whole = Field(courses.FIRST_TEST, ge=0, le=courses.LAST - MOST_COURSES)
    driver: Driver = "page"


def obstacle_name(crash: np.void) -> str:
    name = OBSTACLES[int(crash["obstacle"])]
    return f"{_FLIGHT_LEVELS.get(crash['y'], 'a')} {name}" if name == "pterodactyl" else f"{name} x{crash['size']:.0f}"


def _causes(outcomes: Outcomes, numbers: Sequence[int]) -> list[dict[str, Any]]:
    """Crashes grouped by what was hit, how fast and on which display, the commonest first."""
    groups: dict[tuple[str, int, int], list[int]] = {}
    for index in np.flatnonzero(outcomes["obstacle"]).tolist():
        crash = outcomes[index]
        groups.setdefault((obstacle_name(crash), round(crash["speed"]), round(crash["hertz"])), []).append(
            numbers[index]
        )
    return [
        {"obstacle": name, "speed": speed, "hertz": hertz, "crashes": len(where), "course": where[0]}
        for (name, speed, hertz), where in sorted(groups.items(), key=lambda group: -len(group[1]))
    ]


def score(arena: BrowserArena, player: Player, trial: Trial, first_course: int = courses.FIRST_TEST) -> dict[str, Any]:
    started = time.monotonic()
    numbers = range(first_course, first_course + trial.courses)
    game = trial.conditions(player.game)
    outcomes = arena.score(player, numbers, trial.cap, game)
    return {
        **summarise(outcomes),
        "crashed": (outcomes["obstacle"] > 0).tolist(),
        "game_seconds": (outcomes["time"] / 1000).round(2).tolist(),
        "seconds": round(time.monotonic() - started, 3),
        "first_course": first_course,
        "cap": trial.cap,
        "timing": game.timing,
        "causes": _causes(outcomes, numbers),
    }


def note_other_game(policy: Player, pool: Pool) -> None:
    if policy.fingerprint not in (None, pool.fingerprint):
        logging.getLogger("dinolab").warning(
            "This policy was trained on a game that behaves differently (fingerprint %r; this browser's is %r).",
            policy.fingerprint,
            pool.fingerprint,
        )


def evaluate(
    players: Sequence[tuple[str, Player]], evaluation: Evaluation, options: BrowserOptions
) -> list[dict[str, Any]]:
    agents = [name for name, player in players if isinstance(player, Agent)]
    if agents and evaluation.driver == "page" and "driver" in evaluation.model_fields_set:
        raise BadInput(f"{agents[0]} runs in Python, so the page driver cannot play it. Convert it to a policy.")
    results = []
    with Pool(options, useful=evaluation.courses) as pool:
        for name, player in players:
            note_other_game(player, pool)
            result = score(
                BrowserArena(pool, player.game, evaluation.driver), player, evaluation, evaluation.first_course
            )
            results.append(
                {"policy": name, **result, "game": player.game.model_dump(), "fingerprint": pool.fingerprint}
            )
    return results
