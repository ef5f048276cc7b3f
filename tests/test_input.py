"""Files and options as people really give them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab import demonstrations, policy
from dinolab.browser.chrome.discovery import discover
from dinolab.cli import main
from dinolab.errors import BadInput
from dinolab.nn.baselines import SCRIPTED
from dinolab.settings import GameSettings
from dinolab.training import experiments
from support import FIXTURES, dinolab, dinolab_json

POLICY = policy.Policy(game=GameSettings(), network=SCRIPTED).model_dump_json(indent=1)
INI = (FIXTURES / "neat-python.ini").read_text()
DEMONSTRATIONS = (FIXTURES / "demonstrations-v1.jsonl").read_text()
FILES = {
    "cut.json": POLICY[:200],
    "empty.json": "",
    "foreign.json": '{"weights": []}',
    "future.json": POLICY.replace('"version": 1', '"version": 99'),
    "code.json": POLICY.replace('"clamped"', '"alert(1)"'),
    "nan.json": POLICY.replace("0.45", "NaN"),
    "dangling.json": POLICY.replace("-7", "-70"),
    "extra.json": POLICY.replace('"threshold"', '"gate": 1, "threshold"'),
    "broken.toml": "seed = = 1",
    "empty.toml": "",
    "loop.toml": 'base = "loop.toml"',
    "typo.ini": INI.replace("conn_add_prob", "con_add_prob"),
    "custom.ini": INI.replace("= sigmoid\n", "= swish\n"),
    "used/notes.txt": "mine",
}


@pytest.fixture(autouse=True)
def _keep_signals(monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train naet", "Did you mean 'neat'"),
        ("train dqn+trubo", "Did you mean 'turbo'"),
        ("train missing.toml", "no file missing.toml"),
        ("train broken.toml", "not valid TOML"),
        ("train empty.toml", "no settings"),
        ("train loop.toml", "builds on itself"),
        ("train neat --set neat.popsize=9", "Did you mean 'pop_size'"),
        ("train neat --set pop_size=9", "Did you mean 'neat.pop_size'"),
        ("train neat --set neat.pop_size=9999999", "20000"),
        ("train neat --set game.timing=fast", "'exact' or 'real'"),
        ("train neat --set game.top_speed=nan", "finite"),
        ("train neat --set learner=dqm", "Did you mean 'dqn'"),
        ("train neat --set seed", "key=value"),
        ("train neat --seed -1", "seed"),
        ("train neat --workers 0", "workers"),
        ("train neat --out used", "never overwritten"),
        ("train dqn --set dqn.hidden=[4000,4000]", "limit"),
        ("train typo.ini", "Did you mean 'conn_add_prob'"),
        ("train custom.ini", "custom.ini: activation_default is 'swish', but only neat-python's own activation"),
        ("train dqn --set dqn.momentum=0.9", 'dqn.momentum has no effect while dqn.optimizer is "adam"'),
        ("train neat --set game.frame_skip=2 --set game.decision_interval=3", "they are one setting"),
        ("train neat --set start_from=dqn", "which `dqn` or `ppo` can start from"),
        ("host dqn", "no generations"),
        ("resume used", "not a run directory"),
        ("eval scriptd", "Did you mean 'scripted'"),
        ("eval missing.json", "no policy file"),
        ("eval used", "no champion.json"),
        ("eval cut.json", "cut short"),
        ("eval empty.json", "is empty"),
        ("eval foreign.json", "not a dinolab policy"),
        ("eval future.json", "Upgrade dinolab"),
        ("eval code.json", "activation"),
        ("eval nan.json", "finite"),
        ("eval dangling.json", "neither an input"),
        ("eval extra.json", "unknown key 'network.graph.gate'.\n"),
        ("train neat --set race.rounds=[{drils=1}]", "Did you mean 'drills'"),
        ("train imitation --set imitation.teacher=dqn", "--set game.decision_interval=3"),
        ("eval idle --courses 0", "courses"),
        ("eval idle --chrome /no/chrome", "DINOLAB_CHROME"),
        ("replay idle --gif no/folder.gif", "folder that exists"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(capsys, command, message):
    Path("used").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    assert main(command.split()) == 2
    out, error = capsys.readouterr()
    assert message in error and len(error) < 600 and out == ""
    assert {path.as_posix() for path in Path().rglob("*")} == {*FILES, "used"}


def test_a_huge_file_is_refused_unread():
    with Path("huge.json").open("wb") as file:
        file.truncate(2**33)
    with pytest.raises(BadInput, match="over 64 MB"):
        policy.find("huge.json")


@pytest.mark.posix
def test_a_mismatched_driver_is_refused_and_a_stale_one_on_the_path_is_passed_over(tmp_path):
    stale = tmp_path / "chromedriver"
    stale.write_text("#!/bin/sh\necho ChromeDriver 99.0.1.2\n")
    stale.chmod(0o755)
    assert "is version 99" in dinolab("doctor", status=2, DINOLAB_CHROMEDRIVER=str(stale)).stderr
    findings = dinolab_json("doctor", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert findings["driver"].startswith(discover().driver.path)
    assert {"browser", "game", "display"} <= findings.keys()


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.json", POLICY, policy.find),
        ("a.toml", "seed = 4\n[game]\ntiming = 'exact'\n", experiments.load),
        ("a.ini", INI, experiments.load),
        ("a.jsonl", DEMONSTRATIONS, lambda name: list(demonstrations.load(Path(name), GameSettings()))),
    ],
    ids=["policy", "settings", "ini", "demonstrations"],
)
def test_files_saved_on_windows_read_as_clean_ones(name, text, read):
    Path(name).write_text(text)
    clean = read(name)
    Path(name).write_text(text + "\n", encoding="utf-8-sig", newline="\r\n")
    assert read(name) == clean


def test_a_neat_python_file_drives_neat():
    Path("config-feedforward").write_text(INI)
    for experiment in (
        experiments.load("config-feedforward"),
        experiments.load("neat", {"neat": {"config": "config-feedforward"}}),
    ):
        assert (experiment.neat.pop_size, experiment.neat.activation_options) == (30, ["sigmoid", "tanh"])
    assert (
        dinolab_json("train", "config-feedforward", "--set", "budget.steps=2", "--set", "test.courses=2")["steps"] == 2
    )


@given(st.integers(0, len(POLICY) - 1), st.text(max_size=3))
def test_a_damaged_policy_loads_or_is_explained(tmp_path, place, junk):
    (tmp_path / "a.json").write_text(POLICY[:place] + junk + POLICY[place + 2 :], encoding="utf-8")
    try:
        assert policy.find(str(tmp_path / "a.json")).network["kind"] == "graph"
    except BadInput as error:
        assert "a.json" in str(error)


@given(st.integers(0, len(DEMONSTRATIONS)))
def test_a_cut_demonstration_file_gives_its_whole_episodes(tmp_path, length):
    path = tmp_path / "cut.jsonl"
    path.write_text(DEMONSTRATIONS[:length])
    whole = DEMONSTRATIONS[: length + 1].count("\n") - 1
    if length and whole < 0:
        with pytest.raises(BadInput, match="cut short"):
            list(demonstrations.load(path, GameSettings()))
    else:
        assert len(list(demonstrations.load(path, GameSettings()))) == max(0, whole)


def test_demonstrations_of_another_observation_are_refused_and_recording_only_adds():
    path = Path("mine.jsonl")
    path.write_text(DEMONSTRATIONS[:-50])
    with pytest.raises(BadInput, match=r"--set game\.observation=edges"):
        list(demonstrations.load(path, GameSettings(observation="rich")))
    (first,) = list(demonstrations.load(path, GameSettings()))
    with demonstrations.recording(path, GameSettings()) as recording:
        recording.add(first)
    assert list(demonstrations.load(path, GameSettings())) == [first, first]
    Path("notes.txt").write_text("mine")
    with pytest.raises(BadInput), demonstrations.recording(Path("notes.txt"), GameSettings()):
        pass
    assert Path("notes.txt").read_text() == "mine"


def test_list_shows_presets_and_settings(capsys):
    assert main(["list", "--json"]) == 0
    assert {"neat", "dqn", "classic/q-distance", "turbo"} <= json.loads(capsys.readouterr().out)["presets"].keys()
    assert main(["list", "dqn+turbo"]) == 0
    assert "game.top_speed = 20" in capsys.readouterr().out


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "dinolab", "--help"], capture_output=True, text=True
    )
    assert "train" in done.stdout
    assert not [name for name in ("numpy", "selenium", "gymnasium", "pydantic", "matplotlib") if name in done.stderr]
