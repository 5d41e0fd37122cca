"""pyglet and arcade on the virtual clock, with scripted input and no window on the screen."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from functools import wraps
from types import SimpleNamespace
from typing import Any

from .pictures import small_png
from .session import DISPATCHED, PRESENTED, Session

IDLE_SECONDS = 0.005  # the longest wait, so that input arrives on time
BUSY_SECONDS = 1e-4  # a turn of a loop that never waits
KEY_CONSTANTS = {"enter": "return", "shift": "lshift", "ctrl": "lctrl", "alt": "lalt"}
# Software OpenGL is slower than the game itself, so these run only for a picture.
DRAW_CALLS = ("glDraw", "glMultiDraw", "glClear", "glBlitFramebuffer")
STATE_CALLS = ("glDrawBuffer", "glClearColor", "glClearDepth", "glClearStencil")


def _pyglet(session: Session, pyglet: Any) -> None:
    session.facts.setdefault("engine", "pyglet")
    has_screen = sys.platform != "linux" or bool(os.environ.get("DISPLAY"))
    options = {"audio": ("silent",), "debug_gl": False, "vsync": False, "headless": not has_screen}
    for name, value in options.items():
        pyglet.options[name] = value


def _gl(session: Session, gl: Any) -> None:
    def skipping(real: Any) -> Any:
        return lambda *arguments: real(*arguments) if session.wants_picture else None

    for name, real in list(vars(gl).items()):
        if name.startswith(DRAW_CALLS) and not name.startswith(STATE_CALLS):
            setattr(gl, name, skipping(real))


def _window(session: Session, module: Any) -> None:
    window_class, real_create = module.Window, module.BaseWindow.__init__
    script = _ScriptedInput(session, module)

    @wraps(real_create)
    def create(window: Any, *arguments: Any, **options: Any) -> None:
        real_create(window, *arguments, **{**options, "visible": False})

    def flip(window: Any) -> None:
        if session.wants_picture:
            session.pictures.append((session.time, _picture(window)))
        # Arcade skips some draws, so its updates are its frames.
        if session.facts["engine"] != "arcade" or not _event_loop().is_running:
            session.sign(PRESENTED, id(window))

    def dispatch_events(window: Any) -> None:
        window._allow_dispatch_event = True
        while window._event_queue:
            window.dispatch_event(*window._event_queue.pop(0))
        script.dispatch_due()
        window._allow_dispatch_event = False

    module.BaseWindow.__init__ = create
    window_class.flip = flip
    window_class.dispatch_events = dispatch_events
    for name in ("set_visible", "activate", "maximize", "set_exclusive_mouse", "set_fullscreen"):
        setattr(window_class, name, lambda *_, **__: None)
    if window_class.__name__ == "HeadlessWindow":  # pyglet.input cannot be imported without this
        module.xlib = SimpleNamespace(XlibEventHandler=lambda event: lambda handler: handler)
    session.before_idle.append(script.dispatch_due)


def _app(session: Session, app: Any) -> None:
    def step(loop: Any, timeout: float | None = None) -> bool:
        loop.dispatch_posted_events()
        wait = IDLE_SECONDS if timeout is None else min(timeout or BUSY_SECONDS, IDLE_SECONDS)
        if not app.windows and timeout is not None and timeout <= IDLE_SECONDS:
            session.clock.wait(wait)
            session.sign(PRESENTED, None)  # with no window, each timer that falls due is a frame
            return True
        session.clock.wait(wait)
        for call in session.before_idle:
            call()
        return True

    type(app.platform_event_loop).step = step
    if sys.platform == "darwin":  # whose own loop would hand control to Cocoa
        type(app.event_loop).run = app.base.EventLoop.run


def _input(session: Session, module: Any) -> None:
    """A real controller must not reach the game."""
    for name in ("get_devices", "get_joysticks", "get_controllers", "get_tablets"):
        setattr(module, name, lambda *_, **__: [])
    if base := getattr(module.base, "ControllerManager", None):  # new in pyglet 2
        module.ControllerManager = type(base.__name__, (base,), {"get_controllers": lambda _: []})


def _arcade(session: Session, module: Any) -> None:
    session.facts["engine"] = "arcade"
    real = module.Window._dispatch_updates

    @wraps(real)
    def dispatch_updates(window: Any, *arguments: Any, **options: Any) -> None:
        real(window, *arguments, **options)
        session.sign(DISPATCHED, id(window))

    module.Window._dispatch_updates = dispatch_updates


def _event_loop() -> Any:
    return sys.modules["pyglet"].app.event_loop


def _windows() -> list[Any]:
    return list(sys.modules["pyglet"].app.windows)


def _scheduled() -> Iterator[object]:
    """The owners of the functions that pyglet's clock calls."""
    clock = _event_loop().clock
    items = [*clock._schedule_items, *clock._schedule_interval_items, clock._current_interval_item]
    functions = [item.func for item in items if item]
    for function in sorted(functions, key=lambda each: getattr(each, "__qualname__", "")):
        yield getattr(function, "__self__", function)


def _picture(window: Any) -> bytes:
    gl = sys.modules["pyglet.gl"]
    width, height = window.get_framebuffer_size()
    pixels = ctypes.create_string_buffer(width * height * 4)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels)
    return small_png(pixels.raw, width, height)


class _ScriptedInput:
    def __init__(self, session: Session, module: Any) -> None:
        self._session, self._module = session, module
        self._position: tuple[int, int] | None = None
        self._buttons = 0

    def dispatch_due(self) -> None:
        for event in self._session.due_input():
            for window in _windows()[:1]:
                if event["type"] == "key":
                    self._key(window, event["name"], event["down"])
                else:
                    self._mouse(window, event)

    def _key(self, window: Any, name: str, down: bool) -> None:
        constant = KEY_CONSTANTS.get(name, name.replace("left ", "l").replace("right ", "r"))
        constant = constant.replace("kp_", "num_")
        symbol = getattr(self._module.key, constant.upper(), ord(name) if len(name) == 1 else None)
        if symbol is None:
            self._session.notes.add(f"pyglet has no key called {name}, so it was not pressed.")
            return
        window.dispatch_event("on_key_press" if down else "on_key_release", symbol, 0)
        if down and 32 <= symbol < 127:
            window.dispatch_event("on_text", chr(symbol))

    def _mouse(self, window: Any, event: dict[str, Any]) -> None:
        x, y = before = self._position or (window.width // 2, window.height // 2)
        if event["x"] is not None and event["y"] is not None:
            x, y = self._position = (round(event["x"]), round(window.height - event["y"]))
            movement = (x, y, x - before[0], y - before[1])
            if self._buttons:
                window.dispatch_event("on_mouse_drag", *movement, self._buttons, 0)
            else:
                window.dispatch_event("on_mouse_motion", *movement)
        button = getattr(self._module.mouse, event["name"].upper(), 0)
        if event["type"] == "button" and button:
            self._buttons = self._buttons | button if event["down"] else self._buttons & ~button
            name = "on_mouse_press" if event["down"] else "on_mouse_release"
            window.dispatch_event(name, x, y, button, 0)


PATCHES = {
    "pyglet": _pyglet,
    "pyglet.gl.gl": _gl,
    "pyglet.window": _window,
    "pyglet.app": _app,
    "pyglet.input": _input,
    "arcade.application": _arcade,
}
