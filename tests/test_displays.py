"""`game.hertz`."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dinolab
from dinolab.nn.baselines import IDLE
from dinolab.settings import GameSettings, checked
from dinolab.workflows import play

FRAME_TIMES = """
const { Timing } = await import("js_patches/sim/timing.js");
const timing = new Timing(...JSON.parse(arguments[0]));
return [timing.doubled, Array.from({ length: 4000 }, () => timing.next())];
"""


@given(course=st.integers(0, 2**40), hertz=st.floats(30, 360), stress=st.booleans())
def test_frame_times_are_never_negative_and_keep_the_rate(pool, course, hertz, stress):
    settings = {"timing": "real", "hertz": hertz, "stress": stress}
    doubled, times = pool.lease(1)[0].chrome.run(FRAME_TIMES, json.dumps([course, settings]))
    frames = np.reshape(times, (-1, 1 + doubled)).sum(axis=1)
    assert min(times) >= 0 and np.median(frames) == pytest.approx(1000 / hertz, rel=0.06)


def test_courses_draw_from_a_list_and_some_displays_are_quiet(arena):
    outcomes = arena.play([IDLE], range(60), 100, game=GameSettings(hertz=[59.94, 240]))
    assert set(outcomes["hertz"][0]) == {59.94, 240}
    chrome, settings = arena.pool.lease(1)[0].chrome, {"timing": "real", "hertz": 240, "stress": False}
    drawn = (chrome.run(FRAME_TIMES, json.dumps([course, settings])) for course in range(40))
    spreads = [np.subtract(*np.percentile(times, [90, 10])) for doubled, times in drawn if not doubled]
    assert min(spreads) < 0.25 and max(spreads) > 2


def test_the_environment_reports_the_rate_and_rich_stays_in_bounds():
    with gymnasium.make("DinoLab-v0", hertz=360, observation="rich") as env:
        observation, info = env.reset(seed=0)
        assert info["hertz"] == 360 and observation in env.observation_space and observation.max() == 12


@pytest.mark.parametrize(("hertz", "seen"), [(60, 6), (144, 4.8), (240, 4)])
def test_motion_shows_the_speed_that_is_left_after_rounding(hertz, seen):
    settings = {"hertz": hertz, "timing": "exact", "acceleration": 0.0001, "frame_skip": 10}
    with gymnasium.make("DinoLab-v0", observation="motion", **settings) as env:
        observation, _ = env.reset(seed=0)
        while observation[3] > 1:
            observation, *_, info = env.step(0)
    assert 6 < info["speed"] < 6.3 and 10 * observation[0] == pytest.approx(seen)


@pytest.mark.parametrize("hertz", [29, 361, [], [60, 500], "fast", True, float("nan")])
def test_other_rates_are_refused(hertz):
    with pytest.raises(dinolab.BadInput, match="from 30 to 360"):
        checked(GameSettings, {"hertz": hertz}, "game")


def test_only_a_policy_that_sets_a_rate_needs_the_new_format():
    for game, version in ((GameSettings(), 1), (GameSettings(hertz=[60, 240]), 2)):
        dinolab.Policy(game=game, network=IDLE).save("policy.json")
        stored = json.loads(Path("policy.json").read_text())
        assert (stored["version"], "hertz" in stored["game"]) == (version, version == 2)
        assert dinolab.load("policy.json").game == game


def test_play_names_the_command_for_a_display_that_the_policy_has_not_met(caplog):
    play._note_other_display(dinolab.load("dqn"), 143)
    assert caplog.text == ""
    play._note_other_display(dinolab.load("dqn"), 240)
    assert "train neat+any-display --set game.hertz=240" in caplog.text
