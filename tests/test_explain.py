"""Why a dino crashed, and whether it had to."""

import json

import pytest
from PIL import Image

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.pool import Pool
from dinolab.nn.baselines import IDLE, RANDOM, SCRIPTED
from dinolab.settings import GameSettings
from support import dinolab


def explain(pool, network, course, cap=3000, **game):
    direct = GameSettings(**game | {"decision_interval": 1, "reaction_delay": 0})
    message = request("explain", game=GameSettings(**game), direct=direct, network=network, course=course, cap=cap)
    return pool.map([lambda worker, _: worker.ask(message)])[0].value


@pytest.mark.parametrize("game", [{}, {"hertz": 165}, {"reaction_delay": 150, "decision_interval": 3}])
def test_a_way_out_outlives_the_crash(arena, game):
    direct = GameSettings(hertz=game.get("hertz"))
    for course in range(2):
        report = explain(arena.pool, RANDOM, course, **game)
        crash = arena.play([RANDOM], [course], 3000, game=GameSettings(**game))[0, 0]
        assert report["outcome"] == list(crash.tolist()) and report["avoidable"] is True
        assert crash["time"] - 1500 < report["way"]["time"] < crash["time"]
        saved = arena.play([{"kind": "recorded", "changes": report["way"]["changes"]}], [course], 3000, game=direct)
        assert saved["time"].item() > crash["time"] + 1500


def test_the_last_chance_is_the_last_frame_at_which_a_jump_clears(arena):
    game = GameSettings(timing="exact")
    for course in range(4):
        jumps = [{"kind": "recorded", "changes": [[frame, 1], [frame + 25, 0]]} for frame in range(300)]
        crash = arena.play([IDLE], [course], 3000, game=game)[0, 0]
        cleared = arena.play(jumps, [course], 3000, game=game)["frames"][:, 0] > crash["frames"] + 25
        way = explain(arena.pool, IDLE, course, timing="exact")["way"]
        assert way["isLatest"] and round(way["time"] * 60 / 1000) == cleared.nonzero()[0].max()


def test_a_dino_that_can_hardly_jump_is_beyond_saving(pool, tmp_path, monkeypatch):
    (tmp_path / "game.html").write_text(pool.launcher.game.replace("gravity: 0.6", "gravity: 6"), encoding="utf-8")
    monkeypatch.setenv("DINOLAB_GAME", str(tmp_path / "game.html"))
    with Pool(BrowserOptions(workers=1)) as heavy:
        report = explain(heavy, SCRIPTED, 0, timing="exact")
    assert (report["avoidable"], report["way"]) == (False, None)


def test_eval_points_to_the_command_which_writes_a_slowed_gif():
    hint = dinolab("eval", "idle", "--courses", 1, "--timing", "exact").stdout.splitlines()[-1]
    words = hint[hint.index("explain") :].split()
    result = json.loads(dinolab(*words, "--gif", "crash.gif", "--json").stdout)
    assert (result["crashed"], result["avoidable"], result["way_out"][0]["action"]) == (True, True, "jump")
    assert "cactus" in result["obstacle"] and 0 < result["seconds"] - result["last_chance_seconds"] < 0.3
    assert Image.open("crash.gif").n_frames > 100
    assert "does not crash" in dinolab("explain", "neat", "--cap", 200).stdout
