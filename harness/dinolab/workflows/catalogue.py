"""What there is to train, replay and set."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from dinolab import policy
from dinolab.nn.baselines import BASELINES
from dinolab.runs.directory import RUNS
from dinolab.settings import Experiment
from dinolab.training import experiments, layers


def catalogue() -> dict[str, Any]:
    return {
        "presets": {name: experiments.read_toml(path)["description"] for name, path in experiments.presets().items()},
        "pretrained": list(policy.pretrained()),
        "baselines": list(BASELINES),
        "runs": sorted(str(config.parent) for config in RUNS.glob("*/config.toml")),
    }


def settings_of(section: BaseModel, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
    """Each setting's dotted name, value and line of help."""
    values = section.model_dump(exclude_none=True)
    for key, field in type(section).model_fields.items():
        if isinstance(value := getattr(section, key), BaseModel):
            yield from settings_of(value, f"{prefix}{key}.")
        else:
            yield prefix + key, values.get(key), field.description or "As in neat-python."


def as_toml(experiment: Experiment) -> str:
    """Every setting with its line of help, as a settings file that trains the same."""
    # `name` marks a file as dinolab's own, in which a key may have a value that has no effect.
    marked = any(not experiment.has_default(key) for key in experiment.unused())
    lines = []
    for key, value, text in settings_of(experiment):
        if value is None:
            lines.append(f"# {key} is unset  # {text}")
        elif key != "name" or marked:
            lines.append(f"{key} = {layers.inline(value)}  # {text}")
    return "\n".join(lines)
