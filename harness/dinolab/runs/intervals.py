"""How far a figure over a few seeds can be trusted. The draws are seeded, so a table is the same every time."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_RESAMPLES = 10_000
_MOST_DRAWS = 20_000_000
_ENDS = (0.025, 0.975)


def _resampled_means(values: ArrayLike) -> NDArray[np.float64]:
    """The mean row of each resample of the rows."""
    rows = np.asarray(values, float)
    resamples = max(200, min(_RESAMPLES, _MOST_DRAWS // len(rows)))
    rng, chances = np.random.default_rng(0), np.full(len(rows), 1 / len(rows))
    batches = np.array_split(np.arange(resamples), 1 + resamples * len(rows) // _MOST_DRAWS)
    return np.concatenate([rng.multinomial(len(rows), chances, len(each)) @ rows for each in batches]) / len(rows)


def of_mean(values: Sequence[Any] | NDArray[Any]) -> list[Any] | None:
    """The 95% percentile bootstrap interval, of each column if the values are rows. One value has none."""
    return np.quantile(_resampled_means(values), _ENDS, axis=0).tolist() if len(values) > 1 else None


def of_rate(counts: Sequence[float], times: Sequence[float]) -> list[float] | None:
    """The same for all counts over all times. With nothing to resample, the rule of three gives the upper end."""
    if not sum(counts):
        return [0, 3 / sum(times)]
    if len(counts) < 2:
        return None
    count, time = _resampled_means(np.column_stack([counts, times])).T
    low, high = np.quantile(count / time, _ENDS)
    # Seeds with one crash each agree only by luck, so the interval is at least that of a Poisson count.
    fewer, more = np.random.default_rng(0).gamma([sum(counts), sum(counts) + 1], size=(_RESAMPLES, 2)).T / sum(times)
    return [float(min(low, np.quantile(fewer, _ENDS[0]))), float(max(high, np.quantile(more, _ENDS[1])))]


@cache
def _student(freedom: int) -> float:
    return float(np.quantile(abs(np.random.default_rng(0).standard_t(freedom, 400_000)), 0.95))


def differ(one: Sequence[float], other: Sequence[float]) -> bool:
    """Welch's test at 5%, with the smaller sample's degrees of freedom. A bootstrap of three seeds is too sure."""
    if (fewest := min(len(one), len(other))) < 2:
        return False
    error = np.sqrt(sum(np.var(values, ddof=1) / len(values) for values in (one, other)))
    return bool(abs(np.mean(one) - np.mean(other)) > _student(fewest - 1) * error)
