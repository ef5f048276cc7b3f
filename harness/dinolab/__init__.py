"""Train agents on Chrome's real dino game. Importing this package registers `DinoLab-v0` with Gymnasium."""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wrapt

if TYPE_CHECKING:
    from dinolab.api.comparing import compare
    from dinolab.api.neat_evaluator import NeatEvaluator
    from dinolab.api.playing import evaluate, evaluate_all, explain, load, play, replay
    from dinolab.api.training import resume, train
    from dinolab.errors import BadInput, DinolabError
    from dinolab.policy import Policy
    from dinolab.user_agents.agent import Agent

__all__ = [
    "Agent", "BadInput", "DinolabError", "NeatEvaluator", "Policy",
    "compare", "evaluate", "evaluate_all", "explain", "load", "play", "replay", "resume", "train",
]  # fmt: skip

_MODULES = {
    "Agent": "user_agents.agent",
    "BadInput": "errors",
    "DinolabError": "errors",
    "NeatEvaluator": "api.neat_evaluator",
    "Policy": "policy",
    "compare": "api.comparing",
    **dict.fromkeys(["evaluate", "evaluate_all", "explain", "load", "play", "replay"], "api.playing"),
    **dict.fromkeys(["resume", "train"], "api.training"),
}


def __getattr__(name: str) -> Any:
    """Each name is imported at its first use, so that `import dinolab` takes no time."""
    if name == "sb3":
        return import_module("dinolab.sb3")
    if name not in __all__:
        raise AttributeError(f"module 'dinolab' has no attribute {name!r}")
    return getattr(import_module(f"dinolab.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


def _register(gymnasium: ModuleType) -> None:
    gymnasium.register(
        "DinoLab-v0",
        entry_point="dinolab.envs.single:DinoEnv",
        vector_entry_point="dinolab.envs.vector:DinoVectorEnv",
    )


# Waiting for Gymnasium to be imported keeps it, and numpy, out of the command line's start-up.
wrapt.register_post_import_hook(_register, "gymnasium")
