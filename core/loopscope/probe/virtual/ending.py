"""Ends a run, whether its time is up or the game quits, crashes or hangs, and writes the report."""

from __future__ import annotations

import atexit
import json
import os
import sys
import threading
import traceback
from array import array
from base64 import b64encode
from pathlib import Path
from time import monotonic
from types import TracebackType
from typing import Any

from .clock import OTHER_THREAD, real_sleep
from .game_files import PROBE
from .session import Session

PULSE_SECONDS = 0.2
real_exit = os._exit


class Ending:
    def __init__(self, session: Session, folder: Path) -> None:
        self._session, self._folder = session, folder
        self._crash: dict[str, Any] | None = None
        self._has_quit = True  # unless we are the ones to end it
        self._once = threading.Lock()
        self._pid = os.getpid()

    def install(self) -> None:
        def exit_at_once(status: int) -> None:
            self._report()
            real_exit(status)

        self._session.finish = self._finish
        sys.excepthook = self._note_crash
        vars(os)["_exit"] = exit_at_once
        atexit.register(self._at_exit)
        threading.Thread(target=self._watch, daemon=True).start()

    def _finish(self) -> None:
        """The game is given no chance to object, or to catch SystemExit."""
        self._has_quit = False
        try:
            self._report()
        except BaseException:
            traceback.print_exc()
        real_exit(0)

    def _at_exit(self) -> None:
        """A game, or a library such as Typer, may have put its own hook in place of ours."""
        if error := getattr(sys, "last_value", None):
            self._note_crash(type(error), error, sys.last_traceback)
        self._report()

    def _note_crash(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        files = self._session.files
        steps = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(trace)]
        steps = [step for step in steps if not Path(step[0]).is_relative_to(PROBE)]
        own = [step for step in steps if files.owns(step[0])] or steps
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            own = [(error.filename, error.lineno)]
        message = traceback.format_exception_only(kind, error)[-1].strip()
        self._crash = {"message": message, "place": files.place(*own[-1]) if own else None}
        self._finish()  # now, as the game's other threads could keep it alive

    def _watch(self) -> None:
        """Tell how far the run is, and end it if the game stops giving frames."""
        session = self._session
        frames, since = 0, monotonic()
        while True:
            real_sleep(PULSE_SECONDS)
            if len(session.times) != frames:
                frames, since = len(session.times), monotonic()
                (self._folder / "progress").write_text(repr(session.times[-1]))
            patience = session.request["frame_patience" if frames else "loading_patience"]
            if monotonic() - since > patience and (
                frames or not (self._folder / "progress").exists()
            ):
                place = session.files.caller(sys._current_frames().get(session.clock.thread))
                message = f"no frame came for {patience:g} s"
                self._crash = {"message": message, "place": place, "hung": True}
                self._finish()

    def _report(self) -> None:
        if os.getpid() != self._pid:
            return
        with self._once:
            path = self._folder / f"{self._pid}.report"
            if not path.exists():
                sys.settrace(None)
                self._note_other_threads()
                header, numbers = self._contents()
                draft = path.with_suffix(".part")
                draft.write_bytes(json.dumps(header).encode() + b"\n" + numbers.tobytes())
                draft.replace(path)
                if self._session.times:
                    path.with_suffix(".frames").touch()  # nothing more is worth waiting for

    def _note_other_threads(self) -> None:
        """They run in real time, which has hardly passed."""
        session, frames = self._session, sys._current_frames()
        for thread in threading.enumerate():
            is_games = isinstance(thread, threading.Timer) or session.files.frames(
                frames.get(thread.ident or 0)
            )
            if is_games and thread.ident != session.clock.thread:
                session.clock.uncontrolled.add(OTHER_THREAD)

    def _contents(self) -> tuple[dict[str, Any], array[float]]:
        """A line of JSON, and then the frames' times and the watcher's rows as doubles."""
        session = self._session
        watched, rows = session.watcher.report(session.times)
        header = {
            **watched,
            "frames": len(session.times),
            "stopped": [frame for frame in session.stopped if frame < len(session.times)],
            "adopted": sorted(session.files.adopted),
            "uncontrolled": sorted(session.clock.uncontrolled),
            "crash": self._crash,
            "has_quit": self._has_quit,
            "pictures": [
                {"time": time, "image": b64encode(image).decode()}
                for time, image in session.pictures
            ],
            "notes": sorted(session.notes),
            **session.facts,
        }
        return header, array("d", session.times) + rows
