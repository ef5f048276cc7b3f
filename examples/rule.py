"""An agent is a function from what the dino sees to an action: 0 idle, 1 jump or 2 duck."""

import dinolab


def rule(observation):
    speed, _, _, left, right, _, bottom, *_ = observation
    return 2 if bottom > 0.2 else 1 if left + right < 0.2 + 0.9 * speed else 0


if __name__ == "__main__":
    print("mean score", dinolab.evaluate(rule, courses=10, cap=1000).mean)
    print("on chrome://dino", dinolab.play(rule, seconds=8).score)
