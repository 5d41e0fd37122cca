"""Has the game's own source pass through a function on its way to being compiled."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import CodeType
from typing import Any

real_compile = compile
INTERRUPTED = 130


def intercept(owns: Callable[[str], bool], watched: Callable[[str, str], CodeType]) -> None:
    """`watched` compiles a file of the game's, given its text and its name."""

    def compile_source(source: Any, filename: Any, mode: str, *rest: Any, **named: Any) -> Any:
        flags = rest[0] if rest else named.get("flags", 0)
        is_module = (
            mode == "exec" and isinstance(source, (str, bytes)) and isinstance(filename, str)
        )
        if is_module and not flags & ast.PyCF_ONLY_AST and owns(filename):
            return watched(source if isinstance(source, str) else decode_source(source), filename)
        if len(rest) < 2:
            named["dont_inherit"] = True  # or it would inherit this file's future imports
        return real_compile(source, filename, mode, *rest, **named)

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        """A cached .pyc would go unwatched."""
        filename = loader.get_filename(name)
        if owns(filename):
            return watched(decode_source(loader.get_data(filename)), filename)
        return real_get_code(loader, name)

    def run_main(event: str, arguments: tuple[Any, ...]) -> None:
        """Python compiles its script where no function can be replaced, so we run it here."""
        if event not in ("cpython.run_file", "cpython.run_command"):
            return
        main = vars(sys.modules["__main__"])
        if event == "cpython.run_command":
            code = watched(arguments[0], "<string>")
        elif owns(filename := arguments[0]) and not filename.endswith(".pyc"):
            code = watched(decode_source(Path(filename).read_bytes()), filename)
            loader = SourceFileLoader("__main__", filename)
            main.update(__file__=filename, __cached__=None, __loader__=loader)
        else:
            return
        try:
            exec(code, main)
        except (Exception, KeyboardInterrupt) as error:
            _end_as_python_would(error)
        raise SystemExit

    real_get_code = SourceFileLoader.get_code
    type.__setattr__(SourceFileLoader, "get_code", get_code)
    vars(builtins)["compile"] = compile_source
    vars(run_main)["__cantrace__"] = True  # or the game could use no debugger or profiler
    sys.addaudithook(run_main)


def _end_as_python_would(error: BaseException) -> None:
    """With a traceback that begins in the game's own script."""
    trace = error.__traceback__.tb_next if error.__traceback__ else None
    sys.last_type, sys.last_value, sys.last_traceback = type(error), error, trace
    sys.excepthook(type(error), error.with_traceback(trace), trace)
    raise SystemExit(INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1) from None
