"""What the training loop asks of a learner."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from dinolab.nn.formats import Network

Saved = dict[str, Any]
# A live window moves on when the leader reaches this score.
SHOWN_CAP = 1000


class Progress(NamedTuple):
    """What one step of learning did."""

    frames: int
    # `best` and `mean` are scores; the rest is the learner's own.
    metrics: dict[str, Any]
    best: Network
    # Whether `best` is worth the gate's time.
    candidate: bool


class Show(NamedTuple):
    """What a live window plays for the last step. The leader comes first."""

    networks: Sequence[Network]
    courses: Sequence[int]
    one_at_a_time: bool = False


class Learner(Protocol):
    """Built from its module's `Settings`, an arena and, on resuming, what `save` returned."""

    step_name: str

    def step(self) -> Progress: ...

    def show(self) -> Show: ...

    def save(self) -> Saved:
        """All that later steps depend on. Values are JSON data or numpy arrays."""
