"""Chooses the champion, on validation courses, and decides when training is done."""

from collections.abc import Sequence
from typing import NamedTuple

from dinolab import courses
from dinolab.arena import Arena
from dinolab.nn.formats import Network
from dinolab.settings import MOST_COURSES, Stage


class Verdict(NamedTuple):
    stages_passed: int
    # On the last stage played.
    mean_score: float
    frames: int

    def beats(self, other: "Verdict | None") -> bool:
        return other is None or self[:2] > other[:2]


def validate(arena: Arena, network: Network, stages: Sequence[Stage]) -> Verdict:
    """Play the stages in order, up to the first that the network fails."""
    frames = 0
    for index, stage in enumerate(stages):
        first = courses.FIRST_VALIDATION + index * MOST_COURSES
        numbers = range(first, first + stage.courses)
        outcomes = arena.play([network], numbers, stage.cap, game=stage.conditions(arena.game), confirm=True)
        frames += int(outcomes["frames"].sum())
        mean_score = float(outcomes["score"].mean())
        if ((outcomes["obstacle"] > 0) | (outcomes["clearance"] < stage.margin)).sum() > stage.crashes:
            return Verdict(index, mean_score, frames)
    return Verdict(len(stages), mean_score, frames)
