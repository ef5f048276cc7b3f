"""A policy as users hold it: called, compared, copied and saved."""

import copy
import json
import pickle
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from dinolab import policy
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput
from dinolab.policy import Policy
from support import FIXTURES

COURSES = range(900_000_000, 900_000_002)


@pytest.mark.parametrize("name", [*policy.pretrained(), "random"])
def test_a_called_policy_does_what_it_does_in_the_page(pool, name):
    agent = policy.find(name)
    for course in COURSES:
        episode = BrowserArena(pool, agent.game).demonstrate(agent, course, 100, 20_000)
        agent.reset(course)
        actions = [agent(observation) for observation in episode.observations]
        assert actions == episode.actions and len(set(actions)) > 1
        assert {type(action) for action in actions} == {int}


def test_a_policy_plays_the_environment(arena):
    agent = policy.find("random")
    with gymnasium.make("DinoLab-v0") as env:
        (observation, info), over = env.reset(seed=0), False
        while not over:
            observation, _, over, _, info = env.step(agent(observation))
    assert info["score"] == arena.play([agent.network], [0], 30_000)["score"].item()


@pytest.mark.parametrize(
    ("observation", "named"),
    [(np.zeros(14), r"shape \(14,\)"), (np.zeros((2, 11)), r"shape \(2, 11\)"), ((np.zeros(11), {}), r"not \(array")],
)
def test_a_wrong_observation_is_explained(observation, named):
    with pytest.raises(BadInput, match=f"'edges' observation, which is 11 numbers.*{named}"):
        policy.find("neat-edges")(observation)


def test_an_episode_is_no_part_of_a_policys_value():
    used, fresh = policy.find("random"), policy.find("random")
    first = [used(np.zeros(11)) for _ in range(200)]
    assert used == fresh
    for twin in (pickle.loads(pickle.dumps(used)), copy.deepcopy(used), used.model_copy()):
        assert twin == fresh and [twin(np.zeros(11)) for _ in range(200)] == first


@pytest.mark.parametrize("path", [*policy.pretrained().values(), *FIXTURES.glob("runs-v1/*/champion.json")])
def test_saving_a_file_again_changes_nothing(path):
    Policy.load(str(path)).save("copy.json")
    assert Path("copy.json").read_bytes() == path.read_bytes()


def test_a_file_cannot_hold_recorded_actions():
    data = policy.find("idle").model_dump() | {"network": {"kind": "recorded", "changes": [[0, 1]]}}
    Path("recorded.json").write_text(json.dumps(data))
    with pytest.raises(BadInput, match="'recorded'"):
        Policy.load("recorded.json")
