"""Shows saved policies on one course: in the viewer, or as a GIF."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from PIL import Image
from pydantic import Field

from dinolab import courses, files, policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.viewer import Viewer
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import Worker
from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.runs import shows
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Cap, Number, Section, Timing, Whole, checked
from dinolab.workflows.evaluate import note_other_game

_MOST_RACERS = 12
_COURSE_SETTINGS = ("timing", "top_speed", "acceleration")
_GIF_FRAME_MS = 30
_GIF_LAST_FRAME_MS = 1000
_GIF_COLOURS = 64


class Replay(Section):
    course: Whole = Field(courses.FIRST_TEST, ge=0, le=courses.LAST)
    cap: Cap = 30_000
    timing: Timing | None = None
    speed: Number = Field(1, ge=0.25, le=1000)
    start: Number = Field(0, ge=0)
    seconds: Number = Field(15, gt=0, le=120)


def best_of_step(path: Path, step: int) -> Policy:
    run = RunDirectory.existing(path)
    kept = []
    for best in run.read_bests():
        if best["step"] == step:
            model = policy.find(str(path.absolute())).model_dump()
            return checked(
                Policy, model | {"network": best["network"], "origin": model["origin"] | {"step": step}}, str(run.bests)
            )
        kept.append(best["step"])
    nearest = f" The nearest is {min(kept, key=lambda each: abs(each - step))}." if kept else ""
    raise BadInput(f"{path} has kept no network from generation {step}.{nearest}")


def find_racers(names: Sequence[str], generations: Sequence[int], timing: Timing | None) -> list[tuple[str, Policy]]:
    if len(names) * max(1, len(generations)) > _MOST_RACERS:
        raise BadInput(f"At most {_MOST_RACERS} policies can race.")
    if generations:
        racers = [(f"{name} #{step}", best_of_step(Path(name), step)) for name in names for step in generations]
    else:
        racers = [(name, policy.find(name)) for name in names]
    timed = {"timing": timing} if timing else {}
    racers = [(label, each.model_copy(update={"game": each.game.model_copy(update=timed)})) for label, each in racers]
    for key in _COURSE_SETTINGS:
        if len({getattr(each.game, key) for _, each in racers}) > 1:
            remedy = "Choose one with --timing." if key == "timing" else "Replay them separately."
            raise BadInput(f"These policies cannot share a course: their game.{key} differs. {remedy}")
    return racers


def _stage(pool: Pool, racers: list[tuple[str, Policy]], settings: Replay) -> tuple[dict[str, Any], dict[str, Any]]:
    """The show, and its result. Playing it through first tells the scrubber where it ends."""
    outcomes = []
    for _, each in racers:
        note_other_game(each, pool)
        outcomes.append(BrowserArena(pool, each.game).play([each.network], [settings.course], settings.cap)[0, 0])
    first = racers[0][1]
    groups = [shows.racer(each.game, each.network, label, lane) for lane, (label, each) in enumerate(racers)]
    show = {
        "mode": "replay",
        "title": " against ".join(label for label, _ in racers),
        "groups": groups if len(groups) > 1 else [shows.flock(first.game, [first.network])],
        "person": shows.person(first.game.model_copy(update={"decision_interval": 1})),
        "courses": [settings.course],
        "cap": settings.cap,
        "speed": settings.speed,
        "length": max(outcome["time"] for outcome in outcomes),
        "crashes": sorted(outcome["time"] for outcome in outcomes if outcome["obstacle"]),
    }
    result = {
        "course": settings.course,
        "policies": [label for label, _ in racers],
        "scores": [int(outcome["score"]) for outcome in outcomes],
        "crashed": [bool(outcome["obstacle"]) for outcome in outcomes],
    }
    return show, result


def replay(
    racers: list[tuple[str, Policy]],
    settings: Replay,
    options: BrowserOptions,
    announce: Callable[[dict[str, Any]], None],
    *,
    linger: bool,
) -> dict[str, Any]:
    """Ends when the window closes or, unless it is to `linger`, when the race does."""
    with Pool(options, useful=1) as pool:
        show, result = _stage(pool, racers, settings)
    announce(result)

    def hear(message: dict[str, Any]) -> None:
        if message["type"] == "finished":
            result["shown_scores"] = message["scores"]

    with Viewer(pool.launcher.game, hear) as viewer:
        viewer.publish(show)
        viewer.open(options)
        viewer.require_visit()
        viewer.wait(lambda: not linger and "shown_scores" in result)
    return result


def write_gif(
    racers: list[tuple[str, Policy]], settings: Replay, options: BrowserOptions, path: Path
) -> dict[str, Any]:
    if path.is_dir() or not path.parent.is_dir() or path.suffix.lower() != ".gif":
        raise BadInput(f"Cannot write {path}: name a .gif file in a folder that exists.")
    files.require_replaceable(path)
    with Pool(options, useful=1) as pool:
        show, result = _stage(pool, racers, settings)
        if 1000 * settings.start > show["length"]:
            raise BadInput(
                f"--start is {settings.start:g}, but the race is over after {show['length'] / 1000:.1f} seconds."
            )
        pace = _GIF_FRAME_MS * settings.speed
        count = min(1000 * settings.seconds / _GIF_FRAME_MS, (show["length"] - 1000 * settings.start) / pace + 2)
        moments = [1000 * settings.start + pace * index for index in range(max(1, int(count)))]
        (filmed,) = pool.map([lambda worker, _: _film(worker, show, moments)])
    first, *rest = filmed.value
    durations = [_GIF_FRAME_MS] * len(rest) + [_GIF_LAST_FRAME_MS]
    with files.replacing(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations,
            loop=0,
            optimize=False,
            comment=files.GIF_COMMENT,
        )
    return result | {"gif": str(path)}


def _film(worker: Worker, show: dict[str, Any], moments: list[float]) -> list[Image.Image]:
    size = worker.ask(request("load_film", groups=show["groups"], course=show["courses"][0], cap=show["cap"]))["size"]
    frames = []
    for moment in moments:
        while not isinstance(pixels := worker.ask(request("film", milliseconds=moment)), bytes):
            pass
        frames.append(
            Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1)
            .convert("RGB")
            .quantize(_GIF_COLOURS, Image.Quantize.FASTOCTREE)
        )
    return frames
