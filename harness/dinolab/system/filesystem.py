"""Windows refuses to replace or delete a file while any program has it open: a reader, or a virus scanner."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

_PATIENCE_SECONDS = 10 if sys.platform == "win32" else 0


def _once_closed(change: Callable[[], object]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            change()
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def replace(source: Path, target: Path) -> None:
    _once_closed(lambda: source.replace(target))


def delete(path: Path) -> None:
    _once_closed(lambda: path.unlink(missing_ok=True))
