"""Where demonstrations come from: recorded files, or a teacher."""

import logging
from collections.abc import Iterator
from pathlib import Path

from dinolab import courses, demonstrations, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.arena import Arena
from dinolab.demonstrations import Episode

FOLDER = Path("demonstrations")
_log = logging.getLogger("dinolab")


def taught(arena: Arena, teacher: policy.Policy, settings: ImitationSettings, seed: int) -> Iterator[Episode]:
    """The teacher's play on training courses, up to the allowance of game time."""
    left = settings.minutes * 60_000
    for course in courses.training(seed, int(left / 3000) + 1):
        episode = arena.demonstrate(teacher.network, teacher.game, course, settings.cap, left)
        if episode.actions:
            yield episode
        left -= episode.milliseconds
        if left < 1000:
            return


def gather(arena: Arena, settings: ImitationSettings, seed: int) -> list[Episode]:
    paths = [Path(name).expanduser() for name in settings.files] or sorted(FOLDER.glob("*.jsonl"))
    if paths:
        episodes = [episode for path in paths for episode in demonstrations.load(path, arena.game)]
        by_person = sum(episode.player == "person" for episode in episodes)
        names = ", ".join(map(str, paths))
        _log.info(
            "Learning from %s: %d episodes by a person, %d by a policy.", names, by_person, len(episodes) - by_person
        )
        return episodes
    teacher = policy.find(settings.teacher)
    arena.game.require_view_of(teacher.game, f"The teacher {settings.teacher!r}")
    _log.info(
        "No recording found. Learning from %g game-minutes played by the policy %r, not by a person.",
        settings.minutes,
        settings.teacher,
    )
    return list(taught(arena, teacher.model_copy(update={"game": arena.game}), settings, seed))
