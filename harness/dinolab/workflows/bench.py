"""Measures every way of running the game, in one run, so that the ratios mean something."""

import copy
import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import psutil

from dinolab import policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.pool import Pool
from dinolab.constants import DUCK, JUMP
from dinolab.nn.formats import Graph
from dinolab.runs.directory import RunDirectory
from dinolab.settings import GameSettings
from dinolab.training import experiments
from dinolab.workflows import train

# Does a little work, and returns how many frames that was.
Work = Callable[[], int]
VectorEnv = gymnasium.vector.VectorEnv[Any, Any, Any]

BASELINE_OF = {
    "training": "runner_update",
    "rollout": "runner_update",
    "rollout_two_workers": "rollout",
    "env": "webdriver_per_frame",
    "vector_env": "webdriver_per_frame",
    "two_vector_envs": "webdriver_per_frame",
    "pixels": "webdriver_per_frame",
}
_FLOCK = 150
_CAP = 4000
_COURSES = 16
# No preset was tuned on these.
_SEEDS = (9001, 9002, 9003, 9004, 9005)
_PIXEL_STEPS_A_SECOND = 5000
_GAME = GameSettings(timing="exact")


def _relatives(champion: Graph) -> list[Graph]:
    """The best case: networks so alike that all survive, mostly in one pose and with their decisions cached."""
    rng = np.random.default_rng(0)
    networks = [copy.deepcopy(champion) for _ in range(_FLOCK)]
    for node in (node for network in networks for node in network["nodes"]):
        node["edges"] = [(source, weight * rng.normal(1, 0.002)) for source, weight in node["edges"]]
    return networks


def _webdriver_per_frame(pool: Pool) -> Work:
    chrome = pool.lease(1)[0].chrome
    actions = itertools.cycle([0] * 20 + [1] * 5)
    game = _GAME.model_dump()

    def work() -> int:
        assert chrome
        chrome.run("return dinolab.referenceFrame(arguments[0], arguments[1])", game, next(actions))
        return 1

    return work


def _runner_update(pool: Pool, champion: Graph) -> Work:
    message = request("run_reference", game=_GAME.model_dump(), course=0, network=champion, milliseconds=150)
    return lambda: pool.map([lambda worker, _: worker.ask(message)])[0].value["updates"]


def _rollout(pool: Pool, networks: list[Graph]) -> Work:
    pool.lease(pool.size)
    arena, firsts = BrowserArena(pool, _GAME), itertools.count(0, _COURSES)
    return lambda: int(arena.play(networks, range(first := next(firsts), first + _COURSES), _CAP)["frames"].sum())


def skilled(observations: np.ndarray) -> Any:
    """A rule that survives for minutes. Random actions would measure little but the empty start of a course."""
    speed, _, _, left, right, _, bottom, *_ = observations.T
    return DUCK * (bottom > 0.2) + JUMP * ((bottom <= 0.2) & (left + right < 0.2 + 0.9 * speed))


def _env(env: gymnasium.Env[Any, Any]) -> Work:
    observation, _ = env.reset(seed=0)

    def work() -> int:
        nonlocal observation
        observation, _, terminated, truncated, _ = env.step(skilled(observation))
        if terminated or truncated:
            observation, _ = env.reset()
        return 1

    return work


def _skilled_steps(env: VectorEnv) -> Iterator[Any]:
    """Plays on, and yields the actions of each step."""
    observations, _ = env.reset(seed=0)
    while True:
        actions = skilled(observations)
        observations = env.step(actions)[0]
        yield actions


def _overlapped_steps(envs: list[Any]) -> Iterator[Any]:
    """One environment's browser plays while the rule chooses for another."""
    for place, env in enumerate(envs):
        env.send(skilled(env.reset(seed=place * env.num_envs)[0]))
    for env in itertools.cycle(envs):
        env.send(actions := skilled(env.recv()[0]))
        yield actions


def _same_steps(env: VectorEnv, steps: list[Any]) -> Iterator[Any]:
    """The rule cannot read pictures, so its play is repeated."""
    while True:
        env.reset(seed=0)
        for actions in steps:
            env.step(actions)
            yield actions


def _stepping(steps: Iterator[Any]) -> Work:
    return lambda: len(next(steps))


def _training(options: BrowserOptions, seed: int, steps: int | None) -> float:
    """The frames a second of a default run in one browser, breeding and the gate included, from its first step on."""
    experiment = experiments.load("neat", {"seed": seed, "budget": {"steps": steps}, "test": {"courses": 1}})
    with tempfile.TemporaryDirectory() as folder:
        train.train(experiment, train.Session(options.model_copy(update={"workers": 1})), Path(folder))
        first, *_, last = RunDirectory(Path(folder)).read_metrics()
    return (last["frames"] - first["frames"]) / (last["seconds"] - first["seconds"])


def _rate(work: Work, seconds: float) -> float:
    started, frames = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        frames += work()
    return frames / elapsed


def _megabytes() -> float:
    """The proportional set size of all our browsers, where the system tells it."""
    sizes = (child.memory_full_info() for child in psutil.Process().children(recursive=True))
    return sum(getattr(size, "pss", size.uss) for size in sizes) / 1e6


def _works(
    options: BrowserOptions, stack: ExitStack, extras: dict[str, float], seconds: float
) -> Iterator[tuple[str, Work]]:
    champion = policy.find("neat-edges").network
    assert champion["kind"] == "graph"
    networks = _relatives(champion)
    sizes = []
    for name, workers in (("rollout", 1), ("rollout_two_workers", 2)):
        pool = stack.enter_context(Pool(options.model_copy(update={"workers": workers})))
        if workers == 1:
            yield "webdriver_per_frame", _webdriver_per_frame(pool)
            yield "runner_update", _runner_update(pool, champion)
        yield name, _rollout(pool, networks)
        sizes.append(_megabytes())
    extras["added_worker_megabytes"] = round((sizes[1] - sizes[0]) / 2)
    browser = options.model_dump(exclude={"workers"})
    yield "env", _env(stack.enter_context(gymnasium.make("DinoLab-v0", **browser)))

    def many(count: int, **keywords: Any) -> closing[VectorEnv]:
        return closing(gymnasium.make_vec("DinoLab-v0", count, **browser, **keywords))

    yield "vector_env", _stepping(_skilled_steps(stack.enter_context(many(1024))))
    yield "two_vector_envs", _stepping(_overlapped_steps([stack.enter_context(many(1024)) for _ in range(2)]))
    with many(64) as states:
        steps = list(itertools.islice(_skilled_steps(states), round(_PIXEL_STEPS_A_SECOND * seconds)))
    yield "pixels", _stepping(_same_steps(stack.enter_context(many(64, observation="pixels")), steps))


def bench(options: BrowserOptions, *, quick: bool) -> dict[str, float]:
    """Each rate is the median of several turns, or runs. Taking turns spreads a busy moment over all of them."""
    turns, seconds = (3, 0.2) if quick else (7, 1.0)
    extras: dict[str, float] = {}
    works = {}
    with ExitStack() as stack:
        for name, work in _works(options, stack, extras, seconds):
            _rate(work, seconds / 2)
            works[name] = work
        rates = [{name: _rate(work, seconds) for name, work in works.items()} for _ in range(turns)]
    runs = [_training(options, _SEEDS[0], 8)] if quick else [_training(options, seed, None) for seed in _SEEDS]
    medians = {name: round(statistics.median(turn[name] for turn in rates)) for name in works}
    return {"training": round(statistics.median(runs))} | medians | extras
