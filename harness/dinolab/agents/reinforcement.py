"""What DQN and PPO share: games that start over when they end, and the inputs that a network gets from them."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from dinolab import courses
from dinolab.agents.learner import Saved
from dinolab.agents.starting import dense_of, hidden_widths, require_settings
from dinolab.arena import Arena
from dinolab.constants import CRASHED, RUNNING
from dinolab.errors import DinolabError
from dinolab.nn.dense import Array, Layers
from dinolab.nn.formats import MOST_HISTORY, MOST_NODES, Dense, DenseActivation, Network, Scaling
from dinolab.nn.inputs import Window, fit_scaling, scale
from dinolab.rewards import REWARDS, RewardName
from dinolab.settings import MOST_GAMES, Cap, Experiment, Number, Section, Table, Trial, Whole

_MOST_GAMES_FOR_SCALING = 64
_MOMENTS_FOR_SCALING = 1000
# An obstacle is near within this many pixels. Scaled for those moments, far ones would be huge without a clip.
_NEAR, _CLIP = 300, 4


class PlaySettings(Section):
    games: Whole = Field(256, ge=1, le=MOST_GAMES, description="Games that feed the network.")
    cap: Cap = Field(3000, description="The score at which a training episode is cut off.")
    stress: bool = Field(True, description="Train on stress courses, which have more tight gaps and dropped frames.")
    random_speed: bool = Field(False, description="Start each training course at any of the game's speeds.")
    reward: RewardName = Field("crash", description="What is rewarded.")
    hidden: list[Annotated[Whole, Field(ge=1, le=MOST_NODES)]] = Field([64, 64], description="Units in each layer.")
    activation: DenseActivation = Field("relu", description="Of the hidden units.")
    history: Whole = Field(0, ge=0, le=MOST_HISTORY, description="Earlier states and actions among the inputs.")
    scaling: Literal["none", "z-score", "z-score-logistic", "z-score-near"] = Field(
        "z-score", description="Fitted on random play. `z-score-near` heeds only moments with an obstacle near."
    )
    action_weights: list[Annotated[Number, Field(gt=0, le=1e6)]] = Field(
        [1, 1, 1], min_length=2, max_length=3, description="Odds of a random idle, jump and duck. Two forbid ducking."
    )

    def unused(self) -> dict[str, str]:
        return {} if self.hidden else {"activation": "hidden"}

    @property
    def odds(self) -> Array:
        return np.array(self.action_weights) / sum(self.action_weights)

    def widths(self, inputs: int) -> list[int]:
        actions = len(self.action_weights)
        return [inputs + self.history * (inputs + actions), *self.hidden, actions]


def shape_of(network: Network, learner: str) -> Table:
    """The settings under which a learner can hold this network."""
    dense = dense_of(network, "values", learner)
    scaling = dense["scaling"]
    kind = scaling and ("z-score-logistic" if scaling["squash"] else "z-score-near" if "clip" in scaling else "z-score")
    actions = len(dense["layers"][-1]["biases"])
    return {
        "hidden": hidden_widths(dense),
        "activation": dense["activation"],
        "history": dense["history"],
        "scaling": kind or "none",
    } | ({"action_weights": [1] * actions} if actions < 3 else {})


def require_finite(what: str, values: Array | float, remedy: str) -> None:
    if not np.isfinite(values).all():
        raise DinolabError(f"Training stopped: {what} is not finite. {remedy} The last good champion is kept.")


class Transition(NamedTuple):
    rewards: Array
    crashed: Array
    # A game that had ended was not playing: it started a new course instead.
    playing: Array


class TrainingGames:
    def __init__(self, experiment: Experiment, own: PlaySettings, arena: Arena, saved: Saved | None) -> None:
        self.settings, self.reward = own, REWARDS[own.reward]
        game = Trial(stress=own.stress, random_speed=own.random_speed).conditions(experiment.game)
        self.scaling: Scaling | None = saved["scaling"] if saved else None
        self.unreported_frames: float = saved.get("frames", 0) if saved else 0
        self.scores: list[float] = []

        def open_games(numbers: list[int], *facts: str) -> None:
            self.courses = np.array(numbers)
            self.games = arena.open_games(numbers, own.cap, ["score", "frames", *self.reward.facts, *facts], game=game)
            self.window = Window(len(numbers), game.inputs, len(own.action_weights), own.history, np.float32)

        if own.scaling != "none" and not self.scaling and not experiment.start_from:
            open_games(courses.training(experiment.seed, min(own.games, _MOST_GAMES_FOR_SCALING), 0), "obstacle_dx")
            self._fit_scaling(np.random.default_rng([experiment.seed, 1]))
        open_games(courses.training(experiment.seed, own.games))
        if saved:
            self.courses, self.window.past = saved["courses"], saved["past"]
            self.games.restore(saved["games"])
        self.reported_frames = self.games.view.facts["frames"].sum()

    def _fit_scaling(self, rng: np.random.Generator) -> None:
        """On random play, in games that the learner never sees."""
        own, seen = self.settings, []
        near = own.scaling == "z-score-near"
        for actions in rng.choice(len(own.odds), (_MOMENTS_FOR_SCALING, len(self.courses)), p=own.odds):
            self.play(self.states(), actions)
            observations, facts = self.games.view
            seen.append(observations[facts["obstacle_dx"] < (_NEAR if near else np.inf)])
        self.scaling = fit_scaling(np.concatenate(seen), squash=own.scaling == "z-score-logistic")
        if near:
            self.scaling["deviation"] = np.maximum(self.scaling["deviation"], 0.2).tolist()
            self.scaling["clip"] = _CLIP
        self.unreported_frames += self.games.view.facts["frames"].sum()
        self.scores = []

    def adopt(self, network: Network, section: str) -> Layers:
        """Take over the scaling of a policy to start from. Returns its layers."""
        own, dense = self.settings, dense_of(network, "values", section.upper())
        needed, layers = shape_of(network, section.upper()), Layers.from_data(dense["layers"])
        actions = len(layers.biases[-1])
        needed["action_weights"] = own.action_weights if len(own.action_weights) == actions else [1] * actions
        require_settings(section, own, needed)
        self.scaling = dense["scaling"]
        return layers

    def states(self) -> Array:
        """The network's inputs in each game."""
        return self.window.around(scale(self.games.view.observations, self.scaling))

    def play(self, states: Array, actions: Array, meanwhile: Callable[[], object] = lambda: None) -> Transition:
        """Step every game. `meanwhile` is called while the browsers play."""
        before = self.games.view.facts
        ended = before["state"] != RUNNING
        self.window.remember(states, actions)
        if ended.any():
            self.scores += before["score"][ended].tolist()
            self.unreported_frames += before["frames"][ended].sum()
            self.courses[ended] = courses.following(self.courses[ended])
            self.window.past[ended] = 0
        self.games.send(actions, ended, self.courses[ended])
        meanwhile()
        after, playing = self.games.receive().facts, ~ended
        require_finite("a reward", rewards := self.reward.of(before, after) * playing, "Check the setting `reward`.")
        return Transition(rewards, after["state"] == CRASHED, playing)

    def report(self) -> tuple[int, dict[str, Any]]:
        """The frames since the last report, and the scores of the games that ended, or else of those that go on."""
        facts = self.games.view.facts
        scores = self.scores or facts["score"].tolist()
        frames = self.unreported_frames + facts["frames"].sum() - self.reported_frames
        self.scores, self.unreported_frames, self.reported_frames = [], 0, facts["frames"].sum()
        return int(frames), {"best": max(scores), "mean": float(np.mean(scores))}

    def network(self, layers: Layers) -> Dense:
        """What plays as these layers do, taking the action with the highest output."""
        own = self.settings
        return Dense(
            kind="dense",
            activation=own.activation,
            head="values",
            history=own.history,
            scaling=self.scaling,
            layers=layers.to_data(),
        )

    def save(self) -> Saved:
        games = {"courses": self.courses, "past": self.window.past, "games": self.games.save()}
        return games | {"scaling": self.scaling, "frames": self.unreported_frames}
