"""A run that starts from a policy."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab import policy
from dinolab.agents.neat import starting
from dinolab.agents.neat.genomes import GenomeFactory
from dinolab.agents.neat.settings import FUNCTIONS, GenomeSettings
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.errors import BadInput
from dinolab.nn.actors import new_actor
from dinolab.runs.checkpoint import Checkpoint
from dinolab.training import experiments, learners

RACE = "race={rounds=[{cap=150}],hunts=[]}"
SMALL = {
    "neat": [RACE, "neat.pop_size=10"],
    "neat-continuous": ["neat.pop_size=6", "continuous.ticks=60"],
    "neuroevolution": [RACE, "neuroevolution.population=10"],
    "dqn": ["dqn={games=8,step_decisions=400,warmup=0,replay=1000,batch=8}"],
    "ppo": ["ppo={games=8,horizon=20,rollouts=2,batch=32}"],
    "imitation": ["imitation={minutes=0.2,updates=5,batch=8}"],
}
READINGS = [
    {},
    {"threshold": -0.2},
    {"threshold": 0.5},
    {"threshold": 0.5, "outputs": ["jump"]},
    {"threshold": 0, "outputs": ["idle", "jump"]},
    {"threshold": 0, "outputs": ["idle", "jump", "duck"]},
]


def load(name, *assignments):
    return experiments.load(name, experiments.parse_changes(assignments))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("neat+turbo", "neat"),
        ("neat", "neat-recurrent"),
        ("neat", "scripted"),
        ("neat-continuous+reflex", "neat"),
        ("neuroevolution+turbo", "neuroevolution"),
        ("dqn+turbo", "dqn"),
        ("ppo+turbo", "dqn"),
        ("imitation+turbo", "imitation"),
    ],
)
def test_the_first_best_plays_as_the_policy_does_and_a_resume_needs_no_file(pool, name, source):
    start = policy.find(source)
    start.save(Path("start.json"))
    experiment = load(name, "start_from=start.json", *SMALL[name.split("+")[0]])
    arena = BrowserArena(pool, experiment.game)
    learner = learners.create(experiment, arena)
    Checkpoint({}, learner.save()).save(Path("before.npz"))
    first, second = learner.step(), learner.step()
    theirs, ours = arena.play([start.network, first.best], range(6), 1500)
    assert first.candidate and np.array_equal(theirs, ours)
    assert any(each != first.best for each in learner.show().networks)

    Path("start.json").unlink()
    stored = experiments.build(experiments.to_table(experiment), "config.toml")
    resumed = learners.create(stored, arena, Checkpoint.load(Path("before.npz")).learner)
    assert (resumed.step(), resumed.step()) == (first, second)


def test_a_policy_brings_its_shape_and_view_but_not_its_game(arena):
    own = ["game={observation='nearest',frame_skip=2,top_speed=30}", "neuroevolution={hidden=[5,4],bound=9}"]
    experiment = load("neuroevolution", *own)
    network = learners.create(experiment, arena).breeder.networks()[0]
    policy.Policy(game=experiment.game, network=network).save(Path("start.json"))
    started = load("neuroevolution", "start_from=start.json")
    assert (started.game.observation, started.game.decision_interval, started.game.top_speed) == ("nearest", 2, None)
    assert started.neuroevolution.hidden == [5, 4] and 2 < started.neuroevolution.bound <= 9


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("dqn", ["start_from=neat"], "it is a graph, which `neat`"),
        ("neuroevolution", ["start_from=dqn"], "which `dqn` or `ppo` can start from"),
        ("imitation", ["start_from=random"], "not a trained network"),
        ("neat", ["start_from=naet"], "Did you mean 'neat'"),
        ("neat", ["start_from=neat", "game.observation=nearest"], "game.observation to be 'motion'"),
        ("dqn", ["start_from=dqn", "dqn.hidden=[8]"], r"dqn.hidden to be \[64, 64\]"),
        ("neuroevolution", ["start_from=neuroevolution", "neuroevolution.bound=0.1"], "neuroevolution.bound to be"),
        ("imitation", ["start_from=imitation", "imitation={cells=2,minutes=0.1}"], "imitation.cells to be 6"),
    ],
)
def test_a_policy_that_does_not_fit_is_refused(arena, name, changes, message):
    with pytest.raises(BadInput, match=message):
        learners.create(load(name, *changes), arena)


@given(st.integers(0, 2**32), st.booleans(), st.sampled_from(READINGS))
def test_a_graph_becomes_a_genome_that_acts_alike_and_can_grow(seed, feed_forward, reading):
    keys = {"activation_default": "random", "activation_options": FUNCTIONS["activation"], "node_add_prob": 0.6}
    settings = GenomeSettings(feed_forward=feed_forward, **keys)
    old, new = (GenomeFactory(settings.genome_config(3), seed) for _ in range(2))
    with old.breeding():
        genome = old.founder()
        for _ in range(12):
            genome.mutate(old.genome_config)
    graph = old.network(genome)
    if feed_forward:
        graph |= reading
    mother, father = new.copies(starting.fitting_graph(graph, settings), 2)
    actors = [new_actor(each, 3, [0]) for each in (graph, new.network(mother))]
    for row in np.random.default_rng(seed).normal(size=(5, 1, 3)):
        assert actors[0].act(row, np.array([0])) == actors[1].act(row, np.array([0]))
    mother.fitness = father.fitness = 1
    with new.breeding():
        assert all(new.child(mother, father).nodes.keys() >= {0, 1} for _ in range(5))


def test_a_policy_object_is_as_good_as_its_file_but_no_file_can_stand_for_it(arena):
    changes = experiments.parse_changes(SMALL["neat"])
    by_name, by_object = (
        experiments.load("neat", changes | {"start_from": each}) for each in ("scripted", policy.find("scripted"))
    )
    assert learners.create(by_object, arena).step() == learners.create(by_name, arena).step()
    Path("config.toml").write_text(experiments.to_toml(by_object))
    with pytest.raises(BadInput, match="was an object in Python"):
        experiments.load("config.toml")
