"""The DevTools protocol over a pair of pipes: JSON messages, each ended by a zero byte."""

import itertools
import json
import os
import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from typing import IO, Any

from loopscope.errors import LoopscopeError

Params = dict[str, Any]
Handler = Callable[[str, Params], object]

PATIENCE_SECONDS = 60.0
LONGEST_MESSAGE = 64 * 2**20  # longer ones are dropped: a page decides how long they are
BLOCK = 2**20


class BrowserError(LoopscopeError):
    """The browser refused a command, did not answer, or has gone."""


class DevTools:
    """Commands may be sent from any thread. Handlers run on the reading thread, in the order of
    their events, and so must not wait for an answer: they use `send`, and never `call`."""

    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self.closed: Future[None] = Future()
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        self._open = True
        self._waiting: dict[int, tuple[str, Future[Params]]] = {}
        self._handlers: dict[str, Handler] = {}
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._write, args=(commands,), daemon=True).start()
        threading.Thread(target=self._read, args=(answers,), daemon=True).start()

    def listen(self, session: str, handler: Handler) -> None:
        """Give `handler` the method and parameters of a session's events. The browser's is ""."""
        self._handlers[session] = handler

    def send(self, method: str, session: str = "", /, **params: Any) -> Future[Params]:
        answer: Future[Params] = Future()
        message = {"id": (number := next(self._numbers)), "method": method, "params": params}
        if session:
            message["sessionId"] = session
        with self._lock:
            if self._open:
                self._waiting[number] = session, answer
                self._outbox.put(json.dumps(message).encode() + b"\0")
            else:
                answer.set_exception(BrowserError("the browser has closed"))
        return answer

    def call(self, method: str, session: str = "", /, **params: Any) -> Params:
        try:
            return self.send(method, session, **params).result(PATIENCE_SECONDS)
        except TimeoutError:
            raise BrowserError(f"the browser did not answer in {PATIENCE_SECONDS:g} s") from None

    def close(self) -> None:
        """Close our end, which tells the browser to exit."""
        self._outbox.put(b"")

    def _write(self, commands: IO[bytes]) -> None:
        # On a thread of its own, so that a browser which has stopped reading holds nobody up.
        with suppress(OSError), commands:
            while message := self._outbox.get():
                commands.write(message)
                commands.flush()

    def _read(self, answers: IO[bytes]) -> None:
        try:
            with answers:
                for text in _messages(answers):
                    # Not msgspec, which refuses the half characters that a page's text may hold.
                    self._dispatch(json.loads(text.decode(errors="replace")))
        finally:
            with self._lock:
                self._open = False
            self.close()
            self._give_up("the browser has closed")
            self.closed.set_result(None)

    def _dispatch(self, message: Params) -> None:
        if "id" in message:
            with self._lock:
                _, answer = self._waiting.pop(message["id"], ("", None))
            if answer and "error" in message:
                answer.set_exception(BrowserError(f"the browser: {message['error']['message']}"))
            elif answer:
                answer.set_result(message["result"])
            return
        method, params = message.get("method", ""), message.get("params", {})
        if handler := self._handlers.get(message.get("sessionId", "")):
            handler(method, params)
        if method == "Target.detachedFromTarget":
            if handler := self._handlers.pop(params["sessionId"], None):
                handler("detached", {})
            self._give_up("the page has closed", params["sessionId"])

    def _give_up(self, reason: str, session: str | None = None) -> None:
        """Fail the commands that will now never be answered: one session's, or all."""
        with self._lock:
            numbers = [n for n, (owner, _) in self._waiting.items() if session in (None, owner)]
            answers = [self._waiting.pop(number)[1] for number in numbers]
        for answer in answers:
            answer.set_exception(BrowserError(reason))


def _messages(answers: IO[bytes]) -> Iterator[bytes]:
    pieces: list[bytes] = []
    size = 0
    while block := os.read(answers.fileno(), BLOCK):
        *endings, rest = block.split(b"\0")
        for ending in endings:
            if size + len(ending) <= LONGEST_MESSAGE:
                yield b"".join([*pieces, ending])
            pieces, size = [], 0
        size += len(rest)
        pieces = [*pieces, rest] if size <= LONGEST_MESSAGE else []
