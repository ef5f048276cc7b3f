"""Reading users' files, and writing ours so that a crash never leaves half of one."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from dinolab.errors import BadInput

MEGABYTE = 2**20


def read_text(path: Path, what: str, most_bytes: int) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise BadInput(f"{path} is over {most_bytes // MEGABYTE} MB, the limit for a {what}.")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise BadInput(f"Cannot read the {what} {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not a {what}: it is not UTF-8 text. If it is one, save it as UTF-8.") from None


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


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the file, then rename over it."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
