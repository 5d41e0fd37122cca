"""Loops that belong to no engine, and the libraries that any loop may use."""

from __future__ import annotations

from contextlib import nullcontext
from functools import wraps
from threading import get_ident
from typing import Any

from .dice import seed_numpy
from .session import MARKED, RAN, Session


def _probe(session: Session, probe: Any) -> None:
    """A game may import the probe from Loopscope, or from a copy of its own."""
    if not all(hasattr(probe, name) for name in ("frame", "update", "start")):
        return

    def frame() -> None:
        session.facts.setdefault("engine", "probe.frame()")
        session.sign(MARKED, None)

    def update(delta: float) -> nullcontext[None]:
        session.updates = (session.updates or 0) + 1
        return nullcontext()

    vars(probe).update(frame=frame, update=update, start=lambda *_, **__: None)


def _runner(session: Session, module: Any) -> None:
    real = module.Runner.tick

    @wraps(real)
    def tick(runner: Any, engine: Any, *arguments: Any, **options: Any) -> Any:
        session.facts.setdefault("engine", "Runner")
        frame = real(runner, engine, *arguments, **options)
        session.updates = frame.updates
        session.sign(RAN, id(runner))
        return frame

    module.Runner.tick = tick


def _qt_frame_source(session: Session, module: Any) -> None:
    """Qt's timers run in real time, so this source is left to the device's pacing alone."""

    def aim(source: Any, deadline: float) -> None:
        source._deadline = deadline
        source._timer.start(0)

    def wake(source: Any) -> None:
        if source in asked_for_a_rate:
            session.clock.wait((source._deadline - module.wall_clock()) / 1000)
        source.refresh = module.wall_clock()
        source._deliver(source.refresh)

    def create(source: Any, hz: float | None = None, **options: Any) -> None:
        real_create(source, hz, **options)
        if hz is not None:
            asked_for_a_rate.append(source)

    asked_for_a_rate: list[object] = []
    source_class, real_create = module.QtFrameSource, module.QtFrameSource.__init__
    source_class.__init__, source_class._aim, source_class._wake = create, aim, wake


def _asyncio(session: Session, module: Any) -> None:
    real = module.BaseEventLoop._run_once

    def run_once(loop: Any) -> None:
        if loop._scheduled and not loop._ready and get_ident() == session.clock.thread:
            session.clock.wait(loop._scheduled[0].when() - loop.time() + loop._clock_resolution)
            loop.call_soon(tuple)  # with something ready, the loop does not wait in real time
        real(loop)

    module.BaseEventLoop._run_once = run_once


PATCHES = {
    "loopscope.probe": _probe,
    "loopscope_probe": _probe,
    "probe": _probe,
    "loopscope.loops.runner": _runner,
    "loopscope_app.loop_process.timer": _qt_frame_source,
    "asyncio.base_events": _asyncio,
    "numpy.random": seed_numpy,
}
