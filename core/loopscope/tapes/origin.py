"""How a tape was made. Tapes are handed on, so nothing here names a user, a host or a path."""

import os
import platform
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any, Self

from msgspec import Struct

DATE_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
YEARS = range(1971, 3000)  # those that every system can turn into local time
WEB_PAGE = "web page"  # the game at a URL, until its title is known
SYSTEMS = {"Darwin": "macOS"}


class Origin(Struct, frozen=True, omit_defaults=True):
    date: str = ""
    """When the run began, in UTC, as 2027-01-05T19:21:27Z."""
    loopscope: str = ""
    machine: str = ""
    """The kind of machine, as "Linux, x86_64, 8 cores"."""
    game: str = ""
    commit: str = ""
    """The game's git commit, with "-dirty" after it if files had been changed since."""
    versions: dict[str, str] = {}
    """Of the engine and what it ran on, by name."""
    device: dict[str, Any] = {}
    scene: dict[str, Any] = {}
    """These two are as at the first frame. `setting` events hold their changes."""

    @classmethod
    def now(cls, **known: Any) -> Self:
        """For a run that begins now, on this machine."""
        system = SYSTEMS.get(platform.system(), platform.system())
        machine = f"{system}, {platform.machine()}, {os.cpu_count()} cores"
        date = datetime.now(UTC).strftime(DATE_FORMAT)
        return cls(date, our_version(), machine, **known)

    @property
    def stored(self) -> Self | None:
        """For a header, which leaves out an origin that says nothing."""
        return None if self == Origin() else self

    @property
    def began(self) -> datetime | None:
        with suppress(ValueError):
            if (date := datetime.fromisoformat(self.date)).year in YEARS:
                return date.astimezone(UTC)
        return None


@cache
def our_version() -> str:
    from importlib import metadata  # slow to import, and only recording needs it

    try:
        return metadata.version("loopscope")
    except metadata.PackageNotFoundError:  # a frozen game has the code and no metadata
        return ""
