"""Live windows on a run. They are told of each step; nothing flows back into training but the pace."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import Any

from dinolab import courses
from dinolab.agents.learner import SHOWN_CAP
from dinolab.browser.display.viewer import Data, Viewer
from dinolab.errors import counted
from dinolab.policy import Policy
from dinolab.runs import shows
from dinolab.training import captions
from dinolab.training.trainer import Trainer

_MOST_SHOWN = 300
_log = logging.getLogger("dinolab")


def next_in_story(steps: int) -> int:
    """After a show at this many steps, when the next is due.

    A run's length is not known beforehand, and most changes come early. So the gaps widen ever faster: a run of 20
    steps gets 10 shows, and one of 300 gets 16.
    """
    return steps + 1 + int(steps**1.5 / 14)


class Watch:
    """Training runs on during a show, up to the next step that is due to be shown, and waits there."""

    def __init__(self, trainer: Trainer, game: str, interrupted: Callable[[], bool]) -> None:
        self._trainer = trainer
        self._interrupted = interrupted
        self._history = trainer.run.read_metrics()
        # The curve and the gate keep to the step on the stage, so that they do not give the story away.
        self._revealed = len(self._history)
        self._steps = self._due = 0
        self._every = False
        self._state = "training"
        self.viewer = Viewer(game, self._hear, news=self._news)

    def __call__(self, metrics: Data) -> None:
        viewer, trainer = self.viewer, self._trainer
        self._history.append(metrics)
        self._steps += 1
        self._state = "waiting"
        with trainer.waiting():
            self._wait(lambda: not self._every and self._steps < self._due)
        self._state = "training"
        if not viewer.ready or self._interrupted():
            return
        show = trainer.learner.show()
        networks = show.networks[:_MOST_SHOWN]
        self._due = next_in_story(self._steps)
        self._publish(
            groups=[shows.flock(trainer.experiment.game, networks)],
            caption=captions.step(trainer.experiment, show, len(networks)),
            step=trainer.state.step,
            courses=list(show.courses[:_MOST_SHOWN]),
            cap=SHOWN_CAP,
            one_at_a_time=show.one_at_a_time,
        )

    def finish(self, summary: Data, program: str, *, linger: bool) -> None:
        """Let the last show end, and give the verdict. If it is to `linger`, return when the last window closes."""
        self._state = "over"
        steps = counted(summary["steps"], self._trainer.learner.step_name)
        try:
            self._wait()
        finally:
            verdict = f"Solved in {steps}" if summary["solved"] else f"Not solved: the budget ran out after {steps}"
            self._end(verdict, [captions.tested(summary["test"])], captions.commands_after(summary, program))
        if linger and self.viewer.attended:
            _log.info("The champion is on show. Close its window to finish.")
            self.viewer.wait()

    def stop(self, resume_command: str, program: str) -> None:
        """Tell the pages that outlive the command of an interrupt."""
        trainer = self._trainer
        if trainer.run.champion.exists():
            verdict = f"Stopped after {counted(trainer.state.step, trainer.learner.step_name)}"
            tries = [(resume_command, "go on from here"), *captions.next_commands(program, str(trainer.run.path))]
            self._end(verdict, ["It has not been tested."], tries)

    def _end(self, verdict: str, findings: list[str], tries: Sequence[tuple[str, str]]) -> None:
        trainer, experiment = self._trainer, self._trainer.experiment
        champion = Policy.load(trainer.run.champion)
        step = champion.origin["step"]
        origin = f"The champion comes from {trainer.learner.step_name} {step}, and is kept in {trainer.run.champion}"
        self.viewer.free = False
        self._publish(
            groups=[shows.flock(champion.game, [champion.network])],
            caption="Here the champion runs the first test course.",
            step=step,
            courses=[courses.FIRST_TEST],
            cap=experiment.test.cap,
            ending={"solved": trainer.solved, "verdict": verdict, "findings": [origin, *findings], "tries": tries},
        )

    def _wait(self, may_go_on: Callable[[], bool] = lambda: False) -> None:
        while self.viewer.busy and not (self.viewer.free or may_go_on() or self._interrupted()):
            time.sleep(0.02)

    def _publish(self, **details: Any) -> None:
        experiment = self._trainer.experiment
        score_name, score_note = captions.scores(experiment)
        self._revealed = len(self._history)
        self.viewer.publish(
            {
                "mode": "watch",
                "title": experiment.name,
                "step_name": self._trainer.learner.step_name,
                "gate": [captions.stage(stage) for stage in experiment.gate],
                "score_name": score_name,
                "score_note": f"{score_note} They can pass {SHOWN_CAP:,}, where a show stops.",
                **details,
            }
        )

    def _news(self) -> Data:
        free = self.viewer.free
        rows = self._history[: None if free else self._revealed]
        return {
            "pace": "free" if free else "every" if self._every else "story",
            "state": self._state,
            "step": self._trainer.state.step,
            "curve": shows.curve(rows),
            "latest": rows[-1] if rows else None,
        }

    def _hear(self, message: Data) -> str | None:
        if message["type"] == "pace":
            self.viewer.free, self._every = message["pace"] == "free", message["pace"] == "every"
        return self._save(message) if message["type"] == "save" else None

    def _save(self, message: Data) -> str:
        step, trainer = int(message["step"]), self._trainer
        model = trainer.policy(message["network"], step)
        try:
            model.save(path := trainer.run.spare_path(f"{trainer.learner.step_name}-{step}"))
        except OSError as error:
            return f"Could not save: {error.strerror}."
        return f"Saved as {path}"
