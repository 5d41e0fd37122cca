"""The game's own scripts: patches and watches each as it is served, and remembers what is in it."""

import re
import threading
from codecs import BOM_UTF8
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.interception import Served
from loopscope.hosts.browser.places import LIBRARY, file_of, map_of
from loopscope.hosts.browser.site import Site
from loopscope.hosts.browser.virtual.authors import Bundle, File, Folder, Text
from loopscope.hosts.browser.virtual.patching import patched
from loopscope.hosts.browser.virtual.reports import Frame
from loopscope.source.javascript.flows import linked
from loopscope.source.javascript.reading import IGNORED, Spot, Watched, watch
from loopscope.source.javascript.syntax import apply, parse
from loopscope.source.model import ENGINE, LOOK, Code, Flow, Form, Statement

Patch = Mapping[str, bytes]

# With no source map, a script past these limits is mostly libraries, whatever it is called.
MOST_LINES = 12_000
LARGEST_MINIFIED = 100_000  # bytes
MINIFIED_LINE = 300  # bytes, on average
CAMERA = "camera"  # what virtual/engines/phaser.js books
FADE = "fade"  # what virtual/watch/fades.js books
# A licence banner, a UMD header, or the credit of stats.js and of three.js's add-ons.
_PUBLISHED = re.compile(rb"\A\s*/\*!|\bdefine\.amd\b|\A.{0,300}\bmrdoob\b", re.DOTALL)
_IMPORT = re.compile(rb"""\bimport\b|\bfrom\s*["']""")
_HASH_POLICY = re.compile(rb"'sha(256|384|512)-")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Script(NamedTuple):
    author: File | Bundle
    watched: Watched
    served: Text


class Sources:
    """Any thread may call it."""

    def __init__(self, site: Site, source: Path | None) -> None:
        self._site, self._folder = site, Folder(site, source)
        self._lock = threading.RLock()
        self._numbers: dict[str, int] = {}
        self._hosts = {urlsplit(site.url).hostname, *_LOOPBACK}
        self._read: dict[object, _Script | None] = {}
        self._versions: dict[frozenset[tuple[str, bytes]], Version] = {}
        self._unwatched: dict[str, str] = {}

    def number(self, statement: str) -> int:
        """What the page calls a statement."""
        with self._lock:
            return self._numbers.setdefault(statement, len(self._numbers))

    def notes(self) -> list[str]:
        """On the scripts that may hold the game's own code, and could not be watched."""
        with self._lock:
            return [
                f"{name} was not watched: {why}." for name, why in sorted(self._unwatched.items())
            ]

    def statements(self) -> list[str]:
        """By their numbers."""
        with self._lock:
            return list(self._numbers)

    def version(self, patch: Patch) -> "Version":
        with self._lock:
            return self._versions.setdefault(frozenset(patch.items()), Version())

    def serve(self, served: Served, patch: Patch) -> bytes:
        """Patched and watched."""
        script = self._loaded(served, patch)
        return _without_hashes(script.served.body if script else served.body, served)

    def serve_unwatched(self, served: Served, patch: Patch) -> bytes:
        script = self._loaded(served, patch)
        return _without_hashes(script.author.body if script else served.body, served)

    def _loaded(self, served: Served, patch: Patch) -> _Script | None:
        with self._lock:
            if served.is_html:
                self._hosts.add(urlsplit(served.url).hostname)
            key = served.url.partition("?")[0], hash(served.body), frozenset(patch.items())
            if key not in self._read:
                self._read[key] = self._script(served, patch)
            if script := self._read[key]:
                self.version(patch).scripts[served.url] = script
            return script

    def _script(self, served: Served, patch: Patch) -> _Script | None:
        name = file_of(served.url, self._site.url)
        is_foreign = urlsplit(served.url).hostname not in self._hosts
        if is_foreign or LIBRARY.search(name) or not (author := self._author(served, patch)):
            return None
        try:
            programs = parse(author.body, "page.html" if served.is_html else "script.js")
            watched = watch(programs, name, author, self.number)
            body = apply(author.body, watched.edits)
        except (ValueError, RecursionError) as error:
            self._unwatched[name] = f"it could not be read: {error}"
            return None
        return _Script(author, watched, Text(body))

    def _author(self, served: Served, patch: Patch) -> File | Bundle | None:
        url, body = served.url, served.body
        place = self._folder.place(url)
        if found := None if served.is_html else map_of(url, body, served.fetch):
            source_map, files = found[0], self._folder.sources(*found, served.fetch)
            if changed := {n: file for n, file in files.items() if file.place.path in patch}:
                texts = {
                    n: (_as_built(file), patch[file.place.path]) for n, file in changed.items()
                }
                body, source_map = patched(body, source_map, texts)
                files |= {n: File(texts[n][1], file.place) for n, file in changed.items()}
            return Bundle(body, source_map, files) if files else None
        if place.path in patch:
            body = _patched(body, Path(place.path).read_bytes(), patch[place.path], place.file)
        if reason := _why_not_watched(body, place.file, served.is_html):
            self._unwatched[place.file] = reason
            return None
        return File(body, place)


