"""Reads runs for a report, and groups those that are seeds of one experiment."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from dinolab import files
from dinolab.errors import BadInput, counted
from dinolab.policy import Policy
from dinolab.runs.directory import RunDirectory
from dinolab.settings import dotted

# Runs that differ only in these are one experiment.
_INCIDENTAL = ("seed", "description", "driver", "checkpoint_seconds")
_MOST_DIFFERENCES = 3
_LONGEST_VALUE = 24


class Run(NamedTuple):
    name: str
    # By dotted key, as `--set` takes them.
    settings: dict[str, Any]
    metrics: list[dict[str, Any]]
    champion: Policy
    summary: dict[str, Any] | None

    @classmethod
    def read(cls, run: RunDirectory) -> "Run":
        if not (metrics := run.read_metrics()):
            raise BadInput(f"{run.path} has not finished a step, so there is nothing to report.")
        table = files.read_toml(run.config)
        settings = dotted({key: value for key, value in table.items() if key not in _INCIDENTAL})
        return cls(str(run.path), settings, metrics, Policy.load(run.champion), run.read_summary())

    @property
    def generational(self) -> bool:
        return "race.rounds" in self.settings


class Group(NamedTuple):
    name: str
    runs: list[Run]


def _name(runs: list[Run], everyone: Sequence[Run]) -> str:
    """The experiment, with the settings that tell it from others of its name."""
    if len(runs) == 1:
        return runs[0].name
    own = runs[0].settings
    namesakes = [run.settings for run in everyone if run.settings.get("name") == own.get("name")]
    keys = dict.fromkeys(key for other in namesakes for key in own | other if own.get(key) != other.get(key))
    values = {key: json.dumps(own[key], default=str) if key in own else "unset" for key in keys}
    told = [f"{key}={value}" if len(value) <= _LONGEST_VALUE else f"its own {key}" for key, value in values.items()]
    more = ["…"] * (len(told) > _MOST_DIFFERENCES)
    return ", ".join([str(own.get("name")), *told[:_MOST_DIFFERENCES], *more]) + f" ({counted(len(runs), 'run')})"


def groups(runs: Sequence[Run]) -> list[Group]:
    alike: dict[str, list[Run]] = {}
    for run in runs:
        alike.setdefault(json.dumps(run.settings, sort_keys=True, default=str), []).append(run)
    return [Group(_name(seeds, runs), seeds) for seeds in alike.values()]
