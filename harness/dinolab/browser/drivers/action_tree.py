"""Steps one game through the tree of action sequences that the page sends, and asks for the next tree at its end."""

from typing import Any

from dinolab.arena import View
from dinolab.browser.drivers.games import BrowserGames
from dinolab.constants import CRASHED, RESTART

DEPTH = 4


class ActionTreeGame(BrowserGames):
    # The actions that the page has yet to hear of, and the row of the tree that they lead to.
    _taken = b""
    _row = 0

    def step_codes(self, codes: bytes, new_courses: bytes = b"") -> View:
        self._await_tree()
        if codes[0] == RESTART:
            self._taken = b""
            return super().step_codes(codes, new_courses)
        self._taken += codes
        self._go_to(3 * self._row + 1 + codes[0])
        # The tree's course ran on past this crash, for the sequences that avoid it.
        if self._tree.facts["state"][self._row] == CRASHED:
            self._catch_up()
        elif len(self._taken) == DEPTH:
            # The page grows the next tree while the caller chooses an action.
            self._send_taken()
        return self.view

    def save(self) -> list[Any]:
        self._catch_up()
        return super().save()

    def _send_taken(self) -> None:
        taken, self._taken = self._taken, b""
        if taken:
            self.send_codes(taken)

    def _await_tree(self) -> None:
        if self._under_way:
            self.receive()

    def _catch_up(self) -> None:
        self._send_taken()
        self._await_tree()

    def _take(self, view: View) -> View:
        self._tree = view
        self._go_to(0)
        return self.view

    def _go_to(self, row: int) -> None:
        observations, facts = self._tree
        self._row, only = row, slice(row, row + 1)
        self.view = View(observations[only].copy(), {name: column[only] for name, column in facts.items()})
