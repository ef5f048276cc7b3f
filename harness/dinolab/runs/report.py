"""The report of one run, or of several overlaid."""

import math
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dinolab import files
from dinolab.errors import counted
from dinolab.nn import formats
from dinolab.runs import charts
from dinolab.runs.charts import Line, Pen
from dinolab.runs.diagram import diagram
from dinolab.runs.directory import RunDirectory
from dinolab.runs.markup import Markup, card, folded, glossary, joined, page, table, tag
from dinolab.runs.overlay import Group, Run, groups
from dinolab.runs.progress import number

TERMS = {
    "course": "One numbered sequence of obstacles. Test courses are never met in training.",
    "score": "The number that the game shows. A dino that does nothing scores about 40.",
    "cap": "The score at which a course ends without a crash.",
    "step": "A generation, or a learner's own unit of work.",
    "frames": "Game updates, summed over all dinos: the cost of training, on any machine.",
    "gate": "Stages of validation courses, which a step's best network has to pass.",
    "solved": "A network passed the whole gate before the budget of frames, steps or seconds ran out.",
    "champion": "The network that got furthest through the gate. It alone plays the test courses.",
    "edges": "A network's connections, each with a weight.",
}
# A learner's own figures: the title, the axis and the caption of each.
_OWN_SERIES = {
    "average_loss": ("Loss", "loss", "What each update tries to lower, such as the error of the predictions."),
    "epsilon": ("Exploration", "epsilon", "The chance that an action was drawn at random, to try something new."),
    "dead_units": ("Dead units", "share of units", "Hidden units that stay silent whatever they see."),
    "divergence": ("Commitment", "divergence", "How far the actions' chances are from those of random play, in nats."),
    "births": ("Births", "births so far", "Each dino that crashes is replaced by a child of the living."),
}
_CAUSES_UNFOLDED = 10
_MOST_IN_TITLE = 2


def _result(name: Markup, run: Run) -> list[object]:
    last, summary = run.metrics[-1], run.summary
    figures = [f"{last['step']:,}", *map(number, (last["frames"], last["seconds"], formats.size(run.champion.network)))]
    if not summary:
        return [name, "unfinished", *figures, "-", "-", "-"]
    test = summary["test"]
    tested = [number(test["mean"]), f"{test['crashes']:,} of {len(test['scores']):,}", number(test["cap"])]
    return [name, "solved" if summary["solved"] else "out of budget", *figures, *tested]


def _group_result(group: Group) -> list[object]:
    lasts = [run.metrics[-1] for run in group.runs]
    costs = [[last[key] for last in lasts] for key in ("step", "frames", "seconds")]
    sizes = [formats.size(run.champion.network) for run in group.runs]
    summaries = [run.summary for run in group.runs if run.summary]
    tested = ["-"] * 3
    if tests := [summary["test"] for summary in summaries]:
        crashes = f"{sum(test['crashes'] for test in tests):,} of {sum(len(test['scores']) for test in tests):,}"
        tested = [number(statistics.mean(test["mean"] for test in tests)), crashes, number(tests[0]["cap"])]
    solved = f"{sum(summary['solved'] for summary in summaries)} of {len(group.runs)} solved"
    return [tag("b", group.name), solved, *(number(statistics.median(each)) for each in (*costs, sizes)), *tested]


def _overview(experiments: list[Group], pens: dict[str, Pen]) -> Markup:
    rows = []
    # Lone runs go first, where no group's row can seem to cover them.
    for group in sorted(experiments, key=lambda group: len(group.runs) > 1):
        if len(group.runs) > 1:
            rows.append(_group_result(group))
        rows += [_result(joined(*[pens[run.name].swatch()] * (len(pens) > 1), run.name), run) for run in group.runs]
    headings = ["run", "state", "steps", "frames", "seconds", "edges", "test mean", "test crashes", "cap"]
    note = "A bold row sums up the seeds of one experiment: their median costs, and all their test courses together."
    return card("Result", table(headings, rows), *[tag("p", note)] * (len(rows) > len(pens)), wide=True)


def _line(run: Run, pen: Pen, across: str, key: str) -> Line:
    rows = [row for row in run.metrics if isinstance(row.get(key), int | float) and math.isfinite(row[key])]
    return Line(pen, [row[across] for row in rows], [row[key] for row in rows])


def _smoothing(runs: Sequence[Run]) -> str:
    long = any(len(run.metrics) > charts.MOST_POINTS for run in runs)
    return " Neighbouring steps are averaged, and the shade spans their lowest and highest values." * long


