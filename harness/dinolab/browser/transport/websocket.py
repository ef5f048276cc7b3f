"""A blocking WebSocket. The library's own servers put a thread or an event loop in the way of every message."""

import select
import socket
from collections import deque
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.frames import Frame, Opcode
from websockets.protocol import OPEN, SERVER, Protocol

from dinolab.errors import BrowserFault

Message = str | bytes
# A page answers within a fifth of a second, so this much silence means that it is frozen.
SILENCE_SECONDS = 5


class WebSocket:
    def __init__(self, connection: socket.socket, most_bytes: int | None) -> None:
        self._socket = connection
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket.settimeout(SILENCE_SECONDS)
        self._protocol = Protocol(SERVER, state=OPEN, max_size=most_bytes)
        self._messages: deque[Message] = deque()
        self._fragments: list[Frame] = []
        self._poller = select.poll()
        self._poller.register(connection, select.POLLIN)

    def send(self, message: Message) -> None:
        try:
            if isinstance(message, str):
                self._protocol.send_text(message.encode())
            else:
                self._protocol.send_binary(message)
            self._socket.sendall(b"".join(self._protocol.data_to_send()))
        except (OSError, WebSocketException):
            raise BrowserFault("The browser closed its connection.") from None

    def receive(self) -> Message:
        while not self._messages:
            self._read()
        return self._messages.popleft()

    def has_news(self, seconds: float = 0) -> bool:
        """Whether a message, or the end of the connection, has begun to arrive."""
        return bool(self._messages or self._poller.poll(seconds * 1000))

    def _read(self) -> None:
        try:
            data = self._socket.recv(65536)
        except TimeoutError:
            raise BrowserFault(f"The browser gave no answer for {SILENCE_SECONDS} seconds.") from None
        except OSError:
            data = b""
        if not data or self._protocol.state is not OPEN:
            raise BrowserFault("The browser closed its connection.")
        self._protocol.receive_data(data)
        if self._protocol.parser_exc:
            raise BrowserFault(f"The browser sent an oversized or malformed message ({self._protocol.parser_exc}).")
        for frame in self._protocol.events_received():
            assert isinstance(frame, Frame)
            if frame.opcode is Opcode.CLOSE and self._messages:
                return
            # Browsers send no pings or empty fragments, so these are a goodbye or an abuse.
            if frame.opcode > Opcode.BINARY or not (frame.data or frame.fin):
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
