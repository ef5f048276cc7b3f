"""One seed gives one run, however it is carried out."""

import json
from pathlib import Path

import numpy as np
import pytest

from dinolab import courses, rewards
from dinolab.agents.learner import Progress
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput, DinolabError
from dinolab.nn.baselines import IDLE, SCRIPTED
from dinolab.policy import Policy
from dinolab.system import shell
from dinolab.training import experiments, gate, learners
from dinolab.training.blas import one_blas_thread
from dinolab.workflows.train import resume
from sharing import share_browsers
from support import QUICK, course_of, dinolab, dinolab_json, session, sets, train


def test_default_neat_solves_the_game():
    output = dinolab("train", "neat", "--seed", 7, "--out", "my run é", "--set", "test.courses=30").stdout
    summary = json.loads(Path("my run é/summary.json").read_text())
    assert summary["solved"] and summary["test"]["crashes"] <= 1
    assert "generation 1  best" in output and "species" in output and "frames/s" in output and "\x1b" not in output
    assert "replay 'my run é'" in output
    files = {"config.toml", "metrics.jsonl", "champion.json", "summary.json", "report.html", "checkpoint.npz"}
    assert files <= {path.name for path in Path("my run é").iterdir()}
    assert dinolab_json("eval", "my run é", "--courses", 30)["scores"] == summary["test"]["scores"]


@pytest.mark.parametrize(
    ("name", "changes", "workers"), [("neat", [], 3), ("neat", ["driver=python"], 1), ("neat-sequential", [], 1)]
)
def test_neat_is_the_same_for_any_workers_driver_or_flock(quick_run, name, changes, workers):
    train(name, "run", *QUICK["neat"], *changes, workers=workers)
    assert course_of("run") == course_of(quick_run)


def test_the_reported_command_reproduces_the_run_and_another_seed_does_not(quick_run):
    command = shell.split(json.loads((quick_run / "summary.json").read_text())["command"])[1:]
    summary = dinolab_json(*command, "--out", "again")
    assert {"solved", "frames", "seconds", "champion", "test"} <= summary.keys()
    assert course_of("again") == course_of(quick_run)
    train("neat", "other", *QUICK["neat"], "seed=2")
    assert course_of("other") != course_of(quick_run)


@pytest.mark.parametrize("name", QUICK)
def test_a_resumed_run_equals_one_that_never_stopped(name, monkeypatch, pool):
    train(name, "whole", *QUICK[name])
    # The rest is in two browsers.
    share_browsers(monkeypatch, pool)
    train(name, "parts", *QUICK[name], "budget.steps=3")
    resume(Path("parts"), {"budget": {"steps": 6}}, session())
    assert course_of("parts") == course_of("whole")


def test_continuous_neat_is_the_same_under_the_python_driver_and_across_a_resume():
    settings = [*QUICK["neat-continuous"], "budget.steps=2"]
    train("neat-continuous", "page", *settings)
    train("neat-continuous", "python", *settings, "driver=python", "budget.steps=1")
    resume(Path("python"), {"budget": {"steps": 2}}, session())
    assert course_of("python") == course_of("page")
    assert course_of("page")[1][-1]["births"] > 24


def test_the_champion_is_not_validated_again_even_after_a_resume(monkeypatch):
    progress = Progress(1, {"best": 1, "mean": 1}, SCRIPTED, candidate=True)
    judged, validate = [], gate.validate
    monkeypatch.setattr("dinolab.agents.evolution.Evolution.step", lambda _: progress)
    monkeypatch.setattr(gate, "validate", lambda *arguments: judged.append(arguments) or validate(*arguments))
    train("neuroevolution", "run", *QUICK["neuroevolution"], "budget.steps=2")
    assert resume(Path("run"), {"budget": {"steps": 4}}, session())["steps"] == 4
    assert len(judged) == 1


def test_resume_refuses_other_changes_by_name(quick_run):
    before = (quick_run / "config.toml").read_text()
    with pytest.raises(BadInput, match=r"neat\.pop_size cannot change"):
        resume(quick_run, {"neat": {"pop_size": 50}}, session())
    try:
        (quick_run / "config.toml").write_text(before.replace("seed = 1", "seed = 5"))
        with pytest.raises(BadInput, match="seed cannot change"):
            resume(quick_run, {}, session())
    finally:
        (quick_run / "config.toml").write_text(before)


def test_training_validation_and_test_use_their_own_courses(monkeypatch):
    played, play = [], BrowserArena.play

    def spy(self, networks, numbers, cap, **keywords):
        played.append(("judging" if keywords.get("confirm") else "learning", min(numbers), max(numbers)))
        return play(self, networks, numbers, cap, **keywords)

    monkeypatch.setattr(BrowserArena, "play", spy)
    train("neat", "run", *QUICK["neat"])
    *during, (_, first_test, _) = played
    assert first_test == courses.FIRST_TEST
    assert {purpose for purpose, *_ in during} == {"judging", "learning"}
    for purpose, low, high in during:
        limits = (
            (0, courses.FIRST_VALIDATION) if purpose == "learning" else (courses.FIRST_VALIDATION, courses.FIRST_TEST)
        )
        assert limits[0] <= low <= high < limits[1]


