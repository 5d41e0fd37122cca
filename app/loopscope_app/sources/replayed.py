"""A tape or a simulated device, played again whenever a setting changes."""

import time
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from loopscope import Loop, Tape, Trace, examine, identify
from loopscope.charts.lanes import prepared
from loopscope.charts.scale import Span
from loopscope.estimates.identification import Identity
from loopscope.progress import Progress
from loopscope_app.annotations import Annotations
from loopscope_app.jobs import Job
from loopscope_app.notices import Notices
from loopscope_app.scenes import Picture, picture_frames
from loopscope_app.sources.preview import Preview, preview, worth_previewing
from loopscope_app.sources.setup import Setup, naming
from loopscope_app.sources.source import LabelledTrace, Source
from loopscope_app.timers import timer

REST = 5  # times as long as examining took, so that a running game keeps the processor
LONGEST_REST = 2.0  # seconds


class _Replayed(NamedTuple):
    runs: tuple[LabelledTrace, ...]
    original: Trace | None
    identity: Identity


class ReplayedSource(Source):
    def __init__(
        self, tape: Tape | None, notices: Notices, file: str = "", title: str = ""
    ) -> None:
        """With no tape, the frames come from the setup's device."""
        super().__init__(title, notices)
        self.tape, self.file = tape, file
        self.folder = Path(file).absolute().parent if file else None
        self._titled = bool(tape or title)
        if tape:
            tape = replace(tape, name="") if title else tape
            self.annotations = self.stored = Annotations.of(tape)
            self.identity = Identity(tape.loop)
            if tape.loop is None:  # or the plots of a loop would flash by
                self.runs = (LabelledTrace("", examine(Tape(np.zeros(0)))),)
        self._examined: dict[tuple[Tape, Loop | None], Trace] = {}
        self._pictures: list[list[Picture]] = []
        self._setup, self._took = Setup(), 0.0
        self._behind = False
        self._resting = timer(self, self._catch_up)
        self._replays, self._picturing = Job(notices.refuse), Job(notices.refuse)
        self._previews = Job(notices.refuse)

    @property
    def busy(self) -> bool:
        return self._replays.busy or self._picturing.busy or self._behind

    def apply(self, setup: Setup) -> None:
        self._setup = setup
        if not self._titled:
            self._title = f"Simulated {setup.device.name.replace('custom', 'device')}"
        self._replays.follow(partial(self._replay, setup, self.tape), partial(self._show, setup))

    def preview_span(self, span: Span) -> None:
        # Only from one what-if to the next, so that the plots stay the same ones.
        recorded, setup = self.original, self._setup
        if recorded and setup.changes(recorded.tape) and worth_previewing(recorded, setup):
            self._previews.follow(lambda _: preview(recorded, setup, span), self._take_preview)
        else:
            self._previews.cancel()
            self.preview = None

    def picture(self, run: int, frame: int | None) -> Picture | None:
        pictures = self._pictures[run] if run < len(self._pictures) else []
        return pictures[frame or 0] if (frame or 0) < len(pictures) else None

    def close(self) -> None:
        self._resting.stop()
        self._replays.cancel()
        self._previews.cancel()
        self._picturing.cancel()
        super().close()

    def _grow(self, tape: Tape) -> None:
        """Take more of the tape. The longer it takes to examine, the less often that is done."""
        self.tape, self._changes = tape, list(tape.markers)
        if not self._behind:
            self._behind = True
            self._resting.start(round(REST * self._took * 1000))

    def _catch_up(self) -> None:
        self._behind = False
        ReplayedSource.apply(self, self._setup)

    def _replay(self, setup: Setup, tape: Tape | None, progress: Progress) -> _Replayed:
        began = time.thread_time()
        others = [comparison.tape for comparison in setup.comparisons if comparison.tape]
        self._examined = {k: v for k, v in self._examined.items() if k[0] in (tape, *others)}
        recorded = self._examine(tape, setup.picked) if tape else None
        main = recorded if tape and recorded and not setup.changes(tape) else setup.run(tape)
        label = setup.label or (main.tape.name if others else "")
        runs = [LabelledTrace(label or str(main.loop or "as recorded"), prepared(main))]
        for comparison in setup.comparisons:
            progress(len(runs) / (len(setup.comparisons) + 1))
            trace = (
                self._examine(comparison.tape, None)
                if comparison.tape
                else setup.run_comparison(comparison, tape)
            )
            runs.append(LabelledTrace(comparison.label, prepared(trace)))
        original = None if main is recorded else recorded
        self._took = min(time.thread_time() - began, LONGEST_REST / REST)
        return _Replayed(tuple(runs), original, identify(tape) if tape else Identity())

    def _examine(self, tape: Tape, picked: Loop | None) -> Trace:
        """No setting changes this, so it is done only once."""
        if (tape, picked) not in self._examined:
            self._examined[tape, picked] = prepared(examine(naming(tape, picked)))
        return self._examined[tape, picked]

    def _show(self, setup: Setup, replayed: _Replayed) -> None:
        self.runs, self.original, self.identity = replayed
        if setup is self._setup:
            self._previews.cancel()
            self.preview = None
        self._picturing.cancel()
        if setup.with_scene:
            self._picturing.start(partial(_pictures, setup, self.runs), self._take_pictures)
        else:
            self._pictures = []
        self.changed.emit()

    def _take_preview(self, previewed: Preview) -> None:
        self.preview = previewed
        self.changed.emit()

    def _take_pictures(self, pictures: list[list[Picture]]) -> None:
        self._pictures = pictures
        self.pictures_changed.emit()


def _pictures(
    setup: Setup, runs: tuple[LabelledTrace, ...], progress: Progress
) -> list[list[Picture]]:
    return [
        picture_frames(setup.scene_settings.build(), trace, progress) if trace.has_updates else []
        for _, trace in runs
    ]
