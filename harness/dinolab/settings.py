"""Settings that every learner shares, and the checking of all settings."""

from collections.abc import Mapping
from numbers import Real
from operator import attrgetter
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    SerializerFunctionWrapHandler,
    ValidationError,
    model_serializer,
    model_validator,
)
from pydantic_core import ErrorDetails

from dinolab.constants import INPUT_NAMES
from dinolab.errors import BadInput, suggest

MOST_POPULATION = 20_000
MOST_GAMES = 65_536
MOST_COURSES = 1_000_000
MOST_SCORE = 10_000_000
MOST_WORKERS = 256
LEAST_HERTZ, MOST_HERTZ = 30, 360


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Whole = Annotated[int, BeforeValidator(_no_boolean)]
Number = Annotated[float, BeforeValidator(_no_boolean)]
Share = Annotated[Number, Field(ge=0, le=1)]
Cap = Annotated[Whole, Field(ge=1, le=MOST_SCORE)]
CourseCount = Annotated[Whole, Field(ge=1, le=MOST_COURSES)]
Timing = Literal["exact", "real"]
Observation = Literal["edges", "rich", "motion", "nearest", "silhouette"]
Driver = Literal["page", "python"]
Table = dict[str, Any]


def _rates(value: Any) -> Any:
    """One rate, or several. Checked by hand, since a union's errors would name each of its members."""
    rates = list(value) if isinstance(value, list | tuple) else [value]
    if not rates or not all(isinstance(rate, Real) and LEAST_HERTZ <= float(rate) <= MOST_HERTZ for rate in rates):
        raise ValueError(f"should be a number from {LEAST_HERTZ} to {MOST_HERTZ}, or a list of such")
    plain = [int(rate) if rate == int(rate) else float(rate) for rate in rates]
    return plain if isinstance(value, list | tuple) else plain[0]


Hertz = Annotated[int | float | list[int | float], BeforeValidator(_rates)] | None


class Section(BaseModel):
    """A group of settings. Unknown keys and non-finite numbers are errors."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True)

    def unused(self) -> dict[str, str]:
        """The keys that have no effect, each with the key whose value makes that so. Both may be dotted."""
        return {
            f"{name}.{key}": f"{name}.{cause}"
            for name, section in self
            if isinstance(section, Section)
            for key, cause in section.unused().items()
        }


def is_code(name: object) -> bool:
    """Whether a player's name is FILE.py:NAME, or <NAME> for an object from Python."""
    return isinstance(name, str) and (name.startswith("<") or name.rpartition(":")[0].lower().endswith(".py"))


def without_aliases(game: Any) -> Any:
    """Game keys with `frame_skip` renamed to `decision_interval`. Do this before laying them over other keys."""
    if not isinstance(game, Mapping) or "frame_skip" not in game:
        return game
    keys = dict(game)
    skip = keys.pop("frame_skip")
    if (interval := keys.setdefault("decision_interval", skip)) != skip:
        raise BadInput(f"frame_skip is {skip} and decision_interval is {interval}, but they are one setting. Give one.")
    return keys


class GameSettings(Section):
    """The game as a policy meets it."""

    timing: Timing = Field("real", description="`exact`: every frame is 1000/60 ms. `real`: a display for each course.")
    observation: Observation = Field("edges", description="What a policy sees.")
    decision_interval: Whole = Field(1, ge=1, le=1000, description="Frames between decisions. Also called frame_skip.")
    reaction_delay: Number = Field(0, ge=0, le=2000, description="Milliseconds from a decision to its key press.")
    top_speed: Number | None = Field(None, ge=6, le=100, description="Unset: the game's own, 13.")
    acceleration: Number | None = Field(None, ge=0, le=1, description="Speed gained an update. Unset: 0.001.")
    hertz: Hertz = Field(None, description="The display's rate, or a list that each course draws from. 30 to 360.")

    @model_validator(mode="before")
    @classmethod
    def _one_name(cls, keys: Any) -> Any:
        return without_aliases(keys)

    @model_serializer(mode="wrap")
    def _without_unset_hertz(self, serialize: SerializerFunctionWrapHandler) -> Table:
        """So that files which do not use it stay as earlier releases wrote and read them."""
        keys = serialize(self)
        if self.hertz is None:
            keys.pop("hertz", None)
        return keys

    @property
    def inputs(self) -> int:
        return len(INPUT_NAMES[self.observation])

    def require_view_of(self, other: "GameSettings", whose: str) -> None:
        """Refuse to learn from play that saw other things, or decided at other moments."""
        for key in ("observation", "decision_interval"):
            if (theirs := getattr(other, key)) != (ours := getattr(self, key)):
                raise BadInput(f"{whose} has the {key} {theirs!r}, not {ours!r}. Use --set game.{key}={theirs}.")


class Budget(Section):
    """Training stops at the first of these limits, if no champion has passed the gate."""

    frames: Whole = Field(2_000_000_000, ge=1, description="Frames played, the gate's included.")
    steps: Whole | None = Field(None, ge=1, description="Generations, or the learner's own steps.")
    seconds: Number | None = Field(None, gt=0, description="Wall time. The only limit that is not reproducible.")


class _TrialConditions(GameSettings):
    stress: bool
    narrow: bool
    random_speed: bool
    margin: float


