"""The TOML at the top of a lesson file, and the line that each of its keys is on."""

import re
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from loopscope import FileError, LoopscopeError
from loopscope_app.lessons.lesson import Changes, StepView
from loopscope_app.lessons.question import Guess
from loopscope_app.sources.setup import MOST_COMPARISONS

Converted = TypeVar("Converted")
# Its entries are converted one by one, since msgspec's errors leave out the keys of a table.
Table = dict[str, Any]


class StepViews(Struct, frozen=True, forbid_unknown_fields=True):
    predict: StepView = StepView()
    answer: StepView = StepView()
    run: list[StepView] | StepView = StepView()
    write: StepView = StepView()
    change: StepView = StepView()
    why: StepView = StepView()


class DeclaredExercise(Struct, forbid_unknown_fields=True):
    start: str
    solution: str
    machines: Annotated[Table, Meta(min_length=1, max_length=MOST_COMPARISONS)]
    unseen: Annotated[Table, Meta(min_length=1, max_length=12)]
    goal: Annotated[Table, Meta(min_length=1)]
    continues: list[str] = []
    seconds: Annotated[float, Meta(ge=2, le=10)] = 4


class Declared(Struct, forbid_unknown_fields=True):
    plots: Annotated[list[str], Meta(min_length=1)]
    controls: Annotated[list[str], Meta(max_length=12)] = []
    solution: Changes = {}
    goal: Table = {}
    start: Changes = {}
    beside: Annotated[dict[str, Changes], Meta(max_length=MOST_COMPARISONS)] = {}
    label: str = ""
    scenes: list[str] = []
    policies: list[str] = []
    tape: str = ""
    seconds: Annotated[float, Meta(ge=1, le=60)] = 8
    zoom: Annotated[float, Meta(ge=0.1, le=60)] | None = None
    findings: bool = False
    dots: bool = True
    goal_on: Literal["this", "beside", "devices"] = "this"
    guess: Guess | None = None
    show: StepViews = StepViews()
    exercise: DeclaredExercise | None = None


class LessonHeader:
    def __init__(self, text: str) -> None:
        """`text` starts with empty lines, so that its lines have the numbers of the file's."""
        self._text = text
        try:
            data = tomllib.loads(text)
        except ValueError as error:
            cause, _, place = str(error).rpartition(" (at ")
            line = re.match(r"line (\d+)", place)
            number = line[1] if line else text.count("\n")
            raise FileError(f"line {number}: {cause or error}") from None
        self.declared = self.convert(data, Declared)

    def convert(self, data: object, kind: type[Converted], *keys: str) -> Converted:
        try:
            return msgspec.convert(data, kind)
        except ValueError as error:
            cause, _, path = str(error).partition(" - at ")
            found = list(keys)
            for key, index in re.findall(r"\.(\w+)(?:\[(\d+)\])?", path):
                found += [key] * (int(index) + 1 if index and key == "run" else 1)
            found += re.findall(r"unknown field `(\w+)`", cause)
            place = f", in {'.'.join(dict.fromkeys(found))}" if found else ""
            raise FileError(f"line {self.line(*found)}: {cause}{place}") from None

    def line(self, *keys: str) -> int:
        """The line of the last of some keys, each looked for after the one before."""
        at = len(self._text) - len(self._text.lstrip("\n"))
        for key in keys:
            pattern = rf"""(^[ \t\[]*|[{{,.][ \t]*)["']?{re.escape(key)}["']?[ \t]*(?=[=\].])"""
            at = found.end() if (found := re.compile(pattern, re.M).search(self._text, at)) else at
        return self._text.count("\n", 0, at) + 1

    def at(self, *keys: str) -> AbstractContextManager[None]:
        return on_line(self.line(*keys))

    def check_names(self, given: Iterable[str], allowed: Collection[str], *keys: str) -> None:
        for name in given:
            if name not in allowed:
                line = self.line(*keys, name) if keys[-1] == "goal" else self.line(*keys)
                raise FileError(f"line {line}: {name!r:.40} is not one of {', '.join(allowed)}")


@contextmanager
def on_line(line: int) -> Iterator[None]:
    try:
        yield
    except (LoopscopeError, OSError) as error:
        raise FileError(f"line {line}: {error}") from None
