"""Files that released versions wrote. The fixtures never change; a new format version adds new ones."""

import shutil
from pathlib import Path

import pytest

from dinolab import demonstrations, policy
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput
from dinolab.settings import GameSettings
from dinolab.training import experiments
from dinolab.workflows.train import resume
from support import FIXTURES, course_of, session

LEARNERS = ["neat", "neuroevolution", "neat-continuous", "dqn", "imitation"]


@pytest.mark.parametrize("name", [*(f"runs-v1/{name}" for name in LEARNERS), "runs-v2/neat", "runs-v2/neat-continuous"])
def test_stored_runs_open_and_go_on(pool, name):
    shutil.copytree(FIXTURES / name, "run")
    champion, before = policy.find("run"), course_of("run")[1]
    (scores,) = BrowserArena(pool, champion.game).play([champion.network], range(900_000_000, 900_000_002), 300)[
        "score"
    ]
    assert before[-1]["gate_stages"] == 0 and scores.mean() == before[-1]["validation"]
    resume(Path("run"), {"budget": {"steps": 3}}, session())
    *earlier, last = course_of("run")[1]
    assert earlier == before and last["step"] == 3 and last["frames"] > before[-1]["frames"]


def test_a_stored_config_gains_nothing_from_todays_preset():
    config = FIXTURES / "runs-v1" / "neat" / "config.toml"
    again, stored = experiments.load(str(config)), experiments.build(experiments.read_toml(config), str(config))
    assert (again.neat, again.race) == (stored.neat, stored.race)
    assert experiments.load("neat").neat.balance_speed and not again.neat.balance_speed


def test_version_1_demonstrations_open():
    episodes = list(demonstrations.load(FIXTURES / "demonstrations-v1.jsonl", GameSettings()))
    assert [(episode.player, episode.end) for episode in episodes] == [("policy", "stop")] * 2
    assert episodes[0].observations[0][:3] == [0.6, 0.47, 0]


def test_a_damaged_checkpoint_is_explained():
    shutil.copytree(FIXTURES / "runs-v1" / "neat", "run")
    Path("run/checkpoint.npz").write_bytes(Path("run/checkpoint.npz").read_bytes()[:500])
    with pytest.raises(BadInput, match="is damaged"):
        resume(Path("run"), {}, session())
