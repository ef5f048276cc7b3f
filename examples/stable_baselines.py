"""Train PPO with Stable-Baselines3, convert it, and race it against NEAT. Needs: pip install stable-baselines3"""

import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

import dinolab
from dinolab.sb3 import make_vec_env

STEPS = 8_000_000

# The network is tiny: more threads would only fight the browser for cores, and checks would cost more than it does.
torch.set_num_threads(1)
torch.distributions.Distribution.set_default_validate_args(False)

# Only a crash counts, and it follows from the last second or so. The game is at top speed well before the cap.
games = make_vec_env(512, observation="rich", frame_skip=3, reward="crash", cap=2000)
env = VecNormalize(games, gamma=0.96)
model = PPO(
    "MlpPolicy",
    env,
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    learning_rate=lambda remaining: 0.003 * max(remaining, 0),
    n_steps=32,
    batch_size=2048,
    n_epochs=2,
    gamma=0.96,
    gae_lambda=0.85,
    ent_coef=0.02,
    device="cpu",
    seed=1,
    verbose=1,
)
model.learn(STEPS, log_interval=50)
env.close()

dinolab.Policy.from_sb3(model).save("sb3-ppo.json")
result = dinolab.evaluate("sb3-ppo.json", courses=50)
print(f"Mean on 50 test courses: {result.mean:,.0f}, with {result.crashes} crashes before 30,000")
race = dinolab.replay("sb3-ppo.json", "neat", gif="sb3-race.gif")
print("Race, in sb3-race.gif:", dict(zip(race.policies, race.scores, strict=True)))
