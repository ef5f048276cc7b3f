"""The Q-network and its update rule."""

from typing import Any

import numpy as np

from dinolab.agents.dqn.replay_buffer import Batch
from dinolab.agents.dqn.settings import DqnSettings
from dinolab.agents.reinforcement import require_finite
from dinolab.nn import dense
from dinolab.nn.dense import Array, Layers
from dinolab.nn.optimizers import Adam, Momentum, follow


class QNetwork:
    def __init__(self, settings: DqnSettings, online: Layers) -> None:
        self.settings = settings
        self.online = online
        self.target, self.average, self.gradient = online.copy(), online.copy(), online.copy()
        self.optimizer = (
            Adam(online.vector) if settings.optimizer == "adam" else Momentum(online.vector, settings.momentum)
        )
        self.odds = settings.odds.astype(online.vector.dtype)
        self.updates = 0

    def values(self, layers: Layers, states: Array) -> Array:
        return dense.forward(layers, self.settings.activation, states)[-1]

    def targets(self, batch: Batch) -> Array:
        """The return so far, plus the discounted value of the best action in the later state, or of a slip."""
        own, later = self.settings, self.values(self.target, batch.later_states)
        chooser = self.values(self.online, batch.later_states) if own.double else later
        worth = later[np.arange(len(later)), chooser.argmax(axis=1)]
        if own.slips:
            worth += own.slips * (later @ self.odds - worth)
        return batch.returns + batch.discounts * worth

    def loss(self, batch: Batch, targets: Array) -> float:
        """Half the mean squared error of the actions taken. Leaves its gradient in `self.gradient`."""
        values = dense.forward(self.online, self.settings.activation, batch.states)
        taken = np.arange(len(targets)), batch.actions
        errors = values[-1][taken] - targets
        slope = np.zeros_like(values[-1])
        slope[taken] = errors / len(errors)
        dense.backward(self.online, self.settings.activation, values, slope, self.gradient)
        return float(errors @ errors) / (2 * len(errors))

    def learn(self, batch: Batch, rate: float) -> float:
        own = self.settings
        loss = self.loss(batch, self.targets(batch))
        require_finite("the loss", loss, "Lower dqn.learning_rate.")
        if own.l2:
            self.gradient.vector += own.l2 * self.online.vector
        self.updates += 1
        self.optimizer.update(self.gradient.vector, rate, self.updates)
        require_finite("a weight", self.online.vector, "Lower dqn.learning_rate.")
        follow(self.average.vector, self.online.vector, own.averaging, self.updates)
        if self.updates % own.target_updates == 0:
            self.target.vector[:] = self.online.vector
        return loss

    def dead_share(self, states: Array) -> float:
        """The share of hidden units whose value hardly differs among these states."""
        hidden = dense.forward(self.online, self.settings.activation, states)[1:-1]
        return float(np.mean(np.ptp(np.concatenate(hidden, axis=1), axis=0) < 1e-4)) if hidden else 0.0

    def _arrays(self) -> dict[str, Array]:
        vectors = {name: getattr(self, name).vector for name in ("online", "target", "average")}
        return vectors | {"moments": self.optimizer.moments}

    def save(self) -> dict[str, Any]:
        return {"updates": self.updates, **self._arrays()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.updates = saved["updates"]
        for name, array in self._arrays().items():
            array[:] = saved[name]
