"""Proximal policy optimisation (Schulman et al., 2017): play a stretch, then do more of what turned out well.

One network gives a logit for each action and, as a last output, the value of the state.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from dinolab.agents.learner import Progress, Saved, Show
from dinolab.agents.reinforcement import PlaySettings, TrainingGames, require_finite, shape_of
from dinolab.arena import Arena
from dinolab.nn import dense
from dinolab.nn.dense import Array, Layers, check_widths
from dinolab.nn.formats import Dense, Network
from dinolab.nn.optimizers import Adam, decayed, follow
from dinolab.settings import Experiment, Number, Share, Table, Whole

_MOST_ROLLOUT_NUMBERS = 250_000_000


class PpoSettings(PlaySettings):
    horizon: Whole = Field(32, ge=1, le=100_000, description="Decisions of each game in a rollout.")
    rollouts: Whole = Field(8, ge=1, le=10_000, description="Rollouts in a step.")
    epochs: Whole = Field(2, ge=1, le=100, description="Passes over a rollout.")
    batch: Whole = Field(1024, ge=1, le=1_000_000, description="Decisions in an update.")
    discount: Share = Field(0.97, description="The weight of the next decision's value.")
    gae_lambda: Share = Field(0.9, description="How far an advantage trusts later rewards over later values.")
    clip: Number = Field(0.2, gt=0, le=10, description="The share by which a rollout may move an action's chance.")
    entropy_bonus: Number = Field(0.01, ge=0, le=100, description="The reward for staying undecided, which explores.")
    entropy_halflife: Whole = Field(500_000, ge=0, description="Decisions until that bonus is half. 0: fixed.")
    random_hold: Number = Field(5, ge=1, le=1000, description="The decisions that a game keeps its noise, on average.")
    value_weight: Number = Field(1, ge=0, le=1e6, description="The weight of the value's error in the loss.")
    learning_rate: Number = Field(0.004, gt=0, description="Adam's step size.")
    learning_rate_halflife: Whole = Field(700_000, ge=0, description="Decisions until the rate is half. 0: fixed.")
    averaging: Share = Field(0.9995, description="The policy is a moving average of the weights. 0: the latest.")
    candidate_steps: Whole = Field(4, ge=1, description="Steps between visits to the gate.")


class Settings(Experiment):
    ppo: PpoSettings = PpoSettings()

    @property
    def widths(self) -> list[int]:
        *inner, actions = self.ppo.widths(self.game.inputs)
        return [*inner, actions + 1]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_widths(self.widths)
        decisions, most = self.ppo.games * self.ppo.horizon, _MOST_ROLLOUT_NUMBERS // max(self.widths)
        if decisions > most:
            raise ValueError(f"ppo.games times ppo.horizon is over {most:,}, the limit for this network")
        return self


class Rollout(NamedTuple):
    """A row for each decision."""

    states: Array
    actions: Array
    # Of the action taken, as it was then.
    log_chances: Array
    advantages: Array
    returns: Array


def log_softmax(logits: Array) -> Array:
    """Over the first axis: numpy is slow along a short last one."""
    shifted = logits - logits.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def advantages(rewards: Array, values: Array, crashed: Array, playing: Array, discount: float, trust: float) -> Array:
    """How much better than its value each decision turned out (Schulman et al., 2016). A row for each moment.

    `values` has a last row for the states after the last decisions. A game at its cap keeps its last state's value.
    """
    surprises = (rewards + discount * values[1:] * ~crashed - values[:-1]) * playing
    for moment in reversed(range(len(rewards) - 1)):
        surprises[moment] += discount * trust * surprises[moment + 1] * playing[moment]
    return surprises


def loss_and_slope(outputs: Array, batch: Rollout, own: PpoSettings, bonus: float) -> tuple[float, float, Array]:
    """The loss, the divergence, and the loss's slope at the outputs, which have a column for each decision."""
    log_chances, errors = log_softmax(outputs[:-1]), outputs[-1] - batch.returns
    chances, taken = np.exp(log_chances), np.arange(len(log_chances))[:, None] == batch.actions
    # Entropy is relative: minus the divergence from random play. So where nothing matters, its likeliest action wins.
    log_ratios = log_chances - np.log(own.odds, dtype=outputs.dtype)[:, None]
    divergences = (chances * log_ratios).sum(axis=0)
    ratios = np.exp((log_chances * taken).sum(axis=0) - batch.log_chances)
    gains, clipped = ratios * batch.advantages, ratios.clip(1 - own.clip, 1 + own.clip) * batch.advantages
    losses = -np.minimum(gains, clipped) + bonus * divergences + own.value_weight * errors**2 / 2

    slope = np.empty_like(outputs)
    slope[:-1] = (chances - taken) * (gains * (gains <= clipped))
    slope[:-1] += bonus * chances * (log_ratios - divergences)
    slope[-1] = own.value_weight * errors
    return float(losses.mean()), float(divergences.mean()), slope / len(errors)


