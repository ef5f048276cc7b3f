"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import io
import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from dinolab.errors import BadInput
from dinolab.system import filesystem

MEGABYTE = 2**20
GIF_COMMENT = b"Made by dinolab"
# What tells our pages and animations from the user's own files.
_MARKS = (b'<main class="report"><header><h1><b>dinolab</b>', GIF_COMMENT)


def read_text(path: Path, what: str, most_bytes: int) -> str:
    """UTF-8, or the UTF-16 that PowerShell writes, with any kind of line break."""
    try:
        if path.stat().st_size > most_bytes:
            raise BadInput(f"{path} is over {most_bytes // MEGABYTE} MB, the limit for a {what}.")
        data = path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        if error.encoding == "utf-8" and b"\0" in data:
            raise BadInput(f"{path} is not a {what}: it holds binary data, as a zip or a pickle does.") from None
        raise BadInput(f"{path} is not a {what}: it is not UTF-8 text. If it is one, save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, "settings file", MEGABYTE))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from None


def parse_json(text: str, path: Path, what: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        problem = f"is cut short or is not JSON ({error})" if text.strip() else "is empty"
        raise BadInput(f"{path} {problem}. Give a whole {what} that dinolab wrote.") from None


def check_format(data: Any, path: Path, what: str, newest: int) -> None:
    """Refuse a file that is not ours, or that a later release wrote."""
    if not isinstance(data, dict) or data.get("format") != f"dinolab-{what}":
        raise BadInput(f'{path} is not a dinolab {what} file: it lacks "format": "dinolab-{what}".')
    if not isinstance(data.get("version"), int):
        raise BadInput(f'{path} should have a whole number as its "version".')
    if not 1 <= data["version"] <= newest:
        raise BadInput(
            f"{path} has {what} format version {data.get('version')!r}, and this release reads up to {newest}. "
            "Upgrade dinolab."
        )


def require_replaceable(path: Path, *marks: bytes) -> None:
    """Refuse to write over a file that dinolab did not write: a page, an animation, or one with any of `marks`."""
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(MEGABYTE)
        if not start or any(mark in start for mark in marks or _MARKS):
            return
    raise BadInput(f"{path} exists, and dinolab replaces only what it wrote. Move it, or choose another name.")


@contextmanager
def locked(lock: Path, refusal: str) -> Iterator[None]:
    """Be the one holder of a lock file. The system frees it when the process ends, however it ends."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(lock).acquire(blocking=False)
    except Timeout:
        raise BadInput(refusal) from None
    with held:
        yield


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the file, then rename over it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        filesystem.replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


def update_text(path: Path, text: str) -> None:
    """Write, unless the file already holds exactly this."""
    if not path.exists() or path.read_bytes() != text.encode():
        write_text(path, text)
