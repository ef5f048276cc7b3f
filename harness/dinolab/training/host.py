"""Opens a run to volunteers, and keeps them told of its progress."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from dinolab.agents.evolution import EvolutionSettings
from dinolab.browser.transport.server import LOOPBACK
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.volunteers import Host
from dinolab.errors import BadInput
from dinolab.settings import Experiment

_MOST_POINTS = 60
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


class ProgressFeed:
    def __init__(self, host: Host) -> None:
        self.host = host
        self._curve: list[list[float]] = []

    def __call__(self, metrics: dict[str, Any]) -> None:
        self._curve.append([metrics["step"], round(metrics["best"]), round(metrics["mean"])])
        figures = {"generation": metrics["step"], "best": metrics["best"], "volunteers": self.host.present}
        self.host.news = {"curve": self._curve[:: len(self._curve) // _MOST_POINTS + 1], "figures": figures}


@contextmanager
def hosted(pool: Pool, hosting: Hosting) -> Iterator[ProgressFeed]:
    with Host(pool, hosting.address, hosting.port, hosting.public_url) as host:
        _log.info("Volunteers join at: %s", host.url)
        if hosting.wait_for:
            _log.info("Waiting for %d of them.", hosting.wait_for)
        while host.present < hosting.wait_for:
            time.sleep(0.05)
        yield ProgressFeed(host)
