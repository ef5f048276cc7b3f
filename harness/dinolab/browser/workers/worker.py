"""A page that plays for us, and the two ways to talk to one."""

import base64
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Protocol

from pydantic_core import from_json

from dinolab.browser.chrome.session import Chrome
from dinolab.browser.transport.websocket import SILENCE_SECONDS, Message, WebSocket
from dinolab.errors import BrowserFault, DinolabError

# A browser that has used less of a processor in a second is not at work.
_LEAST_BUSY_SECONDS = 0.03
_REMOTE_BYTES_A_SECOND = 500_000


# Will hold the answer to one message.
Inbox = list[Message]


class PageError(DinolabError):
    """A script in the page threw an exception. It would do the same in any other browser."""


class Link(Protocol):
    def send(self, message: Message) -> None: ...
    def receive(self) -> Message: ...
    def has_news(self) -> bool: ...
    def close(self) -> None: ...


class WebDriverLink:
    """Carries the messages through WebDriver calls, so a remote browser needs no route back to us."""

    def __init__(self, chrome: Chrome) -> None:
        self._chrome = chrome
        # Sending must not wait for the answer, or browsers would take their turns one by one.
        self._caller = ThreadPoolExecutor(1)
        self._answer: Future[Any]
        self.answer_bytes = 0

    def send(self, message: Message) -> None:
        text = message if isinstance(message, str) else [base64.b64encode(message).decode()]
        script = "return dinolab.answerText(arguments[0])"
        # We cannot see whether a remote browser is at work, so large messages are given more time.
        seconds = 2 * SILENCE_SECONDS + (len(message) + self.answer_bytes) // _REMOTE_BYTES_A_SECOND
        self._answer = self._caller.submit(self._chrome.run, script, text, seconds=seconds)

    def receive(self) -> Message:
        answer = self._answer.result()
        return answer if isinstance(answer, str) else base64.b64decode(answer[0])

    def has_news(self) -> bool:
        return False

    def close(self) -> None:
        self._caller.shutdown(wait=False)


class Worker:
    """Whoever holds `lock` may talk to it."""

    trusted = True

    def __init__(self, link: Link, chrome: Chrome | None = None) -> None:
        self.link = link
        self.chrome = chrome
        self.lock = threading.Lock()
        self.fault: BrowserFault | None = None
        self._cpu_seconds = 0.0
        self._unanswered: Inbox | None = None
        if isinstance(link, WebSocket):
            link.is_busy = self._is_busy

    def _is_busy(self) -> bool:
        before, self._cpu_seconds = self._cpu_seconds, (self.chrome and self.chrome.cpu_seconds()) or 0.0
        return self._cpu_seconds - before > _LEAST_BUSY_SECONDS

    def expect(self, answer_bytes: int) -> None:
        """Allow for answers of this size from now on."""
        if isinstance(self.link, WebDriverLink):
            self.link.answer_bytes = max(self.link.answer_bytes, answer_bytes)

    def send(self, message: Message) -> Inbox:
        """The lock may be let go before `receive`: whoever talks next first puts the answer in its inbox."""
        self._deliver()
        self.link.send(message)
        self._unanswered = []
        return self._unanswered

    def _deliver(self) -> None:
        if self._unanswered is not None:
            self._unanswered.append(self.link.receive())
            self._unanswered = None

    def receive(self, inbox: Inbox) -> Any:
        if not inbox:
            self._deliver()
        return self._decode(inbox[0])

    def _decode(self, answer: Message) -> Any:
        """Bytes as they are, or decoded JSON."""
        if not isinstance(answer, str):
            return answer
        reply = from_json(answer)
        if "error" in reply:
            raise PageError(f"The page failed: {reply['error']}")
        return reply

    def ask(self, message: Message) -> Any:
        return self.receive(self.send(message))

    def play(self, message: str, ticket: int, episodes: int, cap: int) -> list[float] | None:
        """The outcomes of a job, or None if it needs another slice. The other arguments say what to expect."""
        return self.ask(message)["outcomes"]

    def check(self) -> None:
        """Raise BrowserFault if an idle worker is gone."""
        if self.chrome and self.chrome.driver_failed:
            raise BrowserFault("The browser's driver died or froze.")
        self._deliver()
        if self.link.has_news():
            raise BrowserFault("The browser sent a message that nobody asked for.")
