"""neat-python's genomes as graphs."""

from collections.abc import Sequence
from typing import Any

import neat

from dinolab.errors import BadInput
from dinolab.nn.converters.fitting import fitting_outputs
from dinolab.nn.formats import KEYS, Graph, Node

# Scripts compare an output with this, whether it is a sigmoid or a tanh.
_USUAL_THRESHOLD = 0.5
_ACTIVATIONS = neat.activations.ActivationFunctionSet().functions
_AGGREGATIONS = neat.aggregations.AggregationFunctionSet().functions


def _own_function(what: str, name: str) -> BadInput:
    return BadInput(f"The genome uses your own {what} {name!r}, and a policy can use only neat-python's.")


def to_graph(genome: Any, config: Any, threshold: float | None = None, outputs: Sequence[str] | None = None) -> Graph:
    """The network exactly as neat-python would evaluate it, with any number of inputs. See `Policy.from_neat`."""
    if not isinstance(genome, neat.DefaultGenome) or isinstance(genome, neat.iznn.IZGenome):
        raise BadInput(f"A policy can be made from a neat.DefaultGenome, not from {type(genome).__name__}.")
    if not hasattr(config, "genome_config"):
        raise BadInput(f"config should be the neat.Config that the genome was bred with, not {type(config).__name__}.")
    names = fitting_outputs(config.genome_config.num_outputs, outputs)
    if threshold is None:
        threshold = 0.0 if "idle" in names else _USUAL_THRESHOLD
    elif "idle" in names:
        raise BadInput(f"threshold has no effect: of the outputs {', '.join(names)}, the highest is the action.")
    recurrent = not config.genome_config.feed_forward
    network = (neat.nn.RecurrentNetwork if recurrent else neat.nn.FeedForwardNetwork).create(genome, config)
    nodes = []
    for key, activate, aggregate, bias, response, edges in network.node_evals:
        activation, aggregation = genome.nodes[key].activation, genome.nodes[key].aggregation
        if activate is not _ACTIVATIONS.get(activation):
            raise _own_function("activation", activation)
        if aggregate is not _AGGREGATIONS.get(aggregation):
            raise _own_function("aggregation", aggregation)
        nodes.append(
            Node(key=key, activation=activation, aggregation=aggregation, bias=bias, response=response, edges=edges)
        )
    graph = Graph(kind="graph", recurrent=recurrent, threshold=threshold, nodes=nodes)
    if names != KEYS:
        graph["outputs"] = list(names)
    return graph
