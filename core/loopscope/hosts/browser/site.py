"""Where a page is: on the web, or in a folder that we serve through the DevTools pipe."""

import base64
import mimetypes
import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from loopscope.errors import FileError, LoopscopeError
from loopscope.hosts.browser.devtools import Params
from loopscope.hosts.target import FileTarget, GameWords, Target, UrlTarget, parse_target

# Browsers trust any name under `localhost`, so the page has all that a secure one does.
HOST = "loopscope.localhost"
ORIGIN = f"http://{HOST}"
LARGEST_FILE = 72 * 2**20  # in base64, the most that fits the 100 MB which the browser reads
_RANGE = re.compile(r"bytes=(\d{1,15})-(\d{0,15})")
_TYPES = mimetypes.MimeTypes()  # Python's own table: the registry of Windows often has .js wrong
_MORE_TYPES = {".wasm": "application/wasm", ".cjs": "text/javascript", ".webp": "image/webp"}


@dataclass(frozen=True)
class Site:
    url: str
    folder: Path | None = None
    """What is served at ORIGIN, if anything."""

    @staticmethod
    def of(game: Target | GameWords) -> "Site":
        """From a URL, an HTML file, or a folder with an index.html."""
        target = parse_target(game)
        if isinstance(target, UrlTarget):
            return Site(target.url)
        if not isinstance(target, FileTarget):
            raise LoopscopeError(f"{target} is not a URL, an .html file or a folder")
        site = Site(
            f"{ORIGIN}/{quote(os.fsencode(target.page.name))}", target.page.parent.resolve()
        )
        if site.file(site.url) is None:
            raise FileError(f"{target}: a page may not be hidden, or a link out of its folder")
        return site

    def file(self, url: str) -> Path | None:
        """The file that a URL stands for, if the page may read it.

        That is none outside the folder, even by a link, and none that is hidden, such as `.env`.
        """
        if self.folder is None or not url.startswith(f"{ORIGIN}/"):
            return None
        names = [unquote(name) for name in urlsplit(url).path.split("/") if name]
        if any(name.startswith(".") or re.search(r"[/\\:\0]", name) for name in names):
            return None
        try:
            path = self.folder.joinpath(*names)
            path = (path / "index.html" if path.is_dir() else path).resolve()
            return path if path.is_relative_to(self.folder) and path.is_file() else None
        except (OSError, RuntimeError):  # too long a name, or links in a circle
            return None

    def answer(self, request: Params) -> Params:
        """The parameters of `Fetch.fulfillRequest` for a request to ORIGIN."""
        path = self.file(request["url"])
        if path is None:
            return response(404)
        asked = {name.lower(): value for name, value in request["headers"].items()}
        part = _RANGE.fullmatch(asked.get("range", ""))
        try:
            size = path.stat().st_size
            if part:
                return _part(path, size, int(part[1]), int(part[2] or size))
            if size > LARGEST_FILE:
                return response(413, phrase=f"over {LARGEST_FILE >> 20} MB: use a web server")
            return response(200, path.read_bytes(), _headers(path))
        except OSError:
            return response(403)


def _part(path: Path, size: int, first: int, last: int) -> Params:
    """Sound and video are read in parts, and cannot be sought in otherwise."""
    last = min(last, size - 1, first + LARGEST_FILE - 1)
    if first > last:
        return response(416)
    with path.open("rb") as file:
        file.seek(first)
        body = file.read(last - first + 1)
    return response(206, body, _headers(path) | {"Content-Range": f"bytes {first}-{last}/{size}"})


def _headers(path: Path) -> dict[str, str]:
    ending = path.suffix.lower()
    kind = _MORE_TYPES.get(ending) or _TYPES.types_map[True].get(ending, "application/octet-stream")
    # Some games animate by setting an image's `src` again and again.
    cache = "no-cache" if kind.startswith("image/") else "no-store"
    return {"Content-Type": kind, "Accept-Ranges": "bytes", "Cache-Control": cache}


def response(
    status: int, body: bytes = b"", headers: dict[str, str] | None = None, phrase: str = ""
) -> Params:
    headers = (headers or {}) | {"Content-Length": str(len(body))}
    return {
        "responseCode": status,
        "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
        "body": base64.b64encode(body).decode(),
    } | ({"responsePhrase": phrase} if phrase else {})
