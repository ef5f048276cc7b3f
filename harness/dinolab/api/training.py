"""Starting and resuming runs.

`**options` are those of the commands, with underscores: `remote`, `chrome`, `chromedriver`, `watch`, `windows`,
`free`, `tensorboard`, `host`, `listen`, `public_url` and `wait`.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import Field

from dinolab.api.console import Console, console_of, in_notebook
from dinolab.api.playing import FilePath, given
from dinolab.api.results import Run
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.policy import Policy
from dinolab.settings import Whole, checked
from dinolab.training import experiments, layers
from dinolab.training.host import Hosting
from dinolab.workflows import train as workflow


class _Options(BrowserOptions):
    watch: bool = False
    windows: Whole | None = Field(None, ge=1, le=9)
    free: bool = False
    tensorboard: bool = False
    host: bool = False
    listen: str | None = None
    public_url: str | None = None
    wait: Whole = Field(0, ge=0, le=500)

    def hosting_words(self) -> list[str]:
        """The options that host a resumed run as this one is hosted. Empty if it is not."""
        options = {"--listen": self.listen, "--public-url": self.public_url, "--wait": self.wait}
        words = [word for name, value in options.items() if value for word in (name, str(value))]
        return ["--host", *words] if words or self.host else []


@contextmanager
def _session(options: dict[str, Any], progress: bool | Console | None) -> Iterator[workflow.Session]:
    own = checked(_Options, options, "options")
    windows, hosts = own.windows or int(own.watch or own.free), own.hosting_words()
    # Visitors have to be told where to go.
    with console_of(bool(windows or hosts) if progress is None else progress) as console:
        yield workflow.Session(
            BrowserOptions(**{key: getattr(own, key) for key in BrowserOptions.model_fields}),
            progress=console.stream,
            notebook=progress is None and not console.stream and in_notebook(),
            windows=windows,
            run_free=own.free,
            linger=console.linger,
            tensorboard=own.tensorboard,
            program=console.program,
            resume_options=hosts,
            hosting=Hosting.parse(own.listen, own.public_url, own.wait) if hosts else None,
            on_finish=console.announce,
        )


def train(
    name: FilePath | type,
    seed: int | None = None,
    out: FilePath | None = None,
    settings: Mapping[str, Any] | None = None,
    start_from: FilePath | Policy | None = None,
    workers: int | None = None,
    *,
    progress: bool | Console | None = None,
    **options: Any,
) -> Run:
    """Train until a champion passes the gate or the budget ends, then test it.

    `name` is a preset, a settings file or a learner. `settings` changes keys, as in `{"neat.pop_size": 300}`.
    `out` is a new directory, by default under runs/. `start_from` is a policy to carry into the run.
    `progress=True` prints as the command does; a notebook shows live progress unless it is `False`.
    """
    start = start_from if isinstance(start_from, Policy | None) else os.fspath(start_from)
    changes = layers.from_dotted(settings or {}) | given(seed=seed, start_from=start)
    with _session(options | given(workers=workers), progress) as session:
        experiment = experiments.load(name if isinstance(name, type) else os.fspath(name), changes)
        return Run(workflow.train(experiment, session, None if out is None else Path(out).expanduser()))


def resume(
    directory: FilePath,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    *,
    learner: str | type | None = None,
    progress: bool | Console | None = None,
    **options: Any,
) -> Run:
    """Go on with a stopped run. `settings` may change its budget and its test. Your own `learner` must be named."""
    with _session(options | given(workers=workers), progress) as session:
        return Run(workflow.resume(Path(directory).expanduser(), layers.from_dotted(settings or {}), session, learner))
