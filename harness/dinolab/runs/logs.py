"""A run's logs: a JSON line for each step."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from dinolab import files

Row = dict[str, Any]

_MOST_BYTES = 4096 * files.MEGABYTE


def append(path: Path, row: Row) -> None:
    with path.open("ab") as file:
        file.write(json.dumps(row).encode() + b"\n")


def sync(path: Path) -> None:
    if path.exists():
        with path.open("ab") as file:
            os.fsync(file.fileno())


def _whole_lines(path: Path) -> Iterator[tuple[str, Row]]:
    """A run that was killed, or is going on, may have half a line."""
    for line in files.read_text(path, "log", _MOST_BYTES).split("\n") if path.exists() else ():
        with suppress(ValueError):
            if isinstance(row := json.loads(line), dict) and isinstance(row.get("step"), int):
                yield line, row


def read(path: Path) -> Iterator[Row]:
    return (row for _, row in _whole_lines(path))


def rewind(path: Path, step: int) -> int:
    """Keep the whole lines up to a step, however the file was cut or saved since. Returns how many there are."""
    kept = [f"{line}\n" for line, row in _whole_lines(path) if row["step"] <= step]
    if path.exists():
        files.update_text(path, "".join(kept))
    return len(kept)
