"""Saved networks at work in Python, for users and the `python` driver. Graphs run as neat-python's own networks."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import neat
import numpy as np
from numpy.typing import ArrayLike

from dinolab.constants import DUCK, IDLE, JUMP
from dinolab.errors import BadInput
from dinolab.nn import dense, formats, lstm
from dinolab.nn.dense import Array, Layers
from dinolab.nn.inputs import Window, scale
from dinolab.settings import GameSettings

_ACTIVATIONS = neat.activations.ActivationFunctionSet()
_AGGREGATIONS = neat.aggregations.AggregationFunctionSet()


class Actor(ABC):
    """One network playing one episode on each of several courses."""

    memory: Array

    @abstractmethod
    def act(self, observations: Array, games: Array) -> Any:
        """Actions for the numbered games, given a row of observations for each."""

    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        """Act on each game's successive observations, while it is `running` and keeps the action that it `held`."""
        actions = np.zeros(windows.shape[:2], np.uint8)
        going = np.arange(len(games))
        for step in range(windows.shape[1]):
            if not len(going := going[running[going, step]]):
                break
            actions[going, step] = self.act(windows[going, step], games[going])
            going = going[actions[going, step] == held[going]]
        return actions

    def save(self) -> Any:
        """What it carries between decisions, as JSON data."""
        return self.memory.tolist()

    def restore(self, saved: Any) -> None:
        self.memory[:] = saved


def _pressed_keys(jump: Array, duck: Array | float = 0.0) -> Array:
    return np.where(duck > 0, DUCK, np.where(jump > 0, JUMP, IDLE))


def _activation_of_arrays(name: str) -> Callable[[Array], Array]:
    if name == "clamped":
        return lambda z: np.minimum(np.maximum(z, -1.0), 1.0)
    return np.vectorize(_ACTIVATIONS.get(name), [float])


def _aggregation_of_arrays(name: str) -> Callable[[list[Array]], Any]:
    aggregate = _AGGREGATIONS.get(name)
    if name == "sum":
        return aggregate
    return lambda terms: np.vectorize(lambda *each: aggregate(each), [float])(*terms)


def neat_network(graph: formats.Graph, inputs: int, *, of_arrays: bool = False) -> Any:
    """With `of_arrays`, each input is an array, and one call of `activate` makes many decisions."""
    activation = _activation_of_arrays if of_arrays else _ACTIVATIONS.get
    aggregation = _aggregation_of_arrays if of_arrays else _AGGREGATIONS.get
    evaluations = [
        (
            node["key"],
            activation(node["activation"]),
            aggregation(node["aggregation"]),
            node["bias"],
            node["response"],
            node["edges"],
        )
        for node in graph["nodes"]
    ]
    kind = neat.nn.RecurrentNetwork if graph["recurrent"] else neat.nn.FeedForwardNetwork
    return kind([-1 - index for index in range(inputs)], list(range(len(formats.outputs_of(graph)))), evaluations)


class GraphActor(Actor):
    def __init__(self, graph: formats.Graph, inputs: int, courses: Sequence[int]) -> None:
        self.threshold = graph["threshold"]
        self.recurrent = graph["recurrent"]
        self.by_value = "idle" in formats.outputs_of(graph)
        self.graph, self.inputs, self.games = graph, inputs, len(courses)

    # An actor uses only one of these two.
    @cached_property
    def networks(self) -> list[Any]:
        return [neat_network(self.graph, self.inputs) for _ in range(self.games)]

    @cached_property
    def of_arrays(self) -> Any:
        return neat_network(self.graph, self.inputs, of_arrays=True)

    def act(self, observations: Array, games: Array) -> list[int]:
        rows = zip(games.tolist(), observations.tolist(), strict=True)
        return [self._choose(self.networks[game].activate(row)) for game, row in rows]

    def _choose(self, outputs: list[float]) -> int:
        if self.by_value:
            return outputs.index(max(outputs))
        ducks = len(outputs) > 1 and outputs[1] > self.threshold
        return DUCK if ducks else JUMP if outputs[0] > self.threshold else IDLE

    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        if self.recurrent:
            return super().follow(windows, running, games, held)
        with np.errstate(all="ignore"):
            outputs = self.of_arrays.activate(windows.transpose(2, 0, 1).astype(float, order="C"))
        if self.by_value:
            return np.argmax(np.broadcast_arrays(*outputs), axis=0)
        return _pressed_keys(*(output - self.threshold for output in outputs))

    def save(self) -> Any:
        return [list(each.values[each.active].items()) for each in self.networks if self.recurrent]

    def restore(self, saved: Any) -> None:
        for network, values in zip(self.networks, saved, strict=False):
            network.values[network.active].update(values)


