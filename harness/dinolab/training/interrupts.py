"""Turns Ctrl-C and SIGTERM into a request to stop, which training honours where it can checkpoint."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dinolab.system.processes import STOP_SIGNALS

# make and timeout pass a signal on, so it can arrive twice at once.
_SECONDS_BEFORE_INSISTING = 2


class _Insisted(BaseException):
    """Unlike KeyboardInterrupt, nothing on its way out takes this for a safe moment to checkpoint."""


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether a stop was asked for. Asking again interrupts at once."""
    asked_at: list[float] = []

    def note(*_: object) -> None:
        asked_at.append(time.monotonic())
        if asked_at[-1] - asked_at[0] > _SECONDS_BEFORE_INSISTING:
            raise _Insisted

    numbers = STOP_SIGNALS if threading.current_thread() is threading.main_thread() else ()
    # Only what would raise KeyboardInterrupt is deferred: a caller's own handlers stay in force.
    deferred = [number for number in numbers if signal.getsignal(number) is signal.default_int_handler]
    try:
        for number in deferred:
            signal.signal(number, note)
        yield lambda: bool(asked_at)
    except _Insisted:
        raise KeyboardInterrupt from None
    finally:
        for number in deferred:
            signal.signal(number, signal.default_int_handler)
