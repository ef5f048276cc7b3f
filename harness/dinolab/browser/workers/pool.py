"""A number of seats, each kept filled with a working browser."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from typing import Self

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.workers.fidelity import TESTED_FINGERPRINT
from dinolab.browser.workers.launcher import Launcher
from dinolab.browser.workers.scheduler import MOST_ATTEMPTS, Result, Scheduler, Work
from dinolab.browser.workers.worker import Worker
from dinolab.errors import BrowserFault, DinolabError

_log = logging.getLogger("dinolab")
_SECONDS_FOR_STRAGGLERS = 3


class Pool:
    """Work starts as soon as one browser is ready; the others join as they come."""

    def __init__(self, options: BrowserOptions, *, useful: int | None = None, fingerprint: str | None = None) -> None:
        """`useful` lowers the default number of workers; `fingerprint` names the only game to accept."""
        self.launcher = Launcher(options, needs_tested_game=fingerprint == TESTED_FINGERPRINT)
        self.scheduler = Scheduler()
        self.size = options.workers or min(self.launcher.capacity, useful or self.launcher.capacity)
        self.replaced = 0
        self.interrupted: Callable[[], bool] = lambda: False
        self._fingerprint = fingerprint
        self._seats = self._unheard = self.size
        self._error: Exception | None = None
        for _ in range(self.size):
            threading.Thread(target=self._fill_seat, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.scheduler.close()
        self.launcher.close()

    @property
    def fingerprint(self) -> str:
        """How the game of every worker behaves."""
        self.lease(1)
        assert self._fingerprint
        return self._fingerprint

    def map(self, works: Sequence[Work], *, trusted_only: bool = False) -> list[Result]:
        def check() -> None:
            if self.interrupted():
                raise KeyboardInterrupt
            self._check_seats()

        return self.scheduler.map(works, trusted_only, check)

    def lease(self, count: int) -> list[Worker]:
        """Up to `count` of our own workers, for a caller that keeps state in them. Waits for at least one."""
        deadline = None
        with self.scheduler.changed:
            while True:
                self._check_seats()
                if ready := [worker for worker in self.scheduler.workers if worker.trusted]:
                    deadline = deadline or time.monotonic() + _SECONDS_FOR_STRAGGLERS
                    if len(ready) >= min(count, self._seats) or time.monotonic() > deadline:
                        return ready[:count]
                self.scheduler.changed.wait(0.1)

    def _check_seats(self) -> None:
        if self.scheduler.closed:
            raise DinolabError("The browsers have been closed.")
        if not self._seats:
            assert self._error
            raise self._error

    def _fill_seat(self) -> None:
        failures = 0
        first = True
        try:
            while not self.scheduler.closed:
                try:
                    worker = self._start_worker(first)
                except BrowserFault as fault:
                    failures += 1
                    if failures >= MOST_ATTEMPTS:
                        raise DinolabError(f"{fault} (tried {failures} times). `dinolab doctor` may say why.") from None
                    time.sleep(0.1 * failures)
                    continue
                finally:
                    first = False
                failures = 0
                self.scheduler.serve(worker)
                self._dismiss(worker)
                if worker.fault and not self.scheduler.closed:
                    self.replaced += 1
                    _log.warning("%s Replacing it.", worker.fault)
        except Exception as error:
            with self.scheduler.changed:
                self._seats -= 1
                self._error = error
                if self._seats and self.scheduler.workers and not self.scheduler.closed:
                    _log.warning("Going on with one worker fewer. %s", error)
                self.scheduler.changed.notify_all()

    def _start_worker(self, first: bool) -> Worker:
        changed = self.scheduler.changed
        fingerprint = None
        try:
            worker, fingerprint = self.launcher.launch()
        finally:
            with changed:
                self._unheard -= first
                if fingerprint == TESTED_FINGERPRINT:
                    self._fingerprint = self._fingerprint or fingerprint
                changed.notify_all()
        with changed:
            # An unfamiliar game sets the standard only if no other browser has the tested one.
            changed.wait_for(lambda: self._fingerprint or not self._unheard)
            self._fingerprint = self._fingerprint or fingerprint
        if fingerprint != self._fingerprint:
            self._dismiss(worker)
            raise DinolabError(
                f"Refused a browser whose game behaves differently: its fingerprint is {fingerprint}, and this "
                f"run's is {self._fingerprint}. Use the same Chrome version throughout."
            )
        return worker

    def _dismiss(self, worker: Worker) -> None:
        worker.link.close()
        if worker.chrome:
            self.launcher.forget(worker.chrome)
