"""A dino whose decisions are cached acts exactly as one that decides at every frame."""

import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from dinolab import policy
from dinolab.nn.dense import Layers
from dinolab.settings import GameSettings

# Two flocks that nothing can kill. Someone watches the second, so nothing is cached there.
PLAY_BOTH = """
const { Flock } = await import("js_patches/sim/flock.js");
const [game, course, networks] = JSON.parse(arguments[0]);
const [caching, deciding] = [0, 1].map(() => new Flock(game, course, Infinity, structuredClone(networks)));
caching.threat = deciding.threat = () => null;
deciding.onDecision = () => {};
const report = { decisions: 0, differences: 0 };
for (const { network } of caching.dinos) {
  const act = network.act.bind(network);
  network.act = (observation) => (report.decisions++, act(observation));
}
for (let frame = 0; frame < 3000; frame++) {
  caching.frame();
  deciding.frame();
  caching.dinos.forEach(({ chosen, trex }, index) => {
    const twin = deciding.dinos[index];
    report.differences += chosen !== twin.chosen || trex.yPos !== twin.trex.yPos || trex.ducking !== twin.trex.ducking;
  });
}
return report;
"""


def play_both(pool, game, course, networks):
    return pool.lease(1)[0].chrome.run(PLAY_BOTH, json.dumps([game.model_dump(), course, networks]))


def random_graph(inputs, rng):
    nodes, sources = [], list(range(-inputs, 0))
    for key in [*range(2, rng.integers(2, 5)), 0, 1]:
        node = {
            "key": key,
            "activation": rng.choice(["clamped"] * 9 + ["tanh", "sigmoid", "relu", "identity"] * 3 + ["sin"]),
            "aggregation": rng.choice(["sum"] * 20 + ["product"]),
            "bias": rng.normal(0, 0.5),
            "response": rng.normal(),
            "edges": [[int(source), rng.normal()] for source in rng.choice(sources, rng.integers(4))],
        }
        nodes.append(node)
        sources += [key] * 4
    return {"kind": "graph", "recurrent": False, "threshold": rng.choice([0, 0.5]), "nodes": nodes}


def random_stack(inputs, rng):
    layers = Layers.stacked([inputs, *[2] * rng.integers(3), 2], np.float64)
    layers.vector[:] = rng.normal(size=layers.vector.size) * (rng.random(layers.vector.size) < 0.4)
    stack = {"kind": "dense", "head": "keys", "history": 0, "scaling": None, "layers": layers.to_data()}
    return stack | {"activation": rng.choice(["relu", "logistic"])}


@settings(max_examples=80)
@given(
    seed=st.integers(0, 2**32),
    flock=st.sampled_from([1, 200]),
    game=st.builds(
        GameSettings,
        observation=st.sampled_from(["edges", "rich", "motion", "nearest"]),
        decision_interval=st.sampled_from([1, 1, 3]),
        reaction_delay=st.sampled_from([0, 0, 30]),
        hertz=st.sampled_from([None, None, 360]),
        acceleration=st.sampled_from([None, 0.005, 1]),
    ),
)
def test_generated_networks_act_the_same(pool, seed, flock, game):
    rng = np.random.default_rng(seed)
    networks = [rng.choice([random_graph, random_stack], p=[0.8, 0.2])(game.inputs, rng) for _ in range(flock)]
    report = play_both(pool, game, seed, networks)
    assert report["differences"] == 0
    # Unless a good share of decisions is skipped, the comparison shows nothing.
    assert flock == 1 or report["decisions"] < 0.9 * flock * 3000 / game.decision_interval


def test_the_champion_is_spared_most_of_its_decisions(pool):
    report = play_both(pool, GameSettings(), 1, [policy.find("neat-edges").network])
    assert report["differences"] == 0
    assert 0 < report["decisions"] < 600
