"""A student's results as one small file, and a folder of those as a table. No code is run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct, structs

from loopscope import FileError, SettingError
from loopscope.errors import explain_json
from loopscope.files import blame, read_text, write_atomically
from loopscope.formats.csv_table import text_cell
from loopscope_app.lessons import course, progress
from loopscope_app.lessons.progress import Record, Task

MAX_BYTES = 2**20
MOST_CODE = 20_000  # characters from one lesson
MOST_FILES = 10_000
TOTALS = (
    "solved",
    "shown",
    "exercises solved",
    "predicted right",
    "predicted",
    "hints",
    "attempts",
)


class HandIn(Struct):
    format: Literal["loopscope hand-in 1"]
    name: str
    lessons: dict[str, Record]
    """By name, or by title for a lesson file, whose path is the student's own business."""

    @property
    def summary(self) -> str:
        solved, shown, *_ = self.totals()
        done = sum(record.status == "done" for record in self.lessons.values())
        earlier = f", done in an earlier version: {done}" if done else ""
        return f"{self.name}. Lessons solved: {solved}, shown: {shown}{earlier}."

    def totals(self) -> list[int]:
        records = self.lessons.values()
        statuses = Counter(record.status for record in records)
        predictions = [record.prediction for record in records if record.prediction]
        tasks = [task for record in records for task in record.tasks.values()]
        return [
            statuses["solved"],
            statuses["shown"],
            sum(record.tasks.get("write", Task()).result == "solved" for record in records),
            sum(prediction.right for prediction in predictions),
            len(predictions),
            sum(task.hints for task in tasks),
            sum(task.attempts for task in tasks),
        ]


def write(path: Path, name: str, *, overwrite: bool = False) -> HandIn:
    if not (name := " ".join(name.split())):
        raise SettingError("a hand-in needs your name")
    with progress.editing() as student:
        student.name = name
    built_in, lessons = course.files(), dict[str, Record]()
    for key, record in student.lessons.items():
        if record.status or record.code:
            title = key if key in built_in else record.title or Path(key).stem
            # One lesson file may have been taken from two folders.
            while title in lessons or (title != key and title in built_in):
                title += " (again)"
            typed = record.code if record.code != record.passing_code else None
            code = {
                "code": typed and typed[:MOST_CODE],
                "passing_code": record.passing_code[:MOST_CODE],
            }
            lessons[title] = structs.replace(record, **code)
    made = HandIn("loopscope hand-in 1", name, lessons)
    text = msgspec.json.format(msgspec.json.encode(made), indent=1)
    write_atomically(path, [text, b"\n"], overwrite=overwrite)
    return made


def read(path: Path) -> HandIn:
    with blame(path):
        text = read_text(path, MAX_BYTES, "a hand-in")
        if "loopscope hand-in" not in text:
            raise FileError("it is not a hand-in")
        try:
            return msgspec.json.decode(text, type=HandIn)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise FileError(f"it is damaged: {explain_json(text, error)}") from None


class Missed(NamedTuple):
    """A question, or a mistake in an exercise."""

    lesson: str
    what: str
    wrong: int
    of: int
    commonest: str = ""


@dataclass(frozen=True)
class ClassResults:
    students: dict[str, HandIn]
    """By the file's place in the folder."""
    skipped: list[str]
    """Each other file, with the reason."""

    @property
    def lessons(self) -> list[str]:
        """The whole course, then any lesson files."""
        others = {key for student in self.students.values() for key in student.lessons}
        return list(dict.fromkeys([*course.files(), *sorted(others)]))

    def table(self) -> list[list[str | int]]:
        """A heading, and a row for each student."""
        lessons = self.lessons
        rows: list[list[str | int]] = [["name", *TOTALS, *lessons, "file"]]
        for file, student in self.students.items():
            statuses = (student.lessons.get(key, Record()).status for key in lessons)
            rows.append([student.name, *student.totals(), *statuses, file])
        return rows

    def csv(self) -> str:
        lines = (
            ",".join(
                text_cell(cell).decode() if isinstance(cell, str) else str(cell) for cell in row
            )
            for row in self.table()
        )
        return "".join(f"{line}\n" for line in lines)

    def missed_questions(self) -> list[Missed]:
        """The most often wrong first, each with its commonest wrong answer."""
        answers = defaultdict(list)
        for key, record in self._records():
            if record.prediction and record.prediction.answer:
                answers[key, record.prediction.question].append(record.prediction)
        missed = []
        for (key, question), given in answers.items():
            if wrong := Counter(each.answer for each in given if not each.right):
                missed.append(
                    Missed(
                        key, question, wrong.total(), len(given), max(wrong, key=wrong.__getitem__)
                    )
                )
        return sorted(missed, key=lambda each: (-each.wrong, each.of))

    def mistakes(self) -> list[Missed]:
        """The mistakes in exercises that the most students made."""
        tasks = [(key, record.tasks.get("write")) for key, record in self._records()]
        tried = Counter(key for key, task in tasks if task and task.attempts)
        made = Counter((key, name) for key, task in tasks if task for name in set(task.mistakes))
        return [Missed(key, name, count, tried[key]) for (key, name), count in made.most_common()]

    def _records(self) -> Iterator[tuple[str, Record]]:
        for student in self.students.values():
            yield from student.lessons.items()


def collect(folder: Path) -> ClassResults:
    """Folders inside it are read too, since course sites give each student one."""
    if not folder.is_dir():
        raise FileError(f"{folder}: there is no such folder")
    students, skipped = {}, []
    for count, path in enumerate(folder.rglob("*")):
        if count > MOST_FILES:
            raise FileError(
                f"{folder} holds over {MOST_FILES:,} files: name the class's own folder"
            )
        try:
            if path.is_file():
                students[path.relative_to(folder).as_posix()] = read(path)
            elif path.is_symlink() or not path.is_dir():
                skipped.append(f"{path}: it is not an ordinary file")
        except FileError as error:
            skipped.append(str(error))
    by_name = sorted(students.items(), key=lambda item: (item[1].name.casefold(), item[0]))
    return ClassResults(dict(by_name), sorted(skipped))
