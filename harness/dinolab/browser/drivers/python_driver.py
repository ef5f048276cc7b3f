"""The python driver: the page reports what each dino sees, and networks in Python choose the actions."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.arena import RUNNING, Birth, Outcomes, View
from dinolab.browser.drivers.games import BrowserGames
from dinolab.browser.transport.protocol import DRIVER_SLOT, WAIT, GamesSpec, decode_outcomes, request
from dinolab.browser.workers.worker import Worker
from dinolab.nn.actors import Actor, new_actor
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings

_FRAMES_AHEAD = 32
# A network holds a value for every node and every decision of a window.
_MOST_DECISIONS_A_WINDOW = 16_384


def play(
    game: GameSettings,
    networks: Sequence[Network],
    courses: Sequence[int],
    cap: int,
    worker: Worker,
    wanted: Callable[[], bool],
) -> Outcomes | None:
    """Each episode reports a window of decisions ahead, which holds up to its first change of action."""
    actors = [new_actor(network, game.inputs, courses) for network in networks]
    owners, games = np.divmod(np.arange(len(networks) * len(courses)), len(courses))
    held = np.zeros(len(games), np.uint8)
    ahead = min(_FRAMES_AHEAD // game.decision_interval, _MOST_DECISIONS_A_WINDOW // len(games))
    spec = GamesSpec(game, cap, ["state"], speculation=max(1, ahead), slot=DRIVER_SLOT)
    answer = worker.ask(spec.open_message([*courses] * len(networks)))
    while len(games):
        if not wanted():
            return None
        view = spec.decode([answer])
        ended = view.facts["state"].reshape(len(games), -1) != RUNNING
        windows = view.observations.reshape(*ended.shape, -1)
        actions = np.empty(ended.shape, np.uint8)
        for start, stop in pairwise([0, *(np.flatnonzero(np.diff(owners)) + 1).tolist(), len(games)]):
            own = slice(start, stop)
            actions[own] = actors[owners[start]].follow(windows[own], games[own], held[own])
        breaks = ended | (actions != held[:, None])
        breaks[:, -1] = True
        last = np.arange(len(games)), breaks.argmax(axis=1)
        answer = worker.ask(spec.step_message(np.stack([last[1] + 1, actions[last]], 1).astype(np.uint8).tobytes()))
        going = ~ended[last]
        owners, games, held = owners[going], games[going], actions[last][going]
    outcomes = worker.ask(request("game_outcomes", slot=spec.slot))["outcomes"]
    return decode_outcomes(outcomes).reshape(len(networks), -1)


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
