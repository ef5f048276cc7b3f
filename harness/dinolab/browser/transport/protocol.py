"""The messages that a page answers. docs/messages.md lists them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from dinolab.arena import OUTCOME, Outcomes, View
from dinolab.settings import GameSettings

# Below this much an answer, a second browser's messages cost more than its work saves.
_ROWS_A_BROWSER = 2048
_PICTURE_BYTES_A_BROWSER = 750_000
_WHOLE_FACTS = frozenset(["state", "score", "hertz"])


def request(do: str, **fields: Any) -> str:
    return to_json({"do": do, **fields}).decode()


def step_message(slot: int, *parts: bytes) -> bytes:
    return b"".join([slot.to_bytes(4, "little"), *parts])


@dataclass(frozen=True)
class GamesSpec:
    """What open games play, and what they report."""

    game: GameSettings
    cap: int
    facts: Sequence[str]
    picture: tuple[int, int] | None = None
    scenery: bool = False
    kind: Literal["plain", "tree", "speculation"] = "plain"
    # Decisions that a tree or a speculation looks ahead.
    depth: int = 0

    def open_message(self, slot: int, in_use: Sequence[int], first: int, courses: Sequence[int]) -> str:
        return request(
            "open_games",
            slot=slot,
            in_use=in_use,
            first=first,
            courses=courses,
            game=self.game.model_dump(),
            cap=self.cap,
            kind=self.kind,
            depth=self.depth,
            facts=self.facts,
            whole=self.cell.kind == "i",
            picture=self.picture,
            scenery=self.scenery or bool(self.picture),
            blank=self.blank,
        )

    @cached_property
    def cell(self) -> np.dtype[Any]:
        """One fact. Whole numbers take half the bytes, which keeps 1,024 games in one of Chrome's 64 KB frames."""
        whole = _WHOLE_FACTS.issuperset(self.facts) and not np.any(np.mod(self.game.hertz or 0, 1))
        return np.dtype(np.int32 if whole else np.float64)

    @cached_property
    def row(self) -> np.dtype[Any]:
        """One observation."""
        if self.picture:
            return np.dtype((np.uint8, self.picture[::-1]))
        return np.dtype((np.float32, (self.game.inputs,)))

    @cached_property
    def blank(self) -> int | None:
        """The byte that fills most of a picture. Answers with pictures are packed to leave it out."""
        return 255 if self.picture else 0 if self.game.observation == "silhouette" else None

    def browsers_for(self, rows: int) -> int:
        picture_bytes = 0 if self.blank is None else rows * self.row.itemsize
        return math.ceil(max(rows / _ROWS_A_BROWSER, picture_bytes / _PICTURE_BYTES_A_BROWSER))

    def _read(self, answer: bytes) -> tuple[NDArray[Any], NDArray[Any]]:
        """The table of facts, and the observations."""
        facts, width = len(self.facts), len(self.facts) * self.cell.itemsize
        if self.blank is None:
            count = len(answer) // (width + self.row.itemsize)
            observations = np.ndarray(count, self.row, answer, width * count).copy()
            return np.ndarray((facts, count), self.cell, answer), observations
        count = int.from_bytes(answer[:4], "little")
        unpacked = _unpack(answer, 4 + width * count, count * self.row.itemsize, self.blank)
        return np.ndarray((facts, count), self.cell, answer, 4), np.ndarray(count, self.row, unpacked)

    def decode(self, answers: Sequence[bytes]) -> View:
        """Join the answers of several browsers, in order."""
        if len(answers) == 1:
            table, observations = self._read(answers[0])
        else:
            tables, parts = zip(*map(self._read, answers), strict=True)
            table, observations = np.concatenate(tables, axis=1), np.concatenate(parts)
        return View(observations, dict(zip(self.facts, table.astype(float, copy=False), strict=False)))


def _unpack(answer: bytes, start: int, size: int, blank: int) -> NDArray[np.uint8]:
    """The reverse of requests/packer.js."""
    flag_bytes = 4 * -(-size // 256)
    sent = np.unpackbits(np.ndarray(flag_bytes, np.uint8, answer, start), bitorder="little").view(bool)
    unpacked = np.full(8 * len(sent), blank, np.uint8)
    unpacked.view(np.uint64)[sent] = np.frombuffer(answer, np.uint64, offset=start + flag_bytes)
    return unpacked


def decode_outcomes(numbers: list[float]) -> Outcomes:
    return np.array(numbers, float).view(OUTCOME)


def shares(count: int, parts: int) -> list[slice]:
    """Split `count` items into at most `parts` runs of nearly equal length."""
    parts = max(1, min(parts, count))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]
