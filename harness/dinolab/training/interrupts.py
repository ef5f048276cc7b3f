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
    # An ignored signal stays ignored, and a handler that Python did not set could not be put back.
    earlier = {
        number: handler for number in numbers if (handler := signal.getsignal(number)) not in (None, signal.SIG_IGN)
    }
    try:
        for number in earlier:
            signal.signal(number, note)
        yield lambda: bool(asked_at)
    except _Insisted:
        raise KeyboardInterrupt from None
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
