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
from dinolab.players import Player, find_player
from dinolab.policy import Policy
from dinolab.settings import GameSettings, Table
from dinolab.user_agents.agent import Agent
from dinolab.user_agents.settings import VIEW_KEYS

FOLDER = Path("demonstrations")
# It sees what the student does by default, so there is nothing in its play that cannot be learnt.
_DEFAULT_TEACHER = "neat-edges"
_log = logging.getLogger("dinolab")


def taught(arena: Arena, teacher: Player, settings: ImitationSettings, seed: int) -> Iterator[Episode]:
    """The teacher's play on training courses, up to the allowance of game time."""
    left = settings.minutes * 60_000
    for course in courses.training(seed, int(left / 3000) + 1):
        episode = arena.demonstrate(teacher, course, settings.cap, left)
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


def _on_game(name: str, teacher: Player, game: GameSettings) -> Player:
    """The teacher, set to play the student's game. It keeps any view that it has of its own."""
    if isinstance(teacher, Policy):
        own = teacher.game.model_dump(include=set(VIEW_KEYS))
        teacher = teacher.model_copy(update={"game": game.model_copy(update=own)})
    else:
        own = teacher.settings.model_dump(include=set(VIEW_KEYS), exclude_unset=True)
        teacher = Agent(teacher, **game.model_dump() | own)
    game.require_view_of(teacher.game.model_copy(update={"observation": game.observation}), f"The teacher {name!r}")
    return teacher


def gather(arena: Arena, settings: ImitationSettings, seed: int, teacher: object = None) -> Iterator[Episode]:
    """`teacher` is the code or object that the user named, if `settings.teacher` is not just a policy's name."""
    if settings.files:
        return _recorded([Path(name).expanduser() for name in settings.files], arena.game)
    name = settings.teacher or _DEFAULT_TEACHER
    player = _on_game(name, policy.find(name) if teacher is None else find_player(teacher, {}), arena.game)
    _log.info("Learning from %g game-minutes played by the policy %r, not by a person.", settings.minutes, name)
    return taught(arena, player, settings, seed)
