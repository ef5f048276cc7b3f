"""The page driver: networks travel to the page as data, and whole episodes come back as outcomes."""

import itertools
from collections.abc import Callable, Sequence

from dinolab.arena import Outcomes
from dinolab.browser.transport.protocol import decode_outcomes, request
from dinolab.browser.workers.worker import Worker
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings

_tickets = itertools.count()


def play(
    game: GameSettings,
    networks: Sequence[Network],
    courses: Sequence[int],
    cap: int,
    weights: int,
    worker: Worker,
    wanted: Callable[[], bool],
) -> Outcomes | None:
    """`weights` is the size of the largest network."""
    ticket = next(_tickets)
    message = request(
        "play", ticket=ticket, game=game.model_dump(), networks=networks, courses=courses, cap=cap, weights=weights
    )
    while wanted():
        numbers = worker.play(message, ticket, len(networks) * len(courses), cap)
        if numbers is not None:
            # The page lists outcomes course by course; we keep a row for each network.
            return decode_outcomes(numbers).reshape(-1, len(networks)).T
        message = request("play_on")
    return None
