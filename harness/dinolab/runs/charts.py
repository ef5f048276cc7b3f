"""The charts of reports, as SVG that takes its greys from the page. Names and keys are HTML, so that they wrap."""

import colorsys
import io
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator

from dinolab.constants import PALETTE
from dinolab.runs.diagram import INPUTS, OUTPUTS
from dinolab.runs.markup import Markup, tag
from dinolab.runs.progress import number

MOST_POINTS = 250
MOST_SPECIES = 60
_MOST_DOTS = 30
_LEAST_RATIO_FOR_LOG = 30
_DASHES = [(), (4, 2), (1, 1.5), (5, 1.5, 1, 1.5)]
# matplotlib needs real colours, so these stand in for the page's variables.
_FAINT, _LINE, _CARD = "#010101", "#020202", "#030303"
_VARIABLES = {_FAINT: "var(--faint)", _LINE: "var(--line)", _CARD: "var(--card)"}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "dinolab",
    "font.size": 10,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **dict.fromkeys(("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"), _FAINT),
    "ytick.major.size": 0,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.color": _LINE,
}


class Pen(NamedTuple):
    colour: str
    dashes: tuple[float, ...] = ()

    @classmethod
    def numbered(cls, index: int) -> "Pen":
        """No two are alike. Past the palette, hues step round by the golden angle, and the dashes change too."""
        if index < len(PALETTE):
            return cls(PALETTE[index])
        colour = to_hex(colorsys.hls_to_rgb((0.2 + 0.382 * index) % 1, 0.45, 0.6))
        return cls(colour, _DASHES[index // len(PALETTE) % len(_DASHES)])

    def swatch(self) -> Markup:
        dashes = " ".join(str(2 * length) for length in self.dashes) or "none"
        line = tag("path", d="M0 5h24", stroke=self.colour, stroke_width=3, stroke_dasharray=dashes)
        return tag("svg", line, css="swatch", viewBox="0 0 24 10")

    @property
    def style(self) -> dict[str, Any]:
        return {"color": self.colour, "linestyle": (0, self.dashes) if self.dashes else "-", "clip_on": False}


class Line(NamedTuple):
    pen: Pen
    x: Sequence[float]
    y: Sequence[float]
    # The lower and the upper edge of a band around it.
    band: Sequence[Sequence[float]] | None = None


def key(entries: Iterable[tuple[Pen, str]]) -> Markup:
    return tag("ul", *(tag("li", pen.swatch(), name) for pen, name in entries), css="key")


def _short(value: float, _: object = None) -> str:
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def _svg(draw: Callable[[Axes], None]) -> Markup:
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(4.8, 2.7))
        # Fixed margins halve the time that automatic layout would take.
        axes = figure.add_axes((0.16, 0.18, 0.8, 0.77))
        draw(axes)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(_short))
        text = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", transparent=True, metadata=metadata)
    drawing = text.getvalue().split("<svg", 1)[1]
    for colour, variable in _VARIABLES.items():
        drawing = drawing.replace(colour, variable)
    return Markup(f'<svg class="chart" role="img"{drawing}')


def _log_axis(axes: Axes, which: str, label: str, low: float, high: float) -> None:
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    stride = (last - first) // 7 + 1
    ticks = 10.0 ** np.arange(first, last + stride, stride)
    axes.set(**{f"{which}scale": "log", f"{which}label": f"{label} (log scale)"})
    axes.set(**{f"{which}ticks": ticks, f"{which}lim": ticks[[0, -1]]})
    axes.minorticks_off()


def _count_across(axes: Axes, label: str, end: float) -> None:
    axes.set(xlabel=label, xlim=(0, 1.03 * end or 1))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=isinstance(end, int)))


def _count_up(axes: Axes, label: str, low: float, high: float) -> None:
    """The axis begins and ends on a number. It is logarithmic only where the values need that."""
    if low > 0 and high / low >= _LEAST_RATIO_FOR_LOG:
        return _log_axis(axes, "y", label, low, high)
    span = (min(low, 0), max(high, 0)) if low or high else (0, 1)
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*span)
    axes.set(ylabel=label, yticks=ticks, ylim=(ticks[0], ticks[-1]))


def _draw_line(axes: Axes, line: Line, width: float) -> None:
    """A long line is drawn as means, in a band from the lowest value to the highest. Its ends stay exact."""
    points = np.array([line.x, line.y], float).T
    if len(points) > MOST_POINTS:
        parts = [points[:1], *np.array_split(points[1:-1], MOST_POINTS - 2), points[-1:]]
        points = np.array([part.mean(axis=0) for part in parts])
        lows, highs = ([pick(part[:, 1]) for part in parts] for pick in (np.min, np.max))
        axes.fill_between(points[:, 0], lows, highs, color=line.pen.colour, alpha=0.15, lw=0)
    if line.band:
        axes.fill_between(line.x, line.band[0], line.band[1], color=line.pen.colour, alpha=0.15, lw=0)
    dots = slice(None) if len(points) <= _MOST_DOTS else [-1]
    axes.plot(*points.T, lw=width, marker="o", markersize=1.5 + width, markevery=dots, **line.pen.style)


