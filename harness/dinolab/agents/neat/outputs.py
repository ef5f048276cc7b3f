"""When an output presses its key: when what goes into its activation is above zero.

That is the one rule under which every activation can learn. A graph has a single threshold, on what comes out. So
where no threshold says the same, the graph is rewritten.
"""

from typing import Any

import neat

from dinolab.errors import BadInput
from dinolab.nn.formats import KEYS, Activation, Graph, Node, outputs_of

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


def _deciding_nodes(names: tuple[str, ...], keys: list[int], threshold: float, spare: int) -> list[Node]:
    """Jump and duck nodes that are above zero when the outputs with these names and keys say so."""

    def node(key: int, bias: float, *edges: tuple[int, float]) -> Node:
        return {**blank(key, "clamped"), "bias": bias, "edges": list(edges)}

    if "idle" not in names:
        return [node(key, -threshold, (source, 1.0)) for key, source in zip(_OUTPUTS, keys, strict=False)]
    idle, jump, *duck = keys
    nodes = [node(0, 0.0, (jump, 1.0), (idle, -1.0))]
    if duck:
        higher: Node = {**blank(spare, "identity"), "aggregation": "max", "edges": [(idle, 1.0), (jump, 1.0)]}
        nodes += [higher, node(1, 0.0, (duck[0], 1.0), (spare, -1.0))]
    return nodes


def _completed(nodes: list[Node], count: int) -> list[Node]:
    """An output that is no node stays at zero."""
    keys = {node["key"] for node in nodes}
    return [*nodes, *(blank(key, "clamped") for key in range(count) if key not in keys)]


def under_rule(graph: Graph) -> Graph:
    """A graph with a jump and a duck node that, under the rule, acts as this one does."""
    names = outputs_of(graph)
    nodes = _completed(graph["nodes"], len(names))
    if names == KEYS and _obeys_rule(graph):
        return {**graph, "nodes": nodes}
    if graph["recurrent"]:
        # One more node would make every action a decision late.
        raise BadInput("NEAT cannot start from this policy: it is recurrent, and reads its outputs in another way.")
    first = 2 + max(node["key"] for node in nodes)
    hidden = {key: first + key for key in range(3)}
    deciding = _deciding_nodes(names, [hidden[key] for key in range(len(names))], graph["threshold"], first + 3)
    nodes = _completed([*(_renamed(node, hidden) for node in nodes), *deciding], len(KEYS))
    return Graph(kind="graph", recurrent=False, threshold=0.0, nodes=nodes)
