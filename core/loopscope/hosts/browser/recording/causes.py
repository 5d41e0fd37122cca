"""Names the function behind each long frame, and behind a hang, from the browser's profiler."""

import threading
import time
from bisect import bisect
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from operator import attrgetter
from typing import Any

import msgspec

from loopscope.hosts.browser.devtools import BrowserError, DevTools, Params
from loopscope.hosts.browser.page import Document
from loopscope.hosts.browser.places import Place, Places
from loopscope.hosts.browser.recording.messages import LongFrame, OwnLoop, Time
from loopscope.hosts.browser.recording.own_loops import OwnLoops, Position
from loopscope.hosts.browser.recording.samples import (
    INTERVAL,
    Blame,
    Call,
    Culprit,
    Sample,
    Stack,
    absorb_interruptions,
    read_samples,
)
from loopscope.hosts.browser.site import Site
from loopscope.tapes.events import TapeEvent

# The page stops to hand over each piece of its profile, for a time that grows with the piece.
LONGEST_PIECE_SECONDS = 5.0
SHORTEST_PIECE_SECONDS = 0.5
POLL_SECONDS = 0.1
ANSWER_SECONDS = 2.0
LEAST_SHARE = 0.3  # of a frame's extra time, for a function to be named
LEAST_MS = 2.4 * INTERVAL  # fewer than three samples may be chance
RARE_SHARE = 0.05  # of ordinary frames; a function under it is not there by chance
HANG_MS = 1000.0  # the end of the profile in which a hang is looked for
STOPPING_TRIES = 10  # a timer may start the same endless loop again


class _Cut(msgspec.Struct):
    title: str
    time: Time


def start_profiler(devtools: DevTools, session: str) -> None:
    """Before the page has any code, since starting makes a pause that grows with the code."""
    devtools.send("Profiler.enable", session)
    devtools.send("Profiler.setSamplingInterval", session, interval=round(INTERVAL * 1000))
    devtools.send("Profiler.start", session)


