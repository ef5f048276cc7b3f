"""Policy files: a network together with everything that is needed to replay it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dinolab import assets, files
from dinolab.errors import BadInput, suggest
from dinolab.nn import formats
from dinolab.nn.baselines import BASELINES
from dinolab.settings import GameSettings, Section, checked

VERSION = 1
MOST_BYTES = 64 * files.MEGABYTE


class Policy(Section):
    format: Literal["dinolab-policy"] = "dinolab-policy"
    version: int = VERSION
    origin: dict[str, Any] = Field(default_factory=dict)
    fingerprint: str | None = None
    game: GameSettings
    network: Annotated[formats.Network, Field(discriminator="kind")]

    @model_validator(mode="after")
    def _fits(self) -> Self:
        formats.check(self.network, self.game.inputs)
        return self

    @classmethod
    def load(cls, path: Path) -> "Policy":
        data = files.parse_json(files.read_text(path, "policy file", MOST_BYTES), path, "policy file")
        files.check_format(data, path, "policy", VERSION)
        return checked(cls, data, str(path))

    def save(self, path: Path) -> None:
        lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in self.model_dump().items())
        files.write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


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
