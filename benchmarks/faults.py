"""Kills and freezes parts of browsers at random moments, and checks that no result changes.

Run it on a quiet machine: a run gives up if browsers die faster than they can start. Arguments choose the presets.
"""

import itertools
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

FAULTS = 50
# Each preset's most steps. A short gate that nothing passes keeps them learning.
RUNS = {"neat": 40, "neat-continuous": 12, "dqn": 4, "ppo": 8, "pixels": 2}
GATE = "gate=[{courses=4,cap=3000,sprint=true,margin=10}]"
FROM_PYTHON = """
import sys, dinolab
from dinolab.training.experiments import parse_changes
dinolab.train(sys.argv[1], out=sys.argv[2], settings=parse_changes(sys.argv[3:]))
"""


def strike(process: psutil.Process, rng: random.Random) -> bool:
    """Hit one part of one browser. Returns whether there was one to hit."""
    with suppress(psutil.Error, IndexError):
        driver = rng.choice([child for child in process.children() if child.name() == "chromedriver"])
        renderers = [child for child in driver.children(True) if "--type=renderer" in " ".join(child.cmdline())]
        victim = rng.choice([driver, *driver.children()[:1], *renderers[-1:]])
        if victim.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
            victim.send_signal(signal.SIGSTOP if rng.random() < 0.2 else signal.SIGKILL)
            return True
    return False


def train(name: str, rng: random.Random | None, *, from_python: bool = False) -> tuple[bytes, int]:
    """All the networks that the run produced, and the number of faults that it met."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as said:
        settings = [f"budget.steps={RUNS[name]}", GATE, "test={courses=4,cap=3000}"]
        command = ["-m", "dinolab", "train", name, "--out", folder, *(f"--set={each}" for each in settings)]
        if from_python:
            command = ["-c", FROM_PYTHON, name, folder, *settings]
        process = psutil.Popen([sys.executable, *command], stdout=subprocess.DEVNULL, stderr=said)
        faults = 0
        while rng and process.poll() is None:
            time.sleep(rng.uniform(1, 6))
            faults += strike(process, rng)
        if process.wait():
            said.seek(0)
            sys.exit(f"{name} failed:\n{said.read()}")
        return Path(folder, "champion.json").read_bytes() + Path(folder, "bests.jsonl").read_bytes(), faults


def main() -> None:
    rng = random.Random(0)
    expected = {name: train(name, None)[0] for name in sys.argv[1:] or RUNS}
    total = changed = 0
    for from_python, name in itertools.cycle(itertools.product([False, True], expected)):
        result, faults = train(name, rng, from_python=from_python)
        total, changed = total + faults, changed + (result != expected[name])
        verdict = "same" if result == expected[name] else "CHANGED"
        print(name, "from Python" if from_python else "as a command", faults, "faults,", verdict, flush=True)
        if total >= FAULTS:
            break
    print(total, "faults,", changed, "results changed")
    sys.exit(changed)


if __name__ == "__main__":
    main()
