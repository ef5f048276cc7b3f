"""A run may stop in any way, and its files may be touched meanwhile: the best network and the user's work are kept."""

import errno
import json
import os
import shutil
import signal
import threading
import time
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab import courses, policy
from dinolab.agents.learner import Progress
from dinolab.browser.display import viewer
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput, DinolabError
from dinolab.nn.baselines import IDLE, SCRIPTED
from dinolab.runs import logs
from dinolab.runs.directory import RunDirectory
from dinolab.training import experiments, gate, trainer
from dinolab.training.host import Hosting
from dinolab.workflows import train as training
from sharing import share_browsers
from support import FIXTURES, QUICK, course_of, running, session, sets, train

RUN = Path("run")


@pytest.fixture(autouse=True)
def _shared_browsers(pool, monkeypatch):
    share_browsers(monkeypatch, pool)


@pytest.fixture(autouse=True)
def _clock_that_can_skip(monkeypatch):
    clock = SimpleNamespace(skipped=0, monotonic=lambda: time.monotonic() + clock.skipped)
    monkeypatch.setattr(training, "time", clock)
    monkeypatch.setattr(trainer, "time", clock)


def pass_an_hour():
    trainer.time.skipped += 3600


def resume(*assignments):
    return training.resume(RUN, experiments.parse_changes(assignments), session())


def script(monkeypatch, *steps):
    """A learner whose bests are given. Only the first meets the gate; a function is called in a step's place."""
    remaining = list(steps)

    def step(_):
        first, network = len(remaining) == len(steps), remaining.pop(0)
        return Progress(10**6, {"best": 1, "mean": 1}, network() if callable(network) else network, first)

    monkeypatch.setattr("dinolab.agents.evolution.Evolution.step", step)


def interrupt():
    signal.raise_signal(signal.SIGINT)
    return SCRIPTED


def fail():
    raise DinolabError("It diverged.")


def dawdle():
    pass_an_hour()
    return SCRIPTED


@pytest.mark.parametrize(
    ("steps", "limit", "raised"),
    [
        ([IDLE, SCRIPTED], "budget.steps=2", None),
        ([IDLE, SCRIPTED], "budget.frames=2000000", None),
        ([IDLE, dawdle], "budget.seconds=3600", None),
        ([IDLE, interrupt], "budget.steps=9", KeyboardInterrupt),
        ([IDLE, SCRIPTED, fail], "budget.steps=9", DinolabError),
        ([SCRIPTED, IDLE], "budget.steps=2", None),
    ],
)
def test_the_better_network_is_champion_however_a_run_stops(monkeypatch, steps, limit, raised):
    script(monkeypatch, *steps)
    with pytest.raises(raised) if raised else nullcontext():
        train("neuroevolution", RUN, *QUICK["neuroevolution"], limit)
    assert policy.find("run").network == SCRIPTED


def test_a_lucky_verdict_does_not_keep_a_worse_champion(monkeypatch):
    script(monkeypatch, IDLE, SCRIPTED)
    monkeypatch.setattr(gate, "validate", lambda *_: gate.Verdict(1, 3000, 0))
    train("neuroevolution", RUN, *QUICK["neuroevolution"], "budget.steps=2")
    assert policy.find("run").network == SCRIPTED


def test_a_short_neat_run_ships_its_last_best(pool):
    train("neat", RUN, "seed=2", "budget.steps=10", "test={courses=1,cap=100}")
    champion, bests = policy.find("run"), [best["network"] for best in RunDirectory(RUN).read_bests()]
    numbers = range(courses.FIRST_VALIDATION + 500, courses.FIRST_VALIDATION + 520)
    scores = BrowserArena(pool, champion.game).play([bests[0], champion.network], numbers, 3000)["score"].mean(axis=1)
    assert champion.origin["step"] == 10 and scores[1] > 20 * scores[0]


@pytest.mark.parametrize("damage", ["cut", "crlf", "utf-16", "missing"])
def test_resume_mends_the_logs(quick_run, damage):
    train("neat", RUN, *QUICK["neat"], "budget.steps=3")
    for log in (RUN / "metrics.jsonl", RUN / "bests.jsonl"):
        text = log.read_text()
        log.write_bytes(text[:-20].encode() if damage == "cut" else text.replace("\n", "\r\n").encode())
        if damage == "utf-16":
            log.write_text(text, encoding="utf-16")
        if damage == "missing":
            log.unlink()
    resume("budget.steps=6")
    kept = {"cut": [0, 1, 3, 4, 5], "missing": [3, 4, 5]}.get(damage, range(6))
    champion, steps, bests = course_of(quick_run)
    assert course_of(RUN) == (champion, [steps[i] for i in kept], b"".join(bests.splitlines(True)[i] for i in kept))


