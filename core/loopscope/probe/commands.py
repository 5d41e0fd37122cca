"""Tells which commands start a Python that will load the probe."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

PYTHON = re.compile(r"((python|pypy)(3[\d.]*)?[tw]?|pyw?)(\.exe|\.bat)?", re.IGNORECASE)
OPTION_WITH_VALUE = re.compile(r"-([a-zA-Z]*?)([cmWX].*)?", re.DOTALL)
# With these, Python would not run our start-up code. -I also means -s, which can stay.
ISOLATING = str.maketrans({"E": None, "S": None, "I": "s"})
WINDOWS_WORD = re.compile(r'(?:[^\s"]|"[^"]*")+')


def split(command: str) -> list[str]:
    """Its words, as this system's shell would split them. An open quote raises ValueError."""
    if os.name == "nt":  # where a backslash is no escape
        return [word.replace('"', "") for word in WINDOWS_WORD.findall(command)]
    import shlex

    return shlex.split(command)


def is_python(program: str) -> bool:
    return bool(PYTHON.fullmatch(Path(program).name))


def without_isolation(words: Sequence[str]) -> list[str]:
    """A Python command, less the options that keep the probe out."""
    kept, rest = [words[0]], list(words[1:])
    while rest and rest[0].startswith("-") and rest[0] not in ("-", "--"):
        word = rest.pop(0)
        option = OPTION_WITH_VALUE.fullmatch(word)
        flags, valued = option.groups("") if option else ("", word[1:])
        if cleaned := flags.translate(ISOLATING) + valued:
            kept.append(f"-{cleaned}")
        if valued[:1] in ("c", "m"):
            break
        if valued in ("W", "X", "-check-hash-based-pycs") and rest:
            kept.append(rest.pop(0))
    return kept + rest
