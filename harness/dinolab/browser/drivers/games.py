"""Games that stay open across several browsers, and survive the loss of any of them."""

import itertools
import math
import time
import weakref
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.arena import Birth, Outcomes, View
from dinolab.browser.transport.protocol import GamesSpec, decode_outcomes, request, shares, step_message
from dinolab.browser.transport.websocket import Message
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.scheduler import MOST_ATTEMPTS
from dinolab.browser.workers.worker import Inbox, PageError, Worker
from dinolab.constants import FULL_PICTURE, RESTART
from dinolab.errors import BrowserFault, DinolabError
from dinolab.system.processes import yield_processor

# Builds the message for one browser's share of the games. Moves are kept, so they must not refer to the games.
Move = Callable[[slice], Message]
Shares = list[tuple[Worker, slice]]
Inboxes = list[tuple[Worker, Inbox]]
Sent = tuple[Shares, Inboxes]

_SNAPSHOT_SECONDS = 3
_RESTORED_A_MESSAGE = 256
# Waking a sleeping thread takes longer than a small step does.
_SPIN_SECONDS = 0.0005

# Each set of games has a slot of its own in the pages, which they free once nothing here refers to it.
_slot_numbers = itertools.count()
_in_use: weakref.WeakValueDictionary[int, "BrowserGames"] = weakref.WeakValueDictionary()