class Learner:
    step_name = "step"
    preset = "ppo"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = own = settings.ppo
        self.rng = np.random.default_rng(settings.seed)
        self.games = TrainingGames(settings, own, arena, saved)
        self.layers = Layers.stacked(settings.widths, np.float32)
        self.layers.randomize(self.rng)
        self.layers.weights[-1] *= 0.01
        self.layers.biases[-1][:-1] = np.log(own.action_weights)
        self.average, self.gradient = self.layers.copy(), self.layers.copy()
        self.optimizer = Adam(self.layers.vector)
        self.noise = self.rng.gumbel(size=(len(own.odds), own.games))
        self.started_from_policy = bool(settings.start_from)
        self.age = self.updates = self.steps = 0
        # The loss and the divergence of each of this step's updates.
        self.figures: list[tuple[float, float]] = []
        if saved:
            self.restore(saved)

    def evaluate(self, states: Array) -> tuple[list[Array], Array]:
        """Every layer's values, and the outputs with a column for each state."""
        values = dense.forward(self.layers, self.settings.activation, states)
        return values, np.ascontiguousarray(values[-1].T)

    def next_noise(self) -> Array:
        """With Gumbel noise added, each action is highest as often as its chance says.

        A game keeps its noise for a while. Otherwise a key with a small chance would be pressed sooner or later, and
        the network could lean on that, though the policy, which has no noise, never presses it.
        """
        renewed = np.flatnonzero(self.rng.random(self.settings.games) < 1 / self.settings.random_hold)
        self.noise[:, renewed] = self.rng.gumbel(size=(len(self.noise), len(renewed)))
        return self.noise

    def play(self, updates: Iterator[None]) -> Rollout:
        """Draw actions by their chances. One of the `updates` is made while the browsers play each moment."""
        own, moments = self.settings, []
        for _ in range(own.horizon):
            states = self.games.states()
            outputs = self.evaluate(states)[1]
            log_chances = log_softmax(outputs[:-1])
            actions = (log_chances + self.next_noise()).argmax(axis=0)
            transition = self.games.play(states, actions, partial(next, updates, None))
            moments.append((states, actions, log_chances[actions, np.arange(own.games)], outputs[-1], *transition))
        self.age += own.horizon * own.games
        states, actions, log_chances, values, rewards, crashed, playing = map(np.array, zip(*moments, strict=True))
        later = np.vstack([values, self.evaluate(self.games.states())[1][-1]])
        gained = advantages(rewards.astype(np.float32), later, crashed, playing, own.discount, own.gae_lambda)[playing]
        # Advantages are not normalised: once crashes are rare, that would only magnify the values' noise.
        return Rollout(states[playing], actions[playing], log_chances[playing], gained, gained + values[playing])

    def learn(self, rollout: Rollout) -> Iterator[None]:
        """Pauses after each update."""
        own = self.settings
        rate = decayed(own.learning_rate, self.age, own.learning_rate_halflife)
        bonus = decayed(own.entropy_bonus, self.age, own.entropy_halflife)
        for _ in range(own.epochs if len(rollout.states) else 0):
            order = self.rng.permutation(len(rollout.states))
            for picks in np.array_split(order, -(-len(order) // own.batch)):
                batch = Rollout(*(column.take(picks, axis=0) for column in rollout))
                values, outputs = self.evaluate(batch.states)
                loss, divergence, slope = loss_and_slope(outputs, batch, own, bonus)
                require_finite("the loss", loss, "Lower ppo.learning_rate.")
                dense.backward(self.layers, own.activation, values, slope.T, self.gradient)
                self.updates += 1
                self.optimizer.update(self.gradient.vector, rate, self.updates)
                follow(self.average.vector, self.layers.vector, own.averaging, self.updates)
                self.figures.append((loss, divergence))
                yield

    def step(self) -> Progress:
        """Each rollout is learnt from while the next is played."""
        own, self.figures = self.settings, []
        updates: Iterator[None] = iter(())
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(own.rollouts):
                rollout = self.play(updates)
                list(updates)
                # A policy that the run started from meets the gate as it came, after the first step.
                if self.steps or not self.started_from_policy:
                    updates = self.learn(rollout)
            list(updates)
        require_finite("a weight", self.layers.vector, "Lower ppo.learning_rate.")
        self.steps += 1
        frames, metrics = self.games.report()
        loss, divergence = np.mean(self.figures, axis=0).tolist() if self.figures else (None, None)
        metrics |= {"age": self.age, "average_loss": loss, "divergence": divergence}
        return Progress(frames, metrics, self.network(), self.steps == 1 or self.steps % own.candidate_steps == 0)

    def network(self) -> Dense:
        """The policy leaves the value out, and always takes the likeliest action."""
        network = self.games.network(self.average)
        last = network["layers"][-1]
        last["weights"], last["biases"] = [row[:-1] for row in last["weights"]], last["biases"][:-1]
        return network

    def show(self) -> Show:
        return Show([self.network()], self.games.courses.tolist())

    @staticmethod
    def settings_for(network: Network) -> Table:
        return {"ppo": shape_of(network, "PPO")}

    def start_from(self, network: Network) -> None:
        layers = self.games.adopt(network, "ppo")
        self.layers.vector[:] = 0
        for ours, theirs in zip(self.layers.weights + self.layers.biases, layers.weights + layers.biases, strict=True):
            ours[..., : theirs.shape[-1]] = theirs
        self.average.vector[:] = self.layers.vector

    def _arrays(self) -> dict[str, Array]:
        weights = {"weights": self.layers.vector, "average": self.average.vector, "moments": self.optimizer.moments}
        return weights | {"noise": self.noise}

    def save(self) -> Saved:
        own = {"counts": [self.age, self.updates, self.steps], "rng": self.rng.bit_generator.state}
        return own | self._arrays() | self.games.save()

    def restore(self, saved: Saved) -> None:
        self.age, self.updates, self.steps = saved["counts"]
        self.rng.bit_generator.state = saved["rng"]
        for name, array in self._arrays().items():
            array[:] = saved[name]
