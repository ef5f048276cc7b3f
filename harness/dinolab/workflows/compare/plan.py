"""Works out a comparison's rows and runs, and checks them all before anything is trained."""

import itertools
import math
import os
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from dinolab import policy, user_code
from dinolab.errors import BadInput, suggest
from dinolab.nn.baselines import BASELINES
from dinolab.players import Player, find_player, find_players
from dinolab.policy import Policy
from dinolab.runs.directory import RunDirectory, slug
from dinolab.settings import Experiment, GameSettings, Section, Table, Trial, Whole, checked, dotted, merged
from dinolab.training import experiments, layers, learners
from dinolab.training.layers import from_dotted
from dinolab.user_agents.settings import VIEW_KEYS, AgentSettings

_PRETRAINED = "pretrained:"
_MOST_RUNS = 10_000
_MOST_LETTERS_IN_A_FOLDER = 80
_GAME_KEYS = [key for key in GameSettings.model_fields if key not in VIEW_KEYS]


class Comparing(Section):
    seeds: Whole = Field(3, ge=1, le=1000)
    # Presets were tuned on seeds below this.
    first_seed: Whole = Field(10_001, ge=0, lt=2**62)
    trial: Trial = Trial()
    changes: Table = {}
    # The values of each dotted key.
    sweep: dict[str, list[Any]] = {}

    @model_validator(mode="after")
    def _has_effect(self) -> Self:
        for key in (*self.changes, *self.sweep):
            if (top := key.split(".")[0]) in ("seed", "test"):
                raise ValueError(f"{top} is not a setting here. Use --seeds, --first-seed, --courses and --cap")
        for key, values in self.sweep.items():
            if not values or len(set(map(text, values))) < len(values):
                raise ValueError(f"the sweep of {key} should have at least one value, and none twice")
            if dotted(from_dotted({key: 0})).keys() & dotted(self.changes).keys():
                raise ValueError(f"{key} is both set and swept. Give it once")
        return self

    def grid(self) -> list[Table]:
        return [dict(zip(self.sweep, values, strict=True)) for values in itertools.product(*self.sweep.values())]


class Run(NamedTuple):
    """`name` and `changes` give the experiment again, in another process."""

    name: str | type
    changes: Table
    experiment: Experiment
    directory: RunDirectory


class Entry(NamedTuple):
    """What becomes a row: the runs of an experiment, or else a player that needs no training."""

    name: str
    swept: Table
    # The game of its table, less the swept keys.
    game: Table
    runs: Sequence[Run] = ()
    player: Player | None = None

    @property
    def label(self) -> str:
        return _label(self.name, self.swept)


def text(value: Any) -> str:
    """A swept value as it would be typed."""
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    try:
        return layers.inline(value)
    except TypeError:
        raise BadInput(f"A swept value is a number, a text, a list or a table, not {repr(value)[:60]}.") from None


def _label(name: str, swept: Table) -> str:
    return " ".join([name, *(f"{key}={text(value)}" for key, value in swept.items())])


def _player(given: Any) -> tuple[str, Player] | None:
    """None for an experiment. A user's learner has a `step` method, and a preset hides a pretrained agent."""
    if not isinstance(given, str):
        return None if isinstance(given, type) and hasattr(given, "step") else find_players([given], {})[0]
    if given.startswith(_PRETRAINED):
        if (name := given.removeprefix(_PRETRAINED)) not in policy.pretrained():
            raise BadInput(f"There is no pretrained agent {name!r}. {suggest(name, policy.pretrained())}")
        return given, policy.find(name)
    if user_code.is_reference(given):
        is_player = "+" not in given and not hasattr(user_code.load(given), "step")
    else:
        path = Path(given).expanduser()
        is_file = given not in experiments.presets() and (path.suffix.lower() == ".json" or path.is_dir())
        is_player = is_file or given in BASELINES
    return (given, find_player(given, {})) if is_player else None


def named_learner(experiment: Experiment) -> object:
    """A learner from outside dinolab, which the user has named in this call."""
    if not learners.is_own(experiment.learner):
        return None
    return experiment.learner if user_code.is_reference(experiment.learner) else experiment._learner_class


