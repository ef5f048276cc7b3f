"""Measures a real volunteer against a local worker, then holds 200 simulated ones on loopback."""

import asyncio
import json
import multiprocessing
import secrets
import time
from collections.abc import Callable
from contextlib import closing, suppress
from urllib.parse import urlsplit

import psutil
from websockets import ConnectionClosed
from websockets.asyncio.client import connect

from dinolab import policy
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.chrome.session import Chrome
from dinolab.browser.drivers import page_driver
from dinolab.browser.drivers.arena import BrowserArena
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.volunteers import Host
from dinolab.browser.workers.worker import Worker
from dinolab.nn import formats
from dinolab.settings import GameSettings

SIMULATED = 200
SECONDS = 8
GAME = GameSettings()
NETWORKS = [policy.find("neat-edges").network] * 150
COURSES, CAP = range(SIMULATED), 1000


def rate(worker: Worker) -> float:
    with worker.lock:
        started = time.perf_counter()
        outcomes = page_driver.play(
            GAME, NETWORKS, [0, 1, 2, 3], 30_000, formats.size(NETWORKS[0]), worker, lambda: True
        )
        return outcomes["frames"].sum() / (time.perf_counter() - started)


def wait_for(host: Host, count: int) -> None:
    deadline = time.monotonic() + 60
    while host.present != count and time.monotonic() < deadline:
        time.sleep(0.05)


def compare_rates(pool: Pool, host: Host) -> None:
    with closing(Chrome(BrowserOptions())) as chrome:
        chrome.start()
        chrome.visit(host.url)
        chrome.run("document.getElementById('start').click()")
        wait_for(host, 1)
        local, volunteer = (max(rate(worker) for _ in range(3)) for worker in pool.scheduler.workers)
        print(f"a volunteer delivers {volunteer / local:.0%} of a local worker's {local / 1e6:.0f}M frames a second")
    wait_for(host, 0)


async def simulate(url: str, digest: int, answers: dict[int, list[float]]) -> None:
    """Gives true outcomes from a table, after as long as a browser would take."""
    fixed = {
        "introduce": {"name": "simulated", "token": secrets.token_hex()},
        "compare": {"mismatch": None, "digest": digest},
    }
    async with connect(
        url.replace("http", "ws") + "socket", origin=f"http://{urlsplit(url).netloc}", proxy=None, ping_interval=None
    ) as socket:
        with suppress(ConnectionClosed):
            async for text in socket:
                request = json.loads(text)
                reply = fixed.get(request["do"], {})
                if request["do"] == "play":
                    await asyncio.sleep(0.05)
                    outcomes = [
                        number for course in request["courses"] for number in answers[course] * len(request["networks"])
                    ]
                    reply = {"ticket": request["ticket"], "outcomes": outcomes}
                await socket.send(json.dumps(reply))


def crowd(*arguments: object) -> None:
    async def everyone() -> None:
        await asyncio.gather(*(simulate(*arguments) for _ in range(SIMULATED)))

    asyncio.run(everyone())


def measure(label: str, host: Host, work: Callable[[], float | None]) -> None:
    process, started, frames = psutil.Process(), time.monotonic(), 0
    process.cpu_percent()
    while (elapsed := time.monotonic() - started) < SECONDS:
        frames += work() or 0
    print(
        f"{label}: {host.present} volunteers, host CPU {process.cpu_percent():.0f}% of a core, "
        f"{process.memory_info().rss / 1e6:.0f} MB, {frames / elapsed / 1e6:.0f}M frames/s"
    )


def main() -> None:
    with Pool(BrowserOptions(workers=1)) as pool, Host(pool, "127.0.0.1", 0, None) as host:
        compare_rates(pool, host)
        arena = BrowserArena(pool, GAME)
        answers = dict(zip(COURSES, map(list, arena.play(NETWORKS[:1], COURSES, CAP)[0].tolist()), strict=True))
        print(f"alone: {psutil.Process().memory_info().rss / 1e6:.0f} MB")
        arguments = (host.url, int(pool.fingerprint, 16), answers)
        multiprocessing.get_context("spawn").Process(target=crowd, args=arguments, daemon=True).start()
        wait_for(host, SIMULATED)
        measure("idle", host, lambda: time.sleep(1))
        measure("working", host, lambda: arena.play(NETWORKS, COURSES, CAP)["frames"].sum())


if __name__ == "__main__":
    main()
