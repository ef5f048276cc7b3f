"""Trains one run of a comparison, and measures what its tables need. It also runs as a process of its own."""

import _thread
import hashlib
import json
import sys
import threading
from pathlib import Path
from typing import Any

from filelock import FileLock

from dinolab import courses, files
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import DinolabError
from dinolab.nn import formats
from dinolab.policy import Policy
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Experiment
from dinolab.system.processes import claim_process
from dinolab.training import experiments
from dinolab.workflows import train
from dinolab.workflows.compare.plan import named_learner

Result = dict[str, Any]

CURVE_COURSES = range(courses.FIRST_TEST - 10, courses.FIRST_TEST)
CURVE_CAP = 10_000
# Later steps are measured ever more sparsely, so a milestone's step is known to within this factor.
_STEP_SPACING = 1.1
_KEPT = "comparison.json"


def _curve(arena: BrowserArena, run: RunDirectory) -> list[Result]:
    """The mean score of some steps' best networks on validation courses. Learners' own scores do not compare."""
    metrics = {row["step"]: row for row in run.read_metrics()}
    points, due, last = [], 0.0, max(metrics, default=0)
    for best in run.read_bests():
        if (row := metrics.get(best["step"])) and row["step"] >= min(due, last):
            due = row["step"] * _STEP_SPACING
            score = float(arena.play([best["network"]], CURVE_COURSES, CURVE_CAP)["score"].mean())
            points.append({key: row[key] for key in ("step", "frames", "seconds")} | {"score": score})
    return points


def _digest(run: RunDirectory) -> str:
    """Changes whenever the run's result may have."""
    contents = (path.read_bytes() for path in (run.config, run.champion, run.summary) if path.exists())
    return hashlib.sha256(b"".join(contents)).hexdigest()


def kept_result(run: RunDirectory) -> Result | None:
    """What an earlier comparison finished, if it still holds."""
    if not (path := run.path / _KEPT).exists():
        return None
    result = files.parse_json(files.read_text(path, "result", 256 * files.MEGABYTE), path, "result")
    return result if result.get("digest") == _digest(run) and "curve" in result else None


def train_and_measure(experiment: Experiment, run: RunDirectory, options: BrowserOptions) -> Result:
    session = train.Session(options)
    if run.config.exists():
        summary = train.resume(run.path, {}, session, named_learner(experiment))
    else:
        summary = train.train(experiment, session, run.path)
    with Pool(options) as pool:
        curve = _curve(BrowserArena(pool, experiment.test.conditions(experiment.game)), run)
    result = {key: summary[key] for key in ("test", "solved", "steps", "frames", "seconds")}
    result |= {"curve": curve, "size": formats.size(Policy.load(run.champion).network), "digest": _digest(run)}
    files.write_text(run.path / _KEPT, json.dumps(result))
    return result


def _interrupt_when_free(lock: str) -> None:
    """The comparison holds the lock until it stops, however it stops."""
    with FileLock(lock):
        _thread.interrupt_main()


def main() -> None:
    """Reads its job from standard input. If it fails, its last line of output says why."""
    job = json.load(sys.stdin)
    claim_process()
    threading.Thread(target=_interrupt_when_free, args=[job["lock"]], daemon=True).start()
    try:
        experiment = experiments.load(job["name"], job["changes"])
        train_and_measure(experiment, RunDirectory(Path(job["run"])), BrowserOptions(**job["options"]))
    except (DinolabError, OSError) as error:
        sys.exit(str(error))
