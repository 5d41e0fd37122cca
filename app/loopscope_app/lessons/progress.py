"""What a student has done in each lesson, and the code that they have typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import msgspec
from msgspec import Struct

from loopscope import FileError
from loopscope.errors import explain_json
from loopscope.files import blame, data_folder, write_atomically

Status = Literal["", "started", "shown", "solved", "done"]
"""Version 0.2 kept only that a lesson was done, and not whether it was solved or shown."""
FINISHED: tuple[Status, ...] = ("shown", "solved", "done")


class Prediction(Struct, frozen=True):
    question: str
    answer: str
    """Empty if the answer was shown without one."""
    right: bool


class Task(Struct, omit_defaults=True):
    result: Literal["", "shown", "solved"] = ""
    attempts: int = 0
    hints: int = 0
    mistakes: list[str] = []

    def attempt(self, *, passed: bool, mistake: str = "") -> None:
        """Nothing counts once it is finished: a pass after the answer was shown is no solution."""
        if not self.result:
            self.attempts += 1
            self.result = "solved" if passed else ""
            self.mistakes += [mistake] if mistake and mistake not in self.mistakes else []

    def hint(self, number: int) -> None:
        if not self.result:
            self.hints = max(self.hints, number)

    def show(self) -> None:
        self.result = self.result or "shown"


class Record(Struct, omit_defaults=True):
    title: str = ""
    prediction: Prediction | None = None
    """The first that was made."""
    tasks: dict[str, Task] = {}
    """All that the lesson has, of "write", "change" and "lab"."""
    code: str | None = None
    """As last typed."""
    passing_code: str = ""
    done_before: bool = False

    @property
    def status(self) -> Status:
        results = {task.result for task in self.tasks.values()}
        if results and "" not in results:
            return "shown" if "shown" in results else "solved"
        if self.done_before:
            return "done"
        begun = self.prediction or any(task != Task() for task in self.tasks.values())
        return "started" if begun else ""

    def describe(self, name: str) -> str:
        lines = [f"{self.title or name}: {self.status or 'not started'}"]
        if said := self.prediction:
            verdict = "right" if said.right else "wrong"
            lines.append(
                f"predicted: {said.answer} ({verdict})" if said.answer else "no prediction"
            )
        for kind, task in self.tasks.items():
            counts = f"attempts: {task.attempts}, hints: {task.hints}"
            lines.append(f"{kind}: {task.result or 'not finished'}; {counts}")
            lines += [f"  mistake: {name}" for name in task.mistakes]
        if self.passing_code:
            lines += ["The code that passed:", self.passing_code]
        if self.code and self.code != self.passing_code:
            lines += ["The code as last typed:", self.code]
        return "\n".join(lines)


class Student(Struct, omit_defaults=True):
    name: str = ""
    language: str = "python"
    """Of the code beside a lesson."""
    lessons: dict[str, Record] = {}
    """By name, or by path for a lesson file."""


def load() -> Student:
    with blame(path := data_folder() / "lessons.json"):
        data = path.read_bytes() if path.exists() else b"{}"
        try:
            student = msgspec.json.decode(data, type=Student)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            cause = explain_json("", error)
            raise FileError(f"{cause}. Progress is not saved until you fix or move it") from None
    with blame(old := data_folder() / "lessons-done.txt"):
        for name in old.read_text("utf-8", "replace").splitlines() if old.exists() else ():
            student.lessons.setdefault(name, Record()).done_before = True
    return student


@contextmanager
def editing() -> Iterator[Student]:
    """Each change reads the file again, so that two windows do not undo each other's."""
    yield (student := load())
    with blame(folder := data_folder()):
        folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "lessons.json", [msgspec.json.encode(student)], overwrite=True)


def statuses() -> dict[str, Status]:
    return {name: record.status for name, record in load().lessons.items()}
