"""Failures that are explained to the user in a sentence, not with a traceback."""

import difflib
from collections.abc import Iterable


class DinolabError(RuntimeError):
    """Something went wrong that the message explains."""


class BadInput(DinolabError, ValueError):
    """A setting, file or argument is wrong."""


class BrowserFault(DinolabError):
    """A browser died, froze or misbehaved. Another may do the same work without trouble."""


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or else all of them."""
    known = sorted(known)
    nearest = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(known)}."


def counted(number: int, noun: str, plural: str = "") -> str:
    """As in "1 crash" and "1,200 crashes". Give `plural` where it is not the noun with an s."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