class BrowserGames:
    """After a fault, the games are opened again from the last snapshot and the moves since are replayed."""

    def __init__(
        self, pool: Pool, spec: GamesSpec, courses: Sequence[int], browsers: int, saved: list[Any] | None = None
    ) -> None:
        self.spec = spec
        self._slot = next(_slot_numbers)
        _in_use[self._slot] = self
        self._pool = pool
        self._browsers = min(browsers, len(courses))
        self._courses = list(courses)
        self._snapshot = saved
        self._snapshot_due = time.monotonic() + _SNAPSHOT_SECONDS
        self._moves: list[Move] = []
        self._shares: Shares = []
        self._under_way: tuple[Move, Sent | None] | None = None
        self._spin = pool.launcher.capacity > self._browsers and not pool.launcher.options.remote
        self._report()

    def step(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> View:
        self.send(actions, restarts, courses)
        return self.receive()

    def send(self, actions: NDArray[Any], restarts: NDArray[np.bool_], courses: NDArray[np.int64]) -> None:
        codes = actions.astype(np.uint8)
        if len(courses):
            codes[restarts] = RESTART
        self.send_codes(codes.tobytes(), courses.astype(float).tobytes())

    def step_codes(self, codes: bytes, new_courses: bytes = b"") -> View:
        self.send_codes(codes, new_courses)
        return self.receive()

    def send_codes(self, codes: bytes, new_courses: bytes = b"") -> None:
        """A byte for each game, and a double for each game whose byte is RESTART."""
        slot, count = self._slot, len(self._courses)

        def move(share: slice) -> Message:
            if share.stop - share.start == count:
                return step_message(slot, codes, new_courses)
            first, last = (8 * codes.count(RESTART, 0, end) for end in (share.start, share.stop))
            return step_message(slot, codes[share], new_courses[first:last])

        self._begin(move)

    def receive(self) -> View:
        """The games after the step that was sent."""
        assert self._under_way
        move, sent = self._under_way
        # After an interrupt, receiving again makes the move again.
        self._under_way = move, None
        answers = self._surely(move, sent)
        self._under_way = None
        self._moves.append(move)
        return self._take(self.spec.decode(answers))

    def step_speculation(self, running: NDArray[np.intp], steps: NDArray[np.intp], actions: NDArray[Any]) -> View:
        """For each of the `running` games: the steps for which its action held, and its action after them."""
        slot, pairs = self._slot, np.empty((len(running), 2), np.uint8)
        pairs[:, 0], pairs[:, 1] = steps, actions

        def move(share: slice) -> Message:
            first, last = running.searchsorted([share.start, share.stop])
            return step_message(slot, pairs[first:last].tobytes())

        return self._make(move)

    def outcomes(self) -> Outcomes:
        """How the games ended, once all have."""
        return decode_outcomes([number for answer in self._ask_all("game_outcomes") for number in answer["outcomes"]])

    def run(self, births: Sequence[Birth], milliseconds: float) -> View:
        slot = self._slot

        def move(share: slice) -> Message:
            here = [(game - share.start, *rest) for game, *rest in births if share.start <= game < share.stop]
            return request("run_games", slot=slot, births=here, milliseconds=milliseconds)

        return self._make(move)

    def photograph(self) -> NDArray[np.uint8]:
        """A full-size grey picture of every game."""
        pictures = np.frombuffer(b"".join(self._ask_all("photograph_games")), np.uint8)
        return pictures.reshape(-1, *FULL_PICTURE[::-1])

    def save(self) -> list[Any]:
        began = time.monotonic()
        self._snapshot = [game for answer in self._ask_all("save_games") for game in answer["games"]]
        # Many games take long to save, and that may cost only a small share of the time.
        self._snapshot_due = time.monotonic() + max(_SNAPSHOT_SECONDS, 20 * (time.monotonic() - began))
        self._moves = []
        return self._snapshot

    def restore(self, saved: list[Any]) -> None:
        self._snapshot, self._moves, self._shares = saved, [], []
        self._report()

    def _report(self) -> None:
        self._take(self.spec.decode(self._ask_all("report_games")))

    def _take(self, view: View) -> View:
        self.view = view
        return view

    def _make(self, move: Move) -> View:
        self._begin(move)
        return self.receive()

    def _begin(self, move: Move) -> None:
        if time.monotonic() > self._snapshot_due:
            self.save()
        # Until its answers are in, the move has not been made: whatever else comes first opens the games again.
        parts, self._shares = self._shares, []
        self._under_way = move, None
        with suppress(BrowserFault):
            self._under_way = move, (parts, self._send(parts, move)) if parts else None

    def _ask_all(self, do: str) -> list[Any]:
        return self._surely(lambda _: request(do, slot=self._slot))

    def _surely(self, move: Move, sent: Sent | None = None) -> list[Any]:
        for _ in range(MOST_ATTEMPTS):
            try:
                if sent:
                    self._shares, inboxes = sent
                    return self._receive(inboxes)
                if not self._shares:
                    self._open()
                return self._exchange(self._shares, move)
            except BaseException as error:
                # Some browsers may have made the move and some not, so all start again.
                self._shares, sent = [], None
                if not isinstance(error, BrowserFault):
                    raise
                fault = error
        raise DinolabError(f"The games failed in {MOST_ATTEMPTS} browsers in a row. Last: {fault}")

    def _open(self) -> None:
        # A move that was sent to the games as they were has to be sent again.
        self._under_way = self._under_way and (self._under_way[0], None)
        workers = self._pool.lease(self._browsers)
        self._shares = list(zip(workers, shares(len(self._courses), len(workers)), strict=True))
        for worker, share in self._shares:
            a_game = math.prod(FULL_PICTURE) if self.spec.scenery else 0
            worker.expect((share.stop - share.start) * max(a_game, self.spec.row.itemsize))
        self._exchange(self._shares, self._opening)
        if self._snapshot:
            for worker, share in self._shares:
                self._restore_share(worker, share, self._snapshot[share])
        for move in self._moves:
            self._exchange(self._shares, move)

    def _opening(self, share: slice) -> Message:
        return self.spec.open_message(self._slot, list(_in_use.copy()), share.start, self._courses[share])

    def _restore_share(self, worker: Worker, share: slice, saved: list[Any]) -> None:
        done = 0

        def move(_: slice) -> Message:
            return request("restore_games", slot=self._slot, first=done, saved=saved[done : done + _RESTORED_A_MESSAGE])

        while done < len(saved):
            done = self._exchange([(worker, share)], move)[0]["done"]

    def _exchange(self, parts: Shares, move: Move) -> list[Any]:
        """Send to every browser before listening to any, so that they work at the same time."""
        return self._receive(self._send(parts, move))

    def _send(self, parts: Shares, move: Move) -> Inboxes:
        # A message is made under the lock, since an opening lists the slots that are in use at that moment.
        def send(worker: Worker, share: slice) -> Inbox:
            return worker.send(move(share))

        return [(worker, self._talk(worker, send, share)) for worker, share in parts]

    def _receive(self, inboxes: Inboxes) -> list[Any]:
        return [self._talk(worker, self._answer, inbox) for worker, inbox in inboxes]

    def _answer(self, worker: Worker, inbox: Inbox) -> Any:
        if self._spin and not inbox:
            _await_news(worker)
        return worker.receive(inbox)

    def _talk(self, worker: Worker, call: Callable[[Worker, Any], Any], argument: Any) -> Any:
        with worker.lock:
            try:
                return call(worker, argument)
            except PageError:
                raise
            except BaseException as error:
                # Half a message may have passed, so nobody can talk to this browser again.
                fault = error if isinstance(error, BrowserFault) else BrowserFault("A step was interrupted.")
                self._pool.scheduler.drop(worker, fault)
                raise


def _await_news(worker: Worker) -> None:
    deadline = time.perf_counter() + _SPIN_SECONDS
    while not worker.link.has_news() and time.perf_counter() < deadline:
        yield_processor()
