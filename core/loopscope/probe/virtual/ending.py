"""Ends a run, whether its time is up or the game quits, crashes or hangs, and writes the report."""

from __future__ import annotations

import atexit
import errno
import json
import os
import re
import sys
from _thread import allocate_lock, start_new_thread
from array import array
from binascii import b2a_base64
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from time import sleep
from types import FrameType, TracebackType
from typing import Any

from ..files import (
    HAS_CHILD,
    HUNG,
    NEEDS_SCREEN,
    OUR_FAULT,
    PROGRESS,
    REFUSAL,
    REFUSED,
    UNSUPPORTED,
)
from ..places import PROBE
from . import support
from .virtual_run import VirtualRun

DRIVER_LACKS = re.compile(r"not (currently )?(supported|implemented|available)", re.IGNORECASE)
PULSE_SECONDS = 0.1
UNSUPPORTED_PULSES = 8  # outside any import, with no sign of an engine
real_exit = os._exit


class Ending:
    def __init__(self, run: VirtualRun, folder: Path) -> None:
        self._run, self._folder = run, folder
        self._crash: dict[str, Any] | None = None
        self._problem = ""
        self._has_quit = True  # unless we are the ones to end it
        self._once = allocate_lock()
        self._pid = os.getpid()

    def install(self) -> None:
        def exit_at_once(status: int) -> None:
            self._report()
            real_exit(status)

        self._run.finish = self._finish
        sys.excepthook = self._note_crash
        vars(os)["_exit"] = exit_at_once
        atexit.register(self._at_exit)
        start_new_thread(self._watch, ())

    def _finish(self, problem: str = "", has_quit: bool = False) -> None:
        """The game is given no chance to object, or to catch SystemExit."""
        self._has_quit, self._problem = has_quit, self._problem or problem
        try:
            self._report()
        except BaseException:
            sys.__excepthook__(*sys.exc_info())
        real_exit(0)

    def _at_exit(self) -> None:
        """A game, or a library such as Typer, may have put its own hook in place of ours."""
        if error := getattr(sys, "last_value", None):
            self._note_crash(type(error), error, sys.last_traceback)
        self._report()

    def _note_crash(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        import traceback

        files = self._run.files
        steps = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(trace)]
        theirs = [step for step in steps if not Path(step[0]).is_relative_to(PROBE)]
        own = [step for step in theirs if files.owns(step[0])] or theirs
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            own = [(error.filename, error.lineno)]
        message = traceback.format_exception_only(kind, error)[-1].strip()
        place = files.place(*own[-1]) if own else None
        self._crash = {"message": files.mirror.with_real_names(message), "place": place}
        self._finish(self._cause(error))  # now, as the game's other threads could keep it alive

    def _cause(self, error: BaseException) -> str:
        said = " ".join(map(str, _chain(error)))
        if REFUSAL in said or (type(error).__module__ == "sqlite3" and "authoriz" in said):
            return REFUSED
        if type(error).__module__ == "pygame" and DRIVER_LACKS.search(said):
            return OUR_FAULT
        if (
            isinstance(error, OSError) and error.errno == errno.ENOSPC
        ):  # the disk with our copy is full
            return OUR_FAULT
        return ""

    def _watch(self) -> None:
        """Tell how far the run is, and end it if it will give no more frames."""
        run, frames, pulses = self._run, 0, 0
        while True:
            sleep(PULSE_SECONDS)
            if len(run.times) != frames:
                frames = len(run.times)
                with suppress(OSError):
                    (self._folder / PROGRESS).write_text(repr(run.times[-1]))
            elif (self._folder / HUNG).exists():
                message = (self._folder / HUNG).read_text()
                self._crash = {
                    "message": message,
                    "place": run.files.caller(self._loop_frame()),
                    "hung": True,
                }
                self._finish()
            elif not frames and not support.is_loaded():
                pulses += not support.is_importing(run.files, self._loop_frame())
                if pulses == UNSUPPORTED_PULSES and self._has_no_engine():
                    self._finish(UNSUPPORTED)

    def _loop_frame(self) -> FrameType | None:
        """Its locals may be freed on this thread, which Panda3D's objects do not survive."""
        return sys._current_frames().get(self._run.clock.thread)

    def _has_no_engine(self) -> bool:
        is_launcher = (self._folder / HAS_CHILD).exists()
        return not is_launcher and not support.may_be_supported(self._run.files)

    def _report(self) -> None:
        if os.getpid() != self._pid:
            return
        with self._once:
            path = self._folder / f"{self._pid}.report"
            if not path.exists():
                header, numbers = self._contents()
                draft = path.with_suffix(".part")
                draft.write_bytes(json.dumps(header).encode() + b"\n" + numbers.tobytes())
                draft.replace(path)
                if self._run.times:
                    path.with_suffix(".frames").touch()  # nothing more is worth waiting for

    def _contents(self) -> tuple[dict[str, Any], array[float]]:
        """A line of JSON, and then the frames' times and the watcher's rows, as doubles."""
        run, stacks = self._run, sys._current_frames()
        unpaced = (stacks.get(thread.ident) for thread in list(run.clock.threads.unpaced))
        if any(map(run.files.caller, unpaced)):
            run.clock.uncontrolled.add("a thread of its own")
        watched, rows = run.watcher.report(run.times)
        header = {
            "frames": len(run.times),
            "watched": watched,
            "problem": self._problem,
            "installed": sorted(run.files.installed),
            "other_engine": support.other_engine(),
            "buttons": watched["buttons"],
            "first_ran": watched["first_ran"],
            "cap": run.cap and {"place": run.cap[0], "fps": run.cap[1]},
            "follows_display": run.follows_display,
            "uncontrolled": sorted(run.clock.uncontrolled),
            "crash": self._crash,
            "has_quit": self._has_quit,
            "pictures": [
                {"time": time, "image": b2a_base64(image, newline=False).decode()}
                for time, image in run.pictures
            ],
            "engine": run.engine_name,
            "notes": sorted(run.notes),
        }
        return header, array("d", run.times) + rows


def has_screen() -> bool:
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY"))


def needs_screen(run: VirtualRun) -> None:
    """The host may start a virtual one, and run the game again."""
    if not has_screen():
        run.finish(NEEDS_SCREEN)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    """An error, and those that led to it."""
    for _ in range(10):
        if error:
            yield error
            error = error.__cause__ or error.__context__
