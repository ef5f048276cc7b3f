"""Whatever is killed, results stay the same and nothing is left behind."""

import errno
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

from dinolab.browser.chrome import guard
from dinolab.browser.chrome.options import BrowserOptions, default_workers
from dinolab.browser.chrome.webdriver import GuardedService
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.transport import websocket
from dinolab.browser.workers import pages, scheduler, scripts
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import PageError, Worker
from dinolab.errors import BadInput, BrowserFault, DinolabError
from dinolab.nn.baselines import SCRIPTED
from dinolab.policy import Policy
from dinolab.settings import GameSettings
from dinolab.training import interrupts
from dinolab.workflows.train import resume
from sharing import share_browsers
from support import (
    ENDLESS,
    QUICK,
    alive,
    course_of,
    dinolab,
    eventually,
    member_of,
    parts_of,
    running,
    session,
    sets,
    train,
)


def strike(worker, part, number):
    victims = parts_of(worker.chrome.service.process.pid)[part]
    for victim in victims:
        victim.send_signal(number)


@pytest.mark.posix
def test_killed_and_frozen_parts_are_replaced_and_their_work_replayed(arena, monkeypatch):
    def struck_in_mid_job(worker, *arguments):
        if pending:
            strike(worker, *pending.pop())
        return play(worker, *arguments)

    expected = arena.play([SCRIPTED] * 8, range(8), 1000)
    play, pending = Worker.play, []
    monkeypatch.setattr(Worker, "play", struck_in_mid_job)
    monkeypatch.setattr(websocket, "SILENCE_SECONDS", 3)
    faults = [
        *((part, signal.SIGKILL) for part in ("renderer", "browser", "driver")),
        ("browser", signal.SIGSTOP),
        ("driver", signal.SIGSTOP),
    ]
    with Pool(BrowserOptions(workers=1)) as pool:
        for count, fault in enumerate(faults, 1):
            (worker,) = pool.lease(1)
            family = [process for part in parts_of(worker.chrome.service.process.pid).values() for process in part]
            pending.append(fault)
            assert np.array_equal(BrowserArena(pool, GameSettings()).play([SCRIPTED] * 8, range(8), 1000), expected)
            eventually(lambda count=count, family=family: pool.replaced == count and not alive(family))


def test_a_stalled_worker_does_not_hold_up_a_batch(pool):
    release, stalled = threading.Event(), {}

    def work(worker, _):
        if stalled.setdefault("worker", worker) is worker:
            release.wait(60)
        return worker

    results = pool.map([work] * 4)
    release.set()
    assert all(result.worker is not stalled["worker"] for result in results)


def test_retries_are_bounded(monkeypatch):
    monkeypatch.setattr(scheduler, "MOST_ATTEMPTS", 2)
    attempts = []

    def work(worker, _):
        attempts.append(worker)
        raise BrowserFault("It always fails.")

    with Pool(BrowserOptions(workers=1)) as pool, pytest.raises(DinolabError, match="It always fails"):
        pool.map([work])
    assert len(attempts) == len(set(attempts)) == 2


@pytest.mark.linux
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_nothing_behind_and_resumes_exactly(pool, monkeypatch, tmp_path, name):
    share_browsers(monkeypatch, pool)
    number = signal.Signals[name]
    home, scratch = tmp_path / "home", tmp_path / f"a long temporary folder {'é' * 40}"
    home.mkdir(), scratch.mkdir()
    arguments = [*ENDLESS, "--workers", 2, *sets(["checkpoint_seconds=0.05"])]
    with running(
        *arguments, TMPDIR=str(scratch), HOME=str(home), MPLCONFIGDIR=str(Path.home() / ".cache/matplotlib")
    ) as process:
        process.expect("generation 5 ")
        family = process.children(recursive=True)
        os.killpg(process.pid, number)
        process.finish(-number if number == signal.SIGKILL else 130)
    eventually(lambda: not alive(family) and not list(scratch.iterdir()), 5)
    assert not list(home.iterdir())
    assert Policy.load(Path("run/champion.json")).fingerprint
    steps = len(course_of("run")[1]) + 5
    resume(Path("run"), {"budget": {"steps": steps}}, session())
    train("neat", "whole", *QUICK["neat"], f"budget.steps={steps}")
    assert course_of("run") == course_of("whole")


def test_a_full_disk_keeps_the_last_checkpoint(quick_run, pool, monkeypatch):
    share_browsers(monkeypatch, pool)
    writes, fsync = [], os.fsync

    def fill_up(descriptor):
        writes.append(descriptor)
        if len(writes) > 8:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(descriptor)

    with monkeypatch.context() as patch, pytest.raises(OSError, match=r"No space left.*run.ch"):
        patch.setattr(os, "fsync", fill_up)
        train("neat", "run", *QUICK["neat"], "checkpoint_seconds=0")
    resume(Path("run"), {"checkpoint_seconds": 30}, session())
    assert course_of("run") == course_of(quick_run)


