"""Describes runners for the viewer."""

from collections.abc import Sequence
from typing import Any

from dinolab.constants import PALETTE
from dinolab.nn.formats import Network
from dinolab.runs.diagram import diagram
from dinolab.settings import GameSettings

_PERSON_COLOUR = "#d6336c"


def flock(game: GameSettings, networks: Sequence[Network]) -> dict[str, Any]:
    runners = [{"network": network, "diagram": diagram(network, game)} for network in networks]
    return {"game": game.model_dump(), "runners": runners}


def racer(game: GameSettings, network: Network, label: str, lane: int) -> dict[str, Any]:
    group = flock(game, [network])
    # A file's name need not be valid UTF-8, and a message to the page must be.
    group["runners"][0] |= {"label": label.encode(errors="replace").decode(), "colour": PALETTE[lane % len(PALETTE)]}
    return group


def person(game: GameSettings) -> dict[str, Any]:
    """People bring their own reaction time."""
    runner = {"network": None, "label": "you", "colour": _PERSON_COLOUR}
    return {"game": game.model_dump() | {"reaction_delay": 0}, "runners": [runner]}
