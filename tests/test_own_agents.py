"""A user's function, class or model does what a policy does."""

import threading
import traceback
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from PIL import Image

import dinolab
from dinolab.browser.drivers import agent_driver
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput
from dinolab.players import find_players
from dinolab.settings import GameSettings
from support import dinolab as command
from support import dinolab_json

COURSES, CAP = range(40, 44), 120
RULE = """
def rule(observation):
    speed, _, _, left, right, _, bottom, *_ = observation
    return 2 if bottom > 0.2 else left + right < 0.2 + 0.9 * speed

def broken(observation):
    return open("no such file") if observation[3] < 1 else 0
"""


def by_state(observation):
    return int(observation[..., 3].flat[-1] < 0.42)


def by_pixels(observation):
    return int(observation[..., 24:32, 19:32].min() < 150)


class Forgetful:
    """Its actions depend on all that it has seen."""

    def __init__(self):
        self.seen = []

    def __call__(self, observation):
        self.seen.append(observation.tobytes())
        return 2 if len(self.seen) % 97 < 3 else by_state(observation)


class Model:
    def __init__(self, decide):
        self.decide, self.batches = decide, []

    def predict(self, observation, state=None, episode_start=None, deterministic=False):
        assert deterministic
        self.batches.append(len(observation))
        return np.array([self.decide(each) for each in observation]), None


class RecurrentModel:
    def predict(self, observation, state=None, episode_start=None):
        assert episode_start.all() == (state is None)
        total = observation[:, 3] + (0 if state is None else state)
        return np.where(total % 40 < 2, 2, observation[:, 3] < 0.3), total


def own_loop(new_episode, **keywords):
    scores, decisions = [], 0
    with gymnasium.make("DinoLab-v0", cap=CAP, **keywords) as env:
        for course in COURSES:
            decide, (observation, info), over = new_episode(), env.reset(seed=course), False
            while not over:
                observation, _, *ends, info = env.step(decide(observation))
                over, decisions = any(ends), decisions + 1
            scores.append(info["score"])
    return scores, decisions


def scores_of(pool, agent, **keywords):
    agent = dinolab.Agent(agent, **keywords)
    return agent_driver.play(pool, agent, agent.game, COURSES, CAP)["score"].tolist()


@pytest.mark.parametrize(
    ("decide", "keywords"),
    [
        (by_state, {"observation": "rich", "frame_skip": 3, "frame_stack": 2, "reaction_delay": 165}),
        (by_pixels, {"observation": "pixels", "decision_interval": 2, "frame_stack": 3}),
    ],
)
def test_every_kind_scores_as_in_the_users_own_loop(pool, decide, keywords):
    expected, decisions = own_loop(lambda: decide, **keywords)
    model = Model(decide)
    for agent in (decide, type("Class", (), {"__call__": staticmethod(decide)}), model):
        assert scores_of(pool, agent, **keywords) == expected
    assert len(set(expected)) > 1 and max(expected) > 60
    # Finished games are left out of the batch.
    assert sum(model.batches) == decisions and model.batches[0] == 4 > model.batches[-1]


def test_an_agent_with_memory_sees_just_what_happens_on_one_thread(pool):
    looped, played, threads = [], [], set()
    expected, _ = own_loop(lambda: looped.append(Forgetful()) or looped[-1])

    class Watched(Forgetful):
        def __init__(self):
            super().__init__()
            played.append(self)

        def __call__(self, observation):
            threads.add(threading.current_thread())
            return super().__call__(observation)

    assert scores_of(pool, Watched) == expected
    assert [each.seen for each in played] == [each.seen for each in looped]
    instance = Watched()
    instance.reset = lambda: instance.seen.clear()
    assert scores_of(pool, instance) == expected
    assert threads == {threading.current_thread()}


def test_a_recurrent_model_plays_a_batch_as_it_plays_alone(pool):
    agent = dinolab.Agent(RecurrentModel())
    arena = BrowserArena(pool, agent.game)
    alone = [arena.play([arena.network_of(agent, course, CAP)], [course], CAP)["score"].item() for course in COURSES]
    assert scores_of(pool, RecurrentModel()) == alone and len(set(alone)) > 1


@pytest.mark.parametrize("wrap", [lambda decide: decide, Model])
def test_errors_are_the_users_own_with_the_place(pool, wrap):
    def dividing(observation):
        return 1 // int(observation[3] > 2) - 1

    with pytest.raises(ZeroDivisionError) as raised:
        scores_of(pool, wrap(dividing))
    text = "".join(traceback.format_exception(raised.value))
    assert "in dividing" in text and "on course 40" in text and "at frame" in text and "frame 0" not in text
    for action in (3, None, 0.5, "jump"):
        with pytest.raises(BadInput, match=r"on course 40 at frame 0\. An action is 0"):
            scores_of(pool, wrap(lambda _, action=action: action))


def test_view_keys_go_to_the_agents_and_the_game_to_all():
    (_, agent), (_, policy) = find_players(
        [by_state, "neat-edges"], {"observation": "rich", "frame_skip": 3, "top_speed": 9}
    )
    assert agent.game == GameSettings(observation="rich", decision_interval=3, top_speed=9)
    assert policy.game == GameSettings(top_speed=9)
    for keys, message in (({"observation": "rich"}, "made for the observation"), ({"frame_stack": 2}, "anything else")):
        with pytest.raises(BadInput, match=message):
            find_players(["neat-edges"], keys)
    with pytest.raises(BadInput, match="is not an agent"):
        find_players([42], {})


def test_an_agent_races_teaches_and_is_compared():
    Path("mine.py").write_text(RULE)
    trial = ["--courses", 2, "--cap", 400]
    mine, neat = dinolab_json("eval", "mine.py:rule", "neat", *trial, "--set", "game.reaction_delay=150")["results"]
    assert (mine["policy"], neat["policy"]) == ("mine.py:rule", "neat") and mine["mean"] < 400

    race = dinolab.replay("mine.py:rule", "neat", gif="race.gif", seconds=0.3, cap=400, reaction_delay=150)
    assert race.scores == [mine["scores"][0], neat["scores"][0]] and Image.open("race.gif").n_frames > 5
    assert "data:image/gif" in race._repr_html_()

    (row,) = dinolab_json("compare", "mine.py:rule", *trial, "--set", "game.reaction_delay=150")["rows"]
    assert row["mean"] == mine["mean"]

    small = {"imitation.minutes": 2, "imitation.updates": 600, "budget.steps": 1, "test": {"courses": 4, "cap": 300}}
    teacher = dinolab.Agent(by_state, observation="rich")
    run = dinolab.train("imitation", settings=small | {"imitation.teacher": teacher}, workers=1)
    assert run.test.mean > 70 and "by_state" in (run.directory / "config.toml").read_text()


def test_the_command_shows_the_users_traceback():
    Path("mine.py").write_text(RULE)
    with pytest.raises(AssertionError, match=r"(?s)in broken.*no such file.*on course 1000000000 at frame"):
        command("eval", "mine.py:broken")
