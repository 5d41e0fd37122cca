"""The game that the user names, to run or to check, as they typed it."""

import re
from pathlib import Path
from typing import Self

from msgspec import Struct

from loopscope import Device, LoopscopeError
from loopscope.hosts.target import (
    PAGE_SUFFIXES,
    CommandTarget,
    FileTarget,
    Target,
    parse_target,
    project_python,
)

SCRIPT_SUFFIXES = (".py", ".pyw")
_RATE = re.compile(r"(\d+(?:\.\d+)?)(?:hz)?", re.IGNORECASE)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def is_game(path: Path) -> bool:
    """Whether a file or a folder that was dropped is one to run, and not one to open."""
    return path.is_dir() or path.suffix.lower() in (*SCRIPT_SUFFIXES, *PAGE_SUFFIXES)


class MyGame(Struct, frozen=True):
    text: str
    """A script, a command, a URL, an .html file or a folder."""
    python: str = ""
    """What runs a script, if not the project's own."""
    folder: str = ""
    """Where a command runs, if not in the current folder."""
    press: str = ""
    """The keys for a check, as in "space@1 right@0.5-2". With none it presses the usual ones."""
    seconds: float = 10.0
    """How long a check plays."""
    devices: str = ""
    """Rates and names, as in "144 weak-phone". With none a check takes the usual ones."""
    input: str = ""
    """A tape whose keys and mouse a check plays."""

    @classmethod
    def of(cls, target: Target) -> Self:
        folder = target.folder or Path.cwd() if isinstance(target, CommandTarget) else ""
        return cls(str(target), folder=str(folder))

    @property
    def script(self) -> Path | None:
        """The script that the text begins with, which needs a Python."""
        target = self._parsed()
        first = target.words[0] if isinstance(target, CommandTarget) else ""
        is_script = first.lower().endswith(SCRIPT_SUFFIXES)
        return Path(self.folder, first).expanduser().absolute() if is_script else None

    @property
    def is_command(self) -> bool:
        return isinstance(self._parsed(), CommandTarget) and self.script is None

    @property
    def name(self) -> str:
        """Short, for a title."""
        match target := self._parsed():
            case CommandTarget(words):
                scripts = (word for word in words if word.lower().endswith(SCRIPT_SUFFIXES))
                module = words[words.index("-m") + 1 :][:1] if "-m" in words else ()
                return Path(next(scripts, module[0] if module else words[0])).name
            case FileTarget(page):
                return page.parent.name if page.name == "index.html" else page.name
        return str(target or self.text).partition("://")[2].rstrip("/") or self.text

    @property
    def keys(self) -> list[str]:
        return _words(self.press)

    @property
    def rates(self) -> list[float]:
        return [float(rate[1]) for word in _words(self.devices) if (rate := _RATE.fullmatch(word))]

    @property
    def named_devices(self) -> list[Device]:
        return [Device.named(word) for word in _words(self.devices) if not _RATE.fullmatch(word)]

    def target(self) -> Target:
        target = parse_target(self.text.strip())
        if not isinstance(target, CommandTarget):
            return target
        if script := self.script:
            if not script.is_file():
                raise LoopscopeError(f"{script}: there is no such file")
            python = self.python or str(project_python(script))
            return CommandTarget((python, script.name, *target.words[1:]), script.parent)
        if self.folder and not Path(self.folder).is_dir():
            raise LoopscopeError(f"{self.folder}: there is no such folder")
        return CommandTarget(target.words, Path(self.folder) if self.folder else None)

    def _parsed(self) -> Target | None:
        try:
            return parse_target(self.text.strip())
        except LoopscopeError:
            return None
