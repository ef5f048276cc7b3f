"""PPO from Stable-Baselines3 on many games at once. Needs: pip install stable-baselines3"""

import gymnasium
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import VecEnv, VecMonitor, VecNormalize

import dinolab  # noqa: F401 (registers DinoLab-v0)


class DinoVecEnv(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which restarts a game in the step that ends it."""

    def __init__(self, games, **settings):
        self.env = gymnasium.make_vec("DinoLab-v0", games, autoreset_mode="SameStep", **settings)
        super().__init__(games, self.env.single_observation_space, self.env.single_action_space)

    def reset(self):
        observations, _ = self.env.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, info = self.env.step(self.actions)
        dones = terminated | truncated
        infos = [{} for _ in dones]
        for game in dones.nonzero()[0]:
            infos[game] = {"terminal_observation": info["final_obs"][game], "TimeLimit.truncated": truncated[game]}
        return observations, rewards, dones, infos

    def close(self):
        self.env.close()

    def get_attr(self, name, indices=None):
        return [getattr(self.env, name) for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper, indices=None):
        return [False for _ in self._get_indices(indices)]

    set_attr = env_method = None


# The network is tiny, and more threads would only fight the browser for cores.
torch.set_num_threads(1)
settings = {"observation": "rich", "frame_skip": 4, "cap": 2000}
env = VecNormalize(DinoVecEnv(256, reward="crash", **settings), norm_reward=False)
model = PPO("MlpPolicy", env, n_steps=32, batch_size=1024, n_epochs=4, gamma=0.95, learning_rate=0.002, seed=0)
model.learn(1_000_000)
env.close()

test = VecNormalize(VecMonitor(DinoVecEnv(20, **settings)), training=False, norm_reward=False)
test.obs_rms = env.obs_rms
test.seed(1_000_000_000)
print("mean score on 20 test courses:", evaluate_policy(model, test, 20)[0])
test.close()
