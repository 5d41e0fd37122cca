"""A lesson: its steps, what each shows, and the check of its goal."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

from loopscope import SettingError, Tape
from loopscope.charts.lanes import DISPLAY, LANES
from loopscope.devices import presets
from loopscope.progress import Progress
from loopscope_app.lessons import figures
from loopscope_app.lessons.exercises.exercise import Exercise
from loopscope_app.lessons.figures import Bounds, Experiment
from loopscope_app.lessons.listing import Listing
from loopscope_app.lessons.question import LessonQuestion
from loopscope_app.sources.setup import Setup

QUOTE = re.compile(r"\{\{(.*?)\}\}")
"""{{speed}}, or {{speed | solution, hz=30}}: a figure of the start, under some changes.
{{plot speed}} and {{control hz}} are the names that those have on screen."""
PLOTS = {**LANES, "display": DISPLAY}

Changes = dict[str, str | float | bool]
Kind = Literal["predict", "answer", "run", "write", "change", "why"]


class StepView(Struct, frozen=True, forbid_unknown_fields=True):
    """What a step shows, where that differs from the rest of the lesson."""

    set: Changes = {}
    alone: bool = False
    """Without the runs beside the main one."""
    label: str = ""
    plots: list[str] | None = None
    dots: bool | None = None
    zoom: Annotated[float, Meta(ge=0.1, le=60)] | None = None
    slow: bool = False
    """It plays in slow motion."""
    point: str = ""
    """"stage", "dots" or a plot."""


class LessonStep(NamedTuple):
    kind: Kind
    text: str
    view: StepView
    hints: tuple[str, ...] = ()


class Check(NamedTuple):
    met: bool
    wanted: str
    found: str


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    steps: tuple[LessonStep, ...]
    question: LessonQuestion
    exercise: Exercise | None
    listing: Listing
    start: Setup
    solution: Mapping[str, object]
    tape: Tape | None
    plots: tuple[str, ...]
    dots: bool
    controls: tuple[str, ...]
    policies: tuple[str, ...]
    scenes: tuple[str, ...]
    zoom: float | None
    """How many seconds the plots show at a time, if not the whole run."""
    findings: bool
    goal: Mapping[str, Bounds]
    goal_on: Literal["this", "beside", "devices"]

    @property
    def solved(self) -> Setup:
        return self.start.changed(self.solution, stored=True)

    @property
    def tasks(self) -> list[str]:
        return [step.kind for step in self.steps if step.kind in ("write", "change")]

    def setup_for(self, step: LessonStep) -> Setup:
        view = step.view
        setup = (self.solved if step.kind == "why" else self.start).changed(view.set, stored=True)
        comparisons = () if view.alone else setup.comparisons
        return replace(setup, comparisons=comparisons, label=view.label or setup.label)

    def plots_for(self, step: LessonStep) -> tuple[str, ...]:
        if step.view.plots is not None:
            return tuple(step.view.plots)
        if step.kind == "write":
            return ("delta", "speed")
        return () if step.kind in ("predict", "answer") else self.plots

    def check(self, setup: Setup, progress: Progress | None = None) -> list[Check]:
        """Each part of the goal, on the run where it is furthest from met."""
        setup = setup.changed({"scene": self.start.scene_settings.scene})
        main = Experiment(setup, self.tape)
        runs = {setup.label: main}
        if self.goal_on == "beside":
            runs |= main.comparisons
        elif self.goal_on == "devices":
            runs |= {d.name: Experiment(replace(setup, device=d), None) for d in presets()}
        checks: list[Check] = []
        for name, wanted in self.goal.items():
            if progress:
                progress(len(checks) / len(self.goal))
            values = {label: run.measure(name) for label, run in runs.items()}
            label, value = max(values.items(), key=lambda item: wanted.miss(item[1]))
            met, varied = wanted.miss(value) <= 0, len(set(values.values())) > 1
            where = f" on {label}" if label and varied and not met else ""
            checks.append(Check(met, _in_words(name, wanted), figures.show(name, value) + where))
        return checks

    def quoted(self, quote: str) -> tuple[str, Setup]:
        """The figure that a quote names, and the setup that it is measured on."""
        name, _, conditions = (part.strip() for part in quote.partition("|"))
        if name not in figures.names():
            raise SettingError(
                f"there is no figure {name!r:.40}; there are {', '.join(figures.names())}"
            )
        setup = self.start
        for condition in filter(None, map(str.strip, conditions.split(","))):
            key, _, value = map(str.strip, condition.partition("="))
            changes = self.solution if condition == "solution" else {key: value}
            setup = setup.changed(changes, stored=True)
        return name, setup

    def named(self, quote: str) -> str | None:
        """The name on screen of the plot or control in a quote. None if it quotes a figure."""
        kind, _, name = quote.strip().partition(" ")
        if kind == "plot" and name in PLOTS:
            return f"**{PLOTS[name].title}**"
        if kind == "control" and name in self.controls:
            return f"*{self.control_title(name)}*"
        if kind in ("plot", "control"):
            raise SettingError(f"this lesson has no {kind} {name!r:.40}")
        return None

    def control_title(self, name: str) -> str:
        if name == "policy":
            return "loop"
        others = self.policies if "policy" in self.controls else ()
        for setup in (self.solved, *(self.start.changed({"policy": each}) for each in others)):
            with suppress(SettingError):
                return setup.setting(name)[0].title
        return self.start.setting(name)[0].title

    def filled(self, progress: Progress | None = None) -> "Lesson":
        """With every quote replaced by what the simulation gives."""
        runs: list[Experiment] = []

        def measure(quote: str) -> tuple[str, float]:
            if progress:
                progress(0)
            name, setup = self.quoted(quote)
            if (run := next((run for run in runs if run.setup == setup), None)) is None:
                runs.append(run := Experiment(setup, self.tape))
            return name, run.measure(name)

        def fill(text: str) -> str:
            return QUOTE.sub(lambda it: self.named(it[1]) or figures.show(*measure(it[1])), text)

        asked = self.question
        steps = (s._replace(text=fill(s.text), hints=tuple(map(fill, s.hints))) for s in self.steps)
        options = (o._replace(text=fill(o.text), reply=fill(o.reply)) for o in asked.options)
        result = measure(asked.guess.of)[1] if asked.guess else 0.0
        question = LessonQuestion(fill(asked.text), tuple(options), asked.guess, result)
        blocks = tuple(block._replace(text=fill(block.text)) for block in self.listing.blocks)
        listing = replace(self.listing, blocks=blocks)
        return replace(self, steps=tuple(steps), question=question, listing=listing)


def _in_words(name: str, wanted: Bounds) -> str:
    low, high = figures.show(name, wanted.min), figures.show(name, wanted.max)
    if wanted.max == math.inf:
        return f"{figures.label(name)}: at least {low}"
    bounds = f"at most {high}" if wanted.min == -math.inf else f"{low.split()[0]} to {high}"
    return f"{figures.label(name)}: {bounds}"
