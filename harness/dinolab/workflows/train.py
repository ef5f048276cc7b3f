"""Starts and resumes runs."""

import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TextIO

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.errors import counted
from dinolab.policy import Policy
from dinolab.runs.checkpoint import Checkpoint
from dinolab.runs.directory import RunDirectory
from dinolab.runs.notebook import notebook_progress
from dinolab.runs.progress import progress_display
from dinolab.runs.tensorboard import require_tensorboard, tensorboard_log
from dinolab.settings import Experiment
from dinolab.system import shell
from dinolab.training import captions, experiments, learners, resuming
from dinolab.training.blas import one_blas_thread
from dinolab.training.host import Hosting, ProgressFeed, hosted, require_hostable
from dinolab.training.interrupts import deferred_interrupts
from dinolab.training.trainer import Observer, RunState, Trainer
from dinolab.training.watch import Watch
from dinolab.workflows import evaluate

Summary = dict[str, Any]

_log = logging.getLogger("dinolab")


@dataclass(frozen=True)
class Session:
    """How a run is carried out and shown. None of it changes the result."""

    browsers: BrowserOptions
    progress: TextIO | None = None
    # Whether progress goes to the cell of a notebook.
    notebook: bool = False
    windows: int = 0
    run_free: bool = False
    # Whether windows stay open, showing the champion, when training is over.
    linger: bool = False
    tensorboard: bool = False
    # The command's name as the user would type it.
    program: str = "dinolab"
    # The options that `resume` needs to carry the run out in the same way.
    resume_options: Sequence[str] = ()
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
        RunDirectory(out).require_unused()
    with ExitStack() as stack:

        def create() -> RunDirectory:
            name = Path(experiment.name).stem if Path(experiment.name).suffix else experiment.name
            config = experiments.to_toml(experiment)
            return stack.enter_context(RunDirectory.created(out, f"{name}-seed{experiment.seed}", config))

        return _carry_out(experiment, session, create, None, stack)


def resume(path: Path, changes: experiments.Table, session: Session, learner: object = None) -> Summary:
    """A learner from outside dinolab runs only if it is given again, by name or as a class."""
    run = RunDirectory.existing(path)
    with ExitStack() as stack:
        stack.enter_context(run.locked())
        checkpoint = resuming.read_checkpoint(run)
        experiment = resuming.read_experiment(run, checkpoint, changes, learner)
        session.check(experiment)
        return _carry_out(experiment, session, lambda: run, checkpoint, stack)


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
    import filelock  # noqa: F401

    from dinolab.runs.report import write_report

    stack.enter_context(one_blas_thread())
    arena = BrowserArena(pool, experiment.game, experiment.driver)
    learner = learners.create(experiment, arena, (checkpoint and checkpoint.learner) or None)
    state = RunState(**checkpoint.run) if checkpoint else RunState({}, pool.fingerprint)
    _note_versions(state, pool)
    spent = time.monotonic() - started
    resumed = open_run() if checkpoint else None
    feed = stack.enter_context(hosted(pool, session.hosting, resumed)) if session.hosting else None
    trainer = Trainer(experiment, open_run(), arena, learner, state, spent)
    if checkpoint:
        resuming.mend(trainer)
    else:
        # From here on, a run without a checkpoint has lost it.
        trainer.checkpoint()
    run = trainer.run
    if feed:
        feed.begin(run)
    browsers = counted(pool.size, "browser")
    _log.info("Training %s with seed %d in %s, into %s", experiment.name, experiment.seed, browsers, run.path)
    again = experiments.resume_command(experiment.learner, run.path, session.program)
    again = f"{again} {shell.join(session.resume_options)}".rstrip()
    _log.info(captions.scores(experiment)[1])
    watch = Watch(trainer, pool.launcher.game, lambda: pool.interrupted()) if session.windows else None
    try:
        _train(trainer, pool, session, feed, watch, stack)
        summary = _summarise(trainer, pool, feed) | {"resume": again}
    except KeyboardInterrupt:
        if run.champion.exists():
            _log.info("Stopped. The champion so far is %s", run.champion)
        _log.info("To go on: %s", again)
        if watch:
            watch.stop(again, session.program)
        raise
    if feed:
        feed.finish(summary)
    pool.close()
    run.write_summary(summary)
    if run.metrics.exists() and run.metrics.stat().st_size:
        write_report([run], run.report)
    session.on_finish(summary)
    if watch:
        watch.finish(summary, session.program, linger=session.linger)
    return summary


def _note_versions(state: RunState, pool: Pool) -> None:
    chrome = pool.lease(1)[0].chrome
    assert chrome
    versions = {"dinolab": metadata.version("dinolab"), "chrome": chrome.version}
    if versions not in state.versions:
        state.versions.append(versions)


def _train(
    trainer: Trainer, pool: Pool, session: Session, feed: ProgressFeed | None, watch: Watch | None, outer: ExitStack
) -> None:
    if watch:
        outer.enter_context(watch.viewer).free = session.run_free
        with trainer.waiting():
            watch.viewer.open(session.browsers, session.windows)
    with ExitStack() as stack, deferred_interrupts() as pool.interrupted:
        observers: list[Observer] = [feed] if feed else []
        if session.progress:
            display = progress_display(session.progress, trainer.learner.step_name, len(trainer.experiment.gate))
            observers.append(stack.enter_context(display))
        if session.notebook:
            cell = notebook_progress(trainer.learner.step_name, len(trainer.experiment.gate))
            observers.append(stack.enter_context(cell))
        if session.tensorboard:
            observers.append(
                stack.enter_context(tensorboard_log(trainer.run.path / "tensorboard", trainer.state.step + 1))
            )
        trainer.train(observers, watch, pool.interrupted)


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
        "versions": state.versions,
        "workers": pool.size,
        "test": evaluate.score(trainer.arena, Policy.load(run.champion), experiment.test),
        "browsers_replaced": pool.replaced,
        **({"volunteers": feed.host.roster()} if feed else {}),
    }
