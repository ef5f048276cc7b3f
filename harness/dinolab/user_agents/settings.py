"""What an agent in Python sees: the game's settings, and the pictures and stacks that only Python can be given."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from dinolab.settings import GameSettings, Observation, Whole

# The keys that describe a player. The others describe the game that it plays.
VIEW_KEYS = ("observation", "decision_interval", "pixels", "frame_stack")
_DEFAULT_PICTURE = (150, 38)

Width = Annotated[Whole, Field(ge=1, le=1200)]
Height = Annotated[Whole, Field(ge=1, le=600)]


class AgentSettings(GameSettings):
    observation: Literal[Observation, "pixels"] = "edges"  # type: ignore[assignment]
    pixels: tuple[Width, Height] | None = None
    frame_stack: Whole | None = Field(None, ge=1, le=64)
    # Another name for `decision_interval`, which takes its value. It stands here to be suggested.
    frame_skip: None = Field(None, exclude=True, repr=False)

    @model_validator(mode="after")
    def _has_effect(self) -> Self:
        if self.pixels and self.observation != "pixels":
            raise ValueError('`pixels` is the size of a picture, and goes with observation="pixels"')
        return self

    @property
    def picture(self) -> tuple[int, int] | None:
        """Width and height."""
        return (self.pixels or _DEFAULT_PICTURE) if self.observation == "pixels" else None

    @property
    def game(self) -> GameSettings:
        keys: dict[str, Any] = {key: getattr(self, key) for key in GameSettings.model_fields}
        return GameSettings(**keys | ({"observation": "edges"} if self.picture else {}))

    @property
    def shape(self) -> tuple[int, ...]:
        """Of one observation, as the agent gets it."""
        frame = self.picture[::-1] if self.picture else (self.inputs,)
        return (self.frame_stack, *frame) if self.frame_stack else frame
