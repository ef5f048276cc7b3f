"""Starts workers: a browser, with the patched game in it, checked and connected."""

import itertools
import queue
import threading

from dinolab.browser.chrome import guard
from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.options import BrowserOptions, default_workers
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.chrome.webdriver import Endpoint
from dinolab.browser.transport.connection import Connection
from dinolab.browser.transport.server import Server
from dinolab.browser.transport.websocket import SILENCE_SECONDS, WebSocket
from dinolab.browser.workers import fidelity, pages
from dinolab.browser.workers.worker import Link, WebDriverLink, Worker
from dinolab.errors import BrowserFault

_WRITE_PAGE = "document.open(); document.write(arguments[0]); document.close();"
# A game that has changed too much to be taken over fails the fidelity check, which explains it.
_WHEN_READY = "return dinolab.ready.catch(() => {})"


class Launcher:
    def __init__(self, options: BrowserOptions) -> None:
        self.options = options
        self.game = ""
        self._server: Server | None = None
        self._browsers: set[Chrome] = set()
        self._copying = threading.Lock()
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._closed = False
        guard.sweep()
        if options.remote:
            self.capacity = Endpoint(options.remote).free_slots() or default_workers()
        else:
            discover(options.chrome, options.chromedriver)
            self.capacity = default_workers()
            self._server = Server()

    def launch(self) -> tuple[Worker, str]:
        """A new worker, and the fingerprint of its game."""
        with self._lock:
            if self._closed:
                raise BrowserFault("The browsers have been closed.")
            chrome = Chrome(self.options)
            self._browsers.add(chrome)
        try:
            chrome.start()
            link = self._connect_local(chrome, self._server) if self._server else self._connect_remote(chrome)
            worker = Worker(link, chrome)
            return worker, fidelity.fingerprint(worker)
        except BaseException:
            self.forget(chrome)
            raise

    def _connect_local(self, chrome: Chrome, server: Server) -> Link:
        with self._copying:
            if not self.game:
                self.game = pages.copy_game(chrome)
                server.pages["arena"] = pages.build_page(self.game)
        arrivals: queue.SimpleQueue[Connection] = queue.SimpleQueue()
        name = f"worker-{next(self._numbers)}"
        server.sockets[name] = arrivals.put
        try:
            chrome.visit(server.url + "arena")
            chrome.run(_WHEN_READY + ".then(() => dinolab.serve(dinolab.openSocket(arguments[0])))", name)
            return WebSocket(arrivals.get(timeout=2 * SILENCE_SECONDS).detach(), None)
        except queue.Empty:
            raise BrowserFault("The browser did not connect to the server on loopback.") from None
        finally:
            del server.sockets[name]

    def _connect_remote(self, chrome: Chrome) -> Link:
        # Each node plays its own copy, so that the fingerprint speaks for that node.
        game = pages.copy_game(chrome)
        self.game = self.game or game
        chrome.visit("about:blank")
        chrome.run(_WRITE_PAGE, pages.build_page(game))
        chrome.run(_WHEN_READY)
        return WebDriverLink(chrome)

    def forget(self, chrome: Chrome) -> None:
        chrome.close()
        with self._lock:
            self._browsers.discard(chrome)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            closing = [threading.Thread(target=chrome.close, daemon=True) for chrome in self._browsers]
        for thread in closing:
            thread.start()
        for thread in closing:
            thread.join()
        if self._server:
            self._server.close()
