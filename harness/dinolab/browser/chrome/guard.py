"""Makes sure that no browser, driver or temporary folder outlives the harness."""

import atexit
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock

from dinolab.browser.chrome import guard_process
from dinolab.system import processes

_PREFIX = "dinolab-browser-"
# Written once the lock is held, so that a sweep cannot take a folder that is just being made. It names the driver.
_MARKER = "guarded"
_open_guards: set["Guard"] = set()


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / "lock", blocking=False, thread_local=False)


class Guard:
    """A temporary folder and the browser that uses it. `close` ends both; if we die first, a small process does."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._changing = threading.Lock()
        self._family: processes.Family | None = None
        self._session: tuple[str, str] | None = None
        self._in_use = _lock_of(self.folder)
        self._in_use.acquire()
        (self.folder / _MARKER).touch()
        command = [sys.executable, "-I", "-S", guard_process.__file__, str(self.folder)]
        self._process = processes.start_apart(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, bufsize=0)
        _open_guards.add(self)

    def start(self, command: Sequence[str], **keywords: Any) -> processes.Family:
        """Start a driver in the folder. Raises ValueError once closed."""
        with self._changing:
            if self not in _open_guards:
                raise ValueError("it has been closed")
            self._family = processes.Family(command, cwd=self.folder, **keywords)
            if self._family.group:
                self._tell(f"group {self._family.group}")
                (self.folder / _MARKER).write_text(str(self._family.group))
            return self._family

    def watch_session(self, url: str, authorization: str = "") -> None:
        """Name a remote session to end. Once closed, it ends the session and raises ValueError."""
        with self._changing:
            if self not in _open_guards:
                guard_process.end_session(url, authorization)
                raise ValueError("it has been closed")
            self._session = (url, authorization)
            self._tell(f"session {url} {authorization}")

    def _tell(self, line: str) -> None:
        assert self._process.stdin
        # If the process has been killed, `close` still does its work.
        with suppress(OSError):
            self._process.stdin.write(f"{line}\n".encode())

    def _close_pipe(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()

    def close(self) -> None:
        with self._changing:
            if self not in _open_guards:
                return
            if self._family:
                self._family.kill()
            if self._session:
                guard_process.end_session(*self._session)
            self._in_use.release()
            guard_process.remove(str(self.folder))
            self._process.kill()
            self._process.wait()
            self._close_pipe()
            _open_guards.discard(self)


def _end_driver(marker: Path) -> None:
    """The number may be another process's by now, so the folder must be its own too."""
    with suppress(psutil.Error, ValueError):
        driver = psutil.Process(int(marker.read_text()))
        if Path(driver.cwd()) == marker.parents[1].resolve() / marker.parent.name:
            for process in [*driver.children(recursive=True), driver]:
                with suppress(psutil.Error):
                    process.kill()


def sweep() -> None:
    """Clear away the browsers and folders of harnesses that died together with their guards."""
    for marker in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_MARKER}"):
        with suppress(OSError):
            with _lock_of(marker.parent):
                _end_driver(marker)
            shutil.rmtree(marker.parent)


@atexit.register
def _close_all() -> None:
    for guard in list(_open_guards):
        guard.close()


def _disown_all() -> None:
    """A forked child must not hold its parent's pipes open, nor end its browsers."""
    while _open_guards:
        _open_guards.pop()._close_pipe()


processes.after_fork_in_child(_disown_all)
