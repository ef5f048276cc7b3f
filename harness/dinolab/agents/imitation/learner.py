"""The imitation loop. The game is used only to see how the student is doing; it never learns from it."""

import numpy as np

from dinolab import courses
from dinolab.agents.imitation.sources import gather
from dinolab.agents.imitation.student import Dataset, ImitationSettings, Student
from dinolab.agents.learner import Progress, Saved, Show
from dinolab.agents.starting import require_settings, wrong_kind
from dinolab.arena import Arena
from dinolab.nn.formats import Lstm, Network
from dinolab.settings import Experiment, Table

_WATCHED_COURSES = 8
_WATCHED_CAP = 3000


class Settings(Experiment):
    imitation: ImitationSettings = ImitationSettings()


def _lstm_of(network: Network) -> Lstm:
    if network["kind"] != "lstm":
        raise wrong_kind(network, "Imitation")
    return network


class Learner:
    step_name = "step"
    preset = "imitation"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = own = settings.imitation
        self.arena = arena
        self.courses = courses.training(settings.seed, _WATCHED_COURSES, 0)
        if saved:
            dataset = Dataset(*map(saved.__getitem__, Dataset._fields))
        else:
            dataset = Dataset.of(gather(arena, own, settings.seed, settings.player("imitation.teacher")))
        self.student = Student(own, dataset, settings.seed)
        # A policy that the run started from meets the gate as it came, in a first step with no updates.
        self.untried = bool(saved and saved.get("untried"))
        if saved:
            self.student.restore(saved)

    @staticmethod
    def settings_for(network: Network) -> Table:
        return {"imitation": {"cells": len(_lstm_of(network)["head"]["weights"])}}

    def start_from(self, network: Network) -> None:
        require_settings("imitation", self.settings, self.settings_for(network)["imitation"])
        self.student.start_from(_lstm_of(network))
        self.untried = True

    def step(self) -> Progress:
        before = self.student.save()
        losses = [] if self.untried else [self.student.learn() for _ in range(self.settings.updates)]
        network = self.student.network()
        try:
            outcomes = self.arena.play([network], self.courses, _WATCHED_CAP)
        except KeyboardInterrupt:
            # The step does not count, so a resumed run must make these updates again.
            self.student.restore(before)
            raise
        self.untried = False
        metrics = {
            "best": float(outcomes["score"].max()),
            "mean": float(outcomes["score"].mean()),
            "updates": self.student.updates,
            "average_loss": float(np.mean(losses)) if losses else None,
        }
        return Progress(int(outcomes["frames"].sum()), metrics, network, candidate=True)

    def show(self) -> Show:
        return Show([self.student.network()], self.courses)

    def save(self) -> Saved:
        return self.student.save() | {"untried": self.untried}
