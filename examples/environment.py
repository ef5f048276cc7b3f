import gymnasium

import dinolab  # noqa: F401 (registers DinoLab-v0)

with gymnasium.make("DinoLab-v0", cap=1000) as env:
    observation, info = env.reset(seed=0)
    terminated = truncated = False
    while not (terminated or truncated):
        speed, _, _, left, right, _, bottom, *_ = observation
        action = 2 if bottom > 0.2 else 1 if left + right < 0.2 + 0.9 * speed else 0
        observation, reward, terminated, truncated, info = env.step(action)
print("score", info["score"])
