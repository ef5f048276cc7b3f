"""Which browsers to use, and how many. None of this changes a result."""

import math
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import Field

from dinolab.settings import MOST_WORKERS, Section, Whole
from dinolab.system.processes import usable_cores

_CGROUP = Path("/sys/fs/cgroup")
_BYTES_A_WORKER = 400 * 2**20


class BrowserOptions(Section):
    workers: Whole | None = Field(None, ge=1, le=MOST_WORKERS)
    chrome: str | None = None
    chromedriver: str | None = None
    remote: str | None = Field(None, repr=False)


def _limit(cgroup: Path, *names: str) -> float:
    """A container's limit: the number in the files, or the ratio of the two numbers."""
    with suppress(OSError, ValueError):
        amount, *period = (int(word) for name in names for word in (cgroup / name).read_text().split())
        if amount > 0:
            return amount / math.prod(period)
    return math.inf


def default_workers(cgroup: Path = _CGROUP) -> int:
    """One a core, within the limits of the container (cgroups v2 or v1) and of memory."""
    quota = min(_limit(cgroup, "cpu.max"), _limit(cgroup, "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
    memory = min(
        psutil.virtual_memory().available, _limit(cgroup, "memory.max"), _limit(cgroup, "memory/memory.limit_in_bytes")
    )
    # One share of memory is left for Python.
    return max(1, math.ceil(min(usable_cores(), quota, memory // _BYTES_A_WORKER - 1, MOST_WORKERS)))
