"""Experience replay for games that step together, with n-step returns."""

from typing import Any, NamedTuple

import numpy as np

from dinolab.nn.dense import Array


class Batch(NamedTuple):
    states: Array
    actions: Array
    returns: Array
    # What the value of the later state is worth: discount ** steps, or 0 after a crash.
    discounts: Array
    later_states: Array


class ReplayBuffer:
    """A ring with a row for each moment and a column for each game, so each state is stored once."""

    _ARRAYS = ("states", "actions", "returns", "discounts", "spans", "growing")

    def __init__(self, capacity: int, games: int, width: int, n_step: int, discount: float) -> None:
        self.rows, self.games, self.n_step, self.discount = capacity // games, games, n_step, discount
        self.states = np.zeros((self.rows, games, width), np.float32)
        self.actions, self.spans = np.zeros((2, self.rows, games), np.uint8)
        self.returns, self.discounts = np.zeros((2, self.rows, games), np.float32)
        # Whether a transition's episode has gone on ever since.
        self.growing = np.zeros((self.rows, games), bool)
        self.moments = 0

    def __len__(self) -> int:
        """Transitions whose n steps are over, and whose later state is stored."""
        return max(0, min(self.moments, self.rows) - self.n_step) * self.games

    def add(self, states: Array, actions: Array, rewards: Array, crashed: Array, playing: Array) -> None:
        """Store a step of every game. One that is not `playing` is restarting: its state is an episode's last."""
        row = self.moments % self.rows
        self.states[row], self.actions[row] = states, actions
        self.returns[row], self.discounts[row], self.spans[row], self.growing[row] = 0, 1, 0, True
        self.moments += 1
        recent = np.arange(max(0, self.moments - self.n_step), self.moments) % self.rows
        growing = self.growing[recent] = self.growing[recent] & playing
        discounts = self.discounts[recent]
        self.returns[recent] += growing * discounts * rewards
        self.discounts[recent] = np.where(growing, discounts * np.where(crashed, 0, self.discount), discounts)
        self.spans[recent] += growing

    def sample(self, size: int, rng: np.random.Generator) -> Batch:
        """Uniformly, less the few draws that fall on a restart."""
        cells = self.rows * self.games
        picks = (max(0, self.moments - self.rows) * self.games + rng.integers(len(self), size=size)) % cells
        picks = picks[self.spans.take(picks) > 0]
        later = (picks + self.spans.take(picks).astype(np.intp) * self.games) % cells
        states = self.states.reshape(cells, -1)
        return Batch(
            states.take(picks, axis=0),
            self.actions.take(picks),
            self.returns.take(picks),
            self.discounts.take(picks),
            states.take(later, axis=0),
        )

    def save(self) -> dict[str, Any]:
        return {"replay_moments": self.moments} | {
            f"replay_{n}": getattr(self, n)[: self.moments] for n in self._ARRAYS
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.moments = saved["replay_moments"]
        for name in self._ARRAYS:
            getattr(self, name)[: self.moments] = saved[f"replay_{name}"]
