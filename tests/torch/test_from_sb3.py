"""`Policy.from_sb3`."""

from contextlib import closing

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from test_from_torch import centre

from converted import assert_acts_as, real_observations
from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.sb3 import make_vec_env
from dinolab.settings import GameSettings

BRIEFLY = {PPO: {"n_steps": 32}, A2C: {}, DQN: {"buffer_size": 4096}}
GAME = GameSettings(observation="rich", decision_interval=4, reaction_delay=20)


def trained(algorithm, **normalizing):
    env = make_vec_env(16, observation="rich", frame_skip=4, reaction_delay=20, workers=1)
    with closing(VecNormalize(env, **normalizing) if normalizing else env) as env:
        return algorithm("MlpPolicy", env, seed=0, **BRIEFLY[algorithm]).learn(1024)


@pytest.mark.parametrize("normalizing", [{}, {"clip_obs": 1.5}], ids=["plain", "normalized"])
@pytest.mark.parametrize("algorithm", BRIEFLY)
def test_a_model_acts_as_it_predicts_also_when_loaded(pool, algorithm, normalizing):
    model, rows = trained(algorithm, **normalizing), real_observations(pool, "rich")
    seen = model.env.normalize_obs(rows) if normalizing else rows
    # So brief a training leaves one action far ahead; centring the outputs makes them vary.
    last = model.q_net.q_net[-1] if algorithm is DQN else model.policy.action_net
    with torch.no_grad(), last.register_forward_hook(centre):
        model.predict(seen)
    policy = Policy.from_sb3(model)
    assert policy.game == GAME
    assert_acts_as(pool, policy, model.predict(seen, deterministic=True)[0])

    model.save("model")
    loaded = algorithm.load("model")
    if normalizing:
        assert np.abs(seen).max() == 1.5
        with pytest.raises(BadInput, match=r"VecNormalize.*loaded without it"):
            Policy.from_sb3(loaded)
        model.env.save("statistics")
        loaded.set_env(VecNormalize.load("statistics", make_vec_env(16, observation="rich", frame_skip=4)))
    assert Policy.from_sb3(loaded) == policy


def single(**keywords):
    return gymnasium.make("DinoLab-v0", **keywords)


def test_keywords_change_the_game_but_not_what_the_model_sees():
    model = PPO("MlpPolicy", single(frame_skip=3, top_speed=20))
    assert Policy.from_sb3(model, timing="exact").game == GameSettings(
        decision_interval=3, top_speed=20, timing="exact"
    )
    with pytest.raises(BadInput, match="learnt with frame_skip=3, not 1"):
        Policy.from_sb3(model, frame_skip=1)
    with pytest.raises(BadInput, match="11 inputs, but the observation 'rich' has 14"):
        Policy.from_sb3(model, observation="rich")


def test_a_model_that_moved_to_another_frame_skip_must_be_told_which():
    model = PPO("MlpPolicy", single(frame_skip=3))
    model.set_env(single())
    with pytest.raises(BadInput, match=r"differ in frame_skip \(1, 3\)"):
        Policy.from_sb3(model)
    assert Policy.from_sb3(model, frame_skip=3).game.decision_interval == 3


def test_normalized_rewards_alone_scale_nothing():
    model = PPO("MlpPolicy", VecNormalize(make_vec_env(), norm_obs=False))
    assert Policy.from_sb3(model).network["scaling"] is None


class Doubling(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: A2C("CnnPolicy", make_vec_env(observation="pixels", frame_stack=2)), "ActorCriticCnnPolicy"),
        (lambda: A2C("MlpPolicy", make_vec_env(frame_stack=2)), r"shape \(2, 11\)"),
        (lambda: A2C("MlpPolicy", VecFrameStack(make_vec_env(), 2)), "VecFrameStack"),
        (lambda: A2C("MlpPolicy", gymnasium.wrappers.NormalizeObservation(single())), "NormalizeObservation"),
        (lambda: A2C("MlpPolicy", gymnasium.wrappers.StickyAction(single(), 0.2)), "StickyAction"),
        (lambda: A2C("MlpPolicy", single(), policy_kwargs={"activation_fn": torch.nn.ELU}), "ELU"),
        (lambda: A2C("MlpPolicy", single(), policy_kwargs={"features_extractor_class": Doubling}), "Doubling"),
        (lambda: A2C("MlpPolicy", "Pendulum-v1"), "the actions Box"),
        (lambda: A2C("MlpPolicy", "CartPole-v1"), "has 4 inputs"),
        (lambda: "model.zip", r"PPO.load\(path\), not str"),
    ],
)
def test_what_a_policy_cannot_express_is_named(build, message):
    with pytest.raises(BadInput, match=message):
        Policy.from_sb3(build())
