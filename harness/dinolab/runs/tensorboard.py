"""Optional logging for TensorBoard."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dinolab.errors import BadInput


def require_tensorboard() -> None:
    if not find_spec("tensorboardX"):
        raise BadInput('--tensorboard needs its extra. In the dinolab checkout, run: pip install ".[tensorboard]"')


@contextmanager
def tensorboard_log(folder: Path, first_step: int) -> Iterator[Callable[[dict[str, Any]], None]]:
    from tensorboardX import SummaryWriter

    def log(metrics: dict[str, Any]) -> None:
        for name, value in metrics.items():
            if isinstance(value, int | float) and name != "step":
                writer.add_scalar(name, value, metrics["step"])

    with SummaryWriter(str(folder), purge_step=first_step) as writer:
        yield log
