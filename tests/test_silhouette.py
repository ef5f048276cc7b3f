"""The `silhouette` observation, and the learner that has nothing else."""

import json

import gymnasium
import numpy as np
import pytest

import dinolab
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.untouched import untouched_game
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.nn.baselines import SCRIPTED
from dinolab.runs.diagram import diagram
from support import eventually

BOTH_WAYS = """
const names = ["sim/flock", "sim/ink", "sim/sprites", "drawing/scene", "player/silhouette"];
const modules = await Promise.all(names.map((name) => import(`js_patches/${name}.js`)));
const { Flock, Scenery, drawCourse, drawDino, drawScore, inkOfSprites, inkOnCanvas } = Object.assign({}, ...modules);
const [network, number] = JSON.parse(arguments[0]);
const game = { timing: "real", observation: "edges", decision_interval: 1, reaction_delay: 0 };
const flock = new Flock(game, number, 1100, [network]);
const { course, dinos } = flock;
const scenery = new Scenery(course);
const canvas = new OffscreenCanvas(course.width, 150);
const context = canvas.getContext("2d", { willReadFrequently: true });
const looks = [];
for (; flock.living.length > 0; flock.frame()) {
  if (flock.frames % 37 > 0) continue;
  context.clearRect(0, 0, course.width, 150);
  drawCourse(context, course);
  drawScore(context, 300, course.score);
  drawDino(context, dinos[0], course.time);
  const read = inkOnCanvas({ canvas, dimensions: { width: course.width, height: 150 } });
  looks.push([scenery.night, Array.from(read), Array.from(inkOfSprites(course, dinos[0]))]);
}
return JSON.stringify(looks);
"""


def test_training_sees_what_the_canvas_shows_by_day_and_by_night(pool):
    looks = json.loads(pool.lease(1)[0].chrome.run(BOTH_WAYS, json.dumps([SCRIPTED, 4])))
    night, read, traced = map(np.array, zip(*looks, strict=True))
    assert 10 < night.sum() < len(night) - 10 and (traced.sum(axis=1) > 1).all()
    # Where a sprite's white outline covers another's ink, the canvas has a little less.
    assert np.abs(read - traced).max() < 0.1 and np.abs(read - traced).sum() < 0.002 * traced.sum()


@pytest.mark.parametrize(("hertz", "pixels_a_second"), [(60, 360), (144, 288)])
def test_the_afterimage_lags_by_the_same_time_on_any_display(hertz, pixels_a_second):
    settings = {"hertz": hertz, "timing": "exact", "acceleration": 0.0001, "frame_skip": 3}
    with gymnasium.make("DinoLab-v0", observation="silhouette", **settings) as env:
        observation, _ = env.reset(seed=0)
        # Left of this column stands the dino.
        while not (pictures := observation.reshape(2, 6, 32)[..., 7:].sum(axis=1))[0, :4].any():
            observation = env.step(0)[0]
    now, afterimage = pictures[:, :16] @ np.arange(16) / pictures[:, :16].sum(axis=1)
    assert 12 * (afterimage - now) == pytest.approx(0.06 * pixels_a_second, rel=0.2)


def test_the_page_the_python_driver_and_a_users_loop_agree(pool):
    policy = dinolab.load("pixels")
    # At this speed it crashes soon, at a moment that depends on all that it saw.
    game = policy.game.model_copy(update={"acceleration": 0.02, "top_speed": 40})
    page, python = (BrowserArena(pool, game, each).play([policy.network], [5, 6], 3000) for each in ("page", "python"))
    assert np.array_equal(page, python) and page["score"].min() > 60 and page["obstacle"].all()
    with gymnasium.make("DinoLab-v0", **game.model_dump()) as env:
        observation, over = env.reset(seed=5)[0], False
        while not over:
            observation, _, over, _, info = env.step(policy(observation))
    assert info["score"] == page["score"][0, 0]


def test_a_picture_is_drawn_by_its_strongest_inputs():
    layout = diagram(SCRIPTED, dinolab.load("pixels").game)
    inputs = [node["name"] for node in layout["nodes"] if node["layer"] == 0]
    assert len(inputs) == 14 and {"now 0,0", "now 0,3", "now 0,4", "now 0,6"} <= set(inputs)
    assert "Of its 384 inputs" in layout["note"] and len(layout["edges"]) == 5


def test_the_champion_plays_the_untouched_canvas_in_dark_mode_at_twice_the_pixels():
    flags = ["--force-device-scale-factor=2", "--force-dark-mode"]
    with untouched_game(BrowserOptions(), dinolab.load("pixels"), headless=True, flags=flags) as game:
        # A dino that does nothing never passes 50. A busy machine can cost this one a game.
        eventually(lambda: (game.play_for(0.1).current or 0) > 70, 60)
        facts = "const r = Runner.getInstance(); return [r.canvas.width / r.dimensions.width, r.isDarkMode]"
        assert game.chrome.run(facts) == [2, True]
