"""A run directory: where its files are, and who may write them."""

import itertools
import json
import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import Any

from dinolab import files
from dinolab.errors import BadInput
from dinolab.nn.formats import Network
from dinolab.runs import logs

RUNS = Path("runs")
_LOCK = ".lock"
# All that a start which failed can leave.
_LEFTOVERS = (_LOCK, ".config.toml.partial")


def slug(name: str) -> str:
    return re.sub(r"[^\w+]+", "-", name).strip("-") or "run"


class RunDirectory:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.champion = path / "champion.json"
        self.checkpoint = path / "checkpoint.npz"
        self.metrics = path / "metrics.jsonl"
        self.bests = path / "bests.jsonl"
        self.summary = path / "summary.json"
        self.report = path / "report.html"

    @classmethod
    def existing(cls, path: Path) -> "RunDirectory":
        run = cls(path)
        if not run.config.is_file():
            raise BadInput(f"{path} is not a run directory: it has no config.toml. `dinolab list` shows your runs.")
        return run

    @property
    def unused(self) -> bool:
        path = self.path
        return not path.exists() or (path.is_dir() and all(each.name in _LEFTOVERS for each in path.iterdir()))

    def require_unused(self) -> None:
        if not self.unused:
            raise BadInput(
                f"{self.path} exists and is never overwritten. Choose another --out, or use `dinolab resume`."
            )

    @classmethod
    @contextmanager
    def created(cls, path: Path | None, name: str, config: str) -> Iterator["RunDirectory"]:
        """At `path`, or under a free name in runs/. It stays locked for the length of the block."""
        numbered = (RUNS / f"{slug(name)}{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
        for run in map(cls, [path] if path else numbered):
            with ExitStack() as stack:
                try:
                    run.require_unused()
                    run.path.mkdir(parents=True, exist_ok=True)
                    stack.enter_context(run.locked())
                    # Another process may have taken it meanwhile.
                    run.require_unused()
                    files.write_text(run.config, config)
                except OSError as error:
                    raise BadInput(f"Cannot create {run.path}: {error.strerror}. Choose another --out.") from None
                except BadInput:
                    if path:
                        raise
                    continue
                yield run
                return

    def locked(self) -> AbstractContextManager[None]:
        refusal = f"Another process is training {self.path}. Wait for it, or stop it first."
        return files.locked(self.path / _LOCK, refusal)

    def spare_path(self, name: str) -> Path:
        """A free name for a policy, in saved/."""
        (folder := self.path / "saved").mkdir(exist_ok=True)
        paths = (folder / f"{name}{f'-{copy}' if copy > 1 else ''}.json" for copy in itertools.count(1))
        return next(path for path in paths if not path.exists())

    def log_step(self, metrics: dict[str, Any], best: Network | None) -> None:
        logs.append(self.metrics, metrics)
        if best:
            logs.append(self.bests, {"step": metrics["step"], "network": best})

    def sync_logs(self) -> None:
        logs.sync(self.metrics)
        logs.sync(self.bests)

    def read_metrics(self) -> list[dict[str, Any]]:
        return list(logs.read(self.metrics))

    def read_bests(self) -> Iterator[dict[str, Any]]:
        return logs.read(self.bests)

    def read_summary(self) -> dict[str, Any] | None:
        if not self.summary.exists():
            return None
        return files.parse_json(files.read_text(self.summary, "summary", 256 * files.MEGABYTE), self.summary, "summary")

    def write_summary(self, summary: dict[str, Any]) -> None:
        files.write_text(self.summary, json.dumps(summary) + "\n")
