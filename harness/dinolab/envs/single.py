"""One game as a Gymnasium `Env`."""

import operator
import struct
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from dinolab import courses
from dinolab.arena import View
from dinolab.constants import CAPPED, CRASHED, RESTART
from dinolab.envs.core import METADATA, Core, check_options, course_number
from dinolab.errors import BadInput
from dinolab.rewards import REWARDS
from dinolab.user_agents.frame_stack import FrameStack

Observation = NDArray[Any]
_CODES = {action: bytes([action]) for action in range(3)}


class DinoEnv(gymnasium.Env[Observation, Any]):
    """Chrome's dino game.

    Actions: 0 idle, 1 jump, 2 duck. Each holds its key for `frame_skip` frames.
    Observations: `edges`, `rich`, `motion`, `nearest`, `silhouette` or `pixels`; with `frame_stack`, the last few.
    Reward: by default the score gained, so an episode's return is its score.
    An episode terminates at a crash, and is truncated at the score `cap`.
    `reset(seed=n)` plays course n; later resets without a seed go on to training courses that follow from it.
    A deep or pickled copy goes on exactly as the original would.
    `info` has `score`, `speed`, `dino_y`, `hertz` and `course`.
    """

    metadata = METADATA

    def __init__(self, render_mode: str | None = None, **keywords: Any) -> None:
        if keywords.keys() & {"num_envs", "max_episode_steps"}:
            raise BadInput("`num_envs` goes to gymnasium.make_vec, and `max_episode_steps` to it or to gymnasium.make.")
        self._core = Core(keywords | {"render_mode": render_mode}, ["score", "speed", "dino_y", "hertz"], single=True)
        self.render_mode = render_mode
        self.metadata = self._core.metadata
        self.observation_space = self._core.observation_space
        self.action_space = gymnasium.spaces.Discrete(3)
        self._course: int | None = None
        self._ended = False
        self._stack: FrameStack | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        check_options(options)
        if seed is not None:
            seed = self._course = course_number(seed)
        elif self._course is None:
            self._course = int(self.np_random.integers(courses.FIRST_VALIDATION))
        else:
            self._course = int(courses.following(np.array(self._course)))
        super().reset(seed=seed)
        self._ended = False
        game = self._core.running() if self._core.started else self._core.start([self._course])
        view = game.step_codes(bytes([RESTART]), struct.pack("<d", self._course))
        if depth := self._core.settings.frame_stack:
            self._stack = FrameStack(depth, view.observations)
        return self._answer(view)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game = self._core.running()
        try:
            code = _CODES[operator.index(action)]
        except (TypeError, KeyError):
            raise BadInput(f"An action is 0 (idle), 1 (jump) or 2 (duck), not {action!r}.") from None
        if self._ended:
            raise gymnasium.error.ResetNeeded("The episode has ended. Call reset() before step().")
        before = game.view
        after = game.step_codes(code)
        state = after.facts["state"].item()
        self._ended = bool(state)
        observation, info = self._answer(after)
        reward = REWARDS[self._core.settings.reward].of(before.facts, after.facts).item()
        return observation, reward, state == CRASHED, state == CAPPED, info

    def _answer(self, view: View) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode:
            self._core.present()
        facts = view.facts
        return (self._stack.push(view.observations) if self._stack else view.observations)[0], {
            "score": int(facts["score"].item()),
            "speed": facts["speed"].item(),
            "dino_y": int(facts["dino_y"].item()),
            "hertz": facts["hertz"].item(),
            "course": self._course,
        }

    def render(self) -> Any:
        return self._core.pictures()[0] if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._core.close()
