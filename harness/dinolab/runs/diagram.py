"""Lays a network out as nodes and edges, for the viewer and the report to draw."""

from typing import Any, NamedTuple

import numpy as np

from dinolab.constants import INPUT_NAMES
from dinolab.errors import counted
from dinolab.nn import formats
from dinolab.settings import GameSettings

# A node's layer says where its value is found: among the inputs, the outputs, or a hidden layer.
INPUTS, OUTPUTS, HIDDEN = range(3)
_MOST_UNITS = 12
_MOST_INPUTS = 14
_MOST_COLUMNS = 12
_MOST_EDGES_A_LAYER = 50
_KEYS = ["jump", "duck"]

Unit = tuple[int, int]


class _Plan(NamedTuple):
    hidden_columns: list[list[Unit]]
    edges: list[tuple[Unit, Unit, float]]
    outputs: list[str]
    hidden_units: int


def _plan_graph(graph: formats.Graph) -> _Plan:
    outputs = list(formats.outputs_of(graph))
    hidden = [node["key"] for node in graph["nodes"] if node["key"] >= len(outputs)]
    units = {key: (OUTPUTS, key) for key in range(len(outputs))}
    units |= {key: (HIDDEN, index) for index, key in enumerate(hidden)}
    depths: dict[int, int] = {}
    edges = []
    for node in graph["nodes"]:
        depths[node["key"]] = 1 + max((depths.get(source, 0) for source, _ in node["edges"]), default=0)
        for source, weight in node["edges"]:
            if unit := (INPUTS, -1 - source) if source < 0 else units.get(source):
                edges.append((unit, units[node["key"]], weight))
    levels = sorted({depths[key] for key in hidden})[:_MOST_COLUMNS]
    columns = [[units[key] for key in hidden if depths[key] == level][:_MOST_UNITS] for level in levels]
    return _Plan(columns, edges, outputs, len(hidden))


def _plan_layers(matrices: list[Any], inputs: int, outputs: list[str]) -> _Plan:
    """Only the first few units of a wide layer are drawn."""
    columns = [[(INPUTS, index) for index in range(inputs)]]
    for depth, matrix in enumerate(matrices[:-1]):
        columns.append([(HIDDEN + depth, index) for index in range(min(len(matrix[0]), _MOST_UNITS))])
    columns.append([(OUTPUTS, index) for index in range(len(outputs))])
    edges = [
        (source, target, float(matrix[source[1]][target[1]]))
        for matrix, sources, targets in zip(matrices, columns, columns[1:], strict=False)
        for source in sources
        for target in targets
    ]
    return _Plan(columns[1:-1], edges, outputs, sum(len(matrix[0]) for matrix in matrices[:-1]))


def _plan(network: formats.Network, inputs: int) -> _Plan:
    if network["kind"] == "graph":
        return _plan_graph(network)
    if network["kind"] == "dense":
        actions = ["idle", *_KEYS][: len(network["layers"][-1]["biases"])]
        outputs = actions if network["head"] == "values" else _KEYS
        return _plan_layers([layer["weights"] for layer in network["layers"]], inputs, outputs)
    if network["kind"] == "lstm":
        candidates = np.array(network["gates"]["weights"])[:, -len(network["head"]["weights"]) :]
        return _plan_layers([candidates, network["head"]["weights"]], inputs, _KEYS)
    return _Plan([], [], [], 0)


def _zeros(network: formats.Network) -> int:
    if network["kind"] == "graph":
        return sum(not weight for node in network["nodes"] for _, weight in node["edges"])
    if network["kind"] == "dense":
        return sum(row.count(0) for layer in network["layers"] for row in layer["weights"])
    return 0


def _note(network: formats.Network, units: int, edges: int) -> str:
    """Tells a reader of the `units` and `edges` that were left out."""
    if network["kind"] == "recorded":
        return "This agent runs in Python, so there is no network to draw."
    size = formats.size(network)
    if not size:
        return "It has no edges, so what it does never depends on what it sees."
    notes = []
    if edges:
        zeros = _zeros(network)
        why = "the rest have a weight of 0" if zeros == edges else "the strongest between the units shown"
        notes.append(f"Drawn: {size - edges:,} of {counted(size, 'edge')} ({why}).")
    if units:
        notes.append(f"Not drawn: {counted(units, 'hidden unit')}.")
    if network["kind"] == "lstm":
        notes.append("The hidden units are memory cells, whose gates and loops are not drawn.")
    if network["kind"] == "dense" and network["history"]:
        notes.append(f"It also sees {counted(network['history'], 'earlier moment')}, whose inputs are not drawn.")
    return " ".join(notes)


def _strongest_inputs(plan: _Plan, count: int) -> list[Unit]:
    """All of them, unless they are a picture's."""
    strengths = np.zeros(count)
    for (layer, index), _, weight in plan.edges:
        if layer == INPUTS:
            strengths[index] += abs(weight)
    return [(INPUTS, index) for index in sorted(np.argsort(-strengths, kind="stable")[:_MOST_INPUTS].tolist())]


def diagram(network: formats.Network, game: GameSettings) -> dict[str, Any]:
    """Nodes have places from 0 to 1. An edge is [from, to, weight], by position in the list of nodes.

    `left_out` counts the hidden units and the edges that are not drawn, and `note` says so in words.
    """
    plan = _plan(network, game.inputs)
    names = {INPUTS: INPUT_NAMES[game.observation], OUTPUTS: plan.outputs}
    first = _strongest_inputs(plan, game.inputs)
    columns = [first, *plan.hidden_columns, [(OUTPUTS, index) for index in range(len(plan.outputs))]]
    nodes = [
        {
            "x": across / (len(columns) - 1),
            "y": (down + 0.5) / len(column),
            "layer": layer,
            "index": index,
            "name": names[layer][index] if layer in names else "",
        }
        for across, column in enumerate(columns)
        for down, (layer, index) in enumerate(column)
    ]
    places = {(node["layer"], node["index"]): place for place, node in enumerate(nodes)}
    drawable = (edge for edge in plan.edges if edge[2] and edge[0] in places and edge[1] in places)
    by_size = sorted(drawable, key=lambda edge: abs(edge[2]))
    by_layer = ([edge for edge in by_size if edge[1][0] == layer] for layer in range(OUTPUTS, HIDDEN + len(columns)))
    strongest = (edge for edges in by_layer for edge in edges[-_MOST_EDGES_A_LAYER:])
    edges = [[places[source], places[target], weight] for source, target, weight in strongest]
    left_out = {
        "units": plan.hidden_units - sum(map(len, plan.hidden_columns)),
        "edges": formats.size(network) - len(edges),
    }
    note = _note(network, **left_out)
    if len(first) < game.inputs:
        note = f"Of its {game.inputs} inputs, named by row and column, the strongest {len(first)} are drawn. {note}"
    return {"nodes": nodes, "edges": edges, "values": "idle" in plan.outputs, "left_out": left_out, "note": note}
