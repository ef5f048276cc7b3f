"""What the training loop asks of a learner."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from dinolab.nn.formats import Network

Saved = dict[str, Any]
# A live window moves on when the leader reaches this score.
SHOWN_CAP = 1000
# Each of several windows takes another of a show's courses.
SHOWN_COURSES = 16


class Progress(NamedTuple):
    """What one step of learning did."""

    frames: int
    # `best` and `mean` are scores; the rest is the learner's own.
    metrics: dict[str, Any]
    best: Network
    # Whether `best` is worth the gate's time.
    candidate: bool = True


class Show(NamedTuple):
    """What a live window plays for the last step. The leader comes first."""

    networks: Sequence[Network]
    courses: Sequence[int]
    one_at_a_time: bool = False


class Learner(Protocol):
    """Built from its `Settings`, an arena and, on resuming, what `save` returned.

    The class may also have these:

    - `preset`, the name of the preset that supplies whatever a settings file leaves out.
    - `start_from(network)`, which is called once, before a new run's first step, if `start_from` is set.
    - `settings_for(network)`, a static method that gives the settings under which it can hold that network.
    """

    step_name: str

    def step(self) -> Progress: ...

    def show(self) -> Show: ...

    def save(self) -> Saved:
        """All that later steps depend on. Values are JSON data or numpy arrays."""
