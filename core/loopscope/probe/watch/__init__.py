"""Watches the statements of a Python game, from inside its process. It judges nothing."""

from __future__ import annotations

import ast
import builtins
from array import array
from collections.abc import Callable, Collection, Sequence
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
    ) -> None:
        """`described` names the files whose model the check has already."""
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
            has_moved = any(follower.rows for follower in site.followers)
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
        tree = real_compile(text, filename, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)
        assert isinstance(tree, ast.Module)
        file = self._locate(filename)
        found = [(scope, list(writes(scope))) for scope in scopes(tree, file.file)]
        if file.file not in self._described:
            self._code[file.file] = describe(found, text.split("\n"), file)
        sites = {
            write.id: self._recorder.add(write, terms(scope, write) if write.form == "odds" else ())
            for scope, its_writes in found
            for write in its_writes
        }
        watched = instrument(tree, found, sites, self._held)
        code: CodeType = real_compile(watched, filename, "exec", dont_inherit=True)
        return code
