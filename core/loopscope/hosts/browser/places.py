"""Turns a place in a running script into the file, line and function that its author knows."""

import base64
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple
from urllib.parse import unquote, unquote_to_bytes, urljoin, urlsplit

from loopscope.hosts.browser.devtools import BrowserError
from loopscope.hosts.browser.page import Document
from loopscope.hosts.browser.site import ORIGIN, Site
from loopscope.hosts.browser.source_map import SourceMap

LARGEST_TEXT = 128 * 2**20  # of a script or a map
MOST_SCRIPTS = 200  # kept in memory
LONGEST_NAME = 200
_MAP_COMMENT = re.compile(rb"//[#@] ?sourceMappingURL=(\S+)")
LIBRARY = re.compile(
    r"(^|/)(node_modules|vendors?|bower_components|third[-_]?party|libraries|webpack|@vite)/"
    r"|(^|/)@react-refresh$"
    r"|(^|/)(phaser|pixi|matter|three|p5|kaplay|kaboom|babylon|jquery|howler|gsap|dat\.gui)"
    r"([-.@](min|module|core|esm|umd|cjs|dev|legacy|slim|sound|dom|[rv]?\d+))*\.m?js$",
    re.IGNORECASE,
)
Fetch = Callable[[str], bytes]
# What may stand between a function's name and the bracket at which the engine places it.
_AFTER_NAME = r"\s*(?:[=:]\s*(?:async\s*)?(?:function\s*\*?\s*)?)?$"
_NAME_REACH = 200


class Place(NamedTuple):
    function: str
    file: str
    """Relative to the game's folder, or to the root of its server."""
    line: int
    """Counted from 1."""
    library: bool
    """Whether it is other people's code."""


class _Script(NamedTuple):
    lines: list[bytes]
    map: SourceMap
    map_url: str


class Places:
    """Fetches scripts and their maps when first asked, so not for use on the reading thread."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._scripts: dict[tuple[Document, str], _Script | None] = {}

    def find(
        self, document: Document, url: str, line: int, column: int, function: str = ""
    ) -> Place:
        """`line` and `column` count from 0, as in the DevTools protocol; an Error's stack counts
        from 1. A minified `function` gets its name back if the place is its declaration."""
        script = self._script(document, url)
        origin = script.map.origin(line, column) if script else None
        library = False
        if script and origin:
            function = _name_as_written(script, line, column, function)
            url, line, library = join(script.map_url, origin.source), origin.line, origin.library
        file = file_of(url, document.origin)
        library = library or bool(LIBRARY.search(file))
        return Place(
            _whole(function[:LONGEST_NAME]), _whole(file[-LONGEST_NAME:]), line + 1, library
        )

    def _script(self, document: Document, url: str) -> _Script | None:
        if (document, url) not in self._scripts:
            if len(self._scripts) >= MOST_SCRIPTS:
                del self._scripts[next(iter(self._scripts))]
            self._scripts[document, url] = None
            with suppress(BrowserError, OSError, ValueError):  # then the place stays as it is
                read = partial(fetch, self._site, document)
                text = read(url)
                if found := map_of(url, text, read):
                    self._scripts[document, url] = _Script(text.splitlines(), *found)
        return self._scripts[document, url]


def map_of(url: str, script: bytes, read: Fetch) -> tuple[SourceMap, str] | None:
    """A script's source map, and the URL that its sources are relative to."""
    if comments := _MAP_COMMENT.findall(script):
        with suppress(BrowserError, OSError, ValueError):
            named = urljoin(url, comments[-1].decode())
            return SourceMap(read(named)), url if named.startswith("data:") else named
    return None


def fetch(site: Site, document: Document, url: str) -> bytes:
    """The page chose this URL, so it gets nothing that the page could not have asked for."""
    if url.startswith("data:"):
        kind, _, data = url.partition(",")
        return base64.b64decode(data) if kind.endswith(";base64") else unquote_to_bytes(data)
    if url.startswith(f"{ORIGIN}/"):
        path = site.file(url)
        return path.read_bytes() if path and path.stat().st_size <= LARGEST_TEXT else b""
    return _download(document, url) if url.startswith(("http://", "https://")) else b""


def _whole(text: str) -> str:
    """Without the half characters that JavaScript allows, and that no file can hold."""
    return text.encode(errors="replace").decode()


def file_of(url: str, origin: str) -> str:
    """With no query, which may hold a secret, and no host if it is the game's own."""
    try:
        parts = urlsplit(url)
        own = parts.netloc == urlsplit(origin).netloc
    except ValueError:
        return "script"
    if parts.scheme in ("data", "blob"):
        return f"{parts.scheme} script"
    path = posixpath.normpath("/" + unquote(parts.path).lstrip("/"))
    if parts.scheme in ("http", "https") and not own:
        return f"{parts.hostname}{path}"
    return path.lstrip("/") or "index.html"


def _download(document: Document, url: str) -> bytes:
    call, session = document.devtools.call, document.session
    options = {"disableCache": False, "includeCredentials": True}
    resource = call(
        "Network.loadNetworkResource", session, frameId=document.frame_id, url=url, options=options
    )["resource"]
    if "stream" not in resource:
        return b""
    text, piece = bytearray(), {"eof": False}
    while not piece["eof"] and len(text) <= LARGEST_TEXT:
        piece = answer = call("IO.read", session, handle=resource["stream"], size=2**22)
        data = answer["data"]
        text += base64.b64decode(data) if answer.get("base64Encoded") else data.encode()
    call("IO.close", session, handle=resource["stream"])
    return bytes(text)


def join(map_url: str, source: str) -> str:
    try:
        return urljoin(map_url, source)
    except ValueError:
        return source


def _name_as_written(script: _Script, line: int, column: int, function: str) -> str:
    if not function or line >= len(script.lines):
        return function
    units = script.lines[line].decode(errors="replace").encode("utf-16-le")  # as columns count
    start = max(column - _NAME_REACH, 0)
    before = units[2 * start : 2 * column].decode("utf-16-le", errors="replace")
    last_part = re.escape(function.rpartition(".")[2])
    if found := re.search(rf"(?<![\w$]){last_part}{_AFTER_NAME}", before):
        at = column - len(found[0])
        if (origin := script.map.origin(line, at)) and origin.column_in_bundle == at:
            return origin.name or found[0][: len(function.rpartition(".")[2])]
    return function
