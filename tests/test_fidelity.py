"""The fast path is the real game."""

import re
from collections import Counter

import numpy as np
import pytest
import rjsmin

from dinolab import policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers import fidelity
from dinolab.browser.workers.pool import Pool
from dinolab.errors import DinolabError
from dinolab.nn.baselines import IDLE, RANDOM, SCRIPTED
from dinolab.settings import GameSettings

CHAMPION = policy.find("neat-edges").network


def compare(pool, trials):
    messages = [request("compare", trials=[trial]) for trial in trials]
    return [result.value for result in pool.map([lambda worker, _, m=m: worker.ask(m) for m in messages])]


@pytest.mark.parametrize("timing", ["exact", "real"])
def test_flock_and_runner_agree_on_every_frame(pool, timing):
    game = GameSettings(timing=timing)
    players = [RANDOM, RANDOM | {"change": 0.6}, SCRIPTED, CHAMPION]
    reports = compare(pool, [fidelity.trial(game, course, 2000, players[course % 4]) for course in range(200)])
    assert [report["mismatch"] for report in reports if report["mismatch"]] == []
    seen = sum((Counter(report["seen"]) for report in reports), Counter())
    wanted = ["night", "ducking", "fast fall", "short jump", *(f"pterodactyl at {y}" for y in (50, 75, 100))]
    assert all(seen[behaviour] > 100 for behaviour in wanted), seen
    assert 90 < sum(report["crashes"] for report in reports) < 150


@pytest.mark.parametrize(
    "settings",
    [{"top_speed": 20, "acceleration": 0.01}, {"reaction_delay": 200}, {"decision_interval": 4}, {"acceleration": 1}]
    + [{"hertz": [30, 47.5, 165, 240, 360], "timing": timing} for timing in ("exact", "real")]
    + [{"hertz": [60, 144, 240, 360], "observation": "motion"}],
)
def test_they_agree_under_other_game_settings(pool, settings):
    game = GameSettings(**settings)
    players = [RANDOM, policy.find("neat").network if game.observation == "motion" else CHAMPION]
    reports = compare(pool, [fidelity.trial(game, course, 1500, players[course % 2]) for course in range(16)])
    assert [report["mismatch"] for report in reports] == [None] * 16


def test_real_timing_draws_every_display_and_exact_does_not(arena):
    real = arena.play([IDLE], range(100), 100)
    exact = arena.play([IDLE], range(100), 100, game=GameSettings(timing="exact"))
    assert set(real["hertz"][0]) == {60, 75, 120, 144}
    assert np.allclose(exact["time"], exact["frames"] * 1000 / 60)
    assert 39 <= exact["score"].min() <= exact["score"].max() <= 50


def test_scores_do_not_depend_on_the_flock_or_on_earlier_episodes(arena):
    networks = [SCRIPTED, RANDOM, CHAMPION, IDLE] * 10
    together = arena.play(networks, range(6), 1500)
    for row, network in enumerate(networks[:4]):
        assert np.array_equal(arena.play([network], range(5, -1, -1), 1500)[0, ::-1], together[row])


def test_scores_do_not_depend_on_language_pixel_ratio_colours_device_or_focus(arena, monkeypatch):
    flags = "--lang=ar --force-device-scale-factor=2 --force-dark-mode --user-agent=Android"
    monkeypatch.setenv("DINOLAB_CHROME_FLAGS", flags)
    with Pool(BrowserOptions(workers=1)) as other:
        chrome = other.lease(1)[0].chrome
        assert (
            chrome.run(
                "dispatchEvent(new Event('blur')); dispatchEvent(new Event('resize')); return dinolab.pixelRatio"
            )
            == 2
        )
        outcomes = BrowserArena(other, GameSettings()).play([SCRIPTED, RANDOM], range(8), 3000)
        assert other.fingerprint == arena.pool.fingerprint
    assert np.array_equal(outcomes, arena.play([SCRIPTED, RANDOM], range(8), 3000))


@pytest.fixture
def fingerprint_of(pool, tmp_path, monkeypatch):
    def start_with(edit):
        edited = edit(pool.launcher.game)
        assert edited != pool.launcher.game
        (tmp_path / "game.html").write_text(edited)
        monkeypatch.setenv("DINOLAB_GAME", str(tmp_path / "game.html"))
        with Pool(BrowserOptions(workers=1)) as other:
            return other.fingerprint

    return start_with


def test_a_minified_game_with_other_names_works(pool, fingerprint_of):
    def minify(page):
        def shrink(script):
            for short, name in enumerate(
                ["Trex", "Horizon", "Obstacle", "DistanceMeter", "getRandomNum", "boxCompare"]
            ):
                script = re.sub(rf"\b{name}\b", f"_{short}", script)
            return rjsmin.jsmin(script)

        return re.sub(r"(?s)(?<=<script>).*?(?=</script>)", lambda found: shrink(found[0]), page, count=1)

    assert fingerprint_of(minify) == pool.fingerprint


@pytest.mark.parametrize(
    ("old", "new"),
    [("this.distanceRan +=", "this.distanceRan += 0.01 +"), ("this.tRex.setSpeedDrop()", "0"), ("tRex", "dino")],
)
def test_a_game_whose_loop_has_changed_is_refused(fingerprint_of, old, new):
    with pytest.raises(DinolabError, match="does not behave as dinolab expects"):
        fingerprint_of(lambda page: page.replace(old, new))


def test_other_physics_give_another_fingerprint(pool, fingerprint_of):
    assert fingerprint_of(lambda page: page.replace("gravity: 0.6", "gravity: 0.61")) != pool.fingerprint
