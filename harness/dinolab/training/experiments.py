"""Turns presets, settings files and `--set` options into a checked experiment."""

import copy
import importlib
import json
import re
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

import tomli_w

from dinolab import assets, files
from dinolab.errors import BadInput, suggest
from dinolab.settings import Experiment, GameSettings, checked

Table = dict[str, Any]

_DEFAULT_PRESET = "neat"
_MOST_BASES = 20


def presets() -> dict[str, Path]:
    return assets.named_files(assets.EXPERIMENTS, ".toml")


def read_toml(path: Path) -> Table:
    try:
        return tomllib.loads(files.read_text(path, "settings file", files.MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def merged(base: Table, changes: Table) -> Table:
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def _resolve(name: str, folder: Path, depth: int = 0) -> Table:
    """A preset or file with everything that it builds on. `a+b` lays b over a."""
    if depth > _MOST_BASES:
        raise BadInput(f"{name} builds on itself through `base`.")
    path = presets().get(name) or folder / Path(name).expanduser()
    if not path.is_file():
        if "+" in name:
            under, over = name.rsplit("+", 1)
            return merged(_resolve(under, folder, depth + 1), _resolve(over, folder, depth + 1))
        if path.suffix:
            raise BadInput(f"There is no file {path}. `dinolab list` shows the presets.")
        raise BadInput(f"There is no preset {name!r}. {suggest(name, presets())}")
    if path.suffix.lower() != ".toml":
        return {"neat": {"config": str(path)}}
    if not (table := read_toml(path)):
        raise BadInput(f"{path} has no settings in it.")
    if isinstance(neat := table.get("neat"), dict) and "config" in neat:
        neat["config"] = str(path.parent / str(neat["config"]))
    base = table.pop("base", None)
    return merged(_resolve(str(base), path.parent, depth + 1), table) if base else table


def parse_changes(assignments: Sequence[str]) -> Table:
    """`--set` options as a table. A value is read as TOML, or else as plain text."""
    table: Table = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not key:
            raise BadInput(f"--set {assignment!r} should be key=value, as in --set game.timing=exact.")
        try:
            value = tomllib.loads(f"value = {text}")["value"]
        except tomllib.TOMLDecodeError:
            value = text
        for part in reversed(key.split(".")):
            value = {part: value}
        table = merged(table, value)
    return table


def learner_module(name: object) -> ModuleType:
    if re.fullmatch(r"[a-z_]+(\.[a-z_]+)*", str(name)):
        try:
            module = importlib.import_module(f"dinolab.agents.{name}")
            if hasattr(module, "Settings") and hasattr(module, "Learner"):
                return module
        except ModuleNotFoundError as error:
            if not str(error.name).startswith("dinolab.agents."):
                raise
    known = {table["learner"] for table in map(read_toml, presets().values()) if "learner" in table}
    raise BadInput(f"There is no learner {name!r}. {suggest(str(name), known)}")


def build(table: Table, source: str) -> Experiment:
    return checked(learner_module(table.get("learner")).Settings, table, source)


def load(name: str, changes: Table | None = None) -> Experiment:
    own, changes = _resolve(name, Path()), copy.deepcopy(changes or {})
    # Whatever a file leaves out comes from the preset of its learner.
    learner = changes.get("learner", own.get("learner"))
    table = merged(_resolve(_preset_of(learner), Path()), own) if name not in presets() or not learner else own
    neat_keys = [part["neat"] for part in (own, changes) if isinstance(part.get("neat"), dict)]
    if ini := [keys.pop("config") for keys in neat_keys if "config" in keys]:
        from dinolab.agents.neat.ini import read_ini

        game = checked(GameSettings, merged(table, changes).get("game", {}), name)
        table.get("neat", {}).pop("config", None)
        table = merged(table, {"neat": read_ini(Path(str(ini[-1])), game.inputs)})
    return build(merged(table | {"name": name}, changes), name)


def _preset_of(learner: object) -> str:
    if learner is None:
        return _DEFAULT_PRESET
    learner_module(learner)
    return next(
        (name for name, path in presets().items() if read_toml(path).get("learner") == learner), _DEFAULT_PRESET
    )


def to_table(experiment: Experiment) -> Table:
    return experiment.model_dump(exclude_none=True)


def to_toml(experiment: Experiment) -> str:
    return tomli_w.dumps(to_table(experiment))


def differences(old: Table, new: Table, prefix: str = "") -> Iterator[str]:
    """The dotted names of the keys whose values differ."""
    for key in {**old, **new}:
        if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
            yield from differences(old[key], new[key], f"{prefix}{key}.")
        elif old.get(key) != new.get(key):
            yield prefix + key


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={_inline(each)}" for key, each in value.items()) + "}"
    return (
        "[" + ",".join(map(_inline, value)) + "]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
    )


def command(experiment: Experiment, config: Path) -> str:
    """A command that trains the same again: from a preset where it began as one, or else from its config file."""
    if not set(experiment.name.split("+")) <= presets().keys():
        return shlex.join(["dinolab", "train", str(config)])
    table = to_table(experiment)
    words = ["dinolab", "train", experiment.name, "--seed", str(experiment.seed)]
    for key in differences(to_table(load(experiment.name, {"seed": experiment.seed})), table):
        section, _, name = key.rpartition(".")
        value = (table.get(section, {}) if section else table).get(name)
        if value is None:
            return shlex.join(["dinolab", "train", str(config)])
        words += ["--set", f"{key}={_inline(value)}"]
    return shlex.join(words)
