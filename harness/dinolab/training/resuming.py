"""What a stopped run's directory must satisfy, and what is mended in it, before training goes on."""

import logging
from contextlib import suppress

from dinolab import files
from dinolab.errors import BadInput, counted
from dinolab.policy import Policy
from dinolab.runs import logs
from dinolab.runs.checkpoint import Checkpoint
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Experiment
from dinolab.system import filesystem
from dinolab.training import experiments
from dinolab.training.trainer import Trainer

_CHANGEABLE = ("budget", "test", "checkpoint_seconds", "description")
_log = logging.getLogger("dinolab")


def read_checkpoint(run: RunDirectory) -> Checkpoint | None:
    """None if the run stopped before it had done anything."""
    if run.checkpoint.exists():
        return Checkpoint.load(run.checkpoint)
    if any(path.exists() for path in (run.champion, run.metrics, run.bests, run.summary)):
        raise BadInput(
            f"{run.checkpoint} is missing, so the run cannot go on. Restore it, or give {run.config} to "
            "`dinolab train` to repeat the run in a new directory."
        )
    return None


def read_experiment(
    run: RunDirectory, checkpoint: Checkpoint | None, changes: experiments.Table, learner: object
) -> Experiment:
    written = experiments.read_toml(run.config)
    experiment = experiments.build(experiments.merged(written, changes), str(run.config), learner)
    original = experiments.build(checkpoint.run["settings"] if checkpoint else written, str(run.checkpoint), learner)
    changed = experiments.differences(experiments.to_table(original), experiments.to_table(experiment))
    if refused := [key for key in changed if key.split(".")[0] not in _CHANGEABLE]:
        raise BadInput(
            f"{', '.join(refused)} cannot change in the middle of a run; only "
            f"{', '.join(_CHANGEABLE)} can. Start a new run for that."
        )
    return experiment


def mend(trainer: Trainer) -> None:
    """Make the run's files agree with its checkpoint and its settings, and lose nothing that the user wrote."""
    run, state = trainer.run, trainer.state
    _update_config(run, trainer.experiment)
    if run.champion.exists() and not _is_own_champion(trainer):
        _log.warning("%s has been edited. Keeping it as %s", run.champion, aside := run.spare_path("champion-edited"))
        filesystem.replace(run.champion, aside)
    if state.champion and not run.champion.exists():
        trainer.crown(Policy(**state.champion))
    # The steps after the checkpoint will be played again.
    logged = state.step - bool(state.unjudged)
    logs.rewind(run.bests, logged)
    if (lost := logged - logs.rewind(run.metrics, logged)) > 0:
        _log.warning("%s has lost %s. Training is not affected.", run.metrics, counted(lost, "step"))
    # A version 1 checkpoint does not hold the last step's best.
    state.last_best = state.last_best or max(run.read_bests(), key=lambda best: best["step"], default=None)


def _update_config(run: RunDirectory, experiment: Experiment) -> None:
    """Change only the values that differ, so that comments stay."""
    import tomlkit

    document = tomlkit.parse(files.read_text(run.config, "settings file", files.MEGABYTE))
    written, table = document.unwrap(), experiments.to_table(experiment)
    for name in (name for name in _CHANGEABLE if written.get(name) != table[name]):
        if isinstance(table[name], dict) and name in written:
            document[name].update({key: value for key, value in table[name].items() if written[name].get(key) != value})
        else:
            document[name] = table[name]
    if document.unwrap() != written:
        files.write_text(run.config, tomlkit.dumps(document))


def _is_own_champion(trainer: Trainer) -> bool:
    """It may come from a step after the checkpoint, if the run was killed."""
    run, state = trainer.run, trainer.state
    with suppress(BadInput):
        found = Policy.load(run.champion)
        if state.champion and found == Policy(**state.champion):
            return True
        step = found.origin.get("step")
        bests = (best for each in ([state.last_best], run.read_bests()) for best in each if best)
        return any(best["step"] == step and found == trainer.policy(best["network"], best["step"]) for best in bests)
    return False
