"""What a converted network's inputs and outputs stand for."""

from collections.abc import Sequence

from dinolab.constants import INPUT_NAMES
from dinolab.errors import BadInput, counted
from dinolab.nn.formats import JUMP_KEY, KEYS, OUTPUTS, VALUES
from dinolab.settings import GameSettings, Table, checked

_USUAL_OUTPUTS = {len(names): names for names in (JUMP_KEY, KEYS, VALUES)}


def fitting_game(inputs: int, keywords: Table) -> GameSettings:
    """The game with these settings. Unless they name the observation, the number of inputs does."""
    kinds = {len(names): kind for kind, names in reversed(INPUT_NAMES.items())}
    if inputs not in kinds:
        sizes = ", ".join(f"{size} ({kind!r})" for size, kind in kinds.items())
        raise BadInput(f"The network has {counted(inputs, 'input')}, but an observation has one of {sizes}.")
    game = checked(GameSettings, {"observation": kinds[inputs]} | keywords, "The game's settings")
    if game.inputs != inputs:
        raise BadInput(f"The network has {inputs} inputs, but the observation {game.observation!r} has {game.inputs}.")
    return game


def fitting_outputs(count: int, names: Sequence[str] | None) -> tuple[str, ...]:
    """The names that the user gave, or else the usual ones for so many outputs."""
    if count not in _USUAL_OUTPUTS:
        raise BadInput(f"The network has {count} outputs, but a policy has 1, 2 or 3.")
    if names is None:
        return _USUAL_OUTPUTS[count]
    if tuple(names) not in (possible := [each for each in OUTPUTS if len(each) == count]):
        choices = " or ".join(str(list(each)) for each in possible)
        raise BadInput(f"With {counted(count, 'output')}, `outputs` can be {choices}, not {names!r}.")
    return tuple(names)
