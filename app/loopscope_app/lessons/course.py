"""The built-in lessons in order, and how far the student has come."""

from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import loopscope_resources
from loopscope import SettingError
from loopscope.files import blame
from loopscope_app.lessons import progress

if TYPE_CHECKING:
    from loopscope_app.lessons.lab import Lab
    from loopscope_app.lessons.lesson import Lesson

LAB = "lab"


def files() -> dict[str, Path]:
    """By name, which is the file's without its number."""
    paths = sorted((loopscope_resources.ROOT / "lessons").glob("*.md"))
    return {path.stem.partition("-")[2]: path for path in paths}


def titles() -> dict[str, str]:
    texts = {name: "\n" + path.read_text("utf-8") for name, path in files().items()}
    return {name: text.partition("\n# ")[2].partition("\n")[0] for name, text in texts.items()}


def find(wanted: str) -> "Lesson | Lab":
    """A lesson by its file, name or number. Opening one runs no code."""
    from loopscope_app.lessons.lab import read_lab
    from loopscope_app.lessons.reader import read_lesson

    known, path = files(), Path(wanted)
    with blame(path):
        if path.is_file():
            return read_lesson(path, str(path.resolve()))
    for number, (name, path) in enumerate(known.items(), 1):
        if wanted.lower().replace(" ", "-") in (name, path.stem, str(number), f"{number:02}"):
            return read_lab(path, name) if name == LAB else read_lesson(path, name)
    raise SettingError(f"there is no lesson or file {wanted!r:.60}; there are {', '.join(known)}")


def listing() -> dict[str, str]:
    """Each lesson's title, with how far the student has come."""
    statuses = progress.statuses()
    return {
        name: f"{title}  ({statuses[name]})" if statuses.get(name) else title
        for name, title in titles().items()
    }


def completed() -> set[str]:
    return {name for name, status in progress.statuses().items() if status in progress.FINISHED}


def next_up() -> str:
    done = completed()
    return next((name for name in files() if name not in done), next(iter(files())))


def after(name: str) -> str | None:
    return dict(pairwise(files())).get(name)


def before(name: str) -> str | None:
    return dict(pairwise(reversed(files()))).get(name)
