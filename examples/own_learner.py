"""A learner of your own: the cross-entropy method, on a network with no hidden layer.

dinolab train examples/own_learner.py:CrossEntropy --set cem.population=100
"""

import numpy as np
from pydantic import Field

from dinolab import courses
from dinolab.agents.learner import Progress
from dinolab.settings import Experiment, Section


class CemSettings(Section):
    population: int = Field(200, ge=10, description="Networks tried in a step.")
    courses: int = Field(6, ge=1, description="Courses that each of them plays.")
    noise: float = Field(0.05, ge=0, description="Added to the spread, so that the search does not stall.")


def network(weights):
    """The last row holds the biases. The two columns are the jump and duck keys."""
    layers = [{"weights": weights[:-1], "biases": weights[-1]}]
    return {"kind": "dense", "activation": "relu", "head": "keys", "history": 0, "scaling": None, "layers": layers}


class CrossEntropy:
    class Settings(Experiment):
        cem: CemSettings = CemSettings()

    def __init__(self, settings, arena, saved):
        self.settings, self.arena = settings, arena
        shape = (settings.game.inputs + 1, 2)
        self.state = saved or {"steps": 0, "mean": np.zeros(shape), "spread": np.ones(shape)}

    def step(self):
        own, seed = self.settings.cem, self.settings.seed
        steps, mean, spread = (self.state[key] for key in ("steps", "mean", "spread"))
        tried = np.random.default_rng([seed, steps]).normal(mean, spread, (own.population, *mean.shape))
        networks = [network(weights) for weights in tried.tolist()]
        outcomes = self.arena.play(networks, courses.training(seed, own.courses, steps), cap=2000)
        scores = outcomes["score"].mean(axis=1)
        elite = tried[np.argsort(-scores, kind="stable")[: own.population // 10]]
        # Ctrl-C is raised from `play`, so the state changes only after it.
        self.state = {"steps": steps + 1, "mean": elite.mean(axis=0), "spread": elite.std(axis=0) + own.noise}
        metrics = {"best": scores.max(), "mean": scores.mean(), "spread": spread.mean()}
        return Progress(outcomes["frames"].sum(), metrics, networks[scores.argmax()])

    def save(self):
        return self.state
