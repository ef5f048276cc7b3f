"""Continuous NEAT, after Dynosaur: no generations, and no fitness but age.

Each dino runs a game of its own. When one dies, a child of two old dinos takes over that game.
"""

import math
from collections import OrderedDict
from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from dinolab import courses
from dinolab.agents.learner import Progress, Saved, Show
from dinolab.agents.neat import starting
from dinolab.agents.neat.genomes import Genome, GenomeFactory, from_data, to_data
from dinolab.agents.neat.settings import DISTANCE_KEYS, GenomeSettings
from dinolab.arena import Arena, Birth
from dinolab.constants import CAPPED
from dinolab.nn import formats
from dinolab.settings import Cap, Experiment, Number, Section, Trial, Whole

# The games report their deaths after this much game time. With the frame that overshoots, it is under half a second.
TICK_MS = 440
# Progress, budgets and Ctrl-C wait for the end of a step, so a large population takes fewer ticks to one.
_MOST_TICKS, _MOST_DINO_TICKS = 500, 200_000


class ContinuousSettings(Section):
    selection: Literal["geometric", "rank"] = Field("geometric", description="How parents are drawn from the queue.")
    probability: Number = Field(0.5, gt=0, lt=1, description="`geometric`: the chance of taking each dino in turn.")
    cap: Cap = Field(3000, description="A dino that reaches this score keeps its place, and gets a new course.")
    stress: bool = Field(True, description="Train on stress courses, which have more tight gaps and dropped frames.")
    ticks: Whole | None = Field(
        None, ge=1, le=100_000, description="Ticks of 0.44 game seconds in a step. Unset: 500, fewer past 400 dinos."
    )

    def unused(self) -> dict[str, str]:
        return {"probability": "selection"} if self.selection != "geometric" else {}


class Settings(Experiment):
    neat: GenomeSettings = GenomeSettings()
    continuous: ContinuousSettings = ContinuousSettings()

    def unused(self) -> dict[str, str]:
        unused = super().unused() | {f"neat.{key}": "learner" for key in DISTANCE_KEYS}
        if self.start_from:
            unused |= dict.fromkeys(("neat.num_hidden", "neat.initial_connection"), "start_from")
        return unused

    @model_validator(mode="after")
    def _has_parents(self) -> Self:
        if self.neat.pop_size < 2:
            raise ValueError("neat.pop_size should be at least 2, since a child has two living parents")
        return self


class AgeQueue:
    """The living by their games, oldest first. Joining and leaving take constant time."""

    def __init__(self) -> None:
        self._genomes: OrderedDict[int, Genome] = OrderedDict()

    def __len__(self) -> int:
        return len(self._genomes)

    def __iter__(self) -> Iterator[tuple[int, Genome]]:
        return iter(self._genomes.items())

    def __getitem__(self, game: int) -> Genome:
        return self._genomes[game]

    def push(self, game: int, genome: Genome) -> None:
        self._genomes[game] = genome

    def remove(self, game: int) -> None:
        del self._genomes[game]

    def oldest_first(self) -> list[Genome]:
        return list(self._genomes.values())


def geometric_place(count: int, probability: float, draw: float) -> int:
    """Place k has a chance in proportion to (1 - probability) ** k. `draw` is uniform in [0, 1)."""
    within = 1 - (1 - probability) ** count
    return min(count - 1, int(math.log1p(-draw * within) / math.log1p(-probability)))


def rank_place(count: int, draw: float) -> int:
    """Place k has a chance in proportion to count - k."""
    ticket = int(draw * count * (count + 1) / 2)
    return count - 1 - (math.isqrt(8 * ticket + 1) - 1) // 2


