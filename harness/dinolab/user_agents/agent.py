"""A user's function, class or model, with what it sees."""

import inspect
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.constants import DUCK, IDLE, JUMP, LEARNT_ON
from dinolab.errors import BadInput
from dinolab.settings import GameSettings, checked, without_aliases
from dinolab.user_agents.frame_stack import FrameStack
from dinolab.user_agents.settings import AgentSettings

Array = NDArray[Any]
Decide = Callable[[Array], Any]

_ACTIONS: dict[Any, int] = {action: action for action in (IDLE, JUMP, DUCK)}


class Agent:
    """A user's agent together with what it sees, as in `Agent(model, observation="rich", frame_skip=3)`.

    `agent` is one of:

    - a function from one observation to an action. Its episodes are played one after another, so it may keep state;
      if it has a `reset` method, that is called before each.
    - a class of such functions. Each episode gets an instance, and many are played side by side.
    - an object with Stable-Baselines3's `predict`, which is called on batches of observations.

    The keywords are those of `DinoLab-v0` that describe the game and the observation. A model that was trained on
    `DinoLab-v0` brings its own.
    """

    # It was not trained by us, so no game is on record.
    fingerprint = None

    def __init__(self, agent: Any, name: str | None = None, **game: Any) -> None:
        game = without_aliases(game)
        if isinstance(agent, Agent):
            agent, name, game = agent.source, name or agent.name, agent.settings.model_dump(exclude_unset=True) | game
        if not callable(agent) and not hasattr(agent, "predict"):
            raise BadInput(
                f"{name or repr(agent)[:60]} is not an agent. Give a policy, a function from an observation to an "
                "action, a class of such, or an object with `predict`."
            )
        self.source: Any = agent
        self.name: str = name or getattr(agent, "__name__", type(agent).__name__).strip("<>")
        learnt = getattr(getattr(agent, "observation_space", None), LEARNT_ON, {})
        self.settings = checked(AgentSettings, learnt | game, self.name)
        self.game: GameSettings = self.settings.game
        if learnt and len(self.settings.shape) == 1 and getattr(agent, "env", True) is None:
            from dinolab.nn.converters.models import require_plain_observations

            require_plain_observations(agent)

    def __repr__(self) -> str:
        keys = "".join(f", {key}={value!r}" for key, value in self.settings.model_dump(exclude_unset=True).items())
        return f"Agent({self.name}{keys})"

    @property
    def is_class(self) -> bool:
        return inspect.isclass(self.source)

    @property
    def is_batched(self) -> bool:
        return not self.is_class and hasattr(self.source, "predict")

    def new_episode(self) -> Decide:
        """A function that decides one episode, from its first observation on."""
        player = self.source() if self.is_class else self.source
        if hasattr(player, "predict"):
            predictor = Predictor(player)
            player = lambda observation: predictor(observation[None]).item()  # noqa: E731
        elif not callable(player):
            raise BadInput(f"An instance of {self.name} needs a `__call__(observation)` method, or `predict`.")
        elif not self.is_class and hasattr(player, "reset"):
            player.reset()
        return _stacking(player, self.settings.frame_stack) if self.settings.frame_stack else player


def _stacking(decide: Decide, depth: int) -> Decide:
    stack: FrameStack | None = None

    def stacked(observation: Array) -> Any:
        nonlocal stack
        stack = stack or FrameStack(depth, observation[None])
        return decide(stack.push(observation[None])[0])

    return stacked


class Predictor:
    """Calls `predict` on the batches of one set of episodes, with whichever of the usual keywords it takes."""

    def __init__(self, model: Any) -> None:
        self._predict = model.predict
        self._takes = inspect.signature(model.predict).parameters.keys()
        self._normalizer = getattr(model, "get_vec_normalize_env", lambda: None)()
        self._first = True
        self.state: Any = None

    def __call__(self, observations: Array) -> Array:
        if self._normalizer:
            observations = self._normalizer.normalize_obs(observations)
        usual = {"deterministic": True, "state": self.state, "episode_start": np.full(len(observations), self._first)}
        actions = self._predict(observations, **{key: usual[key] for key in usual.keys() & self._takes})
        self._first = False
        if isinstance(actions, tuple):
            actions, self.state = actions
        actions = np.asarray(actions)
        if actions.size != len(observations):
            batch = len(observations)
            raise BadInput(f"`predict` should give an action for each of {batch} observations, not {actions.shape}.")
        return actions.reshape(-1)


def as_action(value: Any, where: str) -> int:
    try:
        return _ACTIONS[value if isinstance(value, np.generic | float) else operator.index(value)]
    except (TypeError, KeyError):
        raise BadInput(
            f"The agent returned {repr(value)[:80]} {where}. An action is 0 (idle), 1 (jump) or 2 (duck)."
        ) from None


def note_place(error: Exception, where: str) -> None:
    """Say where in the game the user's code raised. The exception stays their own."""
    if not isinstance(error, BadInput):
        error.add_note(f"The agent raised this {where}.")
