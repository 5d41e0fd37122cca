"""Starts no program but Python, and sees to it that each Python is guarded too.

Through the usual functions, a program that is held back seems to succeed, so that a game which
clears its terminal or opens a web page goes on. Any other way to start one raises an error.
"""

from __future__ import annotations

import os
import re
import sys
from _thread import _local
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..commands import is_python, split, without_isolation
from ..files import HAS_CHILD
from ..imports import ImportWatcher
from ..places import is_installed
from ..stand_in import stand_in
from .refusals import PROGRAM, Refusals

STARTUP = str(Path(__file__).parents[1] / "startup")
OUR_VARIABLES = ("PYTHONPATH", "LOOPSCOPE_CHECK")
NOTHING = [sys.executable, "-IS", "-c", ""]
SHELL_SYNTAX = re.compile(r"[;&|<>`$%\n(){}*?]")
QUOTED = re.compile(r"""'[^']*'|"[^"$`%]*\"""")
# These only ask the system about fonts, libraries and itself, or start a Python as this one was.
TRUSTED = ("pygame.sysfont", "ctypes.util", "platform", "uuid", "multiprocessing", "pyglet.lib")
C_FUNCTIONS = re.compile(r"_?w?(system|popen|exec[lv]p?e?)|posix_spawnp?|WinExec|ShellExecute\w*")
STARTS = ("os.system", "os.exec", "os.spawn", "os.posix_spawn", "os.startfile", "subprocess.Popen")
STARTS_BELOW = ("_winapi.CreateProcess", "_posixsubprocess.fork_exec", "pty.spawn")


