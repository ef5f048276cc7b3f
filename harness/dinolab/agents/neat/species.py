"""neat-python's speciation and reproduction, kept from failing in the middle of a run."""

import itertools
from typing import Any

import neat
from neat.math_util import mean, stat_functions
from neat.reporting import ReporterSet

from dinolab.agents.neat.genomes import Genome, GenomeFactory, from_data, peek, to_data
from dinolab.agents.neat.settings import NeatSettings

_THRESHOLD_STEP = 1.1


def trimmed_mean(values: list[float]) -> float:
    """The mean of the middle half."""
    cut = len(values) // 4
    return mean(sorted(values)[cut : len(values) - cut])


class _Reproduction(neat.DefaultReproduction):  # type: ignore[misc]
    def _adjust_spawn_exact(self, spawn_amounts: list[int], pop_size: int, min_species_size: int) -> list[int]:
        """The original gives up when one pass over the species is not enough."""
        while surplus := sum(spawn_amounts) - pop_size:
            spawn_amounts[spawn_amounts.index(max(spawn_amounts))] -= 1 if surplus > 0 else -1
        return spawn_amounts


class Species:
    def __init__(self, settings: NeatSettings, config: Any, factory: GenomeFactory) -> None:
        self.settings = settings
        self.config = config
        self.factory = factory
        self.generation = 0
        reporters = ReporterSet()
        stagnation = neat.DefaultStagnation(config.stagnation_config, reporters)
        stagnation.species_fitness_func = (stat_functions | {"tmean": trimmed_mean})[settings.species_fitness_func]
        self.reproduction = _Reproduction(config.reproduction_config, reporters, stagnation)
        self.set = neat.DefaultSpeciesSet(config.species_set_config, reporters)

    def divide(self, population: list[Genome]) -> dict[str, int]:
        """Sort the population into species, and return their sizes."""
        own, rules = self.settings, self.config.species_set_config
        room = own.pop_size // max(own.elitism, own.min_species_size)
        while True:
            self.set.speciate(self.config, {genome.key: genome for genome in population}, self.generation)
            count = len(self.set.species)
            factor = _THRESHOLD_STEP if count > min(room, own.most_species) else 1 / _THRESHOLD_STEP
            rules.compatibility_threshold = max(own.compatibility_threshold, rules.compatibility_threshold * factor)
            if count <= room:
                return {str(key): len(species.members) for key, species in self.set.species.items()}
            # There are too many for each to get its least number of children.
            self.set.species = {}

    def reproduce(self) -> list[Genome]:
        """The next generation. It is empty if every species has stagnated."""
        self.reproduction.genome_indexer = self.factory.keys
        self.reproduction.innovation_tracker = self.factory.genome_config.innovation_tracker
        children = self.reproduction.reproduce(self.config, self.set, self.settings.pop_size, self.generation)
        self.generation += 1
        # neat-python would keep both of these growing for ever.
        self.reproduction.ancestors.clear()
        for species in self.set.species.values():
            species.fitness_history = [max(species.fitness_history)]
        return list(children.values())

    def save(self) -> dict[str, Any]:
        return {
            "generation": self.generation,
            "threshold": self.config.species_set_config.compatibility_threshold,
            "next_key": peek(self.set, "indexer"),
            "species": [
                [key, each.created, each.last_improved, each.fitness_history, to_data(each.representative)]
                for key, each in self.set.species.items()
            ],
        }

    def restore(self, saved: dict[str, Any]) -> None:
        self.generation = saved["generation"]
        self.config.species_set_config.compatibility_threshold = saved["threshold"]
        self.set.indexer = itertools.count(saved["next_key"])
        for key, created, last_improved, history, representative in saved["species"]:
            species = self.set.species[key] = neat.species.Species(key, created)
            species.last_improved, species.fitness_history = last_improved, history
            species.representative = from_data(representative)
