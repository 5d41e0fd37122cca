"""Input as a page receives it. Keys may have pygame's names, or a browser's."""

from typing import Any

from loopscope.check.runs import Input
from loopscope.errors import SettingError

# Each key's `key`, `code` and `keyCode` on a US keyboard, and then its other names.
_NAMED = (
    (" ", "Space", 32),
    ("Enter", "Enter", 13, "return"),
    ("Escape", "Escape", 27, "esc"),
    ("Tab", "Tab", 9),
    ("Backspace", "Backspace", 8),
    ("Delete", "Delete", 46),
    ("Insert", "Insert", 45),
    ("Home", "Home", 36),
    ("End", "End", 35),
    ("PageUp", "PageUp", 33),
    ("PageDown", "PageDown", 34),
    ("ArrowLeft", "ArrowLeft", 37, "left"),
    ("ArrowUp", "ArrowUp", 38, "up"),
    ("ArrowRight", "ArrowRight", 39, "right"),
    ("ArrowDown", "ArrowDown", 40, "down"),
    ("Shift", "ShiftRight", 16, "rightshift", "rshift"),
    ("Shift", "ShiftLeft", 16, "leftshift", "lshift"),
    ("Control", "ControlRight", 17, "rightctrl", "rctrl"),
    ("Control", "ControlLeft", 17, "leftctrl", "lctrl", "ctrl"),
    ("Alt", "AltRight", 18, "rightalt", "ralt"),
    ("Alt", "AltLeft", 18, "leftalt", "lalt"),
    ("Meta", "MetaLeft", 91, "leftmeta"),
    ("CapsLock", "CapsLock", 20),
    (";", "Semicolon", 186),
    ("=", "Equal", 187, "equals"),
    (",", "Comma", 188),
    ("-", "Minus", 189),
    (".", "Period", 190),
    ("/", "Slash", 191),
    ("`", "Backquote", 192),
    ("[", "BracketLeft", 219),
    ("\\", "Backslash", 220),
    ("]", "BracketRight", 221),
    ("'", "Quote", 222),
    *((str(digit), f"Numpad{digit}", 96 + digit) for digit in range(10)),
    *((str(digit), f"Digit{digit}", 48 + digit) for digit in range(10)),
    *((chr(code).lower(), f"Key{chr(code)}", code) for code in range(65, 91)),
    *((f"F{number}", f"F{number}", 111 + number) for number in range(1, 13)),
)
_KEYS = {
    str(name).lower(): {"key": key, "code": code, "keyCode": number}
    for key, code, number, *others in _NAMED
    for name in (key, code, *others)
}
_BUTTONS = {"middle": 1, "right": 2}


def for_page(event: Input) -> dict[str, Any]:
    """The `Input` of check/input.js."""
    return {
        "at": event.at,
        "type": event.type,
        "down": event.down,
        "key": _key(event.name) if event.type == "key" else None,
        "button": _BUTTONS.get(event.name, 0),
        "x": event.x,
        "y": event.y,
    }


def _key(name: str) -> dict[str, Any]:
    plain = name.lower() if len(name) == 1 else name.lower().replace(" ", "").replace("_", "")
    if plain in _KEYS:
        return _KEYS[plain]
    if len(name) == 1:
        return {"key": name, "code": "", "keyCode": 0}
    raise SettingError(f"a page has no key called {name!r:.40}: try space, enter, left, a or 1")
