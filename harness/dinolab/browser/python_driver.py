"""The python driver: the page reports what each dino sees, and networks in Python choose the actions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.arena import RUNNING, Birth, Outcomes, View
from dinolab.browser.games import BrowserGames
from dinolab.browser.protocol import DRIVER_SLOT, WAIT, GamesSpec, decode_outcomes
from dinolab.browser.worker import Worker, request
from dinolab.nn.actors import Actor, new_actor
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings


def play(
    game: GameSettings,
    networks: Sequence[Network],
    courses: Sequence[int],
    cap: int,
    worker: Worker,
    wanted: Callable[[], bool],
) -> Outcomes | None:
    spec = GamesSpec(game, cap, ["state"], dinos=len(networks), slot=DRIVER_SLOT)
    actors = [new_actor(network, game.inputs, courses) for network in networks]
    actions = np.zeros((len(courses), len(networks)), np.uint8)
    living: list[tuple[int, NDArray[np.intp]]] = []
    survivors = -1
    answer = worker.ask(spec.open_message(courses))
    while wanted():
        view = spec.decode([answer])
        running = view.facts["state"].reshape(actions.shape) == RUNNING
        if (count := int(np.count_nonzero(running))) != survivors:
            survivors = count
            living = [
                (index, np.flatnonzero(running[:, index])) for index in np.flatnonzero(running.any(axis=0)).tolist()
            ]
        if not living:
            return decode_outcomes(worker.ask(request("game_outcomes", slot=spec.slot))["outcomes"], len(networks))
        observations = view.observations.reshape(*actions.shape, -1)
        for index, games in living:
            actions[games, index] = actors[index].act(observations[games, index], games)
        answer = worker.ask(spec.step_message(actions.tobytes()))
    return None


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
