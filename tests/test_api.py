"""The Python API, as a script, a thread and a notebook meet it."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

import dinolab
from dinolab.training import experiments
from support import QUICK, ROOT, course_of

SETTINGS = experiments.parse_changes(QUICK["neat"])
POLITE = """
import json, random, signal, sys, threading
import numpy, psutil, threadpoolctl, dinolab

def surroundings():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    threads = [each["num_threads"] for each in threadpoolctl.threadpool_info()]
    return handlers, threads, random.getstate(), numpy.random.get_state()[1].tolist(), numpy.random.get_state()[2]

signal.signal(signal.SIGTERM, print)
before, settings = surroundings(), json.loads(sys.argv[1])
beside = threading.Thread(target=dinolab.train, args=("neat", 1, "beside", settings), kwargs={"workers": 1})
beside.start()
dinolab.train("neat", out="run", settings=settings | {"budget.steps": 3}, workers=1)
run = dinolab.resume("run", {"budget.steps": 6}, workers=1)
beside.join()
assert dinolab.evaluate(run.champion, courses=4, cap=500).scores == run.test.scores
assert (run.solved, len(run.metrics), run.directory.name) == (False, 6, "run")
assert run.champion == dinolab.load(run.directory)
assert surroundings() == before
assert psutil.Process().children(recursive=True) == []
"""


def python(*arguments, warning=""):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=240)
    assert done.returncode == 0 and re.fullmatch(f"({warning})?", done.stderr), done.stderr
    return done.stdout


def test_calls_print_nothing_and_leave_the_caller_as_it_was(quick_run):
    assert python("-c", POLITE, json.dumps(SETTINGS)) == ""
    assert course_of("run") == course_of("beside") == course_of(quick_run)


def test_importing_is_light():
    assert (
        python("-c", "import dinolab, sys; print({'numpy', 'pydantic', 'selenium'} & sys.modules.keys())") == "set()\n"
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: dinolab.train("neat", settings={"neat.popsize": 9}), "Did you mean 'pop_size'"),
        (lambda: dinolab.train("neat", wokers=2), "Did you mean 'workers'"),
        (lambda: dinolab.evaluate("neat", top_sped=20), "Did you mean 'top_speed'"),
        (lambda: dinolab.evaluate("neat", courses=0), "courses"),
        (lambda: dinolab.evaluate(abs, driver="page"), "runs in Python"),
        (lambda: dinolab.replay(), "at least one"),
        (lambda: dinolab.replay("neat", seconds=3), "go with a GIF"),
        (lambda: dinolab.play("neat", top_speed=20), "untouched"),
    ],
)
def test_bad_arguments_are_explained(call, message):
    with pytest.raises(dinolab.BadInput, match=message):
        call()
    assert not list(Path().iterdir())


def test_the_notebook_shows_progress_a_run_and_a_race():
    notebook = nbformat.read(ROOT / "examples" / "notebook.ipynb", 4)
    nbclient.NotebookClient(notebook, timeout=200).execute()
    train, evaluate, race = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")
    assert [output.output_type for output in train] == ["display_data", "execute_result"]
    assert "generation" in train[0].data["text/html"] and "<iframe" in train[1].data["text/html"]
    assert "mean=" in evaluate[0].data["text/plain"]
    assert "data:image/gif" in race[0].data["text/html"]


def test_the_rule_example_plays_the_real_game():
    assert (ROOT / "examples" / "rule.py").read_text() in (ROOT / "docs" / "own-agent.md").read_text()
    # In real time, other tests can make its answers late.
    printed = python(ROOT / "examples" / "rule.py", warning=r"(This machine is too busy|The agent is too slow) .*\n")
    mean, real = (float(line.split()[-1]) for line in printed.splitlines())
    assert mean > 800 and real > 50


def test_the_neat_python_example_learns():
    shutil.copy(ROOT / "examples" / "neat_python.py", "script.py")
    shutil.copy(ROOT / "examples" / "neat_python.ini", "script.ini")
    assert float(python("script.py").split()[-1]) > 1000
    assert dinolab.load("winner.json").network["kind"] == "graph"
