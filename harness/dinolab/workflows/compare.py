"""Trains several experiments on several seeds, and sets their results side by side."""

import hashlib
import json
import logging
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dinolab import courses, files, user_code
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput, counted
from dinolab.nn import formats
from dinolab.nn.baselines import BASELINES
from dinolab.players import Player, find_player
from dinolab.policy import Policy
from dinolab.runs import charts
from dinolab.runs.directory import RunDirectory, slug
from dinolab.runs.markup import Markup, card, glossary, page, table, tag
from dinolab.runs.progress import number
from dinolab.runs.report import TERMS
from dinolab.settings import Experiment, GameSettings, Trial, checked
from dinolab.training import experiments, learners
from dinolab.user_agents.settings import VIEW_KEYS, AgentSettings
from dinolab.workflows import evaluate, train

Result = dict[str, Any]
Plan = dict[str, list[tuple[Experiment, RunDirectory]]]
Players = dict[str, Player]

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
    due, last = 0.0, max(metrics, default=0)
    for best in run.read_bests():
        if len(reached) < len(MILESTONES) and best["step"] in metrics and best["step"] >= min(due, last):
            due = best["step"] * _STEP_SPACING
            mean = arena.play([best["network"]], _MILESTONE_COURSES, _MILESTONE_CAP)["score"].mean()
            reached = {str(goal): metrics[best["step"]] for goal in MILESTONES if mean >= goal} | reached
    return reached


def _named_learner(experiment: Experiment) -> object:
    """A learner from outside dinolab, which the user has named in this call."""
    return experiment.learner if learners.is_own(experiment.learner) else None


def _digest(run: RunDirectory) -> str:
    """Changes whenever the run's result may have."""
    contents = (path.read_bytes() for path in (run.config, run.champion, run.summary) if path.exists())
    return hashlib.sha256(b"".join(contents)).hexdigest()


def _train_once(experiment: Experiment, run: RunDirectory, options: BrowserOptions) -> Result:
    """Whatever an earlier, interrupted comparison finished is not done again."""
    kept = run.path / "comparison.json"
    if kept.exists():
        result = files.parse_json(files.read_text(kept, "result", 64 * files.MEGABYTE), kept, "result")
        if result.get("digest") == _digest(run):
            return result
    session = train.Session(options)
    if run.config.exists():
        summary = train.resume(run.path, {}, session, _named_learner(experiment))
    else:
        summary = train.train(experiment, session, run.path)
    with Pool(options) as pool:
        reached = _milestones(BrowserArena(pool, experiment.test.conditions(experiment.game)), run)
    if summary["solved"]:
        reached["gate"] = [summary["frames"], summary["seconds"]]
    result = {"test": summary["test"], "reached": reached, "size": formats.size(Policy.load(run.champion).network)}
    files.write_text(kept, json.dumps(result | {"digest": _digest(run)}))
    return result


def _players(names: Sequence[str], asked: AgentSettings) -> Iterator[tuple[str, Player]]:
    """The names that need no training: baselines, and users' agents. A user's learner has a `step` method."""
    view = asked.model_dump(include=set(VIEW_KEYS), exclude_unset=True)
    for name in names:
        if name in BASELINES:
            yield name, find_player(name, {"decision_interval": asked.decision_interval})
        elif "+" not in name and user_code.is_reference(name) and not hasattr(user_code.load(name), "step"):
            yield name, find_player(name, view)


def _score(player: Player, trial: Trial, options: BrowserOptions) -> Result:
    with Pool(options) as pool:
        test = evaluate.score(BrowserArena(pool, player.game), player, trial)
    return {"test": test, "reached": {}, "size": formats.size(player.network) if isinstance(player, Policy) else None}


