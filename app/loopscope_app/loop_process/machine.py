"""A device made real: frames from the Qt timer, its noise, and work that burns the processor."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator

import numpy as np

from loopscope.devices import Device
from loopscope.devices.schedule import draw_slots, slot_rate
from loopscope.loops.sources import FrameCallback, wall_clock
from loopscope_app.loop_process.timer import QtFrameSource
from loopscope_app.timers import timer

LATE = 1.01  # periods; a longer gap in the schedule is a hitch, and not rounding
# Windows counts processor time in steps of 16 ms, which is too coarse to tell work from waiting.
_work_clock = wall_clock if sys.platform == "win32" else lambda: time.thread_time() * 1000
PATIENCE = 500.0  # a frame this long stops burning if a command is waiting


class Machine:
    """A frame source. A debugger's pause leaves no gap in its timestamps; a hidden tab does."""

    def __init__(self, device: Device) -> None:
        self.display = 0.0
        """The display interval that ends at the current frame."""
        self.held_up = 0.0
        """How much later the current frame came than it would have on an idle computer."""
        self.work_clock: Callable[[], float] = _work_clock
        """Times the loop's own work. An engine that may sleep or wait needs the wall clock."""
        self.ticking = False
        self.was_hidden = False
        """The current frame is the first since the tab was switched."""
        self.wanted = threading.Event()
        """Set it from any thread to cut short a frame that a spiral has made very long."""
        self._timer = QtFrameSource(device.hz)
        self._return = timer(None, lambda: self._timer.start(self._on_frame))
        self._random = np.random.default_rng(device.seed)
        self._callback: FrameCallback | None = None
        self._origin = self._last_refresh = math.nan
        self._frame_began = self._stall = self._update_cost = self._render_cost = 0.0
        self._resuming = False
        self._work = 0.0
        """What the last frame would have taken on an idle computer."""
        self.configure(device)

    def configure(self, device: Device) -> None:
        self._device = device
        self._work = max(self._work, 1000 / self._timer.hz)  # the next frame is aimed already
        self._timer.locked = device.vsync == "on"
        self._set_rate(device.switch_hz if self._is_past(device.switch_at) else device.hz)

    @property
    def running(self) -> bool:
        return self._callback is not None

    def start(self, callback: FrameCallback) -> None:
        self._callback = callback
        self.resume()

    def stop(self) -> None:
        self.pause()
        self._callback = None

    def pause(self) -> None:
        self._timer.stop()
        self._return.stop()

    def resume(self) -> None:
        if self.running and not self._timer.running:
            self._return.stop()
            self._resuming, self.was_hidden = True, False
            self._timer.start(self._on_frame)

    def hitch(self) -> None:
        self._stall += self._device.hitch_length

    def switch_tab(self) -> None:
        if self._timer.running:
            self._timer.stop()
            self.was_hidden = True
            self._return.start(round(self._device.pause_length * 1000))

    def load_update(self) -> None:
        self._burn(self._update_cost)

    def load_render(self) -> None:
        self._burn(self._render_cost)

    def _set_rate(self, hz: float) -> None:
        self._hz, self._timer.hz = hz, slot_rate(self._device, hz)
        self._slots = self._draw()

    def _draw(self) -> Iterator[tuple[float, ...]]:
        while True:
            slots = draw_slots(self._device, self._hz, 64, self._random)
            yield from zip(*(column.tolist() for column in slots[:4]), strict=True)

    def _is_past(self, seconds: float) -> bool:
        return 0 < seconds * 1000 <= self._last_refresh

    def _on_frame(self, now: float) -> None:
        device, period, self._frame_began = self._device, 1000 / self._timer.hz, now
        due = (
            max(math.ceil(self._work / period), 1) * period
            if self._timer.locked
            else max(self._work, period)
        )
        began, late = self.work_clock(), now - self._origin - self._last_refresh - due
        self.held_up, self._work = 0.0 if self._resuming or self.was_hidden else late, 0.0
        if self._resuming:
            elapsed = 0.0 if math.isnan(self._last_refresh) else self._last_refresh + period
            self._origin, self._resuming = self._timer.refresh - elapsed, False
        refresh, paused_before = self._timer.refresh - self._origin, self._is_past(device.pause_at)
        self.display = refresh - self._last_refresh if refresh else 0.0
        self._last_refresh = refresh

        gap, noise, self._update_cost, self._render_cost = next(self._slots)
        stamp = now - self._origin + noise
        if self._callback:
            self.ticking = True
            self._callback(stamp // device.grain * device.grain if device.grain else stamp)
            self.ticking = self.was_hidden = False

        stall, self._stall = max(self._stall, gap if gap > LATE * period else 0), 0.0
        self._burn(stall - (period / 2 if self._timer.locked else 0) - (wall_clock() - now))
        self._work += self.work_clock() - began + now - self._timer.refresh
        if self._is_past(device.pause_at) and not paused_before:
            self.switch_tab()
        if self._is_past(device.switch_at) and self._hz != device.switch_hz:
            self._set_rate(device.switch_hz)

    def _burn(self, milliseconds: float) -> None:
        if milliseconds <= 0:
            return
        began, worked = wall_clock(), self.work_clock()
        while (now := wall_clock()) < began + milliseconds:
            if self.wanted.is_set() and now > self._frame_began + PATIENCE:
                break
        # It counts as the time that was asked for, however much of that the processor gave us.
        self._work += min(milliseconds, now - began) - (self.work_clock() - worked)
