"""Stacks of dense layers in numpy, with backpropagation."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from dinolab.nn.formats import MOST_WEIGHTS, DenseActivation, Layer

Array = NDArray[Any]

_MOST_POPULATION_WEIGHTS = 20_000_000


def check_widths(widths: Sequence[int], copies: int = 1) -> None:
    """Raise ValueError for a stack, or a population of stacks, past the limits."""
    weights = sum(rows * columns for rows, columns in pairwise(widths))
    if weights > MOST_WEIGHTS:
        raise ValueError(f"`hidden` makes {weights:,} weights, and the limit is {MOST_WEIGHTS:,}")
    if weights * copies > _MOST_POPULATION_WEIGHTS:
        raise ValueError(
            f"the population has {weights * copies:,} weights, and the limit is {_MOST_POPULATION_WEIGHTS:,}"
        )


def logistic(z: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * z)


# Each activation, which may overwrite its argument, and its slope in terms of its own value.
_ACTIVATIONS: dict[DenseActivation, tuple[Callable[[Array], Array], Callable[[Array], Array]]] = {
    "relu": (lambda z: np.maximum(z, 0, out=z), lambda value: value > 0),
    "logistic": (logistic, lambda value: value * (1 - value)),
    "tanh": (lambda z: np.tanh(z, out=z), lambda value: 1 - value * value),
}


class Layers:
    """Weights and biases that are views of one flat vector, which optimisers and genetic operators work on."""

    def __init__(self, shapes: Sequence[tuple[int, int]], dtype: DTypeLike) -> None:
        self.shapes = list(shapes)
        self.vector = np.zeros(sum((rows + 1) * columns for rows, columns in shapes), dtype)
        self.weights: list[Array] = []
        self.biases: list[Array] = []
        start = 0
        for rows, columns in shapes:
            block = self.vector[start : start + (rows + 1) * columns].reshape(rows + 1, columns)
            self.weights.append(block[:-1])
            self.biases.append(block[-1])
            start += block.size

    @classmethod
    def from_data(cls, data: Sequence[Layer]) -> "Layers":
        layers = cls([(len(layer["weights"]), len(layer["biases"])) for layer in data], np.float64)
        for weights, biases, layer in zip(layers.weights, layers.biases, data, strict=True):
            weights[:], biases[:] = layer["weights"], layer["biases"]
        return layers

    @classmethod
    def stacked(cls, widths: Sequence[int], dtype: DTypeLike) -> "Layers":
        return cls(list(pairwise(widths)), dtype)

    def to_data(self) -> list[Layer]:
        return [Layer(weights=w.tolist(), biases=b.tolist()) for w, b in zip(self.weights, self.biases, strict=True)]

    def copy(self) -> "Layers":
        twin = Layers(self.shapes, self.vector.dtype)
        twin.vector[:] = self.vector
        return twin

    def randomize(self, rng: np.random.Generator) -> None:
        for weights in self.weights:
            weights[:] = rng.normal(0, len(weights) ** -0.5, weights.shape)


def forward(layers: Layers, activation: DenseActivation, inputs: Array) -> list[Array]:
    """The values of every layer, from the inputs to the linear outputs."""
    activate, _ = _ACTIVATIONS[activation]
    values = [inputs]
    for weights, biases in zip(layers.weights, layers.biases, strict=True):
        z = values[-1] @ weights
        z += biases
        if len(values) < len(layers.weights):
            z = activate(z)
        values.append(z)
    return values


def backward(layers: Layers, activation: DenseActivation, values: list[Array], slope: Array, gradient: Layers) -> None:
    """Fill `gradient`, given the values from `forward` and the loss's slope at the outputs."""
    _, slope_at = _ACTIVATIONS[activation]
    for index in reversed(range(len(layers.weights))):
        below = values[index]
        np.matmul(below.T, slope, out=gradient.weights[index])
        np.matmul(np.ones(len(slope), slope.dtype), slope, out=gradient.biases[index])
        if index:
            slope = slope @ layers.weights[index].T
            slope *= slope_at(below)
