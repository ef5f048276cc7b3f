"""Plays users' agents through the python driver, each kind in the fastest way that is right for it."""

import math
from collections.abc import Sequence

import numpy as np

from dinolab.arena import Outcomes
from dinolab.browser.drivers.python_driver import MOST_EPISODES_AT_ONCE, Follower, play_actors
from dinolab.browser.workers.pool import Pool
from dinolab.nn.formats import Recorded
from dinolab.settings import GameSettings
from dinolab.user_agents.actors import BatchActor, EpisodeActor, RecordingActor
from dinolab.user_agents.agent import Agent

_MOST_NUMBERS_AT_ONCE = 2**25


def _play(pool: Pool, agent: Agent, actor: Follower, game: GameSettings, courses: Sequence[int], cap: int) -> Outcomes:
    picture = agent.settings.picture
    # Scenery cannot be taken back, and a batch gains nothing from a window that it must walk step by step.
    speculate = not picture and not isinstance(actor, BatchActor)
    return play_actors(pool, game, [actor], courses, cap, speculate=speculate, picture=picture)[0]


def play(pool: Pool, agent: Agent, game: GameSettings, courses: Sequence[int], cap: int) -> Outcomes:
    # A function may keep state between its calls, so it plays one episode at a time, as in the user's own loop.
    at_once = 1
    if agent.is_class or agent.is_batched:
        at_once = max(1, min(MOST_EPISODES_AT_ONCE, _MOST_NUMBERS_AT_ONCE // math.prod(agent.settings.shape)))
    kind = BatchActor if agent.is_batched else EpisodeActor
    groups = (courses[first : first + at_once] for first in range(0, len(courses), at_once))
    return np.concatenate([_play(pool, agent, kind(agent, group), game, group, cap) for group in groups])


def record(pool: Pool, agent: Agent, course: int, cap: int) -> Recorded:
    """What the agent does on a course, as a network that does the same in the page."""
    actor = RecordingActor(agent, course)
    _play(pool, agent, actor, agent.game, [course], cap)
    return Recorded(kind="recorded", changes=actor.changes)
