"""The loop that generational learners share: score the population, then breed the next."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dinolab import courses
from dinolab.agents.learner import SHOWN_COURSES, Progress, Saved, Show
from dinolab.agents.scoring import Drills, Scoring, ScoringSettings
from dinolab.arena import Arena
from dinolab.nn import formats
from dinolab.nn.formats import Network
from dinolab.settings import Experiment

# A leader that crashed in its rounds still meets the gate this often, so that every run has a champion.
_GENERATIONS_BETWEEN_CANDIDATES = 10


class EvolutionSettings(Experiment):
    race: ScoringSettings


class Breeder(Protocol):
    def networks(self) -> Sequence[Network]:
        """The present generation."""

    def breed(self, scores: NDArray[np.float64]) -> dict[str, Any]:
        """Replace the generation, given its scores. Returns metrics about the one replaced."""

    def save(self) -> dict[str, Any]: ...

    def restore(self, saved: dict[str, Any]) -> None: ...


class Evolution:
    step_name = "generation"

    def __init__(self, settings: EvolutionSettings, arena: Arena, breeder: Breeder, saved: Saved | None) -> None:
        self.settings = settings
        self.arena = arena
        self.breeder = breeder
        self.generation = 0
        self.drills: Drills = {}
        self.ranked: list[Network] = []
        if saved:
            self.generation, self.drills = saved["generation"], saved["drills"]
            breeder.restore(saved)

    def step(self) -> Progress:
        networks = self.breeder.networks()
        result = Scoring(self.arena, networks, self.settings.race).run(self.drills, self.settings.seed, self.generation)
        self.drills = result.drills
        self.ranked = [networks[index] for index in result.ranking]
        metrics = {
            "best": float(result.scores.max()),
            "mean": float(result.scores.mean()),
            **self.breeder.breed(result.scores),
            "edges": formats.size(self.ranked[0]),
        }
        candidate = result.flawless or self.generation % _GENERATIONS_BETWEEN_CANDIDATES == 0
        self.generation += 1
        return Progress(result.frames, metrics, self.ranked[0], candidate)

    def show(self) -> Show:
        numbers = courses.training(self.settings.seed, SHOWN_COURSES, self.generation - 1, 0)
        return Show(self.ranked, numbers, self.settings.race.sequential)

    def save(self) -> dict[str, Any]:
        return {"generation": self.generation, "drills": self.drills, **self.breeder.save()}
