"""Steps one game through the tree of action sequences that the page sends, and asks for the next tree at its end."""

from dinolab.arena import View
from dinolab.browser.drivers.games import BrowserGames
from dinolab.constants import CRASHED, RESTART

DEPTH = 4


class ActionTreeGame:
    def __init__(self, games: BrowserGames) -> None:
        self._games = games
        self._taken = b""
        self._row = 0
        self.view = self._present()

    def step_codes(self, codes: bytes, new_courses: bytes = b"") -> View:
        if codes[0] == RESTART:
            self._send(codes, new_courses)
        else:
            if len(self._taken) == DEPTH:
                self._send(self._taken)
            self._taken += codes
            self._row = 3 * self._row + 1 + codes[0]
            # The tree's course ran on past this crash, for the sequences that avoid it.
            if self._games.view.facts["state"][self._row] == CRASHED:
                self._send(self._taken)
        self.view = self._present()
        return self.view

    def _send(self, codes: bytes, new_courses: bytes = b"") -> None:
        self._games.step_codes(codes, new_courses)
        self._taken, self._row = b"", 0

    def _present(self) -> View:
        observations, facts = self._games.view
        row = slice(self._row, self._row + 1)
        return View(observations[row].copy(), {name: column[row] for name, column in facts.items()})
