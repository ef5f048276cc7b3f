"""Stable-Baselines3's models as dense networks, with what their environments did to the observations."""

import logging
from collections.abc import Iterator
from typing import Any

import gymnasium
import numpy as np
from gymnasium import wrappers
from stable_baselines3.common import atari_wrappers, vec_env
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.dqn.policies import DQNPolicy
from torch import nn

from dinolab.constants import LEARNT_ON
from dinolab.errors import BadInput
from dinolab.nn.converters.fitting import fitting_game
from dinolab.nn.converters.sequential import to_dense
from dinolab.nn.formats import Dense, Scaling
from dinolab.settings import GameSettings, Table, without_aliases

log = logging.getLogger("dinolab")

# Wrappers that change what a model sees, or what its actions do.
_MEDDLING = (
    gymnasium.ObservationWrapper,
    gymnasium.ActionWrapper,
    wrappers.FrameStackObservation,
    wrappers.MaxAndSkipObservation,
    atari_wrappers.MaxAndSkipEnv,
    atari_wrappers.StickyActionEnv,
)
# In every kind of observation, this input is a whole number of pixels over 100.
_HEIGHT = 2


def _cannot_express(what: str) -> BadInput:
    return BadInput(
        f"A policy cannot express {what}. `dinolab.evaluate`, `replay` and `play` take the model itself, in Python."
    )


def _stack(model: Any) -> Any:
    """The layers from an observation to a value for each action."""
    if not isinstance(model, BaseAlgorithm):
        raise BadInput(f"Give a Stable-Baselines3 model, such as PPO.load(path), not {type(model).__name__}.")
    policy = model.policy
    if type(policy) is ActorCriticPolicy:
        extractor, stack = (
            policy.pi_features_extractor,
            nn.Sequential(policy.mlp_extractor.policy_net, policy.action_net),
        )
    elif type(policy) is DQNPolicy:
        extractor, stack = policy.q_net.features_extractor, policy.q_net.q_net
    else:
        raise _cannot_express(f"{type(policy).__name__}, only the MlpPolicy of PPO, A2C and DQN")
    if type(extractor) is not FlattenExtractor:
        raise _cannot_express(f"the features extractor {type(extractor).__name__}")
    if model.action_space not in (gymnasium.spaces.Discrete(2), gymnasium.spaces.Discrete(3)):
        raise _cannot_express(f"the actions {model.action_space}, only Discrete(3) and Discrete(2)")
    if len(shape := model.observation_space.shape) != 1:
        raise _cannot_express(f"observations of shape {shape}, as `pixels` and `frame_stack` give")
    return stack


def _nesting(env: Any) -> Iterator[Any]:
    """An environment's wrappers from the outside in, and then the environment."""
    while env is not None:
        yield env
        env = env.venv if isinstance(env, vec_env.VecEnvWrapper) else None


def _scaling(env: Any) -> Scaling | None:
    if any(isinstance(each, vec_env.VecFrameStack) for each in _nesting(env)):
        raise _cannot_express("VecFrameStack")
    if any(env.env_is_wrapped(kind, 0)[0] for kind in _MEDDLING):
        raise _cannot_express(f"a wrapper that changes observations or actions: {env.env_method('__str__')[0]}")
    normalizers = [each for each in _nesting(env) if isinstance(each, vec_env.VecNormalize) and each.norm_obs]
    if not normalizers:
        return None
    if len(normalizers) > 1:
        raise _cannot_express("one VecNormalize around another")
    (normalizer,) = normalizers
    deviation = np.sqrt(normalizer.obs_rms.var + normalizer.epsilon)
    scaling = Scaling(mean=normalizer.obs_rms.mean.tolist(), deviation=deviation.tolist(), squash=False)
    if np.isfinite(normalizer.clip_obs):
        scaling["clip"] = float(normalizer.clip_obs)
    return scaling


def require_plain_observations(model: Any) -> None:
    """A saved model loses its environment, but keeps the last observations that it was shown."""
    if model._last_obs is None:
        return
    pixels = 100 * model._last_obs[:, _HEIGHT]
    if not np.allclose(pixels, pixels.round(), rtol=0, atol=1e-4):
        raise BadInput(
            "This model learnt from observations that a wrapper such as VecNormalize had changed, and was loaded "
            "without it. Give it back: model.set_env(VecNormalize.load(path, dinolab.sb3.make_vec_env(n, ...)))."
        )


def _game(model: Any, keywords: Table) -> GameSettings:
    """`DinoLab-v0` leaves its settings on its observation space, which a model keeps when it is saved."""
    spaces = (each.observation_space for each in (*_nesting(model.env), model))
    learnt = [getattr(space, LEARNT_ON) for space in spaces if hasattr(space, LEARNT_ON)]
    keywords = without_aliases(keywords)
    game = fitting_game(model.observation_space.shape[0], (learnt[0] if learnt else {}) | keywords)
    skips = sorted({each["decision_interval"] for each in learnt})
    if "decision_interval" in keywords:
        if skips and game.decision_interval not in skips:
            raise BadInput(f"The model learnt with frame_skip={skips[0]}, not {game.decision_interval}.")
    elif len(skips) > 1:
        raise BadInput(
            f"The model and its environment differ in frame_skip ({skips[0]}, {skips[1]}). Give the one to use."
        )
    elif not skips:
        log.warning("This model does not say which frame_skip it learnt with. Unless it was 1, give it.")
    return game


def convert(model: Any, keywords: Table) -> tuple[Dense, GameSettings]:
    """See `Policy.from_sb3`."""
    network = to_dense(_stack(model))
    if model.env is not None:
        network["scaling"] = _scaling(model.env)
    game = _game(model, keywords)
    if model.env is None:
        require_plain_observations(model)
    return network, game
