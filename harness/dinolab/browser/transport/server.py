"""Serves our pages and their sockets, under a secret path, and nothing else."""

import ipaddress
import secrets
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

import psutil
from websockets.utils import accept_key

from dinolab.browser.transport.websocket import WebSocket
from dinolab.errors import BadInput

LOOPBACK = "127.0.0.1"
_MOST_CONNECTIONS = 600
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline' data:; "
    "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
}


def _network_address() -> str:
    """An address that others on the network can use. They often cannot look up this machine's name."""
    up = (addresses for name, addresses in psutil.net_if_addrs().items() if psutil.net_if_stats()[name].isup)
    own = (each.address for addresses in up for each in addresses if each.family == socket.AF_INET)
    return next((address for address in own if not ipaddress.ip_address(address).is_loopback), LOOPBACK)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    timeout = 10
    server: "Server"

    def do_GET(self) -> None:
        self.close_connection = True
        secret, _, name = self.path.partition("?")[0].removeprefix("/").partition("/")
        origin = self.headers["Origin"]
        if not self.server.admits(self.headers["Host"] or "", origin, secret):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif name in self.server.sockets and origin and (key := self.headers["Sec-WebSocket-Key"]):
            upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Accept": accept_key(key)}
            self._respond(HTTPStatus.SWITCHING_PROTOCOLS, upgrade)
            # The socket now belongs to its handler, and may outlive this thread.
            connection = socket.socket(fileno=self.connection.detach())
            self.server.sockets[name](WebSocket(connection, self.server.most_bytes))
        elif name in self.server.pages:
            page = self.server.pages[name].encode()
            self._respond(HTTPStatus.OK, _HEADERS | {"Content-Length": str(len(page)), "Connection": "close"})
            self.wfile.write(page)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def _respond(self, status: HTTPStatus, headers: dict[str, str]) -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.close_connection = True

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        """Requests are not logged: their paths hold the secret."""


class Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = True
    request_queue_size = 256

    def __init__(
        self, host: str = LOOPBACK, port: int = 0, *, public_url: str | None = None, most_bytes: int | None = None
    ) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Handler)
        except OSError as error:
            raise BadInput(f"Cannot listen on {host}:{port}: {error.strerror}.") from None
        self.pages: dict[str, str] = {}
        self.sockets: dict[str, Callable[[WebSocket], None]] = {}
        self.most_bytes = most_bytes
        self._secret = secrets.token_urlsafe(16)
        bound = ipaddress.ip_address(self.socket.getsockname()[0])
        self._local_only = bound.is_loopback
        name = _network_address() if bound.is_unspecified else f"[{host}]" if ":" in host else host
        self._public = urlsplit(public_url or "")
        self._names = {"localhost", name.lower(), socket.gethostname().lower(), self._public.hostname} - {None}
        self.url = f"{(public_url or f'http://{name}:{self.server_address[1]}').rstrip('/')}/{self._secret}/"
        self._seats = threading.Semaphore(_MOST_CONNECTIONS)
        self._open = True
        threading.Thread(target=self._accept, daemon=True).start()

    def admits(self, host: str, origin: str | None, secret: str) -> bool:
        """Refuse other sites' scripts, and names that someone else has pointed at this address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            known = name in self._names or ipaddress.ip_address(name).is_loopback or not self._local_only
        except ValueError:
            return False
        origins = (None, f"http://{host}", f"{self._public.scheme}://{self._public.netloc}")
        return known and origin in origins and secrets.compare_digest(secret.encode(), self._secret.encode())

    def _accept(self) -> None:
        # Unlike serve_forever, this does not poll, so closing takes no time.
        while self._open:
            with suppress(OSError):
                connection, address = self.get_request()
                if self._seats.acquire(blocking=False):
                    self.process_request(connection, address)
                else:
                    connection.close()

    def close_request(self, request: Any) -> None:
        super().close_request(request)
        self._seats.release()

    def close(self) -> None:
        self._open = False
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.server_close()
