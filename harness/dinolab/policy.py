"""Policy files: a network together with everything that is needed to replay it."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dinolab import files
from dinolab.nn import formats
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
