"""A run directory: where its files are, and who may write them."""

import fcntl
import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from dinolab import files
from dinolab.errors import BadInput
from dinolab.nn.formats import Network

RUNS = Path("runs")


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

    @staticmethod
    def require_unused(path: Path) -> None:
        if path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise BadInput(f"{path} exists and is never overwritten. Choose another --out, or use `dinolab resume`.")

    @classmethod
    def create(cls, path: Path | None, name: str, config: str) -> "RunDirectory":
        """At `path`, or under a free name in runs/. Creating the config file is what claims a directory."""
        numbered = (RUNS / f"{slug(name)}{f'-{number}' if number > 1 else ''}" for number in itertools.count(1))
        for run in map(cls, [path] if path else numbered):
            try:
                with suppress(FileExistsError):
                    run.path.mkdir(parents=True, exist_ok=bool(path))
                    with run.config.open("x", encoding="utf-8") as file:
                        file.write(config)
                    return run
            except OSError as error:
                raise BadInput(f"Cannot create {run.path}: {error.strerror}. Choose another --out.") from None
            if not path and not RUNS.is_dir():
                break
        raise BadInput(f"{path or RUNS} exists and is never overwritten. Choose another --out.")

    @contextmanager
    def locked(self) -> Iterator[None]:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(f"Another process is training {self.path}. Wait for it, or stop it first.") from None
            yield
        finally:
            os.close(descriptor)

    def log_step(self, metrics: dict[str, Any], best: Network | None) -> None:
        _append(self.metrics, metrics)
        if best:
            _append(self.bests, {"step": metrics["step"], "network": best})

    def log_lengths(self) -> list[int]:
        return [log.stat().st_size if log.exists() else 0 for log in (self.metrics, self.bests)]

    def rewind_logs(self, lengths: list[int]) -> None:
        """Forget the steps after the checkpoint, since they will be played again."""
        for log, length, now in zip((self.metrics, self.bests), lengths, self.log_lengths(), strict=True):
            if now > length:
                os.truncate(log, length)

    def read_metrics(self) -> list[dict[str, Any]]:
        return list(_whole_lines(self.metrics))

    def read_bests(self) -> Iterator[dict[str, Any]]:
        return _whole_lines(self.bests)

    def read_summary(self) -> dict[str, Any] | None:
        if not self.summary.exists():
            return None
        return files.parse_json(files.read_text(self.summary, "summary", 256 * files.MEGABYTE), self.summary, "summary")

    def write_summary(self, summary: dict[str, Any]) -> None:
        files.write_text(self.summary, json.dumps(summary) + "\n")


def _append(path: Path, record: dict[str, Any]) -> None:
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(record) + "\n")


def _whole_lines(path: Path) -> Iterator[dict[str, Any]]:
    """A run that was killed, or is going on, may have half a line at the end."""
    if path.exists():
        with path.open(encoding="utf-8-sig") as file:
            yield from (files.parse_json(line, path, "log") for line in file if line.endswith("\n") and line.strip())
