"""The lab that ends the course: its text, and the student's own copy of its game."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_documents_path

import loopscope_resources
from loopscope.files import blame, data_folder, write_atomically
from loopscope.hosts.target import CommandTarget
from loopscope.progress import Progress

ORIGINAL = loopscope_resources.ROOT / "lessons" / "lab" / "starfall.py"
COVER = ORIGINAL.with_suffix(".png")


@dataclass(frozen=True)
class Lab:
    name: str
    title: str
    sections: Mapping[str, str]
    """Markdown by heading in lower case. The opening is under an empty one."""

    def filled(self, progress: Progress | None = None) -> Self:
        """It quotes no figures."""
        return self


def read_lab(path: Path, name: str) -> Lab:
    _, title, opening, *rest = re.split(r"^##? (.+)$", path.read_text("utf-8"), flags=re.MULTILINE)
    sections = dict(zip(map(str.lower, rest[::2]), rest[1::2], strict=True))
    return Lab(name, title, {"": opening, **sections})


def students_copy() -> Path:
    """Among their documents, since the data folder is hidden, unless that has been moved."""
    home = data_folder() if os.environ.get("LOOPSCOPE_HOME") else user_documents_path()
    return home.absolute() / "Loopscope lab" / ORIGINAL.name


def hand_out() -> Path:
    """Make the student's copy, unless they have one."""
    with blame(copy := students_copy()):
        copy.parent.mkdir(parents=True, exist_ok=True)
        exists = copy.exists()
    if not exists:
        write_atomically(copy, [ORIGINAL.read_bytes()])
    return copy


def command_for(script: Path, *arguments: str) -> CommandTarget:
    """With our own Python, which has all that the game imports."""
    return CommandTarget((sys.executable, script.name, *arguments), script.parent)
