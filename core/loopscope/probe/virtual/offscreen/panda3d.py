"""Panda3D, and so Ursina, with scripted input and a window that is drawn only for pictures."""

from __future__ import annotations

import sys
from functools import wraps
from typing import Any

from ...engines.panda3d import RENDER_TASK
from ...engines.wrappers import keep_rate
from ..clock import SECOND
from ..ending import needs_screen
from ..pictures import small_png
from ..player import KEY, MOVE, spellings
from ..virtual_run import VirtualRun

# Panda3D has no hidden window that takes input, so this one lies off the screen.
SETTINGS = "audio-library-name null\nfullscreen #f\nwin-origin -20000 -20000\nmodel-cache-dir {}"
BUTTONS = {"left": "mouse1", "middle": "mouse2", "right": "mouse3"}


class Stage:
    def __init__(self, run: VirtualRun, core: Any) -> None:
        self._run, self._core = run, core
        self._clock = core.ClockObject.getGlobalClock()
        self.base: Any = None

    def take_clock(self) -> None:
        """Panda3D tells its cap only as the step that it would take outside real time."""
        clock, modes = self._clock, self._core.ClockObject
        if clock.getMode() == modes.MLimited:
            clock.setMode(modes.MNonRealTime)
            clock.tick()
            self._run.rate = round(1 / clock.getDt(), 3)
        clock.setMode(modes.MSlave)

    def next_frame(self) -> None:
        run, clock = self._run, self._clock
        seconds = run.began / SECOND
        clock.setDt(run.delta / SECOND or 1 / 60)
        clock.setFrameTime(seconds)
        clock.setRealTime(seconds)
        clock.setFrameCount(clock.getFrameCount() + 1)
        if hasattr(self.base.win, "getInputDevice"):
            self._play_input(self.base.win)

    def render(self, real: Any, task: Any) -> Any:
        run, window = self._run, self.base.win
        self.take_clock()
        outputs = [] if run.wants_picture else self.base.graphicsEngine.getWindows()
        undrawn = [output for output in outputs if output.isActive()]
        for output in undrawn:
            output.setActive(False)
        result = real(self.base, task)
        for output in undrawn:
            output.setActive(True)
        if window and run.wants_picture and (shot := window.getScreenshot()):
            pixels, size = bytes(shot.getRamImageAs("RGBA")), (shot.getXSize(), shot.getYSize())
            run.pictures.append((run.time, small_png(pixels, *size)))
        keep_rate(run)
        return result

    def _play_input(self, window: Any) -> None:
        device, player = window.getInputDevice(0), self._run.player
        size, registry = (window.getXSize(), window.getYSize()), self._core.ButtonRegistry.ptr()
        for action in self._run.due_input(size):
            device.set_pointer_in_window(*player.pointer(size))
            names = spellings(action.name) if action.kind == KEY else [BUTTONS.get(action.name, "")]
            button = next(filter(None, map(registry.findButton, names)), None)
            if action.kind != MOVE and button:
                (device.button_down if action.down else device.button_up)(button)
                if action.kind == KEY:
                    (device.raw_button_down if action.down else device.raw_button_up)(button)


def _core(run: VirtualRun, core: Any) -> None:
    if "ursina" in sys.modules:  # which measures the screen as it is imported
        needs_screen(run)


def _show_base(run: VirtualRun, module: Any) -> None:
    core, show_base = sys.modules["panda3d.core"], module.ShowBase
    stage, real_create = Stage(run, core), show_base.__init__
    real_render = getattr(show_base, RENDER_TASK)

    @wraps(real_create)
    def create(base: Any, *arguments: Any, **options: Any) -> None:
        if (options.get("windowType") or core.ConfigVariableString("window-type")) != "none":
            needs_screen(run)
        core.loadPrcFileData("", SETTINGS.format(core.Filename.fromOsSpecific(str(run.cache))))
        run.engine_name = "Ursina" if "ursina" in sys.modules else "Panda3D"
        stage.base = base
        real_create(base, *arguments, **options)
        stage.take_clock()
        stage.next_frame()
        run.at_frame.append(stage.next_frame)

    show_base.__init__ = create
    setattr(show_base, RENDER_TASK, lambda base, task: stage.render(real_render, task))


PATCHES = {"panda3d.core": _core, "direct.showbase.ShowBase": _show_base}
