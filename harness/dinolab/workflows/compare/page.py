"""A comparison as a page of tables and charts."""

from collections.abc import Iterator, Sequence

import numpy as np

from dinolab.errors import counted
from dinolab.runs import charts, intervals
from dinolab.runs.charts import Bar, Line, Pen
from dinolab.runs.markup import Markup, card, glossary, page, table, tag
from dinolab.runs.report import TERMS
from dinolab.workflows.compare.plan import Comparing
from dinolab.workflows.compare.rows import HEADINGS, Finished, Result, cautions, cells, tables, title
from dinolab.workflows.compare.training import CURVE_CAP, CURVE_COURSES

_POINTS = 80
_TERMS = {
    "95% interval": "Where the figure may lie with other seeds, by the bootstrap. Below ten seeds it is too narrow. "
    "For a player that needs no training, it is over courses.",
    "crashes an hour": "In hours of game time. It tells apart players that nearly always reach the cap.",
}


def _line(pen: Pen, curves: Sequence[list[Result]], across: str) -> Line:
    """A run counts with its latest point, so one that has ended keeps its last score."""
    start, end = (max(curve[place][across] for curve in curves) for place in (0, -1))
    x = np.unique(np.geomspace(start, end, _POINTS).clip(start, end))
    scores = np.array(
        [
            np.array([point["score"] for point in curve])[np.searchsorted([p[across] for p in curve], x, "right") - 1]
            for curve in curves
        ]
    )
    return Line(pen, x.tolist(), scores.mean(axis=0).tolist(), intervals.of_mean(scores))


def _learning(finished: Finished) -> Iterator[Markup]:
    curves = {entry.label: [each["curve"] for each in results] for entry, results in finished}
    curves = {label: own for label, own in curves.items() if all(own)}
    pens = {label: Pen.numbered(index) for index, label in enumerate(curves)}
    captions = {
        "frames": f"The mean score of a step's best network on {len(CURVE_COURSES)} validation courses to "
        f"{CURVE_CAP:,}. A line is the mean over seeds, in its 95% interval. A finished run keeps its last score.",
        "seconds": "The same, against the time that training took. Runs share the machine, so this is rough.",
    }
    for (across, caption), name in zip(captions.items() if curves else (), ("frames", "time"), strict=False):
        chart = charts.curves([_line(pens[label], own, across) for label, own in curves.items()], across, "score")
        yield card(f"Learning by {name}", chart, charts.key(zip(pens.values(), pens, strict=True)), tag("p", caption))


def _bars(rows: Sequence[Result], cap: int) -> Iterator[Markup]:
    scores = {row["label"]: Bar(row["mean"], row["interval"], row["means"] * bool(row["seeds"])) for row in rows}
    caption = f"A bar is the mean score, from 0 to the cap of {cap:,}. A line is its 95% interval, and a dot one seed."
    yield card("Test scores", charts.bars(scores, cap), tag("p", caption), wide=True)
    rates = {row["label"]: Bar(row["crashes_per_hour"], row["crashes_per_hour_interval"]) for row in rows}
    caption = "Shorter is better, and a line is the 95% interval. The scale is logarithmic, from 0.001 to 1,000."
    yield card("Crashes an hour", charts.bars(rates, 1000, least=0.001), tag("p", caption), wide=True)


def _cards(result: Result, finished: Finished, own: Comparing) -> Iterator[Markup]:
    seeds = f"{counted(own.seeds, 'seed')} from {own.first_seed}; " * any(entry.runs for entry, _ in finished)
    method = (
        f"{seeds}{counted(own.trial.courses, 'test course')} to {own.trial.cap:,}. A milestone is the median frames "
        f"and time until a step's best first averaged that score on {len(CURVE_COURSES)} validation courses."
    )
    if result["failed"]:
        yield card("Left out", *(tag("p", "{label}: {error}".format_map(each)) for each in result["failed"]), wide=True)
    for game, rows in tables(result["rows"]).items():
        notes = (tag("p", tag("strong", caution)) for caution in cautions(result["unranked"], game))
        yield card("Results", tag("p", game), table(HEADINGS, map(cells, rows)), *notes, tag("p", method), wide=True)
        yield from _bars(rows, own.trial.cap)
        yield from _learning([each for each in finished if title(each[0].game) == game])
    yield glossary(TERMS | _TERMS)


def html(result: Result, finished: Finished, own: Comparing) -> str:
    return page("comparison", _cards(result, finished, own))
