"""Scores a generation in rounds, with fewer genomes and more courses each round.

Most of a generation fails within seconds, while only rare courses tell the best apart. So the leader
then hunts for such courses among fresh training courses, and those that beat it come back as drills.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dinolab import courses
from dinolab.arena import Arena, Outcomes
from dinolab.nn.formats import Network
from dinolab.settings import MOST_COURSES, Section, Share, Trial, Whole

# For each kind of course, the hard ones, newest first.
Drills = dict[str, list[int]]


class Round(Trial):
    courses: Whole = Field(1, ge=1, le=MOST_COURSES, description="Fresh training courses.")
    drills: Whole = Field(0, ge=0, le=1000, description="The most drills to add: those of its kind not yet played.")
    entrants: Share = Field(1, description="The share of the population that plays: the best so far, at least one.")


class Hunt(Trial):
    after_crashes: Whole = Field(0, ge=0, description="Skipped if the leader has crashed more often than this.")


class ScoringSettings(Section):
    rounds: list[Round] = Field(min_length=1, max_length=50, description="Played in order, and scored.")
    hunts: list[Hunt] = Field([], max_length=50, description="Played by the leader alone, and not scored.")
    sequential: bool = Field(False, description="One dino at a time. The result is the same.")


class Scores(NamedTuple):
    # Each genome's score a life: a life goes on from course to course, until a crash.
    scores: NDArray[np.float64]
    ranking: NDArray[np.intp]
    flawless: bool
    frames: int
    drills: Drills


def _kind(trial: Trial) -> str:
    return f"{trial.cap} {trial.timing} {trial.sprint} {trial.stress}"


class Scoring:
    def __init__(self, arena: Arena, networks: Sequence[Network], settings: ScoringSettings) -> None:
        self.arena = arena
        self.networks = networks
        self.settings = settings
        self.frames = 0
        self.crashes: list[list[tuple[str, int]]] = [[] for _ in networks]

    def _play(self, entrants: Sequence[int], numbers: list[int], trial: Trial) -> Outcomes:
        networks = [self.networks[each] for each in entrants]
        flocks = [[network] for network in networks] if self.settings.sequential else [networks]
        game = trial.conditions(self.arena.game)
        outcomes = np.concatenate([self.arena.play(flock, numbers, trial.cap, game=game) for flock in flocks])
        self.frames += int(outcomes["frames"].sum())
        kind = _kind(trial)
        for row, column in np.argwhere(outcomes["obstacle"]).tolist():
            self.crashes[entrants[row]].append((kind, numbers[column]))
        return outcomes

    def run(self, drills: Drills, seed: int, generation: int) -> Scores:
        count = len(self.networks)
        totals, played, scores = np.zeros((3, count))
        ranking = np.arange(count)
        unplayed = {kind: list(numbers) for kind, numbers in drills.items()}
        for index, round_ in enumerate(self.settings.rounds):
            waiting = unplayed.get(_kind(round_), [])
            numbers = waiting[: round_.drills] + courses.training(seed, round_.courses, generation, index)
            del waiting[: round_.drills]
            entrants = ranking[: max(1, round(round_.entrants * count))].tolist()
            totals[entrants] += self._play(entrants, numbers, round_)["score"].sum(axis=1)
            played[entrants] += len(numbers)
            lives = np.minimum([1 + len(self.crashes[each]) for each in entrants], played[entrants])
            scores[entrants] = totals[entrants] / lives
            ranking = np.lexsort((-scores, -played))
        leader = int(ranking[0])
        hard = self.crashes[leader]
        for index, hunt in enumerate(self.settings.hunts, len(self.settings.rounds)):
            if len(hard) <= hunt.after_crashes:
                self._play([leader], courses.training(seed, hunt.courses, generation, index), hunt)
        return Scores(scores, ranking, not hard, self.frames, self._renew(drills, hard))

    def _renew(self, drills: Drills, hard: list[tuple[str, int]]) -> Drills:
        renewed = {}
        for kind in dict.fromkeys(map(_kind, self.settings.rounds)):
            room = sum(round_.drills for round_ in self.settings.rounds if _kind(round_) == kind)
            newest_first = [number for each, number in reversed(hard) if each == kind] + drills.get(kind, [])
            renewed[kind] = list(dict.fromkeys(newest_first))[:room]
        return renewed
