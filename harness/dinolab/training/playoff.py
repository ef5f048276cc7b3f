"""Chooses the champion of a run that stops unsolved.

The gate meets only some steps' bests, and ranks those that fail it on a handful of courses. So its favourite
plays the last step's best on many more.
"""

import time
from collections.abc import Callable
from contextlib import suppress

from dinolab import courses
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.policy import Policy
from dinolab.settings import Trial

Playoff = Callable[[BrowserArena, Policy, Policy], Policy]

_WHOLE = Trial(courses=100, cap=30_000)
_SHORTEST = Trial(courses=8, cap=1000)
_LONGER = (Trial(courses=24, cap=5000), _WHOLE)
_HURRIED_SECONDS = 1.5


def whole(arena: BrowserArena, holder: Policy, challenger: Policy, trial: Trial = _WHOLE) -> Policy:
    """The one with the higher mean on validation courses. A tie goes to the holder."""
    numbers = range(courses.FIRST_VALIDATION, courses.FIRST_VALIDATION + trial.courses)
    outcomes = arena.play([holder.network, challenger.network], numbers, trial.cap, confirm=True)
    held, challenged = outcomes["score"].mean(axis=1)
    return challenger if challenged > held else holder


def hurried(arena: BrowserArena, holder: Policy, challenger: Policy) -> Policy:
    """After an interrupt: the winner of the longest trial that ends in time. The shortest is always played."""
    pool, deadline = arena.pool, time.monotonic() + _HURRIED_SECONDS
    interrupted, pool.interrupted = pool.interrupted, lambda: False
    try:
        winner = whole(arena, holder, challenger, _SHORTEST)
        pool.interrupted = lambda: time.monotonic() > deadline
        with suppress(KeyboardInterrupt):
            for trial in _LONGER:
                winner = whole(arena, holder, challenger, trial)
        return winner
    finally:
        pool.interrupted = interrupted
