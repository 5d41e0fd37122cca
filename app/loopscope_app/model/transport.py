"""Run, pause, step and stop: of the loop at the live edge, and otherwise of the cursor."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from loopscope.analysis.anomalies import anomalies
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.charts.scale import Span
from loopscope.loops.sources import wall_clock
from loopscope.tapes.columns import Ints
from loopscope_app.jobs import Job
from loopscope_app.model.session import Session
from loopscope_app.timers import timer

RATES = (0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
FRAMES_IN_SIGHT = 240


class Transport(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rate = 1.0
        self.repeating = False
        self._session, self._view = session, session.view
        self._timer = timer(self, self._advance, 16)
        self._last_tick = 0.0
        self._searching = Job(session.notices.refuse)
        self._stopped_at: float | None = None
        """Where a breakpoint left the cursor in playback."""
        self._anomalies: tuple[object, Ints] | None = None
        session.opened.connect(self._on_opened)
        session.view.moved.connect(lambda: session.notices.withdraw("anomaly"))
        session.view.pointed.connect(self._leave_breakpoint)
        session.live_changed.connect(self.changed)
        session.updated.connect(self._hold_newest_frame)

    @property
    def playing_back(self) -> bool:
        return self._timer.isActive()

    @property
    def moving(self) -> bool:
        return self.playing_back or self._view.live or self._loop_runs

    @property
    def _loop_runs(self) -> bool:
        return self._session.can("pause") and self._session.source.state == "running"

    @property
    def _at_end(self) -> bool:
        trace, cursor = self._session.whole, self._view.cursor
        return cursor is None or trace.frame_at(cursor) >= len(trace) - 1

    def toggle(self) -> None:
        if self.moving:
            self.pause()
        elif (self._session.live or self._view.growing) and self._at_end:
            self.back_to_live()
        else:
            self.play()

    def play(self) -> None:
        self._session.notices.withdraw("breakpoint")
        if self._at_end:
            self._view.point(self._view.bounds.start)
        self._last_tick = wall_clock()
        self._timer.start()
        self.changed.emit()

    def pause(self) -> None:
        self._timer.stop()
        if self._loop_runs:
            self._session.act("pause")
        elif self._view.live:
            self._view.point(self._view.bounds.stop)
        self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        if process := self._session.process:
            process.stop()
        self._view.point(None)
        self.changed.emit()

    def back_to_live(self) -> None:
        self._timer.stop()
        source = self._session.source
        if source.state == "stopped" and not source.growing:
            self._session.go_live()
            return
        self._view.follow()
        self._session.act("resume")
        self.changed.emit()

    def to_built_in_loop(self) -> None:
        if self._session.own_loop:
            self.back_to_live()
        else:
            self._session.go_live()

    def step(self, frames: int) -> None:
        was_running, live = self._view.live, self._session.can("pause")
        self.pause()
        if live and frames > 0 and self._at_end:
            self._view.following = True
            if not was_running:
                self._session.act("step")
        elif len(trace := self._session.whole):
            cursor = self._view.cursor
            here = (len(trace) if live else -1) if cursor is None else trace.frame_at(cursor)
            self.go_to(min(max(here + frames, 0), len(trace) - 1))

    def go_to(self, frame: int) -> None:
        edges = self._session.whole.tape.edges
        self._view.following = self._view.live
        self._view.point(float(edges[frame] + edges[frame + 1]) / 2)

    def set_rate(self, rate: float) -> None:
        self.rate = rate
        self.changed.emit()

    def to_anomaly(self, direction: int) -> None:
        self.pause()
        trace = self._session.whole

        def go(found: Ints) -> None:
            self._anomalies = trace, found
            if trace.tape.first_frame == self._session.whole.tape.first_frame:
                self._go_to_next(found[found < len(self._session.whole)], direction)

        if self._anomalies and self._anomalies[0] is trace:
            go(self._anomalies[1])
        else:
            self._searching.start(lambda _: anomalies(trace), go)

    def _go_to_next(self, frames: Ints, direction: int) -> None:
        view, trace = self._view, self._session.whole
        if view.cursor is not None:
            frames = frames[(frames - trace.frame_at(view.cursor)) * direction > 0]
        if not len(frames):
            side = "later" if direction > 0 else "earlier"
            self._session.notices.post("anomaly", f"There is no {side} anomaly.")
            return
        self._session.notices.withdraw("anomaly")
        frame = int(frames[0 if direction > 0 else -1])
        edges, half = trace.tape.edges, FRAMES_IN_SIGHT // 2
        near = Span(float(edges[max(frame - half, 0)]), float(edges[min(frame + half, len(trace))]))
        if view.span.length > 3 * near.length:
            view.show(near)
        self.go_to(frame)

    def _on_opened(self) -> None:
        self._timer.stop()
        self._searching.cancel()
        self._anomalies = None
        self._session.notices.withdraw("anomaly")

    def _leave_breakpoint(self) -> None:
        if self._stopped_at not in (None, self._view.cursor):
            self._stopped_at = None
            self._session.notices.withdraw("breakpoint")

    def _hold_newest_frame(self) -> None:
        view = self._view
        if self._session.source.state == "paused" and view.following:
            view.point(view.bounds.stop)

    def _advance(self) -> None:
        view, trace, now = self._view, self._session.whole, wall_clock()
        cursor = view.bounds.start if view.cursor is None else view.cursor
        target, self._last_tick = cursor + (now - self._last_tick) * self.rate, now
        if not len(trace) and self._session.source.busy:
            return
        first, stop = trace.frame_at(cursor) + 1, trace.frame_at(target) + 1
        part = trace.raw_delta[first:stop], trace.results.rows(first, stop)
        chosen = self._session.breakpoints
        testable = {name: getattr(chosen, name) for name in self._session.conditions}
        hits = Breakpoints(**testable).hits(*part).items()
        if found := [(int(np.argmax(hit)), reason) for reason, hit in hits if hit.any()]:
            row, reason = min(found)
            self.pause()
            self.go_to(first + row)
            self._stopped_at = view.cursor
            number = trace.tape.first_frame + first + row
            self._session.notices.post("breakpoint", f"Breakpoint: frame {number:,} {reason}.")
        elif target < view.bounds.stop:
            view.point(target)
        elif self.repeating:
            view.point(view.bounds.start)
        else:
            self.pause()
            view.point(view.bounds.stop)
