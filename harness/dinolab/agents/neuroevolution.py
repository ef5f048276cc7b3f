"""Fixed-topology neuroevolution: a genome is the weights and biases of a feed-forward network."""

from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dinolab.agents import selection
from dinolab.agents.evolution import Evolution, EvolutionSettings
from dinolab.agents.learner import Saved
from dinolab.agents.starting import dense_of, hidden_widths, require_settings
from dinolab.arena import Arena
from dinolab.errors import BadInput
from dinolab.nn.dense import Layers, check_widths
from dinolab.nn.formats import MOST_NODES, Dense, DenseActivation, Network
from dinolab.settings import MOST_POPULATION, Number, Section, Share, Table, Whole

Genomes = NDArray[np.float64]


class NeuroevolutionSettings(Section):
    population: Whole = Field(150, ge=2, le=MOST_POPULATION, description="Genomes in a generation.")
    hidden: list[Annotated[Whole, Field(ge=1, le=MOST_NODES)]] = Field([3], description="Units in each hidden layer.")
    activation: DenseActivation = Field("logistic", description="Of the hidden units.")
    bound: Number = Field(2, gt=0, le=1e6, description="Weights and biases stay within plus and minus this.")
    initial_share: Share = Field(0.3, description="The share of genes that start at random; the others start at zero.")
    selection: Literal["roulette", "elitist", "tournament"] = Field("tournament", description="How parents are chosen.")
    tournament_size: Whole = Field(4, ge=1, le=1000, description="Contenders in a tournament.")
    elitist_share: Share = Field(0.1, description="The fittest share, from which `elitist` selection draws.")
    survivors: Whole = Field(5, ge=0, description="The fittest genomes that pass on unchanged.")
    crossover_rate: Share = Field(0.5, description="The chance that two parents swap a gene.")
    mutation_rate: Share = Field(0.06, description="The chance that a gene mutates.")
    mutation_sigma: Number = Field(0.3, ge=0, description="The standard deviation of a mutation.")

    def unused(self) -> dict[str, str]:
        methods = {"tournament_size": "tournament", "elitist_share": "elitist"}
        unused = {key: "selection" for key, method in methods.items() if self.selection != method}
        if not self.hidden:
            unused["activation"] = "hidden"
        if not self.mutation_rate:
            unused["mutation_sigma"] = "mutation_rate"
        return unused


class Settings(EvolutionSettings):
    neuroevolution: NeuroevolutionSettings = NeuroevolutionSettings()

    @property
    def widths(self) -> list[int]:
        return [self.game.inputs, *self.neuroevolution.hidden, 2]

    def unused(self) -> dict[str, str]:
        return super().unused() | ({"neuroevolution.initial_share": "start_from"} if self.start_from else {})

    @model_validator(mode="after")
    def _fits(self) -> Self:
        check_widths(self.widths, copies=self.neuroevolution.population)
        if self.neuroevolution.survivors >= self.neuroevolution.population:
            raise ValueError("neuroevolution.survivors should be below neuroevolution.population")
        return self


def swap_crossover(mothers: Genomes, fathers: Genomes, rate: float, rng: np.random.Generator) -> Genomes:
    """Two children a pair, who between them hold every gene of both parents."""
    swapped = rng.random(mothers.shape) < rate
    return np.concatenate([np.where(swapped, fathers, mothers), np.where(swapped, mothers, fathers)])


def mutate(genomes: Genomes, rate: float, sigma: float, bound: float, rng: np.random.Generator) -> Genomes:
    noise = rng.normal(0, sigma, genomes.shape) * (rng.random(genomes.shape) < rate)
    return np.clip(genomes + noise, -bound, bound)


class FixedTopology:
    def __init__(self, settings: Settings) -> None:
        self.settings = own = settings.neuroevolution
        self.rng = np.random.default_rng(settings.seed)
        self.layers = Layers.stacked(settings.widths, np.float64)
        shape = (own.population, self.layers.vector.size)
        self.genomes = self.rng.uniform(-own.bound, own.bound, shape) * (self.rng.random(shape) < own.initial_share)

    def networks(self) -> list[Dense]:
        return [self._network(genome) for genome in self.genomes]

    def _network(self, genome: Genomes) -> Dense:
        # Short numbers take a third of the time to write and to read, and no choice hangs on the seventh digit.
        self.layers.vector[:] = genome.round(6)
        layers = self.layers.to_data()
        return Dense(
            kind="dense", activation=self.settings.activation, head="keys", history=0, scaling=None, layers=layers
        )

    def _parents(self, fitnesses: NDArray[np.float64], count: int) -> Genomes:
        own = self.settings
        if own.selection == "roulette":
            return self.genomes[selection.roulette(fitnesses, count, self.rng)]
        if own.selection == "elitist":
            return self.genomes[selection.elitist(fitnesses, count, self.rng, own.elitist_share)]
        return self.genomes[selection.tournament(fitnesses, count, self.rng, own.tournament_size)]

    def breed(self, scores: NDArray[np.float64]) -> dict[str, Any]:
        own = self.settings
        fitnesses = scores**2
        pairs = (own.population + 1) // 2
        mothers, fathers = self._parents(fitnesses, pairs), self._parents(fitnesses, pairs)
        children = swap_crossover(mothers, fathers, own.crossover_rate, self.rng)
        children = mutate(children, own.mutation_rate, own.mutation_sigma, own.bound, self.rng)
        survivors = self.genomes[selection.fittest(fitnesses, own.survivors)]
        self.genomes = np.concatenate([survivors, children])[: own.population]
        return {"fitness_shares": selection.fitness_shares(fitnesses)}

    def save(self) -> dict[str, Any]:
        return {"genomes": self.genomes, "rng": self.rng.bit_generator.state}

    def restore(self, saved: dict[str, Any]) -> None:
        self.genomes, self.rng.bit_generator.state = saved["genomes"], saved["rng"]


def _genome_of(network: Network) -> tuple[Genomes, Table]:
    """A network's genes, and the settings that give them their meaning."""
    dense = dense_of(network, "keys", "Neuroevolution")
    if dense["history"] or dense["scaling"]:
        raise BadInput("Neuroevolution cannot start from this policy: it scales its inputs, or sees earlier ones.")
    return Layers.from_data(dense["layers"]).vector, {"hidden": hidden_widths(dense), "activation": dense["activation"]}


class Learner(Evolution):
    preset = "neuroevolution"

    def __init__(self, settings: Settings, arena: Arena, saved: Saved | None = None) -> None:
        self.population = FixedTopology(settings)
        super().__init__(settings, arena, self.population, saved)

    @staticmethod
    def settings_for(network: Network) -> Table:
        genome, shape = _genome_of(network)
        return {"neuroevolution": shape | {"bound": max(NeuroevolutionSettings().bound, float(abs(genome).max()))}}

    def start_from(self, network: Network) -> None:
        """The first generation is all copies, so the gate meets the policy as it came."""
        own, (genome, needed) = self.population.settings, _genome_of(network)
        require_settings("neuroevolution", own, needed | {"bound": max(own.bound, float(abs(genome).max()))})
        self.population.genomes[:] = genome
