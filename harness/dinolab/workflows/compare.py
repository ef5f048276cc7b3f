"""Trains several experiments on several seeds, and sets their results side by side."""

import json
import logging
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from dinolab import courses, files, policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput
from dinolab.nn import formats
from dinolab.nn.baselines import BASELINES
from dinolab.policy import Policy
from dinolab.runs import charts
from dinolab.runs.directory import RunDirectory, slug
from dinolab.runs.markup import Markup, card, page, table, tag
from dinolab.runs.progress import number
from dinolab.settings import Experiment, Trial
from dinolab.training import experiments
from dinolab.workflows import evaluate, train

Result = dict[str, Any]

MILESTONES = (1000, 7900)
_MILESTONE_COURSES = range(courses.FIRST_TEST - 10, courses.FIRST_TEST)
_MILESTONE_CAP = 10_000
# Later steps are tried ever more sparsely, so a milestone's step is known to within this factor.
_STEP_SPACING = 1.1
HEADINGS = ["experiment", "mean score", "range", "crashes", "to 1,000", "to 7,900", "to the gate", "edges"]
_log = logging.getLogger("dinolab")


def _milestones(arena: BrowserArena, run: RunDirectory) -> dict[str, Any]:
    """Frames and seconds until a step's best first averaged each milestone. Learners' own scores do not compare."""
    metrics = {row["step"]: [row["frames"], row["seconds"]] for row in run.read_metrics()}
    reached: dict[str, Any] = {}
    due = 0.0
    for best in run.read_bests():
        if len(reached) < len(MILESTONES) and (best["step"] >= due or best["step"] == len(metrics)):
            due = best["step"] * _STEP_SPACING
            mean = arena.play([best["network"]], _MILESTONE_COURSES, _MILESTONE_CAP)["score"].mean()
            reached = {str(goal): metrics[best["step"]] for goal in MILESTONES if mean >= goal} | reached
    return reached


def _train_once(experiment: Experiment, run: RunDirectory, options: BrowserOptions) -> Result:
    """Whatever an earlier, interrupted comparison finished is not done again."""
    kept = run.path / "comparison.json"
    if kept.exists():
        return files.parse_json(files.read_text(kept, "result", 64 * files.MEGABYTE), kept, "result")
    session = train.Session(options)
    summary = train.resume(run.path, {}, session) if run.config.exists() else train.train(experiment, session, run.path)
    with Pool(options) as pool:
        reached = _milestones(BrowserArena(pool, experiment.game), run)
    if summary["solved"]:
        reached["gate"] = [summary["frames"], summary["seconds"]]
    result = {"test": summary["test"], "reached": reached, "size": formats.size(Policy.load(run.champion).network)}
    files.write_text(kept, json.dumps(result))
    return result


def _score_baseline(name: str, trial: Trial, options: BrowserOptions) -> Result:
    baseline = policy.find(name)
    with Pool(options) as pool:
        test = evaluate.score(BrowserArena(pool, baseline.game), baseline, trial)
    return {"test": test, "reached": {}, "size": formats.size(baseline.network)}


def _row(name: str, results: list[Result]) -> Result:
    means = [result["test"]["mean"] for result in results]
    reached = {}
    for goal in (*map(str, MILESTONES), "gate"):
        costs = [result["reached"][goal] for result in results if goal in result["reached"]]
        frames, seconds = map(statistics.median, zip(*costs, strict=True)) if costs else (None, None)
        reached[goal] = {"seeds": len(costs), "frames": frames, "seconds": seconds}
    return {
        "name": name,
        "means": means,
        "mean": statistics.mean(means),
        "crashes": sum(result["test"]["crashes"] for result in results),
        "episodes": sum(len(result["test"]["scores"]) for result in results),
        "reached": reached,
        "size": statistics.median(result["size"] for result in results),
    }


def cells(row: Result) -> list[str]:
    def cost(reached: Result) -> str:
        some = "" if reached["seeds"] == len(row["means"]) else f" ({reached['seeds']} of {len(row['means'])})"
        return f"{reached['frames'] / 1e6:.3g}M, {reached['seconds']:.0f} s{some}" if reached["seeds"] else "-"

    spread = f"{min(row['means']):,.0f} to {max(row['means']):,.0f}"
    crashes = f"{row['crashes']} of {row['episodes']}"
    return [
        row["name"],
        f"{row['mean']:,.0f}",
        spread,
        crashes,
        *map(cost, row["reached"].values()),
        number(row["size"]),
    ]


def _plan(
    names: Sequence[str], seeds: int, changes: experiments.Table, out: Path
) -> dict[str, list[tuple[Experiment, RunDirectory]]]:
    """Check everything before training anything."""
    plan: dict[str, list[tuple[Experiment, RunDirectory]]] = {name: [] for name in names}
    if len({slug(name) for name in plan}) < len(plan):
        raise BadInput("Two of these names differ only in punctuation, and would share a folder. Rename one.")
    for name, seed in ((name, seed) for name in plan if name not in BASELINES for seed in range(1, seeds + 1)):
        experiment = experiments.load(name, changes | {"seed": seed})
        run = RunDirectory(out / f"{slug(name)}-seed{seed}")
        if run.config.exists():
            changed = list(experiments.differences(experiments.read_toml(run.config), experiments.to_table(experiment)))
            if changed:
                raise BadInput(f"{run.path} was trained with another {', '.join(changed)}. Choose another --out.")
        plan[name].append((experiment, run))
    return plan


def compare(
    names: Sequence[str], seeds: int, trial: Trial, changes: experiments.Table, out: Path, options: BrowserOptions
) -> Result:
    if fixed := sorted({"seed", "test"} & changes.keys()):
        raise BadInput(f"compare sets {fixed[0]} itself. Use --seeds, --courses and --cap.")
    rows = []
    for name, runs in _plan(names, seeds, changes | {"test": trial.model_dump(exclude_none=True)}, out).items():
        results = [_train_once(*each, options) for each in runs] or [_score_baseline(name, trial, options)]
        rows.append(_row(name, results))
        _log.info("%s: mean score %s", name, f"{rows[-1]['mean']:,.0f}")
    method = (
        f"{seeds} seeds each; {trial.courses} test courses to {trial.cap:,}. A milestone is the median frames and time "
        f"until a step's best first averaged that score on {len(_MILESTONE_COURSES)} validation courses."
    )
    chart = Markup(charts.comparison({row["name"]: row["means"] for row in rows}, trial.cap))
    cards = [
        card("Results", table(HEADINGS, map(cells, rows)), tag("p", method), wide=True),
        card("Test scores", chart, wide=True),
    ]
    out.mkdir(parents=True, exist_ok=True)
    files.write_text(out / "comparison.html", page("comparison", cards))
    return {"rows": rows, "report": str(out / "comparison.html")}
