"""A comparison's figures, and its tables as text."""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from typing import Any

from dinolab.runs import intervals
from dinolab.runs.progress import number
from dinolab.workflows.compare.plan import Entry

Result = dict[str, Any]
Finished = Sequence[tuple[Entry, list[Result]]]

MILESTONES = (1000, 7900)
HEADINGS = [
    "name", "mean score", "95% interval", "crashes", "crashes an hour", "to 1,000", "to 7,900", "to the gate", "edges",
]  # fmt: skip
_MOST_NAMED = 3


def hours(test: Result) -> float:
    return sum(test["game_seconds"]) / 3600


def reached(result: Result) -> dict[str, Result | None]:
    """Where a run first reached each milestone, and the gate. Each has `frames` and `seconds`."""
    points = {str(goal): next((p for p in result["curve"] if p["score"] >= goal), None) for goal in MILESTONES}
    return points | {"gate": result if result.get("solved") else None}


def _costs(points: list[Result]) -> Result:
    medians = {
        key: statistics.median(each[key] for each in points) if points else None for key in ("frames", "seconds")
    }
    return {"seeds": len(points)} | medians


def row(entry: Entry, results: list[Result]) -> Result:
    """Intervals are over seeds. A player that needs no training has none, so its intervals are over courses."""
    tests = [result["test"] for result in results]
    means, crashes, times = [test["mean"] for test in tests], [test["crashes"] for test in tests], [*map(hours, tests)]
    samples = means
    if entry.player:
        samples = tests[0]["scores"]
        crashes, times = tests[0]["crashed"], [seconds / 3600 for seconds in tests[0]["game_seconds"]]
    milestones = [reached(result) for result in results]
    return {
        "name": entry.name,
        "label": entry.label,
        "swept": entry.swept,
        "game": entry.game,
        "seeds": [run.experiment.seed for run in entry.runs],
        "means": means,
        "samples": samples,
        "mean": statistics.mean(means),
        "interval": intervals.of_mean(samples),
        "crashes": sum(crashes),
        "episodes": sum(len(test["scores"]) for test in tests),
        "hours": sum(times),
        "crashes_per_hour": sum(crashes) / sum(times),
        "crashes_per_hour_interval": intervals.of_rate(crashes, times),
        "reached": {goal: _costs([point for each in milestones if (point := each[goal])]) for goal in milestones[0]},
        "size": None if results[0]["size"] is None else statistics.median(result["size"] for result in results),
    }


def title(game: Result) -> str:
    return "Game: " + ", ".join(f"{key} = {value}" for key, value in game.items() if value is not None)


def tables(rows: Sequence[Result]) -> dict[str, list[Result]]:
    """The rows of each game, under its name."""
    return {name: list(own) for name, own in itertools.groupby(rows, lambda row: title(row["game"]))}


def unranked(rows: Sequence[Result]) -> list[Result]:
    """Each pair of rows in one table whose means may well be in the wrong order, the higher first."""
    return [
        {"game": one["game"], "labels": [one["label"], other["label"]], "reason": _reason(one, other)}
        for own in tables(rows).values()
        for one, other in itertools.combinations(sorted(own, key=lambda row: -row["mean"]), 2)
        if not intervals.differ(one["samples"], other["samples"])
    ]


def _reason(one: Result, other: Result) -> str:
    if not one["crashes"] and not other["crashes"]:
        return "no crashes"
    return "too few seeds" if one["seeds"] or other["seeds"] else "too few courses"


def cautions(pairs: Sequence[Result], table: str) -> Iterator[str]:
    """What `unranked` found in one table, in words."""
    others: dict[tuple[str, str], list[str]] = {}
    for pair in (pair for pair in pairs if title(pair["game"]) == table):
        others.setdefault((pair["labels"][0], pair["reason"]), []).append(pair["labels"][1])
    for (label, reason), labels in others.items():
        rest = len(labels) - _MOST_NAMED
        named = " or ".join(labels[:_MOST_NAMED] + [f"{rest} more"] * (rest > 0))
        if reason == "no crashes":
            yield f"{label} never crashed, and nor did {named}. Raise --cap or --courses to rank them."
        else:
            yield f"{reason.capitalize()} to rank {label} against {named}."


def cells(row: Result) -> list[str]:
    def cost(reached: Result) -> str:
        some = "" if reached["seeds"] == len(row["means"]) else f" ({reached['seeds']} of {len(row['means'])})"
        return f"{reached['frames'] / 1e6:.3g}M, {reached['seconds']:.0f} s{some}" if reached["seeds"] else "-"

    def rate(value: float) -> str:
        return f"{value:,.0f}" if value >= 10 else f"{value:.2g}"

    span = row["crashes_per_hour_interval"]
    hourly = rate(row["crashes_per_hour"]) + (f" ({rate(span[0])} to {rate(span[1])})" if span else "")
    return [
        row["label"],
        f"{row['mean']:,.0f}",
        "{:,.0f} to {:,.0f}".format(*row["interval"]) if row["interval"] else "-",
        f"{row['crashes']} of {row['episodes']}",
        hourly,
        *map(cost, row["reached"].values()),
        number(row["size"]),
    ]
