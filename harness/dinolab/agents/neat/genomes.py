"""neat-python's genomes: breeding them reproducibly, and turning them into networks and JSON."""

import itertools
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neat

from dinolab.agents.neat.balance import BalancedGenome
from dinolab.agents.neat.outputs import blank, pressing_above_zero
from dinolab.errors import BadInput, DinolabError
from dinolab.nn.converters.genomes import to_graph
from dinolab.nn.formats import MOST_NODES, Graph

Genome = Any
_NODE_GENES = ("bias", "response", "activation", "aggregation", "time_constant")
# Where neat-python's breeding has imported `random`, or one of its functions.
_RANDOM_NAMES = [
    (module, name)
    for module in (neat.attributes, neat.genes, neat.genome, neat.reproduction)
    for name in vars(module)
    if name in random.__all__
]
_breeding = threading.Lock()


class GenomeFactory:
    """Makes genomes. It owns all the state behind that: the random generator, the ids and the innovations."""

    def __init__(self, config: Any, seed: int) -> None:
        self.genome_config = config
        self.genome_config.innovation_tracker = neat.InnovationTracker()
        self.keys = itertools.count(1)
        self.random = random.Random(seed)

    @contextmanager
    def breeding(self) -> Iterator[None]:
        """neat-python draws from the global generator, which is the user's. Meanwhile it draws from ours."""
        with _breeding:
            earlier = [getattr(module, name) for module, name in _RANDOM_NAMES]
            try:
                for (module, name), value in zip(_RANDOM_NAMES, earlier, strict=True):
                    setattr(module, name, self.random if value is random else getattr(self.random, name))
                yield
            finally:
                for (module, name), value in zip(_RANDOM_NAMES, earlier, strict=True):
                    setattr(module, name, value)

    def founder(self) -> Genome:
        genome = BalancedGenome(next(self.keys))
        genome.configure_new(self.genome_config)
        return genome

    def child(self, mother: Genome, father: Genome) -> Genome:
        genome = BalancedGenome(next(self.keys))
        genome.configure_crossover(mother, father, self.genome_config)
        genome.mutate(self.genome_config)
        return genome

    def copies(self, graph: Graph, count: int) -> list[Genome]:
        """Genomes that play as the graph does."""
        genome = from_graph(graph, self.genome_config)
        # Nodes that are added later must not take the keys of these.
        self.genome_config.node_indexer = itertools.count(max(genome.nodes) + 1)
        return [from_data(to_data(genome) | {"key": next(self.keys)}) for _ in range(count)]

    def network(self, genome: Genome) -> Graph:
        graph = pressing_above_zero(to_graph(genome, self, 0.0), genome)
        if len(graph["nodes"]) > MOST_NODES:
            raise DinolabError(f"A genome has grown past {MOST_NODES:,} nodes, the limit. Lower neat.node_add_prob.")
        return graph

    def save(self) -> dict[str, Any]:
        tracker = self.genome_config.innovation_tracker
        return {
            "random": self.random.getstate(),
            "next_genome": peek(self, "keys"),
            "next_node": self.genome_config.node_indexer and peek(self.genome_config, "node_indexer"),
            "innovation": tracker.global_counter,
            "innovations": [[*key, number] for key, number in tracker.generation_innovations.items()],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        version, words, spare = saved["random"]
        self.random.setstate((version, tuple(words), spare))
        self.keys = itertools.count(saved["next_genome"])
        self.genome_config.node_indexer = saved["next_node"] and itertools.count(saved["next_node"])
        tracker = self.genome_config.innovation_tracker
        tracker.global_counter = saved["innovation"]
        tracker.generation_innovations = {tuple(key): number for *key, number in saved["innovations"]}


def from_graph(graph: Graph, genome_config: Any) -> Genome:
    """The genome of a graph that has both outputs."""
    nodes = {node["key"]: node for node in graph["nodes"]}
    weights: dict[tuple[int, int], float] = {}
    for key, node in nodes.items():
        # neat-python passes over a recurrent node that has no edges.
        constant = not node["edges"] and node["bias"] and not genome_config.feed_forward
        if len(dict(node["edges"])) < len(node["edges"]):
            raise BadInput(f"NEAT cannot start from this policy: node {key} has two edges from one source.")
        weights |= {(source, key): weight for source, weight in ([(-1, 0.0)] if constant else node["edges"])}
    # In a recurrent graph, a source that is no node stays at zero.
    silent = {source: blank(source, "identity") for source, _ in weights if source >= 0 and source not in nodes}
    number = genome_config.innovation_tracker.get_innovation_number
    genes = [
        [key, node["bias"], node["response"], node["activation"], node["aggregation"], 1.0]
        for key, node in (nodes | silent).items()
    ]
    edges = [[*key, number(*key), weight, True] for key, weight in weights.items()]
    return from_data({"key": 0, "nodes": genes, "edges": edges})


def peek(owner: Any, counter: str) -> int:
    """The next value of a counter, without using it up. Using it up would change the evolution."""
    value = next(getattr(owner, counter))
    setattr(owner, counter, itertools.count(value))
    return value


def to_data(genome: Genome) -> dict[str, Any]:
    """Genes keep their order, since mutation picks them by position."""
    return {
        "key": genome.key,
        "nodes": [[key, *(getattr(node, name) for name in _NODE_GENES)] for key, node in genome.nodes.items()],
        "edges": [[*key, edge.innovation, edge.weight, edge.enabled] for key, edge in genome.connections.items()],
    }


def from_data(data: dict[str, Any]) -> Genome:
    genome = BalancedGenome(data["key"])
    for key, *values in data["nodes"]:
        genome.nodes[key] = neat.DefaultNodeGene(key)
        vars(genome.nodes[key]).update(zip(_NODE_GENES, values, strict=True))
    for source, target, innovation, weight, enabled in data["edges"]:
        edge = genome.connections[source, target] = neat.DefaultConnectionGene((source, target), innovation)
        edge.weight, edge.enabled = weight, enabled
    return genome