def test_two_processes_cannot_write_one_run_but_two_runs_can_go_at_once(quick_run, pool, monkeypatch):
    share_browsers(monkeypatch, pool)
    with running(*ENDLESS) as process:
        process.expect("generation 1 ")
        with pytest.raises(BadInput, match="Another process"):
            resume(Path("run"), {}, session())
        train("neat", "beside", *QUICK["neat"])
    assert course_of("beside") == course_of(quick_run)


@pytest.mark.posix
def test_what_dead_harnesses_left_is_swept_and_live_ones_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with running(*ENDLESS, TMPDIR=str(tmp_path)) as process:
        process.expect("generation 1 ")
        family = process.children(recursive=True)
        member_of(family, "guard_process").kill()
    assert alive(family)
    with closing(guard.Guard()) as live:
        guard.sweep()
        assert list(tmp_path.glob("dinolab-*")) == [live.folder]
    eventually(lambda: not alive(family), 5)


@pytest.mark.parametrize("number", ["SIGKILL", "SIGSTOP"])
@pytest.mark.posix
def test_a_run_ends_and_cleans_up_without_its_guard(tmp_path, number):
    with running(*ENDLESS, TMPDIR=str(tmp_path)) as process:
        process.expect("generation 1 ")
        family = process.children(recursive=True)
        member_of(family, "guard_process").send_signal(signal.Signals[number])
        process.send_signal(signal.SIGINT)
        process.finish(130)
    eventually(lambda: not alive(family), 5)
    assert not list(tmp_path.glob("dinolab-*"))


@pytest.mark.posix
def test_a_forked_child_that_exits_leaves_its_parents_folder_in_use(tmp_path):
    script = """if True:
        import os
        from dinolab.browser.chrome import guard
        mine = guard.Guard()
        if os.fork():
            os.wait()
            guard.sweep()
            print(mine.folder.exists())
    """
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"TMPDIR": str(tmp_path)}) == b"True\n"
    )


def test_an_error_in_our_own_script_is_reported_at_once(monkeypatch):
    module = scripts._module
    broken = ("data:text/javascript,misspelt()", [])
    monkeypatch.setattr(scripts, "_module", lambda name: broken if name == pages.WORKER_SCRIPT else module(name))
    with Pool(BrowserOptions(workers=1)) as pool, pytest.raises(PageError, match="misspelt is not defined"):
        pool.lease(1)


def test_the_callers_signal_handlers_are_left_as_they_were(monkeypatch):
    monkeypatch.setattr(interrupts, "_SECONDS_BEFORE_INSISTING", -1)
    heard = []
    handlers = {signal.SIGINT: signal.default_int_handler, signal.SIGTERM: lambda *_: heard.append("stop")}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        with pytest.raises(KeyboardInterrupt), interrupts.deferred_interrupts() as asked:
            signal.raise_signal(signal.SIGTERM)
            assert heard and not asked()
            signal.raise_signal(signal.SIGINT)
        assert asked()
    finally:
        after = {number: signal.signal(number, handler) for number, handler in before.items()}
    assert after == handlers


def test_more_workers_than_cores_take_turns_to_start(monkeypatch):
    @contextmanager
    def counted(service):
        starting.add(service)
        crowds.append(len(starting))
        with expecting_browser(service):
            yield
        starting.remove(service)

    starting, crowds, expecting_browser = set(), [], GuardedService.expecting_browser
    monkeypatch.setattr(GuardedService, "expecting_browser", counted)
    monkeypatch.setattr("dinolab.browser.chrome.session._starting", threading.Semaphore(2))
    with Pool(BrowserOptions(workers=5)) as pool:
        eventually(lambda: len(pool.scheduler.workers) == 5, 120)
        time.sleep(0.6)
        assert pool.replaced == 0 and len(crowds) == 5 and max(crowds) <= 2


def test_a_proxy_is_not_used_for_local_browsers():
    proxy = dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "all_proxy"], "http://127.0.0.1:9")
    assert (
        "0 crashes" in dinolab("eval", "neat", "--courses", 1, "--cap", 100, no_proxy="", NO_PROXY="", **proxy).stdout
    )


@pytest.mark.parametrize(
    "limits",
    [
        {"cpu.max": "50000 100000"},
        {"cpu.max": "max 100000", "memory.max": str(900 * 2**20)},
        {"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"},
    ],
)
def test_the_default_count_respects_a_container(tmp_path, monkeypatch, limits):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1}, raising=False)
    assert default_workers(tmp_path) == 2
    (tmp_path / "cpu").mkdir()
    for name, text in limits.items():
        (tmp_path / name).write_text(text + "\n")
    assert default_workers(tmp_path) == 1
