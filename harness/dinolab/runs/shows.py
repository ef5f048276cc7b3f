"""Describes runners and curves for the viewer."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from dinolab.constants import PALETTE
from dinolab.nn.formats import Network
from dinolab.runs.diagram import diagram
from dinolab.settings import GameSettings

_PERSON_COLOUR = "#d6336c"
_MOST_LETTERS = 18


def flock(game: GameSettings, networks: Sequence[Network]) -> dict[str, Any]:
    runners = [{"network": network, "diagram": diagram(network, game)} for network in networks]
    return {"game": game.model_dump(), "runners": runners}


def racer(game: GameSettings, network: Network, label: str, lane: int | None) -> dict[str, Any]:
    """A racer without a lane runs alone, in the game's own grey."""
    group = flock(game, [network])
    # A file's name need not be valid UTF-8, and a message to the page must be.
    colour = None if lane is None else PALETTE[lane]
    group["runners"][0] |= {"label": label.encode(errors="replace").decode(), "colour": colour}
    return group


def person(game: GameSettings) -> dict[str, Any]:
    """People bring their own reaction time."""
    runner = {"network": None, "label": "you", "colour": _PERSON_COLOUR}
    return {"game": game.model_dump() | {"reaction_delay": 0}, "runners": [runner]}


def short_names(names: Sequence[str]) -> list[str]:
    """Names that fit over a lane and still differ, for racers given as paths or as "RUN #GENERATION"."""
    runs = {name.rpartition(" #")[0] for name in names}
    if len(runs) == 1 and "" not in runs:
        return _numbered([f"generation {name.rpartition(' #')[2]}" for name in names])
    paths = [PurePath(name.removesuffix(".json")) for name in names]
    parts = [path.parent.parts if path.name == "champion" and path.parent.name else path.parts for path in paths]

    def ending(own: tuple[str, ...]) -> str:
        """The fewest last parts that no other racer ends in."""
        shared = (
            size for size in range(1, len(own)) if any(own != each and own[-size:] == each[-size:] for each in parts)
        )
        return "/".join(own[-1 - max(shared, default=0) :])

    return _numbered([_clipped(ending(own) or name) for own, name in zip(parts, names, strict=True)])


def _clipped(name: str) -> str:
    half = _MOST_LETTERS // 2
    return name if len(name) <= _MOST_LETTERS else f"{name[: half - 1]}…{name[-half:]}"


def _numbered(names: list[str]) -> list[str]:
    return [f"{lane}: {name}" for lane, name in enumerate(names, 1)] if len(set(names)) < len(names) else names


def curve(rows: Sequence[dict[str, Any]], most: int = 400) -> list[list[float]]:
    """Points of step, best and mean. A long run is thinned to about `most`, and keeps its newest."""
    kept = [*rows[: -1 : len(rows) // most + 1], *rows[-1:]]
    return [[row["step"], row["best"], row["mean"]] for row in kept]
