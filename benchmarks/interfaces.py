"""Times every feature through the interfaces that users call, at one size and at ten times that size.

Each time is that of a whole process, start-up included. Arguments keep only the rows whose names contain one.
"""

import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.guard import Guard
from dinolab.browser.chrome.webdriver import GuardedService

ROOT = Path(__file__).parents[1]
# A seed and courses that no preset was tuned on.
TRAIN = "--seed 77 --out {out} --set test.courses=1"
COURSES = "--first-course 970000000"
STEP_ONE = """
with gymnasium.make("DinoLab-v0", {keywords}) as env:
    env.reset(seed=970000000)
    for action in numpy.random.default_rng(0).integers(3, size={steps}):
        if any(env.step(action)[2:4]):
            env.reset()
"""
STEP_MANY = """
envs = gymnasium.make_vec("DinoLab-v0", {{size}}, {keywords})
envs.reset(seed=970000000)
for actions in numpy.random.default_rng(0).integers(3, size=({steps}, {{size}}), dtype=numpy.uint8):
    envs.step(actions)
envs.close()
"""


def python(program: str) -> str:
    return "python -c " + shlex.quote("import dinolab, gymnasium, numpy" + program)


def train(name: str, steps: int, key: str, more: str = "") -> str:
    return f"dinolab train {name} {TRAIN} --set budget.steps={steps} --set {key}={{size}} {more}"


# A name, what is counted, the smaller count, and the command.
ROWS = [
    ("--help", "", 0, "dinolab --help"),
    ("start-up", "workers", 1, "dinolab eval idle --workers {size}"),
    ("make eval", "courses", 100, f"make -sC {shlex.quote(str(ROOT))} eval 'ARGS={COURSES} --courses {{size}}'"),
    ("eval neat", "courses", 100, f"dinolab eval neat {COURSES} --courses {{size}}"),
    ("eval neat, remote", "courses", 100, f"dinolab eval neat {COURSES} --courses {{size}} --remote {{url}}"),
    ("eval neat, python driver", "courses", 10, f"dinolab eval neat {COURSES} --courses {{size}} --driver python"),
    ("eval neuroevolution", "courses", 30, f"dinolab eval neuroevolution {COURSES} --courses {{size}}"),
    ("eval imitation", "courses", 30, f"dinolab eval imitation {COURSES} --courses {{size}}"),
    ("eval dqn", "courses", 30, f"dinolab eval dqn {COURSES} --courses {{size}}"),
    ("eval pixels", "courses", 2, f"dinolab eval pixels {COURSES} --courses {{size}}"),
    ("evaluate, pixels", "courses", 10, python("; dinolab.evaluate('pixels', {size}, 970000000, cap=3000)")),
    ("neat, 10 generations", "genomes", 150, train("neat", 10, "neat.pop_size")),
    ("neat, remote", "genomes", 150, train("neat", 10, "neat.pop_size", "--remote {url}")),
    ("neat, python driver, 2 generations", "genomes", 150, train("neat", 2, "neat.pop_size", "--driver python")),
    ("neuroevolution, 10 generations", "genomes", 150, train("neuroevolution", 10, "neuroevolution.population")),
    ("neat-continuous, 5 steps", "dinos", 100, train("neat-continuous", 5, "neat.pop_size")),
    ("imitation, 1 step", "game-minutes", 30, train("imitation", 1, "imitation.minutes")),
    ("dqn-sequential, 1 step", "decisions", 5000, train("dqn-sequential", 1, "dqn.step_decisions")),
    ("dqn, 4 steps", "games", 256, train("dqn", 4, "dqn.games")),
    ("ppo, 2 steps", "games", 256, train("ppo", 2, "ppo.games")),
    ("pixels, 1 step", "games", 64, train("pixels", 1, "ppo.games")),
    ("resume of that dqn run", "games", 256, "dinolab resume dqn-{size}"),
    ("compare, training", "seeds", 2, "dinolab compare neat --seeds {size} --out {out} --courses 20"),
    ("compare, a policy", "courses", 1000, "dinolab compare pretrained:neat --out {out} --courses {size} --cap 1000"),
    ("report", "runs", 1, "dinolab report {runs}"),
    ("record --teacher", "game-minutes", 30, "dinolab record {out}.jsonl --teacher neat --minutes {size}"),
    ("GIF of a race", "seconds", 6, "dinolab replay neat dqn imitation --gif {out}.gif --seconds {size}"),
    ("Env", "steps", 10_000, python(STEP_ONE.format(keywords="", steps="{size}"))),
    ("Env, pixels", "steps", 2000, python(STEP_ONE.format(keywords='observation="pixels"', steps="{size}"))),
    ("Env, silhouette", "steps", 2000, python(STEP_ONE.format(keywords='observation="silhouette"', steps="{size}"))),
    ("Env, remote", "steps", 1000, python(STEP_ONE.format(keywords='remote="{url}"', steps="{size}"))),
    ("VectorEnv, 2,000 steps", "games", 1024, python(STEP_MANY.format(keywords="", steps=2000))),
    ("VectorEnv, pixels, 300 steps", "games", 64, python(STEP_MANY.format(keywords='observation="pixels"', steps=300))),
    (
        "VectorEnv, silhouette, 300 steps",
        "games",
        256,
        python(STEP_MANY.format(keywords='observation="silhouette"', steps=300)),
    ),
    ("VectorEnv, remote, 300 steps", "games", 1024, python(STEP_MANY.format(keywords='remote="{url}"', steps=300))),
]


def seconds(command: str, folder: str) -> float:
    program, *arguments = shlex.split(command)
    start = {"dinolab": [sys.executable, "-m", "dinolab"], "python": [sys.executable]}.get(program, [program])
    started = time.monotonic()
    subprocess.run([*start, *arguments], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


def copies_of_a_run(folder: str, count: int) -> str:
    run = Path(folder, "reported")
    if not run.exists():
        seconds(train("neat", 30, "neat.pop_size").format(out=run.name, size=150), folder)
    names = [f"{count}-{index}" for index in range(count)]
    for name in names:
        Path(folder, name).symlink_to(run)
    return " ".join(names)


def main() -> None:
    server = GuardedService(discover().driver.path, Guard())
    server.start()
    print("| Feature | Size | Seconds | Ten times the size |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, unit, small, command) in enumerate(ROWS):
            if not any(word in name for word in sys.argv[1:] or [""]):
                continue
            times = []
            for size in (small, 10 * small) if small else (0,):
                out = f"dqn-{size}" if name.startswith("dqn,") else f"{number}-{size}"
                runs = copies_of_a_run(folder, size) if unit == "runs" else ""
                filled = command.format(size=size, out=out, runs=runs, url=f"http://127.0.0.1:{server.port}")
                times.append(f"{seconds(filled, folder):.2f}")
            print(f"| {name} | {f'{small:,} {unit}' if small else ''} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
