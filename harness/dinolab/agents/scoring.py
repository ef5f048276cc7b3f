"""Scores a generation in rounds, with fewer genomes and more courses each round.

Most of a generation fails within seconds, while only rare courses tell the best apart. So a near miss costs part of
a life, and the leader hunts among fresh training courses for its nearest misses, which come back as drills.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dinolab import courses
from dinolab.arena import Arena, Outcomes
from dinolab.nn.formats import Network
from dinolab.settings import MOST_COURSES, Section, Share, Trial, Whole

# For each kind of course, the hard ones.
Drills = dict[str, list[int]]

# The lives lost by a miss of a quarter of the margin. From here on, a miss counts as a crash for the hunts.
_CLOSE_CALL = 0.75**3
_NEAR = " near"


class Round(Trial):
    courses: Whole = Field(1, ge=1, le=MOST_COURSES, description="Fresh training courses.")
    drills: Whole = Field(0, ge=0, le=1000, description="The most drills to add: those of its kind not yet played.")
    near_misses: Whole = Field(
        0, ge=0, le=1000, description="The most courses to add on which a leader nearly crashed."
    )
    entrants: Share = Field(1, description="The share of the population that plays: the best so far, at least one.")


class Hunt(Trial):
    after_crashes: Whole = Field(0, ge=0, description="Skipped if the leader has crashed, or nearly, more often.")


class ScoringSettings(Section):
    rounds: list[Round] = Field(min_length=1, max_length=50, description="Played in order, and scored.")
    hunts: list[Hunt] = Field([], max_length=50, description="Played by the leader alone, and not scored.")
    retire_drills: bool = Field(False, description="Drop a drill on which every entrant crashed: it may be unwinnable.")
    sequential: bool = Field(False, description="One dino at a time. The result is the same.")


class Scores(NamedTuple):
    # Each genome's score a life: a life goes on from course to course, until a crash.
    scores: NDArray[np.float64]
    ranking: NDArray[np.intp]
    flawless: bool
    frames: int
    drills: Drills


def _kind(trial: Trial) -> str:
    """Checkpoints file their drills under this."""
    kind = f"{trial.cap} {trial.timing} {trial.sprint} {trial.stress}"
    # Each release added to it, and drills that were stored before must keep their place.
    kind += f" {trial.narrow} {trial.margin}" * bool(trial.narrow or trial.margin)
    return kind + f" {trial.random_speed} {trial.hertz_within}" * bool(trial.random_speed or trial.hertz_within)


def _shelves(round_: Round) -> dict[str, int]:
    """Near misses are kept apart: there are always new ones, and they would push out the rare crashes."""
    return {_kind(round_): round_.drills} | ({_kind(round_) + _NEAR: round_.near_misses} if round_.near_misses else {})


def lives_lost(outcomes: Outcomes, margin: float) -> NDArray[np.float64]:
    """One for a crash, none for a miss by the whole margin, and ever more for a nearer one."""
    near_miss = (1 - outcomes["clearance"] / margin) ** 3 if margin else 0
    return np.where(outcomes["obstacle"] > 0, 1.0, near_miss)


class _Loss(NamedTuple):
    lives: float
    shelf: str
    course: int


class Scoring:
    def __init__(self, arena: Arena, networks: Sequence[Network], settings: ScoringSettings) -> None:
        self.arena = arena
        self.networks = networks
        self.settings = settings
        self.frames = 0
        self.losses: list[list[_Loss]] = [[] for _ in networks]
        self.unbeaten: set[int] = set()

    def _play(self, entrants: Sequence[int], numbers: list[int], trial: Trial) -> Outcomes:
        networks = [self.networks[each] for each in entrants]
        flocks = [[network] for network in networks] if self.settings.sequential else [networks]
        game = trial.conditions(self.arena.game)
        outcomes = np.concatenate([self.arena.play(flock, numbers, trial.cap, game=game) for flock in flocks])
        self.frames += int(outcomes["frames"].sum())
        shelves = (_kind(trial) + _NEAR, _kind(trial))
        rows = zip(
            entrants, lives_lost(outcomes, trial.margin).tolist(), (outcomes["obstacle"] > 0).tolist(), strict=True
        )
        for entrant, lives, crashes in rows:
            played = zip(lives, crashes, numbers, strict=True)
            self.losses[entrant] += [_Loss(lost, shelves[crashed], number) for lost, crashed, number in played if lost]
        return outcomes

    def _close_calls(self, genome: int) -> int:
        return sum(loss.lives >= _CLOSE_CALL for loss in self.losses[genome])

    def run(self, drills: Drills, seed: int, generation: int) -> Scores:
        population = len(self.networks)
        totals, played, scores = np.zeros((3, population))
        ranking = np.arange(population)
        unplayed = {kind: list(numbers) for kind, numbers in drills.items()}
        for index, round_ in enumerate(self.settings.rounds):
            numbers = []
            for shelf, count in _shelves(round_).items():
                waiting = unplayed.get(shelf, [])
                numbers += waiting[:count]
                del waiting[:count]
            numbers += courses.training(seed, round_.courses, generation, index)
            entrants = ranking[: max(1, round(round_.entrants * population))].tolist()
            outcomes = self._play(entrants, numbers, round_)
            if self.settings.retire_drills:
                self.unbeaten.update(np.compress(outcomes["obstacle"].all(axis=0), numbers).tolist())
            totals[entrants] += outcomes["score"].sum(axis=1)
            played[entrants] += len(numbers)
            lives = [1 + sum(loss.lives for loss in self.losses[each]) for each in entrants]
            scores[entrants] = totals[entrants] / np.minimum(lives, played[entrants])
            ranking = np.lexsort((-scores, -played))
        leader = int(ranking[0])
        for index, hunt in enumerate(self.settings.hunts, len(self.settings.rounds)):
            if self._close_calls(leader) <= hunt.after_crashes:
                self._play([leader], courses.training(seed, hunt.courses, generation, index), hunt)
        return Scores(scores, ranking, not self._close_calls(leader), self.frames, self._renew(drills, leader))

    def _renew(self, drills: Drills, leader: int) -> Drills:
        """The leader's worst courses come first, and among equals the newest."""
        worst_first = sorted(self.losses[leader], key=lambda loss: loss.lives)[::-1]
        rooms: Counter[str] = Counter()
        for round_ in self.settings.rounds:
            rooms.update(_shelves(round_))
        renewed = {}
        for shelf, room in rooms.items():
            numbers = [loss.course for loss in worst_first if loss.shelf == shelf] + drills.get(shelf, [])
            renewed[shelf] = [number for number in dict.fromkeys(numbers) if number not in self.unbeaten][:room]
        return renewed
