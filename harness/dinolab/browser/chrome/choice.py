"""Which browser a group of workers starts: the one that discovery finds, until that proves unusable."""

import threading

from dinolab.browser.chrome.discovery import Installation, discover, tested_instead
from dinolab.browser.chrome.options import BrowserOptions
from dinolab.errors import DinolabError


class Choice:
    def __init__(self, options: BrowserOptions) -> None:
        self._options = options
        self._problem: str | None = None
        self._failure: DinolabError | None = None
        self._choosing = threading.Lock()

    def give_up_installed(self, problem: str) -> None:
        self._problem = self._problem or problem

    def installation(self) -> Installation | None:
        """None for remote browsers. One thread fetches what is missing, and the others share its outcome."""
        if self._options.remote:
            return None
        with self._choosing:
            if self._failure:
                raise self._failure
            try:
                if self._problem:
                    return tested_instead(self._problem)
                return discover(self._options.chrome, self._options.chromedriver)
            except DinolabError as error:
                self._failure = error
                raise
