"""Ways to choose parents. Each returns indices into the fitnesses."""

import numpy as np
from numpy.typing import NDArray

Fitnesses = NDArray[np.float64]
Indices = NDArray[np.intp]


def roulette(fitnesses: Fitnesses, count: int, rng: np.random.Generator) -> Indices:
    """In proportion to fitness."""
    total = fitnesses.sum()
    return rng.choice(len(fitnesses), count, p=fitnesses / total if total > 0 else None)


def elitist(fitnesses: Fitnesses, count: int, rng: np.random.Generator, share: float) -> Indices:
    """Evenly among the fittest share."""
    return rng.choice(fittest(fitnesses, max(1, round(share * len(fitnesses)))), count)


def tournament(fitnesses: Fitnesses, count: int, rng: np.random.Generator, size: int) -> Indices:
    """The fittest of `size` drawn at random."""
    contenders = rng.integers(len(fitnesses), size=(count, size))
    return contenders[np.arange(count), fitnesses[contenders].argmax(axis=1)]


def fittest(fitnesses: Fitnesses, count: int) -> Indices:
    return np.argsort(-fitnesses, kind="stable")[:count]


def fitness_shares(fitnesses: Fitnesses, parts: int = 7) -> dict[str, float]:
    """The part of all fitness that the fittest few hold, for display."""
    shares = np.sort(fitnesses)[::-1] / max(fitnesses.sum(), 1e-9)
    return {
        **{f"#{rank + 1}": share for rank, share in enumerate(shares[:parts].tolist())},
        "rest": shares[parts:].sum(),
    }
