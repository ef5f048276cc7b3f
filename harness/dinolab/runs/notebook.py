"""Shows training as it goes, in a notebook's cell."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from dinolab.runs.markup import table
from dinolab.runs.progress import number

_RECENT_STEPS = 6
_SECONDS_BETWEEN_UPDATES = 0.25


@contextmanager
def notebook_progress(step_name: str, stages: int) -> Iterator[Callable[[dict[str, Any]], None]]:
    from IPython.display import HTML, display

    cell = display(HTML("Starting"), display_id=True)
    rows: deque[list[str]] = deque(maxlen=_RECENT_STEPS)
    due = 0.0

    def update() -> None:
        cell.update(HTML(str(table([step_name, "best", "mean", "frames", "seconds", "gate"], rows))))

    def observe(metrics: dict[str, Any]) -> None:
        nonlocal due
        figures = (metrics[key] for key in ("step", "best", "mean", "frames", "seconds"))
        rows.append([*map(number, figures), f"{metrics['gate_stages'] or 0}/{stages}"])
        if time.monotonic() > due:
            due = time.monotonic() + _SECONDS_BETWEEN_UPDATES
            update()

    try:
        yield observe
    finally:
        update()
