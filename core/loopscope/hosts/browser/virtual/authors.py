"""Leads from a place in a served script to the file and line that its author wrote."""

import os
import re
from bisect import bisect_left
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from loopscope.hosts.browser.devtools import BrowserError
from loopscope.hosts.browser.places import LIBRARY, Fetch, file_of, join
from loopscope.hosts.browser.site import Site
from loopscope.hosts.browser.source_map import Integers, SourceMap
from loopscope.source.javascript.reading import Spot
from loopscope.source.javascript.syntax import PAGE_ENDINGS
from loopscope.source.model import Place

LONGEST_LINE = 400  # of a longer one, only the start of the statement is shown
SOURCE_ENDINGS = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".coffee", *PAGE_ENDINGS)
_WORD = re.compile(rb"[A-Za-z_$][\w$]*")


class Text:
    """A file, whose places are bytes to the parser, and UTF-16 units to browsers and maps."""

    def __init__(self, body: bytes) -> None:
        self.body = body

    @cached_property
    def _starts(self) -> Integers:
        return np.append(0, np.flatnonzero(np.frombuffer(self.body, np.uint8) == ord("\n")) + 1)

    @cached_property
    def _units(self) -> Integers:
        """How many come before each byte."""
        data = np.frombuffer(self.body, np.uint8)
        is_first, is_pair = (data & 0xC0) != 0x80, data >= 0xF0
        units: Integers = np.append(0, np.cumsum(is_first.astype(np.int8) + is_pair))
        return units

    def position(self, offset: int) -> tuple[int, int]:
        """The line and the column, from 0."""
        line, column = self.positions(offset)
        return int(line), int(column)

    def positions(self, offsets: Any) -> tuple[Any, Any]:
        lines = np.searchsorted(self._starts, offsets, "right") - 1
        return lines, self._units[offsets] - self._units[self._starts[lines]]

    def offset(self, line: Any, column: Any) -> Any:
        """For one place, or for arrays of them."""
        start = self._starts[np.minimum(line, len(self._starts) - 1)]
        return np.searchsorted(self._units, self._units[start] + column, "right") - 1


class File(Text):
    """One that the author wrote."""

    def __init__(self, body: bytes, place: Place) -> None:
        super().__init__(body)
        self.place = place
        self.files = [self]

    def wrote_any(self, start: int, end: int) -> bool:
        return True

    def spot(self, offset: int) -> Spot | None:
        start, end = self.body.rfind(b"\n", 0, offset) + 1, self.body.find(b"\n", offset)
        end = len(self.body) if end < 0 else end
        shown = self.body[start:end]
        if len(shown) > LONGEST_LINE:
            shown = self.body[offset : offset + LONGEST_LINE // 4].partition(b";")[0]
        line = self.position(offset)[0] + 1
        place = self.place._replace(line=line, source=shown.decode(errors="replace").strip())
        word = _WORD.match(self.body, offset)
        return Spot(place, offset - start, word[0].decode() if word else "")


class Bundle(Text):
    """A script that was made from the author's files, and perhaps from libraries too."""

    def __init__(self, body: bytes, source_map: SourceMap, files: dict[int, File]) -> None:
        super().__init__(body)
        self._map, self._files = source_map, files
        self.files = list(files.values())
        own = source_map.segments[np.isin(source_map.segments[:, 2], list(files))]
        self._own: list[int] = self.offset(own[:, 0], own[:, 1]).tolist()

    def wrote_any(self, start: int, end: int) -> bool:
        index = bisect_left(self._own, start)
        return index < len(self._own) and self._own[index] < end

    def spot(self, offset: int) -> Spot | None:
        line, column = self.position(offset)
        origin = self._map.origin(line, column)
        if not origin or not (file := self._files.get(origin.source_index)):
            return None
        if not file.body:
            return Spot(file.place._replace(line=origin.line + 1), origin.column, origin.name)
        spot = file.spot(int(file.offset(origin.line, origin.column)))
        return spot if not spot or origin.column_in_bundle == column else spot._replace(word="")


class Folder:
    """Finds the user's own file behind a URL."""

    def __init__(self, site: Site, source: Path | None) -> None:
        self._site = site
        self._root = site.folder or (source.resolve() if source else None)

    def place(self, url: str, near: Path | None = None) -> Place:
        """`near` is where the file would be on disk, if a source map says so."""
        name = file_of(url, self._site.url)
        path = next((each for each in self._candidates(url, name, near) if _is_source(each)), None)
        if not path:
            return Place(name, 0)
        homes = (home for home in (Path.cwd(), self._root) if home and path.is_relative_to(home))
        home = next(homes, None)
        shown = path.relative_to(home) if home else Path(os.path.relpath(path, self._root))
        return Place(shown.as_posix(), 0, "", str(path))

    def sources(self, source_map: SourceMap, base: str, fetch: Fetch) -> dict[int, File]:
        """The game's own files in a map, by their index in it."""
        files, map_file = {}, self._site.file(base)
        for index, source in enumerate(source_map.sources):
            if index in source_map.libraries or LIBRARY.search(source) or source.startswith("<"):
                continue
            url = join(base, source)
            place = self.place(url, map_file.parent / source if map_file else None)
            body = (source_map.texts[index] or "").encode(errors="replace")
            with suppress(BrowserError, OSError, ValueError):  # then its lines have no text
                body = body or (Path(place.path).read_bytes() if place.path else fetch(url))
            if not LIBRARY.search(place.file):
                files[index] = File(body, place)
        return files

    def _candidates(self, url: str, name: str, near: Path | None) -> list[Path]:
        if not self._root:
            return []
        names = PurePosixPath(name + "/index.html" * urlsplit(url).path[1:].endswith("/")).parts
        # A server may add a prefix to the folder, and serves `public` at its root.
        tails = [Path(*names[start:]) for start in range(len(names))]
        found = [near, self._site.file(url), *(self._root / each for each in tails)]
        with suppress(OSError, ValueError):
            return [each.resolve() for each in (*found, self._root / "public" / name) if each]
        return []


def _is_source(path: Path) -> bool:
    return path.suffix.lower() in SOURCE_ENDINGS and os.path.isfile(path)  # noqa: PTH113  any name
