"""Records demonstrations: a person's in a window, with the bot learning beside them, or a policy's."""

import logging
import queue
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from dinolab import courses, demonstrations
from dinolab.agents.imitation.sources import taught
from dinolab.agents.imitation.student import Dataset, ImitationSettings, Student
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.viewer import Viewer
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.demonstrations import Episode, Recording
from dinolab.errors import BadInput, counted
from dinolab.nn.baselines import IDLE
from dinolab.players import Player
from dinolab.runs import shows
from dinolab.settings import MOST_SCORE, GameSettings, checked, dotted
from dinolab.training.blas import one_blas_thread

_TRAINING_SECONDS = 0.8
_TEACHER_KEYS = {"seed": "--seed", "imitation.minutes": "--minutes", "imitation.cap": "imitation.cap"}
_TRAINING_KEYS = ("imitation.files", "imitation.teacher", "imitation.updates")
_log = logging.getLogger("dinolab")


def require_effect(changes: dict[str, Any], *, teacher: bool) -> None:
    """Refuse settings that this kind of recording would not use."""
    for key in dotted(changes):
        for_teacher = key in _TEACHER_KEYS
        for_person = key.startswith(("game.", "imitation.")) and key not in (*_TEACHER_KEYS, *_TRAINING_KEYS)
        if teacher and key.startswith("game."):
            raise BadInput("A teacher plays with its own game settings, so --set game does not go with --teacher.")
        if for_teacher and not teacher:
            raise BadInput(f"{_TEACHER_KEYS[key]} goes with --teacher. A person plays until the window is closed.")
        if not (for_teacher if teacher else for_person):
            raise BadInput(f"{key} has no effect on this recording. Give it to `dinolab train imitation`.")


def _summary(path: Path, player: str, episodes: list[Episode]) -> dict[str, Any]:
    return {
        "file": str(path),
        "player": player,
        "episodes": len(episodes),
        "decisions": sum(len(episode.actions) for episode in episodes),
        "minutes": round(sum(episode.milliseconds for episode in episodes) / 60_000, 2),
    }


@contextmanager
def _accounted(path: Path, player: str, episodes: list[Episode]) -> Iterator[None]:
    """An interrupt gives no result, so say what it has left in the file."""
    try:
        yield
    except KeyboardInterrupt:
        kept = f"{counted(len(episodes), 'episode')} ({_summary(path, player, episodes)['minutes']} game-minutes)"
        _log.info("Stopped. %s", f"Added {kept} to {path}" if episodes else "Nothing was recorded.")
        raise


def record_teacher(
    path: Path, teacher: Player, settings: ImitationSettings, seed: int, options: BrowserOptions
) -> dict[str, Any]:
    episodes: list[Episode] = []
    game = teacher.game
    # The pretrained `neat` sees motion, and its play should mix with a person's.
    if game.observation == "motion":
        game = game.model_copy(update={"observation": "edges"})
    with (
        Pool(options, useful=1) as pool,
        demonstrations.recording(path, game) as recording,
        _accounted(path, "policy", episodes),
    ):
        # A file that has grown gets other courses, from a seed that no user can give.
        seed += recording.pieces << 64
        for episode in taught(BrowserArena(pool, game), teacher, settings, seed):
            recording.add(episode)
            episodes.append(episode.model_copy(update={"observations": []}))
    return _summary(path, "policy", episodes)


class _Session:
    """A person's session. Pieces are written as they arrive; the bot studies between the arrivals."""

    def __init__(self, recording: Recording, game: GameSettings, settings: ImitationSettings) -> None:
        self.recording = recording
        self.game = game
        self.settings = settings
        self.episodes: list[Episode] = []
        self.scores: list[int] = []
        self.student: Student | None = None
        self.endings: queue.SimpleQueue[None] = queue.SimpleQueue()

    def hear(self, message: dict[str, Any]) -> None:
        if message["type"] == "piece":
            piece = checked(Episode, message["piece"] | {"player": "person"}, "the window")
            if not piece.start:
                self.close()
            self._add(piece)
        elif message["type"] == "finished":
            self.scores.append(int(message["own_score"]))
            self.endings.put(None)

    def _add(self, piece: Episode) -> None:
        self.recording.add(piece)
        demonstrations.join(self.episodes, piece)

    def study(self) -> None:
        """Take in all that has been played, with the inputs scaled afresh only the first time."""
        dataset = Dataset.of(self.episodes)
        self.student = self.student or Student(self.settings, dataset, seed=0)
        self.student.take(dataset)
        deadline = time.monotonic() + _TRAINING_SECONDS
        while time.monotonic() < deadline:
            self.student.learn()

    def show(self, title: str) -> dict[str, Any]:
        bot = self.student.network() if self.student else IDLE
        return {
            "mode": "record",
            "title": title,
            "groups": [shows.racer(self.game, bot, "bot", 0)],
            "person": shows.person(self.game),
            "courses": [int(np.random.default_rng().integers(courses.FIRST_VALIDATION))],
            "cap": MOST_SCORE,
            "step": len(self.episodes) + 1,
            "step_name": "episode",
            "caption": "The bot runs beside you. It learns to copy your keys, and is updated after each game.",
            "own_scores": {"last": self.scores[-1], "best": max(self.scores)} if self.scores else {},
        }

    def close(self) -> None:
        """Mark an episode that was cut off by closing or reloading the window."""
        if self.episodes and not (last := self.episodes[-1]).end:
            ending = {"start": len(last.actions), "end": "stop", "observations": [], "actions": []}
            self._add(last.model_copy(update=ending))


def record_person(
    path: Path, game: GameSettings, settings: ImitationSettings, options: BrowserOptions
) -> dict[str, Any]:
    with Pool(options, useful=1) as pool:
        pool.lease(1)
    with demonstrations.recording(path, game) as recording, one_blas_thread():
        session = _Session(recording, game, settings)
        title = f"recording to {path}"

        def attend() -> bool:
            if not session.endings.empty():
                session.endings.get()
                if session.episodes:
                    session.study()
                viewer.publish(session.show(title))
            # Practice goes on during play, lightly enough to leave the game smooth.
            if student := session.student:
                for _ in range(5):
                    student.learn()
            return False

        try:
            with (
                _accounted(path, "person", session.episodes),
                Viewer(pool.launcher.game, session.hear, exclusive=True) as viewer,
            ):
                viewer.publish(session.show(title))
                viewer.open(options)
                viewer.require_visit()
                _log.info("Recording. Close the window to finish.")
                viewer.wait(attend)
        finally:
            session.close()
    return _summary(path, "person", session.episodes)
