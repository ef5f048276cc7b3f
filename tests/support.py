"""What several test files share."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.training import experiments
from dinolab.workflows import train as training

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests" / "fixtures"
COMMAND = [sys.executable, "-m", "dinolab"]
# Multiplies every wait, for slow machines.
_PATIENCE = float(os.environ.get("TEST_PATIENCE", 1))

# No network passes the second stage at this speed, so a run goes on to its budget.
_SHORT = [
    "game.top_speed=50",
    "gate=[{courses=2,cap=300},{courses=8,cap=3000,sprint=true}]",
    "test={courses=4,cap=500}",
]
_RACE = [
    "race.rounds=[{courses=2,drills=2,cap=150},{entrants=0.2,cap=250,sprint=true}]",
    "race.hunts=[{courses=3,cap=150}]",
]
QUICK = {
    "neat": [*_SHORT, *_RACE, "neat.pop_size=40", "budget.steps=6"],
    "neuroevolution": [*_SHORT, *_RACE, "neuroevolution.population=20", "budget.steps=6"],
    "neat-continuous": [*_SHORT, "neat={pop_size=12,feed_forward=false}", "continuous.ticks=30", "budget.steps=6"],
    "dqn": [
        *_SHORT,
        "dqn={games=8,step_decisions=1200,warmup=500,replay=3000,batch=16,update_decisions=8,hidden=[8],history=1}",
        "dqn.candidate_steps=1",
        "game.reaction_delay=40",
        "budget.steps=6",
    ],
    "ppo": [
        *_SHORT,
        "ppo={games=8,horizon=40,rollouts=3,batch=64,hidden=[8],history=1,candidate_steps=1}",
        "game.reaction_delay=40",
        "budget.steps=6",
    ],
    "pixels": [*_SHORT, "ppo={games=4,horizon=30,rollouts=2,batch=64,hidden=[4]}", "budget.steps=6"],
    "imitation": [*_SHORT, "imitation={minutes=0.5,updates=10,batch=16}", "budget.steps=6"],
}


def sets(assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]


ENDLESS = ["train", "neat", "--out", "run", "--workers", 1, *sets([*QUICK["neat"], "budget.steps=100000"])]


def session(**browsers):
    return training.Session(BrowserOptions(**{"workers": 1} | browsers))


def train(name, out, *assignments, **browsers):
    experiment = experiments.load(name, experiments.parse_changes(assignments))
    return training.train(experiment, session(**browsers), Path(out))


def course_of(run):
    """All that a run's seed should fix: its champion, and every step's figures but the times."""
    rows = [json.loads(line) for line in (Path(run) / "metrics.jsonl").read_text().splitlines()]
    steps = [{key: value for key, value in row.items() if "second" not in key} for row in rows]
    return (Path(run) / "champion.json").read_bytes(), steps, (Path(run) / "bests.jsonl").read_bytes()


def dinolab(*arguments, status=0, **environment):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=180 * _PATIENCE,
        env=os.environ | environment,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def dinolab_json(*arguments, **keywords):
    return json.loads(dinolab(*arguments, "--json", **keywords).stdout)


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds * _PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def alive(processes):
    living = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.status() != psutil.STATUS_ZOMBIE:
                living.append(process)
    return living


def member_of(family, word):
    """The first living process with this word in its command."""
    return next(process for process in alive(family) if word in " ".join(process.cmdline()))


def parts_of(driver_pid):
    """The driver, the browser and its renderers."""
    driver = psutil.Process(driver_pid)
    renderers = []
    for process in alive(driver.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            renderers += [process] * ("--type=renderer" in " ".join(process.cmdline()))
    return {"driver": [driver], "browser": driver.children(), "renderer": renderers}


# For Windows. As the keyboard does, this signals every process on the console.
_PRESS_CTRL_C = """
import sys, win32api, win32console
win32console.FreeConsole()
win32console.AttachConsole(int(sys.argv[1]))
win32api.SetConsoleCtrlHandler(lambda _: True, True)
win32console.GenerateConsoleCtrlEvent(win32console.CTRL_C_EVENT, 0)
"""


class Running(psutil.Popen):
    """A command in the background, with all that it has printed."""

    def follow(self):
        self.text = ""
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        for line in self.stdout:
            self.text += line

    def send_signal(self, number):
        if sys.platform == "win32" and number == signal.SIGINT:
            subprocess.run([sys.executable, "-c", _PRESS_CTRL_C, str(self.pid)], check=True)
        else:
            super().send_signal(number)

    def expect(self, pattern):
        eventually(lambda: re.search(pattern, self.text) or not self.reader.is_alive())
        found = re.search(pattern, self.text)
        assert found, self.text
        return found[0]

    def address(self):
        return self.expect(r"http://127\.0\.0\.1:\d+/\S+")

    def finish(self, status=0):
        assert self.wait(120 * _PATIENCE) == status, self.text
        self.reader.join(10)
        assert "Traceback" not in self.text
        return self.text


@contextmanager
def running(*arguments, **environment):
    process = Running(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | environment,
        # Its own process group, or on Windows its own console, for a test to press Ctrl-C in.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    process.follow()
    try:
        yield process
    finally:
        with suppress(psutil.NoSuchProcess):
            process.kill()
        process.wait()


def text_of(chrome, element):
    return chrome.run("return document.getElementById(arguments[0]).textContent", element)


def click(chrome, element):
    chrome.driver.find_element("id", element).click()
