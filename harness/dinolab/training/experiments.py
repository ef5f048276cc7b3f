"""Turns presets, settings files and `--set` options into a checked experiment."""

import tomllib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import tomli_w

from dinolab import user_code
from dinolab.errors import BadInput, suggest
from dinolab.files import read_toml as read_toml
from dinolab.settings import Experiment, checked, is_code
from dinolab.settings import Table as Table
from dinolab.settings import merged as merged
from dinolab.system import shell
from dinolab.training import layers, learners, resolving
from dinolab.training.layers import Layer, flat, inline, top
from dinolab.training.layers import presets as presets

_DEFAULT_LEARNER = "neat.generational"


def _value(text: str) -> Any:
    """As TOML, or else as plain text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text


def _assignment(option: str, assignment: str, form: str) -> tuple[str, str]:
    key, equals, text = (part.strip() for part in assignment.partition("="))
    if not equals or not key:
        raise BadInput(f"{option} {assignment!r} should be {form}.")
    return key, text


def parse_changes(assignments: Sequence[str]) -> Table:
    """`--set` options as a table."""
    table: Table = {}
    for assignment in assignments:
        key, text = _assignment("--set", assignment, "key=value, as in --set game.timing=exact")
        table = merged(table, layers.nested(key, _value(text)))
    return layers.with_one_name(table)


def parse_sweeps(assignments: Sequence[str]) -> dict[str, list[Any]]:
    """`--sweep` options, as the values of each dotted key."""
    sweeps: dict[str, list[Any]] = {}
    for assignment in assignments:
        key, text = _assignment("--sweep", assignment, "key=A,B,C, as in --sweep neat.pop_size=50,150")
        if key in sweeps:
            raise BadInput(f"{key} is swept twice. Give all its values at once.")
        values = _value(f"[{text}]")
        sweeps[key] = values if isinstance(values, list) else [_value(each.strip()) for each in text.split(",")]
    return sweeps


def _find(learner: object) -> learners.Found:
    if found := learners.find(learner):
        return found
    known = {table["learner"] for table in map(read_toml, presets().values()) if "learner" in table}
    raise BadInput(f"There is no learner {learner!r}. {suggest(str(learner), [*known, *learners.installed()])}")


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
    return f"{program} " + shell.join(["resume", str(run), *["--learner", learner] * learners.is_own(learner)])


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
    resolving.refuse_unnamed_code(stack)
    found = _find(top(stack, "learner") or _DEFAULT_LEARNER)
    lowest = resolving.beneath(resolving.defaults(found), stack)
    named, stack = resolving.named_players(lowest + stack)
    given = named.get("start_from", top(stack, "start_from"))
    if start := None if given is None else learners.starting_policy(given):
        stack = resolving.with_starting_policy(found, start, lowest, stack)
    stack, inis = resolving.with_inis(found, stack)
    if "imitation" in found.settings.model_fields:
        stack = resolving.with_one_source(stack, name)
    identity = {"name": (changes or {}).get("name", name), "learner": found.name}
    experiment = _checked(found, flat(stack) | identity, name)
    experiment._named = named
    resolving.refuse_unused(experiment, stack)
    if start:
        resolving.require_same_view(experiment, start)
    for ini in inis:
        ini.announce(experiment)
    return experiment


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


def command(experiment: Experiment, config: Path) -> str:
    """A command that trains the same again: from a preset where it began as one, or else from its config file."""
    learner = experiment.learner
    if _is_from_python(learner):
        return f"dinolab.train({str(config)!r}, settings={{'learner': {learner.rpartition(':')[2]}}})"
    table = to_table(experiment)
    code = {key: name for key in resolving.PLAYER_KEYS if is_code(name := Layer(table, "config").get(key))}
    from_file = ["dinolab", "train", str(config)]
    for key, name in (code | ({"learner": learner} if learners.is_own(learner) else {})).items():
        from_file += ["--set", f"{key}={name}"]
    if learners.is_own(learner) or not set(experiment.name.split("+")) <= presets().keys():
        return shell.join(from_file)
    found = _find(learner)
    preset = flat(resolving.defaults(found) + layers.read(experiment.name))
    preset |= {"name": experiment.name, "seed": experiment.seed}
    words = ["dinolab", "train", experiment.name, "--seed", str(experiment.seed)]
    for key in differences(to_table(_checked(found, preset, experiment.name)), table):
        value = Layer(table, "config").get(key)
        if value is None or key in experiment.unused() or key == "start_from" or not shell.can_quote(inline(value)):
            return shell.join(from_file)
        words += ["--set", f"{key}={inline(value)}"]
    return shell.join(words)
