"""Describes runners for the viewer."""

from collections.abc import Sequence
from typing import Any

from dinolab.nn.formats import Network
from dinolab.runs.diagram import diagram
from dinolab.settings import GameSettings

_PERSON_COLOUR = "#d6336c"
_COLOURS = ["#2f7fd1", "#e07b39", "#2a9670", "#a052b8", "#b8921c", "#1f9db8", "#70757d"]


def flock(game: GameSettings, networks: Sequence[Network]) -> dict[str, Any]:
    runners = [{"network": network, "diagram": diagram(network, game)} for network in networks]
    return {"game": game.model_dump(), "runners": runners}


def racer(game: GameSettings, network: Network, label: str, lane: int) -> dict[str, Any]:
    group = flock(game, [network])
    # A file's name need not be valid UTF-8, and a message to the page must be.
    group["runners"][0] |= {"label": label.encode(errors="replace").decode(), "colour": _COLOURS[lane % len(_COLOURS)]}
    return group


def person(game: GameSettings) -> dict[str, Any]:
    """People bring their own reaction time."""
    runner = {"network": None, "label": "you", "colour": _PERSON_COLOUR}
    return {"game": game.model_dump() | {"reaction_delay": 0}, "runners": [runner]}
