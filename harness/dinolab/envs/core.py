"""What the single and the vector environment share: settings, spaces, browsers, copying and rendering."""

import math
import operator
import os
import uuid
import weakref
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dinolab import courses
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.screen import Screen
from dinolab.browser.drivers.action_tree import DEPTH, ActionTreeGame
from dinolab.browser.drivers.games import BrowserGames
from dinolab.browser.transport.protocol import GamesSpec
from dinolab.browser.workers.pool import Pool
from dinolab.constants import LARGEST_INPUT, LEARNT_ON
from dinolab.envs.frame_rate import FrameRate
from dinolab.errors import BadInput
from dinolab.rewards import REWARDS, RewardName
from dinolab.settings import MOST_GAMES, Cap, Whole, checked
from dinolab.user_agents.settings import AgentSettings

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "human"], "render_fps": 60}
_LONGEST_TREE_STEP = 16
_MOST_NUMBERS_A_STEP = 2**28


class EnvSettings(AgentSettings, BrowserOptions):
    """The keyword arguments."""

    cap: Cap = 30_000
    reward: RewardName = "score"
    render_mode: Literal["rgb_array", "human"] | None = None
    num_envs: Whole = Field(1, ge=1, le=MOST_GAMES)
    max_episode_steps: Whole | None = Field(None, ge=1)


def course_number(seed: Any) -> int:
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= courses.LAST:
        raise BadInput(f"The seed is a course number, from 0 to {courses.LAST}, not {seed!r}.")
    return operator.index(seed)


def check_options(options: Mapping[str, Any] | None, known: Collection[str] = ()) -> None:
    if unknown := [key for key in options or () if key not in known]:
        raise BadInput(
            f"reset() has no option {unknown[0]!r}. Choose the course with seed=, and all else when you make the "
            "environment."
        )


class _Browsers:
    """A pool that an environment shares with its copies, and that ends with the last of them."""

    def __init__(self, pool: Pool) -> None:
        self.pool = pool
        self.users: weakref.WeakSet[Core] = weakref.WeakSet()
        self.close = weakref.finalize(self, pool.close)


# By process and by family of copies: a forked child cannot use its parent's browsers.
_browsers: weakref.WeakValueDictionary[tuple[int, uuid.UUID], _Browsers] = weakref.WeakValueDictionary()


class Core:
    """Browsers start at the first reset, so an environment that is only inspected costs nothing."""

    def __init__(self, keywords: dict[str, Any], facts: Sequence[str], *, single: bool = False) -> None:
        self.settings = own = checked(EnvSettings, keywords, "DinoLab-v0")
        self.spec = GamesSpec(
            own.game,
            own.cap,
            list(
                dict.fromkeys(["state", *facts, *REWARDS[own.reward].facts, *["time", "hertz"] * bool(own.render_mode)])
            ),
            picture=own.picture,
            scenery=own.render_mode is not None,
            kind="tree" if single and self._suits_a_tree() else "plain",
            depth=DEPTH,
        )
        if math.prod(own.shape) * own.num_envs > _MOST_NUMBERS_A_STEP:
            raise BadInput(f"DinoLab-v0: a step has over {_MOST_NUMBERS_A_STEP:,} numbers in all its games, the limit.")
        self.observation_space = (
            gymnasium.spaces.Box(0, 255, own.shape, np.uint8)
            if own.picture
            else gymnasium.spaces.Box(-LARGEST_INPUT, LARGEST_INPUT, own.shape, np.float32)
        )
        # Libraries save the space with a model, which can then tell what it was trained on.
        vars(self.observation_space)[LEARNT_ON] = own.model_dump(
            include=set(AgentSettings.model_fields), exclude_none=True
        )
        rate = METADATA["render_fps"] / own.decision_interval
        self._latest_rate = FrameRate(rate) if own.render_mode and own.timing == "real" else None
        self.metadata = METADATA | {"render_fps": self._latest_rate or rate}
        self._family = uuid.uuid4()
        self._fingerprint: str | None = None
        # In a copy that has yet to be used: the games that it will open.
        self._saved: list[Any] | None = None
        self._games: BrowserGames | None = None
        self._browsers: _Browsers | None = None
        self._screen: Screen | None = None
        self._closed = False

    def _suits_a_tree(self) -> bool:
        own = self.settings
        pictured = own.observation in ("pixels", "silhouette")
        return not pictured and not own.render_mode and own.decision_interval <= _LONGEST_TREE_STEP

    def __getstate__(self) -> dict[str, Any]:
        saved = self._games.save() if self._games else self._saved
        return vars(self) | {"_saved": saved, "_games": None, "_browsers": None, "_screen": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if not self._closed:
            self._join_family()

    def _join_family(self) -> None:
        self._browsers = _browsers.get((os.getpid(), self._family))
        if self._browsers:
            self._browsers.users.add(self)

    @property
    def started(self) -> bool:
        return bool(self._games or self._saved)

    def start(self, numbers: list[int]) -> BrowserGames:
        self._require_open()
        self._join_family()
        if not self._browsers:
            own = self.settings
            options = own.model_copy(update={"workers": own.workers and min(own.workers, len(numbers))})
            pool = Pool(options, useful=self.spec.browsers_for(len(numbers)), fingerprint=self._fingerprint)
            self._browsers = _browsers[os.getpid(), self._family] = _Browsers(pool)
            self._browsers.users.add(self)
        pool = self._browsers.pool
        kind = ActionTreeGame if self.spec.kind == "tree" else BrowserGames
        self._games, self._saved = kind(pool, self.spec, numbers, pool.size, self._saved), None
        self._fingerprint = pool.fingerprint
        return self._games

    def _require_open(self) -> None:
        if self._closed:
            raise gymnasium.error.ClosedEnvironmentError("This environment has been closed. Make a new one.")

    def running(self) -> BrowserGames:
        if self._games is not None:
            return self._games
        self._require_open()
        if not self._saved:
            raise gymnasium.error.ResetNeeded("Call reset() before step() or render().")
        return self.start([game["course"] for game in self._saved])

    def _rate(self) -> float:
        """Steps a second of the first game."""
        return float(self.running().view.facts["hertz"][0]) / self.settings.decision_interval

    def present(self) -> None:
        """Do what the render mode asks for after a reset or a step."""
        self.metadata["render_fps"] = self._rate()
        if self.settings.render_mode == "human":
            games = self.running()
            self._screen = self._screen or Screen(self.settings)
            self._screen.show(games.photograph()[0], games.view.facts["time"][0])

    def pictures(self) -> NDArray[np.uint8]:
        if self._latest_rate:
            self._latest_rate.set(self._rate())
        return np.repeat(self.running().photograph()[..., None], 3, axis=-1)

    def close(self) -> None:
        self._closed, self._games, self._saved = True, None, None
        if self._screen:
            self._screen.close()
        if browsers := self._browsers:
            self._browsers = None
            browsers.users.discard(self)
            if not browsers.users:
                _browsers.pop((os.getpid(), self._family), None)
                browsers.close()
