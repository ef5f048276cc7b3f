"""The charts of reports, as SVG."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from dinolab.runs.diagram import INPUTS, OUTPUTS

Rows = Sequence[dict[str, Any]]

COLOURS = ["#2f7fd1", "#e07b39", "#3aa17e", "#b05fc4", "#d9b13b", "#d6566e", "#58b6d0", "#8b8f97"]
_MOST_POINTS = 500
_MOST_SPECIES = 40
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "dinolab",
    # Names are text, even with dollar signs in them.
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#b9b6b0",
    "legend.frameon": False,
}


def colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def svg(draw: Callable[[Axes], None], size: tuple[float, float] = (5.6, 3.1), left: float = 0.12) -> str:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=size)
        # Fixed margins halve the time that automatic layout would take.
        draw(figure.add_axes((left, 0.47 / size[1], 0.97 - left, 1 - 0.57 / size[1])))
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return "<svg" + text.getvalue().split("<svg", 1)[1]


def _thinned(rows: Rows) -> Rows:
    return [*rows[: -1 : len(rows) // _MOST_POINTS + 1], *rows[-1:]]


def curves(runs: Mapping[str, Rows], across: str) -> str:
    """The best score of each step, and the mean as a fainter line."""

    def draw(axes: Axes) -> None:
        lines = []
        for index, rows in enumerate(map(_thinned, runs.values())):
            x, marker = [row[across] for row in rows], "." if len(rows) < 3 else ""
            lines += axes.plot(x, [row["best"] for row in rows], color=colour(index), marker=marker)
            means = axes.plot(x, [row["mean"] for row in rows], color=colour(index), alpha=0.4, lw=1, marker=marker)
        axes.legend(*((lines, list(runs)) if len(runs) > 1 else (lines + means, ["best", "mean"])))
        axes.set(xlabel=across, ylabel="training score", yscale="log")
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        axes.minorticks_off()
        if across == "frames":
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))

    return svg(draw)


def series(rows: Rows, key: str) -> str:
    def draw(axes: Axes) -> None:
        known = _thinned([row for row in rows if row[key] is not None])
        axes.plot([row["step"] for row in known], [row[key] for row in known], color=colour(0))
        axes.set(xlabel="step")

    return svg(draw)


def species(rows: Rows) -> str:
    def draw(axes: Axes) -> None:
        kept = _thinned(rows)
        names = list(dict.fromkeys(name for row in kept for name in row["species_sizes"]))
        sizes = np.array([[row["species_sizes"].get(name, 0) for row in kept] for name in names])
        largest = np.sort(np.argsort(-sizes.sum(axis=1))[:_MOST_SPECIES])
        bands = [*sizes[largest], sizes.sum(axis=0) - sizes[largest].sum(axis=0)]
        axes.stackplot([row["step"] for row in kept], bands, colors=COLOURS, alpha=0.85, edgecolor="white", lw=0.4)
        axes.set(xlabel="generation", ylabel="genomes")
        axes.margins(0)

    return svg(draw)


def test_scores(runs: dict[str, Sequence[int]]) -> str:
    def draw(axes: Axes) -> None:
        lines = []
        for index, scores in enumerate(runs.values()):
            ordered = sorted(scores)
            going = 100 * (1 - np.arange(len(ordered)) / len(ordered))
            lines += axes.step([0, *ordered], [100, *going], where="pre", color=colour(index), lw=2)
        axes.set(xlabel="score", ylabel="% of test courses that reach it", ylim=(0, 105), xlim=(0, None))
        if len(runs) > 1:
            axes.legend(lines, list(runs))

    return svg(draw)


def network(diagram: dict[str, Any]) -> str:
    def draw(axes: Axes) -> None:
        nodes, edges = diagram["nodes"], diagram["edges"]
        largest = max((abs(weight) for *_, weight in edges), default=1)
        for source, target, weight in edges:
            x, y = ([nodes[end][axis] for end in (source, target)] for axis in "xy")
            width = 0.3 + (1.5 if len(edges) > 40 else 4) * abs(weight) / largest
            axes.plot(x, y, color=colour(weight < 0), lw=width, alpha=0.7, zorder=1)
        axes.scatter(
            [node["x"] for node in nodes], [node["y"] for node in nodes], s=60, c="white", edgecolors="#70757d"
        )
        for node in nodes:
            if node["layer"] in (INPUTS, OUTPUTS):
                side, align = (-0.04, "right") if node["layer"] == INPUTS else (0.04, "left")
                axes.text(node["x"] + side, node["y"], node["name"], ha=align, va="center")
        axes.set(xlim=(-0.2, 1.15), ylim=(1, 0))
        axes.set_axis_off()

    return svg(draw)


def comparison(scores: dict[str, Sequence[float]], cap: int) -> str:
    """A bar for each experiment's mean, and a dot for each seed."""

    def draw(axes: Axes) -> None:
        places = range(len(scores))
        axes.barh(places, [np.mean(means) for means in scores.values()], color=colour(0), alpha=0.35, height=0.65)
        for place, means in enumerate(scores.values()):
            axes.scatter(means, [place] * len(means), s=16, color=colour(0), zorder=2)
        axes.set_yticks(places, list(scores))
        axes.set(xlabel="mean score on the test courses (a dot for each seed)", xlim=(0, 1.02 * cap))
        axes.set_ylim(len(scores) - 0.4, -0.6)

    return svg(draw, (9, 0.9 + 0.26 * len(scores)), left=0.24)
