"""Shows saved policies on one course: in the viewer, or as a GIF."""

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import Field

from dinolab import courses, policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.viewer import Viewer
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput
from dinolab.players import Player, find_player, find_players
from dinolab.policy import Policy
from dinolab.runs import shows
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Cap, Number, Section, Whole, checked
from dinolab.workflows import gifs
from dinolab.workflows.evaluate import note_other_game

_MOST_RACERS = 12
_COURSE_SETTINGS = ("timing", "hertz", "top_speed", "acceleration")

Racers = list[tuple[str, Player]]


class Replay(Section):
    course: Whole = Field(courses.FIRST_TEST, ge=0, le=courses.LAST)
    cap: Cap = 30_000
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


def _of_generations(runs: Sequence[Any], generations: Sequence[int], game: Mapping[str, Any]) -> Racers:
    if not all(isinstance(run, str | os.PathLike) for run in runs):
        raise BadInput("Generations are found in a run. Give its directory, not a policy or an agent.")
    return [
        (f"{os.fspath(run)} #{step}", find_player(best_of_step(Path(run).expanduser(), step), game))
        for run in runs
        for step in generations
    ]


def _distinct(racers: Racers) -> Racers:
    uses: Counter[str] = Counter()
    named = []
    for label, each in racers:
        uses[label] += 1
        named.append((label if uses[label] == 1 else f"{label} {uses[label]}", each))
    return named


def find_racers(given: Sequence[Any], generations: Sequence[int], game: Mapping[str, Any]) -> Racers:
    if len(given) * max(1, len(generations)) > _MOST_RACERS:
        raise BadInput(f"At most {_MOST_RACERS} policies can race.")
    racers = _distinct(_of_generations(given, generations, game) if generations else find_players(given, game))
    for key in _COURSE_SETTINGS:
        if len({repr(getattr(each.game, key)) for _, each in racers}) > 1:
            remedy = f"Choose one with --set game.{key}=VALUE."
            raise BadInput(f"These policies cannot share a course: their game.{key} differs. {remedy}")
    return racers


def _stage(pool: Pool, racers: Racers, settings: Replay) -> tuple[dict[str, Any], dict[str, Any]]:
    """The show, and its result. Playing it through first tells the scrubber where it ends."""
    names = shows.short_names([label for label, _ in racers])
    outcomes, groups = [], []
    for lane, (_, each) in enumerate(racers):
        note_other_game(each, pool)
        arena = BrowserArena(pool, each.game)
        network = arena.network_of(each, settings.course, settings.cap)
        outcomes.append(arena.play([network], [settings.course], settings.cap)[0, 0])
        groups.append(shows.racer(each.game, network, names[lane], lane if len(racers) > 1 else None))
    crashes = sorted((outcome["time"], lane) for lane, outcome in enumerate(outcomes) if outcome["obstacle"])
    show = {
        "mode": "replay",
        "title": " against ".join(label for label, _ in racers) if len(racers) < 5 else f"a race of {len(racers)}",
        "groups": groups,
        "person": shows.person(racers[0][1].game.model_copy(update={"decision_interval": 1})),
        "courses": [settings.course],
        "cap": settings.cap,
        "speed": settings.speed,
        "length": max(outcome["time"] for outcome in outcomes),
        "crashes": [{"time": time, "lane": lane} for time, lane in crashes],
    }
    result = {
        "course": settings.course,
        "policies": [label for label, _ in racers],
        "scores": [int(outcome["score"]) for outcome in outcomes],
        "crashed": [bool(outcome["obstacle"]) for outcome in outcomes],
    }
    return show, result


def replay(
    racers: Racers,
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


def write_gif(racers: Racers, settings: Replay, options: BrowserOptions, path: Path) -> dict[str, Any]:
    gifs.require_gif_path(path)
    with Pool(options, useful=1) as pool:
        return film(pool, racers, settings, path)


def film(pool: Pool, racers: Racers, settings: Replay, path: Path) -> dict[str, Any]:
    show, result = _stage(pool, racers, settings)
    seconds = gifs.write(pool, show, path, settings.start, settings.seconds, settings.speed)
    return result | {"gif": str(path), "gif_seconds": seconds}
