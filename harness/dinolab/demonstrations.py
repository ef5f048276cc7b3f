"""Demonstration files: a JSON line of settings, then lines that each add decisions to an episode."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Literal

from pydantic import Field
from pydantic_core import from_json, to_json

from dinolab import files
from dinolab.errors import BadInput, counted
from dinolab.settings import GameSettings, Section, checked

VERSION = 1
MOST_BYTES = 512 * files.MEGABYTE
_WHAT = "demonstration file"
_log = logging.getLogger("dinolab")


class Episode(Section):
    """An episode, or a piece of one. Its last piece says how it ended."""

    course: int
    player: Literal["person", "policy"]
    start: int = Field(0, description="The number of decisions in the episode's earlier pieces.")
    milliseconds: float = Field(description="Game time at the end of this piece.")
    end: Literal["crash", "stop"] | None
    observations: list[list[float]]
    actions: list[Literal[0, 1, 2]]


def _check_header(line: str, path: Path, game: GameSettings) -> None:
    header = files.parse_json(line, path, _WHAT)
    files.check_format(header, path, "demonstrations", VERSION)
    game.require_view_of(checked(GameSettings, header.get("game"), str(path)), f"The recording {path}")


def join(episodes: list[Episode], piece: Episode) -> None:
    """Add a piece to the episode that it continues, or as a new one."""
    if episodes and piece.start == len(episodes[-1].actions) and piece.course == episodes[-1].course:
        episodes[-1].observations.extend(piece.observations)
        episodes[-1].actions.extend(piece.actions)
        episodes[-1] = episodes[-1].model_copy(update={"end": piece.end, "milliseconds": piece.milliseconds})
    elif piece.actions:
        episodes.append(piece)


def load(path: Path, game: GameSettings) -> Iterator[Episode]:
    """Every episode in the file, as far as it is whole. They come one by one: as lists they take ten times its size."""
    header, *lines = files.read_text(path, _WHAT, MOST_BYTES).lstrip().split("\n")
    if header:
        _check_header(header, path, game)
    lines = [line for line in lines if line.strip()]
    episodes: list[Episode] = []
    count = 1
    cut_short = False
    for number, line in enumerate(lines, 2):
        try:
            data = from_json(line)
        except ValueError:
            if number <= len(lines):
                raise BadInput(f"{path}, line {number} is damaged. Delete that line to use the rest.") from None
            cut_short = True
            break
        piece = checked(Episode, data, f"{path}, line {number}")
        if [len(row) for row in piece.observations] != [game.inputs] * len(piece.actions):
            raise BadInput(f"{path}, line {number} should have {game.inputs} numbers for each action.")
        join(episodes, piece)
        if len(episodes) > 1:
            count += 1
            yield episodes.pop(0)
    if not episodes:
        problem = "is cut short before its first whole episode" if cut_short else "holds no episodes"
        _log.warning("%s %s. Going on without it.", path, problem)
        return
    if cut_short or not episodes[-1].end:
        _log.warning("%s is cut short. Using the %s before the cut.", path, counted(count, "episode"))
    yield episodes[-1]


class Recording:
    """Adds to a file, a line at a time."""

    def __init__(self, file: IO[bytes], pieces: int) -> None:
        self._file = file
        # How many the file holds, earlier sessions' included.
        self.pieces = pieces

    def add(self, piece: Episode) -> None:
        self._file.write(to_json(piece) + b"\n")
        self._file.flush()
        self.pieces += 1


def _mended(text: str) -> str:
    """Finish a last line that lacks only its line break, and drop one that was cut."""
    last = text.rpartition("\n")[2]
    try:
        from_json(last)
    except ValueError:
        return text.removesuffix(last)
    return text + "\n"


def _prepare(path: Path, game: GameSettings) -> int:
    """Leave a header and whole lines, in the encoding that is added to. Returns the number of pieces."""
    text = files.read_text(path, _WHAT, MOST_BYTES).lstrip() if path.exists() else ""
    text = text or to_json({"format": "dinolab-demonstrations", "version": VERSION, "game": game.model_dump()}).decode()
    _check_header(text.partition("\n")[0], path, game)
    files.update_text(path.resolve(), text := _mended(text))
    return text.count("\n") - 1


@contextmanager
def recording(path: Path, game: GameSettings) -> Iterator[Recording]:
    """Start a file, or add to one that was made with the same observation. Nothing is overwritten."""
    real, is_new = path.resolve(), not path.exists()
    refusal = f"Another process is recording to {path}. Choose another file."
    with ExitStack() as stack:
        try:
            real.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(files.locked(real.parent / f".{real.name}.lock", refusal))
            pieces = _prepare(path, game)
            file = real.open("ab")
        except OSError as error:
            raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
        opened = Recording(file, pieces)
        try:
            yield opened
        finally:
            file.close()
            if is_new and not opened.pieces:
                real.unlink()