def _runs(given: str | type, name: str, swept: Table, own: Comparing, out: Path) -> Iterator[Run]:
    label = _label(name, swept)
    folder = slug(label)
    if swept or len(folder) > _MOST_LETTERS_IN_A_FOLDER:
        # Values such as 1 and -1 have the same slug.
        folder = f"{folder[-_MOST_LETTERS_IN_A_FOLDER:]}-{zlib.crc32(os.fsencode(label)):08x}"
    for seed in range(own.first_seed, own.first_seed + own.seeds):
        changes = merged(own.changes, from_dotted(swept)) | {
            "seed": seed,
            "test": own.trial.model_dump(exclude_none=True),
        }
        experiment, run = experiments.load(given, changes), RunDirectory(out / f"{folder}-seed{seed}")
        if run.config.exists():
            trained = experiments.build(experiments.read_toml(run.config), str(run.config), named_learner(experiment))
            if changed := list(experiments.differences(trained.model_dump(), experiment.model_dump())):
                raise BadInput(f"{run.path} was trained with another {', '.join(changed)}. Choose another --out.")
        else:
            run.require_unused()
        yield Run(given, changes, experiment, run)


def _game_keys(changes: Table) -> Table:
    keys = changes.get("game", {})
    checked(AgentSettings, keys, "game")
    return dict(keys)


def _game_of(game: GameSettings, own: Comparing) -> Table:
    swept = _game_keys(from_dotted(own.grid()[0]))
    return own.trial.conditions(game).model_dump(include=set(_GAME_KEYS) - swept.keys())


def _takes(name: str, player: Player, key: str) -> bool:
    """A policy keeps its own view of the game, and a baseline its observation."""
    section, _, rest = key.partition(".")
    if section != "game":
        return False
    if not isinstance(player, Policy) or rest in _GAME_KEYS:
        return True
    return name in BASELINES and rest in ("decision_interval", "frame_skip")


def _player_entries(name: str, player: Player, game: Table, own: Comparing) -> Iterator[Entry]:
    asked = {key: value for key, value in dotted(own.changes).items() if _takes(name, player, key)}
    cells = ({key: value for key, value in cell.items() if _takes(name, player, key)} for cell in own.grid())
    for swept in {_label(name, cell): cell for cell in cells}.values():
        keys = _game_keys(from_dotted(asked)) | {"hertz": None} | game | _game_keys(from_dotted(swept))
        yield Entry(name, swept, game, player=find_player(player, keys))


def _distinct(names: Sequence[Any]) -> Iterator[tuple[str, Any, Player | None]]:
    """Each with a name of its own. Objects can share one, as lambdas do."""
    taken: set[str] = set()
    for given in names:
        given = os.fspath(given) if isinstance(given, os.PathLike) else given
        name, player = _player(given) or (getattr(given, "__name__", given), None)
        if name in taken and isinstance(given, str):
            continue
        name = next(each for n in itertools.count(1) if (each := f"{name} {n}" if n > 1 else name) not in taken)
        taken.add(name)
        yield name, given, player


def plan(names: Sequence[Any], own: Comparing, out: Path) -> list[Entry]:
    """Table by table. Players play each game that an experiment does, or else each policy's, or else the stock one."""
    if not names:
        raise BadInput("Name at least one experiment, policy or agent to compare.")
    if (count := len(names) * own.seeds * math.prod(map(len, own.sweep.values()))) > _MOST_RUNS:
        raise BadInput(f"That makes {count:,} runs, and the limit is {_MOST_RUNS:,}.")
    found = list(_distinct(names))
    players = {name: player for name, _, player in found if player}
    if len({slug(name) for name, *_ in found}) < len(found):
        raise BadInput("Two of these names differ only in punctuation, and would share a folder. Rename one.")
    trained = []
    for (name, given, _), swept in itertools.product((each for each in found if not each[2]), own.grid()):
        runs = list(_runs(given, name, swept, own, out))
        trained.append(Entry(name, swept, _game_of(runs[0].experiment.game, own), runs))
    games = [entry.game for entry in trained]
    if not trained:
        for key in (*dotted(own.changes), *own.sweep):
            if not any(_takes(*each, key) for each in players.items()):
                raise BadInput(f"{key} has no effect on these players. Name an experiment too, or leave it out.")
        asked = {key: value for key, value in _game_keys(own.changes).items() if key in _GAME_KEYS}
        learnt = [each.game for name, each in players.items() if isinstance(each, Policy) and name not in BASELINES]
        games = [_game_of(GameSettings(**dict(game) | asked), own) for game in learnt or [GameSettings()]]
    entries: list[Entry] = []
    for game in {str(game): game for game in games}.values():
        for name, _, player in found:
            entries += _player_entries(name, player, game, own) if player else ()
            entries += (entry for entry in trained if entry.name == name and entry.game == game)
    return entries
