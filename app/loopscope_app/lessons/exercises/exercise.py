"""An exercise, and the judging of one attempt at it."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from loopscope import Device
from loopscope.loops.settings import declared
from loopscope.progress import Progress
from loopscope_app.lessons.exercises import mistakes
from loopscope_app.lessons.exercises.measures import MEASURES
from loopscope_app.lessons.exercises.playing import SPEED, CodeError, ExerciseMachine, Play, play
from loopscope_app.lessons.figures import Bounds

Description = Mapping[str, str | float | bool | tuple[float, float]]
"""Settings of a device. A pair is a range, from which a value is drawn."""
UNSEEN_SPEEDS = (0.7, 1.3)  # of the ball, so that a loop cannot draw it without looking at it


class Failure(NamedTuple):
    play: Play
    frame: int
    measure: str
    value: float
    worst: float

    @property
    def words(self) -> str:
        row, said = self.play.rows[self.frame], MEASURES[self.measure].words.format
        ran = {0: "no update", 1: "1 update"}.get(len(row.steps), f"{len(row.steps)} updates")
        seconds = self.play.times[self.frame] / 1000
        facts = f"On frame {self.frame}, at {seconds:.2f} s, dt was {row.delta:,.1f} ms"
        words = f"{facts}, and {ran} ran." if self.play.updates.any() else f"{facts}."
        words += f" {said(self.value)}"
        if self.worst > 2 * self.value > 0:
            words += f" It grows to {self.worst:,.0f}{MEASURES[self.measure].unit}."
        return words


@dataclass(frozen=True)
class Attempt:
    plays: list[Play]
    home: Play | None = None
    """The starting code at 60 Hz, where the goal is to play as that does."""
    failures: tuple[Failure, ...] = ()
    """The first on each machine that has one."""
    error: str = ""
    line: int | None = None
    mistake: str = ""
    """The name of the usual mistake that this is, if it is one."""
    hint: str = ""
    printed: str = ""

    @property
    def passed(self) -> bool:
        return not (self.error or self.failures)


@dataclass(frozen=True)
class Exercise:
    start: str
    solution: str
    machines: Mapping[str, Description]
    unseen: Mapping[str, Description]
    goal: Mapping[str, Bounds]
    continues: tuple[str, ...]
    """Earlier lessons. The student starts from their code for the first that they have passed."""
    seconds: float

    def attempt(self, code: str, progress: Progress = lambda fraction: None) -> Attempt:
        """Run the code. The unseen machines are the same for the same code, and else new."""
        machines = self.draw_machines(random.Random(code))
        jobs = [(code, machine) for machine in machines]
        if "off_course" in self.goal:
            jobs.append(
                (self.start, ExerciseMachine("the author's machine", Device(), self.seconds))
            )
        plays, error, printed = play(jobs, progress)
        if error and error.machine == len(machines):
            return Attempt([], error=f"The lesson's own starting code fails: {error.message}")
        if error:
            return _stopped(error, jobs[error.machine][1], printed)
        for each in plays:
            if not len(each) or each.times[-1] < 1000 * self.seconds / 2:
                return Attempt([], error=_left_early(each), printed=printed)
        home = plays.pop() if len(plays) > len(machines) else None
        failures = tuple(filter(None, (self._judge(each, home or each) for each in plays)))
        if not failures:
            return Attempt(plays, home, printed=printed)
        failed = {failure.play for failure in failures}
        first = failures[0]
        seen = mistakes.Seen(first.measure, first.play, first.frame, first.value, plays, failed)
        mistake = mistakes.recognise(seen)
        name, hint = (mistake.name, mistake.hint) if mistake else ("", "")
        return Attempt(plays, home, failures, mistake=name, hint=hint, printed=printed)

    def draw_machines(self, chance: random.Random) -> list[ExerciseMachine]:
        machines = [
            ExerciseMachine(name, device_of(description, random.Random(name)), self.seconds)
            for name, description in self.machines.items()
        ]
        for name, description in self.unseen.items():
            device, speed = device_of(description, chance), SPEED * chance.uniform(*UNSEEN_SPEEDS)
            title = f"{name}, {_in_words(device, description)}"
            machine = ExerciseMachine(title, device, self.seconds, unseen=True)
            machines.append(machine if "off_course" in self.goal else replace(machine, speed=speed))
        return machines

    def _judge(self, played: Play, home: Play) -> Failure | None:
        for name, wanted in self.goal.items():
            values = MEASURES[name].of(played, home)
            misses = np.nan_to_num(np.maximum(wanted.min - values, values - wanted.max), nan=0)
            if (misses > 0).any():
                frame = int(np.argmax(misses > 0))
                return Failure(played, frame, name, values[frame], float(values[misses.argmax()]))
        return None


def device_of(description: Description, chance: random.Random) -> Device:
    values = {
        name: float(f"{chance.uniform(*value):.3g}") if isinstance(value, tuple) else value
        for name, value in description.items()
    }
    return Device(seed=chance.getrandbits(32)).replace(**values)


def _in_words(device: Device, description: Description) -> str:
    """Its rate, and whatever else was drawn."""
    drawn = [
        f"{setting.title} {setting.show(getattr(device, name))}"
        for name, setting in declared(Device).items()
        if name != "hz" and isinstance(description.get(name), tuple)
    ]
    return ", ".join([f"{device.hz:g} Hz", *drawn])


def _stopped(error: CodeError, machine: ExerciseMachine, printed: str) -> Attempt:
    said = f"{error.kind}: {error.message}"
    if error.kind == "endless":
        said = "This loop never ends, so it was stopped."
    where = f" (on {machine.name}, frame {error.frame})" if error.frame >= 0 else ""
    text = f"Line {error.line}{where}: {said}" if error.line else said
    hint = mistakes.ERRORS.get(error.kind, "")
    return Attempt([], error=text, line=error.line, hint=hint, printed=printed)


def _left_early(played: Play) -> str:
    if not len(played):
        return "No frame ran. The game needs a loop that begins `for dt in frames():`."
    return (
        f"On {played.machine.name}, nothing ran after frame {len(played) - 1}: the code left "
        "`for dt in frames():`, or that frame took all of the time."
    )
