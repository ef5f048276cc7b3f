"""Where demonstrations come from: recorded files, or a teacher."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from dinolab import courses, demonstrations, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.arena import Arena
from dinolab.demonstrations import Episode
from dinolab.settings import GameSettings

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


def _recorded(paths: list[Path], game: GameSettings) -> Iterator[Episode]:
    players: Counter[str] = Counter()
    for path in paths:
        for episode in demonstrations.load(path, game):
            players[episode.player] += 1
            yield episode
    names = ", ".join(map(str, paths))
    _log.info("Learning from %s: %d episodes by a person, %d by a policy.", names, players["person"], players["policy"])


def gather(arena: Arena, settings: ImitationSettings, seed: int) -> Iterator[Episode]:
    if paths := [Path(name).expanduser() for name in settings.files] or sorted(FOLDER.glob("*.jsonl")):
        return _recorded(paths, arena.game)
    teacher = policy.find(settings.teacher)
    arena.game.require_view_of(teacher.game, f"The teacher {settings.teacher!r}")
    _log.info(
        "No recording found. Learning from %g game-minutes played by the policy %r, not by a person.",
        settings.minutes,
        settings.teacher,
    )
    return taught(arena, teacher.model_copy(update={"game": arena.game}), settings, seed)
