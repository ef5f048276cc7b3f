"""Checks that a converted policy acts as its source does."""

import json
from functools import cache

import numpy as np

from dinolab.browser.drivers.arena import BrowserArena
from dinolab.constants import RUNNING
from dinolab.policy import Policy
from dinolab.settings import GameSettings

ACTIONS_IN_PAGE = """
const [data, rows] = JSON.parse(arguments[0]);
const network = (await import("js_patches/networks/build.js")).buildNetwork(data, rows[0].length, 0);
return rows.map((row) => network.act(row));
"""


@cache
def real_observations(pool, kind="edges"):
    """10,000 of them, from random play at rising speed."""
    game = GameSettings(observation=kind, decision_interval=8, acceleration=0.05)
    games, rng, seen = BrowserArena(pool, game).open_games(range(100), 30_000, ["state"]), np.random.default_rng(0), []
    for _ in range(100):
        ended = games.view.facts["state"] != RUNNING
        view = games.step(rng.integers(3, size=100), ended, rng.integers(10**6, size=ended.sum()))
        seen.append(view.observations.copy())
    return np.concatenate(seen)


def assert_acts_as(pool, converted, expected):
    """Once saved and loaded, in Python and in the page."""
    converted.save("converted.json")
    policy = Policy.load("converted.json")
    rows, expected = real_observations(pool, policy.game.observation), np.asarray(expected).tolist()
    assert policy == converted
    assert np.bincount(expected).max() < 0.99 * len(rows), "a source that hardly varies shows nothing"
    assert [policy(row) for row in rows] == expected
    assert pool.lease(1)[0].chrome.run(ACTIONS_IN_PAGE, json.dumps([policy.network, rows.tolist()])) == expected
