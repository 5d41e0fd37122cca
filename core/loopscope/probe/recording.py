"""Follows a game from frame to frame on the real clock, and writes its tape."""

from __future__ import annotations

import atexit
import os
import sys
from _thread import get_ident
from contextlib import suppress
from time import perf_counter_ns

from .causes import Causes
from .clocks import MS
from .engine import Engine
from .hangs import Hangs
from .output import say
from .sampler import Sampler
from .sites import Sites
from .steering import Steering
from .stopwatch import IDLE
from .tapes import TapeWriter
from .taping import Options, Taping

FLUSH = 200 * MS  # a killed game loses no more than this and one frame
LIVE_FLUSH = 40 * MS  # often enough for plots to move smoothly
LONG_IDLE = 100 * MS  # a frame that waited this long for the player says nothing about the loop
SILENCE = 1000 * MS  # without the surest sign of a frame, after which a lesser one will do
VERSIONED = ("pygame", "pyglet", "arcade", "pymunk", "pyxel", "raylib", "panda3d")
LOWEST_RATE, HIGHEST_RATE = 0.1, 10_000  # Hz; a tape with another would be refused


class Recording(Taping):
    def _prepare(self) -> None:
        super()._prepare()
        self.steering, self.sites = Steering(self), Sites(self)
        self.hangs = Hangs(self, self.steering)
        self._causes: Causes | None = None
        self._flushed = 0
        self._written_rate = 0.0

    def start(self, options: Options) -> bool:
        if self.options.path:
            return False
        self.options, self.active = options, True
        self._prepare()
        if options.steered:
            self.clock.install()
        atexit.register(self.exit)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._after_fork)
        return True

    def beat(self, sign: int, site: object, engine: Engine, tape: TapeWriter | None = None) -> None:
        """The game gave a sign of a new frame. A Runner brings its own `tape`."""
        if not self.active:
            return
        try:
            if engine not in self.engines:
                self._meet(engine)
            before, site_before = self.signs.sign, self.signs.site
            if not self.signs.begins_frame(sign, site, self.drawn, self._has_gone_silent):
                return
            is_new = sign != before or site != site_before
            if is_new and (tape or (sign > before and not self.tape.output.created)):
                self._begin_tape(engine, tape)
            self._next_frame()
        except Exception as error:
            self.fail(error)
        if self.is_due():
            raise SystemExit  # as if the game had called sys.exit

    def refresh_rate(self, real: float) -> float:
        real = super().refresh_rate(real)
        return self.steering.pacer.hz if self.steering.pacer else real

    def note_site(self, what: str, function: object = None, **facts: object) -> None:
        self.sites.note(what, function, facts)

    def flush(self) -> None:
        self._flushed = perf_counter_ns()
        self.sites.look_again()
        super().flush()
        self.steering.review()

    def fail(self, error: Exception) -> None:
        say(f"the recording stopped: {error!r}")
        with suppress(Exception):
            self.steering.release()
        self.stop()

    def exit(self) -> None:
        error = getattr(sys, "last_value", None)
        self.stop(error)
        self.link.close()

    def stop(self, error: BaseException | None = None) -> None:
        """Write what is left. `error` is what ended the game, if anything did."""
        with self.tape.lock:
            if not self.active:
                return
            self.active = False
            with suppress(Exception):
                self.hangs.finish(error)
                if isinstance(error, Exception):
                    import traceback

                    lines = traceback.format_exception(type(error), error, error.__traceback__)
                    self.link.report("crashed", traceback="".join(lines))
            self.tape.output.close()
            if self._causes:
                self._causes.close()
                self.link.report("finished", pid=os.getpid())

    def _wait_for_device(self) -> None:
        self.steering.pace(self.has_updated)

    def _charge_update(self) -> None:
        self.steering.charge_update()

    def _has_gone_silent(self, sign: int, repeats: int) -> bool:
        return perf_counter_ns() - (self.sampler.frame_began if self.sampler else 0) > SILENCE

    def _meet(self, engine: Engine) -> None:
        self.engines.append(engine)
        if not self.engine_name and engine.name:
            self.tape.output.header["engine"] = self.engine_name = engine.name

    def _begin_tape(self, engine: Engine, tape: TapeWriter | None) -> None:
        """A surer sign came before anything was written, so the frames so far were a splash."""
        if self.tape.output.created:
            self.tape.flush()
        self.tape, self.began = tape or TapeWriter(self.new_output()), 0
        self._flushed, self._written_rate = perf_counter_ns(), 0.0
        self.engine_name = engine.name or self.engine_name
        self.tape.output.header.update(engine=self.engine_name, source=engine.source)
        if self.options.origin:
            self.tape.output.header["origin"] = {**self.options.origin, "versions": _versions()}
        self.sites.write_all()
        if not self.sampler:
            self.thread, self.first_frame = get_ident(), self.clock.now()
            if self.options.seconds is not None:
                self.deadline = min(self.deadline, perf_counter_ns() + self.options.seconds * 1e9)
            self.sampler = Sampler(self.stopwatch, self.hangs.look, self.fail)
            self._causes = Causes(self.sampler)
            self.link.report("started", pid=os.getpid())
        self.steering.remark()

    def _next_frame(self) -> None:
        self.pace_if_not_drawn()
        now, spent, tape, causes = self.clock.now(), self.stopwatch.lap(), self.tape, self._causes
        assert causes
        first, self.delta, self.began = not self.began, now - self.began, now
        tape.next_row(None if first else (self.delta, spent), self.updates, self.drawn)
        self.updates, self.drawn, self._paced = [], False, False
        if self.rate != self._written_rate:
            self._write_rate()
        if first:
            self.delta = 0
        else:
            for cause in causes.explain(self.delta, spent, self.rate):
                tape.event("cause", cause)
            if spent[IDLE] > LONG_IDLE:
                tape.event("hidden", {}, "waiting for the player")

        every = LIVE_FLUSH if self.options.live else FLUSH
        flushing = perf_counter_ns() - self._flushed >= every and tape.begun
        if flushing:
            self.flush()
        listening = flushing or first or self.options.steered
        if (listening and self.steering.between_frames(self.delta)) or first:
            causes.begin_frame()

    def _write_rate(self) -> None:
        self._written_rate = self.rate
        hz = float(self.rate) if LOWEST_RATE <= self.rate <= HIGHEST_RATE else 0.0
        if self.tape.frame or self.tape.output.created:
            self.tape.event("rate", {"hz": hz})
        else:
            self.tape.output.header["hz"] = hz or None

    def _after_fork(self) -> None:
        if self._causes:
            self._causes.close()
        self._prepare()


def _versions() -> dict[str, str]:
    versions = {"Python": sys.version.split()[0]}
    for name, module in ((name, sys.modules.get(name)) for name in VERSIONED):
        fields = getattr(module, "__dict__", {})
        found = (fields.get(field) for field in ("__version__", "version", "VERSION"))
        if version := next((each for each in found if isinstance(each, str)), ""):
            versions[name + "-ce" * bool(fields.get("IS_CE"))] = version
    return versions
