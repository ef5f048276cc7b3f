"""Saved networks at work in Python, for the `python` driver. Graphs run as neat-python's own networks."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import neat
import numpy as np

from dinolab.nn import dense, formats, lstm
from dinolab.nn.dense import Array, Layers
from dinolab.nn.inputs import Window, scale

_ACTIVATIONS = neat.activations.ActivationFunctionSet()
_AGGREGATIONS = neat.aggregations.AggregationFunctionSet()


class Actor(Protocol):
    """One network playing one episode on each of several courses."""

    def act(self, observations: Array, games: Array) -> Any:
        """Actions for the numbered games, given a row of observations for each."""

    def save(self) -> Any:
        """What it carries between decisions, as JSON data."""

    def restore(self, saved: Any) -> None: ...


def _pressed_keys(jump: Array, duck: Array) -> Array:
    return np.where(duck > 0, 2, jump > 0)


def neat_network(graph: formats.Graph, inputs: int) -> Any:
    evaluations = [
        (
            node["key"],
            _ACTIVATIONS.get(node["activation"]),
            _AGGREGATIONS.get(node["aggregation"]),
            node["bias"],
            node["response"],
            node["edges"],
        )
        for node in graph["nodes"]
    ]
    kind = neat.nn.RecurrentNetwork if graph["recurrent"] else neat.nn.FeedForwardNetwork
    return kind([-1 - index for index in range(inputs)], [0, 1], evaluations)


class GraphActor:
    def __init__(self, graph: formats.Graph, inputs: int, courses: Sequence[int]) -> None:
        self.threshold = graph["threshold"]
        self.recurrent = graph["recurrent"]
        self.networks = [neat_network(graph, inputs) for _ in courses]

    def act(self, observations: Array, games: Array) -> list[int]:
        rows = zip(games.tolist(), observations.tolist(), strict=True)
        outputs = (self.networks[game].activate(row) for game, row in rows)
        return [2 if duck > self.threshold else jump > self.threshold for jump, duck in outputs]

    def save(self) -> Any:
        return [list(each.values[each.active].items()) for each in self.networks if self.recurrent]

    def restore(self, saved: Any) -> None:
        for network, values in zip(self.networks, saved, strict=False):
            network.values[network.active].update(values)


class _ArrayMemory:
    memory: Array

    def save(self) -> Any:
        return self.memory.tolist()

    def restore(self, saved: Any) -> None:
        self.memory[:] = saved


class DenseActor(_ArrayMemory):
    def __init__(self, network: formats.Dense, inputs: int, courses: Sequence[int]) -> None:
        self.network = network
        self.layers = Layers.from_data(network["layers"])
        actions = len(self.layers.biases[-1]) if network["head"] == "values" else 3
        self.window = Window(len(courses), inputs, actions, network["history"], np.float64)
        self.memory = self.window.past

    def act(self, observations: Array, games: Array) -> Array:
        self.window.past = self.memory[games]
        windows = self.window.around(scale(observations, self.network["scaling"]))
        outputs = dense.forward(self.layers, self.network["activation"], windows)[-1]
        actions = outputs.argmax(axis=1) if self.network["head"] == "values" else _pressed_keys(*outputs.T)
        self.window.remember(windows, actions)
        self.memory[games] = self.window.past
        return actions


class LstmActor(_ArrayMemory):
    def __init__(self, network: formats.Lstm, inputs: int, courses: Sequence[int]) -> None:
        self.scaling = network["scaling"]
        self.layers = Layers.from_data([network["gates"], network["head"]])
        self.memory = np.zeros((2, len(self.layers.weights[1]), len(courses)))

    def act(self, observations: Array, games: Array) -> Array:
        now = lstm.step(self.layers, scale(observations, self.scaling).T, *self.memory[:, :, games])
        self.memory[:, :, games] = now.output, now.state
        return _pressed_keys(*lstm.head(self.layers, now.output))


class RandomActor(_ArrayMemory):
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
