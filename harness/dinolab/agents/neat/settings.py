"""neat-python's settings under its own key names, checked, and its configuration built from them."""

from types import SimpleNamespace
from typing import Annotated, Any, Literal, Self

import neat
from pydantic import BeforeValidator, Field, model_validator

from dinolab.nn.formats import Activation, Aggregation
from dinolab.settings import MOST_POPULATION, Number, Section, Share, Whole


def _words(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _lower(value: Any) -> Any:
    return str(value).lower()


Size = Annotated[Number, Field(ge=0, le=1e6)]
Bound = Annotated[Number, Field(ge=-1e6, le=1e6)]
InitType = Annotated[Literal["gaussian", "normal", "uniform"], BeforeValidator(_lower)]
_CONNECTIONS = (
    r"^(unconnected|fs_neat(_nohidden|_hidden)?|full(_nodirect|_direct)?"
    r"|partial(_nodirect|_direct)? +(0?\.\d+|[01](\.0*)?))$"
)


class GenomeSettings(Section):
    """neat-python's [DefaultGenome] section, which its documentation explains key by key."""

    pop_size: Whole = Field(150, ge=4, le=MOST_POPULATION, description="Genomes in the population.")
    feed_forward: bool = Field(True, description="False allows recurrent edges.")
    num_hidden: Whole = Field(0, ge=0, le=500)
    initial_connection: str = Field("unconnected", pattern=_CONNECTIONS)
    conn_add_prob: Share = 0.6
    conn_delete_prob: Share = 0.1
    node_add_prob: Share = 0.03
    node_delete_prob: Share = 0.03
    single_structural_mutation: bool = False
    structural_mutation_surer: Annotated[Literal["default", "true", "false"], BeforeValidator(_lower)] = "default"
    compatibility_disjoint_coefficient: Size = 1
    compatibility_weight_coefficient: Size = 0.5

    activation_default: Activation | Literal["random"] = "clamped"
    activation_options: Annotated[list[Activation], BeforeValidator(_words), Field(min_length=1)] = ["clamped"]
    activation_mutate_rate: Share = 0
    aggregation_default: Aggregation | Literal["random"] = "sum"
    aggregation_options: Annotated[list[Aggregation], BeforeValidator(_words), Field(min_length=1)] = ["sum"]
    aggregation_mutate_rate: Share = 0
    enabled_default: Annotated[Literal["true", "false", "random"], BeforeValidator(_lower)] = "true"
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

    def _written(self, *keys: str) -> dict[str, str]:
        """Values as neat-python would read them from its file."""
        values = ((key, getattr(self, key)) for key in keys)
        return {key: " ".join(value) if isinstance(value, list) else str(value) for key, value in values}

    def genome_config(self, inputs: int) -> Any:
        written = self._written(*GenomeSettings.model_fields) | {"num_inputs": str(inputs), "num_outputs": "2"}
        # neat-python insists that a default is among the options.
        for gene in ("activation", "aggregation"):
            if written[f"{gene}_default"] not in ("random", *written[f"{gene}_options"].split()):
                written[f"{gene}_options"] += " " + written[f"{gene}_default"]
        return neat.DefaultGenome.parse_config(written)


class NeatSettings(GenomeSettings):
    selection: Literal["species", "roulette"] = Field("species", description="neat-python's species, or one wheel.")
    compatibility_threshold: Number = Field(1.5, gt=0, description="The genetic distance that parts species.")
    most_species: Whole = Field(12, ge=1, description="With more species than this, the threshold rises.")
    restart_after: Whole = Field(40, ge=0, description="Generations until a fresh start; doubles each time. 0: never.")
    species_fitness_func: Literal["max", "min", "mean", "median", "median2"] = "max"
    max_stagnation: Whole = Field(8, ge=1)
    species_elitism: Whole = Field(2, ge=0)
    elitism: Whole = Field(1, ge=0)
    survival_threshold: Share = 0.15
    min_species_size: Whole = Field(1, ge=1)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if max(self.elitism, self.min_species_size) >= self.pop_size:
            raise ValueError("elitism and min_species_size should be below pop_size")
        return self

    def config(self, inputs: int) -> Any:
        """What `neat.Config` holds, without the file that it insists on."""
        return SimpleNamespace(
            genome_type=neat.DefaultGenome,
            genome_config=self.genome_config(inputs),
            species_set_config=neat.DefaultSpeciesSet.parse_config(self._written("compatibility_threshold")),
            stagnation_config=neat.DefaultStagnation.parse_config(
                self._written("species_fitness_func", "max_stagnation", "species_elitism")
            ),
            reproduction_config=neat.DefaultReproduction.parse_config(
                self._written("elitism", "survival_threshold", "min_species_size")
            ),
        )