def curves(lines: Sequence[Line], across: str, up: str) -> Markup:
    def draw(axes: Axes) -> None:
        start, ends = min(min(line.x) for line in lines), [max(line.x) for line in lines]
        # Beside a long run, a short one would be a sliver.
        if start > 0 and max(ends) / min(ends) >= _LEAST_RATIO_FOR_LOG:
            _log_axis(axes, "x", across, start, max(ends))
        else:
            _count_across(axes, across, max(ends))
        heights = np.concatenate([np.ravel(line.band or line.y) for line in lines])
        _count_up(axes, up, heights.min(), heights.max())
        for line in lines:
            _draw_line(axes, line, 1.6 if len(lines) < 6 else 1)
        if len(lines) <= 2 and all(len(line.x) == 1 for line in lines):
            # A lone dot is told in figures. Of two, the higher is written above and the lower below.
            for line, side in zip(sorted(lines, key=lambda line: -line.y[0]), ("bottom", "top"), strict=False):
                place: dict[str, Any] = {"xy": (line.x[0], line.y[0]), "xytext": (-6, 0), "textcoords": "offset points"}
                axes.annotate(number(line.y[0]), ha="right", va=side, color=line.pen.colour, **place)

    return _svg(draw)


def species(rows: Sequence[dict[str, Any]]) -> Markup:
    """A band for each of the largest species, and a blank one for all the rest."""

    def draw(axes: Axes) -> None:
        kept = [*rows[: -1 : len(rows) // MOST_POINTS + 1], rows[-1]]
        names = list(dict.fromkeys(name for row in kept for name in row["species_sizes"]))
        sizes = np.array([[row["species_sizes"].get(name, 0) for row in (kept[0], *kept)] for name in names])
        largest = np.sort(np.argsort(-sizes.sum(axis=1))[:MOST_SPECIES])
        bands = [*sizes[largest], sizes.sum(axis=0) - sizes[largest].sum(axis=0)]
        colours = [*(PALETTE[index % len(PALETTE)] for index in range(len(largest))), _LINE]
        steps = [kept[0]["step"] - 1, *(row["step"] for row in kept)]
        axes.stackplot(steps, bands, colors=colours, step="pre", edgecolor=_CARD, lw=0.3)
        _count_across(axes, "generation", steps[-1])
        _count_up(axes, "genomes", 0, sizes.sum(axis=0).max())

    return _svg(draw)


def survival(tests: Sequence[tuple[Pen, Sequence[int]]]) -> Markup:
    """The share of courses on which each score was reached."""

    def draw(axes: Axes) -> None:
        for pen, scores in tests:
            reached, counts = np.unique(scores, return_counts=True)
            going = 100 * counts[::-1].cumsum()[::-1] / len(scores)
            axes.step([0, *reached], [100, *going], where="pre", marker="o", markersize=3, markevery=[-1], **pen.style)
        _count_across(axes, "score", max(max(scores) for _, scores in tests))
        _count_up(axes, "% of courses", 0, 100)

    return _svg(draw)


def network(diagram: dict[str, Any]) -> Markup:
    """Edges are curves, so that a loop, or an edge within a column, can be seen."""
    nodes, edges = diagram["nodes"], diagram["edges"]
    places = [(round(88 + 216 * node["x"], 1), round(8 + 190 * node["y"], 1)) for node in nodes]
    largest = max((abs(weight) for *_, weight in edges), default=1)
    shapes = []
    for source, target, weight in edges:
        (x0, y0), (x1, y1) = places[source], places[target]
        bend, lift = max(24, (x1 - x0) // 2), 22 * (source == target)
        curve = f"M{x0} {y0}C{x0 + bend} {y0 - lift} {x1 - bend} {y1 - lift} {x1} {y1}"
        width = round(0.4 + (1.5 if len(edges) > 40 else 3.5) * abs(weight) / largest, 2)
        shapes.append(tag("path", d=curve, stroke=PALETTE[weight < 0], stroke_width=width))
    for node, (x, y) in zip(nodes, places, strict=True):
        shapes.append(tag("circle", cx=x, cy=y, r=4))
        if node["layer"] in (INPUTS, OUTPUTS):
            side, anchor = (-9, "end") if node["layer"] == INPUTS else (9, "start")
            shapes.append(tag("text", node["name"], x=x + side, y=y + 3, text_anchor=anchor))
    return tag("svg", *shapes, css="chart network", role="img", viewBox="0 0 346 200")


class Bar(NamedTuple):
    value: float
    interval: Sequence[float] | None
    dots: Sequence[float] = ()


def bars(named: dict[str, Bar], most: float, least: float = 0) -> Markup:
    """From zero, or on a log scale from `least`."""

    def place(value: float) -> str:
        share = math.log(max(value, least) / least, most / least) if least else value / most
        return f"{min(1, share):.2%}"

    rows = []
    for name, (value, interval, dots) in named.items():
        shapes = [tag("rect", width=place(value), height="100%")]
        if interval:
            shapes.append(tag("line", x1=place(interval[0]), x2=place(interval[1]), y1="50%", y2="50%"))
        shapes += (tag("circle", cx=place(each), cy="50%", r=3.5) for each in dots)
        rows.append(tag("div", tag("span", name), tag("svg", *shapes, role="img"), tag("b", number(value))))
    return tag("div", *rows, css="bars")
