"""`dinolab.sb3.make_vec_env`, and Stable-Baselines3 on our environments."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
from stable_baselines3 import PPO
from stable_baselines3.common import env_util
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.evaluation import evaluate_policy

from dinolab import courses, policy
from dinolab.errors import BadInput
from dinolab.sb3 import make_vec_env

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_it_steps_as_stable_baselines_own_vector_of_single_games():
    keywords = {"frame_skip": 10, "cap": 55, "frame_stack": 2, "workers": 1}
    ours = make_vec_env(2, seed=7, **keywords)
    theirs = env_util.make_vec_env(lambda: gymnasium.make("DinoLab-v0", **keywords), 2, seed=7)
    truncations = set()
    with closing(ours), closing(theirs):
        assert np.array_equal(ours.reset(), theirs.reset())
        for actions in np.random.default_rng(0).choice(3, (400, 2), p=[0.4, 0.5, 0.1]):
            (*our_arrays, our_infos), (*their_arrays, their_infos) = ours.step(actions), theirs.step(actions)
            for mine, other in zip(our_arrays, their_arrays, strict=True):
                assert np.array_equal(mine, other) and mine.dtype == other.dtype
            for mine, other in zip(our_infos, their_infos, strict=True):
                if "episode" in other:
                    assert mine["episode"].pop("t") > 0 < other["episode"].pop("t")
                    assert np.array_equal(mine.pop("terminal_observation"), other["terminal_observation"])
                    truncations.add(mine["TimeLimit.truncated"])
                assert mine.items() <= other.items() and {"score", "course"} <= mine.keys()
            assert [info["course"] for info in ours.reset_infos] == [info["course"] for info in theirs.reset_infos]
    assert truncations == {False, True}


class Predictor:
    champion = policy.find("scripted")

    def predict(self, observations, **_):
        return np.array([self.champion(row) for row in observations]), None


def test_evaluate_policy_gives_the_scores_of_the_seeds_courses(arena):
    with closing(make_vec_env(4, seed=900_000_000, cap=300, workers=1)) as env:
        scores, _ = evaluate_policy(Predictor(), env, 4, return_episode_rewards=True)
    (expected,) = arena.play([Predictor.champion.network], range(900_000_000, 900_000_004), 300)["score"]
    assert sorted(scores) == sorted(expected)


def test_a_cnn_policy_learns_from_stacked_frames_and_logs_its_episodes():
    with closing(make_vec_env(4, observation="pixels", frame_stack=4, frame_skip=30, workers=1)) as env:
        model = PPO("CnnPolicy", env, n_steps=32, n_epochs=1, seed=0)
        before = model.policy.features_extractor.cnn[0].weight.detach().clone()
        model.learn(128)
    assert before.shape[1] == 4 and (model.policy.features_extractor.cnn[0].weight != before).any()
    assert min(episode["r"] for episode in model.ep_info_buffer) > 20


@pytest.mark.parametrize("keywords", [{}, {"observation": "pixels", "frame_stack": 4}])
def test_its_own_checker_passes(keywords):
    with gymnasium.make("DinoLab-v0", **keywords) as env:
        check_env(env)


def test_it_draws_every_game():
    with closing(make_vec_env(2, render_mode="rgb_array", workers=1)) as env:
        env.reset()
        assert env.render().shape == (300, 600, 3)
        assert np.array_equal(env.env_method("render", indices=1)[0], env.get_images()[1])


def test_a_drawn_seed_is_never_a_held_out_course():
    env = make_vec_env(8)
    assert max(max(env.seed()) for _ in range(100)) < courses.FIRST_VALIDATION


def test_attributes_belong_to_all_games():
    env = make_vec_env(3)
    env.set_attr("note", 5)
    assert env.get_attr("note", [0, 2]) == [5, 5] and not env.has_attr("other")
    assert env.get_attr("observation_space", 0) == [env.observation_space]
    with pytest.raises(BadInput, match="indices"):
        env.set_attr("note", 6, indices=0)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"seed": -1}, "course number"),
        ({"autoreset_mode": "NextStep"}, "autoreset_mode"),
        ({"frameskip": 2}, "frame_skip"),
    ],
)
def test_bad_keywords_are_refused(keywords, message):
    with pytest.raises(BadInput, match=message):
        make_vec_env(2, **keywords)
