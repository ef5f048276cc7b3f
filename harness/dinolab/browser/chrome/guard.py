"""Makes sure that no browser, driver or temporary folder outlives the harness."""

import atexit
import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from dinolab.browser.chrome import guard_process

_PREFIX = "dinolab-browser-"
_MARKER = "locked-while-in-use"
_open_guards: set["Guard"] = set()


class Guard:
    """A temporary folder, and a small process that clears it and its browser away when a pipe closes."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._closing = threading.Lock()
        self._lock = os.open(self.folder, os.O_RDONLY)
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        (self.folder / _MARKER).touch()
        command = [sys.executable, "-I", "-S", guard_process.__file__, str(self.folder)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0, start_new_session=True
        )
        _open_guards.add(self)

    def watch(self, *words: object) -> None:
        """Name something to end. Raises ValueError once closed."""
        assert self._process.stdin
        self._process.stdin.write(" ".join(map(str, words)).encode() + b"\n")

    def let_go(self) -> None:
        assert self._process.stdin
        if not self._process.stdin.closed:
            self._process.stdin.close()
            os.close(self._lock)

    def close(self) -> None:
        with self._closing:
            if self in _open_guards:
                self.let_go()
                self._process.wait()
                _open_guards.discard(self)


def sweep() -> None:
    """Remove the folders of harnesses that died together with their guards."""
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARKER}"):
        with suppress(OSError):
            descriptor = os.open(marker.parent, os.O_RDONLY)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(marker.parent)
            finally:
                os.close(descriptor)


@atexit.register
def _close_all() -> None:
    for guard in list(_open_guards):
        guard.close()


def _disown_all() -> None:
    """A forked child must not hold its parent's pipes open."""
    while _open_guards:
        _open_guards.pop().let_go()


os.register_at_fork(after_in_child=_disown_all)
