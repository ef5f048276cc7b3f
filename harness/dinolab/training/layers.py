"""Reads presets, settings files and options as layers of settings, from the lowest to the highest."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Literal, NamedTuple

from dinolab import assets, files, policy, user_code
from dinolab.errors import BadInput, suggest
from dinolab.nn.baselines import BASELINES
from dinolab.settings import Table, merged, without_aliases
from dinolab.training import learners

_MOST_BASES = 20


class Layer(NamedTuple):
    table: Table
    # `call` is what the user gave in this very command. A `config` is a file that dinolab wrote.
    # A `derived` layer follows from the others.
    kind: Literal["preset", "file", "config", "ini", "call", "derived"]
    path: Path | None = None

    def get(self, key: str) -> Any:
        """The value of a dotted key, or None."""
        value: Any = self.table
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else None
        return value


def nested(key: str, value: Any) -> Table:
    """A table that sets one dotted key."""
    for part in reversed(key.split(".")):
        value = {part: value}
    return value


def from_dotted(keys: Mapping[str, Any]) -> Table:
    return with_one_name(reduce(merged, (nested(key, value) for key, value in keys.items()), {}))


def flat(stack: Sequence[Layer]) -> Table:
    return reduce(merged, (layer.table for layer in stack), {})


def height(stack: Sequence[Layer], key: str) -> int:
    """The place of the highest layer that sets a key, or -1."""
    return max((place for place, layer in enumerate(stack) if layer.get(key) is not None), default=-1)


def top(stack: Sequence[Layer], key: str) -> Any:
    return stack[place].get(key) if (place := height(stack, key)) >= 0 else None


def inline(value: Any) -> str:
    """A value as TOML, on one line."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={inline(each)}" for key, each in value.items()) + "}"
    return (
        "[" + ",".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
    )


def presets() -> dict[str, Path]:
    return assets.named_files(assets.EXPERIMENTS, ".toml")


def with_one_name(table: Table) -> Table:
    return table | {"game": without_aliases(table["game"])} if "game" in table else table


def _beside(folder: Path, name: object) -> Path:
    # Unlike Path.expanduser, this leaves `~notes.toml` alone.
    return folder / os.path.expanduser(str(name))  # noqa: PTH111


def _anchored(table: Table, folder: Path, kind: str) -> Table:
    """The table with absolute paths, so that a run's config.toml means the same from anywhere."""

    def file(name: Any) -> Any:
        if isinstance(name, list | tuple):
            return [file(each) for each in name]
        if not isinstance(name, str | os.PathLike) or not name:
            return name
        path = _beside(folder, name)
        # Up to version 0.2, config.toml held paths from the folder that its run was started in.
        return str((_beside(Path(), name) if kind == "config" and not path.exists() else path).resolve())

    def policy_name(name: Any) -> Any:
        if not isinstance(name, str):
            return file(name)
        if name.startswith("<"):
            return name
        # A word that names nothing is left for `policy.find` to suggest an agent.
        unknown = name.isidentifier() and not _beside(folder, name).exists() and not Path(name).exists()
        return name if name in BASELINES or name in policy.pretrained() or unknown else file(name)

    def learner(name: Any) -> Any:
        return file(name) if isinstance(name, str) and user_code.is_reference(name) else name

    def apply(keys: Table, **rules: Callable[[Any], Any]) -> Table:
        return {key: rules[key](value) if key in rules else value for key, value in keys.items()}

    def imitation(keys: Any) -> Any:
        return apply(keys, files=file, teacher=policy_name) if isinstance(keys, dict) else keys

    return apply(table, learner=learner, start_from=policy_name, imitation=imitation)


def of_table(layer: Layer) -> list[Layer]:
    """The layer with its paths settled, above the neat-python file that it names, if it names one."""
    folder = layer.path.parent if layer.path else Path()
    table = _anchored(with_one_name(layer.table), folder, layer.kind)
    if (ini := layer.get("neat.config")) is None:
        return [layer._replace(table=table)]
    table["neat"] = {key: value for key, value in table["neat"].items() if key != "config"}
    return [Layer({}, "ini", _beside(folder, ini)), layer._replace(table=table)]


def read(name: str, parent: Path | None = None, depth: int = 0) -> list[Layer]:
    """A preset, file or learner with all that it builds on. `a+b` lays b over a. `parent` is the file that names it."""
    if depth > _MOST_BASES:
        raise BadInput(f"{name} builds on itself through `base`.")
    folder = parent.parent if parent else Path()
    path = presets().get(name) or _beside(folder, name)
    script, symbol = user_code.split(name) if user_code.is_reference(name) else (None, "")
    if "+" in name and ("+" in symbol or not (folder / script if script else path).is_file()):
        under, over = name.rsplit("+", 1)
        return read(under, parent, depth + 1) + read(over, parent, depth + 1)
    if script or (not path.is_file() and name in learners.installed()):
        return of_table(Layer({"learner": name}, "file" if parent else "call", parent))
    if not path.is_file():
        if path.suffix:
            raise BadInput(f"There is no file {path}. `dinolab list` shows the presets.")
        raise BadInput(f"There is no preset {name!r}. {suggest(name, [*presets(), *learners.installed()])}")
    if path.suffix.lower() != ".toml":
        return [Layer({}, "ini", path)]
    if not (table := files.read_toml(path)):
        raise BadInput(f"{path} has no settings in it.")
    base = table.pop("base", None)
    layer = Layer(table, "preset" if name in presets() else "config" if "name" in table else "file", path)
    return (read(str(base), path, depth + 1) if base else []) + of_table(layer)
