"""Turns presets, settings files and `--set` options into a checked experiment."""

import json
import logging
import shlex
import tomllib
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import tomli_w

from dinolab import policy, user_code
from dinolab.errors import BadInput, suggest
from dinolab.settings import Experiment, GameSettings, Section, checked
from dinolab.settings import Table as Table
from dinolab.settings import merged as merged
from dinolab.training import layers, learners
from dinolab.training.layers import Layer
from dinolab.training.layers import presets as presets
from dinolab.training.layers import read_toml as read_toml

if TYPE_CHECKING:
    from dinolab.agents.neat.ini import IniFile

_DEFAULT_LEARNER = "neat.generational"
# A learner with no preset borrows the gate of this one, and its race if it breeds generations.
_LENDER = "neuroevolution"
_log = logging.getLogger("dinolab")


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
    return layers.with_one_name(table)


def _find(learner: object) -> learners.Found:
    if found := learners.find(learner):
        return found
    known = {table["learner"] for table in map(read_toml, presets().values()) if "learner" in table}
    raise BadInput(f"There is no learner {learner!r}. {suggest(str(learner), [*known, *learners.installed()])}")


def learner_module(name: object) -> Any:
    found = _find(name)
    return SimpleNamespace(Settings=found.settings, Learner=found.learner)


def _checked(found: learners.Found, table: Table, source: str) -> Experiment:
    experiment = checked(found.settings, table, source)
    experiment._learner_class = found.learner
    return experiment


def _is_from_python(learner: str) -> bool:
    return ":" in learner and not user_code.is_reference(learner)


def resume_command(learner: str, run: Path, program: str = "dinolab") -> str:
    """How to go on with a run. A learner from outside dinolab has to be named again."""
    if _is_from_python(learner):
        return f"dinolab.resume({str(run)!r}, learner={learner.rpartition(':')[2]})"
    return f"{program} " + shlex.join(["resume", str(run), *["--learner", learner] * learners.is_own(learner)])


def build(table: Table, source: str, learner: object = None) -> Experiment:
    """The experiment that a run stored in the file `source`. `learner` is the name or class that the user gave now."""
    stored = table.get("learner")
    if learner is None:
        if learners.is_own(stored):
            raise BadInput(
                f"This run's learner is not part of dinolab, and code runs only when you name it. If you trust it: "
                f"{resume_command(str(stored), Path(source).parent)}"
            )
        return _checked(_find(stored), table, source)
    found = _find(learner)
    # Its file may have moved, or been imported another way.
    if found.name.rpartition(":")[2] != str(stored).rpartition(":")[2]:
        raise BadInput(f"{source} is of a run of the learner {stored}, not of {found.name}.")
    return _checked(found, table, source)


def load(name: str | type, changes: Table | None = None) -> Experiment:
    """`name` is a preset, a file or a learner, or several with `+` between them. A learner may also be a class."""
    stack = layers.read(name) if isinstance(name, str) else [Layer({"learner": name}, "call")]
    stack += layers.of_table(Layer(changes or {}, "call"))
    name = name if isinstance(name, str) else name.__name__
    _refuse_unnamed_code(stack)
    found = _find(_top(stack, "learner") or _DEFAULT_LEARNER)
    stack = _with_starting_policy(found, _defaults(found), stack)
    stack, inis = _with_inis(found, stack)
    if "imitation" in found.settings.model_fields:
        stack = _with_one_source(stack, name)
    experiment = _checked(
        found, _flat(stack) | {"name": (changes or {}).get("name", name), "learner": found.name}, name
    )
    _refuse_unused(experiment, stack)
    _require_same_view(experiment)
    unused = [key.removeprefix("neat.") for key in experiment.unused() if key.startswith("neat.")]
    for ini in inis:
        ini.announce(experiment.value("neat"), experiment.game.inputs, unused)
    return experiment


def _flat(stack: Sequence[Layer]) -> Table:
    return reduce(merged, (layer.table for layer in stack), {})


def _height(stack: Sequence[Layer], key: str) -> int:
    """The place of the highest layer that sets a key, or -1."""
    return max((place for place, layer in enumerate(stack) if layer.get(key) is not None), default=-1)


def _top(stack: Sequence[Layer], key: str) -> Any:
    return stack[place].get(key) if (place := _height(stack, key)) >= 0 else None


def _refuse_unnamed_code(stack: list[Layer]) -> None:
    for key in ("learner", "imitation.teacher"):
        value, layer = _top(stack, key), stack[_height(stack, key)]
        is_code = learners.is_own(value) if key == "learner" else user_code.is_reference(str(value))
        if is_code and layer.kind != "call":
            raise BadInput(
                f"{layer.path} names code to run, and code runs only when you name it. "
                f"If you trust it, add --set {shlex.quote(f'{key}={value}')}"
            )


def _defaults(found: learners.Found) -> list[Layer]:
    """Whatever the user leaves out."""
    if preset := getattr(found.learner, "preset", None):
        return layers.read(preset)
    fields = found.settings.model_fields
    lent = {key: value for key, value in read_toml(presets()[_LENDER]).items() if key in fields}
    table = {key: value for key, value in lent.items() if fields[key].is_required()}
    # Changing one key of a section must not lose the defaults that the learner gave to the others.
    sections = {key: field.default for key, field in fields.items() if isinstance(field.default, Section)}
    return [Layer(table | {key: each.model_dump(exclude_unset=True) for key, each in sections.items()}, "preset")]


