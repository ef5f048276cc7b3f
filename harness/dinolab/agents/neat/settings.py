"""neat-python's settings under its own key names, checked, and its configuration built from them."""

from contextlib import suppress
from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self, get_args

import neat
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dinolab.agents.neat.balance import BalancedGenome
from dinolab.errors import suggest
from dinolab.nn.formats import Activation, Aggregation
from dinolab.settings import MOST_POPULATION, Number, Section, Share, Whole

_SYNONYMS = {
    **dict.fromkeys(("1", "on", "yes"), "true"),
    **dict.fromkeys(("0", "off", "no"), "false"),
    "none": "random",
}
DISTANCE_KEYS = ("compatibility_disjoint_coefficient", "compatibility_weight_coefficient")
FUNCTIONS = {"activation": get_args(Activation), "aggregation": get_args(Aggregation)}
# With hidden nodes, neat-python prints a warning for every genome unless it is given the longer name.
_CONNECTIONS = {"fs_neat": "fs_neat_nohidden", "full": "full_nodirect", "partial": "partial_nodirect"}


def words(value: Any) -> Any:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _plain(value: Any) -> str:
    return _SYNONYMS.get(word := str(value).lower(), word)


def _init_type(value: Any) -> str:
    """neat-python looks for these anywhere in the value."""
    return next((kind for kind in ("gaussian", "normal", "uniform") if kind[:5] in _plain(value)), _plain(value))


def _known_function(gene: str, *others: str) -> BeforeValidator:
    def check(value: Any) -> str:
        if (name := _plain(value)) not in (*FUNCTIONS[gene], *others):
            hint = suggest(name, FUNCTIONS[gene])
            raise ValueError(f"only neat-python's own {gene} functions can run in the page, and no custom one. {hint}")
        return name

    return BeforeValidator(check)


def _connection(value: str) -> str:
    kind, *shares = value.split() or [""]
    if kind in neat.genome.DefaultGenomeConfig.allowed_connectivity and len(shares) == kind.startswith("partial"):
        with suppress(ValueError):
            if all(0 <= float(share) <= 1 for share in shares):
                return " ".join([kind, *shares])
    raise ValueError("should be unconnected, full, full_direct, fs_neat, `partial 0.5` or another of neat-python's")


Size = Annotated[Number, Field(ge=0, le=1e6)]
Bound = Annotated[Number, Field(ge=-1e6, le=1e6)]
InitType = Annotated[Literal["gaussian", "normal", "uniform"], BeforeValidator(_init_type)]
Activations = Annotated[list[Annotated[str, _known_function("activation")]], BeforeValidator(words)]
Aggregations = Annotated[list[Annotated[str, _known_function("aggregation")]], BeforeValidator(words)]


