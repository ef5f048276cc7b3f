"""Starts workers: a browser, with the patched game in it, checked and connected."""

import itertools
import os
import threading
import zlib
from contextlib import closing

from dinolab.browser.chrome import guard
from dinolab.browser.chrome.choice import Choice
from dinolab.browser.chrome.discovery import NEWEST_TESTED, Installation, UnusableBrowser
from dinolab.browser.chrome.options import BrowserOptions, default_workers
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.chrome.webdriver import Endpoint
from dinolab.browser.transport.server import Server
from dinolab.browser.workers import fidelity, pages
from dinolab.browser.workers.worker import Link, PageError, WebDriverLink, Worker
from dinolab.errors import BrowserFault

_WRITE_PAGE = "document.open(); document.write(arguments[0]); document.close();"
# A module that failed as the page loaded throws the same error when it is imported again.
_WHEN_READY = """
const [script, socket] = arguments;
return dinolab.ready.then(() => import(script)).then(() => {
  if (socket) dinolab.serve(dinolab.openSocket(socket));
}).catch(String);
"""


def _await_scripts(chrome: Chrome, socket: str | None = None) -> None:
    if error := chrome.run(_WHEN_READY, pages.WORKER_SCRIPT, socket):
        raise PageError(f"dinolab's script failed as the page loaded: {error}")


def _replaceable(installation: Installation | None) -> bool:
    # With a saved game, another browser would fare no better.
    return bool(installation and installation.replaceable and not pages.saved_game())


class Launcher:
    def __init__(self, options: BrowserOptions, *, needs_tested_game: bool = False) -> None:
        self.options = options
        self.game = ""
        self._needs_tested_game = needs_tested_game
        self._games: dict[str, str] = {}
        self._choice = Choice(options)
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
            self._choice.installation()
            self.capacity = default_workers()
            self._server = Server()

    def launch(self) -> tuple[Worker, str]:
        """A new worker, and the fingerprint of its game. An installed browser that will not do gives way."""
        installation = self._choice.installation()
        try:
            return self._launch(installation)
        except UnusableBrowser as error:
            if not _replaceable(installation):
                raise
            self._choice.give_up_installed(error.problem)
        return self._launch(self._choice.installation())

    def _launch(self, installation: Installation | None) -> tuple[Worker, str]:
        with self._lock:
            if self._closed:
                raise BrowserFault("The browsers have been closed.")
            chrome = Chrome(self.options, installation)
            self._browsers.add(chrome)
        try:
            chrome.start()
            game, link = self._connect_local(chrome, self._server) if self._server else self._connect_remote(chrome)
            worker = Worker(link, chrome)
            fingerprint = fidelity.fingerprint(worker)
            if self._needs_tested_game and fingerprint != fidelity.TESTED_FINGERPRINT and _replaceable(installation):
                raise UnusableBrowser(
                    f"The game in this browser (version {chrome.version}) is not the one that the run began on"
                )
            self.game = self.game or game
            return worker, fingerprint
        except BaseException:
            self.forget(chrome)
            raise

    def _connect_local(self, chrome: Chrome, server: Server) -> tuple[str, Link]:
        assert chrome.installation
        # One copy of each browser's game serves for good, so an update in the middle of a run changes nothing.
        page = f"arena-{zlib.crc32(os.fsencode(chrome.installation.chrome.path)):x}"
        with self._copying:
            if page not in self._games:
                self._games[page] = pages.copy_game(chrome)
                server.pages[page] = pages.build_page(self._games[page])
        chrome.visit(server.url + page)
        name = f"worker-{next(self._numbers)}"
        return self._games[page], server.accept(name, lambda: _await_scripts(chrome, name))

    def _connect_remote(self, chrome: Chrome) -> tuple[str, Link]:
        # Each node plays its own copy, so that the fingerprint speaks for that node.
        game = pages.copy_game(chrome)
        chrome.visit("about:blank")
        chrome.run(_WRITE_PAGE, pages.build_page(game))
        _await_scripts(chrome)
        return game, WebDriverLink(chrome)

    def forget(self, chrome: Chrome) -> None:
        chrome.close()
        with self._lock:
            self._browsers.discard(chrome)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            closers = [threading.Thread(target=chrome.close, daemon=True) for chrome in self._browsers]
        for thread in closers:
            thread.start()
        for thread in closers:
            thread.join()
        if self._server:
            self._server.close()


def proven_installation(options: BrowserOptions) -> Installation | None:
    """A browser whose own game dinolab can play. A version that it was not tested on must pass a worker's checks."""
    installation = Choice(options).installation()
    if not installation or not installation.replaceable or installation.chrome.major <= NEWEST_TESTED:
        return installation
    with closing(Launcher(options)) as launcher:
        worker, _ = launcher.launch()
        assert worker.chrome
        return worker.chrome.installation