def _with_starting_policy(found: learners.Found, defaults: list[Layer], stack: list[Layer]) -> list[Layer]:
    """The whole stack. A policy to start from brings its shape and view, in place of the learner's defaults."""
    stack = defaults + stack
    if not isinstance(name := _top(stack, "start_from"), str):
        return stack
    if not hasattr(found.learner, "start_from"):
        raise BadInput(f"{found.name} cannot start from a policy: it has no method `start_from(network)`.")
    start = policy.find(name)
    table = found.learner.settings_for(start.network) if hasattr(found.learner, "settings_for") else {}
    view = {"game": start.game.model_dump(include={"observation", "decision_interval"})}
    place = 1 + max(place for place, layer in enumerate(stack) if layer == defaults[-1])
    return [*stack[:place], Layer(merged(view, table), "derived"), *stack[place:]]


def _require_same_view(experiment: Experiment) -> None:
    if experiment.start_from:
        theirs, ours = policy.find(experiment.start_from).game.observation, experiment.game.observation
        if theirs != ours:
            raise BadInput(f"The policy to start from needs game.observation to be {theirs!r}, but it is {ours!r}.")


def _with_inis(found: learners.Found, stack: list[Layer]) -> "tuple[list[Layer], list[IniFile]]":
    """Fill the layers of neat-python files. What neat-python assumes for the keys left out lies under everything."""
    filled, inis = list(stack), []
    for place, layer in reversed(list(enumerate(stack))):
        if layer.kind == "ini" and layer.path:
            from dinolab.agents.neat.ini import IniFile

            inis.append(ini := IniFile(layer.path))
            if "neat" not in found.settings.model_fields:
                raise BadInput(f"{layer.path} is a neat-python file, which the learner {found.name} has no use for.")
            above = _flat(filled[place + 1 :]).get("neat")
            ini.fit(type(found.settings.model_fields["neat"].default), above if isinstance(above, dict) else {})
            filled[place] = layer._replace(table={"neat": ini.keys})
    return [*(Layer({"neat": ini.defaults}, "ini") for ini in reversed(inis)), *filled], inis


def _with_one_source(stack: list[Layer], name: str) -> list[Layer]:
    """Settle whom imitation learns from, so that config.toml says it: the highest layer that names anyone decides."""
    from dinolab.agents.imitation.sources import default_source

    files, teacher = (_height(stack, f"imitation.{key}") for key in ("files", "teacher"))
    chosen: Table
    if _top(stack, "imitation.files") and files >= teacher:
        chosen = {"teacher": None} if files > teacher else {}
    elif teacher >= 0:
        chosen = {"files": []}
    else:
        chosen = default_source(checked(GameSettings, _flat(stack).get("game", {}), name))
    return (
        [*stack, Layer({"imitation": chosen}, "derived")]
        if isinstance(_flat(stack).get("imitation", {}), dict)
        else stack
    )


def _refuse_unused(experiment: Experiment, stack: list[Layer]) -> None:
    """A key that the user set must have an effect, unless a higher layer has since switched it off."""
    for key, cause in experiment.unused().items():
        layer = stack[place := _height(stack, key)]
        if place < 0 or layer.kind in ("preset", "ini", "derived") or experiment.value(key) is None:
            continue
        # A file may list every key, as config.toml does.
        if layer.kind != "call" and experiment.has_default(key):
            continue
        problem = f"{key} has no effect while {cause} is {inline(experiment.value(cause))}."
        if layer.kind != "config" and not any(
            each.get(cause) is not None and each.kind != "derived" for each in stack[place + 1 :]
        ):
            raise BadInput(f"{layer.path or experiment.name}: {problem} Change that, or leave {key} out.")
        _log.warning("%s", problem)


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


def inline(value: Any) -> str:
    """A value as TOML, on one line."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}={inline(each)}" for key, each in value.items()) + "}"
    return (
        "[" + ",".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value, ensure_ascii=False)
    )


def command(experiment: Experiment, config: Path) -> str:
    """A command that trains the same again: from a preset where it began as one, or else from its config file."""
    learner = experiment.learner
    if _is_from_python(learner):
        return f"dinolab.train({str(config)!r}, settings={{'learner': {learner.rpartition(':')[2]}}})"
    from_file = ["dinolab", "train", str(config), *["--set", f"learner={learner}"] * learners.is_own(learner)]
    if learners.is_own(learner) or not set(experiment.name.split("+")) <= presets().keys():
        return shlex.join(from_file)
    found, table = _find(learner), to_table(experiment)
    preset = _flat(_defaults(found) + layers.read(experiment.name)) | {"name": experiment.name, "seed": experiment.seed}
    words = ["dinolab", "train", experiment.name, "--seed", str(experiment.seed)]
    for key in differences(to_table(_checked(found, preset, experiment.name)), table):
        value = Layer(table, "config").get(key)
        if value is None or key in experiment.unused() or key == "start_from":
            return shlex.join(from_file)
        words += ["--set", f"{key}={inline(value)}"]
    return shlex.join(words)
