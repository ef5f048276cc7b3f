"""Loading, scoring and showing players.

A player is a policy; the name of one, of its file or of its run; a user's agent (see `dinolab.Agent`); or
`"FILE.py:NAME"`, which runs that file. `**keywords` are the keys of the `[game]` table, `frame_skip`, and for agents
`pixels` and `frame_stack`; and `workers`, `remote`, `chrome` and `chromedriver`, which say what browsers to use.
"""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dinolab.api.console import Console, console_of, in_notebook
from dinolab.api.results import Evaluation, Explanation, Play, Race
from dinolab.errors import BadInput

if TYPE_CHECKING:
    from dinolab.browser.chrome.options import BrowserOptions
    from dinolab.policy import Policy

FilePath = str | os.PathLike[str]


def given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def split_keywords(keywords: dict[str, Any], caller: str) -> tuple["BrowserOptions", dict[str, Any]]:
    """Which browsers to use, and the game's keys."""
    from dinolab.browser.chrome.options import BrowserOptions
    from dinolab.errors import suggest
    from dinolab.settings import checked
    from dinolab.user_agents.settings import AgentSettings

    known = [*BrowserOptions.model_fields, *AgentSettings.model_fields]
    if unknown := [key for key in keywords if key not in known]:
        raise BadInput(f"{caller}: unknown key {unknown[0]!r}. {suggest(unknown[0], known)}")
    browsers = {key: value for key, value in keywords.items() if key in BrowserOptions.model_fields}
    game = {key: value for key, value in keywords.items() if key not in browsers}
    return checked(BrowserOptions, browsers, caller), game


def load(policy: FilePath) -> "Policy":
    """A pretrained agent, a baseline, a policy file or a run's champion. `policy(observation)` gives its action."""
    from dinolab.policy import find

    return find(os.fspath(policy))


def evaluate(
    policy: Any,
    courses: int = 100,
    first_course: int | None = None,
    cap: int = 30_000,
    *,
    driver: str | None = None,
    **keywords: Any,
) -> Evaluation:
    """Score a player on consecutive courses, by default the first test courses. An episode ends at the score `cap`."""
    return evaluate_all([policy], courses, first_course, cap, driver=driver, **keywords)[0]


def evaluate_all(
    policies: Sequence[Any],
    courses: int = 100,
    first_course: int | None = None,
    cap: int = 30_000,
    *,
    driver: str | None = None,
    **keywords: Any,
) -> list[Evaluation]:
    """As `evaluate`, for several players in the same browsers."""
    from dinolab.players import find_players
    from dinolab.settings import checked
    from dinolab.workflows import evaluate as workflow

    options, game = split_keywords(keywords, "evaluate")
    trial = given(courses=courses, first_course=first_course, cap=cap, driver=driver)
    results = workflow.evaluate(find_players(policies, game), checked(workflow.Evaluation, trial, "evaluate"), options)
    return [Evaluation(result) for result in results]


def replay(
    *policies: Any,
    course: int | None = None,
    gif: FilePath | None = None,
    cap: int | None = None,
    generations: Sequence[int] = (),
    speed: float | None = None,
    start: float | None = None,
    seconds: float | None = None,
    console: Console | None = None,
    **keywords: Any,
) -> Race:
    """Race players on one course: in a window, in the file `gif`, or in a notebook's cell.

    `start` and `seconds` choose the stretch that a GIF shows. With `generations`, each player is a run, and those
    steps' best networks race.
    """
    from dinolab.settings import checked
    from dinolab.workflows import replay as workflow

    if not policies:
        raise BadInput("Name at least one policy or agent to replay.")
    options, game = split_keywords(keywords, "replay")
    stretch = given(start=start, seconds=seconds)
    settings = checked(workflow.Replay, given(course=course, cap=cap, speed=speed) | stretch, "replay")
    if gif is None and not in_notebook():
        if stretch:
            raise BadInput("`start` and `seconds` go with a GIF. In the window, use the scrubber.")
        # With no display, the user has to be told where to look.
        with console_of(console or True) as own:
            racers = workflow.find_racers(policies, generations, game)
            return Race(workflow.replay(racers, settings, options, own.announce, linger=own.linger))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "race.gif") if gif is None else Path(gif).expanduser()
        race = Race(workflow.write_gif(workflow.find_racers(policies, generations, game), settings, options, path))
        race.animation = path.read_bytes()
    if gif is None:
        del race["gif"]
    return race


def explain(
    policy: Any, course: int | None = None, gif: FilePath | None = None, cap: int | None = None, **keywords: Any
) -> Explanation:
    """Say how a player's episode ends, and whether any keys could have saved it. `gif` shows that in slow motion."""
    from dinolab.players import find_players
    from dinolab.settings import checked
    from dinolab.workflows import explain as workflow

    options, game = split_keywords(keywords, "explain")
    own = checked(workflow.Explaining, given(course=course, cap=cap), "explain")
    path = None if gif is None else Path(gif).expanduser()
    return Explanation(workflow.explain(*find_players([policy], game)[0], own, options, path))


def play(
    policy: Any,
    seconds: float | None = None,
    headless: bool = False,
    *,
    console: Console | None = None,
    **keywords: Any,
) -> Play:
    """Let a player play untouched chrome://dino in real time, restarting after each crash.

    Without `seconds` it plays until the window is closed, or for a minute if there is no window.
    """
    from dinolab.players import find_player
    from dinolab.settings import checked
    from dinolab.workflows import play as workflow

    options, game = split_keywords(keywords, "play")
    if fixed := sorted(keywords.keys() & {"timing", "top_speed", "acceleration", "hertz", "workers", "remote"}):
        raise BadInput(f"play runs the untouched game in one browser on this machine, so {fixed[0]} cannot be set.")
    playing = checked(workflow.Playing, {"seconds": seconds, "headless": headless}, "play")
    return Play(workflow.play(find_player(policy, game), playing, options, (console or Console()).announce))
