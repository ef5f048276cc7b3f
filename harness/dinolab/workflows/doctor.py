"""Checks that this machine can run dinolab."""

from collections.abc import Iterator

from dinolab.browser.chrome.discovery import discover
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import has_display
from dinolab.browser.workers.fidelity import TESTED_FINGERPRINT
from dinolab.browser.workers.pool import Pool


def examine(options: BrowserOptions) -> Iterator[tuple[str, str]]:
    """Findings, one by one, up to the first thing that is wrong."""
    yield "display", "found" if has_display() else "none; --watch, replay and record print an address to open"
    if not options.remote:
        installation = discover(options.chrome, options.chromedriver)
        yield "browser", " ".join(installation.chrome)
        yield "driver", " ".join(installation.driver)
    with Pool(options, useful=1) as pool:
        (worker,) = pool.lease(1)
        if options.remote and worker.chrome:
            yield "browser", f"remote {worker.chrome.version}"
        known = "the tested game" if pool.fingerprint == TESTED_FINGERPRINT else "a game that dinolab was not tested on"
        yield "game", f"the fast path agrees with the game's own loop; fingerprint {pool.fingerprint}, {known}"
        yield "workers", f"{pool.launcher.capacity} by default"
