"""The numbers of a log that belong together: a column, or the values after one label."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loopscope.formats.logs.labels import Role, meaning, words_of
from loopscope.tapes.columns import Floats, Ints

UNKNOWN = "it is not a tape, a known capture, or a log of frame times or timestamps"
FEW = 5  # so many values can rise by chance
MOSTLY = 0.9


@dataclass(frozen=True, eq=False)
class Series:
    name: str
    """What `--column` calls it."""
    values: Floats
    lines: Ints
    label: str = ""
    position: int = 1
    """Which cell or word of its line it is, from 1."""
    written_in: str = ""
    """The unit of the values, if each came with one."""
    origin: str = ""
    """Where it is in the file, in words."""
    alarms: bool = False
    """Most of its lines call their frame a bad one."""
    fault: str = ""
    """Why it cannot be used."""

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def unit(self) -> str:
        return self.written_in or meaning(self.label).unit

    @cached_property
    def role(self) -> Role:
        """By its label and its unit, and by its values where those leave it open."""
        role = meaning(self.label).role
        if role in (Role.AVERAGE, Role.PART):
            return role
        if self.unit == "fps":
            return Role.RATE
        if role is Role.FRAME and not self.rises:
            return Role.DELTA if self.unit else Role.TIME
        if role in (Role.UNKNOWN, Role.UNNAMED) and self.unit:
            return Role.TIME
        return role

    @cached_property
    def rises(self) -> bool:
        """Whether it runs like a clock. A coarse one stands still for some frames."""
        steps = np.diff(self.values)
        up, down = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
        if up > FEW:
            # Deltas that creep up and fall back, again and again, get nowhere.
            gets_on = down == 1 or steps.sum() > steps[steps > 0].sum() / 2
            return bool(up >= MOSTLY * (up + down) and gets_on)
        return bool(up and up == len(steps))

    @property
    def is_real(self) -> bool:
        """Whether its label sets it apart from a delta that an engine has adjusted."""
        return bool({"raw", "real", "actual", "measured"} & set(words_of(self.label)))

    @cached_property
    def whole(self) -> bool:
        return not (self.values % 1).any()

    @cached_property
    def usual_frame(self) -> float:
        """The frame time that it would give, in no particular unit."""
        if self.role is Role.RATE:
            return 1000 / max(usual(self.values), 1e-9)
        return usual(np.diff(self.values) if self.rises else self.values)

    def on_other_lines(self, other: "Series") -> bool:
        """Whether it is labelled, and on lines that the other has no value on."""
        apart = len(self) > 0 and not (other.lines == self.lines[len(self) // 2]).any()
        return bool(apart and self.label and self.position)

    @cached_property
    def counts_rows(self) -> bool:
        if self.role in (Role.DELTA, Role.RATE) or self.unit or not self.whole:
            return False
        steps = np.diff(self.values)
        by_ones = len(steps) > 0 and np.mean(steps == 1) >= MOSTLY
        return bool(by_ones) or self.role is Role.FRAME


def usual(steps: Floats) -> float:
    """The median, or the mean if the clock is so coarse that many steps are 0."""
    forward = steps[steps >= 0]
    if not len(forward):
        return 0.0
    return float(forward.mean() if np.mean(forward == 0) > 0.25 else np.median(forward))
