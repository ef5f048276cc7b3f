"""The viewer's server. It sends shows as data; each page plays them by itself, so looking changes nothing."""

import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome, has_display
from dinolab.browser.display.windows import open_window
from dinolab.browser.transport.connection import Connection
from dinolab.browser.transport.server import Server
from dinolab.browser.workers import pages
from dinolab.errors import BrowserFault, DinolabError

Data = dict[str, Any]

SECONDS_TO_CONNECT = 30
_WINDOW = (1280, 900)
# A page that has drawn nothing for this long is hidden, and nobody waits for it.
_SECONDS_UNSEEN = 2
_SECONDS_TO_RELOAD = 1
_SECONDS_BETWEEN_UPDATES = 0.25
_MOST_ROWS = 400
_TAKEN = "This is open in another window. Go on there, or close that one to go on here."
_log = logging.getLogger("dinolab")


@dataclass(eq=False)
class _Spectator:
    seen_at: float = field(default_factory=time.monotonic)
    sent: int = 0
    finished: int = 0
    rows: int = 0
    updated_at: float = 0
    free: bool | None = None


class Viewer:
    def __init__(self, game: str, on_message: Callable[[Data], str | None], *, exclusive: bool = False) -> None:
        """`on_message` gets what the pages say beyond pacing, and may answer with a notice.

        If `exclusive`, one page takes part at a time, and later ones wait their turn.
        """
        self.free = False
        self.history: list[Data] = []
        self.visited = threading.Event()
        self._on_message = on_message
        self._exclusive = exclusive
        self._spectators: list[_Spectator] = []
        self._show: tuple[int, Data] = (0, {})
        self._skipped = 0
        self._windows: list[Chrome] = []
        self._open = True
        self._server = Server(most_bytes=2**24)
        self._server.pages[""] = pages.build_page(game, "viewer")
        self._server.sockets["socket"] = self._attend
        self.url = self._server.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open = False
        for window in self._windows:
            window.close()
        self._server.close()

    def open(self, options: BrowserOptions, windows: int = 1) -> None:
        """Open windows, or failing that say where to look. Waits a while for the first spectator."""
        try:
            for index in range(windows if has_display() else 0):
                self._windows.append(open_window(options, f"{self.url}?window={index}", _WINDOW, index, windows))
        except DinolabError as error:
            _log.warning("No window could be opened. %s", error)
        if not self._windows:
            _log.info("No display. Open this address in any browser (waiting %d s): %s", SECONDS_TO_CONNECT, self.url)
        self.visited.wait(SECONDS_TO_CONNECT)

    def require_visit(self) -> None:
        if not self.visited.is_set():
            raise DinolabError(f"Nobody opened the page within {SECONDS_TO_CONNECT} seconds.")

    def publish(self, show: Data) -> int:
        number = self._show[0] + 1
        self._show = number, {"type": "show", "number": number, **show}
        return number

    @property
    def attended(self) -> bool:
        return bool(self._spectators)

    @property
    def hungry(self) -> bool:
        """Whether some page has finished or skipped the latest show."""
        return any(max(each.finished, self._skipped) >= self._show[0] for each in self._spectators)

    @property
    def busy(self) -> bool:
        """Whether some page that can be seen is still playing the latest show."""
        number, now = self._show[0], time.monotonic()
        playing = (each for each in self._spectators if each.finished < number and now - each.seen_at < _SECONDS_UNSEEN)
        return self._skipped < number and any(playing)

    def wait(self, done: Callable[[], bool] = lambda: False) -> None:
        """Until `done`, or until the last page has gone for longer than it takes to reload."""
        attended_at = time.monotonic()
        while not done() and time.monotonic() < attended_at + _SECONDS_TO_RELOAD:
            time.sleep(0.02)
            if self.attended:
                attended_at = time.monotonic()

    def _attend(self, socket: Connection) -> None:
        spectator = _Spectator()
        self._spectators.append(spectator)
        self.visited.set()
        try:
            if self._exclusive:
                self._wait_turn(socket, spectator)
            while self._open:
                if socket.has_news(0.03):
                    self._hear(socket, spectator, json.loads(socket.receive()))
                # A page that is closing takes no more messages, but its last words still count.
                if not socket.has_news():
                    self._update(socket, spectator)
        except (BrowserFault, ValueError, LookupError, TypeError):
            pass
        finally:
            self._spectators.remove(spectator)
            socket.close()

    def _wait_turn(self, socket: Connection, spectator: _Spectator) -> None:
        """A page that has had no show can play nothing, and leaves a notice up."""
        if self._spectators[0] is not spectator:
            socket.send(json.dumps({"type": "notice", "text": _TAKEN}))
        while self._open and self._spectators[0] is not spectator:
            if socket.has_news(0.03):
                socket.receive()

    def _hear(self, socket: Connection, spectator: _Spectator, message: Data) -> None:
        spectator.seen_at = time.monotonic()
        if message["type"] == "finished":
            spectator.finished = int(message["number"])
        elif message["type"] == "skip":
            self._skipped = int(message["number"])
        elif message["type"] == "free":
            self.free = bool(message["free"])
        if notice := self._on_message(message):
            socket.send(json.dumps({"type": "notice", "text": notice}))

    def _update(self, socket: Connection, spectator: _Spectator) -> None:
        number, show = self._show
        now = time.monotonic()
        ready = not self.free or max(spectator.finished, self._skipped) >= spectator.sent
        if spectator.sent < number and ready and now < spectator.seen_at + _SECONDS_UNSEEN:
            socket.send(json.dumps(show))
            spectator.sent = number
        rows = len(self.history)
        if spectator.free != self.free or (
            spectator.rows < rows and now > spectator.updated_at + _SECONDS_BETWEEN_UPDATES
        ):
            curve = [[row["step"], row["best"], row["mean"]] for row in self.history[: rows : rows // _MOST_ROWS + 1]]
            latest = self.history[rows - 1] if rows else None
            socket.send(json.dumps({"type": "progress", "free": self.free, "curve": curve, "latest": latest}))
            spectator.rows, spectator.updated_at, spectator.free = rows, now, self.free
