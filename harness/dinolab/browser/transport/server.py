"""Serves our pages and their sockets, under a secret path, and nothing else."""

import asyncio
import ipaddress
import logging
import queue
import secrets
import socket
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from urllib.parse import urlsplit

import psutil
from websockets.asyncio.server import ServerConnection, serve
from websockets.datastructures import Headers
from websockets.http11 import Request, Response

from dinolab.browser.transport.connection import Connection
from dinolab.browser.transport.websocket import SILENCE_SECONDS, WebSocket
from dinolab.errors import BadInput, BrowserFault

LOOPBACK = "127.0.0.1"
# Windows can watch only 512 sockets at once.
_MOST_CONNECTIONS = 500 if sys.platform == "win32" else 600
_SECONDS_FOR_A_PAGE = 30
_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Cache-Control": "no-store",
    "Connection": "close",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Content-Security-Policy": "default-src 'none'; script-src 'unsafe-inline' data:; "
    "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
}
_WRONG_LINK = """<!doctype html><html lang="en"><title>dinolab: wrong link</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<body style="max-width: 34em; margin: 15vh auto; padding: 0 16px; font: 16px/1.5 system-ui, sans-serif">
<h1>This link does not work</h1>
<p>dinolab is running at this address, but the link is incomplete, mistyped or out of date. It changes whenever
dinolab is started again.<p>Copy the whole link that dinolab printed, or ask whoever is hosting for it.
"""
# Requests are not logged: their paths hold the secret.
_NO_LOG = logging.Logger(__name__, logging.CRITICAL)


