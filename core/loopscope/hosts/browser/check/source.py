"""The page's source, as its author wrote it."""

import re
import threading
from collections.abc import Iterable
from urllib.parse import quote

from loopscope.check.runs import Place
from loopscope.hosts.browser.check.coverage import seldom_run
from loopscope.hosts.browser.check.log import Frame
from loopscope.hosts.browser.devtools import Params
from loopscope.hosts.browser.page import Document
from loopscope.hosts.browser.places import Places
from loopscope.hosts.browser.site import ORIGIN, Site

# A script past either limit is a library or a bundle, whatever it is called.
LONGEST_LINE = 400
MOST_LINES = 4000


class Source:
    """Frames are looked up with `learn` while their document is open, and then remembered."""

    def __init__(self, site: Site) -> None:
        self.files: dict[str, list[str]] = {}
        """The lines of each file of the game's own."""
        self.seldom: set[tuple[str, int]] = set()
        """The files and numbers of lines that are known to be no part of the game's loop."""
        self._texts: dict[str, str] = {}
        self._site = site
        self._places = Places(site)
        self._known: dict[Frame, Place | None] = {}
        self._seen: set[str] = set()
        self._lock = threading.Lock()

    def learn(self, document: Document, frames: Iterable[Frame]) -> None:
        with self._lock:
            for frame in frames:
                if frame not in self._known:
                    self._known[frame] = self._find(document, frame)

    def learn_counts(self, coverage: Iterable[Params]) -> None:
        seldom: set[tuple[str, int]] = set()
        for script in coverage:
            if place := self._known.get((script["url"], 0, 0)):
                # In HTML, though not in a script's own file, a line ending is one character.
                text = self._texts[place.file]
                lines = seldom_run(text, script) or seldom_run(text.replace("\r\n", "\n"), script)
                seldom |= {(place.file, line) for line in lines}
        with self._lock:
            self.seldom = self.seldom & seldom if self.seldom else seldom

    def own(self, frames: Iterable[Frame]) -> list[Place]:
        """The places, among these, that are in the game's own readable code."""
        return [place for frame in frames if (place := self._known.get(frame))]

    def place(self, file: str, line: int) -> Place:
        lines = self.files[file]
        text = lines[line - 1].strip() if line <= len(lines) else ""
        return Place(file, line, text, str(self._site.file(f"{ORIGIN}/{quote(file)}") or ""))

    def _find(self, document: Document, frame: Frame) -> Place | None:
        found = self._places.find(document, *frame)
        if found.library:
            return None
        if found.file not in self._seen:
            self._seen.add(found.file)
            # Only these end a line in JavaScript; `splitlines` knows of more.
            text = self._places.text(document, *frame)
            if len(lines := re.split(r"\r\n|\r|\n", text)) <= MOST_LINES:
                self.files[found.file], self._texts[found.file] = lines, text
        if found.file not in self.files:
            return None
        place = self.place(found.file, found.line)
        return place if len(place.text) <= LONGEST_LINE else None
