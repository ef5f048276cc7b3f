"""A blocking WebSocket. The library's own servers put a thread or an event loop in the way of every message."""

import selectors
import socket
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode
from websockets.protocol import OPEN, SERVER, Protocol

from dinolab.errors import BrowserFault

Message = str | bytes
# A page that neither answers nor computes for this long is frozen.
SILENCE_SECONDS = 5

T = TypeVar("T")


class WebSocket:
    """For our own browsers only: messages may have any size."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(1)
        self._protocol = Protocol(SERVER, state=OPEN, max_size=None)
        self._messages: deque[Message] = deque()
        self._fragments: list[Frame] = []
        self._selector = selectors.DefaultSelector()
        self._selector.register(connection, selectors.EVENT_READ)
        # Asked once a second of silence.
        self.is_busy: Callable[[], bool] = lambda: False

    def send(self, message: Message) -> None:
        try:
            if isinstance(message, str):
                self._protocol.send_text(message.encode())
            else:
                self._protocol.send_binary(message)
        except WebSocketException:
            raise BrowserFault("The browser closed its connection.") from None
        self._flush()

    def receive(self) -> Message:
        while not self._messages:
            self._read()
        return self._messages.popleft()

    def has_news(self, seconds: float = 0) -> bool:
        """Whether a message has arrived. Raises at the end of the connection."""
        if not self._messages and self._socket.fileno() >= 0 and self._selector.select(seconds):
            self._read()
        return bool(self._messages)

    def _patiently(self, operation: Callable[[], T]) -> T:
        silence = 0
        while silence < SILENCE_SECONDS:
            try:
                return operation()
            except TimeoutError:
                silence = 0 if self.is_busy() else silence + 1
            except OSError:
                raise BrowserFault("The browser closed its connection.") from None
        raise BrowserFault(f"The browser gave no answer for {SILENCE_SECONDS} seconds.")

    def _flush(self) -> None:
        unsent = memoryview(b"".join(self._protocol.data_to_send()))
        while unsent:
            unsent = unsent[self._patiently(partial(self._socket.send, unsent)) :]

    def _read(self) -> None:
        data = self._patiently(partial(self._socket.recv, 65536))
        if not data or self._protocol.state is not OPEN:
            raise BrowserFault("The browser closed its connection.")
        self._protocol.receive_data(data)
        if self._protocol.parser_exc:
            raise BrowserFault(f"The browser sent a malformed message ({self._protocol.parser_exc}).")
        for frame in self._protocol.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.CLOSE and self._messages:
                return
            if frame.opcode in (Opcode.PING, Opcode.PONG):
                # The protocol has its pong ready.
                self._flush()
                continue
            # Browsers send no empty fragments, so these are a goodbye or an abuse.
            if frame.opcode is Opcode.CLOSE or not (frame.data or frame.fin):
                raise BrowserFault("The browser closed its connection.")
            self._fragments.append(frame)
            if frame.fin:
                whole = b"".join([fragment.data for fragment in self._fragments])
                is_text = self._fragments[0].opcode is Opcode.TEXT
                self._messages.append(whole.decode(errors="replace") if is_text else whole)
                self._fragments.clear()

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()
        self._selector.close()
