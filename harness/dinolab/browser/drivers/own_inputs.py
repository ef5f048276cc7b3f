"""Plays networks in the page on inputs that a Python function makes from each observation."""

import base64
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dinolab.arena import Outcomes
from dinolab.browser.transport.protocol import decode_outcomes, request
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import Worker
from dinolab.errors import BadInput
from dinolab.nn.formats import Network
from dinolab.settings import GameSettings

Inputs = Callable[[NDArray[np.float32]], Any]

_MOST_EPISODES_A_JOB = 4096


def _inputs_of(function: Inputs, observations: NDArray[np.float32], count: int) -> NDArray[np.float64]:
    rows = list(map(function, observations))
    try:
        return np.array(rows, np.float64).reshape(len(rows), count)
    except (TypeError, ValueError):
        odd = next((row for row in rows if np.size(row) != count), rows[0])
        raise BadInput(f"`inputs` returned {repr(odd)[:80]}, but the config has num_inputs = {count}.") from None


def play(
    pool: Pool,
    game: GameSettings,
    networks: Sequence[Network],
    courses: Sequence[int],
    cap: int,
    function: Inputs,
    count: int,
) -> Outcomes:
    """`function` gives `count` numbers. It is also shown observations that never come about."""

    def job(some: Sequence[int], worker: Worker, wanted: Callable[[], bool]) -> list[float]:
        fields = {"game": game.model_dump(), "networks": networks, "courses": some, "cap": cap, "inputs": count}
        answer = worker.ask(request("play_own_inputs", **fields))
        while isinstance(answer, bytes):
            if not wanted():
                return []
            inputs = _inputs_of(function, np.frombuffer(answer, np.float32).reshape(-1, game.inputs).copy(), count)
            answer = worker.ask(request("give_inputs", doubles=base64.b64encode(inputs.tobytes()).decode()))
        return answer["outcomes"]

    length = max(1, min(_MOST_EPISODES_A_JOB // len(networks), -(-len(courses) // pool.size)))
    jobs = [partial(job, courses[first : first + length]) for first in range(0, len(courses), length)]
    numbers = [number for result in pool.map(jobs, trusted_only=True) for number in result.value]
    return decode_outcomes(numbers).reshape(-1, len(networks)).T
