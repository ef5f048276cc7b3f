"""An LSTM in numpy, with backpropagation through time. Its layers are the gates and a linear head."""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from dinolab.nn.dense import Array, Layers, logistic


def new_layers(inputs: int, cells: int, outputs: int, dtype: DTypeLike) -> Layers:
    return Layers([(inputs + cells, 4 * cells), (cells, outputs)], dtype)


class Step(NamedTuple):
    """One time step for a batch. Each array has a column for each member of the batch."""

    joined: Array
    gates: Array
    squashed: Array
    state: Array
    output: Array


def step(layers: Layers, inputs: Array, output: Array, state: Array) -> Step:
    cells = len(state)
    joined = np.concatenate([inputs, output])
    gates = layers.weights[0].T @ joined + layers.biases[0][:, None]
    gates[: 3 * cells] = logistic(gates[: 3 * cells])
    gates[3 * cells :] = np.tanh(gates[3 * cells :])
    admit, keep, reveal, candidate = gates.reshape(4, cells, -1)
    state = keep * state + admit * candidate
    squashed = np.tanh(state)
    return Step(joined, gates, squashed, state, reveal * squashed)


def head(layers: Layers, output: Array) -> Array:
    return layers.weights[1].T @ output + layers.biases[1][:, None]


def forward(layers: Layers, sequence: Array) -> tuple[Array, list[Step]]:
    """Logits shaped (time, outputs, batch) for inputs shaped (time, inputs, batch), from an empty memory."""
    output = state = np.zeros((len(layers.weights[1]), sequence.shape[2]), sequence.dtype)
    steps = []
    for inputs in sequence:
        steps.append(step(layers, inputs, output, state))
        output, state = steps[-1].output, steps[-1].state
    return head(layers, np.stack([each.output for each in steps])), steps


def backward(layers: Layers, steps: list[Step], slopes: Array, gradient: Layers) -> None:
    """Fill `gradient`, given the steps from `forward` and the loss's slope at every logit."""
    cells = len(layers.weights[1])
    gradient.vector[:] = 0
    gradient.biases[1][:] = slopes.sum(axis=(0, 2))
    to_output = to_state = empty = np.zeros_like(steps[0].state)
    for time in reversed(range(len(steps))):
        now = steps[time]
        admit, keep, reveal, candidate = now.gates.reshape(4, cells, -1)
        gradient.weights[1] += now.output @ slopes[time].T
        to_output = to_output + layers.weights[1] @ slopes[time]
        to_state = to_state + to_output * reveal * (1 - now.squashed**2)
        to_gates = np.concatenate(
            [
                to_state * candidate * admit * (1 - admit),
                to_state * (steps[time - 1].state if time else empty) * keep * (1 - keep),
                to_output * now.squashed * reveal * (1 - reveal),
                to_state * admit * (1 - candidate**2),
            ]
        )
        gradient.weights[0] += now.joined @ to_gates.T
        gradient.biases[0] += to_gates.sum(axis=1)
        to_output = layers.weights[0][-cells:] @ to_gates
        to_state = to_state * keep