class Trial(Section):
    """A number of courses, each played to a cap."""

    courses: CourseCount = Field(100, description="How many courses.")
    cap: Cap = Field(30_000, description="The score at which an episode ends without a crash.")
    timing: Timing | None = Field(None, description="Unset: the game's timing.")
    sprint: bool = Field(False, description="Reach top speed at once, to meet its dangers in a short course.")
    stress: bool = Field(False, description="Draw tight gaps and dropped frames far more often than they occur.")
    narrow: bool = Field(False, description="Draw only the narrowest canvas, on which obstacles come into view last.")
    random_speed: bool = Field(False, description="Start each course at a speed drawn from all that the game reaches.")
    hertz_within: list[Number] | None = Field(
        None, min_length=2, max_length=2, description="Draw only from the rates of game.hertz in this range, if any."
    )
    margin: Number = Field(0, ge=0, le=10, description="A miss by less than this many frames of travel is a near miss.")

    def conditions(self, game: GameSettings) -> GameSettings:
        changes: dict[str, Any] = {
            "timing": self.timing or game.timing,
            "stress": self.stress,
            "narrow": self.narrow,
            "random_speed": self.random_speed,
            "margin": self.margin,
        }
        if self.hertz_within and isinstance(game.hertz, list):
            lowest, highest = self.hertz_within
            changes["hertz"] = [rate for rate in game.hertz if lowest <= rate <= highest] or game.hertz
        if self.sprint and game.acceleration != 0:
            changes["acceleration"] = 1.0
        return _TrialConditions(**dict(game) | changes)


class Stage(Trial):
    """One stage of the gate."""

    crashes: Whole = Field(0, ge=0, description="The most crashes and near misses that still pass.")


class Experiment(Section):
    """What every experiment states. Each learner's module adds its own sections."""

    name: str = Field(description="The preset or file that the run was started with.")
    description: str = Field("", description="One line for `dinolab list`.")
    learner: str = Field(description="A module under `dinolab.agents`, an entry point, or FILE.py:NAME.")
    start_from: str | None = Field(None, description="A policy that the learner starts from. Unset: from scratch.")
    seed: Whole = Field(1, ge=0, lt=2**63, description="Fixes the whole run.")
    driver: Driver = Field("page", description="Where networks run. Both give the same result.")
    checkpoint_seconds: Number = Field(30, ge=0, description="Wall time between checkpoints.")
    game: GameSettings = GameSettings()
    budget: Budget = Budget()
    gate: list[Stage] = Field(min_length=1, max_length=50, description="Validation stages, played until one fails.")
    test: Trial = Field(Trial(), description="The test courses that the champion is reported on.")

    # The class that `learner` stood for when these settings were built. No file can hold it.
    _learner_class: Any = PrivateAttr(None)
    # The code and objects that the user named in this very call, by dotted key. A resumed run has none.
    _named: dict[str, Any] = PrivateAttr(default_factory=dict)

    def player(self, key: str) -> Any:
        """What a key such as `start_from` stands for: an object from Python, or else the name that it holds."""
        name = self.value(key)
        if key not in self._named and is_code(name):
            raise BadInput(f"{key} is {name}, which only `train` can be given. Start the run again.")
        return self._named.get(key, name)

    def value(self, key: str) -> Any:
        """The value of a dotted key."""
        return attrgetter(key)(self)

    def has_default(self, key: str) -> bool:
        section, _, name = key.rpartition(".")
        owner = self.value(section) if section else self
        return self.value(key) == type(owner).model_fields[name].default


SectionT = TypeVar("SectionT", bound=BaseModel)


def _keys_beside(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    """The keys of the section at a path. Empty if no section of settings is there."""
    for name in (part for part in path if isinstance(part, str)):
        annotation = model.model_fields[name].annotation
        kinds = (annotation, *get_args(annotation))
        if not (sections := [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]):
            return []
        model = sections[0]
    return list(model.model_fields)


def _all_keys(model: type[BaseModel]) -> list[str]:
    return [f"{name}.{key}" for name in model.model_fields for key in _keys_beside(model, (name,))]


def _explain(model: type[BaseModel], error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        *section, name = error["loc"]
        if not (siblings := _keys_beside(model, tuple(section))):
            return f"unknown key {key!r}."
        elsewhere = [full for full in _all_keys(model) if full.endswith(f".{name}")]
        return f"unknown key {key!r}. " + (
            f"Did you mean {elsewhere[0]!r}?" if elsewhere else suggest(str(name), siblings)
        )
    if error["type"] == "missing":
        return f"{key} is missing."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "should").rstrip(".")
    if isinstance(error["input"], dict):
        return f"{key}: {reason}." if key else f"{reason}."
    return f"{key} is {str(error['input'])[:60]!r}, but {reason[0].lower()}{reason[1:]}."


def merged(base: Table, changes: Table) -> Table:
    """Tables merge key by key, and anything else is replaced whole."""
    result = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result


def dotted(table: Table, prefix: str = "") -> Table:
    """Every value by its dotted key, as `--set` takes them."""
    values: Table = {}
    for key, value in table.items():
        values |= dotted(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return values


def checked(model: type[SectionT], data: Any, source: str) -> SectionT:
    """Build settings from data, or say in plain words what is wrong with it."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the better clue.
        problems = sorted(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
        raise BadInput(f"{source}: " + " ".join(_explain(model, problem) for problem in problems[:3])) from None
