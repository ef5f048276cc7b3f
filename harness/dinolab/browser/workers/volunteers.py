"""Browsers that join a run by opening a link. Each is one more worker, and nothing that it says is trusted."""

import json
import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from dinolab.browser.transport.connection import Connection, Disconnected
from dinolab.browser.transport.protocol import decode_outcomes, request
from dinolab.browser.transport.server import Server
from dinolab.browser.transport.websocket import Message
from dinolab.browser.workers import fidelity, pages
from dinolab.browser.workers.contributions import ANONYMOUS, Contribution, Ledger
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import Worker
from dinolab.constants import OBSTACLES, OUTCOME_FIELDS
from dinolab.errors import BrowserFault, DinolabError

_MOST_BYTES = 2**20
_MOST_NAME_LENGTH = 40
_SECONDS_BETWEEN_NEWS = 1
_SECONDS_FOR_FAREWELLS = 1
# An honest page asks for more time only after a whole slice of work.
_SHORTEST_SLICE_SECONDS = 0.1
_MOST_FRAMES_A_POINT = 100
_OVER = BrowserFault("The run is over.")
_log = logging.getLogger("dinolab")


class Volunteer(Worker):
    trusted = False

    def __init__(self, connection: Connection, ledger: Ledger, run_news: Callable[[], dict[str, Any]]) -> None:
        super().__init__(connection)
        self.contribution = Contribution("", ANONYMOUS)
        self._ledger = ledger
        self._run_news = run_news
        self._told_at = 0.0

    def _decode(self, answer: Message) -> dict[str, Any]:
        with suppress(ValueError, RecursionError):
            if isinstance(reply := json.loads(answer), dict):
                return reply
        raise BrowserFault("It sent a malformed message.")

    def introduce(self, fingerprint: str) -> None:
        answer = self.ask(request("introduce"))
        name, token = answer.get("name"), answer.get("token")
        if not (isinstance(name, str) and isinstance(token, str)):
            raise BrowserFault("It sent a malformed message.")
        if self._fingerprint() != fingerprint:
            raise BrowserFault("Its game does not behave like the host's.")
        name = "".join(filter(str.isprintable, name[:_MOST_NAME_LENGTH])).strip()
        self.contribution = self._ledger.join(token, name or ANONYMOUS)

    def _fingerprint(self) -> str | None:
        try:
            return fidelity.fingerprint(self)
        except BrowserFault:
            raise
        except (DinolabError, LookupError, TypeError):
            return None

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
        self._ledger.credit(self.contribution, int(decode_outcomes(numbers)["frames"].sum()))
        return numbers

    def news(self) -> dict[str, Any]:
        return {"frames": self.contribution.frames, "jobs": self.contribution.jobs, "run": self._run_news()}

    def check(self) -> None:
        super().check()
        if time.monotonic() > self._told_at + _SECONDS_BETWEEN_NEWS:
            self._told_at = time.monotonic()
            if self.ask(request("news", **self.news())) != {}:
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
    def __init__(
        self, pool: Pool, address: str, port: int, public_url: str | None, ledger: Ledger | None = None
    ) -> None:
        # What every page is told of the run.
        self.news: dict[str, Any] = {}
        self.ledger = ledger or Ledger()
        self._pool = pool
        self._fingerprint = pool.fingerprint
        self._connected: dict[Volunteer, threading.Thread] = {}
        self._server = Server(address, port, public_url=public_url, most_bytes=_MOST_BYTES)
        self._server.pages[""] = pages.build_page(pool.launcher.game, "volunteer")
        self._server.sockets["socket"] = self._welcome
        self.url, self.port = self._server.url, self._server.port

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Waits a moment, so that the pages hear how the run ended before the process does."""
        self._server.close()
        for volunteer in self._working():
            self._pool.scheduler.drop(volunteer, _OVER)
        deadline = time.monotonic() + _SECONDS_FOR_FAREWELLS
        for thread in list(self._connected.values()):
            thread.join(max(0, deadline - time.monotonic()))

    def _working(self) -> list[Volunteer]:
        return [worker for worker in list(self._pool.scheduler.workers) if isinstance(worker, Volunteer)]

    @property
    def present(self) -> int:
        return len(self._working())

    def roster(self) -> list[dict[str, Any]]:
        return [
            {"name": each.name, "jobs": each.jobs, "frames": each.frames, "left": each.left}
            for each in self.ledger.entries
        ]

    def _welcome(self, connection: Connection) -> None:
        volunteer = Volunteer(connection, self.ledger, lambda: self.news | {"volunteers": self.present})
        self._connected[volunteer] = threading.current_thread()
        try:
            volunteer.introduce(self._fingerprint)
            _log.info("Volunteer %r joined.", volunteer.contribution.name)
            self._pool.scheduler.serve(volunteer)
            self._note_departure(volunteer)
        except BrowserFault as fault:
            volunteer.fault = fault
        finally:
            # A page that was only cut off is told nothing, and comes back by itself.
            if not isinstance(volunteer.fault, Disconnected):
                reason = None if volunteer.fault in (None, _OVER) else str(volunteer.fault)
                with suppress(BrowserFault):
                    connection.send(request("farewell", reason=reason, **volunteer.news()))
            connection.close()
            del self._connected[volunteer]

    def _note_departure(self, volunteer: Volunteer) -> None:
        entry, fault = volunteer.contribution, volunteer.fault
        if fault in (None, _OVER):
            return
        _log.info("Volunteer %r is gone: %s", entry.name, fault)
        if not isinstance(fault, Disconnected):
            entry.left, entry.dismissed = str(fault), True
        elif not entry.dismissed and not any(other.contribution is entry for other in self._working()):
            entry.left = str(fault)
