"""Turns Ctrl-C and SIGTERM into a request to stop, which training honours where it can checkpoint."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# make and timeout pass a signal on, so it can arrive twice at once.
_SECONDS_BEFORE_INSISTING = 2


@contextmanager
def deferred_interrupts() -> Iterator[Callable[[], bool]]:
    """Yields a function that says whether a stop was asked for. Asking again ends the process at once."""
    asked_at: list[float] = []

    def note(*_: object) -> None:
        asked_at.append(time.monotonic())
        if asked_at[-1] - asked_at[0] > _SECONDS_BEFORE_INSISTING:
            raise SystemExit(130)

    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    earlier = {number: signal.signal(number, note) for number in numbers}
    try:
        yield lambda: bool(asked_at)
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