class DenseActor(Actor):
    def __init__(self, network: formats.Dense, inputs: int, courses: Sequence[int]) -> None:
        self.network = network
        self.layers = Layers.from_data(network["layers"])
        actions = len(self.layers.biases[-1]) if network["head"] == "values" else 3
        self.window = Window(len(courses), inputs, actions, network["history"], np.float64)
        self.memory = self.window.past

    def act(self, observations: Array, games: Array) -> Array:
        self.window.past = self.memory[games]
        windows = self.window.around(scale(observations, self.network["scaling"]))
        actions = self._choose(windows)
        self.window.remember(windows, actions)
        self.memory[games] = self.window.past
        return actions

    def follow(self, windows: Array, running: Array, games: Array, held: Array) -> Array:
        if self.network["history"]:
            return super().follow(windows, running, games, held)
        states = scale(windows.reshape(-1, windows.shape[2]).astype(float), self.network["scaling"])
        return self._choose(states).reshape(len(games), -1)

    def _choose(self, inputs: Array) -> Array:
        outputs = dense.forward(self.layers, self.network["activation"], inputs)[-1]
        return outputs.argmax(axis=1) if self.network["head"] == "values" else _pressed_keys(*outputs.T)


class LstmActor(Actor):
    def __init__(self, network: formats.Lstm, inputs: int, courses: Sequence[int]) -> None:
        self.scaling = network["scaling"]
        self.layers = Layers.from_data([network["gates"], network["head"]])
        self.memory = np.zeros((2, len(self.layers.weights[1]), len(courses)))

    def act(self, observations: Array, games: Array) -> Array:
        now = lstm.step(self.layers, scale(observations, self.scaling).T, *self.memory[:, :, games])
        self.memory[:, :, games] = now.output, now.state
        return _pressed_keys(*lstm.head(self.layers, now.output))


class RandomActor(Actor):
    MODULUS = 2**31 - 1

    def __init__(self, network: formats.RandomActions, inputs: int, courses: Sequence[int]) -> None:
        self.change = network["change"]
        self.memory = np.array([[course % (self.MODULUS - 1) + 1 for course in courses], [0] * len(courses)])

    def _draw(self, games: Array) -> Array:
        self.memory[0, games] = self.memory[0, games] * 48271 % self.MODULUS
        return self.memory[0, games] / self.MODULUS

    def act(self, observations: Array, games: Array) -> Array:
        changing = games[self._draw(games) < self.change]
        self.memory[1, changing] = self._draw(changing) * 3
        return self.memory[1, games]


_ACTORS: dict[str, Callable[..., Actor]] = {
    "graph": GraphActor,
    "dense": DenseActor,
    "lstm": LstmActor,
    "random": RandomActor,
}


def new_actor(network: formats.Network, inputs: int, courses: Sequence[int]) -> Actor:
    return _ACTORS[network["kind"]](network, inputs, courses)


class Player:
    """A network playing one episode, on observations that a user hands over one at a time."""

    _ONLY_GAME = np.zeros(1, np.intp)

    def __init__(self, network: formats.Stored, game: GameSettings, course: int) -> None:
        self._actor = new_actor(network, game.inputs, [course])
        self._game, self._shape = game, (game.inputs,)

    def act(self, observation: ArrayLike) -> int:
        try:
            row = np.asarray(observation, float)
        except (TypeError, ValueError):
            raise self._refusal(reprlib.repr(observation)) from None
        if row.shape != self._shape:
            raise self._refusal(f"an array of shape {row.shape}")
        return int(self._actor.act(row[None], self._ONLY_GAME)[0])

    def _refusal(self, given: str) -> BadInput:
        kind, inputs = self._game.observation, self._game.inputs
        return BadInput(f"This policy takes one {kind!r} observation, which is {inputs} numbers, not {given}.")
