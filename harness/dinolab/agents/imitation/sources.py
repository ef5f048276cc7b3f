"""Where demonstrations come from: recorded files, or a teacher."""

import logging
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from dinolab import courses, demonstrations, policy
from dinolab.agents.imitation.student import ImitationSettings
from dinolab.arena import Arena
from dinolab.demonstrations import Episode
from dinolab.errors import BadInput, counted
from dinolab.settings import GameSettings, Table

FOLDER = Path("demonstrations")
_DEFAULT_TEACHER = "neat"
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
    if not players:
        raise BadInput(f"There are no episodes in {names}. Add some with `dinolab record`.")
    by_person = counted(players["person"], "episode")
    _log.info("Learning from %s: %s by a person, %d by a policy.", names, by_person, players["policy"])


def default_source(game: GameSettings) -> Table:
    """The keys for a run that names neither files nor a teacher."""
    paths = [path for path in sorted(FOLDER.glob("*.jsonl")) if any(demonstrations.load(path, game))]
    return {"files": [str(path.absolute()) for path in paths]} if paths else {"teacher": _DEFAULT_TEACHER}


def gather(arena: Arena, settings: ImitationSettings, seed: int) -> Iterator[Episode]:
    if settings.files:
        return _recorded([Path(name).expanduser() for name in settings.files], arena.game)
    name = settings.teacher or _DEFAULT_TEACHER
    teacher = policy.find(name)
    arena.game.require_view_of(teacher.game, f"The teacher {name!r}")
    _log.info("Learning from %g game-minutes played by the policy %r, not by a person.", settings.minutes, name)
    return taught(arena, teacher.model_copy(update={"game": arena.game}), settings, seed)
