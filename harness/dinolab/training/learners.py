"""Finds the learner that a name stands for, whether built in or a user's own, and starts it."""

import importlib
import inspect
import json
import re
from functools import cache
from importlib import metadata
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from dinolab import courses, policy, user_code
from dinolab.agents.learner import SHOWN_COURSES, Learner, Progress, Saved, Show
from dinolab.arena import Arena
from dinolab.errors import BadInput, DinolabError
from dinolab.nn.formats import Network
from dinolab.settings import Experiment, checked

ENTRY_POINTS = "dinolab.learners"
_STEPPED = "dinolab_stepped"


class Found(NamedTuple):
    # What the setting `learner` holds.
    name: str
    settings: type[Experiment]
    learner: Any


def installed() -> dict[str, metadata.EntryPoint]:
    return {entry.name: entry for entry in metadata.entry_points(group=ENTRY_POINTS)}


@cache
def _module(name: str) -> ModuleType | None:
    if not re.fullmatch(r"[a-z_]\w*(\.[a-z_]\w*)*", name, re.ASCII):
        return None
    try:
        module = importlib.import_module(f"dinolab.agents.{name}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("dinolab.agents."):
            raise
        return None
    return module if hasattr(module, "Settings") and hasattr(module, "Learner") else None


def is_built_in(name: object) -> bool:
    return isinstance(name, str) and _module(name) is not None


def is_own(name: object) -> bool:
    """Whether a name stands for code outside dinolab. Asking runs none of it."""
    if not isinstance(name, str):
        return isinstance(name, type | ModuleType)
    return not is_built_in(name) and (":" in name or user_code.is_reference(name) or name in installed())


def find(given: Any) -> Found | None:
    """The learner that a name or a class stands for. This runs a user's code, so the user must have named it."""
    if isinstance(given, type | ModuleType):
        name, code = f"{getattr(given, '__module__', 'module')}:{given.__name__}", given
    elif module := _module(name := str(given)):
        code = module
    elif user_code.is_reference(name):
        code = user_code.load(name)
    elif entry := installed().get(name):
        code = entry.load()
    else:
        return None
    learner = getattr(code, "Learner", None) if isinstance(code, ModuleType) else code
    if not isinstance(learner, type) or not all(hasattr(learner, method) for method in ("step", "save")):
        raise BadInput(f"{name} is not a learner: that is a class with the methods `step` and `save`.")
    try:
        inspect.signature(learner).bind("settings", "arena", "saved")
    except TypeError:
        raise BadInput(f"{name} should be built as {learner.__name__}(settings, arena, saved).") from None
    settings = getattr(code, "Settings", Experiment)
    if not (isinstance(settings, type) and issubclass(settings, Experiment)):
        raise BadInput(f"The `Settings` of {name} should be a subclass of dinolab.settings.Experiment.")
    return Found(name, settings, learner)


def starting_policy(given: Any) -> policy.Policy:
    if isinstance(given, str) and not user_code.is_reference(given):
        return policy.find(given)
    if not isinstance(found := user_code.load(given) if isinstance(given, str) else given, policy.Policy):
        raise BadInput("start_from should be a policy, or the name or path of one. An agent in Python has no network.")
    return found


def create(experiment: Experiment, arena: Arena, saved: Saved | None = None) -> Learner:
    """The experiment's learner: as it was saved, or else at the start of a run."""
    kind = experiment._learner_class
    whole = is_built_in(experiment.learner) and hasattr(kind, "show") and hasattr(kind, "step_name")
    learner = kind(experiment, arena, saved) if whole else _CheckedLearner(experiment, arena, saved)
    if experiment.start_from and saved is None:
        learner.start_from(starting_policy(experiment.player("start_from")).network)
    return learner


class _CheckedLearner:
    """Checks what a user's learner returns before a run's files take it, and supplies what it may leave out."""

    def __init__(self, experiment: Experiment, arena: Arena, saved: Saved | None) -> None:
        own = saved and {key: value for key, value in saved.items() if key != _STEPPED}
        self._learner = experiment._learner_class(experiment, arena, own)
        self._experiment = experiment
        self._stepped = bool(saved and saved.get(_STEPPED))
        self._best: list[Network] = []
        self.step_name: str = getattr(self._learner, "step_name", "step")

    def start_from(self, network: Network) -> None:
        self._learner.start_from(network)

    def _fault(self, method: str, problem: str) -> DinolabError:
        return DinolabError(f"{type(self._learner).__name__}.{method}() {problem}")

    def _plain(self, value: Any, method: str) -> Any:
        """As JSON gives it back, with numpy's values as Python's."""

        def convert(other: Any) -> Any:
            if isinstance(other, np.generic | np.ndarray):
                return other.tolist()
            raise self._fault(method, f"returned a {type(other).__name__}. Use JSON data and numpy arrays only.")

        return json.loads(json.dumps(value, default=convert))

    def step(self) -> Progress:
        progress = self._learner.step()
        if not isinstance(progress, Progress):
            raise self._fault("step", "should return a dinolab.agents.learner.Progress.")
        frames, metrics, best, candidate = self._plain(progress, "step")
        if not isinstance(metrics, dict) or not all(_is_finite(metrics.get(key)) for key in ("best", "mean")):
            raise self._fault("step", "should have the scores `best` and `mean` among its metrics.")
        if not _is_finite(frames) or frames < 0:
            raise self._fault("step", f"should return the number of frames played, not {frames!r}.")
        whose = f"The network from {type(self._learner).__name__}.step()"
        self._best = [checked(policy.Policy, {"game": self._experiment.game, "network": best}, whose).network]
        # The first best always meets the gate, so that every run has a champion.
        candidate, self._stepped = bool(candidate) or not self._stepped, True
        return Progress(int(frames), metrics, self._best[0], candidate)

    def show(self) -> Show:
        if hasattr(self._learner, "show"):
            return self._learner.show()
        return Show(self._best, courses.training(self._experiment.seed, SHOWN_COURSES))

    def save(self) -> Saved:
        saved = self._learner.save()
        if not isinstance(saved, dict):
            raise self._fault("save", "should return a dict.")
        arrays = {key: each for key, each in saved.items() if isinstance(each, np.ndarray) and each.dtype != object}
        plain = self._plain({key: each for key, each in saved.items() if key not in arrays}, "save")
        return plain | arrays | {_STEPPED: self._stepped}


def _is_finite(value: object) -> bool:
    return isinstance(value, int | float) and bool(np.isfinite(value))
