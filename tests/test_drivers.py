"""Networks act the same in the page and in Python."""

import json
from typing import get_args

import neat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab import policy
from dinolab.agents.neat.genomes import GenomeFactory
from dinolab.agents.neat.settings import GenomeSettings
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.nn import formats
from dinolab.nn.actors import new_actor
from dinolab.nn.baselines import BASELINES
from dinolab.nn.dense import Layers
from dinolab.settings import GameSettings

OUTPUTS_IN_PAGE = """
const [data, rows] = JSON.parse(arguments[0]);
const network = (await import("js_patches/networks/build.js")).buildNetwork(data, 11, 0);
return rows.map((row) => (network.act(row), network.activity().outputs));
"""


def generated_genome(seed, recurrent, exotic):
    # These can overflow, or turn a last-bit difference into a large one.
    wild = {"cube", "square", "exp", "inv", "log"} if recurrent else {"exp"}
    activations = [name for name in get_args(formats.Activation) if name not in wild] if exotic else ["tanh"]
    settings = GenomeSettings(
        feed_forward=not recurrent,
        conn_add_prob=0.9,
        node_add_prob=0.3,
        enabled_mutate_rate=0.05,
        response_init_stdev=0.3,
        activation_default="random",
        activation_options=activations,
        aggregation_default="random" if exotic else "sum",
        aggregation_options=list(get_args(formats.Aggregation)),
    )
    factory = GenomeFactory(settings.genome_config(11), seed)
    with factory.breeding():
        genome = factory.founder()
        for _ in range(25):
            genome.mutate(factory.genome_config)
    return factory, genome


@given(seed=st.integers(0, 2**32), recurrent=st.booleans(), exotic=st.booleans())
def test_generated_genomes_give_neat_pythons_outputs(pool, seed, recurrent, exotic):
    factory, genome = generated_genome(seed, recurrent, exotic)
    rows = np.random.default_rng(seed).uniform(-1, 1, (6, 11)).tolist()
    theirs = (neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork).create(genome, factory)
    network = policy.Policy.from_neat(genome, factory).network
    ours = pool.lease(1)[0].chrome.run(OUTPUTS_IN_PAGE, json.dumps([network, rows]))
    assert np.allclose(ours, [theirs.activate(row) for row in rows], rtol=1e-9, atol=1e-9)


@given(seed=st.integers(0, 2**32))
def test_a_graph_decides_on_many_observations_as_it_does_on_each(seed):
    factory, genome = generated_genome(seed, recurrent=False, exotic=True)
    actor = new_actor(factory.network(genome), 11, range(3))
    windows, games = np.random.default_rng(seed).uniform(-1, 1, (3, 20, 11)).astype(np.float32), np.arange(3)
    singly = np.transpose([actor.act(windows[:, step], games) for step in range(20)])
    assert (actor.follow(windows, np.ones((3, 20), bool), games, held=np.zeros(3)) == singly).all()


def random_layers(shapes, seed):
    layers = Layers(shapes, np.float64)
    layers.vector[:] = np.random.default_rng(seed).normal(size=layers.vector.size)
    return layers.to_data()


def untrained_networks(inputs):
    scaling = {"mean": [0.5] * inputs, "deviation": [0.7] * inputs, "squash": True}
    for seed in range(4):
        dense = {"kind": "dense", "activation": ["relu", "logistic"][seed % 2]}
        yield dense | {
            "head": "keys",
            "history": 0,
            "scaling": None,
            "layers": random_layers([(inputs, 5), (5, 2)], seed),
        }
        wide = inputs + 2 * (inputs + 3)
        yield dense | {
            "head": "values",
            "history": 2,
            "scaling": scaling,
            "layers": random_layers([(wide, 9), (9, 3)], seed),
        }
        yield dense | {
            "activation": "tanh",
            "head": "values",
            "history": 0,
            "scaling": scaling | {"squash": False, "clip": 0.6},
            "layers": random_layers([(inputs, 6), (6, 3)], seed),
        }
        gates, head = random_layers([(inputs + 3, 12), (3, 2)], seed)
        yield {"kind": "lstm", "scaling": scaling | {"squash": False}, "gates": gates, "head": head}


@pytest.mark.parametrize(
    "game",
    [
        GameSettings(),
        GameSettings(observation="rich", decision_interval=3),
        GameSettings(observation="nearest", reaction_delay=90),
        GameSettings(decision_interval=40),
        GameSettings(observation="motion", hertz=[60, 240]),
    ],
)
def test_both_drivers_give_the_same_outcomes(pool, game):
    networks = [*untrained_networks(game.inputs), BASELINES["random"], BASELINES["idle"]]
    page, python = (BrowserArena(pool, game, driver).play(networks, range(4), 90) for driver in ("page", "python"))
    assert np.array_equal(page, python)
    assert len({row.tobytes() for row in page}) > 3


@pytest.mark.parametrize("name", policy.pretrained())
def test_pretrained_agents_play_well_under_either_driver(pool, name):
    champion = policy.find(name)
    page, python = (
        BrowserArena(pool, champion.game, driver).play([champion.network], range(4), 300)
        for driver in ("page", "python")
    )
    assert np.array_equal(page, python)
    assert page["score"].mean() > 250
