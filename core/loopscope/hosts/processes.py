"""Starts a process so that it, and all that it starts, ends when we say so or when we die."""

import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from loopscope.errors import LoopscopeError

POLL_SECONDS = 0.01
KILL_SECONDS = 5.0  # a killed process needs a moment to let go of its files
ORPHAN_GRACE_SECONDS = 1.0  # for a tree whose owner died: time to save, but nobody is waiting


class ProcessTree:
    """Takes Popen's options. Use it in a `with` block, or call `end`.

    On POSIX the tree has a session of its own. It can still read the terminal, but Ctrl-C reaches
    it only through `send_signal`. On Windows it is a job, and shares our console's Ctrl-C.
    `scratch` is a folder that goes with the tree if we are killed.
    """

    def __init__(self, command: Sequence[str], *, scratch: Path | None = None, **popen: Any):
        # Windows would otherwise prefer a `python` beside ours to the one on the user's PATH.
        is_bare_name = Path(command[0]).name == command[0]
        program = (is_bare_name and shutil.which(command[0])) or command[0]
        try:
            self._owner = _Owner([program, *command[1:]], scratch, popen)
        except OSError as error:
            hint = f"; try: -- python {command[0]}" if command[0].endswith(".py") else ""
            raise LoopscopeError(f"cannot run {command[0]}: {error.strerror}{hint}") from None
        self.process: subprocess.Popen[Any] = self._owner.process
        self._ended = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.end()
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            with suppress(OSError):
                pipe.close()

    @property
    def alive(self) -> bool:
        """Whether any of it runs. A launcher may have exited and left its game running."""
        return not self._ended and (self.process.poll() is None or self._owner.has_members())

    @property
    def status(self) -> int | None:
        """The first process's exit status as a shell gives it: 128 plus a fatal signal's number."""
        status = self.process.poll()
        return status if status is None or status >= 0 else 128 - status

    def members(self) -> list[psutil.Process]:
        return list(self._owner.members())

    def send_signal(self, number: int) -> None:
        """Pass a signal on to the whole tree, as a terminal would have."""
        if not self._ended:
            self._owner.send_signal(number)

    def end(self, grace: float = 0.0) -> None:
        """Kill all that is left. With `grace`, first ask, and wait up to that many seconds."""
        if not self._ended:
            self._owner.end(grace)
            self._ended = True
            self.process.wait()

    def leave_running(self) -> None:
        """Let what is left go on by itself, once the first process has ended."""
        if not self._ended:
            self._owner.let_go()
            self._ended = True


def is_running(pid: int) -> bool:
    with suppress(psutil.Error):
        return _runs(psutil.Process(pid))
    return False


def _runs(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
    return False


if sys.platform == "win32":
    from loopscope.hosts.windows_job import Job as _Owner
else:

    class _Owner:
        """A session, and a guard that ends it once our end of a pipe closes unannounced."""

        def __init__(self, command: list[str], scratch: Path | None, popen: dict[str, Any]) -> None:
            self.process = subprocess.Popen(command, start_new_session=True, **popen)
            clean_up = [sys.executable, "-Pm", __name__, str(self.process.pid), str(scratch or "")]
            # A shell does the waiting, because it starts in a tenth of Python's time.
            self._guard = subprocess.Popen(
                ["/bin/sh", "-c", 'read _ || exec "$@"', "loopscope-guard", *clean_up],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

        def members(self) -> set[psutil.Process]:
            return _members(self.process.pid)

        def has_members(self) -> bool:
            return bool(_members(self.process.pid))

        def send_signal(self, number: int) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, number)

        def end(self, grace: float) -> None:
            _end_session(self.process.pid, grace)
            self.let_go()

        def let_go(self) -> None:
            self._guard.communicate(b"\n")

    def _members(session: int) -> set[psutil.Process]:
        """The session's live processes, and their descendants that have left it."""
        found = set()
        for pid in psutil.pids():
            with suppress(OSError, psutil.Error):
                if os.getsid(pid) == session and _runs(process := psutil.Process(pid)):
                    found |= {process, *process.children(recursive=True)}
        return set(filter(_runs, found))

    def _end_session(session: int, grace: float) -> None:
        members = _members(session)
        if grace:
            _signal_each(members, signal.SIGTERM)
            _signal_each(members, signal.SIGCONT)
            give_up = time.monotonic() + grace
            while any(map(_runs, members)) and time.monotonic() < give_up:
                time.sleep(POLL_SECONDS)
            members |= _members(session)
        give_up = time.monotonic() + KILL_SECONDS
        # Again and again, because one of them may fork between the listing and the kill.
        while members and time.monotonic() < give_up:
            _signal_each(members, signal.SIGKILL)
            time.sleep(POLL_SECONDS)
            members = set(filter(_runs, members)) | _members(session)

    def _signal_each(processes: set[psutil.Process], number: int) -> None:
        for process in processes:
            with suppress(psutil.Error):
                process.send_signal(number)

    if __name__ == "__main__":
        _end_session(int(sys.argv[1]), ORPHAN_GRACE_SECONDS)
        if sys.argv[2]:
            shutil.rmtree(sys.argv[2], ignore_errors=True)
