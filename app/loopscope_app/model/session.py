"""Joins the source, the setup and the view, and holds what the panels draw."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from loopscope import Device, Loop, Tape, Trace
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.analysis.frame_cap import own_cap
from loopscope.charts.scale import Span
from loopscope_app.annotations import Annotations
from loopscope_app.jobs import Job
from loopscope_app.loop_process.messages import Action
from loopscope_app.model.history import History
from loopscope_app.model.view import View
from loopscope_app.notices import Notices
from loopscope_app.sources.game import GameSource
from loopscope_app.sources.live import LiveSource
from loopscope_app.sources.replayed import ReplayedSource
from loopscope_app.sources.setup import MOST_COMPARISONS, Comparison, Setup
from loopscope_app.sources.source import LabelledTrace, Process, Source

REPLAYED_BODIES = 150  # more take too long to run again on every change
RUN_UP = 1000.0  # speed and animation error need the frames before those in view


class Session(QObject):
    opened = Signal()
    """There is another source."""
    adjusted = Signal()
    """There is another setup."""
    updated = Signal()
    """There are other runs."""
    renamed = Signal()
    pictures_changed = Signal()
    live_changed = Signal()
    printed = Signal(str)
    sounded = Signal(object, bool)

    def __init__(self, device: Device, engine: str = "") -> None:
        super().__init__()
        self.notices = Notices(self)
        self.view = View(self)
        self.engine = engine
        self.breakpoints = Breakpoints()
        self.source: Source = Source("", self.notices)
        self.setup = self._live_setup = Setup(Loop.of(), device)
        self.runs: tuple[LabelledTrace, ...] = self.source.runs
        """What the plots show: only the newest frames while the view is live, or a preview."""
        self.whole: Trace = self.runs[0].trace
        self.original: Trace | None = None
        self.may_leave: Callable[[], bool] = lambda: True
        """Asked before a source is replaced."""
        self.history = History()
        self._cropped = False
        self._reading = Job(self.notices.refuse, doing="Reading the recording")
        self._announced = self._known
        self.adjusted.connect(self._note_loop)
        self.view.moved.connect(self._on_view_moved)

    @property
    def trace(self) -> Trace:
        return self.runs[0].trace

    @property
    def loop(self) -> Loop | None:
        """The one loop that the controls, the grid and the tuner use. None is ever assumed."""
        if self.source.tape is None:
            return self.setup.loop or Loop.of()
        return self.setup.loop or self.setup.picked or self.source.identity.loop

    @property
    def process(self) -> Process | None:
        return self.source.process

    @property
    def own_loop(self) -> LiveSource | None:
        """Our own live loop, if that is what is shown."""
        return self.source if isinstance(self.source, LiveSource) else None

    @property
    def game(self) -> GameSource | None:
        """The user's game, running or ended, if that is what is shown."""
        return self.source if isinstance(self.source, GameSource) else None

    @property
    def live(self) -> bool:
        """Whether the controls act on a process."""
        return self.process is not None

    @property
    def steering(self) -> bool:
        """Whether that process is the user's own game."""
        return self.live and self.game is not None

    @property
    def on_tape(self) -> bool:
        """Whether the controls replay recorded frames."""
        return not self.live and self.source.tape is not None

    @property
    def simulated(self) -> bool:
        """Whether the frames are worked out from the device."""
        return isinstance(self.source, ReplayedSource) and self.source.tape is None

    @property
    def reachable(self) -> tuple[str, ...] | None:
        """The settings that advice may change. None is any, and the policy too."""
        game = self.source.game
        return (
            tuple(game.values)
            if self.steering and game.policy and "policy" not in game.controls
            else None
        )

    @property
    def takes_device(self) -> bool:
        return "device" in self.source.game.controls if self.steering else not self.on_tape

    @property
    def takes_scene(self) -> bool:
        """Whether one of our scenes can be run under these frames."""
        return not (self.steering or (self.own_loop and self.engine))

    def can(self, action: Action) -> bool:
        """Whether a process is under way that takes this action."""
        process = self.process
        return process is not None and self.source.state != "stopped" and action in process.actions

    def act(self, action: Action) -> None:
        if self.process and self.can(action):
            self.process.act(action)

    @property
    def shows_motion(self) -> bool:
        """Whether the stage can: what was drawn cannot be seen from outside a game."""
        source = self.source
        known = any(trace.mode not in ("measured", "observed") for _, trace in source.runs)
        return known and not (self.game and source.original is None)

    @property
    def previewing(self) -> bool:
        preview = self.source.preview
        return preview is not None and preview.span == self.view.span

    @property
    def frame(self) -> int | None:
        """The row of `trace` that values are read at."""
        moment = self.view.moment
        sampled = self.previewing and self.source.preview and self.source.preview.sampled
        known = len(self.trace) and not sampled
        return self.trace.frame_at(moment) if moment is not None and known else None

    # Sources

    def go_live(self, setup: Setup | None = None) -> None:
        setup = setup or (self.setup if self.own_loop else self._live_setup)
        self.open(partial(LiveSource, self.engine, self.notices), setup)

    def show_tape(self, tape: Tape, file: str = "", **setup: Any) -> bool:
        return self.open(partial(ReplayedSource, tape, self.notices, file), self._fresh(**setup))

    @property
    def update_cost(self) -> float:
        """What the controls say that an update costs."""
        return (self.setup.update_cost or 0.0) if self.on_tape else self.setup.device.update_cost

    @property
    def frame_cap(self) -> float:
        """The rate that the user's game holds itself to, on any device."""
        values = self.source.game.values
        if self.steering and "frame_cap" in values:
            return float(values["frame_cap"] or math.inf)
        return own_cap(self.source.tape)

    def simulate(self, device: Device) -> None:
        comparisons = tuple(
            comparison for comparison in self.setup.comparisons if comparison.tape is None
        )
        kept = {"loop": self.loop, "comparisons": comparisons, "with_scene": self.setup.with_scene}
        self.open(partial(ReplayedSource, None, self.notices), self._fresh(device=device, **kept))

    def study_recording(self, then: Callable[[], object] = lambda: None) -> None:
        """Turn the whole of the live run into a tape, which the sliders then replay."""
        live = self.own_loop
        if live is None:
            then()
            return

        def show(tape: Tape) -> None:
            few_bodies = self.setup.scene_settings.bodies <= REPLAYED_BODIES
            with_scene = self.takes_scene and few_bodies
            # What is typed while the tape is read counts too.
            tape = live.annotations_on(live.trace).applied(tape)
            source = ReplayedSource(tape, self.notices)
            source.backup, live.backup = live.backup, None
            if live.unsaved:
                source.stored = live.stored
            self._replace_source(source, self._fresh(with_scene=with_scene))
            text = "The live run has ended, and this is its tape."
            self.notices.post("question", text, {"Run again": self.go_live})
            then()

        live.stop()
        self._reading.start(live.recording(), show)

    def open(self, make_source: Callable[[], Source], setup: Setup) -> bool:
        """Show another source, unless the user would rather stay. Returns whether it is shown."""
        if not self.may_leave():
            return False
        self._replace_source(make_source(), setup)
        return True

    def _replace_source(self, source: Source, setup: Setup) -> None:
        if self.own_loop:
            self._live_setup = self.setup
        self.close()
        self.source, self.setup = source, setup
        self.history = History()
        self.notices.withdraw("error", "breakpoint", "failure", "question")
        self.view.reset(growing=source.growing)
        source.changed.connect(self._on_source_changed)
        source.pictures_changed.connect(self.pictures_changed)
        source.state_changed.connect(self._on_state_changed)
        source.printed.connect(self.printed)
        source.sounded.connect(self.sounded)
        source.halted.connect(self.view.follow)
        source.failed.connect(self._on_failure)
        self.set_breakpoints(self.breakpoints)
        source.apply(setup)
        self._take_runs()
        self.announce()

    def announce(self) -> None:
        for signal in (self.opened, self.adjusted, self.live_changed, self.updated):
            signal.emit()

    def close(self) -> None:
        self._reading.cancel()
        self.source.close()
        self.source.blockSignals(True)

    # Settings

    def set(self, changes: Mapping[str, object]) -> None:
        """Change settings of the loop, the device or the scene."""
        setup = self.setup.changed(changes, self.loop)
        self.adjust(replace(setup, imposed=self.steering), gesture=tuple(changes))

    def revise(self, **fields: Any) -> None:
        """Replace whole parts of the setup."""
        self.adjust(replace(self.setup, **fields))

    def adjust(self, setup: Setup, gesture: object = None) -> None:
        if setup != self.setup:
            self.history.leave(self.setup, gesture)
            self._apply(setup)

    def compare(self, *added: Comparison) -> None:
        def add() -> None:
            comparisons = (*self.setup.comparisons, *added)
            self.revise(comparisons=comparisons[:MOST_COMPARISONS])
            if len(comparisons) > MOST_COMPARISONS:
                self.notices.post("error", "Up to four runs can be compared: remove one first.")

        self.study_recording(add)

    def undo(self) -> None:
        self._apply(self.history.undo(self.setup))

    def redo(self) -> None:
        self._apply(self.history.redo(self.setup))

    def set_breakpoints(self, breakpoints: Breakpoints) -> None:
        self.breakpoints = breakpoints
        if self.process:
            self.process.set_breakpoints(breakpoints)

    def provoke(self, action: Action) -> None:
        if self.source.state == "running":
            self.act(action)

    @property
    def conditions(self) -> list[str]:
        """The breakpoints that can be tested on what is known of these frames."""
        if self.steering:
            game = self.source.game
            return list(game.breakpoints) if "breakpoints" in game.controls else []
        trace = self.source.trace
        known = {
            "longer_than": True,
            "updates_at_least": trace.has_updates,
            "no_update": trace.has_updates,
            "defers": trace.has_buffer,
            "loses_time": trace.has_losses,
        }
        return [name for name, testable in known.items() if testable]

    # What the user types

    @property
    def frame_to_mark(self) -> int:
        """The recorded frame under the cursor, or else the newest."""
        recorded, cursor = self.source.recorded, self.view.cursor
        row = max(len(recorded) - 1, 0) if cursor is None else recorded.frame_at(cursor)
        return recorded.tape.first_frame + row

    def annotate(self, annotations: Annotations) -> None:
        self.source.annotate(annotations)
        self.renamed.emit()

    # Stretches of the run

    def recent(self, milliseconds: float) -> Trace:
        """The end of the main run, however far the view is from it."""
        return _tail(self.source.trace, milliseconds)

    def selected_rows(self) -> tuple[int, int]:
        if not (selection := self.view.selection) or not len(self.whole):
            return 0, len(self.whole)
        first, last = map(self.whole.frame_at, (selection.start + 1e-6, selection.stop))
        return first, last + 1

    def _fresh(self, **fields: Any) -> Setup:
        setup = Setup(device=self.setup.device, scene_settings=self.setup.scene_settings)
        return replace(setup, **fields)

    def _apply(self, setup: Setup) -> None:
        if setup is not self.setup:
            self.setup = setup
            self.notices.withdraw("error")  # it was about the request before
            self.source.apply(setup)
            if isinstance(self.source, ReplayedSource):
                self.source.preview_span(self.view.span)
            self.adjusted.emit()

    def _on_state_changed(self) -> None:
        if self.on_tape:  # a game has ended, and has become its tape
            self.history = History()
            self.view.fit()
            self.adjusted.emit()
        self.live_changed.emit()

    def _on_failure(self, message: str) -> None:
        self.notices.post("failure", message, {"Restart": self.go_live}, level="error")

    def _on_source_changed(self) -> None:
        # A live run that the user is studying holds still, while the loop goes on.
        if self.view.following or not (self.live and self.source.growing):
            self._take_runs()
        self.updated.emit()
        if self._known != self._announced:  # a tape that grows may tell more of its loop
            self.adjusted.emit()

    @property
    def _known(self) -> object:
        return (
            self.source.identity,
            self.source.trace.mode,
            self.shows_motion,
            self.source.original is None,
        )

    def _note_loop(self) -> None:
        self._announced = self._known

    def _on_view_moved(self) -> None:
        if self.view.live or self._cropped:
            self._take_runs()
            self.updated.emit()

    def _take_runs(self) -> None:
        source, view = self.source, self.view
        self.runs, self.whole = source.runs, source.trace
        self.original = source.original if len(self.runs) == 1 else None
        start = self.whole.tape.start_time
        # While a run grows, the view follows it, and not a longer one that it is compared with.
        ends = [trace.tape.start_time + trace.tape.duration for _, trace in self.runs]
        stop = ends[0] if source.growing else max(ends)
        view.cover(Span(start, stop), growing=source.growing)
        self._cropped = view.live or self.previewing
        if source.preview and self.previewing:
            self.runs = (LabelledTrace("", source.preview.trace),)
        elif view.live:
            length = view.span.length + RUN_UP
            others = self.runs[1:] if max(ends[1:], default=-math.inf) > view.span.start else ()
            self.runs = (self.runs[0]._replace(trace=_tail(self.whole, length)), *others)
            self.original = self.original and _tail(self.original, length)


def _tail(trace: Trace, milliseconds: float) -> Trace:
    back = np.cumsum(trace.raw_delta[: -int(2 * milliseconds) - 2 : -1])
    frames = min(int(np.searchsorted(back, milliseconds)) + 1, len(trace))
    return trace.slice(len(trace) - frames, len(trace))