class Causes:
    """Works on a thread of its own, since a source map may be slow to fetch."""

    def __init__(
        self, site: Site, own_loops: OwnLoops, on_event: Callable[[TapeEvent], object]
    ) -> None:
        self._own_loops = own_loops
        self._loop_sites: dict[Position, str] = {}
        self._site, self._places, self._on_event = site, Places(site), on_event
        self._jobs: deque[tuple[Document, list[LongFrame]]] = deque()
        self._frames: list[LongFrame] = []
        self._pieces: deque[Params] = deque(maxlen=4)
        self._cuts: deque[Future[Any]] = deque(maxlen=4)
        self._document: Document | None = None
        self._samples: deque[list[Sample]] = deque(maxlen=3)
        self._finishing = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def explain(self, document: Document, frames: list[LongFrame]) -> None:
        """`frames` are numbered as on the tape. With none, this says which document is followed."""
        self._jobs.append((document, frames))

    def loop_site(self, document: Document, loop: OwnLoop | None) -> str:
        """Such as `src/game.ts:41`."""
        if not (position := self._own_loops.position(loop.site if loop else None)):
            return ""
        if position not in self._loop_sites:
            place = Places(self._site).find(document, *position)
            self._loop_sites[position] = f"{place.file}:{place.line}"
        return self._loop_sites[position]

    def take_piece(self, params: Params) -> None:
        """The event `Profiler.consoleProfileFinished`."""
        self._pieces.append(params)

    def finish(self, patience: float) -> None:
        self._finishing.set()
        self._thread.join(patience)

    def hang(self, document: Document) -> dict[str, Any]:
        """Where a page is stuck. It must be stopped to tell, so this is for the very end."""
        devtools, session = document.devtools, document.session
        answer = devtools.send("Profiler.stop", session)
        for _ in range(STOPPING_TRIES):
            devtools.send("Runtime.terminateExecution", session)
            with suppress(TimeoutError, BrowserError):
                samples = read_samples(answer.result(ANSWER_SECONDS / 4)["profile"], 0.0)
                blame = self._blame(document, [each for each in samples if each.time > -HANG_MS])
                if not blame.ms:
                    break
                return blame.describe(max(blame.ms, key=blame.ms.__getitem__))
        return {}

    def _work(self) -> None:
        cut_at = time.monotonic()
        while not self._finishing.wait(POLL_SECONDS):
            self._take_jobs()
            wait = SHORTEST_PIECE_SECONDS if self._frames else LONGEST_PIECE_SECONDS
            if time.monotonic() - cut_at >= wait:
                self._look_up()
                cut_at = time.monotonic()
        self._take_jobs()
        if self._frames:
            self._look_up()

    def _take_jobs(self) -> None:
        while self._jobs:
            document, frames = self._jobs.popleft()
            if document != self._document:
                self._document, self._frames, self._places = document, [], Places(self._site)
                self._samples.clear()
                self._cuts.clear()
            self._frames += frames

    def _look_up(self) -> None:
        """If the page is too busy to answer, its frames wait for the next piece."""
        if document := self._document:
            with suppress(BrowserError, TimeoutError, msgspec.ValidationError):
                self._cut(document)
                for event in self._events(document, self._frames):
                    self._on_event(event)
                self._frames = []

    def _cut(self, document: Document) -> None:
        # A cut that was asked for in a very long frame is answered late, and holds that frame.
        if not self._cuts or self._cuts[-1].done():
            self._cuts.append(document.ask({"type": "profile"}))
        while self._cuts:
            self._cuts[0].exception(ANSWER_SECONDS)  # which waits
            cut = msgspec.convert(self._cuts.popleft().result(), _Cut)
            for piece in list(self._pieces):
                if piece.get("title") == cut.title:
                    self._samples.append(read_samples(piece["profile"], cut.time))

    def _events(self, document: Document, frames: list[LongFrame]) -> Iterator[TapeEvent]:
        samples = [sample for piece in self._samples for sample in piece]
        if not frames or not samples:
            return
        spans = [
            range(*(bisect(samples, t, key=attrgetter("time")) for t in (each.start, each.stop)))
            for each in frames
        ]
        inside = {index for span in spans for index in span}
        others = [sample for index, sample in enumerate(samples) if index not in inside]
        span_of_others = max(sum(sample.ms for sample in others), INTERVAL)
        usual = self._blame(document, others).ms
        shares = {culprit: ms / span_of_others for culprit, ms in usual.items()}
        for frame, span in zip(frames, spans, strict=True):
            during = samples[span.start : span.stop]
            during = absorb_interruptions(during, _rare(self._blame(document, during), shares))
            yield from _causes(frame, during, self._blame(document, during), shares)

    def _blame(self, document: Document, samples: list[Sample]) -> Blame:
        @cache
        def find(call: Call) -> Place:
            position = self._own_loops.original(call.url, call.line, call.column)
            return self._places.find(document, *position, call.function)

        return Blame(samples, find)


def _rare(blame: Blame, shares: dict[Culprit, float]) -> set[Stack]:
    """Those in the game's own functions, but for ones that a busy machine may stop on any frame."""
    return {
        stack
        for stack, culprit in blame.culprits.items()
        if culprit.place and not culprit.place.library and shares.get(culprit, 0) < RARE_SHARE
    }


def _causes(
    frame: LongFrame, samples: list[Sample], blame: Blame, shares: dict[Culprit, float]
) -> Iterator[TapeEvent]:
    """`shares` is how much of an ordinary frame each culprit takes: that is not the cause."""
    excess = frame.stop - frame.start - frame.usual
    waited = sum(min(sample.kept_waiting, sample.time - frame.start) for sample in samples)
    least = max(LEAST_SHARE * (excess - waited), LEAST_MS)
    extra = {each: ms - shares.get(each, 0.0) * frame.usual for each, ms in blame.ms.items()}
    if waited >= LEAST_SHARE * excess:
        extra[Culprit("machine", None)] = waited
    for culprit, ms in sorted(extra.items(), key=lambda item: -item[1]):
        if ms >= least:
            data = {"kind": culprit.kind, "ms": round(ms, 1), "approximate": False}
            yield TapeEvent(frame.frame, "cause", "", data | blame.describe(culprit))
