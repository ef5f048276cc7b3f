"""The DQN loop: act in every game, remember, and learn from a sample of what is remembered."""

import math

import numpy as np

from dinolab import courses
from dinolab.agents.dqn.qnetwork import QNetwork, require_finite
from dinolab.agents.dqn.replay_buffer import ReplayBuffer
from dinolab.agents.dqn.scaling import fit_on_random_play
from dinolab.agents.dqn.settings import Settings
from dinolab.agents.learner import Progress, Saved, Show
from dinolab.agents.starting import dense_of, hidden_widths, require_settings
from dinolab.arena import Arena
from dinolab.constants import CRASHED, RUNNING
from dinolab.nn.dense import Array, Layers
from dinolab.nn.formats import Dense, Network, Scaling
from dinolab.nn.inputs import Window, scale
from dinolab.rewards import REWARDS
from dinolab.settings import Table, Trial

_HEALTH_SAMPLE = 2048
_GREEDY = -1


class Learner:
    step_name = "step"
    preset = "dqn"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = own = settings.dqn
        self.rng = np.random.default_rng(settings.seed)
        self.reward = REWARDS[own.reward]
        self.courses = np.array(courses.training(settings.seed, own.games))
        game = Trial(stress=own.stress).conditions(settings.game)
        self.scaling: Scaling | None = saved["scaling"] if saved else None
        # Frames that the next step has yet to report.
        self.frames: float = saved.get("frames", 0) if saved else 0
        if own.scaling != "none" and not self.scaling and not settings.start_from:
            self.scaling, self.frames = fit_on_random_play(settings, arena, game)
        self.games = arena.open_games(
            self.courses.tolist(), own.cap, ["score", "frames", *self.reward.facts], game=game
        )
        self.window = Window(own.games, settings.game.inputs, len(own.action_weights), own.history, np.float32)
        self.replay = ReplayBuffer(own.replay, own.games, self.window.width, own.n_step, own.discount)
        layers = Layers.stacked(settings.widths, np.float32)
        layers.randomize(self.rng)
        layers.weights[-1] *= 0.1
        self.q = QNetwork(own, layers)
        self.started_from_policy = bool(settings.start_from)
        self.age = self.steps = 0
        self.action_odds = np.cumsum(own.action_weights)[:-1] / sum(own.action_weights)
        self.calm = np.geomspace(1, 1 / own.epsilon_spread, own.games)
        self.exploring = np.full(own.games, _GREEDY)
        self.scores: list[float] = []
        if saved:
            self.restore(saved)

    @staticmethod
    def settings_for(network: Network) -> Table:
        dense = dense_of(network, "values", "DQN")
        scaling = dense["scaling"]
        own = {
            "hidden": hidden_widths(dense),
            "activation": dense["activation"],
            "history": dense["history"],
            "scaling": "none" if not scaling else "z-score-logistic" if scaling["squash"] else "z-score",
            "action_weights": [1] * len(dense["layers"][-1]["biases"]),
        }
        return {"dqn": own}

    def start_from(self, network: Network) -> None:
        dense, needed = dense_of(network, "values", "DQN"), self.settings_for(network)["dqn"]
        if len(needed["action_weights"]) == len(self.settings.action_weights):
            del needed["action_weights"]
        require_settings("dqn", self.settings, needed)
        self.q.online.vector[:] = Layers.from_data(dense["layers"]).vector
        self.q, self.scaling = QNetwork(self.settings, self.q.online), dense["scaling"]

    def epsilons(self) -> Array:
        """Each game's chance of a random action. Some games stay reckless, and keep crashes in the replay."""
        own = self.settings
        fallen = min(1, max(0, self.age - own.warmup) / max(1, own.epsilon_decisions - own.warmup))
        return (1 - fallen) * own.epsilon_start + fallen * own.epsilon_end * self.calm

    def random_actions(self) -> Array:
        return self.action_odds.searchsorted(self.rng.random(self.settings.games), side="right")

    def choose(self, states: Array) -> Array:
        """Epsilon-greedy, except that a random action is held for a while: ducking for one instant teaches nothing."""
        greedy = self.q.values(self.q.online, states).argmax(axis=1)
        epsilons, hold = self.epsilons(), self.settings.random_hold
        ending, starting = self.rng.random((2, len(greedy)))
        self.exploring[ending < 1 / hold] = _GREEDY
        # At this rate, random actions fill a share epsilon of all decisions.
        starts = (self.exploring == _GREEDY) & (starting < epsilons / (hold * (1 - epsilons) + epsilons))
        self.exploring[starts] = self.random_actions()[starts]
        return np.where(self.exploring == _GREEDY, greedy, self.exploring)

    def play(self, actions: Array) -> Array:
        """Step every game; those that had ended start a new course instead. Returns which were playing."""
        facts = self.games.view.facts
        ended = facts["state"] != RUNNING
        if ended.any():
            self.scores += facts["score"][ended].tolist()
            self.frames += facts["frames"][ended].sum()
            self.courses[ended] = courses.following(self.courses[ended])
            self.window.past[ended] = 0
        self.games.step(actions, ended, self.courses[ended])
        self.age += len(actions)
        return ~ended

    def act_and_remember(self) -> float:
        before = self.games.view
        states = self.window.around(scale(before.observations, self.scaling))
        actions = self.choose(states)
        self.window.remember(states, actions)
        playing = self.play(actions)
        after = self.games.view.facts
        rewards = self.reward.of(before.facts, after) * playing
        require_finite("a reward", rewards, "Check dqn.reward.")
        self.replay.add(states, actions, rewards, after["state"] == CRASHED, playing)
        return float(rewards.sum())

    def learn(self) -> list[float]:
        own = self.settings
        # A policy that the run started from meets the gate as it came, after the first step.
        if self.age < own.warmup or not len(self.replay) or (self.started_from_policy and not self.steps):
            return []
        due = self.age // own.update_decisions - (self.age - own.games) // own.update_decisions
        rate = own.learning_rate / (1 + self.age / (own.learning_rate_halflife or math.inf))
        batches = (self.replay.sample(own.batch, self.rng) for _ in range(due))
        return [self.q.learn(batch, rate) for batch in batches if len(batch.states)]

    def step(self) -> Progress:
        own = self.settings
        self.scores = []
        self.frames -= self.games.view.facts["frames"].sum()
        moments = max(1, own.step_decisions // own.games)
        reward, losses = 0.0, []
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(moments):
                reward += self.act_and_remember()
                losses += self.learn()
        facts = self.games.view.facts
        scores = self.scores or facts["score"].tolist()
        metrics = {
            "best": max(scores),
            "mean": float(np.mean(scores)),
            "age": self.age,
            "replay_size": len(self.replay),
            "epsilon": float(self.epsilons().mean()),
            "average_loss": float(np.mean(losses)) if losses else None,
            "average_reward": reward / (moments * own.games),
            "weight_norms": [float(np.linalg.norm(weights.astype(float))) for weights in self.q.online.weights],
            "dead_units": self.dead_units(),
        }
        self.steps += 1
        candidate = self.steps == 1 or self.steps % own.candidate_steps == 0
        frames, self.frames = int(self.frames + facts["frames"].sum()), 0
        return Progress(frames, metrics, self.network(), candidate)

    def dead_units(self) -> float | None:
        if not len(self.replay):
            return None
        states = self.replay.sample(_HEALTH_SAMPLE, self.rng).states
        return self.q.dead_share(states) if len(states) else None

    def network(self) -> Dense:
        own = self.settings
        layers = self.q.average.to_data()
        return Dense(
            kind="dense",
            activation=own.activation,
            head="values",
            history=own.history,
            scaling=self.scaling,
            layers=layers,
        )

    def show(self) -> Show:
        return Show([self.network()], self.courses.tolist())

    def save(self) -> Saved:
        own = {"counts": [self.age, self.steps], "scaling": self.scaling, "rng": self.rng.bit_generator.state}
        games = {"courses": self.courses, "past": self.window.past, "whims": self.exploring, "games": self.games.save()}
        return own | {"frames": self.frames} | games | self.q.save() | self.replay.save()

    def restore(self, saved: Saved) -> None:
        self.age, self.steps = saved["counts"]
        self.rng.bit_generator.state = saved["rng"]
        self.courses, self.window.past, self.exploring = saved["courses"], saved["past"], saved["whims"]
        self.games.restore(saved["games"])
        self.q.restore(saved)
        self.replay.restore(saved)
