"""The benchmark counts the frames that are really played. How fast they are is not for a test to say."""

import itertools
from contextlib import closing

import gymnasium
import numpy as np
import pytest

from dinolab import policy
from dinolab.nn.baselines import SCRIPTED
from dinolab.workflows import bench
from support import dinolab_json


def test_a_rate_is_frames_over_time(monkeypatch):
    monkeypatch.setattr("time.perf_counter", itertools.count(0, 0.25).__next__)
    assert bench._rate(lambda: 30, seconds=1) == 90


def test_a_rollout_counts_every_dinos_frames(arena):
    champion = policy.find("neat-edges").network
    alone = arena.play([champion], range(bench._COURSES), bench._CAP, game=bench._GAME)["frames"].sum()
    assert bench._rollout(arena.pool, bench._relatives(champion))() == pytest.approx(150 * alone, rel=0.01)


def test_the_environments_are_measured_under_skilled_play(arena):
    with closing(gymnasium.make_vec("DinoLab-v0", 8, frame_skip=2)) as env:
        actions = np.array(list(itertools.islice(bench._skilled_steps(env), 1500)))
        scores = env.step(actions[-1])[4]["score"]
    assert np.median(scores) > 3 * np.median(arena.play([SCRIPTED | {"nodes": []}], range(8), 999)["score"])


def test_the_command_leads_with_training_and_gives_every_rate():
    rates = dinolab_json("bench", "--quick")
    assert next(iter(rates)) == "training"
    assert rates.keys() == {*bench.BASELINE_OF, *bench.BASELINE_OF.values(), "added_worker_megabytes"}
    assert all(type(rate) is int for rate in rates.values())
