"""Comparing experiments, policies and agents."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from dinolab.api.console import Console, console_of, in_notebook
from dinolab.api.playing import FilePath, given
from dinolab.api.results import Comparison
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.errors import BadInput
from dinolab.settings import checked
from dinolab.training import layers
from dinolab.workflows import compare as workflow


def _values(key: str, values: Iterable[Any]) -> list[Any]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise BadInput(f"compare: the sweep of {key} should be a list of values, not {values!r}.")
    return [each.tolist() if isinstance(each, np.generic | np.ndarray) else each for each in values]


def compare(
    *names: Any,
    sweep: Mapping[str, Iterable[Any]] | None = None,
    seeds: int | None = None,
    first_seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    courses: int | None = None,
    cap: int | None = None,
    timing: str | None = None,
    out: FilePath = "runs/compare",
    progress: bool | Console | None = None,
    **options: Any,
) -> Comparison:
    """Train each experiment on several seeds, score each policy and agent, and tabulate them all.

    A name is whatever `train` or `evaluate` takes; a pretrained agent is `"pretrained:NAME"`. One list will do too.
    `sweep` gives the values of some keys, as in `{"neat.pop_size": [50, 150]}`, and several keys make a grid.
    `**options` are `workers`, `remote`, `chrome` and `chromedriver`. Runs that `out` holds are not trained again.
    """
    listed = names[0] if len(names) == 1 and isinstance(names[0], list | tuple) else names
    own = given(seeds=seeds, first_seed=first_seed) | {
        "trial": given(courses=courses, cap=cap, timing=timing),
        "changes": layers.from_dotted(settings or {}),
        "sweep": {key: _values(key, values) for key, values in (sweep or {}).items()},
    }
    comparing, browsers = checked(workflow.Comparing, own, "compare"), checked(BrowserOptions, options, "compare")
    with console_of(in_notebook() if progress is None else progress):
        return Comparison(workflow.compare(listed, comparing, Path(out).expanduser(), browsers))
