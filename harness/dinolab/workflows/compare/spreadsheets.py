"""A comparison as tidy CSV files: a row a run, a row a test course, and a row a point of a learning curve."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from dinolab import files
from dinolab.workflows.compare.plan import text
from dinolab.workflows.compare.rows import MILESTONES, Finished, Result, hours, reached, title

START = b"name,seed,"
_GOALS = [f"{cost}_to_{goal}" for goal in MILESTONES for cost in ("frames", "seconds")]


def _runs(result: Result) -> Iterator[list[Any]]:
    test, points = result["test"], reached(result)
    scores = [test["mean"], test["median"], test["crashes"], len(test["scores"]), test["cap"]]
    training = [result.get(key) for key in ("solved", "steps", "frames", "seconds")]
    costs = [(points[str(goal)] or {}).get(cost) for goal in MILESTONES for cost in ("frames", "seconds")]
    yield [*scores, hours(test), test["crashes"] / hours(test), *training, *costs, result["size"]]


def _courses(result: Result) -> Iterator[list[Any]]:
    test = result["test"]
    for place, figures in enumerate(zip(test["scores"], test["crashed"], test["game_seconds"], strict=True)):
        yield [test["first_course"] + place, *figures]


def _curves(result: Result) -> Iterator[list[Any]]:
    return ([point[key] for key in SHEETS["curves"][0]] for point in result["curve"])


_SCORES = ["mean", "median", "crashes", "courses", "cap", "hours", "crashes_per_hour"]
# The columns of each file, after those that say whose row it is, and what fills them.
SHEETS = {
    "runs": ([*_SCORES, "solved", "steps", "frames", "seconds", *_GOALS, "edges"], _runs),
    "courses": (["course", "score", "crashed", "game_seconds"], _courses),
    "curves": (["step", "frames", "seconds", "score"], _curves),
}


def _cell(value: Any) -> Any:
    """A spreadsheet would run a text that starts like a formula, unless an apostrophe comes first."""
    if value is None or isinstance(value, int | float):
        return value
    words = text(value)
    return f"'{words}" if words.lstrip().startswith(("=", "+", "-", "@")) else words


def write(path: Path, sheet: str, finished: Finished, swept: Sequence[str]) -> None:
    columns, figures = SHEETS[sheet]
    writer = csv.writer(lines := io.StringIO())
    writer.writerow(["name", "seed", *swept, *columns, "game"])
    for entry, results in finished:
        for seed, result in zip_longest([run.experiment.seed for run in entry.runs], results):
            whose = [_cell(entry.name), seed, *(_cell(entry.swept.get(key)) for key in swept)]
            game = title(entry.game).partition(" ")[2]
            writer.writerows([*whose, *each, game] for each in figures(result))
    # Excel reads UTF-8 only after a byte order mark, which plain readers would take for part of the first heading.
    with files.replacing(path) as file:
        file.write(lines.getvalue().encode("utf-8" if lines.getvalue().isascii() else "utf-8-sig", "replace"))
