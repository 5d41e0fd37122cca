"""One recording of a page, from its first message to its last. It has one thread to itself."""

import time
from collections.abc import Callable
from concurrent import futures
from typing import Any

from msgspec import structs

from loopscope.errors import FileError
from loopscope.hosts.browser.page import Document, Page
from loopscope.hosts.browser.recording.causes import Causes
from loopscope.hosts.browser.recording.controls import Controls, Order, abilities_of
from loopscope.hosts.browser.recording.following import Following
from loopscope.hosts.browser.recording.inbox import Gone, Inbox, Said
from loopscope.hosts.browser.recording.messages import Message, read_message
from loopscope.hosts.browser.recording.writer import Writer
from loopscope.hosts.protocol import Abilities, Halted, Report, Resumed, Unwritten
from loopscope.tapes.events import MARKER, TapeEvent

SILENT_SECONDS = 1.0  # after which the page is asked whether it is still there
HUNG_SECONDS = 2.0  # without an answer
CAUSES_SECONDS = 10.0  # allowed at the end for fetching source maps


class PageRecording:
    def __init__(
        self,
        page: Page,
        inbox: Inbox,
        writer: Writer,
        causes: Causes,
        controls: Controls,
        following: Following,
        report: Callable[[Report], object],
    ) -> None:
        self.failure = ""
        """Why the tape stops short, if it does."""
        self.hang: dict[str, Any] | None = None
        self._page, self._inbox, self._writer, self._causes = page, inbox, writer, causes
        self._controls, self._following, self._report = controls, following, report
        self._abilities: Abilities | None = None
        self._told: Document | None = None
        self._early_orders: list[Order] = []
        self._halted = False
        self._question: tuple[futures.Future[Any], float] | None = None
        self._noted_hang = 0.0

    def work(self, timeout: float) -> bool:
        """Deal with one thing that has happened. False if nothing did in that time."""
        item, now = self._inbox.get(timeout), time.monotonic()
        if self._inbox.overflowed:
            self._fail("the page sent more than can be read")
        if isinstance(item, Said):
            try:
                message = read_message(item.text)
            except FileError as error:
                self._refuse(item.document, error)
            else:
                self._take(self._following.offer(item.document, message, now))
        elif isinstance(item, Gone):
            self._lose(item.document, now)
        elif isinstance(item, TapeEvent):
            self._write(self._writer.add_event, item)
        elif item and self._following.document:
            self._following.document.ask(item)
        elif item and item["type"] in ("pause", "resume", "step", "release"):
            self._early_orders = [item]
        self._watch_for_hang(now)
        return item is not None

    def finish(self) -> None:
        """Collect the last frames, and their causes."""
        following = self._following
        documents = following.documents or self._page.documents[:1]
        answers = {document.ask({"type": "finish"}): document for document in documents}
        unanswered = futures.wait(answers, HUNG_SECONDS).not_done
        self._drain()
        self._take(following.settle(time.monotonic()))
        stuck = [answers[answer] for answer in unanswered if not self._inbox.in_dialog]
        if stuck := [each for each in stuck if following.document in (None, each)]:
            silence = time.monotonic() - following.heard
            self.hang = self._causes.hang(stuck[0])
            self._note_hang(silence, self.hang)
        else:
            self._causes.finish(CAUSES_SECONDS)
            self._drain()

    def _drain(self) -> None:
        give_up = time.monotonic() + HUNG_SECONDS
        while self.work(0) and time.monotonic() < give_up:
            pass

    def _take(self, messages: list[Message]) -> None:
        document = self._following.document
        if not messages or document is None:
            return
        if document != self._told:
            self._introduce(document)
        for message in messages:
            shift = self._writer.frames - message.first
            self._write(self._writer.add, message)
            long = [structs.replace(each, frame=each.frame + shift) for each in message.long]
            frames = range(self._writer.frames)
            self._causes.explain(document, [each for each in long if each.frame in frames])
            site = self._causes.loop_site(document, message.page.own_loop)
            abilities = abilities_of(message.page, self._page.site.folder, site)
            if abilities != self._abilities:
                self._abilities = abilities
                self._report(abilities)
            if message.halted is not None or message.resumed:
                self._set_halted(message.halted)

    def _introduce(self, document: Document) -> None:
        if self._told:
            self._told.ask({"type": "release"})
            text = "the page loaded again" if self._told.frame_id == document.frame_id else ""
            marker = TapeEvent(self._writer.frames, MARKER, text or "another frame has the game")
            self._write(self._writer.add_event, marker)
        self._told = document
        if mark := self._controls.standing_mark(self._writer.frames):
            self._write(self._writer.add_event, mark)
        for order in (*self._controls.standing(), *self._early_orders):
            document.ask(order)
        self._early_orders = []

    def _lose(self, document: Document, now: float) -> None:
        self._take(self._following.forget(document, now))
        if document == self._following.document:
            self._following.release()
            if self._halted:
                self._set_halted(None)

    def _set_halted(self, breakpoint: str | None) -> None:
        self._halted = breakpoint is not None
        self._report(Resumed() if breakpoint is None else Halted(self._controls.reason(breakpoint)))

    def _watch_for_hang(self, now: float) -> None:
        document, heard = self._following.document, self._following.heard
        if self._halted:
            self._following.heard = now  # so that no other frame takes its place
        if document is None or now - heard < SILENT_SECONDS or self._inbox.in_dialog:
            self._question, self._noted_hang = None, 0.0
        elif self._question is None or self._question[0].done():
            if self._question is None or now - self._question[1] > SILENT_SECONDS:
                self._question = document.ask({"type": "finish"}), now
        elif (waited := now - self._question[1]) > max(HUNG_SECONDS, 2 * self._noted_hang):
            self._noted_hang = waited
            self._note_hang(waited + SILENT_SECONDS, {})

    def _note_hang(self, seconds: float, where: dict[str, Any]) -> None:
        if self._writer.frames:
            data = {"ms": round(seconds * 1000)} | where
            self._write(
                self._writer.add_event, TapeEvent(self._writer.frames - 1, "hang", "", data)
            )

    def _refuse(self, document: Document, error: FileError) -> None:
        # A frame that is not the game, such as an advert, cannot spoil the tape.
        if document == self._following.document:
            self._fail(f"the page sent something that is not a tape ({error})")

    def _write(self, add: Callable[[Any], None], item: Message | TapeEvent) -> None:
        if not self.failure:
            try:
                add(item)
            except FileError as error:
                self._fail(str(error))

    def _fail(self, cause: str) -> None:
        if not self.failure:
            self.failure = cause
            self._report(Unwritten(cause))
