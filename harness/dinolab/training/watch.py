"""Live windows on a run. They are told of each step; nothing flows back into training but the pace."""

import time
from collections.abc import Callable
from typing import Any

from dinolab.agents.learner import SHOWN_CAP
from dinolab.browser.display.viewer import Viewer
from dinolab.policy import Policy
from dinolab.runs import shows
from dinolab.training.trainer import Trainer

_MOST_SHOWN = 300


class Watch:
    def __init__(self, trainer: Trainer, game: str, interrupted: Callable[[], bool]) -> None:
        self._trainer = trainer
        self._interrupted = interrupted
        self.viewer = Viewer(game, self._hear)
        self.viewer.history = trainer.run.read_metrics()

    def __call__(self, metrics: dict[str, Any]) -> None:
        viewer, learner = self.viewer, self._trainer.learner
        viewer.history.append(metrics)
        if not viewer.attended or (viewer.free and not viewer.hungry):
            return
        show = learner.show()
        self._publish(
            self._trainer.experiment.name,
            shows.flock(self._trainer.experiment.game, show.networks[:_MOST_SHOWN]),
            courses=list(show.courses[:_MOST_SHOWN]),
            cap=SHOWN_CAP,
            one_at_a_time=show.one_at_a_time,
        )
        while viewer.busy and not viewer.free and not self._interrupted():
            time.sleep(0.02)

    def _publish(self, title: str, group: dict[str, Any], **details: Any) -> None:
        position = {"step": self._trainer.state.step, "step_name": self._trainer.learner.step_name}
        self.viewer.publish({"mode": "watch", "title": title, "groups": [group], **position, **details})

    def show_champion(self, champion: Policy, course: int) -> None:
        """Until the last window closes."""
        self.viewer.free = False
        experiment = self._trainer.experiment
        group = shows.flock(champion.game, [champion.network])
        self._publish(f"{experiment.name}: the champion", group, courses=[course], cap=experiment.test.cap)
        self.viewer.wait()

    def _hear(self, message: dict[str, Any]) -> str | None:
        if message["type"] != "save":
            return None
        step, trainer = int(message["step"]), self._trainer
        model = trainer.policy(message["network"], step)
        try:
            model.save(path := trainer.run.spare_path(f"{trainer.learner.step_name}-{step}"))
        except OSError as error:
            return f"Could not save: {error.strerror}."
        return f"Saved as {path}"
