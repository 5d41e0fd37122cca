"""What the window can show. Every source ends in some traces, and some have a process."""

import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

import numpy as np
from PySide6.QtCore import QObject, Signal

from loopscope import Tape, Trace
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.charts.scale import clock
from loopscope.estimates.identification import Identity
from loopscope.hosts.protocol import Abilities
from loopscope.progress import Progress
from loopscope.reports.words import provenance
from loopscope.tapes.columns import Results
from loopscope.tapes.events import Marker
from loopscope.tapes.setup import run_name
from loopscope_app.annotations import Annotations
from loopscope_app.loop_process.messages import Action
from loopscope_app.notices import Notices
from loopscope_app.scenes import Picture
from loopscope_app.sources.backup import Backup
from loopscope_app.sources.preview import Preview
from loopscope_app.sources.setup import Setup

NO_FRAMES = Trace(Tape(np.zeros(0)), Results.zeros(0), (), "recorded")
SILENCE = 1500.0  # with no frame for this long, the status bar says so

State = Literal["running", "paused", "stopped"]


class Process(Protocol):
    """A loop that is running outside the window: ours, or the user's game."""

    @property
    def actions(self) -> Collection[Action]:
        """Those that `act` takes."""

    def act(self, action: Action) -> None: ...

    def set_breakpoints(self, breakpoints: Breakpoints) -> None: ...

    def stop(self) -> None: ...


class LabelledTrace(NamedTuple):
    label: str
    trace: Trace

    @property
    def title(self) -> str:
        """What it is called beside other runs. Where all are simulated, that needs no saying."""
        made_up = self.trace.what_if and self.trace.mode != "simulated"
        return f"what-if: {self.label}" if made_up else self.label


class Source(QObject):
    changed = Signal()
    pictures_changed = Signal()
    """Only the pictures have changed."""
    state_changed = Signal()
    sounded = Signal(object, bool)
    printed = Signal(str)
    failed = Signal(str)
    halted = Signal()
    """A breakpoint has paused it."""

    def __init__(self, title: str, notices: Notices) -> None:
        super().__init__(notices)
        self.process: Process | None = None
        """What the controls act on, if they do not replay."""
        self.runs: tuple[LabelledTrace, ...] = (LabelledTrace("", NO_FRAMES),)
        """The main run, then those that it is compared with."""
        self.original: Trace | None = None
        """The run as recorded, while the main run is a what-if made from it."""
        self.preview: Preview | None = None
        """Stands in for the main run, until that has caught up with the setup."""
        self.identity = Identity()
        """The loops that the frames may have come from."""
        self.growing = False
        self.state: State = "stopped"
        self.tape: Tape | None = None
        """The frames that are replayed."""
        self.file = ""
        self.folder: Path | None = None
        """Where to look for the source files that its frames name."""
        self.game = Abilities()
        """What the user's game says can be done to it."""
        self.backup: Backup | None = None
        """Where it lies among the recordings, if it is one of them."""
        self.annotations = self.stored = Annotations()
        """What the user has typed, and what of that is safe on disk."""
        self._title, self._notices = title, notices
        self._changes: list[Marker] = []
        """Markers that are not the user's: those that a running game's recorder wrote."""
        self._heard_at = time.monotonic()

    @property
    def trace(self) -> Trace:
        return self.runs[0].trace

    @property
    def recorded(self) -> Trace:
        return self.original or self.trace

    @property
    def busy(self) -> bool:
        return False

    @property
    def title(self) -> str:
        return self.annotations.name or run_name(self.tape or self.trace.tape) or self._title

    @property
    def badge(self) -> str:
        """A few words that say what is shown."""
        return self.title

    @property
    def caption(self) -> str:
        """What was measured, and what was worked out."""
        return provenance(self.trace) if len(self.trace) else "There are no frames yet."

    @property
    def activity(self) -> str:
        """What a process is doing, for the status bar."""
        silence = (time.monotonic() - self._heard_at) * 1000
        if self.state == "running" and silence > SILENCE:
            return f"no frame for {clock(silence)}, at"
        return self.state if self.process else ""

    def apply(self, setup: Setup) -> None:
        raise NotImplementedError

    def picture(self, run: int, frame: int | None) -> Picture | None:
        """The scene on a frame, or with None as it is now, if that is known."""
        return None

    def close(self) -> None:
        if self.backup:
            self.backup.release()
        self.deleteLater()

    # What the user typed, and what was recorded

    @property
    def unsaved(self) -> bool:
        """Whether leaving this source would lose something that the user typed."""
        return self.annotations != self.stored

    def annotate(self, annotations: Annotations) -> None:
        self.annotations = annotations
        if self.backup and self.backup.store(annotations):
            self.stored = annotations
        self.changed.emit()

    def annotations_on(self, trace: Trace) -> Annotations:
        """With the window's markers too, and each at the frame of `trace` where it belongs."""
        annotations = self.annotations.plus(self._changes)
        if trace.mode != "reacting" or not (original := self.original):
            return annotations
        # These are other frames than the recorded ones, so markers go by their times.
        moved = (
            Marker(_same_moment(m.frame, original, trace), m.text) for m in annotations.markers
        )
        return Annotations(annotations.name, annotations.description).plus(moved)

    def recording(self) -> Callable[[Progress], Tape]:
        """Work that gives all that was recorded up to now, with what the user typed about it.

        It is never a what-if made in the window, nor only the part that is in memory.
        """
        end = self.recorded.to_tape() if self.tape is None else self.tape
        annotations = self.annotations.plus(self._changes)
        annotations = annotations.described(self.title, annotations.description)
        if self.tape is None and (backup := self.backup):
            return lambda progress: annotations.applied(backup.completed(end, progress))
        return lambda _: annotations.applied(end)

    def _enter(self, state: State) -> None:
        self.state, self.growing = state, state == "running"
        self._heard_at = time.monotonic()
        self.changed.emit()
        self.state_changed.emit()

    def _halt(self, frame: int, reason: str) -> None:
        self._notices.post("breakpoint", f"Breakpoint: frame {frame:,} {reason}.")
        self._enter("paused")
        self.halted.emit()


def _same_moment(frame: int, origin: Trace, other: Trace) -> int:
    edges, row = origin.tape.edges, frame - origin.tape.first_frame
    middle = float(edges[min(max(row, 0), len(origin)) :][:2].mean())
    return other.tape.first_frame + other.frame_at(middle)
