"""The loop that every learner runs in: step, validate, log, checkpoint."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dinolab.agents.learner import Learner
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import DinolabError
from dinolab.nn import formats
from dinolab.nn.formats import Network
from dinolab.policy import Policy
from dinolab.runs.checkpoint import Checkpoint
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Experiment
from dinolab.system import filesystem
from dinolab.training import experiments, gate, playoff

# Larger networks are kept in bests.jsonl only for the steps at which they met the gate.
_MOST_WEIGHTS_KEPT_EVERY_STEP = 1000

# Is told of every step's metrics, and cannot change the run.
Observer = Callable[[dict[str, Any]], None]


@dataclass
class RunState:
    settings: dict[str, Any]
    fingerprint: str
    step: int = 0
    frames: int = 0
    gate_frames: int = 0
    seconds: float = 0
    # The gate's favourite. A play-off may put another in champion.json, but never here.
    champion: dict[str, Any] | None = None
    verdict: Sequence[Any] | None = None
    # A step that the learner has made, and that the gate has yet to judge.
    unjudged: dict[str, Any] | None = None
    # The `step` and `network` of the latest step's best.
    last_best: dict[str, Any] | None = None
    # Each pair of `dinolab` and `chrome` versions that has worked on the run.
    versions: list[dict[str, str]] = field(default_factory=list)


class Trainer:
    def __init__(
        self,
        experiment: Experiment,
        run: RunDirectory,
        arena: BrowserArena,
        learner: Learner,
        state: RunState,
        spent: float,
    ) -> None:
        """`spent` is the seconds that it took to get the browsers and the learner ready."""
        self.experiment = experiment
        self.run = run
        self.arena = arena
        self.learner = learner
        self.state = state
        self._zero = time.monotonic() - spent - state.seconds
        self._last = (time.monotonic(), state.frames)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Time in this block is not the run's."""
        began = time.monotonic()
        yield
        self._zero += time.monotonic() - began
        self._last = (time.monotonic(), self.state.frames)

    @property
    def solved(self) -> bool:
        standing = self._standing()
        return standing is not None and standing.stages_passed == len(self.experiment.gate)

    def _standing(self) -> gate.Verdict | None:
        return gate.Verdict(*self.state.verdict) if self.state.verdict else None

    def _within_budget(self) -> bool:
        budget, state = self.experiment.budget, self.state
        limits = ((state.frames, budget.frames), (state.step, budget.steps), (self.seconds, budget.seconds))
        return not state.champion or all(limit is None or used < limit for used, limit in limits)

    def policy(self, network: Network, step: int) -> Policy:
        """The origin holds nothing that differs between two runs of one seed."""
        experiment, state = self.experiment, self.state
        origin = {"learner": Path(experiment.learner).name, "seed": experiment.seed, "step": step}
        return Policy(origin=origin, fingerprint=state.fingerprint, game=experiment.game, network=network)

    def crown(self, champion: Policy) -> None:
        filesystem.delete(self.run.summary)
        champion.save(self.run.champion)

    def train(self, observers: Sequence[Observer], watch: Observer | None, interrupted: Callable[[], bool]) -> None:
        """Returns when solved or out of budget. An interrupt is checkpointed, and raised again."""
        try:
            self._loop(observers, watch, interrupted)
            self.checkpoint()
            self._settle(playoff.whole)
        except (KeyboardInterrupt, DinolabError, BrokenPipeError) as stop:
            # Any other stop may have left the learner in the middle of a step.
            if isinstance(stop, KeyboardInterrupt) and interrupted():
                self.checkpoint()
            # A summary that is still there means that the champion was settled, and nothing has happened since.
            if not self.run.summary.exists():
                with suppress(DinolabError):
                    self._settle(playoff.hurried)
            raise

    def _loop(self, observers: Sequence[Observer], watch: Observer | None, interrupted: Callable[[], bool]) -> None:
        state = self.state
        saved_at = time.monotonic()
        while state.unjudged or (not self.solved and self._within_budget()):
            fresh = not state.unjudged
            if interrupted():
                raise KeyboardInterrupt
            if fresh:
                progress = self.learner.step()
                state.step += 1
                state.unjudged, state.last_best = progress._asdict(), {"step": state.step, "network": progress.best}
                filesystem.delete(self.run.summary)
            metrics = self._judge()
            for observe in observers:
                observe(metrics)
            # A learner that was just restored has nothing to show.
            if watch and fresh:
                watch(metrics)
            if time.monotonic() - saved_at >= self.experiment.checkpoint_seconds:
                self.checkpoint()
                saved_at = time.monotonic()

    def _settle(self, choose: playoff.Playoff) -> None:
        """Write the champion that a stop here leaves. The state is not touched, so `resume` is unaffected."""
        state = self.state
        if self.solved:
            return
        winner = Policy(**state.champion) if state.champion else None
        if state.last_best and not self._is_champion(state.last_best["network"]):
            last = self.policy(**state.last_best)
            winner = choose(self.arena, winner, last) if winner else last
        if winner:
            self.crown(winner)

    def _is_champion(self, network: Network) -> bool:
        """An elite can lead for many generations, and the gate would only repeat its verdict."""
        champion = self.state.champion
        return champion is not None and Policy(**champion).network == self.policy(network, 0).network

    def _judge(self) -> dict[str, Any]:
        state = self.state
        assert state.unjudged
        best, candidate = state.unjudged["best"], state.unjudged["candidate"]
        if candidate and not self._is_champion(best):
            verdict = gate.validate(self.arena, best, self.experiment.gate)
            state.frames += verdict.frames
            state.gate_frames += verdict.frames
            if verdict.beats(self._standing()):
                champion = self.policy(best, state.step)
                self.crown(champion)
                state.champion, state.verdict = champion.model_dump(), verdict
        state.frames += state.unjudged["frames"]
        (then, frames_then), self._last = self._last, (time.monotonic(), state.frames)
        standing = self._standing()
        metrics = {
            "step": state.step,
            "frames": state.frames,
            "seconds": round(self.seconds, 3),
            "frames_a_second": round((state.frames - frames_then) / (self._last[0] - then)),
            **state.unjudged["metrics"],
            "gate_stages": standing and standing.stages_passed,
            "validation": standing and standing.mean_score,
        }
        state.unjudged = None
        self.run.log_step(metrics, best if candidate or formats.size(best) <= _MOST_WEIGHTS_KEPT_EVERY_STEP else None)
        return metrics

    def checkpoint(self) -> None:
        # Reopening a finished run, and taking no step, costs it no time.
        if not self.run.summary.exists():
            self.state.seconds = self.seconds
        self.state.settings = experiments.to_table(self.experiment)
        self.run.sync_logs()
        # Before its first step, a learner is as its settings make it, unless it began from a policy's file.
        saved = self.learner.save() if self.state.step or self.experiment.start_from else {}
        Checkpoint(vars(self.state), saved).save(self.run.checkpoint)
