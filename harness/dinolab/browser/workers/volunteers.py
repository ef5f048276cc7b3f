"""Browsers that join a run by opening a link. Each is one more worker, and nothing that it says is trusted."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from dinolab.arena import OBSTACLES, OUTCOME_FIELDS
from dinolab.browser.transport.connection import Connection
from dinolab.browser.transport.protocol import decode_outcomes, request
from dinolab.browser.transport.server import Server
from dinolab.browser.workers import fidelity, pages
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import Worker
from dinolab.errors import BrowserFault, DinolabError

_SCRIPTS = ("theatre", "plots", "volunteer")
_MOST_BYTES = 2**20
_MOST_NAME_LENGTH = 40
_MOST_LISTED = 1000
_SECONDS_BETWEEN_NEWS = 1
# An honest page asks for more time only after a whole slice of work.
_SHORTEST_SLICE_SECONDS = 0.1
_MOST_FRAMES_A_POINT = 100
_log = logging.getLogger("dinolab")


class Volunteer(Worker):
    trusted = False

    def __init__(self, socket: Connection, news: Callable[[], dict[str, Any]]) -> None:
        super().__init__(socket)
        self.name = "anonymous"
        self.frames = self.jobs = 0
        self._news = news
        self._told_at = 0.0

    def receive(self) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(answer := json.loads(self.link.receive()), dict):
                return answer
        raise BrowserFault("It sent a malformed message.")

    def introduce(self, fingerprint: str) -> None:
        name = self.ask(request("introduce")).get("name")
        if not isinstance(name, str):
            raise BrowserFault("It sent a malformed message.")
        self.name = "".join(filter(str.isprintable, name[:_MOST_NAME_LENGTH])).strip() or self.name
        with suppress(DinolabError, LookupError, TypeError):
            if fidelity.fingerprint(self) == fingerprint:
                return
        raise BrowserFault("Its game does not behave like the host's.")

    def play(self, message: str, ticket: int, episodes: int, cap: int) -> list[float] | None:
        asked_at = time.monotonic()
        answer = self.ask(message)
        numbers = answer.get("outcomes")
        if answer.get("ticket") != ticket:
            raise BrowserFault("It answered for work that it was not given.")
        if numbers is None:
            if time.monotonic() - asked_at < _SHORTEST_SLICE_SECONDS:
                raise BrowserFault("It sent messages too often.")
            return None
        if not _plausible(numbers, episodes, cap):
            raise BrowserFault("It sent impossible scores.")
        self.jobs += 1
        self.frames += int(decode_outcomes(numbers)["frames"].sum())
        return numbers

    def check(self) -> None:
        super().check()
        if time.monotonic() > self._told_at + _SECONDS_BETWEEN_NEWS:
            self._told_at = time.monotonic()
            if self.ask(request("news", frames=self.frames, jobs=self.jobs, run=self._news())) != {}:
                raise BrowserFault("It sent a message that nobody asked for.")


def _plausible(numbers: Any, episodes: int, cap: int) -> bool:
    if not isinstance(numbers, list) or len(numbers) != episodes * len(OUTCOME_FIELDS):
        return False
    if not all(type(number) in (int, float) and 0 <= number < 2**53 for number in numbers):
        return False
    outcomes = decode_outcomes(numbers)
    limits = {"score": cap, "frames": _MOST_FRAMES_A_POINT * cap, "obstacle": len(OBSTACLES) - 1}
    return all(outcomes[name].max() <= limit for name, limit in limits.items())


class Host:
    def __init__(self, pool: Pool, address: str, port: int, public_url: str | None) -> None:
        self.news: dict[str, Any] = {}
        self.volunteers: list[Volunteer] = []
        self._pool = pool
        self._fingerprint = pool.fingerprint
        self._server = Server(address, port, public_url=public_url, most_bytes=_MOST_BYTES)
        self._server.pages[""] = pages.build_page(pool.launcher.game, "volunteer", _SCRIPTS)
        self._server.sockets["socket"] = self._welcome
        self.url = self._server.url

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.close()

    @property
    def present(self) -> int:
        return sum(not worker.trusted for worker in self._pool.scheduler.workers)

    def roster(self) -> list[dict[str, Any]]:
        return [
            {"name": each.name, "jobs": each.jobs, "frames": each.frames, "left": each.fault and str(each.fault)}
            for each in self.volunteers
        ]

    def _welcome(self, socket: Connection) -> None:
        volunteer = Volunteer(socket, lambda: self.news)
        try:
            volunteer.introduce(self._fingerprint)
            if len(self.volunteers) < _MOST_LISTED:
                self.volunteers.append(volunteer)
            _log.info("Volunteer %r joined.", volunteer.name)
            self._pool.scheduler.serve(volunteer)
            if volunteer.fault:
                _log.info("Volunteer %r is gone: %s", volunteer.name, volunteer.fault)
        except BrowserFault as fault:
            volunteer.fault = fault
        finally:
            with suppress(BrowserFault):
                socket.send(request("farewell", reason=volunteer.fault and str(volunteer.fault)))
            socket.close()