@given(st.integers(0, 60), st.integers(0, 6))
def test_a_log_cut_anywhere_keeps_its_whole_steps(length, step):
    lines = [json.dumps({"step": number}) + "\n" for number in range(1, 6)]
    (path := Path("log")).write_text("".join(lines)[:length])
    whole = min(step, (length + 1) // len(lines[0]))
    assert logs.rewind(path, step) == whole and path.read_text() == "".join(lines[:whole])


def test_resume_without_a_checkpoint_touches_nothing(quick_run):
    shutil.copytree(quick_run, RUN)
    (RUN / "checkpoint.npz").unlink()
    before = {path: path.read_bytes() for path in RUN.iterdir()}
    with pytest.raises(BadInput, match=r"checkpoint\.npz is missing"):
        resume()
    assert {path: path.read_bytes() for path in RUN.iterdir()} == before


def test_a_run_killed_before_a_checkpoint_was_due_resumes(quick_run, monkeypatch):
    log_step = RunDirectory.log_step

    def die(self, metrics, best):
        log_step(self, metrics, best)
        if metrics["step"] == 2:
            raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(RunDirectory, "log_step", die)
        train("neat", RUN, *QUICK["neat"])
    resume()
    assert course_of(RUN) == course_of(quick_run) and not (RUN / "saved").exists()


def test_resume_keeps_comments_and_an_edited_champion(quick_run):
    train("neat", RUN, *QUICK["neat"], "budget.steps=3")
    config = "# my idea\n" + (RUN / "config.toml").read_text().replace("\nsteps = 3", "\nsteps = 3  # short")
    (RUN / "config.toml").write_text(config)
    assert resume("budget.steps=4")["seconds"] == resume()["seconds"]
    assert (RUN / "config.toml").read_text() == config.replace("steps = 3  #", "steps = 4  #")
    assert not (RUN / "saved").exists()
    edited = policy.find("run").model_copy(update={"network": SCRIPTED})
    edited.save(RUN / "champion.json")
    resume("budget.steps=6")
    assert policy.find("run/saved/champion-edited.json") == edited and course_of(RUN) == course_of(quick_run)


def test_a_released_run_resumes_with_its_champion_taken_for_ours_and_notes_versions(pool):
    shutil.copytree(FIXTURES / "runs-v1" / "neat", RUN)
    (versions,) = resume()["versions"]
    assert versions["chrome"] == pool.lease(1)[0].chrome.version and versions["dinolab"][0].isdigit()
    assert not (RUN / "saved").exists() and versions["chrome"] not in (RUN / "champion.json").read_text()


def test_a_start_on_a_full_disk_can_be_repeated(quick_run, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(BadInput, match="No space left"):
        patch.setattr(os, "fsync", full)
        train("neat", RUN, *QUICK["neat"])
    train("neat", RUN, *QUICK["neat"])
    assert course_of(RUN) == course_of(quick_run)


@pytest.mark.parametrize("waits_for", ["volunteers", "a window"])
def test_waiting_is_not_charged_to_the_budget(monkeypatch, waits_for):
    @contextmanager
    def hosted(*_):
        pass_an_hour()
        yield None

    script(monkeypatch, IDLE, IDLE)
    monkeypatch.setattr(training, "hosted", hosted)
    monkeypatch.setattr(viewer.Viewer, "open", lambda *_: pass_an_hour())
    shown = {"windows": 1} if waits_for == "a window" else {"hosting": Hosting.parse(None, None, 1)}
    changes = experiments.parse_changes([*QUICK["neuroevolution"], "budget={steps=2,seconds=3600}"])
    summary = training.train(experiments.load("neuroevolution", changes), replace(session(), **shown))
    assert summary["steps"] == 2 and summary["seconds"] < 3600 == trainer.time.skipped


def test_a_run_goes_in_a_thread(quick_run):
    (thread := threading.Thread(target=train, args=("neat", RUN, *QUICK["neat"]))).start()
    thread.join()
    assert course_of(RUN) == course_of(quick_run)


@pytest.mark.posix
def test_a_resumed_run_can_be_watched_and_its_hint_repeats_the_hosting_options(quick_run, visit):
    shutil.copytree(quick_run, RUN)
    arguments = ["--watch", "--free", "--workers", 1, "--listen", "127.0.0.1", *sets(["budget.steps=100000"])]
    with running("resume", RUN, *arguments) as process:
        visit(process.expect(r"(?<= s\): )http\S+"))
        process.expect("generation 8 ")
        process.send_signal(signal.SIGINT)
        assert "resume run --host --listen 127.0.0.1\n" in process.finish(130)
