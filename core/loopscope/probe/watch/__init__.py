"""Watches the statements of a Python game, from inside its process. It judges nothing."""

from __future__ import annotations

import ast
import builtins
import marshal
import os
import sys
from array import array
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import CodeType
from typing import Any

from ...source.model import Code, Place
from ...source.python.reading import describe
from ...source.python.scopes import scopes
from ...source.python.watching import instrument, terms
from ...source.python.writes import writes
from .loading import intercept, real_compile
from .recorder import Recorder


class Watcher:
    def __init__(
        self,
        owns: Callable[[str], bool],
        locate: Callable[[str], Place],
        held: Collection[str],
        described: Collection[str],
        cache: Path,
    ) -> None:
        """`described` names the files whose model the check has already.

        Rewritten files are kept in `cache` for the other runs of the check.
        """
        self._cache = cache
        self._owns, self._locate, self._held, self._described = owns, locate, held, described
        self._recorder = Recorder()
        self._code: dict[str, Code] = {}
        self.end_frame = self._recorder.end_frame

    def install(self) -> None:
        vars(builtins).update(self._recorder.builtins())
        intercept(self._owns, self._compiled)

    def report(self, times: Sequence[float]) -> tuple[dict[str, Any], array[float]]:
        """Facts for JSON, and the rows of the followers that they list, end to end."""
        rows, followers, first_ran = array("d"), [], {}
        for site in self._recorder.sites:
            for owner, follower in enumerate(site.followers):
                if follower.rows:
                    role = "odds" if site.form == "odds" else follower.role
                    followers.append((site.id, owner, [*follower.parts], role, len(follower.rows)))
                    rows.extend(follower.rows)
            has_moved = any(follower.has_changed for follower in site.followers)
            if site.first_ran is not None and (has_moved or not site.is_uncertain):
                first_ran[site.id] = site.first_ran
        buttons = [
            {"time": times[frame], "x": x, "y": y}
            for (x, y), frame in self._recorder.buttons.items()
            if frame < len(times)
        ]
        return {
            "followers": followers,
            "first_ran": first_ran,
            "uncertain": [site.id for site in self._recorder.sites if site.is_uncertain],
            "buttons": buttons,
            "code": self._code,
        }, rows

    def _compiled(self, text: str, filename: str) -> CodeType:
        file, first_site = self._locate(filename), len(self._recorder.sites)
        held = sorted(each for each in self._held if each.startswith(f"{file.file}:"))
        saved = (
            self._cache
            / sha256(ascii((text, file, first_site, held, sys.version)).encode()).hexdigest()
        )
        if file.file in self._described and saved.exists():
            sites, code = marshal.loads(saved.read_bytes())
        else:
            sites, code = self._rewritten(text, filename, file, first_site)
            draft = saved.with_suffix(f".{os.getpid()}")  # other runs may be reading it
            with suppress(OSError):
                draft.write_bytes(marshal.dumps((sites, code)))
                draft.replace(saved)
        for site in sites:
            self._recorder.add(*site)
        return _renamed(code, filename)

    def _rewritten(
        self, text: str, filename: str, file: Place, first_site: int
    ) -> tuple[list[Any], CodeType]:
        tree = real_compile(text, filename, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, ast.Module)
        found = [(scope, list(writes(scope))) for scope in scopes(tree, file.file)]
        if file.file not in self._described:
            self._code[file.file] = describe(found, text.split("\n"), file)
        sites = [
            (write.id, write.form, write.may_be_the_games_own, terms(scope, write))
            for scope, its_writes in found
            for write in its_writes
        ]
        numbers = {site[0]: number for number, site in enumerate(sites, first_site)}
        watched = instrument(tree, found, numbers, self._held)
        return sites, real_compile(watched, filename, "exec", dont_inherit=True)


def _renamed(code: CodeType, filename: str) -> CodeType:
    """Each run has its own copy of the file."""
    inner = (
        _renamed(each, filename) if type(each) is CodeType else each for each in code.co_consts
    )
    return code.replace(co_filename=filename, co_consts=tuple(inner))
