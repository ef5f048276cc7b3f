"""Learners that live outside the package."""

import re
import shutil
import sys
from pathlib import Path
from textwrap import dedent

import pytest

from dinolab import agents, assets, user_code
from dinolab.errors import BadInput, DinolabError
from dinolab.runs.checkpoint import Checkpoint
from dinolab.system import shell
from dinolab.training import experiments, learners
from support import ROOT, dinolab, dinolab_json, sets

LEAST = """
from pathlib import Path
import numpy as np
from dinolab.agents.learner import Progress
from dinolab.nn.baselines import SCRIPTED

Path("ran").touch()

class A2C:
    def __init__(self, settings, arena, saved):
        pass

    def step(self):
        return Progress(np.int64(1), {"best": np.float32(2), "mean": 1}, SCRIPTED)

    def save(self):
        return {"count": np.int64(1)}
"""


@pytest.fixture(autouse=True)
def _learners(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    shutil.copy(ROOT / "examples" / "own_learner.py", "cem.py")
    Path("a2c.py").write_text(LEAST)


def test_the_example_learns_and_goes_on_from_a_checkpoint_as_if_undisturbed(arena):
    experiment = experiments.load("cem.py:CrossEntropy", {"cem": {"population": 100, "courses": 3}})
    learner = learners.create(experiment, arena)
    first, *_ = (learner.step() for _ in range(7))
    Checkpoint({}, learner.save()).save(Path("saved.npz"))
    last = learner.step()
    assert last.metrics["mean"] > 2 * first.metrics["mean"] and learner.show().networks == [last.best]
    stored = experiments.build(experiments.to_table(experiment), "run/config.toml", "cem.py:CrossEntropy")
    assert learners.create(stored, arena, Checkpoint.load(Path("saved.npz")).learner).step() == last


def test_the_command_line_trains_it_and_no_stored_file_runs_it():
    small = sets(["budget.steps=2", "test={courses=2,cap=100}", "gate=[{courses=2,cap=30000,sprint=true}]"])
    summary = dinolab_json("train", "a2c.py:A2C+turbo", "--out", "run", "--workers", 1, *small)
    assert summary["steps"] == 2 and summary["test"]["mean"] == 100 and Path("run/report.html").exists()
    named = f"{Path('a2c.py').resolve()}:A2C"
    assert shell.split(summary["command"]) == [
        "dinolab",
        "train",
        str(Path("run/config.toml")),
        "--set",
        f"learner={named}",
    ]
    Path("ran").unlink()
    assert f"dinolab resume run --learner {named}" in dinolab("resume", "run", status=2).stderr
    assert not Path("ran").exists() and str(Path.cwd()) not in Path("run/champion.json").read_text()
    assert dinolab_json("resume", "run", "--learner", "a2c.py:A2C", "--set", "budget.steps=3")["steps"] == 3


@pytest.mark.parametrize("text", ["learner = 'a2c.py:A2C'", "base = 'a2c.py:A2C'"])
def test_a_settings_file_cannot_run_code(text):
    Path("mine.toml").write_text(f"{text}\nseed = 5")
    with pytest.raises(BadInput, match=r"--set learner=.*a2c.py:A2C"):
        experiments.load("mine.toml")
    assert not Path("ran").exists()
    assert experiments.load("mine.toml", {"learner": "a2c.py:A2C"}).seed == 5


def test_a_settings_file_cannot_name_code_as_its_teacher():
    Path("mine.toml").write_text("base = 'imitation'\nimitation.teacher = 'a2c.py:A2C'")
    with pytest.raises(BadInput, match=r"--set imitation\.teacher="):
        experiments.load("mine.toml")


def test_a_teacher_that_is_code_plays_the_students_game_and_only_when_named(arena):
    Path("rule.py").write_text("def duck(observation):\n    return 2 if len(observation) == 5 else 0")
    changes = {"game": {"observation": "nearest"}, "imitation": {"minutes": 0.1}}
    for teacher in ("rule.py:duck", user_code.load("rule.py:duck")):
        experiment = experiments.load("imitation", experiments.merged(changes, {"imitation": {"teacher": teacher}}))
        arena.game = experiment.game
        saved = learners.create(experiment, arena).save()
        assert set(saved["actions"]) == {2} and saved["observations"].shape[1] == 5
        stored = experiments.build(experiments.to_table(experiment), "run/config.toml")
        assert "duck" in stored.imitation.teacher
        assert set(learners.create(stored, arena, saved).save()["actions"]) == {2}
        with pytest.raises(BadInput, match="only `train` can be given"):
            learners.create(stored, arena)


def test_an_entry_point_and_a_class_are_learners(arena, tmp_path):
    Path("mine-1.dist-info").mkdir()
    Path("mine-1.dist-info/METADATA").write_text("Name: mine\nVersion: 1")
    Path("mine-1.dist-info/entry_points.txt").write_text("[dinolab.learners]\na2c = a2c:A2C")
    sys.path.append(str(tmp_path))
    for given, again in (("a2c", "--learner a2c"), (user_code.load("a2c.py:A2C"), "learner=A2C")):
        experiment = experiments.load(given)
        learner = learners.create(experiment, arena)
        assert learner.step().metrics == {"best": 2, "mean": 1} and learner.save()["count"] == 1
        assert experiment.gate == experiments.load("neuroevolution").gate
        table = experiments.to_table(experiment)
        assert experiments.build(table, "run/config.toml", given) == experiment
        with pytest.raises(BadInput, match=again):
            experiments.build(table, "run/config.toml")
        with pytest.raises(BadInput, match="not of"):
            experiments.build(table, "run/config.toml", "cem.py:CrossEntropy")
    del sys.modules["a2c"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def save", "def keep", "the methods `step` and `save`"),
        (", saved)", ")", r"A2C\(settings, arena, saved\)"),
        ("return Progress", "Progress", "should return a dinolab.agents.learner.Progress"),
        ('"mean"', '"loss"', "`best` and `mean`"),
        ("}, SCRIPTED", "}, {'kind': 'graph'}", r"The network from A2C.step\(\)"),
        ('"count": np.int64(1)', '"rng": np.random.default_rng()', r"save\(\) returned a Generator"),
    ],
)
def test_a_mistake_in_a_learner_is_named(arena, old, new, message):
    Path("a2c.py").write_text(LEAST.replace(old, new))
    with pytest.raises(DinolabError, match=message):
        learner = learners.create(experiments.load("a2c.py:A2C"), arena)
        learner.step()
        learner.save()


def test_start_from_is_refused_by_a_learner_that_would_ignore_it():
    with pytest.raises(BadInput, match="no method `start_from"):
        experiments.load("a2c.py:A2C", {"start_from": "neat"})


def test_the_steps_in_contributing_build_the_example_in(arena, tmp_path, monkeypatch):
    text = (ROOT / "CONTRIBUTING.md").read_text()
    ending, preset = map(dedent, re.findall(r"```(?:python|toml)\n(.*?) *```", text, re.DOTALL))
    Path("cem.py").write_text(Path("cem.py").read_text() + ending)
    Path("cem.toml").write_text(preset)
    monkeypatch.setattr(agents, "__path__", [*agents.__path__, str(tmp_path)])
    monkeypatch.setattr(assets, "EXPERIMENTS", tmp_path)
    experiment = experiments.load("cem", {"cem": {"population": 10}})
    learner = learners.create(experiment, arena)
    assert [learner.step().best] == learner.show().networks and len(experiment.gate) == 2
    assert experiments.build(experiments.to_table(experiment), "config.toml") == experiment
