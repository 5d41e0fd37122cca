"""pyglet and arcade with scripted input, and no window on the screen."""

from __future__ import annotations

import heapq
import sys
from collections.abc import Callable
from functools import partial, wraps
from types import SimpleNamespace
from typing import Any

from ...clocks import MS
from ..clock import SECOND
from ..ending import has_screen
from ..pictures import small_png
from ..player import BUTTON, KEY, MOVE, Action
from ..virtual_run import VirtualRun

LONGEST_IDLE = 5 * MS  # so that input arrives on time
BUSY_TURNS = 16  # in each frame of the device's, for a loop that never waits
SLOWEST_FRAME_TIMER = 1 / 29  # seconds; a slower timer keeps time, and does not stand for frames
# Software OpenGL is slower than the game itself, so these run only for a picture.
DRAW_CALLS = ("glDraw", "glMultiDraw", "glClear", "glBlitFramebuffer")
STATE_CALLS = ("glDrawBuffer", "glClearColor", "glClearDepth", "glClearStencil")
WINDOW_CALLS = {"set_visible", "activate", "maximize", "minimize", "set_fullscreen"}
WINDOW_CALLS |= {"set_exclusive_mouse", "set_exclusive_keyboard", "set_mouse_position"}
MOTION_KEYS = ("left", "right", "up", "down", "backspace", "delete")


def _pyglet(run: VirtualRun, pyglet: Any) -> None:
    run.engine_name = run.engine_name or "pyglet"
    options = {"audio": ("silent",), "debug_gl": False, "headless": not has_screen()}
    for name, value in options.items():
        pyglet.options[name] = value


def _gl(run: VirtualRun, gl: Any) -> None:
    reads_pixels, real_read = False, gl.glReadPixels

    def draw(real: Any, *arguments: Any) -> None:
        if reads_pixels or run.wants_picture:
            real(*arguments)

    def read(*arguments: Any) -> None:
        nonlocal reads_pixels
        reads_pixels = bool(run.times) and not run.skips_drawing
        real_read(*arguments)

    for name, real in list(vars(gl).items()):
        if name.startswith(DRAW_CALLS) and not name.startswith(STATE_CALLS):
            setattr(gl, name, partial(draw, real))
    gl.glReadPixels, gl.unwatched_read = read, real_read


def _skip(names: tuple[str, ...], run: VirtualRun, module: Any) -> None:
    """Leave out the `draw` of some classes, which is mostly Python."""
    for name in names if run.skips_drawing else ():
        if hasattr(module, name):
            getattr(module, name).draw = lambda *_, **__: None


def _window(run: VirtualRun, module: Any) -> None:
    window_class, real_create = module.Window, module.BaseWindow.__init__

    @wraps(real_create)
    def create(window: Any, *arguments: Any, **options: Any) -> None:
        real_create(window, *arguments[:6], **{**options, "visible": False})
        # A window that is shown is told its size, and games set themselves up then.
        event = "_on_internal_resize" if hasattr(window, "_on_internal_resize") else "on_resize"
        window._event_queue.extend([(event, window.width, window.height), ("on_expose",)])

    def dispatch_events(window: Any) -> None:
        window._allow_dispatch_event = True
        while window._event_queue:
            event = window._event_queue[0]
            del window._event_queue[0]
            window.dispatch_event(*event)
        _play_input(run)
        window._allow_dispatch_event = False

    module.BaseWindow.__init__ = create
    setattr(window_class, "present" if hasattr(window_class, "present") else "flip", _present(run))
    window_class.dispatch_events = window_class.dispatch_pending_events = dispatch_events
    window_class.set_vsync = lambda window, vsync: setattr(window, "_vsync", vsync)
    for name in WINDOW_CALLS:
        setattr(window_class, name, lambda *_, **__: None)
    if window_class.__name__ == "HeadlessWindow":  # pyglet.input cannot be imported without this
        module.xlib = SimpleNamespace(XlibEventHandler=lambda event: lambda handler: handler)


