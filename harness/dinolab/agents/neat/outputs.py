"""When an output presses its key: when what goes into its activation is above zero.

That is the one rule under which every activation can learn. A graph has a single threshold, on what comes out. So
where no threshold says the same, the graph is rewritten.
"""

from typing import Any

import neat

from dinolab.errors import BadInput
from dinolab.nn.formats import Activation, Graph, Node

_OUTPUTS = (0, 1)
# These are above their value at zero exactly when their input is above zero.
_RISING = ("clamped", "cube", "elu", "exp", "identity", "inv", "lelu", "relu", "selu", "sigmoid", "softplus", "tanh")
_FUNCTIONS = neat.activations.ActivationFunctionSet()
_THRESHOLDS = {name: float(_FUNCTIONS.get(name)(0.0)) for name in _RISING}


def blank(key: int, activation: Activation) -> Node:
    return Node(key=key, activation=activation, aggregation="sum", bias=0.0, response=1.0, edges=[])


def _renamed(node: Node, keys: dict[int, int]) -> Node:
    edges = [(keys.get(source, source), weight) for source, weight in node["edges"]]
    return {**node, "key": keys.get(node["key"], node["key"]), "edges": edges}


def pressing_above_zero(graph: Graph, genome: Any) -> Graph:
    """The genome's graph under the rule."""
    jump, duck = (_THRESHOLDS.get(genome.nodes[key].activation) for key in _OUTPUTS)
    if jump is not None and jump == duck:
        return {**graph, "threshold": jump}
    # Nodes that read an output get its true value from a twin.
    read = {source for node in graph["nodes"] for source, _ in node["edges"]}
    twins = {key: max(genome.nodes) + 1 + key for key in _OUTPUTS if key in read}
    nodes = []
    for node in graph["nodes"]:
        renamed = _renamed(node, twins)
        if node["key"] in twins or node["key"] not in _OUTPUTS:
            nodes.append(renamed)
        if node["key"] in _OUTPUTS:
            nodes.append(Node({**renamed, "key": node["key"], "activation": "clamped"}))
    return {**graph, "threshold": 0.0, "nodes": nodes}


def _obeys_rule(graph: Graph) -> bool:
    activations = {node["key"]: node["activation"] for node in graph["nodes"] if node["key"] in _OUTPUTS}
    return graph["threshold"] >= 0 and all(_THRESHOLDS.get(each) == graph["threshold"] for each in activations.values())


def with_own_threshold(graph: Graph) -> Graph:
    """A graph with both outputs that, under the rule, presses the keys that this one does under its threshold."""
    keys = {node["key"] for node in graph["nodes"]}
    # An output that is no node stays at zero.
    nodes = [*graph["nodes"], *(blank(key, "clamped") for key in _OUTPUTS if key not in keys)]
    if _obeys_rule(graph):
        return {**graph, "nodes": nodes}
    if graph["recurrent"]:
        raise BadInput("NEAT cannot start from this policy: it is recurrent, and has a threshold that NEAT never sets.")
    hidden = {key: max(*keys, *_OUTPUTS) + 1 + key for key in _OUTPUTS}
    outputs = [
        Node({**blank(key, "clamped"), "bias": -graph["threshold"], "edges": [(hidden[key], 1.0)]}) for key in _OUTPUTS
    ]
    return {**graph, "threshold": 0.0, "nodes": [*(_renamed(node, hidden) for node in nodes), *outputs]}
