"""Checks that this machine can run dinolab."""

from collections.abc import Iterator

from dinolab.browser.chrome.choice import Choice
from dinolab.browser.chrome.discovery import Installation
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.workers.fidelity import TESTED_FINGERPRINT
from dinolab.browser.workers.pool import Pool
from dinolab.errors import DinolabError
from dinolab.system.chrome import has_display

Finding = tuple[str, str]


def _describe(installation: Installation) -> Iterator[Finding]:
    yield "browser", " ".join(installation.chrome)
    yield "why", installation.why
    yield "driver", " ".join(installation.driver)


def examine(options: BrowserOptions) -> Iterator[Finding]:
    """Findings, one by one, up to the first thing that is wrong."""
    yield "display", "found" if has_display() else "none; --watch, replay and record print an address to open"
    first_choice = Choice(options).installation()
    with Pool(options, useful=1) as pool:
        try:
            (worker,) = pool.lease(1)
        except DinolabError:
            yield from _describe(first_choice) if first_choice else ()
            raise
        assert worker.chrome
        if worker.chrome.installation:
            yield from _describe(worker.chrome.installation)
        else:
            yield "browser", f"remote {worker.chrome.version}"
        known = "the tested game" if pool.fingerprint == TESTED_FINGERPRINT else "a game that dinolab was not tested on"
        yield "game", f"the fast path agrees with the game's own loop; fingerprint {pool.fingerprint}, {known}"
        yield "workers", f"{pool.launcher.capacity} by default"
