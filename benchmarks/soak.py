"""Trains for 20 minutes on a game too hard to solve, and prints the memory in use each minute."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

MINUTES = 20


def megabytes(processes: list[psutil.Process]) -> int:
    return round(sum(process.memory_full_info().uss for process in processes) / 1e6)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "dinolab", "train", "neat", "--out", folder, *sys.argv[1:]]
        command += ["--set", "game.top_speed=40", "--set", "budget.frames=1000000000000"]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL)
        for minute in range(1, MINUTES + 1):
            time.sleep(60)
            generations = Path(folder, "metrics.jsonl").read_text().count("\n")
            python, browsers = megabytes([process]), megabytes(process.children(recursive=True))
            print(f"minute {minute}: generation {generations}, Python {python} MB, browsers {browsers} MB", flush=True)
        process.terminate()
        process.wait()


if __name__ == "__main__":
    main()
