"""The DQN loop: act in every game, remember, and learn from a sample of what is remembered."""

import numpy as np

from dinolab.agents.dqn.qnetwork import QNetwork
from dinolab.agents.dqn.replay_buffer import ReplayBuffer
from dinolab.agents.dqn.settings import Settings
from dinolab.agents.learner import Progress, Saved, Show
from dinolab.agents.reinforcement import TrainingGames, shape_of
from dinolab.arena import Arena
from dinolab.nn.dense import Array, Layers
from dinolab.nn.formats import Network
from dinolab.nn.optimizers import decayed
from dinolab.settings import Table

_HEALTH_SAMPLE = 2048
_GREEDY = -1


class Learner:
    step_name = "step"
    preset = "dqn"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = own = settings.dqn
        self.rng = np.random.default_rng(settings.seed)
        self.games = TrainingGames(settings, own, arena, saved)
        self.replay = ReplayBuffer(own.replay, own.games, settings.widths[0], own.n_step, own.discount)
        layers = Layers.stacked(settings.widths, np.float32)
        layers.randomize(self.rng)
        layers.weights[-1] *= 0.1
        self.q = QNetwork(own, layers)
        self.started_from_policy = bool(settings.start_from)
        self.age = self.steps = 0
        self.action_odds = own.odds.cumsum()[:-1]
        self.calm = np.geomspace(1, 1 / own.epsilon_spread, own.games)
        self.exploring = np.full(own.games, _GREEDY)
        # Of this step's updates.
        self.losses: list[float] = []
        if saved:
            self.restore(saved)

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

    def learn(self) -> None:
        own = self.settings
        # A policy that the run started from meets the gate as it came, after the first step.
        if self.age < own.warmup or not len(self.replay) or (self.started_from_policy and not self.steps):
            return
        due = self.age // own.update_decisions - (self.age - own.games) // own.update_decisions
        rate = decayed(own.learning_rate, self.age, own.learning_rate_halflife)
        batches = (self.replay.sample(own.batch, self.rng) for _ in range(due))
        self.losses += [self.q.learn(batch, rate) for batch in batches if len(batch.states)]

    def step(self) -> Progress:
        own, self.losses = self.settings, []
        moments, reward = max(1, own.step_decisions // own.games), 0.0
        with np.errstate(over="ignore", invalid="ignore"):
            for _ in range(moments):
                states = self.games.states()
                actions = self.choose(states)
                self.age += own.games
                transition = self.games.play(states, actions, meanwhile=self.learn)
                self.replay.add(states, actions, *transition)
                reward += float(transition.rewards.sum())
        frames, metrics = self.games.report()
        metrics |= {
            "age": self.age,
            "replay_size": len(self.replay),
            "epsilon": float(self.epsilons().mean()),
            "average_loss": float(np.mean(self.losses)) if self.losses else None,
            "average_reward": reward / (moments * own.games),
            "weight_norms": [float(np.linalg.norm(weights.astype(float))) for weights in self.q.online.weights],
            "dead_units": self.dead_units(),
        }
        self.steps += 1
        candidate = self.steps == 1 or self.steps % own.candidate_steps == 0
        return Progress(frames, metrics, self.games.network(self.q.average), candidate)

    def dead_units(self) -> float | None:
        if not len(self.replay):
            return None
        states = self.replay.sample(_HEALTH_SAMPLE, self.rng).states
        return self.q.dead_share(states) if len(states) else None

    def show(self) -> Show:
        return Show([self.games.network(self.q.average)], self.games.courses.tolist())

    @staticmethod
    def settings_for(network: Network) -> Table:
        return {"dqn": shape_of(network, "DQN")}

    def start_from(self, network: Network) -> None:
        self.q.online.vector[:] = self.games.adopt(network, "dqn").vector
        self.q = QNetwork(self.settings, self.q.online)

    def save(self) -> Saved:
        own = {"counts": [self.age, self.steps], "rng": self.rng.bit_generator.state, "whims": self.exploring}
        return own | self.games.save() | self.q.save() | self.replay.save()

    def restore(self, saved: Saved) -> None:
        self.age, self.steps = saved["counts"]
        self.rng.bit_generator.state, self.exploring = saved["rng"], saved["whims"]
        self.q.restore(saved)
        self.replay.restore(saved)
