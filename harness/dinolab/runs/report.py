"""The report of one run, or of several overlaid."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dinolab import files
from dinolab.errors import BadInput
from dinolab.nn import formats
from dinolab.policy import Policy
from dinolab.runs import charts
from dinolab.runs.diagram import diagram
from dinolab.runs.directory import RunDirectory
from dinolab.runs.markup import Markup, card, page, table, tag
from dinolab.runs.progress import number

_OWN_SERIES = {"average_loss": "Loss", "dead_units": "Share of dead units", "births": "Births"}
_MOST_CAUSES = 15


class _Run(NamedTuple):
    metrics: list[dict[str, Any]]
    champion: Policy
    summary: dict[str, Any] | None

    @classmethod
    def read(cls, run: RunDirectory) -> "_Run":
        if not (metrics := run.read_metrics()):
            raise BadInput(f"{run.path} has not finished a step, so there is nothing to report.")
        return cls(metrics, Policy.load(run.champion), run.read_summary())


def _overview(runs: dict[str, _Run]) -> Markup:
    rows = []
    for name, (metrics, champion, summary) in runs.items():
        last, test = metrics[-1], summary and summary["test"]
        state = "unfinished" if not summary else "solved" if summary["solved"] else "out of budget"
        tested = (
            [number(test["mean"]), f"{test['crashes']} of {len(test['scores'])}", number(test["cap"])]
            if test
            else "---"
        )
        figures = (last["step"], last["frames"], last["seconds"], formats.size(champion.network))
        rows.append([name, state, *map(number, figures), *tested])
    headings = ["run", "state", "steps", "frames", "seconds", "edges", "test mean", "test crashes", "cap"]
    return card("Result", table(headings, rows), wide=True)


def _causes(test: dict[str, Any]) -> Markup:
    if not test["causes"]:
        return tag("p", f"Nothing: it reached {test['cap']:,} on all {len(test['scores'])} test courses.")
    rows = [
        [cause["obstacle"], cause["speed"], f"{cause['hertz']} Hz", cause["crashes"], cause["course"]]
        for cause in test["causes"][:_MOST_CAUSES]
    ]
    return table(["obstacle", "speed", "display", "crashes", "a course to replay"], rows)


def _cards(runs: dict[str, _Run]) -> Iterator[Markup]:
    yield _overview(runs)
    metrics = {name: run.metrics for name, run in runs.items()}
    yield card("Learning by frames", Markup(charts.curves(metrics, "frames")))
    yield card("Learning by time", Markup(charts.curves(metrics, "seconds")))
    summaries = {name: run.summary for name, run in runs.items() if run.summary}
    if summaries:
        scores = {name: summary["test"]["scores"] for name, summary in summaries.items()}
        yield card("Test scores", Markup(charts.test_scores(scores)))
    for name, run in runs.items():
        whose = f" ({name})" if len(runs) > 1 else ""
        drawing = Markup(charts.network(diagram(run.champion.network, run.champion.game)))
        yield card(
            f"The champion's network{whose}", drawing, tag("p", "Blue edges are positive, orange ones negative.")
        )
        if "species_sizes" in run.metrics[0]:
            yield card(f"Species{whose}", Markup(charts.species(run.metrics)))
        for key in sorted(_OWN_SERIES.keys() & run.metrics[0].keys()):
            yield card(_OWN_SERIES[key] + whose, Markup(charts.series(run.metrics, key)))
        if run.summary:
            yield card(f"What killed it{whose}", _causes(run.summary["test"]))
    if summaries:
        yield card("To reproduce", *(tag("pre", summary["command"]) for summary in summaries.values()), wide=True)


def write_report(runs: Sequence[RunDirectory], path: Path) -> None:
    read = {str(run.path): _Run.read(run) for run in runs}
    files.write_text(path, page(" and ".join(read), _cards(read)))