def _learning(runs: Sequence[Run], pens: dict[str, Pen], key: Markup) -> Iterator[Markup]:
    if len(runs) == 1:
        drawn = [(runs[0], Pen.numbered(index), name) for index, name in enumerate(("best", "mean"))]
        key = charts.key((pen, name) for _, pen, name in drawn)
        what = "The best and the mean score of each step, on training courses."
        what += " This run made one step, so each is a dot." * (len(runs[0].metrics) == 1)
    else:
        drawn = [(run, pens[run.name], "best") for run in runs]
        what = "The best score of each step, on training courses. Learners count it differently: judge by the test."
    if any(run.generational for run in runs):
        what += " A generation's is score a life, added up from course to course until a crash, so it can pass the cap."
    captions = {"frames": what + _smoothing(runs), "seconds": "The same scores, against the time that training took."}
    for (across, caption), title in zip(captions.items(), ("Learning by frames", "Learning by time"), strict=True):
        lines = [_line(run, pen, across, name) for run, pen, name in drawn]
        yield card(title, charts.curves(lines, across, "training score"), key, tag("p", caption))


def _test_scores(runs: Sequence[Run], pens: dict[str, Pen], key: Markup) -> Markup:
    tests = [(pens[run.name], run.summary["test"]["scores"]) for run in runs if run.summary]
    caption = "The share of test courses on which the champion reached each score. The line falls at every crash."
    if untested := [run.name for run in runs if not run.summary]:
        caption = f"{caption * bool(tests)} Unfinished, and so not tested yet: {', '.join(untested)}."
    return card("Test scores", *([charts.survival(tests), key] if tests else []), tag("p", caption))


def _causes(test: dict[str, Any]) -> Markup:
    def listing(causes: list[dict[str, Any]]) -> Markup:
        rows = ([c["obstacle"], c["speed"], f"{c['hertz']} Hz", c["crashes"], c["course"]] for c in causes)
        return table(["obstacle", "speed", "display", "crashes", "course"], rows)

    if not test["causes"]:
        return tag("p", f"Nothing: it reached the cap of {test['cap']:,} on every test course.")
    parts = [listing(test["causes"][:_CAUSES_UNFOLDED])]
    if rest := test["causes"][_CAUSES_UNFOLDED:]:
        crashes = counted(sum(cause["crashes"] for cause in rest), "crash", "crashes")
        parts.append(folded(f"{counted(len(rest), 'more cause')}, with {crashes}", listing(rest)))
    caption = (
        "Crashes in the test, the commonest first. x3 is three cacti in a row, speed rises from 6 as a course goes on, "
        "and display is the screen's refresh rate. To see why it crashed, give its course to "
    )
    return joined(*parts, tag("p", caption, tag("code", "dinolab explain --course"), "."))


def _details(run: Run) -> Iterator[Markup]:
    if run.summary:
        yield card("What killed it", _causes(run.summary["test"]))
    layout = diagram(run.champion.network, run.champion.game)
    caption = "What the dino sees is on the left, and what it can do on the right."
    caption += " Blue edges are positive and orange ones negative; wider is stronger." * bool(layout["edges"])
    yield card("The champion's network", charts.network(layout), tag("p", f"{caption} {layout['note']}"))
    if rows := [row for row in run.metrics if "species_sizes" in row]:
        count = len({name for row in rows for name in row["species_sizes"]})
        caption = f"A band is a species: a family of similar networks (genomes). This run had {count:,}."
        caption += f" All but the {charts.MOST_SPECIES} largest are left blank." * (count > charts.MOST_SPECIES)
        yield card("Species", charts.species(rows), tag("p", caption))
    for key, (title, axis, caption) in _OWN_SERIES.items():
        if (line := _line(run, Pen.numbered(0), "step", key)).x:
            yield card(title, charts.curves([line], "step", axis), tag("p", caption + _smoothing([run])))
        elif key in run.metrics[0]:
            yield card(title, tag("p", "Not measured: the run stopped before it began to learn."))


def _cards(runs: list[Run]) -> Iterator[Markup]:
    experiments = groups(runs)
    # Seeds share their experiment's pen, unless there is nothing else to tell apart.
    drawn = experiments if len(experiments) > 1 else [Group(run.name, [run]) for run in runs]
    pens = {run.name: Pen.numbered(index) for index, group in enumerate(drawn) for run in group.runs}
    key = charts.key((pens[group.runs[0].name], group.name) for group in drawn) if len(runs) > 1 else Markup()
    yield _overview(experiments, pens)
    yield from _learning(runs, pens, key)
    yield _test_scores(runs, pens, key)
    if len(runs) == 1:
        yield from _details(runs[0])
    else:
        each = (folded(joined(pens[r.name].swatch(), r.name), tag("div", *_details(r), css="cards")) for r in runs)
        yield card("Each run's crashes and network", *each, wide=True)
    if commands := [tag("pre", run.summary["command"]) for run in runs if run.summary]:
        yield card("To reproduce", *commands, wide=True)
    yield glossary(TERMS)


def write_report(runs: Sequence[RunDirectory], path: Path) -> None:
    read = {run.name: run for run in map(Run.read, runs)}
    title = " and ".join(read) if len(read) <= _MOST_IN_TITLE else counted(len(read), "run")
    files.write_text(path, page(title, _cards(list(read.values()))))