class ProgramGuard:
    def __init__(self, folder: Path, refusals: Refusals) -> None:
        self._folder, self._refusals = folder, refusals
        self._thread = _local()

    def install(self) -> dict[str, Callable[..., None]]:
        """Returns its check for each audit event."""
        stand_ins: dict[str, Callable[..., Any]] = {
            **dict.fromkeys(("execv", "execve"), self._replace_self),
            **dict.fromkeys(("posix_spawn", "posix_spawnp"), self._spawn),
            "system": self._system,
            "startfile": lambda real, path, *_, **__: self._refusals.note(PROGRAM, [path]),
            "putenv": self._set_variable,
            "unsetenv": self._set_variable,
            "setsid": lambda real: None,  # what left our session could not be ended with it
        }
        for name in stand_ins.keys() & vars(os).keys():
            real = vars(os)[name]
            vars(os)[name] = stand_in(real, stand_ins[name], real)
        ImportWatcher({"subprocess": self._subprocess, "webbrowser": self._browser}).install()
        return {
            **{event: partial(self._audit_start, event) for event in (*STARTS, *STARTS_BELOW)},
            "os.kill": self._audit_signal,
            "os.killpg": self._audit_signal,
            "ctypes.dlsym": self._audit_c_function,
        }

    def _audit_start(self, event: str, *arguments: object) -> None:
        if not (getattr(self._thread, "is_allowed", False) or _is_trusted()):
            command = next((each for each in arguments if isinstance(each, (list, tuple))), None)
            raise self._refusals.error(PROGRAM, command or [next(filter(None, arguments), event)])

    def _audit_c_function(self, library: object, name: object) -> None:
        if C_FUNCTIONS.fullmatch(str(name)):
            raise self._refusals.error(PROGRAM, [name])

    def _audit_signal(self, pid: int, number: int) -> None:
        """A game may end an older instance of itself, which would be the user's real one."""
        if sys.platform == "win32":
            is_harmless = pid == os.getpid()
        else:
            is_harmless = number == 0 or (pid >= 0 and os.getsid(pid) == os.getsid(0))
        if not is_harmless:
            raise self._refusals.error(PROGRAM, ["kill", str(pid)])

    def _allowed(self, real: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        before, self._thread.is_allowed = getattr(self._thread, "is_allowed", False), True
        try:
            return real(*arguments, **options)
        finally:
            self._thread.is_allowed = before

    def _command(self, words: list[str]) -> list[str]:
        """What to run in place of a command."""
        if words and is_python(words[0]):
            (self._folder / HAS_CHILD).touch()
            return without_isolation(words)
        self._refusals.note(PROGRAM, words)
        return NOTHING

    def _environment(self, given: Mapping[Any, Any] | None) -> dict[str, str]:
        given = os.environ if given is None else given
        own = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
        kept = {name: value for name, value in os.environ.items() if name.startswith("SDL_")}
        ours = {name: self._value(name, own.get(name, "")) for name in OUR_VARIABLES}
        return {**kept, **own, **ours}

    def _value(self, name: str, value: str) -> str:
        if name == "PYTHONPATH":
            return os.pathsep.join(filter(None, (STARTUP, value)))
        return str(self._folder)

    def _set_variable(self, real: Any, name: Any, *value: Any) -> None:
        """multiprocessing starts its children with whatever is set."""
        if (text := os.fsdecode(name)) in OUR_VARIABLES:
            real, value = _real_putenv, (self._value(text, os.fsdecode(value[0]) if value else ""),)
        real(name, *value)

    def _subprocess(self, module: Any) -> None:
        real = module.Popen.__init__

        def start(process: Any, args: Any, *rest: Any, **options: Any) -> None:
            if not _is_trusted():
                words = _words(args, options.get("shell", False))
                args = self._command(
                    [os.fsdecode(options.get("executable") or words[0]), *words[1:]]
                )
                environment = self._environment(options.get("env"))
                options.update(shell=False, executable=None, env=environment, preexec_fn=None)
            self._allowed(real, process, args, *rest, **{**options, "start_new_session": False})

        module.Popen.__init__ = start

    def _browser(self, module: Any) -> None:
        def open_page(url: str, *_: object, **__: object) -> bool:
            self._refusals.note(PROGRAM, ["a web browser:", url])
            return True

        module.open = open_page

    def _system(self, real: Any, command: Any) -> int:
        import subprocess

        words = _words(command, is_for_shell=True)
        if is_python(words[0]):
            return subprocess.call(words)
        self._refusals.note(PROGRAM, words)
        return 0

    def _replace_self(self, real: Any, path: Any, args: Any, env: Any = None) -> None:
        """`os.spawnv` forks, and then does this. `execvp` tries it on each folder of PATH."""
        Path(os.fsdecode(path)).stat()
        words = self._command([os.fsdecode(each) for each in (path, *args[1:])])
        self._allowed(_real_execve, words[0], words, self._environment(env))

    def _spawn(self, real: Any, path: Any, args: Any, env: Any, **options: Any) -> Any:
        if getattr(self._thread, "is_allowed", False):
            return real(path, args, env, **options)
        words = self._command([os.fsdecode(each) for each in (path, *args[1:])])
        options["setsid"] = False
        return self._allowed(real, words[0], words, self._environment(env), **options)


_real_putenv, _real_execve = os.putenv, os.execve


def _words(command: Any, is_for_shell: bool) -> list[str]:
    """A command that needs a shell is given as that shell's, which is no Python."""
    if not isinstance(command, (str, bytes, os.PathLike)):
        return [os.fsdecode(word) for word in command] or [""]
    text = os.fsdecode(command)
    if not (is_for_shell or (os.name == "nt" and isinstance(command, str))):
        return [text]
    if not SHELL_SYNTAX.search(QUOTED.sub("", text)):
        with suppress(ValueError):
            return split(text) or [""]
    return ["shell:", text]


def _is_trusted() -> bool:
    frame: Any = sys._getframe()
    while frame and not str(frame.f_globals.get("__name__")).startswith(TRUSTED):
        # The game's own code may run below a trusted module, as a worker process's does.
        if not _is_library(frame.f_code.co_filename):
            return False
        frame = frame.f_back
    return bool(frame) and _is_library(frame.f_code.co_filename)


def _is_library(filename: str) -> bool:
    is_ours = Path(filename).is_relative_to(Path(__file__).parents[1])
    return is_ours or filename.startswith("<frozen") or is_installed(Path(filename))
