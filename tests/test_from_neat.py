"""`Policy.from_neat`, and the graphs with one output or three that it makes."""

import json
import random
from pathlib import Path
from types import SimpleNamespace

import neat
import numpy as np
import pytest

from converted import assert_acts_as, real_observations
from dinolab.agents.neat.settings import GenomeSettings
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.runs.diagram import diagram
from dinolab.settings import GameSettings
from support import FIXTURES
from test_decision_cache import play_both

# How scripts turn outputs into an action: their number, the converter's keywords, and the rule.
SCRIPTS = {
    "one": (1, {}, lambda out: int(out[0] > 0.5)),
    "one, own threshold": (1, {"threshold": -0.2}, lambda out: int(out[0] > -0.2)),
    "two keys": (2, {}, lambda out: 2 if out[1] > 0.5 else int(out[0] > 0.5)),
    "best of two": (2, {"outputs": ["idle", "jump"]}, np.argmax),
    "best of three": (3, {}, np.argmax),
}


def config_of(outputs, inputs=11, recurrent=False):
    settings = GenomeSettings(
        feed_forward=not recurrent,
        num_hidden=1,
        initial_connection="full_direct",
        activation_default="random",
        activation_options=["sigmoid", "tanh"],
        weight_init_stdev=0.4,
        bias_init_stdev=0.3,
    )
    own = settings.genome_config(inputs)
    own.num_outputs, own.output_keys, own.innovation_tracker = outputs, list(range(outputs)), neat.InnovationTracker()
    return SimpleNamespace(genome_config=own)


def genomes(config, count):
    random.seed(0)
    for key in range(count):
        genome = neat.DefaultGenome(key)
        genome.configure_new(config.genome_config)
        for _ in range(key % 4):
            genome.mutate(config.genome_config)
        yield genome


def script_actions(genome, config, rule, rows):
    kind = neat.nn.FeedForwardNetwork if config.genome_config.feed_forward else neat.nn.RecurrentNetwork
    network = kind.create(genome, config)
    return [int(rule(network.activate(row))) for row in rows.tolist()]


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("script", SCRIPTS)
def test_a_genome_acts_as_in_its_script(pool, script, recurrent):
    outputs, keywords, rule = SCRIPTS[script]
    config, rows = config_of(outputs, recurrent=recurrent), real_observations(pool)
    liveliest = min(
        genomes(config, 30), key=lambda genome: np.bincount(script_actions(genome, config, rule, rows[::100])).max()
    )
    expected = script_actions(liveliest, config, rule, rows)
    assert_acts_as(pool, Policy.from_neat(liveliest, config, **keywords), expected)


def converted_flock(count, recurrent=False):
    for outputs, keywords, _ in SCRIPTS.values():
        config = config_of(outputs, recurrent=recurrent)
        yield from (Policy.from_neat(genome, config, **keywords).network for genome in genomes(config, count))


def test_both_drivers_give_the_same_outcomes(pool):
    networks = [*converted_flock(6), *converted_flock(4, recurrent=True)]
    page, python = (
        BrowserArena(pool, GameSettings(), each).play(networks, range(3), 90) for each in ("page", "python")
    )
    assert np.array_equal(page, python)
    assert len({row.tobytes() for row in page}) > 3


@pytest.mark.parametrize("acceleration", [None, 1])
def test_cached_decisions_are_the_same(pool, acceleration):
    networks = list(converted_flock(60))
    report = play_both(pool, GameSettings(acceleration=acceleration), 1, networks)
    assert report["differences"] == 0
    assert report["decisions"] < 0.9 * len(networks) * 3000


def test_the_diagram_names_the_outputs():
    drawn = [diagram(network, GameSettings())["nodes"] for network in converted_flock(1)]
    names = [" ".join(node["name"] for node in nodes[11:]).strip() for nodes in drawn]
    assert names == ["jump", "jump", "jump duck", "idle jump", "idle jump duck"]


def converted(count, inputs=11, **keywords):
    config = config_of(count, inputs)
    return Policy.from_neat(*genomes(config, 1), config, **keywords)


def test_the_inputs_choose_the_observation_and_keywords_the_rest():
    assert converted(1, inputs=5, frame_skip=2).game == GameSettings(observation="nearest", decision_interval=2)


@pytest.mark.parametrize(("outputs", "version"), [(1, 2), (2, 1), (3, 2)])
def test_a_file_says_version_2_only_if_it_must(outputs, version):
    converted(outputs).save("policy.json")
    assert json.loads(Path("policy.json").read_text())["version"] == version


@pytest.mark.parametrize(
    ("count", "keywords", "message"),
    [
        (4, {}, "has 4 outputs"),
        (1, {"inputs": 3}, "has 3 inputs"),
        (1, {"observation": "rich"}, "11 inputs, but the observation 'rich' has 14"),
        (1, {"frameskip": 2}, "unknown key 'frameskip'"),
        (1, {"threshold": float("nan")}, "threshold.*finite"),
        (3, {"threshold": 0.5}, "threshold has no effect"),
        (2, {"outputs": ["duck", "jump"]}, r"`outputs` can be \['jump', 'duck'\] or \['idle', 'jump'\]"),
    ],
)
def test_what_does_not_fit_is_refused(count, keywords, message):
    with pytest.raises(BadInput, match=message):
        converted(count, **keywords)


@pytest.mark.parametrize(("what", "name"), [("activation", "mine"), ("activation", "tanh"), ("aggregation", "mine")])
def test_a_users_own_function_is_refused_by_name(what, name):
    config = config_of(1)
    (genome,) = genomes(config, 1)
    getattr(config.genome_config, f"add_{what}")(name, lambda z: 0.0)
    setattr(genome.nodes[0], what, name)
    with pytest.raises(BadInput, match=f"your own {what} '{name}'"):
        Policy.from_neat(genome, config)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("policies-v2/*.json")), ids=lambda path: path.stem)
def test_version_2_files_score_what_they_did(pool, path):
    policy = Policy.load(path)
    (outcomes,) = BrowserArena(pool, policy.game).play([policy.network], range(900_000_000, 900_000_004), 500)
    assert policy.version == 2 and outcomes["score"].tolist() == policy.origin["scores"]
