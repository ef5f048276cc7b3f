"""Many independent games as a Gymnasium `VectorEnv`."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from dinolab import courses
from dinolab.arena import View
from dinolab.constants import CAPPED, CRASHED, WAIT
from dinolab.envs.core import METADATA, Core, check_options, course_number
from dinolab.errors import BadInput
from dinolab.rewards import REWARDS
from dinolab.user_agents.frame_stack import FrameStack

Array = NDArray[Any]
Step = tuple[Array, Array, Array, Array, dict[str, Any]]


class DinoVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games that each behave as a `DinoEnv`. `reset(seed=n)` plays the courses n, n + 1, ...

    `info` has `score`, `hertz` and `course`. `step` is `send` and then `recv`, and the browsers play in between.
    """

    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **keywords: Any,
    ) -> None:
        self._core = Core(keywords | {"render_mode": render_mode, "num_envs": num_envs}, ["score", "hertz"])
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self._core.metadata
        self.metadata["autoreset_mode"] = self.autoreset_mode
        self.single_observation_space = self._core.observation_space
        self.single_action_space = gymnasium.spaces.Discrete(3)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._courses = np.zeros(num_envs, np.int64)
        self._everyone = np.ones(num_envs, bool)
        self._ended = ~self._everyone
        self._steps = np.zeros(num_envs, np.int64)
        self._stack: FrameStack | None = None
        self._sent = False

    def __getstate__(self) -> dict[str, Any]:
        self._require_received("A copy")
        return vars(self)

    def _require_received(self, what: str) -> None:
        if self._sent:
            raise gymnasium.error.AlreadyPendingCallError(f"{what} has to wait for recv(), after send().", "send")

    def reset(
        self, *, seed: int | list[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        check_options(options, ["reset_mask"])
        if self._sent:
            self.recv()
        if seed is None or isinstance(seed, int | np.integer):
            seed = seed if seed is None else course_number(seed)
            super().reset(seed=seed)
            seed = [None if seed is None else seed + index for index in range(self.num_envs)]
        chosen = np.asarray((options or {}).get("reset_mask", self._everyone))
        if len(seed) != self.num_envs or chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise BadInput(f"A list of seeds, and a boolean reset_mask, should each have {self.num_envs} entries.")
        if self._core.started:
            unseeded = courses.following(self._courses)
        else:
            unseeded, chosen = self.np_random.integers(courses.FIRST_VALIDATION, size=self.num_envs), self._everyone
        numbers = [other if each is None else course_number(each) for each, other in zip(seed, unseeded, strict=True)]
        self._courses = np.where(chosen, numbers, self._courses)
        if not self._core.started:
            self._core.start(self._courses.tolist())
        return self._restart(chosen)

    def _restart(self, chosen: Array) -> tuple[Array, dict[str, Any]]:
        view = self._core.running().step(np.full(self.num_envs, WAIT), chosen, self._courses[chosen])
        self._ended, self._steps[chosen] = self._ended & ~chosen, 0
        if not (depth := self._core.settings.frame_stack):
            return view.observations, self._info(view)
        self._stack = self._stack or FrameStack(depth, view.observations)
        return self._stack.restart(view.observations, chosen), self._info(view)

    def _move_on(self, ended: Array) -> Array:
        """The next courses of the games that have ended."""
        places = ended.nonzero()[0]
        if not len(places):
            return places
        self._courses[places] = numbers = courses.following(self._courses[places])
        return numbers

    def step(self, actions: Array) -> Step:
        self.send(actions)
        return self.recv()

    def send(self, actions: Array) -> None:
        """Begin a step, and return at once."""
        games = self._core.running()
        self._require_received("The next step")
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu" or actions.astype(np.uint64).max() > 2:
            raise BadInput(
                f"Actions are {self.num_envs} whole numbers: 0 (idle), 1 (jump) or 2 (duck). Got {actions!r}."
            )
        if self.autoreset_mode is AutoresetMode.DISABLED and self._ended.any():
            raise gymnasium.error.ResetNeeded('A game has ended. Call reset(options={"reset_mask": ...}) first.')
        games.send(actions, self._ended, self._move_on(self._ended))
        self._sent = True

    def recv(self) -> Step:
        """Wait for the step that was sent, and return what `step` does."""
        games = self._core.running()
        if not self._sent:
            raise gymnasium.error.NoAsyncCallError("Call send(actions) before recv().", "send")
        before, ended, own, self._sent = games.view.facts, self._ended, self._core.settings, False
        view = games.receive()
        rewards = REWARDS[own.reward].of(before, view.facts)
        rewards[ended] = 0
        terminated, truncated = view.facts["state"] == CRASHED, view.facts["state"] == CAPPED
        if own.max_episode_steps:
            self._steps = (self._steps + 1) * ~ended
            truncated |= self._steps >= own.max_episode_steps
        observations, info = view.observations, self._info(view)
        if self._stack:
            observations = self._stack.push(observations, ended)
        self._ended = ended = terminated | truncated
        if self.autoreset_mode is AutoresetMode.SAME_STEP and ended.any():
            final = np.full(self.num_envs, None, object)
            for place in ended.nonzero()[0]:
                final[place] = observations[place]
            last = {key: value & ended if key.startswith("_") else value for key, value in info.items()}
            self._move_on(ended)
            observations, info = self._restart(ended)
            info |= {"final_obs": final, "_final_obs": ended, "final_info": last, "_final_info": ended}
        return observations, rewards, terminated, truncated, info

    def _info(self, view: View) -> dict[str, Any]:
        if self.render_mode:
            self._core.present()
        facts, everyone = view.facts, self._everyone.copy()
        info = {
            "score": facts["score"].astype(np.int64),
            "hertz": facts["hertz"].copy(),
            "course": self._courses.copy(),
        }
        return info | {"_score": everyone, "_hertz": everyone.copy(), "_course": everyone.copy()}

    def render(self) -> Any:
        self._require_received("render()")
        return tuple(self._core.pictures()) if self.render_mode == "rgb_array" else None

    def close_extras(self, **_: Any) -> None:
        self._core.close()
