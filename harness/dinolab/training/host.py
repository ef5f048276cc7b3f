"""Opens a run to volunteers, and keeps them told of its progress."""

import json
import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import Field

from dinolab import courses, files
from dinolab.agents.evolution import EvolutionSettings
from dinolab.browser.transport.server import LOOPBACK
from dinolab.browser.workers.contributions import Contribution, Ledger
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.volunteers import Host
from dinolab.errors import BadInput, counted
from dinolab.nn.baselines import RANDOM
from dinolab.policy import Policy
from dinolab.runs import shows
from dinolab.runs.directory import RunDirectory
from dinolab.settings import Experiment, GameSettings, Section, checked

_RECORD = "volunteers.json"
_RECORD_VERSION = 1
_SECONDS_BETWEEN_RECORDS = 5
_MOST_POINTS = 60
_WARM_UP_DINOS = 12
_log = logging.getLogger("dinolab")


class Hosting(NamedTuple):
    address: str
    port: int
    public_url: str | None
    wait_for: int

    @classmethod
    def parse(cls, listen: str | None, public_url: str | None, wait_for: int) -> "Hosting":
        try:
            place = urlsplit(f"//{listen or LOOPBACK}")
            address, port = place.hostname or LOOPBACK, place.port or 0
        except ValueError:
            raise BadInput(f"--listen {listen!r} should be ADDRESS or ADDRESS:PORT, as in 0.0.0.0:8000.") from None
        if address.isdigit():
            raise BadInput(f"--listen {listen!r} lacks an address. Use 127.0.0.1:{listen} or 0.0.0.0:{listen}.")
        if public_url and not public_url.startswith(("http://", "https://")):
            raise BadInput(f"--public-url {public_url!r} should start with https:// or http://.")
        return cls(address, port, public_url, wait_for)


def require_hostable(experiment: Experiment) -> None:
    if not isinstance(experiment, EvolutionSettings):
        raise BadInput(f"{experiment.name} has no generations to share out. Host `neat` or `neuroevolution`.")
    if experiment.driver != "page":
        raise BadInput("Volunteers play in their own pages, so a hosted run needs the page driver.")


class _Record(Section):
    """What a resumed run needs of its earlier hosting. The link's secret is never stored."""

    format: str = "dinolab-volunteers"
    version: int = _RECORD_VERSION
    port: int = Field(0, ge=0, lt=2**16)
    volunteers: list[Contribution] = []

    @classmethod
    def read(cls, path: Path) -> "_Record":
        if not path.exists():
            return cls()
        what = "list of volunteers"
        data = files.parse_json(files.read_text(path, what, 16 * files.MEGABYTE), path, what)
        files.check_format(data, path, "volunteers", _RECORD_VERSION)
        return checked(cls, data, str(path))


class ProgressFeed:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._run: RunDirectory | None = None
        self._history: list[dict[str, Any]] = []
        self._saved_at = time.monotonic()

    def wait_for(self, count: int) -> None:
        _log.info("Waiting for %s.", counted(count, "volunteer"))
        networks = [RANDOM | {"change": 0.01 * (1 + index)} for index in range(_WARM_UP_DINOS)]
        self.host.news = {"wanted": count, "show": {"game": GameSettings().model_dump(), "networks": networks}}
        while self.host.present < count:
            time.sleep(0.05)
        self.host.news = {}

    def begin(self, run: RunDirectory) -> None:
        self._run = run
        self._tell(run.read_metrics())

    def __call__(self, metrics: dict[str, Any]) -> None:
        self._tell([metrics])
        if time.monotonic() > self._saved_at + _SECONDS_BETWEEN_RECORDS:
            self.save()

    def _tell(self, rows: list[dict[str, Any]]) -> None:
        self._history += ({key: round(row[key]) for key in ("step", "best", "mean")} for row in rows)
        self.host.news = {"curve": shows.curve(self._history, _MOST_POINTS)}

    def finish(self, summary: dict[str, Any]) -> None:
        """Call it before the pool closes, which is when the pages are told."""
        test, champion = summary["test"], Policy.load(Path(summary["champion"]))
        result = {key: test[key] for key in ("mean", "crashes", "cap")}
        result |= {"courses": len(test["scores"]), "solved": summary["solved"]}
        show = {"game": champion.game.model_dump(), "networks": [champion.network], "course": courses.FIRST_TEST}
        self.host.news = self.host.news | {"result": result, "show": show | {"cap": test["cap"]}}

    def save(self) -> None:
        self._saved_at = time.monotonic()
        if self._run:
            record = _Record(port=self.host.port, volunteers=self.host.ledger.entries)
            files.write_text(self._run.path / _RECORD, json.dumps(record.model_dump()) + "\n")


def _open(pool: Pool, hosting: Hosting, earlier: _Record) -> Host:
    def at(port: int) -> Host:
        return Host(pool, hosting.address, port, hosting.public_url, Ledger(earlier.volunteers))

    # A browser remembers its volunteer only at the same port, so a resumed run takes that one if it is free.
    with suppress(BadInput):
        return at(hosting.port or earlier.port)
    return at(hosting.port)


@contextmanager
def hosted(pool: Pool, hosting: Hosting, resumed: RunDirectory | None = None) -> Iterator[ProgressFeed]:
    with _open(pool, hosting, _Record.read(resumed.path / _RECORD) if resumed else _Record()) as host:
        feed = ProgressFeed(host)
        _log.info("Volunteers join at: %s", host.url)
        if hosting.wait_for:
            feed.wait_for(hosting.wait_for)
        try:
            yield feed
        finally:
            feed.save()
