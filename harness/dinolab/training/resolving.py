"""The rules that span layers of settings: what is filled in around the user's, and what is refused."""

import logging
from datetime import date, time
from typing import TYPE_CHECKING, Any

from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.settings import Experiment, GameSettings, Section, Table, checked, is_code, merged
from dinolab.system import shell
from dinolab.training import layers, learners
from dinolab.training.layers import Layer, flat, height, inline, top

if TYPE_CHECKING:
    from dinolab.agents.neat.ini import IniFile

PLAYER_KEYS = ("start_from", "imitation.teacher")
# A learner with no preset borrows the gate of this one, and its race if it breeds generations.
_LENDER = "neuroevolution"
_log = logging.getLogger("dinolab")


def refuse_unnamed_code(stack: list[Layer]) -> None:
    for key in ("learner", *PLAYER_KEYS):
        value, layer = top(stack, key), stack[height(stack, key)]
        if isinstance(value, str) and value.startswith("<"):
            raise BadInput(f"{key} is {value}, which was an object in Python. Give it again, or name a policy.")
        if (learners.is_own(value) if key == "learner" else is_code(value)) and layer.kind != "call":
            raise BadInput(
                f"{layer.path} names code to run, and code runs only when you name it. "
                f"If you trust it, add --set {shell.quote(f'{key}={value}')}"
            )


def named_players(stack: list[Layer]) -> tuple[dict[str, Any], list[Layer]]:
    """The code and objects among the players, and the stack with a name in place of each object."""
    named = {key: top(stack, key) for key in PLAYER_KEYS if is_code(top(stack, key)) or _is_player(top(stack, key))}
    table = stack[-1].table
    for key, player in named.items():
        if not isinstance(player, str):
            name = getattr(player, "name", None) or getattr(player, "__name__", type(player).__name__)
            table = merged(table, layers.nested(key, f"<{str(name).strip('<>')}>"))
    return named, [*stack[:-1], stack[-1]._replace(table=table)]


def _is_player(value: object) -> bool:
    return not isinstance(value, str | int | float | list | dict | date | time | None)


def defaults(found: learners.Found) -> list[Layer]:
    """Whatever the user leaves out."""
    if preset := getattr(found.learner, "preset", None):
        return layers.read(preset)
    fields = found.settings.model_fields
    lent = {key: value for key, value in flat(layers.read(_LENDER)).items() if key in fields}
    table = {key: value for key, value in lent.items() if fields[key].is_required()}
    # Changing one key of a section must not lose the defaults that the learner gave to the others.
    sections = {key: field.default for key, field in fields.items() if isinstance(field.default, Section)}
    return [Layer(table | {key: each.model_dump(exclude_unset=True) for key, each in sections.items()}, "preset")]


def beneath(lowest: list[Layer], stack: list[Layer]) -> list[Layer]:
    """A run's config.toml lists its sections whole, so a key that a preset has gained since must not reach it."""
    whole = {key for layer in stack if layer.kind == "config" for key in layer.table}
    return [
        layer._replace(table={key: each for key, each in layer.table.items() if key not in whole}) for layer in lowest
    ]


def with_starting_policy(found: learners.Found, start: Policy, lowest: list[Layer], stack: list[Layer]) -> list[Layer]:
    """A policy to start from brings its shape and view, in place of the learner's defaults."""
    if not hasattr(found.learner, "start_from"):
        raise BadInput(f"{found.name} cannot start from a policy: it has no method `start_from(network)`.")
    table = found.learner.settings_for(start.network) if hasattr(found.learner, "settings_for") else {}
    view = {"game": start.game.model_dump(include={"observation", "decision_interval"})}
    place = 1 + max(place for place, layer in enumerate(stack) if layer == lowest[-1])
    return [*stack[:place], Layer(merged(view, table), "derived"), *stack[place:]]


def require_same_view(experiment: Experiment, start: Policy) -> None:
    if (theirs := start.game.observation) != (ours := experiment.game.observation):
        raise BadInput(f"The policy to start from needs game.observation to be {theirs!r}, but it is {ours!r}.")


def with_inis(found: learners.Found, stack: list[Layer]) -> "tuple[list[Layer], list[IniFile]]":
    """Fill the layers of neat-python files. What neat-python assumes for the keys left out lies under everything."""
    filled, inis = list(stack), []
    for place, layer in reversed(list(enumerate(stack))):
        if layer.kind == "ini" and layer.path:
            from dinolab.agents.neat.ini import IniFile

            inis.append(ini := IniFile(layer.path))
            if "neat" not in found.settings.model_fields:
                raise BadInput(f"{layer.path} is a neat-python file, which the learner {found.name} has no use for.")
            above = flat(filled[place + 1 :]).get("neat")
            ini.fit(type(found.settings.model_fields["neat"].default), above if isinstance(above, dict) else {})
            filled[place] = layer._replace(table={"neat": ini.keys})
    return [*(Layer({"neat": ini.defaults}, "ini") for ini in reversed(inis)), *filled], inis


def with_one_source(stack: list[Layer], name: str) -> list[Layer]:
    """Settle whom imitation learns from, so that config.toml says it: the highest layer that names anyone decides."""
    from dinolab.agents.imitation.sources import default_source

    if not isinstance(flat(stack).get("imitation", {}), dict):
        return stack
    files, teacher = (height(stack, f"imitation.{key}") for key in ("files", "teacher"))
    chosen: Table
    if top(stack, "imitation.files") and files >= teacher:
        chosen = {"teacher": None} if files > teacher else {}
    elif teacher >= 0:
        chosen = {"files": []}
    else:
        chosen = default_source(checked(GameSettings, flat(stack).get("game", {}), name))
    return [*stack, Layer({"imitation": chosen}, "derived")]


def refuse_unused(experiment: Experiment, stack: list[Layer]) -> None:
    """A key that the user set must have an effect, unless a higher layer has since switched it off."""
    for key, cause in experiment.unused().items():
        layer = stack[place := height(stack, key)]
        if place < 0 or layer.kind in ("preset", "ini", "derived") or experiment.value(key) is None:
            continue
        # A file may list every key, as config.toml does.
        if layer.kind != "call" and experiment.has_default(key):
            continue
        problem = f"{key} has no effect while {cause} is {inline(experiment.value(cause))}."
        switched_off = any(each.get(cause) is not None and each.kind != "derived" for each in stack[place + 1 :])
        if layer.kind != "config" and not switched_off:
            raise BadInput(f"{layer.path or experiment.name}: {problem} Change that, or leave {key} out.")
        _log.warning("%s", problem)
