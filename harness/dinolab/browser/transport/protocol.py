"""The messages of open games, as js_patches/games.js reads and writes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from dinolab.arena import OUTCOME, Outcomes, View
from dinolab.settings import GameSettings

RESTART, WAIT = 3, 4
LEARNER_SLOT, DRIVER_SLOT = 0, 1
FULL_PICTURE = (600, 150)


def request(do: str, **fields: Any) -> str:
    return to_json({"do": do, **fields}).decode()


@dataclass(frozen=True)
class GamesSpec:
    game: GameSettings
    cap: int
    facts: Sequence[str]
    picture: tuple[int, int] | None = None
    scenery: bool = False
    tree_depth: int = 0
    speculation: int = 0
    slot: int = LEARNER_SLOT

    def open_message(self, courses: Sequence[int]) -> str:
        return request(
            "open_games",
            slot=self.slot,
            game=self.game.model_dump(),
            cap=self.cap,
            courses=courses,
            tree_depth=self.tree_depth,
            speculation=self.speculation,
            facts=self.facts,
            picture=self.picture,
            scenery=self.scenery or bool(self.picture),
        )

    def step_message(self, codes: bytes, new_courses: bytes = b"") -> bytes:
        return bytes([self.slot]) + codes + new_courses

    @cached_property
    def _row(self) -> np.dtype[Any]:
        if self.picture:
            return np.dtype((np.uint8, self.picture[::-1]))
        return np.dtype((np.float32, (self.game.inputs,)))

    def decode(self, answers: Sequence[bytes]) -> View:
        """Join the answers of several browsers, in order."""
        facts = len(self.facts)
        tables: list[NDArray[Any]] = []
        observations: list[NDArray[Any]] = []
        for answer in answers:
            count = len(answer) // (8 * facts + self._row.itemsize)
            tables.append(np.ndarray((facts, count), np.float64, answer))
            observations.append(np.ndarray(count, self._row, answer, 8 * facts * count))
        table = tables[0] if len(tables) == 1 else np.concatenate(tables, axis=1)
        joined = observations[0].copy() if len(tables) == 1 else np.concatenate(observations)
        return View(joined, {name: table[row] for row, name in enumerate(self.facts)})


def decode_outcomes(numbers: list[float]) -> Outcomes:
    return np.array(numbers, float).view(OUTCOME)


def shares(count: int, parts: int) -> list[slice]:
    """Split `count` items into at most `parts` runs of nearly equal length."""
    parts = max(1, min(parts, count))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