def _row(name: str, game: Result, results: list[Result]) -> Result:
    means = [result["test"]["mean"] for result in results]
    reached = {}
    for goal in (*map(str, MILESTONES), "gate"):
        costs = [result["reached"][goal] for result in results if goal in result["reached"]]
        frames, seconds = map(statistics.median, zip(*costs, strict=True)) if costs else (None, None)
        reached[goal] = {"seeds": len(costs), "frames": frames, "seconds": seconds}
    return {
        "name": name,
        "game": game,
        "means": means,
        "mean": statistics.mean(means),
        "crashes": sum(result["test"]["crashes"] for result in results),
        "episodes": sum(len(result["test"]["scores"]) for result in results),
        "reached": reached,
        "size": None if results[0]["size"] is None else statistics.median(result["size"] for result in results),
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


def tables(rows: list[Result]) -> dict[str, list[Result]]:
    """The rows of each game, under its name."""
    grouped: dict[str, list[Result]] = {}
    for row in rows:
        settings = ", ".join(f"{key} = {value}" for key, value in row["game"].items() if value is not None)
        grouped.setdefault(f"Game: {settings}", []).append(row)
    return grouped


def _plan(names: Sequence[str], players: Players, seeds: int, changes: experiments.Table, out: Path) -> Plan:
    """Check everything before training anything."""
    plan: Plan = {name: [] for name in names}
    if len({slug(name) for name in plan}) < len(plan):
        raise BadInput("Two of these names differ only in punctuation, and would share a folder. Rename one.")
    for name, seed in ((name, seed) for name in plan if name not in players for seed in range(1, seeds + 1)):
        experiment = experiments.load(name, changes | {"seed": seed})
        run = RunDirectory(out / f"{slug(name)}-seed{seed}")
        if run.config.exists():
            trained = experiments.build(experiments.read_toml(run.config), str(run.config), _named_learner(experiment))
            if changed := list(experiments.differences(trained.model_dump(), experiment.model_dump())):
                raise BadInput(f"{run.path} was trained with another {', '.join(changed)}. Choose another --out.")
        else:
            run.require_unused()
        plan[name].append((experiment, run))
    return plan


def _game_of(game: GameSettings, trial: Trial) -> Result:
    return trial.conditions(game).model_dump(include=GameSettings.model_fields.keys() - set(VIEW_KEYS))


def _rows(plan: Plan, players: Players, trial: Trial, asked: GameSettings, options: BrowserOptions) -> Iterator[Result]:
    """Baselines and agents play each game that an experiment does, or else the one that was asked for."""
    games = {name: _game_of(runs[0][0].game, trial) for name, runs in plan.items() if runs}
    distinct = {json.dumps(game): game for game in games.values() or [_game_of(asked, trial)]}
    for game in distinct.values():
        for name, runs in plan.items():
            if not runs:
                yield _row(name, game, [_score(find_player(players[name], game), trial, options)])
            elif games[name] == game:
                yield _row(name, game, [_train_once(*each, options) for each in runs])


def _cards(rows: list[Result], seeds: int, trial: Trial) -> Iterator[Markup]:
    method = (
        f"{counted(seeds, 'seed')} each; {counted(trial.courses, 'test course')} to {trial.cap:,}. A milestone is the "
        f"median frames and time until a step's best first averaged that score on {len(_MILESTONE_COURSES)} "
        "validation courses."
    )
    for game, own in tables(rows).items():
        yield card("Results", tag("p", game), table(HEADINGS, map(cells, own)), tag("p", method), wide=True)
        chart = charts.comparison({row["name"]: row["means"] for row in own}, trial.cap)
        yield card("Test scores", chart, wide=True)
    yield glossary(TERMS)


def compare(
    names: Sequence[str], seeds: int, trial: Trial, changes: experiments.Table, out: Path, options: BrowserOptions
) -> Result:
    if fixed := sorted({"seed", "test"} & changes.keys()):
        raise BadInput(f"compare sets {fixed[0]} itself. Use --seeds, --courses and --cap.")
    asked = checked(AgentSettings, changes.get("game", {}), "--set game")
    players = dict(_players(names, asked))
    unused = sorted(changes.keys() - {"game"})
    if "observation" in asked.model_fields_set and set(names) <= BASELINES.keys():
        unused.append("game.observation")
    if unused and set(names) == players.keys():
        raise BadInput(f"{unused[0]} has no effect on a baseline or an agent. Name an experiment too, or leave it out.")
    if out.exists() and not out.is_dir():
        raise BadInput(f"--out {out} is a file. Name a directory.")
    files.require_replaceable(report := out / "comparison.html")
    plan = _plan(names, players, seeds, changes | {"test": trial.model_dump(exclude_none=True)}, out)
    rows = []
    for row in _rows(plan, players, trial, asked.game, options):
        rows.append(row)
        _log.info("%s: mean score %s", row["name"], f"{row['mean']:,.0f}")
    out.mkdir(parents=True, exist_ok=True)
    files.write_text(report, page("comparison", _cards(rows, seeds, trial)))
    return {"rows": rows, "report": str(report)}
