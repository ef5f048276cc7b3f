"""One of the server's WebSockets, as a thread sees it: every call blocks."""

import asyncio
import socket
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

from websockets.asyncio.server import ServerConnection
from websockets.exceptions import ConnectionClosed

from dinolab.browser.transport.websocket import SILENCE_SECONDS, Message
from dinolab.errors import BrowserFault

T = TypeVar("T")


class Disconnected(BrowserFault):
    """The browser left or fell silent, which is no fault of its page."""


class Connection:
    """It stays open until `close` or `detach`, and takes no calls after either."""

    def __init__(self, websocket: ServerConnection) -> None:
        self.released = asyncio.Event()
        self._websocket = websocket
        self._next = self._start(websocket.recv())

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._websocket.loop)

    def send(self, message: Message) -> None:
        """A closed connection is left for `receive` to report, after the page's last words."""
        try:
            with suppress(ConnectionClosed):
                self._start(self._websocket.send(message)).result(SILENCE_SECONDS)
        except TimeoutError:
            raise Disconnected(f"The browser took no message for {SILENCE_SECONDS} seconds.") from None

    def receive(self) -> Message:
        if not self.has_news(SILENCE_SECONDS):
            raise Disconnected(f"The browser gave no answer for {SILENCE_SECONDS} seconds.")
        message, self._next = self._next.result(), self._start(self._websocket.recv())
        return message

    def has_news(self, seconds: float = 0) -> bool:
        """Whether a whole message has arrived. Raises at the end of the connection."""
        try:
            self._next.result(seconds)
        except TimeoutError:
            return False
        except ConnectionClosed as end:
            if end.sent and not end.rcvd_then_sent:
                raise BrowserFault(f"The browser sent an oversized or malformed message ({end.sent}).") from None
            raise Disconnected("The browser closed its connection.") from None
        return True

    def detach(self) -> socket.socket:
        """Take the bare socket away from the server. The page must not have spoken yet."""
        transport = self._websocket.transport

        async def let_go() -> socket.socket:
            bare: socket.socket = transport.get_extra_info("socket").dup()
            transport.abort()
            return bare

        bare = self._start(let_go()).result()
        self.close()
        return bare

    def close(self) -> None:
        self._next.cancel()
        self._websocket.loop.call_soon_threadsafe(self.released.set)
