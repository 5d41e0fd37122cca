"""Has Linux itself refuse writes and connections, which covers C code and every child too."""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Iterable
from typing import Any

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # system calls
ASK_VERSION, PATH_BENEATH, NO_NEW_PRIVILEGES = 1, 1, 38
WRITE_FILE, REMOVE_MAKE_AND_MOVE, TRUNCATE = 0x2, 0x3FF0, 0x4000
CONNECT_TCP = 0x2
# The versions of Landlock that brought each. The first could not allow a move between folders.
WITH_MOVES, WITH_TRUNCATE, WITH_TCP = 2, 3, 4


def is_available() -> bool:
    return _version() >= WITH_MOVES


def restrict(writable: Iterable[str], offline: bool) -> bool:
    """For this thread and all that it starts, for good. Returns whether it is in force."""
    version = _version()
    if sys.platform != "linux" or version < WITH_MOVES:
        return False
    writes = WRITE_FILE | REMOVE_MAKE_AND_MOVE | TRUNCATE * (version >= WITH_TRUNCATE)
    handled = struct.pack("QQ", writes, CONNECT_TCP * (offline and version >= WITH_TCP))
    rules = _call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for folder in filter(os.path.isdir, writable):
        opened = os.open(folder, os.O_PATH)
        _call("syscall", ADD_RULE, rules, PATH_BENEATH, struct.pack("=Qi", writes, opened), 0)
        os.close(opened)
    _call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    is_in_force = _call("syscall", RESTRICT_SELF, rules, 0) == 0
    os.close(rules)
    return is_in_force


def _version() -> int:
    try:
        return _call("syscall", CREATE_RULESET, 0, 0, ASK_VERSION) if sys.platform == "linux" else 0
    except ImportError:  # Python can be built without ctypes
        return 0


def _call(function: str, *arguments: Any) -> int:
    import ctypes

    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    return int(getattr(ctypes.CDLL(None), function)(*words))
