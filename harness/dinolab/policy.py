"""Policy files: a network together with everything that is needed to replay it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, computed_field, model_validator

from dinolab import assets, files
from dinolab.constants import DISPLAY_RATES
from dinolab.errors import BadInput, suggest
from dinolab.nn import formats
from dinolab.nn.baselines import BASELINES
from dinolab.nn.converters.fitting import fitting_game
from dinolab.settings import GameSettings, Section, checked

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from dinolab.nn.actors import Player

VERSION = 2
MOST_BYTES = 64 * files.MEGABYTE


class Policy(Section):
    """A network and the game that it plays. `policy(observation)` is its action: 0 idle, 1 jump or 2 duck."""

    # The episode being played. A slot keeps it out of comparisons, copies and pickles.
    __slots__ = ("_player",)
    if TYPE_CHECKING:
        _player: Player

    format: Literal["dinolab-policy"] = "dinolab-policy"
    origin: dict[str, Any] = Field(default_factory=dict)
    fingerprint: str | None = None
    game: GameSettings
    network: Annotated[formats.Stored, Field(discriminator="kind")]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version(self) -> int:
        """The lowest that can hold the policy, so that earlier releases read all that they can play."""
        return (
            2 if self.game.hertz or self.game.observation in ("motion", "silhouette") else formats.version(self.network)
        )

    @property
    def trained_rates(self) -> list[float]:
        """The display rates that it learnt on. Its origin has them if it was since set to play another game."""
        rates = self.origin.get("hertz") or self.game.hertz or (DISPLAY_RATES if self.game.timing == "real" else 60)
        return list(rates) if isinstance(rates, list) else [rates]

    @model_validator(mode="before")
    @classmethod
    def _without_version(cls, data: Any) -> Any:
        return {key: value for key, value in data.items() if key != "version"} if isinstance(data, dict) else data

    @model_validator(mode="after")
    def _fits(self) -> Self:
        formats.check(self.network, self.game.inputs)
        return self

    def __call__(self, observation: "ArrayLike") -> int:
        if not hasattr(self, "_player"):
            self.reset()
        return self._player.act(observation)

    def reset(self, course: int = 0) -> None:
        """Forget the episode so far. Only the `random` baseline depends on the course."""
        from dinolab.nn.actors import Player

        object.__setattr__(self, "_player", Player(self.network, self.game, course))

    @classmethod
    def from_neat(
        cls,
        genome: Any,
        config: Any,
        *,
        threshold: float | None = None,
        outputs: Sequence[str] | None = None,
        **game: Any,
    ) -> "Policy":
        """A neat-python genome. One output is jump, and two are jump and duck, pressed above `threshold`, or 0.5.

        Three are idle, jump and duck, and the highest wins. `outputs=["idle", "jump"]` reads two in that way.
        """
        from dinolab.nn.converters.genomes import to_graph

        graph = to_graph(genome, config, threshold, outputs)
        return cls._converted("neat-python", graph, fitting_game(config.genome_config.num_inputs, game))

    @classmethod
    def from_torch(cls, module: Any, *, outputs: Sequence[str] | None = None, **game: Any) -> "Policy":
        """A `Sequential` of linear layers. The highest output is the action: idle, jump and, if there are three, duck.

        A lone output is the jump key, and two that end in a `Sigmoid` are jump and duck. `outputs` says otherwise.
        """
        from dinolab.nn.converters.sequential import to_dense

        network = to_dense(module, outputs)
        return cls._converted("torch", network, fitting_game(len(network["layers"][0]["weights"]), game))

    @classmethod
    def from_sb3(cls, model: Any, **game: Any) -> "Policy":
        """The `MlpPolicy` of PPO, A2C or DQN, acting deterministically, with its `VecNormalize` and its game."""
        from dinolab.nn.converters.models import convert

        return cls._converted("Stable-Baselines3", *convert(model, game))

    @classmethod
    def _converted(cls, source: str, network: formats.Stored, game: GameSettings) -> "Policy":
        policy = {"origin": {"converted_from": source}, "game": game, "network": network}
        return checked(cls, policy, f"This {source} network cannot be a policy")

    @classmethod
    def load(cls, path: str | Path) -> "Policy":
        path = Path(path).expanduser()
        data = files.parse_json(files.read_text(path, "policy file", MOST_BYTES), path, "policy file")
        files.check_format(data, path, "policy", VERSION)
        return checked(cls, data, str(path))

    def save(self, path: str | Path) -> None:
        data = {"format": self.format, "version": self.version} | self.model_dump()
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items())
        files.write_text(Path(path).expanduser(), "{\n" + ",\n".join(lines) + "\n}\n")


def pretrained() -> dict[str, Path]:
    return assets.named_files(assets.PRETRAINED, ".json")


def find(name: str) -> Policy:
    """A baseline, a pretrained agent, a policy file or a run's champion. `./neat` reaches a file named like one."""
    if name in BASELINES:
        return Policy(origin={"baseline": name}, game=GameSettings(), network=BASELINES[name])
    path = pretrained().get(name) or Path(name).expanduser()
    if path.is_dir():
        path /= "champion.json"
        if not path.exists():
            raise BadInput(f"{name} has no champion.json. Name a run that has finished a step, or a policy file.")
    if not path.exists():
        is_path = path.suffix or len(path.parts) > 1
        hint = "`dinolab list` shows what there is." if is_path else suggest(name, [*BASELINES, *pretrained()])
        raise BadInput(f"There is no policy file, run or agent named {name!r}. {hint}")
    return Policy.load(path)
