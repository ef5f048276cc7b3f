"""Many games as a Stable-Baselines3 `VecEnv`. Needs: pip install stable-baselines3"""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv

from dinolab import courses
from dinolab.envs.core import course_number
from dinolab.envs.vector import Array, DinoVectorEnv
from dinolab.errors import BadInput

Indices = int | Sequence[int] | None


def make_vec_env(n_envs: int = 1, *, seed: int | None = None, **keywords: Any) -> "DinoVecEnv":
    """`n_envs` games with the keywords of `DinoLab-v0`. With a seed, they begin on the courses seed, seed + 1, ..."""
    if "autoreset_mode" in keywords:
        raise BadInput("Stable-Baselines3 restarts a game in the step that ends it, so autoreset_mode cannot be set.")
    env = DinoVecEnv(DinoVectorEnv(n_envs, autoreset_mode=AutoresetMode.SAME_STEP, **keywords))
    if seed is not None:
        env.seed(seed)
    return env


class DinoVecEnv(VecEnv):  # type: ignore[misc]
    """Each `info` has `score` and `course`. An episode's last has `episode` too, as a `Monitor` would give it.

    The games are one object, so attributes and methods belong to them all.
    """

    def __init__(self, games: DinoVectorEnv) -> None:
        self.games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)
        self.metadata["render_fps"] = games.metadata["render_fps"]
        self._returns = np.zeros(games.num_envs)
        self._lengths = np.zeros(games.num_envs, np.int64)
        self._began = time.monotonic()

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        # Stable-Baselines3's own choice would mostly be a test course.
        drawn = seed is None
        return super().seed(
            int(np.random.randint(courses.FIRST_VALIDATION - self.num_envs)) if drawn else course_number(seed)
        )

    def set_options(self, options: Any = None) -> None:
        if any(options if isinstance(options, list) else [options]):
            raise BadInput("These games take no options at a reset. Give settings to make_vec_env.")

    def reset(self) -> Array:
        observations, info = self.games.reset(seed=self._seeds)
        self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        self.reset_infos = _infos(info)
        return observations

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.games.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        dones = terminated | truncated
        infos = _infos(info.get("final_info", info))
        for game in dones.nonzero()[0].tolist():
            infos[game] |= {
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": bool(truncated[game]),
                "episode": self._end_episode(game),
            }
            self.reset_infos[game] = {"score": int(info["score"][game]), "course": int(info["course"][game])}
        return observations, rewards.astype(np.float32), dones, infos

    def _end_episode(self, game: int) -> dict[str, float]:
        episode = {
            "r": self._returns[game].item(),
            "l": self._lengths[game].item(),
            "t": time.monotonic() - self._began,
        }
        self._returns[game] = self._lengths[game] = 0
        return episode

    def get_images(self) -> Sequence[Array | None]:
        return self.games.render() or [None] * self.num_envs

    def close(self) -> None:
        self.games.close()

    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name in ("observation_space", "action_space") else attr_name
        return self._for_each(getattr(self.games, name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        self._require_all(indices)
        setattr(self.games, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: Indices = None, **keywords: Any) -> list[Any]:
        if method_name == "render":
            images = self.get_images()
            return [images[game] for game in self._get_indices(indices)]
        self._require_all(indices)
        return self._for_each(getattr(self.games, method_name)(*arguments, **keywords), indices)

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return self._for_each(wrapper_class is Monitor, indices)

    def _for_each(self, value: Any, indices: Indices) -> list[Any]:
        return [value for _ in self._get_indices(indices)]

    def _require_all(self, indices: Indices) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise BadInput("These games are one object, so `indices` cannot single out some of them.")


def _infos(info: dict[str, Array]) -> list[dict[str, Any]]:
    pairs = zip(info["score"].tolist(), info["course"].tolist(), strict=True)
    return [{"score": score, "course": course} for score, course in pairs]
