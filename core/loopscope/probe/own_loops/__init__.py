"""Brings the sliders to a game's own loop, by rewriting it as its source is loaded."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from types import CodeType

from ..observer import Observer
from ..places import own_file
from ..watch.loading import intercept, real_compile
from .hooks import HOOKS, add_hooks
from .loops import OwnLoops

MAY_HAVE_A_LOOP = re.compile(r"\bwhile\b|(update|step)\w*\(")


def install(observer: Observer, note_columns: Callable[[dict[str, float]], None]) -> OwnLoops:
    loops = OwnLoops(observer, note_columns)
    vars(builtins)[HOOKS] = loops.sites
    compiled: dict[str, tuple[str, CodeType]] = {}

    def has_loop(filename: str) -> bool:
        """A file with none is loaded as it always is."""
        with suppress(OSError, SyntaxError, ValueError):
            if filename not in compiled and not filename.startswith("<") and own_file(filename):
                text, known = decode_source(Path(filename).read_bytes()), len(loops.sites)
                if MAY_HAVE_A_LOOP.search(text):
                    code = with_hooks(text, filename)
                    compiled.update({filename: (text, code)} if len(loops.sites) > known else {})
        return filename in compiled

    def with_hooks(text: str, filename: str) -> CodeType:
        if filename in compiled and compiled[filename][0] == text:
            return compiled[filename][1]
        tree = ast.parse(text, filename)
        add_hooks(tree, lambda facts: loops.add(filename, facts))
        code: CodeType = real_compile(tree, filename, "exec", dont_inherit=True)
        return code

    intercept(has_loop, with_hooks)
    return loops
