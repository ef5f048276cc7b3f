"""Trains an LSTM on stretches of demonstrations, by backpropagation through time."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator, Field

from dinolab.constants import DUCK, JUMP
from dinolab.demonstrations import Episode
from dinolab.nn import lstm
from dinolab.nn.dense import Array, Layers, logistic
from dinolab.nn.formats import Lstm, Scaling
from dinolab.nn.inputs import fit_scaling, scale
from dinolab.nn.optimizers import Adam, decayed
from dinolab.settings import Cap, Number, Section, Share, Whole

# What a player did just before a crash is the one thing not to copy.
_MILLISECONDS_BEFORE_CRASH = 700


class ImitationSettings(Section):
    files: Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)] = Field(
        [], description="Demonstration files. With no files and no teacher: those in demonstrations/."
    )
    teacher: str | None = Field(None, description="A policy that demonstrates. With no recordings at all: `neat`.")
    minutes: Number = Field(30, gt=0, le=600, description="Game time that the teacher plays.")
    cap: Cap = Field(1000, le=10_000, description="The score at which the teacher starts a new course.")
    cells: Whole = Field(6, ge=1, le=256, description="LSTM cells.")
    window: Whole = Field(12, ge=1, le=512, description="Decisions that a gradient flows back through.")
    batch: Whole = Field(256, ge=1, le=8192, description="Stretches in an update.")
    key_change_share: Share = Field(0.5, description="The share of stretches drawn from around a change of key.")
    updates: Whole = Field(1000, ge=1, le=100_000, description="Updates in a step.")
    l2: Number = Field(0.0001, ge=0, le=1, description="Weight decay.")
    learning_rate: Number = Field(0.02, gt=0, le=1, description="Adam's step size at the start.")
    learning_rate_halflife: Whole = Field(3000, ge=1, description="Updates until the rate is half.")

    def unused(self) -> dict[str, str]:
        return dict.fromkeys(("teacher", "minutes", "cap"), "files") if self.files else {}


class Dataset(NamedTuple):
    """Episodes end to end."""

    observations: Array
    actions: Array
    # For each decision, where its episode begins.
    beginnings: Array

    @classmethod
    def of(cls, episodes: Iterable[Episode]) -> "Dataset":
        observations, actions, lengths = [], [], []
        for episode in episodes:
            lengths.append(length := _worth_copying(episode))
            observations.append(np.array(episode.observations[:length], np.float32))
            actions.append(np.array(episode.actions[:length], np.uint8))
        beginnings = np.repeat(np.cumsum([0, *lengths[:-1]]), lengths)
        return cls(np.concatenate(observations), np.concatenate(actions), beginnings)


def _worth_copying(episode: Episode) -> int:
    share = 1 - _MILLISECONDS_BEFORE_CRASH / max(episode.milliseconds, 1) if episode.end == "crash" else 1
    return max(1, int(share * len(episode.actions)))


def key_loss(logits: Array, actions: Array) -> tuple[float, Array]:
    """Cross-entropy of the two keys, and its slope. Duck wins, so the jump key is free while duck is held."""
    pressed = np.stack([actions == JUMP, actions == DUCK], axis=1)
    counts = np.stack([actions != DUCK, np.ones_like(actions, bool)], axis=1) / logits.dtype.type(actions.size)
    losses = np.maximum(logits, 0) + np.log1p(np.exp(-np.minimum(np.abs(logits), 50))) - pressed * logits
    return float((counts * losses).sum()), counts * (logistic(logits) - pressed)


class Student:
    def __init__(self, settings: ImitationSettings, dataset: Dataset, seed: int) -> None:
        self.settings = settings
        self.rng = np.random.default_rng(seed)
        self.scaling: Scaling | None = fit_scaling(dataset.observations, squash=False)
        self.layers = lstm.new_layers(dataset.observations.shape[1], settings.cells, 2, np.float32)
        self.layers.randomize(self.rng)
        # Memory starts short, so that it does not drift over episodes far longer than the window.
        self.layers.biases[0][settings.cells : 2 * settings.cells] = -3
        self.gradient = self.layers.copy()
        self.optimizer = Adam(self.layers.vector)
        self.updates = 0
        self.take(dataset)

    def take(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.inputs = scale(dataset.observations, self.scaling).astype(np.float32)
        self.key_changes = np.flatnonzero(np.diff(dataset.actions, prepend=255))

    def stretches(self) -> Array:
        """Indices shaped (time, batch). Key presses are rare, so they are drawn more often than they occur."""
        own, count = self.settings, len(self.inputs)
        near_change = self.rng.choice(self.key_changes, own.batch) + self.rng.integers(own.window, size=own.batch)
        anywhere = self.rng.integers(count, size=own.batch)
        ends = np.where(self.rng.random(own.batch) < own.key_change_share, np.minimum(near_change, count - 1), anywhere)
        return np.maximum(ends + np.arange(1 - own.window, 1)[:, None], self.dataset.beginnings[ends])

    def learn(self) -> float:
        indices = self.stretches()
        logits, steps = lstm.forward(self.layers, self.inputs.take(indices, axis=0).transpose(0, 2, 1))
        loss, slopes = key_loss(logits, self.dataset.actions[indices])
        lstm.backward(self.layers, steps, slopes, self.gradient)
        self.gradient.vector += self.settings.l2 * self.layers.vector
        self.updates += 1
        rate = decayed(self.settings.learning_rate, self.updates, self.settings.learning_rate_halflife)
        self.optimizer.update(self.gradient.vector, rate, self.updates)
        return loss

    def start_from(self, network: Lstm) -> None:
        self.layers.vector[:] = Layers.from_data([network["gates"], network["head"]]).vector
        self.scaling = network["scaling"]
        self.take(self.dataset)

    def network(self) -> Lstm:
        gates, head = self.layers.to_data()
        return Lstm(kind="lstm", scaling=self.scaling, gates=gates, head=head)

    def save(self) -> dict[str, Any]:
        """A snapshot, which later learning leaves as it is."""
        learnt = {"weights": self.layers.vector.copy(), "moments": self.optimizer.moments.copy()}
        own = {"updates": self.updates, "rng": self.rng.bit_generator.state, "scaling": self.scaling}
        return own | learnt | self.dataset._asdict()

    def restore(self, saved: dict[str, Any]) -> None:
        self.updates, self.rng.bit_generator.state = saved["updates"], saved["rng"]
        self.layers.vector[:], self.optimizer.moments[:] = saved["weights"], saved["moments"]
        self.scaling = saved.get("scaling", self.scaling)
        self.take(self.dataset)