@pytest.mark.parametrize(
    "name",
    [name for name in experiments.presets() if "/" in name]
    + ["dqn-sequential", "neat-recurrent", "turbo", "neuroevolution+reflex"],
)
def test_every_other_preset_takes_a_step(arena, name):
    shorter = {"dqn": {"step_decisions": 200, "warmup": 50}} if "dqn" in name or "q-" in name else {}
    experiment = experiments.load(name, shorter)
    arena.game = experiment.game
    learner = learners.create(experiment, arena)
    before, progress = learner.save(), learner.step()
    policy = Policy(game=experiment.game, network=progress.best)
    assert progress.frames > 0 and progress.metrics["best"] >= progress.metrics["mean"] > 0
    assert json.dumps(learner.save(), default=np.ndarray.tolist) != json.dumps(before, default=np.ndarray.tolist)
    # Both drivers read the preset's kind of network alike.
    in_python = BrowserArena(arena.pool, experiment.game, "python")
    assert np.array_equal(*(each.play([policy.network], range(3), 100) for each in (arena, in_python)))


@pytest.mark.parametrize(("name", "steps"), [("neuroevolution", 12), ("neat-continuous", 3)])
def test_evolution_learns(arena, name, steps):
    learner = learners.create(experiments.load(name), arena)
    *_, best = (learner.step().best for _ in range(steps))
    validation = range(courses.FIRST_VALIDATION, courses.FIRST_VALIDATION + 10)
    idle, last = arena.play([IDLE, best], validation, 1000)["score"].mean(axis=1)
    assert idle < 50 and last > 200


@pytest.mark.parametrize(
    ("name", "changes", "steps", "figures"),
    [
        (
            "dqn-sequential",
            {"dqn": {"games": 128, "update_decisions": 64}},
            8,
            {"epsilon", "dead_units", "weight_norms"},
        ),
        ("ppo", {}, 4, {"divergence"}),
    ],
)
def test_reinforcement_learns_and_reports_its_health(pool, name, changes, steps, figures):
    experiment = experiments.load(name, changes)
    arena = BrowserArena(pool, experiment.game)
    learner = learners.create(experiment, arena)
    with one_blas_thread():
        *_, last = (learner.step() for _ in range(steps))
    assert figures | {"age", "average_loss"} <= last.metrics.keys()
    validation = range(courses.FIRST_VALIDATION, courses.FIRST_VALIDATION + 10)
    assert arena.play([last.best], validation, 1000)["score"].mean() > 300


def test_imitation_learns_from_a_teachers_files():
    for name, seed in (("a.jsonl", 1), ("b.jsonl", 2)):
        assert dinolab_json("record", name, "--teacher", "neat", "--minutes", 4, "--seed", seed)["player"] == "policy"
    settings = [
        "imitation.files=['a.jsonl','b.jsonl']",
        "budget.steps=2",
        "test={courses=10,cap=1000}",
        "gate=[{courses=10,cap=1000}]",
    ]
    done = dinolab("train", "imitation", "--json", *sets(settings))
    assert "0 episodes by a person" in done.stderr
    assert json.loads(done.stdout)["test"]["mean"] > 300


def test_every_learner_but_neat_has_the_one_gate():
    shared = experiments.load("shared-gate").gate
    names = [
        "dqn",
        "dqn-sequential",
        "ppo",
        "pixels",
        "imitation",
        "neuroevolution",
        "neat-continuous",
        "neat-recurrent",
    ]
    assert [name for name in [*names, "neat"] if experiments.load(name).gate != shared] == ["neat"]
    # A policy that crashes on 2 courses in 100 must get through all of these.
    whole = [stage for stage in shared if stage.cap >= 30_000 and not stage.crashes]
    assert 0.98 ** sum(stage.courses for stage in whole) < 0.1


def test_a_diverging_network_stops_the_run_and_keeps_the_champion():
    with pytest.raises(DinolabError, match=r"(the loss|a weight) is not finite"):
        train("dqn", "run", *QUICK["dqn"], "dqn={optimizer='sgd',learning_rate=1e9,warmup=2000}")
    assert Policy.load(Path("run/champion.json")).origin["step"] == 1


def test_an_undefined_reward_stops_the_run(monkeypatch):
    monkeypatch.setitem(rewards.REWARDS, "care", rewards.Reward((), lambda _, after: after["state"] + np.nan))
    with pytest.raises(DinolabError, match="a reward is not finite"):
        train("dqn", "run", *QUICK["dqn"])
