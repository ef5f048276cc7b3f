"""Times the ways to run a user's own agent, each beside the loop that the user would otherwise write."""

import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import gymnasium
import neat
import numpy as np

import dinolab
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers import agent_driver
from dinolab.browser.workers.pool import Pool
from dinolab.workflows.bench import skilled

CONFIG = Path(__file__).parents[1] / "examples" / "neat_python.ini"
FIRST_COURSE = 970_000_000
GENERATIONS, CAP, SEEDS = 10, 1000, (71, 72, 73)


def rule(observation: np.ndarray) -> int:
    speed, _, _, left, right, _, bottom, *_ = observation.tolist()
    return 2 if bottom > 0.2 else 1 if left + right < 0.2 + 0.9 * speed else 0


class Model:
    decisions = 0

    def predict(self, observations: np.ndarray) -> np.ndarray:
        self.decisions += len(observations)
        return skilled(observations)


def evaluated_rate(pool: Pool, source: Any, courses: int) -> float:
    """Decisions a second."""
    numbers, counter = range(FIRST_COURSE, FIRST_COURSE + courses), Model()
    agent, counting = dinolab.Agent(source), dinolab.Agent(counter)
    agent_driver.play(pool, counting, counting.game, numbers, CAP)
    started = time.perf_counter()
    agent_driver.play(pool, agent, agent.game, numbers, CAP)
    return counter.decisions / (time.perf_counter() - started)


def vector_rate(games: int, steps: int = 4000) -> float:
    with closing(gymnasium.make_vec("DinoLab-v0", games, cap=CAP)) as envs:
        observations, _ = envs.reset(seed=FIRST_COURSE)
        for count in (500, steps):
            started = time.perf_counter()
            for _ in range(count):
                observations = envs.step(skilled(observations))[0]
        return games * steps / (time.perf_counter() - started)


def config_for(inputs: int) -> neat.Config:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config")
        path.write_text(re.sub(r"num_inputs = \d+", f"num_inputs = {inputs}", CONFIG.read_text()))
        return neat.Config(
            neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation, path
        )


def evaluator_on(envs: Any, course: int, inputs: Callable[[np.ndarray], Any]) -> Callable[..., None]:
    """The usual `eval_genomes`: a game for each genome, all on one course."""

    def eval_genomes(genomes: list[Any], config: neat.Config) -> None:
        networks = [neat.nn.FeedForwardNetwork.create(genome, config) for _, genome in genomes]
        observations, _ = envs.reset(seed=[course] * envs.num_envs)
        living = set(range(len(genomes)))
        while living:
            actions = np.zeros(envs.num_envs, int)
            for game in living:
                jump, duck = networks[game].activate(inputs(observations[game]))
                actions[game] = 2 if duck > 0.5 else jump > 0.5
            observations, _, terminated, truncated, info = envs.step(actions)
            for game in living.intersection(np.flatnonzero(terminated | truncated).tolist()):
                genomes[game][1].fitness = float(info["score"][game])
                living.remove(game)

    return eval_genomes


def evolve(evaluate: Callable[..., None], inputs: int, seed: int) -> tuple[float, float]:
    """Generations a second, and the best fitness."""
    random.seed(seed)
    population = neat.Population(config_for(inputs))
    started = time.perf_counter()
    winner = population.run(evaluate, GENERATIONS)
    return GENERATIONS / (time.perf_counter() - started), winner.fitness


def distance_over_speed(observation: np.ndarray) -> list[float]:
    speed, _, height, left, _, _, bottom, *_ = observation.tolist()
    return [left / speed, height, bottom]


def compare_scripts(name: str, count: int, inputs: Callable[[np.ndarray], Any] | None) -> None:
    """Both scripts play the same course with the same seed, so they evolve the same genomes."""
    rates = []
    with (
        closing(gymnasium.make_vec("DinoLab-v0", 150, cap=CAP)) as envs,
        dinolab.NeatEvaluator([FIRST_COURSE], CAP, inputs=inputs) as evaluator,
    ):
        envs.reset()
        evolve(evaluator.evaluate, count, 0)
        for seed in SEEDS:
            theirs, best = evolve(evaluator_on(envs, FIRST_COURSE, inputs or np.ndarray.tolist), count, seed)
            ours, same = evolve(evaluator.evaluate, count, seed)
            assert same == best
            rates.append((ours, theirs, ours / theirs))
    ours, theirs, ratio = map(statistics.median, zip(*rates, strict=True))
    print(f"{name}: {ours:.1f} generations a second against {theirs:.2f}; {ratio:.1f} x", flush=True)


def main() -> None:
    kinds = [("function", rule, 20), ("class", type("Rule", (), {"__call__": staticmethod(rule)}), 100)]
    with Pool(BrowserOptions()) as pool:
        for name, source, courses in kinds:
            print(
                f"{name}, {courses} courses: {evaluated_rate(pool, source, courses):,.0f} decisions a second",
                flush=True,
            )
        for games in (100, 1024):
            ours, theirs = evaluated_rate(pool, Model(), games), vector_rate(games)
            print(
                f"predict, {games} courses: {ours:,.0f} decisions a second; {ours / theirs:.2f} x make_vec", flush=True
            )
    compare_scripts("NeatEvaluator", 11, None)
    compare_scripts("NeatEvaluator with inputs", 3, distance_over_speed)


if __name__ == "__main__":
    main()
