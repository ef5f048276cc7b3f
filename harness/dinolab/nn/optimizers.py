"""Gradient descent on a flat vector of parameters."""

import numpy as np

from dinolab.nn.dense import Array

# Averages that decay into subnormal numbers make arithmetic many times slower.
_FLOOR = 1e-12


class Adam:
    def __init__(self, parameters: Array) -> None:
        self.parameters = parameters
        self.moments = np.zeros((2, parameters.size), parameters.dtype)

    def update(self, gradient: Array, rate: float, count: int) -> None:
        """Take step number `count`, counted from 1."""
        mean, square = self.moments
        gradient = gradient + _FLOOR
        mean += 0.1 * (gradient - mean)
        square += 0.001 * (gradient * gradient - square)
        corrected = rate * (1 - 0.999**count) ** 0.5 / (1 - 0.9**count)
        self.parameters -= corrected * mean / (np.sqrt(square) + 1e-8)


class Momentum:
    def __init__(self, parameters: Array, momentum: float) -> None:
        self.parameters = parameters
        self.momentum = momentum
        self.moments = np.zeros_like(parameters)

    def update(self, gradient: Array, rate: float, count: int) -> None:
        self.moments *= self.momentum
        self.moments -= rate * (gradient + _FLOOR)
        self.parameters += self.moments


def decayed(rate: float, age: int, halflife: int) -> float:
    """A rate that is half at the `halflife`, a third at twice that, and so on. A halflife of 0 keeps it fixed."""
    return rate / (1 + age / halflife) if halflife else rate


def follow(average: Array, parameters: Array, kept: float, count: int) -> None:
    """Update a moving average after step number `count`. Early on, it spans only the last tenth of the steps."""
    average += max(1 - kept, 10 / (9 + count)) * (parameters - average)
