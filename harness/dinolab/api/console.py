"""Where a call shows its progress. By default that is a notebook's cell, or nowhere."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TextIO


@dataclass(frozen=True)
class Console:
    stream: TextIO | None = None
    # Whether windows stay open until they are closed.
    linger: bool = False
    # The command's name as the user would type it.
    program: str = "dinolab"
    # Gets a result that is known before the call returns: while a window is open, or as Ctrl-C ends it.
    announce: Callable[[dict[str, Any]], None] = lambda _: None


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")


@contextmanager
def console_of(progress: bool | Console | None) -> Iterator[Console]:
    """With `True`, dinolab's messages are printed for as long as the call lasts."""
    if progress is not True:
        yield progress or Console()
        return
    logger, handler = logging.getLogger("dinolab"), logging.StreamHandler(sys.stdout)
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield Console(sys.stdout)
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
