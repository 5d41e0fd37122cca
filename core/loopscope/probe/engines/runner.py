"""Loopscope's Runner knows more than can be seen from outside, so each one fills its own tape."""

from __future__ import annotations

import atexit
import json
from functools import wraps
from typing import Any
from weakref import WeakKeyDictionary, ref

from ..engine import Engine
from ..output import Output, line
from ..recording import Recording
from ..signs import RUNNER
from ..stopwatch import PHASES
from ..tapes import LastFrame, Seen, TapeWriter, Timing, split_columns, take


class RunnerTape(TapeWriter):
    """A watcher. The rows are the Runner's; the events and the split of each delta are ours."""

    testable = ("longer_than", "updates_at_least", "no_update", "defers", "loses_time")

    def __init__(self, output: Output) -> None:
        from loopscope.formats.tape.recorder import Recorder

        super().__init__(output)
        self._recorder = Recorder(self._write)
        self._timings: list[Timing] = []
        self._newest: Any = None

    def before_frame(self, loop: Any, state: Any) -> None:
        self._recorder.before_frame(loop, state)

    def after_frame(self, frame: Any) -> None:
        # Its timestamps may be made up, in which case real time says nothing about them.
        spent = self._open[1] if self._open else [0] * PHASES
        self._timings.append((round(frame.raw_delta * 1e6), spent))
        self._recorder.after_frame(frame)
        if self._recorder.frames == self.frame:
            self._timings.pop()  # the priming frame has no row
        self.frame, self._newest, self._open = self._recorder.frames, frame, None

    def next_row(self, timing: Timing | None, updates: list[Seen], drawn: bool) -> None:
        self._open = timing

    def last_frame(self) -> LastFrame | None:
        frame = self._newest
        return frame and LastFrame(frame.raw_delta, frame.updates, frame.deferred, frame.lost)

    def flush(self) -> None:
        with self.lock:
            self._recorder.flush()
            super().flush()

    def _write(self, data: bytes) -> None:
        with self.lock:
            fields = json.loads(data)
            if fields["type"] == "frames":
                data = line({**fields, **split_columns(take(self._timings))})
            self.output.write(b"".join(take(self._lines)) + data)


class Runners(Engine):
    """The one that is steered is the one that times the game."""

    takes_any_policy = True

    def __init__(self) -> None:
        super().__init__("Runner")
        self.runner: Any = lambda: None
        self.source = ""  # nothing is seen from outside

    def settings(self) -> dict[str, Any]:
        runner = self.runner()
        self.policy = runner and runner.loop.name
        return dict(runner.settings) if runner else {}

    def change(self, settings: dict[str, Any], policy: str | None) -> None:
        if runner := self.runner():
            loop = runner.loop.changed({"policy": policy} if policy else {})
            own = {name: value for name, value in settings.items() if name in loop.declared}
            runner.loop = loop.replace(**own)


def _patch(observer: Recording, module: Any) -> None:
    real, runners = module.Runner.tick, Runners()
    tapes: WeakKeyDictionary[object, RunnerTape] = WeakKeyDictionary()

    def attach(runner: Any) -> RunnerTape:
        tapes[runner] = tape = RunnerTape(observer.new_output())
        tape.output.header["engine"] = runners.name
        runner.watchers += (tape,)
        atexit.register(tape.flush)
        return tape

    def loaded(engine: Any) -> Any:
        update = getattr(engine, "update", engine)

        def update_on_the_device(delta: float) -> None:
            update(delta)
            observer.steering.charge_update()

        return update_on_the_device

    @wraps(real)
    def tick(runner: Any, engine: Any, now: float, *args: Any, **kwargs: Any) -> Any:
        tape = tapes.get(runner) or attach(runner)
        if observer.signs.sign < RUNNER or observer.tape is tape:
            runners.runner = ref(runner)
        observer.beat(RUNNER, id(tape), runners, tape)
        if runner.time_last_tick is not None and now < runner.time_last_tick:
            tape.event("clock-back", {"ms": runner.time_last_tick - now})
        if observer.tape is tape:
            observer.note_site("step")
        # Steps inside the Runner's updates are part of those.
        was_updating, observer.updating, observer.has_updated = observer.updating, True, True
        try:
            engine = loaded(engine) if observer.steering.pacer else engine
            frame = real(runner, engine, now, *args, **kwargs)
        finally:
            observer.updating = was_updating
        observer.pace_if_not_drawn()  # now, so that the game's next timestamp shows the wait
        return frame

    module.Runner.tick = tick


PATCHES = {"loopscope.loops.runner": _patch}
