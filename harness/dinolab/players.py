"""Whatever can play: a policy, whose network runs in the page, or a user's agent, which runs in Python."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from dinolab import policy, user_code
from dinolab.errors import BadInput
from dinolab.policy import Policy
from dinolab.settings import GameSettings, checked, without_aliases
from dinolab.user_agents.agent import Agent
from dinolab.user_agents.settings import VIEW_KEYS, AgentSettings

Player = Policy | Agent


def _found(given: Any) -> tuple[str, Player]:
    if isinstance(given, str | os.PathLike):
        name = os.fspath(given)
        if not user_code.is_reference(name):
            return name, policy.find(name)
        given = user_code.load(name)
        return name, given if isinstance(given, Policy) else Agent(given, name)
    if isinstance(given, Policy):
        return str(given.origin.get("baseline") or given.origin.get("learner") or "policy"), given
    agent = Agent(given)
    return agent.name, agent


def _on_game(name: str, player: Player, keys: dict[str, Any]) -> Player:
    if isinstance(player, Agent):
        return Agent(player, **keys)
    theirs = player.game.observation
    if keys.get("observation", theirs) != theirs or keys.keys() - GameSettings.model_fields.keys():
        raise BadInput(f"{name} was made for the observation {theirs!r}, and cannot be shown anything else.")
    return player.model_copy(update={"game": checked(GameSettings, player.game.model_dump() | keys, name)})


def find_players(given: Sequence[Any], game: Mapping[str, Any]) -> list[tuple[str, Player]]:
    """Each with its name, set to play with the keys of `game`. This runs the files named as `FILE.py:NAME`.

    Among policies and agents together, the keys that say what a player sees go to the agents: a policy knows its own.
    """
    keys = dict(without_aliases(game))
    checked(AgentSettings, {key: keys[key] for key in keys.keys() - {"pixels"}}, "game")
    found = [_found(each) for each in given]
    mixed = any(isinstance(player, Agent) for _, player in found)
    for_policies = {key: value for key, value in keys.items() if not (mixed and key in VIEW_KEYS)}
    return [(name, _on_game(name, each, keys if isinstance(each, Agent) else for_policies)) for name, each in found]


def find_player(given: Any, game: Mapping[str, Any]) -> Player:
    return find_players([given], game)[0][1]
