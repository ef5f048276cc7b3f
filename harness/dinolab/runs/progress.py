"""Shows training as it goes: a live panel on a terminal, and plain lines anywhere else."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TextIO

Metrics = dict[str, Any]

_RECENT_STEPS = 8
_NAMES = {"frames_a_second": "frames/s", "gate_stages": "gate", "average_loss": "loss", "average_reward": "reward"}
_UNSHOWN = ("step", "validation")


def number(value: Any) -> str:
    """A figure, short enough for a column."""
    if isinstance(value, list):
        return "/".join(map(number, value))
    if not isinstance(value, int | float):
        return "-" if value is None else str(value)
    if 1e6 <= abs(value) < 1e15:
        return f"{value / 1e6:,.1f}M"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e6 else f"{value:.3g}"


def _figures(metrics: Metrics, step_name: str, stages: int) -> dict[str, str]:
    figures = {step_name: str(metrics["step"])}
    for key in dict.fromkeys(["best", "mean", *metrics]):
        if key not in _UNSHOWN and not isinstance(metrics[key], dict):
            figures[_NAMES.get(key, key.replace("_", " "))] = number(metrics[key])
    return figures | {"gate": f"{metrics['gate_stages'] or 0}/{stages}"}


@contextmanager
def progress_display(stream: TextIO, step_name: str, stages: int) -> Iterator[Callable[[Metrics], None]]:
    if not stream.isatty():

        def print_line(metrics: Metrics) -> None:
            figures = _figures(metrics, step_name, stages)
            print("  ".join(f"{name} {value}" for name, value in figures.items()), file=stream, flush=True)

        yield print_line
        return

    from rich import box
    from rich.console import Console
    from rich.live import Live
    from rich.table import Table

    recent: deque[Metrics] = deque(maxlen=_RECENT_STEPS)
    console = Console(file=stream)

    def render() -> Table:
        """The latest steps as rows, or as columns when there are too many figures for a row."""
        steps = [_figures(metrics, step_name, stages) for metrics in recent.copy()]
        rows = [list(steps[-1]), *(list(step.values()) for step in steps)] if steps else [["starting"]]
        if sum(max(map(len, column)) + 2 for column in zip(*rows, strict=False)) > console.width:
            rows = [list(row) for row in zip(rows[0], *rows[1:][-3:], strict=False)]
        table = Table(
            box=box.SIMPLE_HEAD, header_style="bold blue", pad_edge=False, show_edge=False, padding=(0, 1, 0, 0)
        )
        for heading in rows[0]:
            table.add_column(heading, justify="right")
        for row in rows[1:]:
            table.add_row(*row)
        return table

    with Live(get_renderable=render, console=console, refresh_per_second=6):
        yield recent.append