class Learner:
    step_name = "step"
    preset = "neat-continuous"
    settings_for = staticmethod(starting.settings_for)

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = settings.continuous
        self.genome_settings = settings.neat
        self.ticks = self.settings.ticks or min(_MOST_TICKS, _MOST_DINO_TICKS // settings.neat.pop_size)
        self.started_from_policy = bool(settings.start_from)
        self.factory = GenomeFactory(settings.neat.genome_config(settings.game.inputs), settings.seed)
        self.living = AgeQueue()
        self.courses = np.array(courses.training(settings.seed, settings.neat.pop_size))
        game = Trial(stress=self.settings.stress).conditions(settings.game)
        self.games = arena.open_games(
            self.courses.tolist(), self.settings.cap, ["score", "frames"], game=game, self_playing=True
        )
        self.births = len(self.courses)
        self.offered = 0
        if saved:
            self._restore(saved)
            return
        with self.factory.breeding():
            founders = [self.factory.founder() for _ in self.courses]
        self._found(founders)

    def start_from(self, network: formats.Network) -> None:
        self._found(self.factory.copies(starting.fitting_graph(network, self.genome_settings), len(self.courses)))

    def _found(self, genomes: list[Genome]) -> None:
        for game, genome in enumerate(genomes):
            self.living.push(game, genome)
        self.games.run([self._enter(game) for game, _ in self.living], 0)

    def _enter(self, game: int) -> Birth:
        return Birth(game, int(self.courses[game]), self.factory.network(self.living[game]))

    def _draw_place(self, count: int) -> int:
        draw = self.factory.random.random()
        if self.settings.selection == "rank":
            return rank_place(count, draw)
        return geometric_place(count, self.settings.probability, draw)

    def _child(self, parents: list[Genome]) -> Genome:
        first = self._draw_place(len(parents))
        second = self._draw_place(len(parents) - 1)
        second += second >= first
        mother, father = parents[first], parents[second]
        # Crossover takes its unshared genes from the fitter parent, which here is the older.
        mother.fitness, father.fitness = -first, -second
        return self.factory.child(mother, father)

    def _replace(self, dead: list[int]) -> None:
        # Should nearly all die in one tick, the oldest of the dead stay just long enough to be parents.
        leaving = set(dead)
        lingering = [game for game, _ in self.living if game in leaving][:2] if len(self.living) - len(dead) < 2 else []
        for game in leaving.difference(lingering):
            self.living.remove(game)
        parents = self.living.oldest_first()
        for game in lingering:
            self.living.remove(game)
        with self.factory.breeding():
            children = [self._child(parents) for _ in dead]
        for game, child in zip(dead, children, strict=True):
            self.living.push(game, child)
        self.births += len(dead)

    def step(self) -> Progress:
        facts = self.games.view.facts
        frames = -facts["frames"].sum()
        scores: list[float] = []
        # A policy that the run started from meets the gate as it came, whether or not its copies outlive this step.
        founder = self.living.oldest_first()[0] if self.started_from_policy and not self.offered else None
        for _ in range(self.ticks):
            ended = np.flatnonzero(facts["state"])
            if len(ended):
                frames += facts["frames"][ended].sum()
                scores += facts["score"][ended].tolist()
                self.courses[ended] = courses.following(self.courses[ended])
                self._replace(ended[facts["state"][ended] != CAPPED].tolist())
            facts = self.games.run([self._enter(game) for game in ended.tolist()], TICK_MS).facts
        oldest = founder or self.living.oldest_first()[0]
        network = self.factory.network(oldest)
        candidate, self.offered = oldest.key != self.offered, oldest.key
        scores += facts["score"].tolist()
        metrics = {
            "best": max(scores),
            "mean": float(np.mean(scores)),
            "births": self.births,
            "edges": formats.size(network),
        }
        return Progress(int(frames + facts["frames"].sum()), metrics, network, candidate)

    def show(self) -> Show:
        numbers = [int(self.courses[game]) for game, _ in self.living]
        return Show([self.factory.network(genome) for _, genome in self.living], numbers)

    def save(self) -> Saved:
        return {
            "living": [[game, to_data(genome)] for game, genome in self.living],
            "nursery": self.factory.save(),
            "courses": self.courses,
            "games": self.games.save(),
            "counts": [self.births, self.offered],
        }

    def _restore(self, saved: Saved) -> None:
        for game, genome in saved["living"]:
            self.living.push(game, from_data(genome))
        self.factory.restore(saved["nursery"])
        self.courses = saved["courses"]
        self.games.restore(saved["games"])
        self.births, self.offered = saved["counts"]
