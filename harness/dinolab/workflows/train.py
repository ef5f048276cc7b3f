"""Starts and resumes runs."""

import logging
import shlex
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TextIO

from threadpoolctl import threadpool_limits

from dinolab import courses, files
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.runs.checkpoint import Checkpoint
from dinolab.runs.directory import RunDirectory
from dinolab.runs.progress import progress_display
from dinolab.runs.tensorboard import require_tensorboard, tensorboard_log
from dinolab.settings import Experiment
from dinolab.training import experiments
from dinolab.training.host import Hosting, ProgressFeed, hosted, require_hostable
from dinolab.training.interrupts import deferred_interrupts
from dinolab.training.trainer import Observer, RunState, Trainer
from dinolab.training.watch import Watch
from dinolab.workflows import evaluate

Summary = dict[str, Any]

_CHANGEABLE_ON_RESUME = ("budget", "test", "checkpoint_seconds", "description")
_log = logging.getLogger("dinolab")


@dataclass(frozen=True)
class Session:
    """How a run is carried out and shown. None of it changes the result."""

    browsers: BrowserOptions
    progress: TextIO | None = None
    windows: int = 0
    run_free: bool = False
    # Whether windows stay open, showing the champion, when training is over.
    linger: bool = False
    tensorboard: bool = False
    # The command's name as the user would type it.
    program: str = "dinolab"
    hosting: Hosting | None = None
    on_finish: Callable[[Summary], None] = lambda _: None

    def check(self, experiment: Experiment) -> None:
        if self.tensorboard:
            require_tensorboard()
        if self.hosting:
            require_hostable(experiment)


def train(experiment: Experiment, session: Session, out: Path | None = None) -> Summary:
    session.check(experiment)
    if out:
        RunDirectory.require_unused(out)
    with ExitStack() as stack:

        def create() -> RunDirectory:
            name = Path(experiment.name).stem if Path(experiment.name).suffix else experiment.name
            run = RunDirectory.create(out, f"{name}-seed{experiment.seed}", experiments.to_toml(experiment))
            stack.enter_context(run.locked())
            return run

        return _carry_out(experiment, session, create, None, stack)


def resume(path: Path, changes: experiments.Table, session: Session) -> Summary:
    run = RunDirectory.existing(path)
    with ExitStack() as stack:
        stack.enter_context(run.locked())
        checkpoint = Checkpoint.load(run.checkpoint) if run.checkpoint.exists() else None
        written = experiments.read_toml(run.config)
        experiment = experiments.build(experiments.merged(written, changes), str(run.config))
        original = experiments.build(checkpoint.run["settings"] if checkpoint else written, str(run.checkpoint))
        changed = experiments.differences(experiments.to_table(original), experiments.to_table(experiment))
        if refused := [key for key in changed if key.split(".")[0] not in _CHANGEABLE_ON_RESUME]:
            raise BadInput(
                f"{', '.join(refused)} cannot change in the middle of a run; only "
                f"{', '.join(_CHANGEABLE_ON_RESUME)} can. Start a new run for that."
            )
        session.check(experiment)

        def reopen() -> RunDirectory:
            files.write_text(run.config, experiments.to_toml(experiment))
            run.summary.unlink(missing_ok=True)
            return run

        return _carry_out(experiment, session, reopen, checkpoint, stack)


def _carry_out(
    experiment: Experiment,
    session: Session,
    open_run: Callable[[], RunDirectory],
    checkpoint: Checkpoint | None,
    stack: ExitStack,
) -> Summary:
    """The directory is touched only once everything that could refuse the run has had its say."""
    started = time.monotonic()
    pool = stack.enter_context(
        Pool(session.browsers, fingerprint=checkpoint.run["fingerprint"] if checkpoint else None)
    )
    # Imported while the browsers start, when Python would only wait.
    from dinolab.runs.report import write_report

    # Threads gain nothing on matrices this small, and could change the order of a sum.
    stack.enter_context(threadpool_limits(1))
    arena = BrowserArena(pool, experiment.game, experiment.driver)
    learner = experiments.learner_module(experiment.learner).Learner(
        experiment, arena, checkpoint and checkpoint.learner
    )
    state = RunState(**checkpoint.run) if checkpoint else RunState({}, pool.fingerprint)
    feed = stack.enter_context(hosted(pool, session.hosting)) if session.hosting else None
    trainer = Trainer(experiment, open_run(), arena, learner, state, started)
    run = trainer.run
    _log.info("Training %s with seed %d in %d browsers, into %s", experiment.name, experiment.seed, pool.size, run.path)
    try:
        watch = _train(trainer, pool, session, feed, stack)
        summary = _summarise(trainer, pool, feed)
    except KeyboardInterrupt:
        if state.champion:
            _log.info("Stopped. The champion so far is %s", run.champion)
        _log.info("To go on: %s resume %s", session.program, shlex.quote(str(run.path)))
        raise
    pool.close()
    run.write_summary(summary)
    write_report([run], run.report)
    session.on_finish(summary)
    if watch and session.linger and watch.viewer.attended:
        _log.info("The champion is on show. Close its window to finish.")
        watch.show_champion(Policy.load(run.champion), courses.FIRST_TEST)
    return summary


def _train(trainer: Trainer, pool: Pool, session: Session, feed: ProgressFeed | None, outer: ExitStack) -> Watch | None:
    trainer.rewind()
    watch = None
    if session.windows:
        watch = Watch(trainer, pool.launcher.game, lambda: pool.interrupted())
        outer.enter_context(watch.viewer).free = session.run_free
        watch.viewer.open(session.browsers, session.windows)
    with ExitStack() as stack, deferred_interrupts() as pool.interrupted:
        observers: list[Observer] = [feed] if feed else []
        if session.progress:
            display = progress_display(session.progress, trainer.learner.step_name, len(trainer.experiment.gate))
            observers.append(stack.enter_context(display))
        if session.tensorboard:
            observers.append(
                stack.enter_context(tensorboard_log(trainer.run.path / "tensorboard", trainer.state.step + 1))
            )
        trainer.train(observers, watch, pool.interrupted)
    return watch


def _summarise(trainer: Trainer, pool: Pool, feed: ProgressFeed | None) -> Summary:
    experiment, run, state = trainer.experiment, trainer.run, trainer.state
    return {
        "solved": trainer.solved,
        "frames": state.frames,
        "gate_frames": state.gate_frames,
        "steps": state.step,
        "seconds": round(state.seconds, 3),
        "champion": str(run.champion),
        "run": str(run.path),
        "report": str(run.report),
        "command": experiments.command(experiment, run.config),
        "fingerprint": state.fingerprint,
        "workers": pool.size,
        "test": evaluate.score(trainer.arena, Policy.load(run.champion), experiment.test),
        "browsers_replaced": pool.replaced,
        **({"volunteers": feed.host.roster()} if feed else {}),
    }
