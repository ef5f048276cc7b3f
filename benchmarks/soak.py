"""Trains through the API on a game too hard to solve, and prints the memory in use each minute."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

PROGRAM = """
import sys, dinolab
settings = {"game.top_speed": 40, "budget": {"frames": 10**12, "steps": 10**9}}
dinolab.train(sys.argv[1], out=sys.argv[2], settings=settings, workers=1)
"""


def megabytes(processes: list[psutil.Process]) -> int:
    return round(sum(process.memory_full_info().uss for process in processes) / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="neat")
    parser.add_argument("--minutes", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        process = psutil.Popen([sys.executable, "-c", PROGRAM, arguments.name, folder], stdout=subprocess.DEVNULL)
        for minute in range(1, arguments.minutes + 1):
            time.sleep(60)
            steps = Path(folder, "metrics.jsonl").read_text().count("\n")
            python, browsers = megabytes([process]), megabytes(process.children(recursive=True))
            print(f"minute {minute}: step {steps}, Python {python} MB, browsers {browsers} MB", flush=True)
        process.terminate()
        process.wait()


if __name__ == "__main__":
    main()
