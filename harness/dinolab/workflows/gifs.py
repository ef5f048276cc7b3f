"""Films a show in a headless page, and writes it as a GIF."""

import logging
import math
from pathlib import Path
from typing import Any

from PIL import GifImagePlugin, Image

from dinolab import files
from dinolab.browser.transport.protocol import request
from dinolab.browser.workers.pool import Pool
from dinolab.browser.workers.worker import Worker
from dinolab.errors import BadInput

_FRAME_MS = 30
# A GIF counts time in hundredths of a second, and browsers stretch a frame of fewer than two.
_TICK_MS = 10
_SHORTEST_MS = 20
_LONGEST_STILL_MS = 1000
_COLOURS = 64
_log = logging.getLogger("dinolab")


def require_gif_path(path: Path) -> None:
    if path.is_dir() or not path.parent.is_dir() or path.suffix.lower() != ".gif":
        raise BadInput(f"Cannot write {path}: name a .gif file in a folder that exists.")
    files.require_replaceable(path)


def durations(seconds: float, race_ms: float) -> list[int]:
    """Of each frame, in ms. They add up to `seconds`, unless the race ends sooner: then it is held still a moment."""
    wanted = max(_SHORTEST_MS, _TICK_MS * round(1000 * seconds / _TICK_MS))
    moving = min(math.ceil(race_ms / _FRAME_MS), (wanted - _SHORTEST_MS) // _FRAME_MS)
    return [_FRAME_MS] * moving + [min(_LONGEST_STILL_MS, wanted - moving * _FRAME_MS)]


def write(pool: Pool, show: dict[str, Any], path: Path, start: float, seconds: float, speed: float) -> float:
    """From `start` seconds of game time. Returns the seconds that the GIF lasts."""
    over = f"the race is over after {show['length'] / 1000:.1f} seconds"
    if 1000 * start > show["length"]:
        raise BadInput(f"--start is {start:g}, but {over}.")
    lengths = durations(seconds, (show["length"] - 1000 * start) / speed)
    frames = [(1000 * start + _FRAME_MS * speed * index, length) for index, length in enumerate(lengths)]
    (filmed,) = pool.map([lambda worker, _: _film(worker, show, frames)])
    with files.replacing(path) as file:
        file.writelines(filmed.value)
    if sum(lengths) < 1000 * seconds - _TICK_MS:
        _log.info("The GIF lasts %.1f seconds, not %g: %s of game time.", sum(lengths) / 1000, seconds, over)
    return sum(lengths) / 1000


def _film(worker: Worker, show: dict[str, Any], frames: list[tuple[float, int]]) -> list[bytes]:
    """The file, in pieces. Each frame is encoded as it comes, since a long race's pictures would fill the memory."""
    size = worker.ask(request("load_film", groups=show["groups"], course=show["courses"][0], cap=show["cap"]))["size"]
    pieces: list[bytes] = []
    for moment, duration in frames:
        while not isinstance(pixels := worker.ask(request("film", milliseconds=moment)), bytes):
            pass
        picture = Image.frombuffer("RGBA", size, pixels, "raw", "RGBA", 0, 1).convert("RGB")
        picture = picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
        if not pieces:
            pieces += GifImagePlugin.getheader(picture, info={"loop": 0, "comment": files.GIF_COMMENT})[0]
        pieces += GifImagePlugin.getdata(picture, duration=duration, include_color_table=True)
    return [*pieces, b";"]
