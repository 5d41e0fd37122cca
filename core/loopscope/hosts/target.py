"""The GAME that a command or the window is given: a command to run, or a page to open."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlsplit

from loopscope.errors import LoopscopeError
from loopscope.probe.commands import split

PAGE_SUFFIXES = (".html", ".htm")
ENVIRONMENT_FOLDERS = (".venv", "venv", "env")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]+)://", re.IGNORECASE)
_LOCAL_SERVER = re.compile(r"(localhost|127\.0\.0\.1)(:\d+)(/.*)?")
_URL = re.compile(r"([a-z][a-z0-9+.-]+://)(?:[^/?#\s]*@)?([^?#\s]*)\S*", re.IGNORECASE)
_SECRET_NAME = re.compile(r"token|secret|pass|pwd|key|auth|cred|session|cookie|login", re.I)
# A long run of letters and digits together is a key, whatever it is called.
_SECRET_VALUE = re.compile(r"(?=[a-z_-]*\d)(?=[\d_-]*[a-z])[a-z\d_-]*[a-z\d]{20}[\w-]*", re.I)
HIDDEN = "…"


@dataclass(frozen=True)
class CommandTarget:
    words: tuple[str, ...]
    folder: Path | None = None
    """Where it runs, if not in the current folder."""

    def __str__(self) -> str:
        return subprocess.list2cmdline(self.words) if os.name == "nt" else shlex.join(self.words)


@dataclass(frozen=True)
class UrlTarget:
    url: str

    def __str__(self) -> str:
        return self.url


@dataclass(frozen=True)
class FileTarget:
    page: Path
    """An absolute path. For a folder, it is that of its index.html."""

    def __str__(self) -> str:
        return str(self.page)


Target = CommandTarget | UrlTarget | FileTarget
GameWords = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def safe_to_show(what: Target | str) -> str:
    """A game's command, URL or path, or any text that holds some, as others may see it.

    URLs lose their credentials, query and fragment, secret-looking arguments lose their values,
    and the home folder becomes `~`.
    """
    if isinstance(what, CommandTarget):
        words = [safe_to_show(word) for word in _without_secrets(what.words)]
        return " ".join(f'"{word}"' if " " in word else word for word in words)
    text = _URL.sub(lambda url: url[1] + _SECRET_VALUE.sub(HIDDEN, url[2]), str(what))
    home = Path.home()
    if home.name:  # a service's home may be the root
        for spelling in (home.as_uri().removeprefix("file://"), str(home), home.as_posix()):
            text = re.sub(rf"(?<![\w.-]){re.escape(spelling)}(?![\w-]|\.\w)", "~", text)
    return text


def _without_secrets(words: Sequence[str]) -> Iterator[str]:
    for before, word in pairwise(["", *words]):
        name, equals, _ = word.partition("=")
        follows_secret_option = before[:1] == "-" and "=" not in before and word[:1] != "-"
        if follows_secret_option and _SECRET_NAME.search(before):
            yield HIDDEN
        elif " " in word.strip():  # such as the script of `sh -c`
            yield " ".join(_without_secrets(word.split()))
        elif equals and _SECRET_NAME.search(name) and not _SCHEME.search(name):
            yield f"{name}={HIDDEN}"
        else:
            yield _SECRET_VALUE.sub(HIDDEN, word)


def parse_target(game: Target | GameWords) -> Target:
    """What the words after a command's options name. A single string is split as a shell would.

    Click drops the `--` before a command, so the words themselves have to decide.
    """
    if isinstance(game, CommandTarget | UrlTarget | FileTarget):
        return game
    words = _words(game)
    if not words or not words[0]:
        raise LoopscopeError("name the game: -- python game.py, a URL, an .html file or a folder")
    page = _page(words[0])
    if page and len(words) > 1:
        raise LoopscopeError(f"{words[0]} is a page, which takes no arguments such as {words[1]}")
    return page or CommandTarget(words)


def script_target(script: Path, python: Path | None = None) -> CommandTarget:
    """A Python script, run from its own folder as games expect."""
    script = script.absolute()
    return CommandTarget((str(python or project_python(script)), script.name), script.parent)


def project_python(script: Path) -> Path:
    """The Python of the nearest virtual environment above a script, or else the usual one."""
    inside = "Scripts/python.exe" if os.name == "nt" else "bin/python"
    for folder in script.absolute().parents:
        for name in ENVIRONMENT_FOLDERS:
            if (python := folder / name / inside).is_file():
                return python
    found = filter(None, map(shutil.which, ("python", "python3", "py")))
    # Until Python is installed from the Store, the `python` in WindowsApps only opens the Store.
    return Path(next((each for each in found if "WindowsApps" not in each), sys.executable))


def _words(game: GameWords) -> tuple[str, ...]:
    if not isinstance(game, str | os.PathLike):
        return tuple(os.fspath(word) for word in game)
    text = os.fspath(game)
    if not isinstance(game, str) or _SCHEME.match(text) or os.path.lexists(text):
        return (text,)
    try:
        return tuple(split(text))
    except ValueError as error:
        raise LoopscopeError(f"cannot read the command {text!r:.60}: {error}") from None


def _page(word: str) -> UrlTarget | FileTarget | None:
    if _LOCAL_SERVER.fullmatch(word):
        return UrlTarget(f"http://{word}")
    if scheme := _SCHEME.match(word):
        if scheme[1].lower() in ("http", "https"):
            return UrlTarget(word)
        if scheme[1].lower() != "file":
            raise LoopscopeError(f"a game's URL starts with http, https or file, not {scheme[1]}")
        from urllib.request import url2pathname  # it would add a twentieth to every start

        return _local_page(Path(url2pathname(urlsplit(word).path)))
    # A folder called `python` or `game` must not hide the program of that name.
    is_folder = os.path.isdir(word) and not shutil.which(word)  # noqa: PTH112  any word may come
    return _local_page(Path(word)) if is_folder or word.lower().endswith(PAGE_SUFFIXES) else None


def _local_page(path: Path) -> FileTarget:
    if path.is_dir():
        if not (path / "index.html").is_file():
            raise LoopscopeError(
                f"{path} has no index.html; for a Python game, write: -- python game.py"
            )
        path = path / "index.html"
    if not path.is_file():
        raise LoopscopeError(f"{path}: there is no such file")
    return FileTarget(path.absolute())
