"""The viewer's server. It sends shows as data; each page plays them by itself, so looking changes nothing."""

import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.display.windows import open_window
from dinolab.browser.transport.connection import Connection
from dinolab.browser.transport.server import Server
from dinolab.browser.workers import pages
from dinolab.errors import BrowserFault, DinolabError
from dinolab.system.chrome import has_display

Data = dict[str, Any]

SECONDS_TO_CONNECT = 30
_WINDOW = (1280, 900)
# A page that has drawn nothing for this long is hidden, and nobody waits for it.
_SECONDS_UNSEEN = 2
_SECONDS_TO_RELOAD = 2
_SECONDS_BETWEEN_NEWS = 0.15
_SECONDS_FOR_LAST_WORDS = 1
_TAKEN = "This is open in another window. Go on there, or close that one to go on here."
_log = logging.getLogger("dinolab")


@dataclass(eq=False)
class _Spectator:
    seen_at: float = field(default_factory=time.monotonic)
    sent: int = 0
    finished: int = 0
    paused: bool = False
    news: Data | None = None
    told_at: float = 0

    @property
    def visible(self) -> bool:
        return time.monotonic() < self.seen_at + _SECONDS_UNSEEN


class Viewer:
    def __init__(
        self,
        game: str,
        on_message: Callable[[Data], str | None],
        *,
        news: Callable[[], Data] | None = None,
        exclusive: bool = False,
    ) -> None:
        """`on_message` gets what the pages say, and may answer with a notice. They are told whenever `news` changes.

        If `exclusive`, one page takes part at a time, and later ones wait their turn.
        """
        # Whether each page plays its show to the end and then takes the newest, so that nothing waits for it.
        self.free = False
        self.visited = threading.Event()
        self._on_message = on_message
        self._news = news
        self._exclusive = exclusive
        self._spectators: list[_Spectator] = []
        self._show: tuple[int, Data] = (0, {})
        self._skipped = 0
        # A page that leaves in the middle of a show may only be reloading.
        self._expected_until = 0.0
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
        deadline = time.monotonic() + _SECONDS_FOR_LAST_WORDS
        while self.attended and time.monotonic() < deadline:
            time.sleep(0.01)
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

    def _playing(self) -> list[_Spectator]:
        """The pages that can be seen, and have neither finished nor skipped the latest show."""
        return [each for each in self._spectators if each.visible and max(each.finished, self._skipped) < self._show[0]]

    @property
    def busy(self) -> bool:
        """Whether some page is still playing the latest show, or is expected back to it."""
        return bool(self._playing()) or (self._skipped < self._show[0] and time.monotonic() < self._expected_until)

    @property
    def ready(self) -> bool:
        """Whether a new show would be seen, and cut none short."""
        idle = sum(each.visible for each in self._spectators) > len(self._playing())
        return idle and (self.free or not self.busy)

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
        self._expected_until = 0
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
            if self._show[1].get("ending"):
                self._send_show(socket, spectator)
        except (BrowserFault, ValueError, LookupError, TypeError):
            pass
        finally:
            if spectator in self._playing():
                self._expected_until = time.monotonic() + _SECONDS_TO_RELOAD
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
        elif message["type"] == "seen":
            spectator.paused = bool(message["paused"])
        if notice := self._on_message(message):
            socket.send(json.dumps({"type": "notice", "text": notice}))

    def _update(self, socket: Connection, spectator: _Spectator) -> None:
        if spectator.visible and (not self.free or max(spectator.finished, self._skipped) >= spectator.sent):
            self._send_show(socket, spectator)
        if time.monotonic() > spectator.told_at + _SECONDS_BETWEEN_NEWS:
            self._send_news(socket, spectator)

    def _send_show(self, socket: Connection, spectator: _Spectator) -> None:
        number, show = self._show
        if spectator.sent < number:
            self._send_news(socket, spectator)
            socket.send(json.dumps(show))
            spectator.sent = number

    def _send_news(self, socket: Connection, spectator: _Spectator) -> None:
        if self._news is None:
            return
        paused = [each.paused for each in self._playing() if each is not spectator]
        news = {"type": "news", **self._news(), "others": "paused" if any(paused) else "playing" if paused else None}
        if news != spectator.news:
            socket.send(json.dumps(news))
        spectator.news, spectator.told_at = news, time.monotonic()
