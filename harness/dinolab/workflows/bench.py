"""Measures every way of running the game, in one run, so that the ratios mean something."""

import copy
import itertools
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing

import gymnasium
import numpy as np
import psutil

from dinolab import policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.pool import Pool
from dinolab.nn.formats import Graph
from dinolab.settings import GameSettings

# Does a little work, and returns how many frames that was.
Work = Callable[[], int]

BASELINE_OF = {
    "rollout": "runner_update",
    "rollout_two_workers": "rollout",
    "env": "webdriver_per_frame",
    "vector_env": "webdriver_per_frame",
    "pixels": "webdriver_per_frame",
}
_FLOCK = 150
_CAP = 4000
_COURSES = 16
_GAME = GameSettings(timing="exact")


def _relatives(champion: Graph) -> list[Graph]:
    """Distinct networks that all survive, as late in a run."""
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


def _env(env: gymnasium.Env[object, object]) -> Work:
    env.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(3, size=1000).tolist())

    def work() -> int:
        *_, terminated, truncated, _ = env.step(next(actions))
        if terminated or truncated:
            env.reset()
        return 1

    return work


def _vector_env(env: gymnasium.vector.VectorEnv[object, object, np.ndarray]) -> Work:
    env.reset(seed=0)
    actions = itertools.cycle(np.random.default_rng(0).integers(3, size=(101, env.num_envs)))
    return lambda: len(env.step(next(actions))[1])


def _rate(work: Work, seconds: float) -> float:
    started, frames = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - started) < seconds:
        frames += work()
    return frames / elapsed


def _megabytes() -> float:
    """The proportional set size of all our browsers, where the system tells it."""
    sizes = (child.memory_full_info() for child in psutil.Process().children(recursive=True))
    return sum(getattr(size, "pss", size.uss) for size in sizes) / 1e6


def _works(options: BrowserOptions, stack: ExitStack, extras: dict[str, float]) -> Iterator[tuple[str, Work]]:
    champion = policy.find("neat").network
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
    yield "vector_env", _vector_env(stack.enter_context(closing(gymnasium.make_vec("DinoLab-v0", 1024, **browser))))
    yield (
        "pixels",
        _vector_env(
            stack.enter_context(closing(gymnasium.make_vec("DinoLab-v0", 64, observation="pixels", **browser)))
        ),
    )


def bench(options: BrowserOptions, *, quick: bool) -> dict[str, float]:
    """Each rate is the median of several turns. Taking turns spreads a busy moment over all of them."""
    turns, seconds = (3, 0.3) if quick else (7, 1.0)
    extras: dict[str, float] = {}
    works = {}
    with ExitStack() as stack:
        for name, work in _works(options, stack, extras):
            _rate(work, 0.5)
            works[name] = work
        rates = [{name: _rate(work, seconds) for name, work in works.items()} for _ in range(turns)]
    return {name: round(statistics.median(turn[name] for turn in rates)) for name in works} | extras