def _network_address() -> str:
    """An address that others on the network can use. They often cannot look up this machine's name."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    interfaces = [
        [ipaddress.ip_address(each.address) for each in addresses if each.family == socket.AF_INET]
        for name, addresses in psutil.net_if_addrs().items()
        if name in up
    ]
    # WSL2 puts an ordinary address on the loopback interface too.
    outward = [each for addresses in interfaces if not any(a.is_loopback for a in addresses) for each in addresses]
    return str(min(outward, key=lambda address: address.is_link_local, default=LOOPBACK))


def _response(status: HTTPStatus, page: str, **headers: str) -> Response:
    body = page.encode()
    return Response(status, status.phrase, Headers(_HEADERS | headers | {"Content-Length": str(len(body))}), body)


def _seated(seats: set[ServerConnection]) -> type[ServerConnection]:
    class Seated(ServerConnection):
        """Holds a seat from its first byte, or is hung up on."""

        def connection_made(self, transport: asyncio.BaseTransport) -> None:
            super().connection_made(transport)
            if len(seats) < _MOST_CONNECTIONS:
                seats.add(self)
                self.connection_lost_waiter.add_done_callback(lambda _: seats.remove(self))
            else:
                self.transport.abort()

    return Seated


class Server:
    """Each of `sockets` is called on a thread of its own, with a connection that it must see closed."""

    def __init__(
        self,
        host: str = LOOPBACK,
        port: int = 0,
        *,
        public_url: str | None = None,
        most_bytes: int | None = None,
        origin: str | None = None,
    ) -> None:
        """Besides our own pages, one of `origin` may open sockets. It still needs the secret."""
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            # This reuses an address only where that cannot let two servers share a port.
            listener = socket.create_server((host, port), family=family, dualstack_ipv6=host == "::")
        except OSError as error:
            raise BadInput(f"Cannot listen on {host}:{port}: {str(error.strerror).partition(' (')[0]}.") from None
        self.pages: dict[str, str] = {}
        self.sockets: dict[str, Callable[[Connection], None]] = {}
        address, self.port = listener.getsockname()[:2]
        bound = ipaddress.ip_address(address)
        name = _network_address() if bound.is_unspecified else f"[{host}]" if ":" in host else host
        self._secret = secrets.token_urlsafe(16)
        self._origin = origin
        self._local_only = bound.is_loopback
        self._public = urlsplit(public_url or "")
        self._names = {"localhost", name.lower(), socket.gethostname().lower(), self._public.hostname} - {None}
        self.url = f"{(public_url or f'http://{name}:{self.port}').rstrip('/')}/{self._secret}/"
        self._closing: Future[None] = Future()
        self._closed = threading.Event()
        threading.Thread(target=self._run, args=(listener, most_bytes), daemon=True).start()

    def accept(self, name: str, connect: Callable[[], None]) -> WebSocket:
        """The blocking end of the socket that `connect` makes one of our own pages open."""
        arrivals: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        self.sockets[name] = arrivals.put
        try:
            connect()
            return WebSocket(arrivals.get(timeout=2 * SILENCE_SECONDS).detach())
        except queue.Empty:
            raise BrowserFault("The browser did not connect to the server on loopback.") from None
        finally:
            del self.sockets[name]

    def close(self) -> None:
        """Free the port. Open connections go on until their handlers close them."""
        if not self._closing.done():
            self._closing.set_result(None)
        self._closed.wait(1)

    def _run(self, listener: socket.socket, most_bytes: int | None) -> None:
        # Windows' default loop would shut a detached socket down.
        loop = asyncio.SelectorEventLoop()
        try:
            loop.run_until_complete(self._serve(listener, most_bytes))
        finally:
            self._closed.set()
            loop.close()

    async def _serve(self, listener: socket.socket, most_bytes: int | None) -> None:
        seats: set[ServerConnection] = set()
        server = await serve(
            self._attend,
            sock=listener,
            backlog=256,
            create_connection=_seated(seats),
            process_request=self._answer,
            max_size=most_bytes,
            max_queue=4,
            open_timeout=_SECONDS_FOR_A_PAGE,
            close_timeout=_SECONDS_FOR_A_PAGE,
            # The library's own pings would draw from the global `random`, which a user's script may have seeded.
            ping_interval=None,
            compression=None,
            server_header=None,
            logger=_NO_LOG,
        )
        await asyncio.wrap_future(self._closing)
        server.server.close()
        # Browsers connect ahead of need, and would bring the next server's requests here.
        for unused in (each for each in seats if not each.request):
            unused.transport.abort()
        self._closed.set()
        server.close(close_connections=False)
        await server.wait_closed()

    def _admits(self, host: str, origin: str | None, secret: str) -> bool:
        """Refuse other sites' scripts, and names that someone else has pointed at this address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            known = name in self._names or ipaddress.ip_address(name).is_loopback or not self._local_only
        except ValueError:
            return False
        origins = (None, self._origin, f"http://{host}", f"{self._public.scheme}://{self._public.netloc}")
        return known and origin in origins and secrets.compare_digest(secret.encode(), self._secret.encode())

    def _answer(self, _: ServerConnection, request: Request) -> Response | None:
        """A page, or None to open a socket."""
        secret, slash, name = _parts(request)
        host, origin = (", ".join(request.headers.get_all(header)) for header in ("Host", "Origin"))
        if not self._admits(host, origin or None, secret):
            return _response(HTTPStatus.FORBIDDEN, _WRONG_LINK)
        if not slash:
            # A page finds its socket relative to its own address.
            return _response(HTTPStatus.TEMPORARY_REDIRECT, "", Location=f"{secret}/")
        if name in self.sockets and origin:
            return None
        if name in self.pages:
            return _response(HTTPStatus.OK, self.pages[name])
        return _response(HTTPStatus.NOT_FOUND, _WRONG_LINK)

    async def _attend(self, websocket: ServerConnection) -> None:
        assert websocket.request
        handler = self.sockets[_parts(websocket.request)[2]]
        connection = Connection(websocket)
        threading.Thread(target=handler, args=(connection,), daemon=True).start()
        await connection.released.wait()


def _parts(request: Request) -> tuple[str, str, str]:
    """The secret, the slash after it, and the name of a page or a socket."""
    return request.path.partition("?")[0].removeprefix("/").partition("/")
