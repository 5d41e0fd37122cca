"""All that the experiments of a check have given so far."""

from dataclasses import dataclass, field

import numpy as np

from loopscope.check.effects import Effect
from loopscope.check.played import Played
from loopscope.check.program import Program
from loopscope.check.suspect import Suspect
from loopscope.check.wording import Machines
from loopscope.devices import Device
from loopscope.hosts.runs import Input
from loopscope.source.model import Statement

USUAL_HZ = 60.0


@dataclass
class Trials:
    program: Program
    devices: dict[str, Device]
    input: list[Input]
    is_input_a_guess: bool
    home: Played
    stopped: Played
    runs: dict[str, Played] = field(default_factory=dict)
    """By device. The game may have given no frames on some."""
    unrepeatable: list[str] = field(default_factory=list)
    """Variables that differed between two identical runs."""
    suspects: list[Suspect] = field(default_factory=list)
    effects: dict[Statement, Effect] = field(default_factory=dict)
    by_time: list[Statement] = field(default_factory=list)
    """The statements that moved something, and take notice of time."""
    consequences: list[str] = field(default_factory=list)
    too_random: list[str] = field(default_factory=list)
    speeds: dict[str, float] = field(default_factory=dict)
    """The typical speed on each device, where that at home is 1."""
    is_complete: bool = False

    @property
    def machines(self) -> Machines:
        return Machines(self.home.run.follows_display, self.home.run.fps)

    @property
    def home_hz(self) -> float:
        fps = 1 / float(np.median(self.home.lengths[1:])) if self.home.has_frames else USUAL_HZ
        return (
            USUAL_HZ if self.home.run.follows_display or round(fps) == USUAL_HZ else round(fps, 1)
        )

    @property
    def reference(self) -> str:
        return f"{self.home_hz:g} {'Hz' if self.home_hz == USUAL_HZ else 'fps'} reference"

    @property
    def by_device(self) -> dict[str, Played]:
        return {self.reference: self.home, **self.runs}

    @property
    def faults(self) -> list[Suspect]:
        """The suspects that are neither meters nor accepted by a comment."""
        return [
            each
            for each in self.suspects
            if not each.statement.ignored and self.effects.get(each.statement) != "none"
        ]
