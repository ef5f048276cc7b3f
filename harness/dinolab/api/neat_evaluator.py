"""Gives an ordinary neat-python script the page's speed."""

import weakref
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field

from dinolab.api.playing import given, split_keywords
from dinolab.arena import summarise
from dinolab.browser.drivers import own_inputs
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.courses import LAST, training
from dinolab.errors import BadInput
from dinolab.nn.actors import new_actor
from dinolab.nn.converters.fitting import fitting_game
from dinolab.nn.converters.genomes import to_graph
from dinolab.policy import Policy
from dinolab.settings import MOST_COURSES, Cap, CourseCount, GameSettings, Section, Whole, checked
from dinolab.user_agents.agent import Agent


class _Settings(Section):
    courses: CourseCount = 4
    fixed: list[Annotated[Whole, Field(ge=0, le=LAST)]] | None = Field(None, min_length=1, max_length=MOST_COURSES)
    cap: Cap = 3000
    seed: Whole = Field(1, ge=0)


@dataclass(eq=False)
class GenomeResult:
    """How one genome did on a generation's courses."""

    genome: Any
    scores: list[int]
    mean: float
    median: float
    crashes: int
    frames: int


class NeatEvaluator:
    """Sets the fitness of neat-python's genomes, as its `ParallelEvaluator` does.

        with dinolab.NeatEvaluator() as evaluator:
            winner = population.run(evaluator.evaluate, 50)

    `courses` is the number of fresh training courses a generation, drawn from `seed`, or a list of fixed ones.
    `fitness` is a function of a `GenomeResult`; the default is its mean score.
    `inputs` is a function from one observation to the network's inputs. It must depend on nothing else.
    `threshold` and `outputs` are as in `Policy.from_neat`, and the other keywords as in `dinolab.evaluate`.
    """

    def __init__(
        self,
        courses: int | Sequence[int] = 4,
        cap: int = 3000,
        fitness: Callable[[GenomeResult], float] | None = None,
        inputs: own_inputs.Inputs | None = None,
        *,
        seed: int = 1,
        threshold: float | None = None,
        outputs: Sequence[str] | None = None,
        **keywords: Any,
    ) -> None:
        which = {"fixed": list(courses)} if isinstance(courses, Iterable) else {"courses": courses}
        self._settings = checked(_Settings, which | {"cap": cap, "seed": seed}, "NeatEvaluator")
        options, self._keys = split_keywords(keywords, "NeatEvaluator")
        self._game = checked(GameSettings, self._keys, "NeatEvaluator")
        for name, function in (("fitness", fitness), ("inputs", inputs)):
            if function is not None and not callable(function):
                raise BadInput(f"NeatEvaluator: {name} should be a function, not {function!r}.")
        self._fitness = fitness or (lambda result: result.mean)
        self._inputs = inputs
        self._reading = given(threshold=threshold, outputs=outputs)
        self._generation = 0
        # With `inputs`, Python is what everything waits for.
        self._pool = Pool(options, useful=1 if inputs else None)
        self.close = weakref.finalize(self, self._pool.close)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def evaluate(self, genomes: Iterable[tuple[int, Any]], config: Any) -> None:
        own, count = self._settings, config.genome_config.num_inputs
        population = [genome for _, genome in genomes]
        networks = [to_graph(genome, config, **self._reading) for genome in population]
        courses = own.fixed or training(own.seed, own.courses, self._generation)
        if self._inputs:
            outcomes = own_inputs.play(self._pool, self._game, networks, courses, own.cap, self._inputs, count)
        else:
            outcomes = BrowserArena(self._pool, fitting_game(count, self._keys)).play(networks, courses, own.cap)
        self._generation += 1
        for genome, row in zip(population, outcomes, strict=True):
            genome.fitness = self._fitness(GenomeResult(genome, **summarise(row)))

    def player(self, genome: Any, config: Any) -> Policy | Agent:
        """The genome, for `evaluate`, `replay` and `play`: a policy, or with `inputs` an agent."""
        if self._inputs is None:
            return Policy.from_neat(genome, config, **self._reading, **self._keys)
        inputs = self._inputs
        graph, only = to_graph(genome, config, **self._reading), np.zeros(1, int)

        class Genome:
            def __init__(self) -> None:
                self._actor = new_actor(graph, config.genome_config.num_inputs, [0])

            def __call__(self, observation: Any) -> Any:
                return self._actor.act(np.array(inputs(observation), np.float64).reshape(1, -1), only)[0]

        return Agent(Genome, f"genome {genome.key}", **self._keys)
