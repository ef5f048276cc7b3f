"""A window that shows pictures at the pace of the game, for Gymnasium's `human` render mode."""

import base64
import io
import time
import weakref
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from dinolab.browser.chrome.options import BrowserOptions
from dinolab.browser.display.windows import open_window
from dinolab.errors import BadInput, BrowserFault
from dinolab.system.chrome import has_display

_PAGE = (
    'data:text/html,<title>DinoLab-v0</title><body style="margin:0"><img style="width:100vw;image-rendering:pixelated">'
)


class Screen:
    def __init__(self, options: BrowserOptions) -> None:
        if not has_display():
            raise BadInput('render_mode="human" needs a display, and there is none. Use render_mode="rgb_array".')
        self._chrome = open_window(options, _PAGE, (1200, 340))
        self.close = weakref.finalize(self, self._chrome.close)
        self._shown_at = self._game_time = 0.0

    def show(self, picture: NDArray[np.uint8], milliseconds: float) -> None:
        png = io.BytesIO()
        Image.fromarray(picture).save(png, "PNG", compress_level=1)
        due = self._shown_at + (milliseconds - self._game_time) / 1000
        self._shown_at, self._game_time = max(due, time.monotonic()), milliseconds
        time.sleep(max(0, due - time.monotonic()))
        # The episode goes on if the window is closed.
        with suppress(BrowserFault):
            script = "document.images[0].src = 'data:image/png;base64,' + arguments[0]"
            self._chrome.run(script, base64.b64encode(png.getvalue()).decode())
