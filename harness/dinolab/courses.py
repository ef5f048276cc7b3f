"""Course numbers. Training, validation and test courses come from ranges that never overlap."""

import numpy as np
from numpy.typing import NDArray

FIRST_VALIDATION = 900_000_000
FIRST_TEST = 1_000_000_000
# The page holds numbers as doubles.
LAST = 2**53 - 1


def training(seed: int, count: int, *occasion: int) -> list[int]:
    """Training courses that depend only on a run's seed and on the occasion, such as a generation."""
    return np.random.default_rng([seed, len(occasion), *occasion]).integers(FIRST_VALIDATION, size=count).tolist()


def following(courses: NDArray[np.int64]) -> NDArray[np.int64]:
    """The training course that a game moves on to. The sequence visits them all before it repeats."""
    return (courses % FIRST_VALIDATION * 637_298_461 + 271_828_183) % FIRST_VALIDATION
