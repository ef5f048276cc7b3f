"""The imitation loop. The game is used only to see how the student is doing; it never learns from it."""

import numpy as np

from dinolab import courses
from dinolab.agents.imitation.sources import gather
from dinolab.agents.imitation.student import Dataset, ImitationSettings, Student
from dinolab.agents.learner import Progress, Saved, Show
from dinolab.arena import Arena
from dinolab.settings import Experiment

_WATCHED_COURSES = 8
_WATCHED_CAP = 3000


class Settings(Experiment):
    imitation: ImitationSettings = ImitationSettings()


class Learner:
    step_name = "step"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.settings = own = settings.imitation
        self.arena = arena
        self.courses = courses.training(settings.seed, _WATCHED_COURSES, 0)
        dataset = (
            Dataset(*map(saved.__getitem__, Dataset._fields))
            if saved
            else Dataset.of(gather(arena, own, settings.seed))
        )
        self.student = Student(own, dataset, settings.seed)
        if saved:
            self.student.restore(saved)

    def step(self) -> Progress:
        outcomes = self.arena.play([self.student.network()], self.courses, _WATCHED_CAP)
        losses = [self.student.learn() for _ in range(self.settings.updates)]
        metrics = {
            "best": float(outcomes["score"].max()),
            "mean": float(outcomes["score"].mean()),
            "updates": self.student.updates,
            "average_loss": float(np.mean(losses)),
        }
        return Progress(int(outcomes["frames"].sum()), metrics, self.student.network(), candidate=True)

    def show(self) -> Show:
        return Show([self.student.network()], self.courses)

    def save(self) -> Saved:
        return self.student.save()
