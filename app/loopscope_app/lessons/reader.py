"""Reads a lesson file: TOML between two lines of +++, then Markdown. Reading runs no code."""

import ast
import math
import random
import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from loopscope import FileError, Loop, SettingError, load, policies
from loopscope.files import read_text
from loopscope_app.lessons import course, figures
from loopscope_app.lessons.body import Section, read_code, read_question, read_sections
from loopscope_app.lessons.exercises.exercise import Description, Exercise, device_of
from loopscope_app.lessons.exercises.measures import MEASURES
from loopscope_app.lessons.figures import Bounds
from loopscope_app.lessons.header import LessonHeader, Table, on_line
from loopscope_app.lessons.lesson import PLOTS, QUOTE, Changes, Kind, Lesson, LessonStep
from loopscope_app.lessons.listing import Listing
from loopscope_app.lessons.screen import LessonSetup
from loopscope_app.sources.setup import Comparison, Setup

MAX_BYTES = 2**20
MOST_QUOTES = 60
MOST_GUESSES = 10_000  # places on the line that a guess is put on
EXERCISE_PLOTS = ("delta", "updates", "speed", "error")
_FILE = re.compile(r"\s*\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)


def read_lesson(path: Path, name: str) -> Lesson:
    text = read_text(path, MAX_BYTES, "a lesson").replace("\N{NO-BREAK SPACE}", " ")
    if not (parts := _FILE.match(text)):
        raise FileError("line 1: a lesson begins with its set-up between two lines of +++")
    # Each part is padded with empty lines, so that its lines keep their numbers.
    header = LessonHeader("\n" * text.count("\n", 0, parts.start(1)) + parts[1])
    title, sections = read_sections("\n" * text.count("\n", 0, parts.end()) + text[parts.end() :])
    named, declared = {section.name: section for section in sections}, header.declared
    _check_sections(named, header, text.count("\n") + 1)
    blocks, about_code = read_code(named["code"]) if "code" in named else ({}, "")
    with header.at("tape"):
        beside = path.parent / declared.tape
        tape = load(beside if beside.exists() else declared.tape) if declared.tape else None
    lesson = Lesson(
        name=name,
        title=title,
        steps=tuple(_steps(sections, header, about_code)),
        question=read_question(named["predict"], declared.guess),
        exercise=_exercise(header),
        listing=Listing(tuple(blocks.values()), tuple(declared.controls)),
        start=_start(header),
        solution=declared.solution,
        tape=tape,
        plots=tuple(declared.plots),
        dots=declared.dots,
        controls=tuple(declared.controls),
        policies=tuple(declared.policies or policies.NAMES),
        scenes=tuple(declared.scenes),
        zoom=declared.zoom,
        findings=declared.findings,
        goal=_goal(header, declared.goal, figures.names()),
        goal_on=declared.goal_on,
    )
    _check_names(lesson, header)
    _check_guess(lesson, header)
    for line, block in blocks.items():
        with on_line(line):
            for setup in _choices(lesson):
                replace(lesson.listing, blocks=(block,)).text(setup, block.language)
    for count, quote in enumerate(QUOTE.finditer(text, parts.end()), 1):
        with on_line(text.count("\n", 0, quote.start()) + 1):
            if count > MOST_QUOTES:
                raise FileError(f"a lesson may quote up to {MOST_QUOTES} figures")
            _ = lesson.named(quote[1]) or lesson.quoted(quote[1])
    return lesson


def _check_sections(sections: dict[str, Section], header: LessonHeader, last_line: int) -> None:
    declared = header.declared
    needed = ["predict", "write" if declared.exercise else "change", "why"]
    for name in [*needed, "change"] if declared.controls else needed:
        if name not in sections:
            raise FileError(f"line {last_line}: the section ## {name.title()} is missing")
    if "write" in sections and not declared.exercise:
        raise FileError(f"line {sections['write'].line}: ## Write needs an [exercise] at the top")
    if "change" in sections and not (declared.controls and declared.goal and declared.solution):
        line = sections["change"].line
        raise FileError(f"line {line}: ## Change needs controls, a [goal] and a [solution]")


def _steps(sections: list[Section], header: LessonHeader, about_code: str) -> Iterator[LessonStep]:
    """A hint belongs to the Write or Change before it."""
    texts, show = {section.name: section.text.strip() for section in sections}, header.declared.show
    hints: dict[str, list[str]] = {"write": [], "change": []}
    task = "change" if "change" in texts else "write"
    for section in sections:
        task = section.name if section.name in hints else task
        if section.name == "hint" and section.text.strip():
            hints[task].append(section.text.strip())
    yield LessonStep("predict", texts[""], show.predict)
    yield LessonStep("answer", "", show.answer)
    runs = [section.text.strip() for section in sections if section.name == "run" and section.text]
    views = show.run if isinstance(show.run, list) else [show.run] * len(runs)
    if len(views) != len(runs):
        counts = f"{len(views)} of [[show.run]] and {len(runs)} of ## Run"
        raise FileError(f"line {header.line('show', 'run')}: there are {counts}")
    yield from (LessonStep("run", text, view) for text, view in zip(runs, views, strict=True))
    rest: tuple[Kind, ...] = ("write", "change", "why")
    for kind in (kind for kind in rest if kind in texts):
        text = f"{texts[kind]}\n\n{about_code}".strip() if kind == "change" else texts[kind]
        yield LessonStep(kind, text, getattr(show, kind), tuple(hints.get(kind, ())))


def _start(header: LessonHeader) -> Setup:
    declared = header.declared
    setup: Setup = LessonSetup(Loop.of(), seconds=declared.seconds, label=declared.label)
    with header.at("scenes"):
        for scene in declared.scenes[::-1]:
            setup = replace(setup.changed({"scene": scene}), with_scene=True)
    setup = _applied(setup, declared.start, header, "start")
    _applied(setup, declared.solution, header, "solution")
    for label, changes in declared.beside.items():
        _applied(setup, changes, header, "beside", label)
    return replace(setup, comparisons=tuple(Comparison(*each) for each in declared.beside.items()))


def _applied(setup: Setup, changes: Changes, header: LessonHeader, *table: str) -> Setup:
    """One change at a time, so that a mistake has a line."""
    for key in sorted(changes, key=lambda key: key not in ("policy", "device")):
        with header.at(*table, key):
            setup = setup.changed({key: changes[key]}, stored=True)
    return setup


def _goal(
    header: LessonHeader, goal: Table, known: Collection[str], *table: str
) -> dict[str, Bounds]:
    header.check_names(goal, known, *table, "goal")
    return {name: header.convert(goal[name], Bounds, *table, "goal", name) for name in goal}


def _exercise(header: LessonHeader) -> Exercise | None:
    if not (declared := header.declared.exercise):
        return None
    for key, code in (("start", declared.start), ("solution", declared.solution)):
        try:
            ast.parse(code)
        except (SyntaxError, ValueError) as error:
            line = header.line("exercise", key) + (getattr(error, "lineno", None) or 0)
            raise FileError(f"line {line}: {getattr(error, 'msg', error)}") from None
    header.check_names(declared.continues, course.files(), "exercise", "continues")
    if declared.continues and "off_course" in declared.goal:
        line = header.line("exercise", "continues")
        raise FileError(f"line {line}: off_course compares with `start`, so students start there")
    return Exercise(
        declared.start,
        declared.solution,
        _machines(header, declared.machines, "machines"),
        _machines(header, declared.unseen, "unseen"),
        _goal(header, declared.goal, MEASURES, "exercise"),
        tuple(declared.continues),
        declared.seconds,
    )


def _machines(header: LessonHeader, table: Table, key: str) -> dict[str, Description]:
    machines: dict[str, Description] = {}
    for name, given in table.items():
        kind = dict[str, str | float | bool | tuple[float, float]]
        machines[name] = description = header.convert(given, kind, "exercise", key, name)
        for setting, value in description.items():
            with header.at("exercise", key, name, setting):
                for end in value if isinstance(value, tuple) else (value,):
                    device_of({setting: end}, random.Random())
    return machines


def _choices(lesson: Lesson) -> list[Setup]:
    """The start, the solution, and each loop that the student can choose."""
    names = lesson.policies if "policy" in lesson.controls else ()
    return [lesson.start, lesson.solved, *(lesson.start.changed({"policy": n}) for n in names)]


def _check_names(lesson: Lesson, header: LessonHeader) -> None:
    header.check_names(lesson.policies, policies.NAMES, "policies")
    header.check_names(lesson.plots, PLOTS, "plots")
    with header.at("controls"):
        for name in lesson.controls:
            lesson.control_title(name)
    runs = 0
    for step in lesson.steps:
        runs += step.kind == "run"
        keys = ("show", *[step.kind] * (runs if step.kind == "run" else 1))
        _check_view(lesson, step, header, keys)


def _check_view(
    lesson: Lesson, step: LessonStep, header: LessonHeader, keys: tuple[str, ...]
) -> None:
    view = step.view
    _applied(lesson.solved if step.kind == "why" else lesson.start, view.set, header, *keys)
    plots = EXERCISE_PLOTS if step.kind == "write" else PLOTS
    header.check_names(view.plots or (), plots, *keys, "plots")
    dots = ["dots"] if (lesson.dots if view.dots is None else view.dots) else []
    shown = ["stage", *dots, *lesson.plots_for(step)]
    header.check_names(filter(None, [view.point]), shown, *keys, "point")


def _check_guess(lesson: Lesson, header: LessonHeader) -> None:
    if guess := lesson.question.guess:
        with header.at("guess", "of"):
            lesson.quoted(guess.of)
        with header.at("guess", "max"):
            places = (guess.max - guess.min) / guess.step
            if not (math.isfinite(places) and 2 <= places <= MOST_GUESSES):
                raise SettingError(f"max must be from 2 to {MOST_GUESSES:,} steps above min")
