"""NEAT (Stanley and Miikkulainen, 2002): networks start with no edges, and grow as far as that pays."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.agents import selection
from dinolab.agents.evolution import Evolution, EvolutionSettings
from dinolab.agents.learner import Saved
from dinolab.agents.neat import starting
from dinolab.agents.neat.genomes import Genome, GenomeFactory, from_data, to_data
from dinolab.agents.neat.settings import NeatSettings
from dinolab.agents.neat.species import Species
from dinolab.arena import Arena
from dinolab.nn.formats import Graph, Network


class Settings(EvolutionSettings):
    neat: NeatSettings = NeatSettings()


def fitness(score: float, edges: int) -> float:
    return score**2 / math.sqrt(max(1, edges))


def restart_is_due(generation: int, first: int) -> bool:
    """After `first` generations, then twice as many more, and so on. A fresh start beats a long stagnation."""
    return first > 0 and generation % first == 0 and (generation // first + 1).bit_count() == 1


class Neat:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings.neat
        config = settings.neat.config(settings.game.inputs)
        self.factory = GenomeFactory(config.genome_config, settings.seed)
        self.species = Species(settings.neat, config, self.factory)
        with self.factory.breeding():
            self.population = self._founders()

    def _founders(self) -> list[Genome]:
        return [self.factory.founder() for _ in range(self.settings.pop_size)]

    def networks(self) -> list[Graph]:
        return [self.factory.network(genome) for genome in self.population]

    def breed(self, scores: NDArray[np.float64]) -> dict[str, Any]:
        for genome, score in zip(self.population, scores.tolist(), strict=True):
            genome.fitness = fitness(score, edges=genome.size()[1])
        with self.factory.breeding():
            return self._breed_by_species() if self.settings.selection == "species" else self._breed_by_roulette()

    def _breed_by_species(self) -> dict[str, Any]:
        sizes = self.species.divide(self.population)
        self.population = self.species.reproduce()
        if not self.population or restart_is_due(self.species.generation, self.settings.restart_after):
            self.species.set.species = {}
            self.population = self._founders()
        return {"species": len(sizes), "species_sizes": sizes}

    def _breed_by_roulette(self) -> dict[str, Any]:
        parents = self.population
        fitnesses = np.array([genome.fitness for genome in parents])
        wheel = np.random.default_rng(self.factory.random.getrandbits(64))
        pairs = selection.roulette(fitnesses, 2 * len(parents), wheel).reshape(-1, 2)
        self.factory.genome_config.innovation_tracker.reset_generation()
        self.population = [self.factory.child(parents[mother], parents[father]) for mother, father in pairs]
        return {"fitness_shares": selection.fitness_shares(fitnesses)}

    def save(self) -> dict[str, Any]:
        population = [to_data(genome) for genome in self.population]
        return {"population": population, "nursery": self.factory.save(), "species": self.species.save()}

    def restore(self, saved: dict[str, Any]) -> None:
        self.population = [from_data(genome) for genome in saved["population"]]
        self.factory.restore(saved["nursery"])
        self.species.restore(saved["species"])


class Learner(Evolution):
    preset = "neat"
    settings_for = staticmethod(starting.settings_for)

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.neat = Neat(settings)
        super().__init__(settings, arena, self.neat, saved)

    def start_from(self, network: Network) -> None:
        """The first generation is all copies, so the gate meets the policy as it came."""
        own = self.neat.settings
        self.neat.population = self.neat.factory.copies(starting.fitting_graph(network, own), own.pop_size)
