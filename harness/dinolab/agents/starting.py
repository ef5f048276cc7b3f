"""Checks that learners share when a run starts from a policy."""

from typing import Literal

from dinolab.errors import BadInput
from dinolab.nn.formats import Dense, Network
from dinolab.settings import Section, Table

_HOLDERS = {
    "graph": "a graph, which `neat` or `neat-continuous` can start from",
    "keys": "a dense network with an output for each key, which `neuroevolution` can start from",
    "values": "a dense network with a value for each action, which `dqn` or `ppo` can start from",
    "lstm": "an LSTM, which `imitation` can start from",
}


def wrong_kind(network: Network, learner: str) -> BadInput:
    kind = network["head"] if network["kind"] == "dense" else network["kind"]
    return BadInput(f"{learner} cannot start from this policy: it is {_HOLDERS.get(kind, 'not a trained network')}.")


def dense_of(network: Network, head: Literal["keys", "values"], learner: str) -> Dense:
    if network["kind"] != "dense" or network["head"] != head:
        raise wrong_kind(network, learner)
    return network


def hidden_widths(network: Dense) -> list[int]:
    return [len(layer["biases"]) for layer in network["layers"][:-1]]


def require_settings(name: str, section: Section, needed: Table) -> None:
    for key, value in needed.items():
        if (given := getattr(section, key)) != value:
            raise BadInput(f"The policy to start from needs {name}.{key} to be {value!r}, but it is set to {given!r}.")
