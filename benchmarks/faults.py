"""Kills and freezes parts of browsers at random moments, and checks that no result changes."""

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
RUNS = [["neat"], ["neat-continuous", "--set", "budget.steps=12"], ["dqn", "--set", "budget.steps=12"]]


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


def train(arguments: list[str], rng: random.Random | None) -> tuple[bytes, int]:
    """All the networks that the run produced, and the number of faults that it met."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "dinolab", "train", *arguments, "--out", folder, "--set", "test.courses=4"]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        faults = 0
        while rng and process.poll() is None:
            time.sleep(rng.uniform(0.5, 4))
            faults += strike(process, rng)
        if process.wait():
            sys.exit(f"{arguments} failed")
        return Path(folder, "champion.json").read_bytes() + Path(folder, "bests.jsonl").read_bytes(), faults


def main() -> None:
    rng = random.Random(0)
    expected = [train(arguments, None)[0] for arguments in RUNS]
    total = changed = 0
    while total < FAULTS:
        for arguments, undisturbed in zip(RUNS, expected, strict=True):
            result, faults = train(arguments, rng)
            total, changed = total + faults, changed + (result != undisturbed)
            print(arguments[0], faults, "faults,", "same" if result == undisturbed else "CHANGED", flush=True)
    print(total, "faults,", changed, "results changed")
    sys.exit(changed)


if __name__ == "__main__":
    main()
