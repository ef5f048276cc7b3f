"""What the single and the vector environment share: settings, spaces, browsers and rendering."""

import math
import operator
import weakref
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from dinolab import courses
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.screen import Screen
from dinolab.browser.drivers.games import BrowserGames
from dinolab.browser.transport.protocol import GamesSpec
from dinolab.browser.workers.pool import Pool
from dinolab.errors import BadInput
from dinolab.rewards import REWARDS, RewardName
from dinolab.settings import MOST_GAMES, Cap, GameSettings, Whole, checked

METADATA: dict[str, Any] = {"render_modes": ["rgb_array", "human"], "render_fps": 60}
_BOUND = 12
_LONGEST_TREE_STEP = 16
_MOST_PIXELS_A_STEP = 2**28


class EnvSettings(BrowserOptions):
    """The keyword arguments. Those of GameSettings, such as `timing`, are accepted too."""

    observation: Literal["edges", "rich", "nearest", "pixels"] = "edges"
    pixels: tuple[Annotated[Whole, Field(ge=1, le=1200)], Annotated[Whole, Field(ge=1, le=600)]] = (150, 38)
    frame_skip: Whole = Field(1, ge=1, le=1000)
    cap: Cap = 30_000
    reward: RewardName = "score"
    render_mode: Literal["rgb_array", "human"] | None = None
    num_envs: Whole = Field(1, ge=1, le=MOST_GAMES)


def course_number(seed: Any) -> int:
    if not isinstance(seed, int | np.integer) or not 0 <= seed <= courses.LAST:
        raise BadInput(f"The seed is a course number, from 0 to {courses.LAST}, not {seed!r}.")
    return operator.index(seed)


class Core:
    """Browsers start at the first reset, so an environment that is only inspected costs nothing."""

    def __init__(self, keywords: dict[str, Any], facts: Sequence[str], tree_depth: int = 0) -> None:
        passed_on = set(GameSettings.model_fields) - {"observation", "decision_interval"}
        game = {key: keywords.pop(key) for key in passed_on if key in keywords}
        self.settings = own = checked(EnvSettings, keywords, "DinoLab-v0")
        picture = own.pixels if own.observation == "pixels" else None
        game |= {"decision_interval": own.frame_skip, "observation": "edges" if picture else own.observation}
        self.reward = REWARDS[own.reward]
        self.spec = GamesSpec(
            checked(GameSettings, game, "DinoLab-v0"),
            own.cap,
            list(dict.fromkeys(["state", *facts, *self.reward.facts, *["time"] * (own.render_mode == "human")])),
            picture=picture,
            scenery=own.render_mode is not None,
            kind="tree"
            if tree_depth and not (picture or own.render_mode or own.frame_skip > _LONGEST_TREE_STEP)
            else "plain",
            depth=tree_depth,
        )
        if picture and math.prod(picture) * own.num_envs > _MOST_PIXELS_A_STEP:
            raise BadInput(f"DinoLab-v0: pixels times num_envs is over {_MOST_PIXELS_A_STEP:,}, the limit.")
        self.observation_space = (
            gymnasium.spaces.Box(0, 255, picture[::-1], np.uint8)
            if picture
            else gymnasium.spaces.Box(-_BOUND, _BOUND, (self.spec.game.inputs,), np.float32)
        )
        self.metadata = METADATA | {"render_fps": max(1, round(60 / own.frame_skip))}
        self.games: BrowserGames | None = None
        self._screen: Screen | None = None
        self._closers: list[Any] = []
        self._closed = False

    def start(self, numbers: list[int]) -> BrowserGames:
        self._require_open()
        own = self.settings
        useful = self.spec.browsers_for(len(numbers))
        pool = Pool(own.model_copy(update={"workers": own.workers and min(own.workers, len(numbers))}), useful=useful)
        self._closers.append(weakref.finalize(self, pool.close))
        self.games = BrowserGames(pool, self.spec, numbers, pool.size)
        return self.games

    def _require_open(self) -> None:
        if self._closed:
            raise gymnasium.error.ClosedEnvironmentError("This environment has been closed. Make a new one.")

    def running(self) -> BrowserGames:
        if self.games is None:
            self._require_open()
            raise gymnasium.error.ResetNeeded("Call reset() before step() or render().")
        return self.games

    def pictures(self) -> NDArray[np.uint8]:
        return np.repeat(self.running().photograph()[..., None], 3, axis=-1)

    def show(self) -> None:
        """Draw the first game in a window, at the pace of its own clock."""
        games = self.running()
        if not self._screen:
            self._screen = Screen(self.settings)
            self._closers.append(weakref.finalize(self, self._screen.close))
        self._screen.show(games.photograph()[0], games.view.facts["time"][0])

    def close(self) -> None:
        self._closed, self.games = True, None
        for close in self._closers:
            close()