def _present(run: VirtualRun) -> Any:
    def present(window: Any) -> None:
        if run.wants_picture:
            gl = sys.modules.get("pyglet.gl.gl") or sys.modules["pyglet.graphics.api.gl.gl"]
            width, height = window.get_framebuffer_size()
            pixels = (gl.GLubyte * (width * height * 4))()
            gl.unwatched_read(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
            run.pictures.append((run.time, small_png(bytes(pixels), width, height)))

    return present


def _context(run: VirtualRun, module: Any) -> None:
    """pyglet 3's own loop presents through the window's context."""
    real, present = module.SurfaceContext.frame_end, _present(run)

    def frame_end(context: Any) -> None:
        context.present = partial(present, context.window)
        real(context)

    module.SurfaceContext.frame_end = frame_end


def _app(run: VirtualRun, app: Any) -> None:
    was_stopped = False

    def step(loop: Any, timeout: float | None = None) -> bool:
        nonlocal was_stopped
        loop.dispatch_posted_events()
        clock = app.event_loop.clock
        if run.is_stopped and _set_frame_timers(clock, lambda timer: clock.time()):
            was_stopped = True
            run.clock.end_stop()
        elif was_stopped:  # or pyglet would go on firing them in pairs
            _set_frame_timers(clock, lambda timer: timer.last_ts + timer.interval)
            was_stopped = False
        elif timeout == 0:
            # A faster machine makes more turns, which shows what is done on each.
            run.clock.spend(SECOND / run.request["pacing"]["hz"] / BUSY_TURNS)
        else:
            run.clock.wait(min((timeout or 1) * SECOND + 1, LONGEST_IDLE))
        _play_input(run)
        return True

    type(app.platform_event_loop).step = step
    if sys.platform == "darwin":  # whose own loop would hand control to Cocoa
        type(app.event_loop).run = app.base.EventLoop.run


def _set_frame_timers(clock: Any, due: Callable[[Any], float]) -> bool:
    """Say when the timers that run once a frame next fire. Returns whether there are any."""
    timers = clock._schedule_interval_items
    of_frames = [timer for timer in timers if 0 < timer.interval <= SLOWEST_FRAME_TIMER]
    for timer in of_frames:
        timer.next_ts = due(timer)
    heapq.heapify(timers)
    return bool(of_frames)


def _input(run: VirtualRun, module: Any) -> None:
    """A real controller must not reach the game."""
    for name in ("get_devices", "get_joysticks", "get_controllers", "get_tablets"):
        setattr(module, name, lambda *_, **__: [])
    if base := getattr(module.base, "ControllerManager", None):  # new in pyglet 2
        module.ControllerManager = type(base.__name__, (base,), {"get_controllers": lambda _: []})


def _arcade_window(run: VirtualRun, module: Any) -> None:
    run.engine_name = "arcade"
    # Told that it has no screen, arcade 2 would run another loop than the game's players get.
    module.Window.headless = property(lambda window: False, lambda window, value: None)


def _arcade(run: VirtualRun, arcade: Any) -> None:
    _skip(("SpriteList", "Text"), run, arcade)
    for name in list(vars(arcade)) if run.skips_drawing else ():
        if name.startswith("draw_") and callable(getattr(arcade, name)):
            setattr(arcade, name, lambda *_, **__: None)


def _play_input(run: VirtualRun) -> None:
    module = sys.modules.get("pyglet.window")
    for window in list(sys.modules["pyglet"].app.windows)[:1]:
        for action in run.due_input((window.width, window.height)):
            (_key if action.kind == KEY else _mouse)(run, module, window, action)


def _key(run: VirtualRun, module: Any, window: Any, action: Action) -> None:
    symbol = run.player.key_code(module.key, "", action.name)
    if symbol is not None:
        window.dispatch_event("on_key_press" if action.down else "on_key_release", symbol, 0)
        if action.down and 32 <= symbol < 127:
            window.dispatch_event("on_text", chr(symbol))
        elif action.down and action.name in MOTION_KEYS:
            window.dispatch_event("on_text_motion", symbol)


def _mouse(run: VirtualRun, module: Any, window: Any, action: Action) -> None:
    def code(name: str) -> int:
        return getattr(module.mouse, name.upper(), 0)

    x, from_top = run.player.pointer((window.width, window.height))
    y, held = window.height - from_top, sum(map(code, run.player.holding(BUTTON)))
    movement = (x, y, action.step[0], -action.step[1])
    if action.kind == MOVE and held:
        window.dispatch_event("on_mouse_drag", *movement, held, 0)
    elif action.kind == MOVE:
        window.dispatch_event("on_mouse_motion", *movement)
    elif code(action.name):
        name = "on_mouse_press" if action.down else "on_mouse_release"
        window.dispatch_event(name, x, y, code(action.name), 0)


PATCHES: dict[str, Any] = {
    "pyglet": _pyglet,
    "pyglet.gl.gl": _gl,
    "pyglet.graphics.api.gl.gl": _gl,
    "pyglet.graphics.api.base": _context,
    "pyglet.graphics": partial(_skip, ("Batch",)),
    "pyglet.window": _window,
    "pyglet.app": _app,
    "pyglet.input": _input,
    "arcade.application": _arcade_window,
    "arcade": _arcade,
}
