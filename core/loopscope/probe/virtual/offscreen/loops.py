"""Loops that belong to no engine, and the libraries that any loop may use."""

from __future__ import annotations

import heapq
from functools import partial, wraps
from itertools import count
from typing import Any

from ...engine import Engine
from ...files import UNSUPPORTED
from ...observer import Update
from ...signs import CALLED, RUNNER
from .. import support
from ..clock import SECOND
from ..ending import needs_screen
from ..virtual_run import VirtualRun

OWN_LOOP, RUNNERS = Engine("probe.frame()"), Engine("Runner")


def _probe(run: VirtualRun, probe: Any) -> None:
    """A game may import the probe from Loopscope, or from a copy of its own."""
    if all(hasattr(probe, name) for name in ("frame", "update", "start")):
        probe.frame = partial(run.beat, CALLED, None, OWN_LOOP)
        probe.update = lambda delta: Update(run, None, delta)
        probe.start = lambda *_, **__: None


def _runner(run: VirtualRun, module: Any) -> None:
    real = module.Runner.tick

    @wraps(real)
    def tick(runner: Any, *arguments: Any, **options: Any) -> Any:
        began = run.begin_update()
        frame = real(runner, *arguments, **options)
        for _ in range(frame.updates):
            run.end_update(began, id(runner), 0)
        run.updating = False
        run.beat(RUNNER, id(runner), RUNNERS)
        return frame

    module.Runner.tick = tick


def _qt_frame_source(run: VirtualRun, module: Any) -> None:
    """Qt's timers run in real time, so this source is left to the device's pacing alone."""

    def aim(source: Any, deadline: float) -> None:
        source._deadline = deadline
        source._timer.start(0)

    def wake(source: Any) -> None:
        if source in asked_for_a_rate:
            run.clock.wait((source._deadline - module.wall_clock()) / 1000 * SECOND)
        source.refresh = module.wall_clock()
        source._deliver(source.refresh)

    def create(source: Any, hz: float | None = None, **options: Any) -> None:
        real_create(source, hz, **options)
        if hz is not None:
            asked_for_a_rate.append(source)

    asked_for_a_rate: list[object] = []
    source_class, real_create = module.QtFrameSource, module.QtFrameSource.__init__
    source_class.__init__, source_class._aim, source_class._wake = create, aim, wake


def _asyncio(run: VirtualRun, module: Any) -> None:
    real = module.BaseEventLoop._run_once

    def run_once(loop: Any) -> None:
        if loop._scheduled and not loop._ready:
            seconds = loop._scheduled[0].when() - loop.time() + loop._clock_resolution
            run.clock.wait(seconds * SECOND)
            loop.call_soon(tuple)  # with something ready, the loop does not wait in real time
        real(loop)

    module.BaseEventLoop._run_once = run_once


def _tkinter(run: VirtualRun, tkinter: Any) -> None:
    """Tk has no frames, but with `probe.frame()` in a timer it can be run on our clock."""
    real_create, order = tkinter.Tk.__init__, count()
    timers: list[tuple[int, int, Any]] = []
    cancelled: set[str] = set()

    def create(root: Any, *arguments: Any, **options: Any) -> None:
        if not support.may_be_supported(run.files):
            run.finish(UNSUPPORTED)
        needs_screen(run)
        real_create(root, *arguments, **options)
        root.withdraw()
        run.waits_for_display = False

    def after(widget: Any, ms: Any, func: Any = None, *arguments: Any) -> str | None:
        wait = 0 if ms == "idle" else int(ms) * SECOND // 1000
        if func is None:
            run.clock.wait(wait)
            return None
        number = next(order)
        heapq.heappush(timers, (run.clock.exact() + wait, number, partial(func, *arguments)))
        return f"after#{number}"

    def mainloop(*_: object) -> None:
        while timers:
            due, number, call = heapq.heappop(timers)
            if f"after#{number}" not in cancelled:
                run.clock.wait(due - run.clock.exact())
                call()
        run.finish("" if run.times else UNSUPPORTED)

    tkinter.Tk.__init__, tkinter.Misc.after = create, after
    tkinter.Misc.after_cancel = lambda widget, id: cancelled.add(id)
    tkinter.Misc.mainloop = tkinter.mainloop = mainloop


def _pymunk(run: VirtualRun, module: Any) -> None:
    if run.skips_drawing:
        module.Space.debug_draw = lambda space, options: None


PATCHES = {
    "pymunk.space": _pymunk,
    "loopscope.probe": _probe,
    "loopscope_probe": _probe,
    "probe": _probe,
    "loopscope.loops.runner": _runner,
    "loopscope_app.loop_process.timer": _qt_frame_source,
    "asyncio.base_events": _asyncio,
    "tkinter": _tkinter,
}
