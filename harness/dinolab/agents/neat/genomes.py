"""neat-python's genomes: breeding them reproducibly, and turning them into networks and JSON."""

import itertools
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import neat

from dinolab.errors import DinolabError
from dinolab.nn.formats import MOST_NODES, Graph, Node

Genome = Any
_NODE_GENES = ("bias", "response", "activation", "aggregation", "time_constant")


class GenomeFactory:
    """Makes genomes. It owns all the state behind that: the random generator, the ids and the innovations."""

    def __init__(self, config: Any, seed: int) -> None:
        self.genome_config = config
        self.genome_config.innovation_tracker = neat.InnovationTracker()
        self.keys = itertools.count(1)
        self._random_state = random.Random(seed).getstate()
        default = config.activation_default
        # The outputs press their keys above the middle of their range: 0.5 on a logistic.
        self._threshold = 0.0 if default == "random" else float(config.activation_defs.get(default)(0.0))

    @contextmanager
    def breeding(self) -> Iterator[None]:
        """neat-python draws from the global generator, so ours stands in for the user's meanwhile."""
        users = random.getstate()
        random.setstate(self._random_state)
        try:
            yield
        finally:
            self._random_state = random.getstate()
            random.setstate(users)

    def founder(self) -> Genome:
        genome = neat.DefaultGenome(next(self.keys))
        genome.configure_new(self.genome_config)
        return genome

    def child(self, mother: Genome, father: Genome) -> Genome:
        genome = neat.DefaultGenome(next(self.keys))
        genome.configure_crossover(mother, father, self.genome_config)
        genome.mutate(self.genome_config)
        return genome

    def network(self, genome: Genome) -> Graph:
        """The network exactly as neat-python would evaluate it."""
        if len(genome.nodes) > MOST_NODES:
            raise DinolabError(f"A genome has grown past {MOST_NODES:,} nodes, the limit. Lower neat.node_add_prob.")
        kind = neat.nn.FeedForwardNetwork if self.genome_config.feed_forward else neat.nn.RecurrentNetwork
        genes = genome.nodes
        nodes = [
            Node(
                key=key,
                activation=genes[key].activation,
                aggregation=genes[key].aggregation,
                bias=bias,
                response=response,
                edges=edges,
            )
            for key, _, _, bias, response, edges in kind.create(genome, self).node_evals
        ]
        return Graph(
            kind="graph", recurrent=not self.genome_config.feed_forward, threshold=self._threshold, nodes=nodes
        )

    def save(self) -> dict[str, Any]:
        tracker = self.genome_config.innovation_tracker
        return {
            "random": self._random_state,
            "next_genome": peek(self, "keys"),
            "next_node": self.genome_config.node_indexer and peek(self.genome_config, "node_indexer"),
            "innovation": tracker.global_counter,
            "innovations": [[*key, number] for key, number in tracker.generation_innovations.items()],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        version, words, spare = saved["random"]
        self._random_state = (version, tuple(words), spare)
        self.keys = itertools.count(saved["next_genome"])
        self.genome_config.node_indexer = saved["next_node"] and itertools.count(saved["next_node"])
        tracker = self.genome_config.innovation_tracker
        tracker.global_counter = saved["innovation"]
        tracker.generation_innovations = {tuple(key): number for *key, number in saved["innovations"]}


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
    genome = neat.DefaultGenome(data["key"])
    for key, *values in data["nodes"]:
        genome.nodes[key] = neat.DefaultNodeGene(key)
        vars(genome.nodes[key]).update(zip(_NODE_GENES, values, strict=True))
    for source, target, innovation, weight, enabled in data["edges"]:
        edge = genome.connections[source, target] = neat.DefaultConnectionGene((source, target), innovation)
        edge.weight, edge.enabled = weight, enabled
    return genome
