"""Keys and mouse for `record --keys`, as the game reads them: from its events, or by polling."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from ..inputs import Inputs
from ..stand_in import stand_in

BUTTONS = ("left", "middle", "right")
PYGLET_BUTTONS = {1: "left", 2: "middle", 4: "right"}
PYGLET_KEYS = {"enter": "return", "num_enter": "kp_enter"}


def _pygame(inputs: Inputs, pygame: Any) -> None:
    # The constants' names are the same on every keyboard layout, unlike those of key.name.
    names = {key: name[2:].lower() for name, key in vars(pygame).items() if name.startswith("K_")}
    mouse_position = pygame.mouse.get_pos
    from_queue: set[str] = set()  # polling is ahead of the queue, so it counts only without one

    def on_event(event: Any) -> None:
        if event.type in (pygame.KEYDOWN, pygame.KEYUP):
            from_queue.add("keys")
            inputs.key(names.get(event.key, ""), event.type == pygame.KEYDOWN)
        elif event.type == pygame.MOUSEMOTION:
            from_queue.add("moves")
            inputs.move(*event.pos)
        elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
            from_queue.add("buttons")
            name = dict(enumerate(BUTTONS, 1)).get(event.button, "")
            inputs.button(name, event.type == pygame.MOUSEBUTTONDOWN, *event.pos)

    def on_events(events: list[Any]) -> None:
        # Some mice report thousands of moves a second. Of each run of them, the last will do.
        for event, following in zip(events, [*events[1:], None]):
            if not (following and event.type == following.type == pygame.MOUSEMOTION):
                on_event(event)

    def on_keys(pressed: Any) -> None:
        if "keys" not in from_queue:
            for key, name in names.items():
                inputs.key(name, bool(pressed[key]))

    def on_buttons(pressed: Any) -> None:
        if "buttons" not in from_queue:
            for name, down in zip(BUTTONS, pressed):
                inputs.button(name, bool(down), *mouse_position())

    def on_position(position: Any) -> None:
        if "moves" not in from_queue:
            inputs.move(*position)

    _watch(pygame.event, "get", on_events)
    _watch(pygame.event, "poll", on_event)
    _watch(pygame.event, "wait", on_event)
    _watch(pygame.key, "get_pressed", on_keys)
    _watch(pygame.mouse, "get_pressed", on_buttons)
    _watch(pygame.mouse, "get_pos", on_position)


def _watch(module: Any, name: str, see: Callable[[Any], None]) -> None:
    real = getattr(module, name)

    def watched(*args: Any, **kwargs: Any) -> Any:
        result = real(*args, **kwargs)
        with suppress(AttributeError, TypeError):  # a game may post events that lack some fields
            see(result)
        return result

    setattr(module, name, stand_in(real, watched))


def _pyglet(inputs: Inputs, module: Any) -> None:
    real = module.BaseWindow.dispatch_event

    @wraps(real)
    def dispatch_event(window: Any, *event: Any) -> Any:
        _note_input(inputs, module.key, window, event)
        return real(window, *event)

    module.BaseWindow.dispatch_event = dispatch_event


def _note_input(inputs: Inputs, keys: Any, window: Any, event: tuple[Any, ...]) -> None:
    kind, *args = event
    if kind in ("on_key_press", "on_key_release"):
        name = keys.symbol_string(args[0]).lower().lstrip("_")
        inputs.key(PYGLET_KEYS.get(name, name.replace("num_", "kp_")), kind == "on_key_press")
    elif kind in ("on_mouse_motion", "on_mouse_drag"):
        inputs.move(args[0], window.height - 1 - args[1])
    elif kind in ("on_mouse_press", "on_mouse_release"):
        down = kind == "on_mouse_press"
        inputs.button(PYGLET_BUTTONS.get(args[2], ""), down, args[0], window.height - 1 - args[1])


PATCHES = {"pygame": _pygame, "pyglet.window": _pyglet}
