"""The keys of a keyboard as a page knows them, and which of them a script listens for."""

import re
from typing import Any, NamedTuple

from tree_sitter import Node

from loopscope.source.javascript.syntax import ancestors, field, text
from loopscope.source.javascript.values import called


class Key(NamedTuple):
    key: str
    code: str
    number: int
    name: str
    """As `--press` has it."""


def _key(key: str, code: str, number: int, *names: str) -> Key:
    return Key(key, code, number, (names[0] if names else key.strip() or code).lower())


# Each key's `key`, `code` and `keyCode` on a US keyboard, and then its other names.
_NAMED: tuple[tuple[Any, ...], ...] = (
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
_ALL = [(_key(*row), [row[0], row[1], *row[3:]]) for row in _NAMED]
KEYS = {name.lower(): key for key, names in _ALL for name in names}
_NUMBERED = {str(key.number): key for key, _ in _ALL if "Numpad" not in key.code}
_CODE = re.compile(r"Arrow[A-Z]\w+|Key[A-Z]|Space|Enter")
_AFFIXES = re.compile(r"^key(down|up)[-_]|^key_|_arrow$|(?<=space)bar$")
_ABOUT_KEYS = re.compile(rb"key|\.code\b|\.which\b|pressed", re.IGNORECASE)
_CURSORS = ("left", "right", "up", "down", "space")
LONGEST_CONTEXT = 200  # bytes
CONTEXT_DEPTH = 4


def keys_at(node: Node) -> tuple[str, ...]:
    """The keys that one node names."""
    if node.type == "call_expression":
        return _CURSORS if called(node) == "createCursorKeys" else ()
    word = text(node) if node.type.endswith(("identifier", "number", "string_fragment")) else ""
    if node.type == "number":
        key = _NUMBERED.get(word)
    elif node.type == "string_fragment" or word[:1].isupper():
        key = KEYS.get(_AFFIXES.sub("", word.lower()))
    else:
        return ()
    is_sure = _CODE.fullmatch(word) or word.endswith("_ARROW")
    return (key.name,) if key and (is_sure or _is_about_keys(node)) else ()


def _is_about_keys(node: Node) -> bool:
    """Whether it is compared with, passed to or filed under something that mentions keys."""
    for outer, _ in zip(ancestors(node), range(CONTEXT_DEPTH), strict=False):
        if outer.type == "switch_case" and outer.parent and outer.parent.parent:
            return bool(_ABOUT_KEYS.search(field(outer.parent.parent, "value").text or b""))
        if outer.type.endswith(("_statement", "_block", "_declaration")):
            return False
        is_table = outer.type in ("pair", "variable_declarator", "assignment_expression")
        context = outer.children[0] if is_table else outer
        is_short = context.end_byte - context.start_byte <= LONGEST_CONTEXT
        if is_short and _ABOUT_KEYS.search(context.text or b""):
            return True
    return False
