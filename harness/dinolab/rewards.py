"""Rewards for a step, worked out from the facts that the page reports before and after it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dinolab.constants import CRASHED

Facts = dict[str, NDArray[np.float64]]
RewardName = Literal["score", "survival", "crash", "care", "obstacle", "distance"]

_DINO_WIDTH = 44
# What `care` charges for a decision.
_NEAR_MISS, _AIRBORNE = 0.1, 0.005


class Reward(NamedTuple):
    facts: tuple[str, ...]
    of: Callable[[Facts, Facts], NDArray[np.float64]]


def _obstacle(before: Facts, after: Facts) -> NDArray[np.float64]:
    was_level = before["obstacle_dx"] <= _DINO_WIDTH
    reached = ~was_level & (after["obstacle_dx"] <= _DINO_WIDTH) & (after["airborne"] > 0)
    passed = was_level & (after["obstacle_dx"] > before["obstacle_dx"])
    return np.where(after["state"] == CRASHED, 0, 0.4 * reached + 0.6 * passed)


def _distance(before: Facts, after: Facts) -> NDArray[np.float64]:
    return np.where(after["state"] == CRASHED, -999, np.hypot(after["obstacle_dx"], after["obstacle_dy"]))


def _care(before: Facts, after: Facts) -> NDArray[np.float64]:
    """A crash is rare, and says little. Near misses and needless time in the air lead to one, and are common."""
    return np.where(
        after["state"] == CRASHED, -1, -_NEAR_MISS * after["closeness"] ** 2 - _AIRBORNE * after["airborne"]
    )


REWARDS: dict[str, Reward] = {
    "score": Reward(("score",), lambda before, after: after["score"] - before["score"]),
    "survival": Reward((), lambda before, after: np.where(after["state"] == CRASHED, -1, 0.01)),
    "crash": Reward((), lambda before, after: np.where(after["state"] == CRASHED, -1, 0.0)),
    "care": Reward(("closeness", "airborne"), _care),
    "obstacle": Reward(("obstacle_dx", "airborne"), _obstacle),
    "distance": Reward(("obstacle_dx", "obstacle_dy"), _distance),
}
