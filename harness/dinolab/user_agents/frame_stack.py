"""The latest observations of each game, stacked as Gymnasium's `FrameStackObservation` stacks them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class FrameStack:
    """Oldest first. An episode's first observation fills its whole stack."""

    def __init__(self, depth: int, first: NDArray[Any]) -> None:
        self.stacks = np.repeat(first[:, None], depth, axis=1)

    def push(self, observations: NDArray[Any], restarted: NDArray[np.bool_] | None = None) -> NDArray[Any]:
        self.stacks = np.concatenate([self.stacks[:, 1:], observations[:, None]], axis=1)
        return self.stacks.copy() if restarted is None else self.restart(observations, restarted)

    def restart(self, observations: NDArray[Any], games: NDArray[np.bool_]) -> NDArray[Any]:
        self.stacks[games] = observations[games, None]
        return self.stacks.copy()

    def keep(self, games: NDArray[np.bool_]) -> None:
        self.stacks = self.stacks[games]
