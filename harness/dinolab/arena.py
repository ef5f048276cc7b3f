"""What a learner may ask of the game. `browser.drivers.arena` provides it; learners know only this."""

import statistics
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from dinolab.constants import OUTCOME_FIELDS
from dinolab.demonstrations import Episode
from dinolab.nn.formats import Network
from dinolab.players import Player
from dinolab.settings import GameSettings

OUTCOME = np.dtype([(name, float) for name in OUTCOME_FIELDS])
Outcomes = NDArray[np.void]


def summarise(outcomes: Outcomes) -> dict[str, Any]:
    """The figures of one player's episodes."""
    scores = outcomes["score"].astype(int).tolist()
    return {
        "scores": scores,
        "mean": statistics.fmean(scores),
        "median": float(statistics.median(scores)),
        "crashes": int(np.count_nonzero(outcomes["obstacle"])),
        "frames": int(outcomes["frames"].sum()),
    }


class View(NamedTuple):
    """Open games as they stand: one row of observations, and one of each fact, for every game."""

    observations: NDArray[Any]
    facts: dict[str, NDArray[np.float64]]


class Birth(NamedTuple):
    """A network that takes over a game, on a new course."""

    game: int
    course: int
    network: Network


class Games(Protocol):
    """Independent games that stay open between steps. The fact `state` is always reported."""

    @property
    def view(self) -> View: ...

    def step(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> View:
        """Play up to the next decision, except that each game in `restarts` starts the next of `courses`."""

    def send(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> None:
        """Begin a step. The browsers play while the caller does something else, up to its `receive`."""

    def receive(self) -> View: ...

    def run(self, births: Sequence[Birth], milliseconds: float) -> View:
        """Let each game's own network play for a stretch of game time."""

    def save(self) -> list[Any]:
        """The state of every game, as JSON data."""

    def restore(self, saved: list[Any]) -> None: ...


class Arena(Protocol):
    game: GameSettings

    def play(
        self,
        networks: Sequence[Network],
        courses: Sequence[int],
        cap: int,
        *,
        game: GameSettings | None = None,
        confirm: bool = False,
    ) -> Outcomes:
        """Play every network on every course. The result has a row for each network.

        `confirm` keeps the work from volunteers. An interrupt is raised from here and nowhere else,
        so a learner that changes its state only after playing can always be checkpointed.
        """

    def demonstrate(self, teacher: Player, course: int, cap: int, milliseconds: float) -> Episode:
        """What a dino of this game sees while a teacher plays one episode, of at most this much game time."""

    def open_games(
        self,
        courses: Sequence[int],
        cap: int,
        facts: Sequence[str],
        *,
        game: GameSettings | None = None,
        self_playing: bool = False,
    ) -> Games:
        """Open a game on each course. `self_playing` games are for `run`, the others for `step`."""
