"""Networks as plain data: what policy files hold, and what the page receives."""

from typing import Annotated, Literal, NotRequired

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

MOST_NODES = 4_000
MOST_WEIGHTS = 1_000_000
MOST_HISTORY = 64

Activation = Literal[
    "abs", "clamped", "cube", "elu", "exp", "gauss", "hat", "identity", "inv",
    "lelu", "log", "relu", "selu", "sigmoid", "sin", "softplus", "square", "tanh",
]  # fmt: skip
Aggregation = Literal["sum", "product", "max", "min", "maxabs", "median", "mean"]
DenseActivation = Literal["relu", "logistic", "tanh"]
Key = Annotated[int, Field(lt=2**53)]

# What a network's outputs may stand for. With idle among them, the first of the highest is the action.
# Otherwise each presses its key above a threshold, and duck wins.
JUMP_KEY, KEYS, TWO_VALUES, VALUES = ("jump",), ("jump", "duck"), ("idle", "jump"), ("idle", "jump", "duck")
OUTPUTS = (JUMP_KEY, KEYS, TWO_VALUES, VALUES)

_exact = with_config(ConfigDict(extra="forbid", allow_inf_nan=False))


@_exact
class Node(TypedDict):
    """activation(bias + response * aggregation(weight * source, ...)), as in neat-python."""

    key: Annotated[Key, Field(ge=0)]
    activation: Activation
    aggregation: Aggregation
    bias: float
    response: float
    edges: list[tuple[Key, float]]


@_exact
class Graph(TypedDict):
    """Nodes in the order of evaluation. Inputs have the keys -1, -2, ... and outputs have 0, 1, ...

    The outputs are jump and duck, unless `outputs` names others.
    """

    kind: Literal["graph"]
    recurrent: bool
    threshold: float
    outputs: NotRequired[list[str]]
    nodes: Annotated[list[Node], Field(max_length=MOST_NODES)]


@_exact
class Layer(TypedDict):
    """inputs @ weights + biases"""

    weights: list[list[float]]
    biases: list[float]


@_exact
class Scaling(TypedDict):
    """(observation - mean) / deviation, kept within `clip` of zero, then a logistic if `squash`."""

    mean: list[float]
    deviation: list[Annotated[float, Field(gt=0)]]
    squash: bool
    clip: NotRequired[Annotated[float, Field(gt=0)]]


@_exact
class Dense(TypedDict):
    """A stack of layers. The last gives a value for each action, or the logits of the jump and duck keys."""

    kind: Literal["dense"]
    activation: DenseActivation
    head: Literal["values", "keys"]
    history: Annotated[int, Field(ge=0, le=MOST_HISTORY)]
    scaling: Scaling | None
    layers: Annotated[list[Layer], Field(min_length=1)]


@_exact
class Lstm(TypedDict):
    """`gates` maps inputs and cell outputs to the input, forget and output gates and the candidate."""

    kind: Literal["lstm"]
    scaling: Scaling | None
    gates: Layer
    head: Layer


@_exact
class RandomActions(TypedDict):
    """Draws a new action with probability `change` at each decision."""

    kind: Literal["random"]
    change: Annotated[float, Field(ge=0, le=1)]


class Recorded(TypedDict):
    """What an agent in Python did on one course, for the page to repeat: (decision, action) at each change."""

    kind: Literal["recorded"]
    changes: list[tuple[int, int]]


# What a policy file may hold, and what the page can play.
Stored = Graph | Dense | Lstm | RandomActions
Network = Stored | Recorded


def outputs_of(graph: Graph) -> tuple[str, ...]:
    return tuple(graph.get("outputs", KEYS))


def version(network: Stored) -> int:
    """The first version of the policy format that can hold the network."""
    if network["kind"] == "random":
        return 1
    if network["kind"] == "graph":
        return 2 if "outputs" in network else 1
    uses_tanh = network["kind"] == "dense" and network["activation"] == "tanh"
    return 2 if uses_tanh or "clip" in (network["scaling"] or {}) else 1


def _layers(network: Dense | Lstm) -> list[Layer]:
    return network["layers"] if network["kind"] == "dense" else [network["gates"], network["head"]]


def size(network: Network) -> int:
    """The number of edges or weights."""
    if network["kind"] == "graph":
        return sum(len(node["edges"]) for node in network["nodes"])
    if network["kind"] == "random" or network["kind"] == "recorded":
        return 0
    return sum(len(layer["weights"]) * len(layer["biases"]) for layer in _layers(network))


def _check_layer(layer: Layer, inputs: int, outputs: int) -> None:
    if not outputs or [len(row) for row in layer["weights"]] != [outputs] * inputs or len(layer["biases"]) != outputs:
        raise ValueError(f"a layer should have {inputs} rows of {outputs} weights, and {outputs} biases")


def _check_graph(graph: Graph, inputs: int) -> None:
    if "outputs" in graph and outputs_of(graph) not in (named := (JUMP_KEY, TWO_VALUES, VALUES)):
        raise ValueError(f"outputs should be left out, or be {' or '.join(str(list(each)) for each in named)}")
    if "idle" in outputs_of(graph) and graph["threshold"]:
        raise ValueError("the highest output is the action, so the threshold should be 0")
    keys = [node["key"] for node in graph["nodes"]]
    if len(set(keys)) < len(keys):
        raise ValueError("two nodes have the same key")
    known = set(range(-inputs, 0))
    for node in graph["nodes"]:
        for source, _ in node["edges"]:
            if source not in known and not (graph["recurrent"] and source >= 0):
                raise ValueError(f"node {node['key']} reads {source}, which is neither an input nor an earlier node")
        known.add(node["key"])


def check(network: Stored, inputs: int) -> None:
    """Raise ValueError unless the parts fit each other and the observation."""
    if size(network) > MOST_WEIGHTS:
        raise ValueError(f"the network has more than {MOST_WEIGHTS:,} weights, the limit")
    if network["kind"] == "random":
        return
    if network["kind"] == "graph":
        return _check_graph(network, inputs)
    scaling = network["scaling"]
    if scaling and not len(scaling["mean"]) == len(scaling["deviation"]) == inputs:
        raise ValueError(f"scaling should have {inputs} means and deviations")
    if network["kind"] == "lstm":
        cells = len(network["head"]["weights"])
        _check_layer(network["gates"], inputs + cells, 4 * cells)
        return _check_layer(network["head"], cells, 2)
    widths = [len(layer["biases"]) for layer in network["layers"]]
    if widths[-1] not in ((2, 3) if network["head"] == "values" else (2,)):
        raise ValueError(f"the last layer has {widths[-1]} outputs, which its head cannot use")
    actions = widths[-1] if network["head"] == "values" else 3
    for layer, rows in zip(
        network["layers"], [inputs + network["history"] * (inputs + actions), *widths], strict=False
    ):
        _check_layer(layer, rows, len(layer["biases"]))