class GenomeSettings(Section):
    """neat-python's [DefaultGenome] section, which its documentation explains key by key."""

    pop_size: Whole = Field(150, ge=1, le=MOST_POPULATION, description="Genomes in the population.")
    feed_forward: bool = Field(True, description="False allows recurrent edges.")
    balance_speed: bool = Field(False, description="When a weight on the speed mutates, the bias makes up for it.")
    num_hidden: Whole = Field(0, ge=0, le=500)
    initial_connection: Annotated[str, AfterValidator(_connection)] = "unconnected"
    conn_add_prob: Share = 0.6
    conn_delete_prob: Share = 0.1
    node_add_prob: Share = 0.03
    node_delete_prob: Share = 0.03
    single_structural_mutation: bool = False
    structural_mutation_surer: Annotated[Literal["default", "true", "false"], BeforeValidator(_plain)] = "default"
    compatibility_disjoint_coefficient: Size = 1
    compatibility_weight_coefficient: Size = 0.5

    activation_default: Annotated[str, _known_function("activation", "random")] = "clamped"
    activation_options: Activations = Field(["clamped"], min_length=1)
    activation_mutate_rate: Share = 0
    aggregation_default: Annotated[str, _known_function("aggregation", "random")] = "sum"
    aggregation_options: Aggregations = Field(["sum"], min_length=1)
    aggregation_mutate_rate: Share = 0
    enabled_default: Annotated[Literal["true", "false", "random"], BeforeValidator(_plain)] = "true"
    enabled_mutate_rate: Share = 0.01
    enabled_rate_to_true_add: Share = 0
    enabled_rate_to_false_add: Share = 0

    weight_init_mean: Bound = 0
    weight_init_stdev: Size = 0.6
    weight_init_type: InitType = "gaussian"
    weight_mutate_rate: Share = 0.3
    weight_mutate_power: Size = 0.3
    weight_replace_rate: Share = 0.03
    weight_min_value: Bound = -30
    weight_max_value: Bound = 30

    bias_init_mean: Bound = 0
    bias_init_stdev: Size = 0.5
    bias_init_type: InitType = "gaussian"
    bias_mutate_rate: Share = 0.3
    bias_mutate_power: Size = 0.2
    bias_replace_rate: Share = 0.03
    bias_min_value: Bound = -30
    bias_max_value: Bound = 30

    response_init_mean: Bound = 1
    response_init_stdev: Size = 0
    response_init_type: InitType = "gaussian"
    response_mutate_rate: Share = 0
    response_mutate_power: Size = 0
    response_replace_rate: Share = 0
    response_min_value: Bound = -30
    response_max_value: Bound = 30

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for gene in ("weight", "bias", "response"):
            if getattr(self, f"{gene}_min_value") > getattr(self, f"{gene}_max_value"):
                raise ValueError(f"{gene}_min_value is above {gene}_max_value")
        return self

    def unused(self) -> dict[str, str]:
        unused = {}
        for gene in ("weight", "bias", "response"):
            if not getattr(self, rate := f"{gene}_mutate_rate"):
                unused[f"{gene}_mutate_power"] = rate
            elif not getattr(self, power := f"{gene}_mutate_power"):
                unused[rate] = power
        for gene in FUNCTIONS:
            default, options, rate = (getattr(self, f"{gene}_{key}") for key in ("default", "options", "mutate_rate"))
            if default != "random" and not rate and set(options) != {default}:
                unused[f"{gene}_options"] = f"{gene}_mutate_rate"
            elif rate and set(options) == {default}:
                unused[f"{gene}_mutate_rate"] = f"{gene}_options"
        return unused

    def _written(self, *keys: str) -> dict[str, str]:
        """Values as neat-python would read them from its file."""
        values = ((key, getattr(self, key)) for key in keys)
        return {key: " ".join(value) if isinstance(value, list) else str(value) for key, value in values}

    def genome_config(self, inputs: int) -> Any:
        written = self._written(*GenomeSettings.model_fields) | {"num_inputs": str(inputs), "num_outputs": "2"}
        kind, *share = self.initial_connection.split()
        written["initial_connection"] = " ".join([_CONNECTIONS.get(kind, kind), *share])
        # neat-python 2 insists that a default is among the options, though it needs no such thing.
        config = neat.DefaultGenome.parse_config(written | {f"{gene}_default": "random" for gene in FUNCTIONS})
        config.activation_default, config.aggregation_default = self.activation_default, self.aggregation_default
        config.balance_speed = self.balance_speed
        return config


class NeatSettings(GenomeSettings):
    selection: Literal["species", "roulette"] = Field("species", description="neat-python's species, or one wheel.")
    compatibility_threshold: Number = Field(1.5, gt=0, description="The genetic distance that parts species.")
    most_species: Whole = Field(12, ge=1, description="With more species than this, the threshold rises.")
    restart_after: Whole = Field(40, ge=0, description="Generations until a fresh start; doubles each time. 0: never.")
    species_fitness_func: Literal["max", "min", "mean", "median", "median2", "tmean"] = "max"
    max_stagnation: Whole = Field(8, ge=0)
    species_elitism: Whole = Field(2, ge=0)
    elitism: Whole = Field(1, ge=0)
    survival_threshold: Share = 0.15
    min_species_size: Whole = Field(1, ge=1)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.selection == "species" and (self.elitism >= self.pop_size or self.min_species_size > self.pop_size):
            raise ValueError("elitism should be below pop_size, and min_species_size no more than it")
        return self

    def unused(self) -> dict[str, str]:
        own = [key for key in NeatSettings.model_fields if key not in (*GenomeSettings.model_fields, "selection")]
        return super().unused() | dict.fromkeys([*DISTANCE_KEYS, *own] * (self.selection != "species"), "selection")

    def config(self, inputs: int) -> Any:
        """What `neat.Config` holds, without the file that it insists on."""
        return SimpleNamespace(
            genome_type=BalancedGenome,
            genome_config=self.genome_config(inputs),
            species_set_config=neat.DefaultSpeciesSet.parse_config(self._written("compatibility_threshold")),
            stagnation_config=neat.DefaultStagnation.parse_config(self._written("max_stagnation", "species_elitism")),
            reproduction_config=neat.DefaultReproduction.parse_config(
                self._written("elitism", "survival_threshold", "min_species_size")
            ),
        )
