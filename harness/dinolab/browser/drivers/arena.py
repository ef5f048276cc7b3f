"""The arena that learners are given: it splits their work among a pool's workers."""

import math
import random
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from dinolab.arena import OUTCOME, Games, Outcomes
from dinolab.browser.drivers import page_driver
from dinolab.browser.drivers.games import BrowserGames
from dinolab.browser.transport.protocol import GamesSpec, request, shares
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.scheduler import Result
from dinolab.browser.workers.worker import Worker
from dinolab.demonstrations import Episode, join
from dinolab.errors import BrowserFault
from dinolab.nn import formats
from dinolab.nn.formats import Network
from dinolab.players import Player
from dinolab.settings import Driver, GameSettings
from dinolab.user_agents.agent import Agent

# Jobs small enough to even out among the workers, and to fit the page's caches and a volunteer's messages.
_MOST_JOBS_A_WORKER = 4
_MOST_NETWORKS_A_JOB = 256
_MOST_EPISODES_A_JOB = 4096
_MOST_WEIGHTS_A_JOB = 200_000
_LEAST_NETWORKS_A_JOB = 16
# Work is cut finer only while a job is worth its message. Work is counted in episodes times their cap.
_WORK_A_LOCAL_JOB = 50_000
_WORK_A_REMOTE_JOB = 1_000_000
# Every job sends its networks again, and the page builds them again.
_WORK_A_NETWORK = 16_000
_AUDITED_SHARE = 0.05


class _Part(NamedTuple):
    networks: Sequence[int]
    courses: Sequence[int]


def _split(networks: int, courses: int, weights: int, workers: int, jobs_a_worker: int) -> list[_Part]:
    """Split by course first: dinos on one course share the cost of its obstacles."""
    wanted = min(math.ceil(workers / courses), networks // _LEAST_NETWORKS_A_JOB)
    most = min(_MOST_NETWORKS_A_JOB, max(1, _MOST_WEIGHTS_A_JOB // max(1, weights)))
    flocks = shares(networks, max(wanted, math.ceil(networks / most)))
    fitting = math.ceil(courses / (_MOST_EPISODES_A_JOB // math.ceil(networks / len(flocks))))
    stretches = shares(courses, max(math.ceil(workers * jobs_a_worker / len(flocks)), fitting))
    return [_Part(range(networks)[flock], range(courses)[stretch]) for stretch in stretches for flock in flocks]


def _sample(part: _Part, claimed: Outcomes) -> tuple[_Part, Outcomes]:
    """What to replay of a volunteer's job: on one course, its best claim and some at random."""
    column = random.SystemRandom().randrange(len(part.courses))
    rows = random.SystemRandom().sample(range(len(claimed)), math.ceil(_AUDITED_SHARE * len(claimed)))
    rows = sorted({*rows, int(claimed["score"][:, column].argmax())})
    return _Part([part.networks[row] for row in rows], [part.courses[column]]), claimed[rows, column, None]


class BrowserArena:
    def __init__(self, pool: Pool, game: GameSettings, driver: Driver = "page") -> None:
        self.pool = pool
        self.game = game
        self.driver = driver

    def play(
        self,
        networks: Sequence[Network],
        courses: Sequence[int],
        cap: int,
        *,
        game: GameSettings | None = None,
        confirm: bool = False,
    ) -> Outcomes:
        game = game or self.game
        if self.driver == "python":
            from dinolab.browser.drivers import python_driver

            return python_driver.play(self.pool, game, networks, courses, cap)
        weights = max(map(formats.size, networks))
        worthwhile = _WORK_A_REMOTE_JOB if self.pool.launcher.options.remote else _WORK_A_LOCAL_JOB
        worthwhile += _WORK_A_NETWORK * min(len(networks), _MOST_NETWORKS_A_JOB)
        work = len(networks) * len(courses) * cap
        jobs_a_worker = min(_MOST_JOBS_A_WORKER, math.ceil(work / worthwhile / self.pool.size))

        def run(parts: list[_Part], trusted_only: bool) -> list[Result]:
            chosen = [([networks[i] for i in part.networks], [courses[i] for i in part.courses]) for part in parts]
            return self.pool.map(
                [partial(page_driver.play, game, *each, cap, weights) for each in chosen], trusted_only=trusted_only
            )

        workers = self.pool.size if confirm else max(self.pool.size, len(self.pool.scheduler.workers))
        outcomes = np.empty((len(networks), len(courses)), OUTCOME)
        parts = _split(len(networks), len(courses), weights, workers, jobs_a_worker)
        while parts:
            done = list(zip(parts, run(parts, confirm), strict=True))
            liars = self._audit([(part, result) for part, result in done if not result.worker.trusted], run)
            for part, result in done:
                outcomes[np.ix_(part.networks, part.courses)] = result.value
            parts, confirm = [part for part, result in done if result.worker in liars], True
        return outcomes

    def _audit(
        self, claims: list[tuple[_Part, Result]], run: Callable[[list[_Part], bool], list[Result]]
    ) -> set[Worker]:
        """Replay a sample of every volunteer's job in our own browsers, and drop those who disagree."""
        if not claims:
            return set()
        samples = [(*_sample(part, result.value), result.worker) for part, result in claims]
        truths = run([part for part, _, _ in samples], True)
        liars = {
            worker
            for (_, claimed, worker), truth in zip(samples, truths, strict=True)
            if not np.array_equal(claimed, truth.value)
        }
        for worker in liars:
            self.pool.scheduler.drop(worker, BrowserFault("Its scores differ from the host's."))
        return liars

    def score(self, player: Player, courses: Sequence[int], cap: int, game: GameSettings) -> Outcomes:
        """One player's outcomes, from our own browsers."""
        if isinstance(player, Agent):
            from dinolab.browser.drivers import agent_driver

            return agent_driver.play(self.pool, player, game, courses, cap)
        return self.play([player.network], courses, cap, game=game, confirm=True)[0]

    def network_of(self, player: Player, course: int, cap: int) -> Network:
        """What plays this course in the page as the player does."""
        if not isinstance(player, Agent):
            return player.network
        from dinolab.browser.drivers import agent_driver

        return agent_driver.record(self.pool, player, course, cap)

    def demonstrate(self, teacher: Player, course: int, cap: int, milliseconds: float) -> Episode:
        network = self.network_of(teacher, course, cap)

        def record(worker: Worker, wanted: Callable[[], bool]) -> list[Episode]:
            message = request(
                "demonstrate",
                game=self.game.model_dump(),
                teachers_view=teacher.game.observation,
                network=network,
                course=course,
                cap=cap,
                milliseconds=milliseconds,
            )
            episodes: list[Episode] = []
            while wanted() and not (episodes and episodes[0].end):
                join(episodes, Episode(player="policy", **worker.ask(message)))
                message = request("demonstrate_on")
            return episodes

        return self.pool.map([record], trusted_only=True)[0].value[0]

    def open_games(
        self,
        courses: Sequence[int],
        cap: int,
        facts: Sequence[str],
        *,
        game: GameSettings | None = None,
        self_playing: bool = False,
    ) -> Games:
        in_python = self_playing and self.driver == "python"
        spec = GamesSpec(game or self.game, cap, list(dict.fromkeys(["state", *facts, *["time"] * in_python])))
        browsers = self.pool.size if self_playing else min(self.pool.size, spec.browsers_for(len(courses)))
        games = BrowserGames(self.pool, spec, courses, browsers)
        if not in_python:
            return games
        from dinolab.browser.drivers.python_driver import PythonGames

        return PythonGames(games)
