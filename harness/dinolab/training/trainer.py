"""The loop that every learner runs in: step, validate, log, checkpoint."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from dinolab.agents.learner import Learner
from dinolab.arena import Arena
from dinolab.nn import formats
from dinolab.nn.formats import Network
from dinolab.policy import Policy
from dinolab.runs.checkpoint import Checkpoint
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Experiment
from dinolab.training import experiments, gate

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
    champion: dict[str, Any] | None = None
    verdict: Sequence[Any] | None = None
    # A step that the learner has made, and that the gate has yet to judge.
    unjudged: dict[str, Any] | None = None
    log_lengths: list[int] = field(default_factory=lambda: [0, 0])


class Trainer:
    def __init__(
        self, experiment: Experiment, run: RunDirectory, arena: Arena, learner: Learner, state: RunState, started: float
    ) -> None:
        self.experiment = experiment
        self.run = run
        self.arena = arena
        self.learner = learner
        self.state = state
        self._zero = started - state.seconds
        self._last = (time.monotonic(), state.frames)

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._zero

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
        origin = {"learner": experiment.learner, "seed": experiment.seed, "step": step}
        return Policy(origin=origin, fingerprint=state.fingerprint, game=experiment.game, network=network)

    def rewind(self) -> None:
        """Make the run's files agree with its checkpoint."""
        self.run.rewind_logs(self.state.log_lengths)
        if self.state.champion:
            Policy(**self.state.champion).save(self.run.champion)

    def train(self, observers: Sequence[Observer], watch: Observer | None, interrupted: Callable[[], bool]) -> None:
        """Returns when solved or out of budget. An interrupt is checkpointed, and raised again."""
        state = self.state
        saved_at = time.monotonic()
        try:
            while state.unjudged or (not self.solved and self._within_budget()):
                fresh = not state.unjudged
                if interrupted():
                    raise KeyboardInterrupt
                if fresh:
                    state.unjudged = self.learner.step()._asdict()
                    state.step += 1
                metrics = self._judge()
                for observe in observers:
                    observe(metrics)
                # A learner that was just restored has nothing to show.
                if watch and fresh:
                    watch(metrics)
                if time.monotonic() - saved_at >= self.experiment.checkpoint_seconds:
                    self.checkpoint()
                    saved_at = time.monotonic()
        except KeyboardInterrupt:
            self.checkpoint()
            raise
        self.checkpoint()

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
                champion.save(self.run.champion)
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
        self.state.seconds = self.seconds
        self.state.log_lengths = self.run.log_lengths()
        self.state.settings = experiments.to_table(self.experiment)
        Checkpoint(asdict(self.state), self.learner.save()).save(self.run.checkpoint)
