"""Fits the scaling of DQN's inputs on random play, in games of its own that the learner never sees."""

import numpy as np

from dinolab import courses
from dinolab.agents.dqn.settings import Settings
from dinolab.arena import Arena
from dinolab.constants import RUNNING
from dinolab.nn.formats import Scaling
from dinolab.nn.inputs import fit_scaling
from dinolab.settings import GameSettings

_MOST_GAMES = 64
_MOMENTS = 1000


def fit_on_random_play(settings: Settings, arena: Arena, game: GameSettings) -> tuple[Scaling, int]:
    """The scaling, and the frames that it took."""
    own, rng = settings.dqn, np.random.default_rng([settings.seed, 1])
    numbers = np.array(courses.training(settings.seed, min(own.games, _MOST_GAMES), 0))
    games = arena.open_games(numbers.tolist(), own.cap, ["frames"], game=game)
    odds = np.array(own.action_weights) / sum(own.action_weights)
    seen, frames = [], 0.0
    for actions in rng.choice(len(odds), (_MOMENTS, len(numbers)), p=odds):
        ended = games.view.facts["state"] != RUNNING
        frames += games.view.facts["frames"][ended].sum()
        numbers[ended] = courses.following(numbers[ended])
        seen.append(games.step(actions, ended, numbers[ended]).observations.copy())
    scaling = fit_scaling(np.concatenate(seen), squash=own.scaling == "z-score-logistic")
    return scaling, int(frames + games.view.facts["frames"].sum())
