"""People's neat-python files, and the keys that their networks press."""

from pathlib import Path

import neat
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dinolab.agents.neat.generational import Neat
from dinolab.agents.neat.genomes import GenomeFactory
from dinolab.agents.neat.settings import FUNCTIONS, GenomeSettings
from dinolab.agents.neat.species import trimmed_mean
from dinolab.errors import BadInput
from dinolab.nn import formats
from dinolab.nn.actors import neat_network, new_actor
from dinolab.nn.converters.genomes import to_graph
from dinolab.training import experiments

GENES = "".join(
    f"{gene}_{key} = {value}\n"
    for gene, mean in (("weight", 0), ("bias", 0), ("response", 1))
    for key, value in {"init_mean": mean, "init_stdev": 1 - mean, "min_value": -9, "max_value": 9}.items()
    | {"mutate_rate": 0.5, "mutate_power": 0.1, "replace_rate": 0.1}.items()
)
# The least that neat-python 0.92 accepts, for a game with three inputs and one key.
LEAST = f"""
[NEAT]
pop_size = 12
fitness_criterion = max
fitness_threshold = 100
reset_on_extinction = False
[DefaultGenome]
num_inputs = 3
num_outputs = 1
num_hidden = 1
feed_forward = True
activation_options = tanh relu
activation_mutate_rate = 0.1
aggregation_default = sum
aggregation_options = sum
aggregation_mutate_rate = 0
enabled_default = True
enabled_mutate_rate = 0.1
compatibility_disjoint_coefficient = 1
compatibility_weight_coefficient = 0.5
conn_add_prob = 0.5
conn_delete_prob = 0.1
node_add_prob = 0.3
node_delete_prob = 0.1
{GENES}
[DefaultSpeciesSet]
compatibility_threshold = 3
[DefaultStagnation]
[DefaultReproduction]
"""


def load(*edits, name="a.ini", **changes):
    """Each edit is a section and a line, which takes the place of any line with the same key."""
    lines = LEAST.splitlines()
    for section, line in edits:
        lines = [each for each in lines if each.split(" =")[0] != line.split(" =")[0]]
        lines.insert(lines.index(f"[{section}]") + 1, line)
    Path("a.ini").write_text("\n".join(lines))
    return experiments.load(name, changes)


def test_what_is_left_out_is_as_in_neat_python_and_the_differences_are_told(caplog):
    own = load(("DefaultGenome", "layer_add_prob = 0.1"), ("DefaultGenome", "weight_init_typ = uniform")).neat
    assert (own.activation_default, own.elitism, own.min_species_size, own.survival_threshold) == ("random", 0, 2, 0.2)
    assert (own.species_fitness_func, own.max_stagnation, own.species_elitism) == ("mean", 15, 0)
    for notice in ("num_inputs, so it is 11, not 3", "num_outputs, so it is 2, not 1", "layer_add_prob"):
        assert notice in caplog.text
    for notice in ("did you mean weight_init_type", "fitness_threshold", "neat.restart_after", "neat.most_species"):
        assert notice in caplog.text


