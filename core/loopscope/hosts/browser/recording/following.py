"""Chooses the document that the tape follows, among a page's frames and through its reloads."""

from dataclasses import dataclass, field

from loopscope.formats.tape.lines import LoopLine
from loopscope.hosts.browser.page import Document
from loopscope.hosts.browser.recording.messages import CANVAS, ENGINE, About, Message

# A document is on trial for a while, since a loading bar has frames too. They are held meanwhile.
CANVAS_TRIAL_SECONDS = 0.5
OTHER_TRIAL_SECONDS = 10.0
LIVE_TRIAL_SECONDS = 2.0  # someone is waiting to see them
SILENT_SECONDS = 1.0  # after which a document gives way to one that is as likely to be the game
LARGER = 2  # a canvas must have this many times the area to take another's place
MOST_CANDIDATES = 50
MOST_MESSAGES = 200  # held for each, which is more than the longest trial


@dataclass
class _Candidate:
    since: float
    messages: list[Message] = field(default_factory=list)

    @property
    def about(self) -> About:
        return self.messages[-1].page


class Following:
    def __init__(self, live: bool) -> None:
        self.document: Document | None = None
        self.about: About | None = None
        self.heard = 0.0
        """When the followed document last sent anything."""
        self.draws_in_worker = False
        self._live = live
        self._began: float | None = None
        self._candidates: dict[Document, _Candidate] = {}
        self._departed: dict[Document, _Candidate] = {}

    @property
    def began(self) -> float | None:
        """When the first frames came that are on the tape, or that would be if it ended now."""
        best = self._best()
        return self._candidates[best].since if best and self._began is None else self._began

    @property
    def documents(self) -> list[Document]:
        """Those whose frames may yet go on the tape."""
        return [self.document] if self.document else list(self._candidates)

    def offer(self, document: Document, message: Message, now: float) -> list[Message]:
        """The messages that are now to be written, all from `self.document`."""
        about = message.page
        if document == self.document:
            self.about, self.heard = about, now
            return [message]
        if about.handed_over and not about.drew and about.rank < ENGINE:
            self.draws_in_worker = True  # its callbacks say nothing of what is drawn
            return []
        candidate = self._candidates.get(document)
        if candidate is None and len(self._candidates) >= MOST_CANDIDATES:
            del self._candidates[min(self._candidates, key=self._claim)]
        if candidate is None or candidate.about.rank < about.rank:
            candidate = self._candidates[document] = _Candidate(now)
        _hold(candidate.messages, message)
        tried = now - candidate.since >= self._trial(about)
        if tried and document == self._best() and self._gives_way(about, now):
            return self._follow(document, now)
        return []

    def forget(self, document: Document, now: float) -> list[Message]:
        """A document has gone. If it was the likeliest game, its frames are now to be written."""
        if document != self.document:
            likeliest = self.document is None and document == self._best()
            if likeliest and self._candidates[document].about.rank >= CANVAS:
                return self._follow(document, now)
            if likeliest:
                self._departed = {document: self._candidates[document]}
            self._candidates.pop(document, None)
        return []

    def release(self) -> None:
        """Let go of the followed document, once it has gone. Every other starts its trial anew."""
        self.document = None
        self._candidates.clear()

    def settle(self, now: float) -> list[Message]:
        """At the end: if there is no tape yet, the best that there is."""
        self._candidates |= self._departed  # the user may have closed it during its trial
        best = self._best()
        return self._follow(best, now) if best and self._began is None else []

    def _trial(self, about: About) -> float:
        if about.rank >= CANVAS:
            return 0.0 if about.rank == ENGINE else CANVAS_TRIAL_SECONDS
        return LIVE_TRIAL_SECONDS if self._live else OTHER_TRIAL_SECONDS

    def _claim(self, document: Document) -> tuple[int, float]:
        about = self._candidates[document].about
        return about.rank, about.area

    def _best(self) -> Document | None:
        return max(self._candidates, key=self._claim, default=None)

    def _gives_way(self, other: About, now: float) -> bool:
        if self.document is None or self.about is None:
            return True
        if other.rank != self.about.rank:
            return other.rank > self.about.rank
        silent = now - self.heard > SILENT_SECONDS and other.area * LARGER >= self.about.area
        return silent or other.area > LARGER * self.about.area

    def _follow(self, document: Document, now: float) -> list[Message]:
        candidate = self._candidates.pop(document)
        # What it did while another was followed is over, and the tape has that time already.
        while self.document and len(candidate.messages) > 1:
            _drop_oldest(candidate.messages)
        self.document, self.about, self.heard = document, candidate.about, now
        self._began = self._began or candidate.since
        return candidate.messages


def _hold(messages: list[Message], message: Message) -> None:
    messages.append(message)
    if len(messages) > MOST_MESSAGES:
        _drop_oldest(messages)


def _drop_oldest(messages: list[Message]) -> None:
    """All but the loop that it names, which still holds."""
    loops = [line for line in messages.pop(0).lines if isinstance(line, LoopLine)]
    messages[0].lines[:0] = [LoopLine(line.policy, line.settings) for line in loops[-1:]]
