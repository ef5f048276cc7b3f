"""Plays chrome://dino itself, in real time, with nothing patched."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import numpy as np
from PIL import Image

from dinolab.browser.chrome import guard
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.transport.server import Server
from dinolab.browser.transport.websocket import WebSocket
from dinolab.browser.workers import pages, scripts
from dinolab.browser.workers.launcher import proven_installation
from dinolab.constants import FULL_PICTURE
from dinolab.players import Player
from dinolab.user_agents.agent import Agent, Array, Decide, as_action, note_place

_PLAYER = "js_patches/player/untouched.js"
_LET_LOOSE = """
const [importMap, player, request] = arguments;
document.head.append(Object.assign(document.createElement("script"), { type: "importmap", text: importMap }));
window.dinolab = (await import(player)).letLoose(JSON.parse(request));
"""
# With these, the game's page may not open a socket, even to loopback.
_SOCKET_CHECKS = ("LocalNetworkAccessChecks", "LocalNetworkAccessChecksWebSockets")


class Standing(NamedTuple):
    finished: list[int]
    # None between a crash and the restart.
    current: int | None = 0
    frames: int = 0
    hertz: int = 0
    # Questions put to an agent in Python, and those that it had not answered by the next frame.
    decisions: int = 0
    late: int = 0


class UntouchedGame:
    """A network plays in the page."""

    def __init__(self, chrome: Chrome) -> None:
        self.chrome = chrome

    def play_for(self, seconds: float) -> Standing:
        time.sleep(seconds)
        return Standing(**self.chrome.run("return dinolab.standing()"))


class AgentsGame(UntouchedGame):
    """An agent plays from Python, on the thread that calls `play_for`."""

    def __init__(self, chrome: Chrome, socket: WebSocket, agent: Agent) -> None:
        super().__init__(chrome)
        self._socket = socket
        self._agent = agent
        self._standing = Standing([])
        self._episode: tuple[int, Decide] | None = None
        self.thinking_seconds = 0.0

    def play_for(self, seconds: float) -> Standing:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if not self._socket.has_news(left):
                continue
            if isinstance(message := self._socket.receive(), str):
                self._standing = Standing(**json.loads(message))
            else:
                episode, frame = np.frombuffer(message, np.uint32, 2).tolist()
                self._socket.send(str(self._decide(episode, frame, self._observation(message[8:]))))
        return self._standing

    def _observation(self, data: bytes) -> Array:
        if picture := self._agent.settings.picture:
            return np.array(Image.frombytes("L", FULL_PICTURE, data).resize(picture, Image.Resampling.BOX))
        return np.frombuffer(data, np.float32).copy()

    def _decide(self, episode: int, frame: int, observation: Array) -> int:
        where, started = f"in game {episode + 1} on chrome://dino at frame {frame}", time.perf_counter()
        try:
            if not self._episode or self._episode[0] != episode:
                self._episode = episode, self._agent.new_episode()
            action = self._episode[1](observation)
        except Exception as error:
            note_place(error, where)
            raise
        self.thinking_seconds += time.perf_counter() - started
        return as_action(action, where)


@contextmanager
def untouched_game(
    options: BrowserOptions, player: Player, *, headless: bool, flags: Sequence[str] = ()
) -> Iterator[UntouchedGame]:
    guard.sweep()
    with ExitStack() as stack:
        chrome = stack.enter_context(closing(Chrome(options, proven_installation(options))))
        unchecked = _SOCKET_CHECKS if isinstance(player, Agent) else ()
        chrome.start(headless=headless, flags=["--window-size=1100,640", *flags], without_features=unchecked)
        pages.open_game(chrome)
        # Losing or gaining the focus would drop the dino to the ground, even in mid-jump.
        chrome.devtools("Emulation.setFocusEmulationEnabled", enabled=True)

        def let_loose(**request: object) -> None:
            text = json.dumps({"game": player.game.model_dump(), **request})
            chrome.run(_LET_LOOSE, scripts.import_map(_PLAYER), _PLAYER, text)

        if not isinstance(player, Agent):
            let_loose(network=player.network)
            yield UntouchedGame(chrome)
            return
        # The game's page has no origin of its own.
        server = stack.enter_context(closing(Server(origin="null")))
        url, pixels = f"ws{server.url.removeprefix('http')}agent", bool(player.settings.picture)
        socket = server.accept("agent", lambda: let_loose(network=None, socket=url, pixels=pixels))
        server.close()
        socket.send("ready")
        yield AgentsGame(chrome, stack.enter_context(closing(socket)), player)