class Version:
    """What runs with one patch have loaded and seen."""

    def __init__(self) -> None:
        self.scripts: dict[str, _Script] = {}
        self.moved: set[str] = set()
        """The statements that have changed something."""
        self.feeding_back: set[str] = set()
        self._booked: dict[str, Statement] = {}

    def uncertain(self) -> set[str]:
        scripts = list(self.scripts.values())
        return {each for script in scripts for each in script.watched.uncertain} - self.moved

    def code(self) -> list[Code]:
        uncertain, scripts = self.uncertain(), list(self.scripts.values())
        files = []
        for script in {id(each): each for each in scripts}.values():
            code = script.watched.code
            statements = [
                each._replace(form="update") if self._feeds_back(each) else each
                for each in code.statements
                if each.id not in uncertain
            ]
            files.append(Code([], code.flows, code.keys))
            for place in dict.fromkeys(each.place for each in script.author.files):
                own = [each for each in statements if each.place.file == place.file]
                files.append(Code(own, [], [], place))
        booked = list(self._booked.values())
        flows = linked(flow for code in files for flow in code.flows)
        flows += [Flow(each.writes, LOOK if each.name == FADE else ENGINE) for each in booked]
        return [*files, Code(booked, flows, [])]

    def book(self, name: str, frames: Iterable[Frame]) -> str | None:
        """The id of a statement that stands for an engine, at the game's line among these."""
        if not (spot := self.spot(frames)):
            return None
        key, ignored = f"{spot.id}:{name}", bool(IGNORED.search(spot.place.source))
        form: Form = "scale" if name == CAMERA else "call"
        self._booked[key] = Statement(key, spot.place, form, name, (key,), (), (), ignored)
        return key

    def spot(self, frames: Iterable[Frame]) -> Spot | None:
        """The first of these frames that is in the game's own code."""
        for url, line, column in frames:
            script = self.scripts.get(url.partition("#")[0])
            if script and (spot := script.author.spot(_offset_as_read(script, line, column))):
                return spot
        return None

    def _feeds_back(self, statement: Statement) -> bool:
        return statement.form == "set" and statement.id in self.feeding_back


def _why_not_watched(body: bytes, name: str, is_html: bool) -> str:
    """For a file with no source map."""
    lines = body.count(b"\n") + 1
    if is_html:
        return "its Content-Security-Policy allows no change" * bool(_HASH_POLICY.search(body))
    if b"webpack-internal:" in body or b"sourceURL=webpack:" in body:
        return 'webpack has put its code in strings; set `devtool: "source-map"`'
    if _PUBLISHED.search(body) or name.endswith(".min.js") or lines > MOST_LINES:
        return "it looks like a library, or a bundle with no source map"
    is_minified = len(body) > max(lines * MINIFIED_LINE, LARGEST_MINIFIED)
    return "it is minified, and has no source map" * is_minified


def _offset_as_read(script: _Script, line: int, column: int) -> int:
    """Takes our own edits out of a place in the script that ran."""
    offset = int(script.served.offset(line, column))
    for start, end, text in script.watched.edits:
        if start >= offset:
            break
        offset = max(offset - len(text.encode()) + end - start, start)
    return min(offset, len(script.author.body))


def _as_built(file: File) -> bytes:
    """The user's file. In the map of a plain module, Vite has it with its imports rewritten."""

    def code(body: bytes) -> list[bytes]:
        lines = body.removeprefix(BOM_UTF8).splitlines()
        return [each.strip() for each in lines if each.strip() and not _IMPORT.search(each)]

    on_disk = Path(file.place.path).read_bytes()
    if code(on_disk) != code(file.body):
        raise LoopscopeError(
            f"{file.place.file} has changed since the game was built: build it again"
        )
    return on_disk


def _patched(served: bytes, old: bytes, new: bytes, name: str) -> bytes:
    """A server may have added to a page, such as a script that reloads it."""
    if served == old:
        return new
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    for kind, start, end, new_start, new_end in SequenceMatcher(
        None, old_lines, new_lines
    ).get_opcodes():
        if kind != "equal":
            # With the line before it, an insertion has a place too.
            before = old_lines[max(start - 1, 0) : start]
            lines = b"".join(before + old_lines[start:end])
            if served.count(lines) != 1:
                raise LoopscopeError(f"{name} is not served as it is on disk: check --source")
            served = served.replace(lines, b"".join(before + new_lines[new_start:new_end]))
    return served


def _without_hashes(body: bytes, served: Served) -> bytes:
    """A script that we have changed no longer matches the hash that its page has for it."""
    return body.replace(b" integrity=", b" data-hash=") if served.is_html else body
