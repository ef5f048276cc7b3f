"""Keeps the cores busy. Much of training is Python, so runs side by side each get a process."""

import json
import logging
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from dinolab.browser.chrome.options import BrowserOptions, default_workers
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput, DinolabError, counted
from dinolab.nn import formats
from dinolab.players import Player
from dinolab.policy import Policy
from dinolab.settings import Trial
from dinolab.system.processes import start_apart
from dinolab.workflows import evaluate
from dinolab.workflows.compare import training
from dinolab.workflows.compare.plan import Entry, Run
from dinolab.workflows.compare.training import Result

Outcome = Result | DinolabError

# Without -P, a file in the current folder could stand in for one of the modules.
_COMMAND = [sys.executable, "-P", "-X", "utf8", "-c", f"from {training.__name__} import main; main()"]
_MOST_LETTERS_OF_AN_ERROR = 4000
_log = logging.getLogger("dinolab")


def _as_text(run: Run) -> bool:
    """Whether another process can be told of it: objects from the caller's Python cannot travel."""
    try:
        json.dumps([run.name, run.changes], default=os.fspath)
    except TypeError:
        return False
    return True


def _noted(run: Run, outcome: Outcome) -> Outcome:
    if isinstance(outcome, dict):
        _log.info("%s: mean score %s", run.directory.path.name, f"{outcome['test']['mean']:,.0f}")
    return outcome


def _train_here(run: Run, options: BrowserOptions) -> Outcome:
    try:
        return _noted(run, training.train_and_measure(run.experiment, run.directory, options))
    except BadInput:
        raise
    except DinolabError as error:
        return error


def _train_apart(run: Run, options: BrowserOptions, lock: Path) -> Outcome:
    job = {"name": run.name, "changes": run.changes, "run": run.directory.path, "options": dict(options), "lock": lock}
    with start_apart(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        said = process.communicate(json.dumps(job, default=os.fspath).encode())[1].decode(errors="replace").strip()
    problem = said[-_MOST_LETTERS_OF_AN_ERROR:] or f"The training of {run.directory.path} was killed."
    return _noted(run, training.kept_result(run.directory) or DinolabError(problem))


def _score(pool: Pool, player: Player, trial: Trial) -> Result:
    evaluate.note_other_game(player, pool)
    test = evaluate.score(BrowserArena(pool, player.game), player, trial)
    return {"test": test, "curve": [], "size": formats.size(player.network) if isinstance(player, Policy) else None}


def _train_all(runs: Sequence[Run], options: BrowserOptions) -> dict[Path, Outcome]:
    workers = options.workers or default_workers()
    apart = [run for run in runs if _as_text(run)]
    at_once = min(workers, len(apart))
    futures: dict[Path, Future[Outcome]] = {}
    if at_once > 1:
        _log.info("Training %s, %d at a time.", counted(len(apart), "run"), at_once)
        share = options.model_copy(update={"workers": workers // at_once})
        with ExitStack() as stack:
            lock = Path(stack.enter_context(tempfile.TemporaryDirectory()), "running.lock")
            # On the way out: start no more, free the lock so that each process checkpoints, and wait for them.
            threads = stack.enter_context(ThreadPoolExecutor(at_once))
            stack.enter_context(FileLock(lock))
            stack.callback(threads.shutdown, wait=False, cancel_futures=True)
            futures = {run.directory.path: threads.submit(_train_apart, run, share, lock) for run in apart}
            # Windows does not let Ctrl-C end an endless wait.
            while wait(futures.values(), 0.2).not_done:
                pass
    return {
        run.directory.path: future.result()
        if (future := futures.get(run.directory.path))
        else _train_here(run, options)
        for run in runs
    }


def carry_out(entries: Sequence[Entry], trial: Trial, options: BrowserOptions) -> list[list[Outcome]]:
    """For each entry, its player's result or those of its runs. Players go first, since users' agents may raise."""
    scored = {}
    if players := {place: entry.player for place, entry in enumerate(entries) if entry.player}:
        with Pool(options, useful=trial.courses) as pool:
            scored = {place: _score(pool, player, trial) for place, player in players.items()}
    runs = [run for entry in entries for run in entry.runs]
    done: dict[Path, Outcome] = {
        run.directory.path: result for run in runs if (result := training.kept_result(run.directory))
    }
    try:
        done |= _train_all([run for run in runs if run.directory.path not in done], options)
    except KeyboardInterrupt:
        _log.info("Stopped. The same comparison again goes on from here.")
        raise
    return [[done[run.directory.path] for run in entry.runs] or [scored[place]] for place, entry in enumerate(entries)]
