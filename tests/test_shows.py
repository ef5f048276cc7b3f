"""The pace of a watched run, racers' names, and GIFs."""

import logging
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from dinolab.constants import PALETTE
from dinolab.runs import shows
from dinolab.training.watch import next_in_story
from dinolab.workflows import gifs, replay


@pytest.mark.parametrize(("steps", "count"), [(5, 5), (20, 10), (300, 16), (10_000, 19)])
def test_a_story_has_few_shows_however_long_the_run(steps, count):
    shown = [1]
    while (due := next_in_story(shown[-1])) <= steps:
        shown.append(due)
    assert len(shown) == count


@given(st.integers(0, 3000))
def test_a_thinned_curve_keeps_its_ends(count):
    steps = [step for step, *_ in shows.curve([{"step": step, "best": 0, "mean": 0} for step in range(count)])]
    assert len(steps) <= 402 and steps == sorted(set(steps))
    assert steps[:1] + steps[-1:] == ([0, count - 1] if count else [])


@pytest.mark.parametrize(
    ("names", "short"),
    [
        (["runs/a #12", "runs/a #3"], ["generation 12", "generation 3"]),
        (["runs/a #1", "runs/b #1"], ["a #1", "b #1"]),
        (["neat", "runs/a/champion.json", "runs/b/saved/generation-4.json"], ["neat", "a", "generation-4"]),
        (["x/neat/seed1", "x/dqn/seed1", "."], ["neat/seed1", "dqn/seed1", "."]),
        (["neat", "neat"], ["1: neat", "2: neat"]),
        (["runs/neuroevolution-seed1", "runs/neuroevolution-seed2"], ["neuroevo…ion-seed1", "neuroevo…ion-seed2"]),
    ],
)
def test_racers_get_short_names(names, short):
    assert shows.short_names(names) == short


@given(st.lists(st.text("ab/.# 1", max_size=30), min_size=1, max_size=12))
def test_short_names_always_differ(names):
    assert len(set(shows.short_names(names))) == len(names)


@given(st.integers(2, 12_000))
def test_a_gifs_frames_add_up_to_its_seconds(hundredths):
    lengths = gifs.durations(hundredths / 100, race_ms=1e6)
    assert sum(lengths) == 10 * hundredths and 20 <= min(lengths) <= max(lengths) <= 40


def test_a_gif_shows_every_racer_and_says_when_it_is_short(pool, caplog):
    def written(start, seconds):
        settings = replay.Replay(start=start, seconds=seconds, speed=3)
        said = replay.film(pool, racers, settings, Path("a.gif"))["gif_seconds"]
        with Image.open("a.gif") as gif:
            assert sum(frame.info["duration"] for frame in ImageSequence.Iterator(gif)) == round(1000 * said)
            return said, gif.convert("RGB")

    caplog.set_level(logging.INFO, "dinolab")
    racers = replay.find_racers(["idle"] * 12, [], {})
    seconds, picture = written(0, 0.2)
    assert seconds == 0.2 and not caplog.text
    for lane, colour in enumerate(PALETTE):
        left, top = lane % 4 * 225, lane // 4 * 150
        dino = picture.crop((left, top + 90, left + 100, top + 130))
        _, (_, commonest), *_ = sorted(dino.getcolors(), reverse=True)
        assert commonest == pytest.approx(tuple(bytes.fromhex(colour[1:])), abs=20)
    seconds, _ = written(3.9, 8)
    assert seconds == pytest.approx(1.1, abs=0.06) and f"lasts {seconds:.1f} seconds, not 8" in caplog.text
