"""What each volunteer has done for a run, however often they come and go."""

import hashlib
import threading
from collections.abc import Iterable
from dataclasses import dataclass

ANONYMOUS = "anonymous"
_MOST_LISTED = 1000


@dataclass
class Contribution:
    # A digest of the random number by which a browser is known.
    key: str
    name: str
    jobs: int = 0
    frames: int = 0
    # Why it last left. A dismissal stays on record, even if it comes back.
    left: str | None = None
    dismissed: bool = False


class Ledger:
    def __init__(self, earlier: Iterable[Contribution] = ()) -> None:
        self.entries = list(earlier)
        self._unclaimed = {each.key for each in self.entries}
        self._lock = threading.Lock()

    def join(self, token: str, name: str) -> Contribution:
        """Someone from before a resume is also known by name, since they may be at another computer by now."""
        key = hashlib.sha256(token.encode(errors="replace")).hexdigest()[:32]
        with self._lock:
            same = (each for each in self.entries if each.key == key)
            namesakes = (
                each for each in self.entries if each.key in self._unclaimed and each.name == name != ANONYMOUS
            )
            entry = next(same, None) or next(namesakes, None)
            if not entry:
                entry = Contribution(key, name)
                self.entries += [entry] * (len(self.entries) < _MOST_LISTED)
            self._unclaimed.discard(entry.key)
            entry.key, entry.name, entry.left = key, name, entry.left if entry.dismissed else None
        return entry

    def credit(self, entry: Contribution, frames: int) -> None:
        with self._lock:
            entry.jobs += 1
            entry.frames += frames
