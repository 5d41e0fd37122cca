"""The user's own game, be it Python or a page. Once it has ended, it is its tape."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from msgspec import structs

from loopscope import LoopscopeError, Tape
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.formats.tape.reader import TapeReader
from loopscope.hosts import protocol
from loopscope.hosts.running import RunningGame
from loopscope.loops.settings import Value
from loopscope_app.jobs import Job
from loopscope_app.loop_process.messages import Action
from loopscope_app.notices import Notices
from loopscope_app.sources import steering
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.replayed import ReplayedSource
from loopscope_app.sources.setup import GameSettings, Setup
from loopscope_app.timers import timer

POLL_MILLISECONDS = 33
ECHO_MILLISECONDS = 300  # for the game to print its own traceback
MOST_OUTPUT = 20_000  # characters; the end is what says why a game died
INTERRUPTED = 130  # the status of a game that Ctrl-C ended

_COMMANDS: dict[Action, protocol.Command] = {
    "pause": protocol.Pause(),
    "resume": protocol.Resume(),
    "step": protocol.Step(),
}


class StartedGame(NamedTuple):
    running: RunningGame
    name: str
    again: dict[str, Callable[[], object]]
    """What to offer once it has ended."""
    show_traceback: Callable[[str], object]
    backup: Backup | None = None
    """Where its tape is, unless the user named a file for it."""
    folder: Path | None = None
    carried: steering.Carried | None = None
    """The sliders of the run before."""


class GameSource(ReplayedSource):
    def __init__(self, game: StartedGame, notices: Notices) -> None:
        super().__init__(Tape(np.zeros(0)), notices, title=game.name)
        self.process, self.backup = self, game.backup
        self.state, self.growing, self.folder = "running", True, game.folder
        self._game, self._started = game.running, game
        self._reader, self._carried = TapeReader(), game.carried
        self.own: dict[str, Value] = {}
        """The settings that the game had, before any slider moved them."""
        self._begun = self._stopping = False
        self._breakpoints = Breakpoints()
        self._output = self._crash = ""
        self._echo = timer(self, self._print_crash)
        self._timer = timer(self, self._poll, POLL_MILLISECONDS)
        self._timer.start()

    @property
    def actions(self) -> list[Action]:
        offered: dict[protocol.Control, list[Action]] = {"pause": [*_COMMANDS], "hitch": ["hitch"]}
        return [action for control in self.game.controls for action in offered.get(control, ())]

    @property
    def caption(self) -> str:
        if self.state == "stopped":
            return super().caption
        if not len(self.trace):
            return f"Waiting for the first frame of {self._title}…"
        device, speed = self._setup.imposed_device, self._setup.slow_motion
        machine = "on this machine"
        if device:
            named = "the chosen device" if device.name == "custom" else f"the device {device.name}"
            machine = f"as {named} would run it"
        slowed = f", in slow motion at {speed:g}×" if speed < 1 else ""
        return f"Your game, {machine}{slowed}. The controls act on it."

    @property
    def activity(self) -> str:
        return "stopping" if self._stopping and self.state != "stopped" else super().activity

    def apply(self, setup: Setup) -> None:
        if self._begun and self.state != "stopped":  # it was started with its first setup
            for command in steering.commands(self._setup, setup, self.game):
                self._send(command)
            if (wanted := setup.game) and wanted is not self._setup.game:
                borrowing = wanted.borrowed and not self.game.borrowed
                rest = wanted._replace(borrowed=False)
                self._carried = steering.Carried(rest, self.game.values) if borrowing else None
        self._begun = True
        super().apply(setup)

    def act(self, action: Action) -> None:
        if action == "hitch":
            self._send(protocol.Hitch(self._setup.device.hitch_length))
        elif action in self.actions:
            self._send(_COMMANDS[action])
            self._notices.withdraw("breakpoint")
            self._enter("running" if action == "resume" else "paused")

    def set_breakpoints(self, breakpoints: Breakpoints) -> None:
        self._breakpoints = breakpoints
        if "breakpoints" in self.game.controls and self.state != "stopped":
            self._send(protocol.SetBreakpoints(breakpoints))

    def sliders(self) -> steering.Carried | None:
        """For the next run: what the game was told, or the what-if that was made of it since."""
        if not self.game.controls:  # it died before it could take them
            return self._started.carried
        what_if = steering.settings_for(self.game, self.identity.loop, self._setup.loop, None)
        return steering.Carried(what_if or GameSettings.of(self.game), self.own)

    def stop(self) -> None:
        self._stopping = True
        self._game.stop()

    def close(self) -> None:
        game, backup = self._game, self.backup
        self.backup = None  # it is released once the game has ended

        def end(_: object) -> None:
            game.close()
            if backup:
                backup.settle()
                backup.release()

        self._timer.stop()
        Job(self._notices.refuse, vital=True).start(end, bool)  # a game that hangs takes seconds
        super().close()

    def _send(self, command: protocol.Command) -> None:
        try:
            self._game.send(command)
        except LoopscopeError as error:
            self._notices.refuse(error)
        else:
            if isinstance(command, protocol.SetLoop) and not command.policy:
                # Until the game says so itself, or the next change would start from the old value.
                self.game = structs.replace(self.game, values=self.game.values | command.settings)

    def _poll(self) -> None:
        try:
            for report in self._game.poll():
                self._take(report)
        except LoopscopeError as error:  # what a game sends is checked like any tape
            self.stop()
            self._end(protocol.Ended(0, problem=f"Its tape cannot be read: {error}", failed=True))

    def _take(self, report: protocol.Report) -> None:
        match report:
            case protocol.TapeText(text):
                self._reader.feed(text)
                self._heard_at = time.monotonic()
                self._grow(replace(self._reader.tape(), name=self.title))
            case protocol.Abilities():
                first = "breakpoints" not in self.game.controls
                self.game = report
                self.folder = Path(report.folder) if report.folder else self.folder
                if first:
                    self.set_breakpoints(self._breakpoints)
                if not report.borrowed:
                    self.own = report.values | self.own
                for command in self._carried.commands(report) if self._carried else ():
                    self._send(command)
                self.state_changed.emit()
            case protocol.Halted(""):
                self._enter("paused")
            case protocol.Halted(reason):
                self._halt(self._reader.frames - 1, reason)
            case protocol.Resumed():
                self._enter("running")
            case protocol.Output(text):
                self._print(text)
            case protocol.Crashed(traceback):
                self._crash = traceback
                self._echo.start(ECHO_MILLISECONDS)
            case protocol.Unwritten(cause):
                if self._started.backup:
                    self._started.backup.whole = False
                self._notices.post("disk", f"The recording has stopped: {cause}", level="error")
            case protocol.Ended():
                self._end(report)

    def _print(self, text: str) -> None:
        self._output = self._output[-MOST_OUTPUT:] + text
        self.printed.emit(text)

    def _print_crash(self) -> None:
        """Python prints its own traceback. A page does not, nor a game with its own hook."""
        lines = self._crash.strip().splitlines()
        if lines and lines[-1] not in self._output:
            self._print(f"{self._crash.rstrip()}\n")

    def _end(self, ended: protocol.Ended) -> None:
        self._timer.stop()
        self._print_crash()
        self.file = ended.tape or ""
        self.process = None
        if backup := self._started.backup:
            backup.settle()
            backup.prune()
        self._notices.withdraw("breakpoint")
        self._enter("stopped")
        died = ended.status not in (0, INTERRUPTED)
        wrong = died or ended.failed or not self._reader.frames
        text = self._how_it_ended(ended, died)
        offers = self._started.again
        if died and (traceback := self._crash or self._output):
            offers = {"Details": partial(self._started.show_traceback, traceback), **offers}
        self._notices.post("question", text, offers, level="error" if wrong else "info")

    def _how_it_ended(self, ended: protocol.Ended, died: bool) -> str:
        lines = [line for line in (self._crash or self._output).splitlines() if line.strip()]
        error = next((line for line in reversed(lines) if not line[0].isspace()), "")
        how = f"died with status {ended.status}" if died else "has ended"
        if died and error and (self._crash or not self._reader.frames):
            how = f"died: {error.rstrip('.')}"
        if not self._reader.frames:
            # With no frames, the error is the cause, and advice on recording would mislead.
            return f"{self._title} {how}." if died else f"{self._title} {how}: {ended.problem}."
        problem = f" {ended.problem[0].upper()}{ended.problem[1:]}." if ended.problem else ""
        return f"{self._title} {how}.{problem} This is its tape: the controls now make what-ifs."
