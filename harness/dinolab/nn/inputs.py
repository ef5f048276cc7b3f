"""What stands between an observation and a network's first layer."""

import numpy as np
from numpy.typing import DTypeLike

from dinolab.nn.dense import Array, logistic
from dinolab.nn.formats import Scaling


def fit_scaling(observations: Array, *, squash: bool) -> Scaling:
    """Z-scores from a sample. An input that hardly varied in it is not magnified without bound."""
    deviation = np.maximum(observations.std(axis=0, dtype=float), 0.1)
    return Scaling(mean=observations.mean(axis=0, dtype=float).tolist(), deviation=deviation.tolist(), squash=squash)


def scale(observations: Array, scaling: Scaling | None) -> Array:
    if scaling is None:
        return observations
    scores = (observations - np.array(scaling["mean"])) / np.array(scaling["deviation"])
    if "clip" in scaling:
        scores = scores.clip(-scaling["clip"], scaling["clip"])
    return logistic(scores) if scaling["squash"] else scores


class Window:
    """For each game: the present state, then earlier states with the one-hot action taken in each, newest first."""

    def __init__(self, games: int, inputs: int, actions: int, history: int, dtype: DTypeLike) -> None:
        self.inputs = inputs
        self.one_hot = np.eye(actions, dtype=dtype)
        self.past = np.zeros((games, history * (inputs + actions)), dtype)
        self.width = inputs + self.past.shape[1]

    def around(self, states: Array) -> Array:
        if not self.past.size:
            return states.astype(self.past.dtype, copy=False)
        return np.concatenate([states, self.past], axis=1, dtype=self.past.dtype)

    def remember(self, windows: Array, actions: Array) -> None:
        if self.past.size:
            joined = np.concatenate([windows[:, : self.inputs], self.one_hot[actions], self.past], axis=1)
            self.past[:] = joined[:, : self.past.shape[1]]
