"""The python driver: the page reports what each dino sees, and actors in Python choose the actions."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from dinolab.arena import OUTCOME, Birth, Outcomes, View
from dinolab.browser.drivers.games import BrowserGames
from dinolab.browser.transport.protocol import GamesSpec, shares
from dinolab.browser.workers.pool import Pool
from dinolab.constants import IDLE, RUNNING, WAIT
from dinolab.nn.actors import Actor, new_actor
from dinolab.nn.dense import Array
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings

_FRAMES_AHEAD = 32
MOST_EPISODES_AT_ONCE = 8192
# A network holds a value for every node and every decision of a window.
_MOST_ROWS = 32_768


class Follower(Protocol):
    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        """As `Actor.follow`."""


def play(pool: Pool, game: GameSettings, networks: Sequence[Network], courses: Sequence[int], cap: int) -> Outcomes:
    outcomes = np.empty((len(networks), len(courses)), OUTCOME)
    for stretch in shares(len(courses), -(-len(courses) // MOST_EPISODES_AT_ONCE)):
        some = courses[stretch]
        for flock in shares(len(networks), -(-len(networks) // (MOST_EPISODES_AT_ONCE // len(some)))):
            actors = [new_actor(network, game.inputs, some) for network in networks[flock]]
            outcomes[flock, stretch] = play_actors(pool, game, actors, some, cap)
    return outcomes


def play_actors(
    pool: Pool,
    game: GameSettings,
    actors: Sequence[Follower],
    courses: Sequence[int],
    cap: int,
    *,
    speculate: bool = True,
    picture: tuple[int, int] | None = None,
) -> Outcomes:
    """Every actor on every course, on the calling thread.

    Each episode reports a window of decisions, which holds up to its first change of action.
    """
    count = len(actors) * len(courses)
    depth = max(1, min(_FRAMES_AHEAD // game.decision_interval, _MOST_ROWS // count)) if speculate else 1
    spec = GamesSpec(game, cap, ["state", "game"], picture=picture, kind="speculation", depth=depth)
    games = BrowserGames(pool, spec, [*courses] * len(actors), min(pool.size, spec.browsers_for(count * depth)))
    held = np.full(count, IDLE, np.uint8)
    view = games.view
    while len(view.observations):
        if pool.interrupted():
            raise KeyboardInterrupt
        episodes = view.facts["game"][::depth].astype(np.intp)
        running = view.facts["state"].reshape(-1, depth) == RUNNING
        windows = view.observations.reshape(*running.shape, *spec.row.shape)
        owners, own_games = np.divmod(episodes, len(courses))
        before = held[episodes]
        actions = np.empty(running.shape, np.uint8)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(owners)]):
            own = slice(start, stop)
            actions[own] = actors[owners[start]].follow(windows[own], running[own], own_games[own], before[own])
        holds = running & (actions == before[:, None])
        holds[:, -1] = False
        steps = holds.argmin(axis=1)
        held[episodes] = chosen = actions[np.arange(len(steps)), steps]
        view = games.step_speculation(episodes, steps, chosen)
    return games.outcomes().reshape(len(actors), -1)


class PythonGames:
    """Open games whose own networks run in Python. They must report the fact `time`."""

    def __init__(self, games: BrowserGames) -> None:
        self._games = games
        self._players: dict[int, tuple[Birth, Actor]] = {}

    @property
    def view(self) -> View:
        return self._games.view

    def step(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> View:
        return self._games.step(actions, restarts, courses)

    def send(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> None:
        self._games.send(actions, restarts, courses)

    def receive(self) -> View:
        return self._games.receive()

    def _seat(self, birth: Birth) -> Actor:
        actor = new_actor(birth.network, self._games.spec.game.inputs, [birth.course])
        self._players[birth.game] = birth, actor
        return actor

    def run(self, births: Sequence[Birth], milliseconds: float) -> View:
        count = len(self.view.observations)
        restarts = np.zeros(count, bool)
        for birth in births:
            restarts[birth.game] = True
            self._seat(birth)
        courses = np.array([self._players[game][0].course for game in np.flatnonzero(restarts).tolist()], np.int64)
        view = self.step(np.full(count, WAIT), restarts, courses)
        until = view.facts["time"] + milliseconds
        only = np.zeros(1, int)
        while len(due := np.flatnonzero((view.facts["state"] == RUNNING) & (view.facts["time"] < until))):
            codes = bytearray([WAIT]) * count
            for game in due.tolist():
                codes[game] = self._players[game][1].act(view.observations[game, None], only)[0]
            view = self._games.step_codes(bytes(codes))
        return view

    def save(self) -> list[Any]:
        saved = [dict(game) for game in self._games.save()]
        for game, (birth, actor) in self._players.items():
            saved[game]["player"] = [birth, actor.save()]
        return saved

    def restore(self, saved: list[Any]) -> None:
        self._games.restore(saved)
        for birth, memory in (game["player"] for game in saved if "player" in game):
            self._seat(Birth(*birth)).restore(memory)