@pytest.mark.parametrize(
    ("section", "line", "value"),
    [
        ("DefaultGenome", "enabled_default = 1", "true"),
        ("DefaultGenome", "enabled_default = Off", "false"),
        ("DefaultGenome", "enabled_default = none", "random"),
        ("DefaultGenome", "structural_mutation_surer = yes", "true"),
        ("DefaultGenome", "activation_default = None", "random"),
        ("DefaultGenome", "activation_default = gauss", "gauss"),
        ("DefaultGenome", "aggregation_options =", ["sum"]),
        ("DefaultGenome", "aggregation_options = never_drawn", ["sum"]),
        ("DefaultGenome", "weight_init_type = Gauss", "gaussian"),
        ("DefaultGenome", "weight_max_value = inf", 1e6),
        ("DefaultGenome", "bias_mutate_rate = 1.5", 1),
        ("DefaultGenome", "bias_mutate_rate = %(conn_add_prob)s", 0.5),
        ("DefaultGenome", "bias_mutate_power = -0.2", 0.2),
        ("DefaultGenome", "initial_connection = partial 5e-1", "partial 5e-1"),
        ("DefaultGenome", "initial_connection = full", "full"),
        ("DefaultGenome", "feed_forward = false", False),
        ("NEAT", "pop_size = 1", 1),
        ("DefaultSpeciesSet", "compatibility_threshold = 0", 0.001),
        ("DefaultStagnation", "species_fitness_func = tmean", "tmean"),
        ("DefaultStagnation", "max_stagnation = 0", 0),
        ("DefaultReproduction", "elitism = 12", 6),
        ("DefaultReproduction", "min_species_size = 0", 1),
    ],
)
def test_every_spelling_breeds_and_prints_nothing(capsys, section, line, value):
    experiment = load((section, line))
    assert getattr(experiment.neat, line.split()[0]) == value
    breeder, size = Neat(experiment), experiment.neat.pop_size
    for _ in range(4):
        breeder.breed(np.arange(size) + 1.0)
    assert len(breeder.networks()) == size < max(genome.key for genome in breeder.population)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_file_that_neat_python_saved_reads_as_the_one_that_it_loaded(feed_forward):
    own = load(("NEAT", "no_fitness_termination = False"), ("DefaultGenome", f"feed_forward = {feed_forward}")).neat
    kinds = (neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    neat.Config(*kinds, "a.ini").save("saved.ini")
    assert "time_constant_init_mean" in Path("saved.ini").read_text()
    assert experiments.load("saved.ini").neat == own


def test_a_file_is_fitted_to_its_learner_and_to_the_layers_above(caplog):
    assert load(("DefaultReproduction", "elitism = 12"), neat={"pop_size": 50}).neat.elitism == 12
    assert load(name="neat-continuous+a.ini").neat.pop_size == 12 and "compatibility_threshold" in caplog.text
    Path("a.ini").write_text(LEAST + "[Game]\nfps = 100%")
    assert experiments.load("a.ini").neat.pop_size == 12 and "[Game]" in caplog.text
    with pytest.raises(BadInput, match="no use for"):
        load(name="dqn+a.ini")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["feed_forward = False", "time_constant_mutate_rate = 0.1"], "is for a CTRNN"),
        (["activation_options = tanh my_sinc"], "'my_sinc', but only neat-python's own activation functions"),
        (["aggregation_default = l2"], "'l2', but only neat-python's own aggregation functions"),
        (["initial_connection = partial"], "`partial 0.5`"),
        (["conn_add_prob = often"], "conn_add_prob is 'often'"),
    ],
)
def test_what_cannot_run_is_refused_in_plain_words(lines, message):
    with pytest.raises(BadInput, match=message) as caught:
        load(*(("DefaultGenome", line) for line in lines))
    assert str(caught.value).startswith("a.ini") and "literal" not in str(caught.value)


def test_the_trimmed_mean_leaves_out_a_quarter_at_each_end():
    assert (trimmed_mean([100, 1, 2, 4]), trimmed_mean([1, 2, 6])) == (3, 3)


def grown(seed, **keys):
    rates = {"initial_connection": "full_direct", "node_add_prob": 0.5, "activation_mutate_rate": 0.3}
    factory = GenomeFactory(GenomeSettings(**rates | keys).genome_config(3), seed)
    with factory.breeding():
        genome = factory.founder()
        for _ in range(6):
            genome.mutate(factory.genome_config)
    return factory, genome


@given(st.integers(0, 2**32), st.booleans(), st.lists(st.sampled_from(FUNCTIONS["activation"]), min_size=1, max_size=3))
def test_a_key_is_pressed_when_its_outputs_input_is_above_zero(seed, feed_forward, options):
    factory, genome = grown(seed, feed_forward=feed_forward, activation_default="random", activation_options=options)
    graph = factory.network(genome)
    formats.check(graph, 3)
    actor, inputs = new_actor(graph, 3, [0]), {0: 0.0, 1: 0.0}
    reference = neat_network(to_graph(genome, factory), 3)

    def noting(key, activation):
        return lambda z: inputs.update({key: z}) or activation(z)

    reference.node_evals = [(key, noting(key, each), *rest) for key, each, *rest in reference.node_evals]
    for row in np.random.default_rng(seed).normal(size=(4, 3)):
        reference.activate(row.tolist())
        assert actor.act(row[None], np.array([0])) == [2 if inputs[1] > 0 else inputs[0] > 0]


@pytest.mark.parametrize(("activation", "threshold"), [("clamped", 0), ("tanh", 0), ("sigmoid", 0.5)])
def test_the_usual_activations_keep_their_own_network(activation, threshold):
    factory, genome = grown(1, activation_default=activation, activation_options=[activation])
    assert factory.network(genome) == to_graph(genome, factory, threshold)
