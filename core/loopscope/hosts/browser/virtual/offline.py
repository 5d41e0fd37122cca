"""Which requests may leave a run: those that only load the game."""

from collections import Counter
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from loopscope.hosts.browser.browser import is_read
from loopscope.hosts.browser.devtools import Params
from loopscope.hosts.runs import HeldBack
from loopscope.hosts.target import safe_to_show

LOADED_KINDS = ("Document", "Script", "Stylesheet", "Font", "Media")
NOT_FILES = ("", ".php", ".asp", ".aspx", ".jsp", ".cgi")
LONGEST_TARGET = 200


class Offline:
    def __init__(self, url: str) -> None:
        self.has_begun = False
        """Until the first frame, the page may read whatever it asks for."""
        self._host = urlsplit(url).netloc
        self._refused: Counter[str] = Counter()

    def allows(self, paused: Params) -> bool:
        method, url = paused["request"]["method"], paused["request"]["url"]
        loads = not self.has_begun or paused["resourceType"] in LOADED_KINDS or self._is_asset(url)
        if is_read(paused) and loads:
            return True
        self.refuse(f"{method} {url}")
        return False

    def refuse(self, target: str) -> None:
        self._refused[safe_to_show(target)[:LONGEST_TARGET]] += 1

    def held_back(self) -> list[HeldBack]:
        return [HeldBack("request", target, count) for target, count in self._refused.items()]

    def _is_asset(self, url: str) -> bool:
        """A level's pictures are files. `/score?points=9` and a tracker's pixel are messages."""
        parts = urlsplit(url)
        is_file = PurePosixPath(parts.path).suffix.lower() not in NOT_FILES
        return is_file and (parts.netloc == self._host or not parts.query)
