"""One account of a run: its usual frame, its display, and its stretches at other rates.

Every finding starts from this, so that no two of them guess differently.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from loopscope.estimates.display import waits_for_display
from loopscope.estimates.gaps import hidden_frames
from loopscope.estimates.per_tape import PerTape
from loopscope.estimates.refresh import display_rate, grid_period, on_grid
from loopscope.tapes.columns import Floats, Ints
from loopscope.tapes.tape import INSTANT, Tape

GROUP = 9  # frames whose median is taken together: up to four may be odd
REACH = 2  # groups either side, so that under 45 slow frames are no new rate
UNPACED = 0.2  # of the run's median frame; a shorter one waited for nothing
LASTING_BURST = 250.0  # ms; such frames that go on for this long are a rate of their own
SAME_PACE = 1.15  # frame times within this factor
MOST_PACES = 4
LEAST_SHARE = 0.01  # of the frames, for a pace
NEAR = 1.3  # times the usual frame, within which a frame is a usual one
EXACTLY = 0.003  # of a display's rate
SAMPLE = 30_000  # frames that are enough to estimate from
SHORTEST_WAIT = 1.0  # ms that presenting takes on average, if it waits for a refresh

ON_TIME = 0.8  # of the frames of a steady run, and of its seconds
TIMER_SPREAD = 1.2  # ms; most frames of a timer are within one of its ticks
STEADY_MARGIN, STEADY_SHARE = 0.05, 0.005  # in ms and of the period, from second to second
FEWEST_STEADY = 20


class Pace(NamedTuple):
    """A rate that some of the run keeps to."""

    usual: float
    """The mean of its usual frames, in ms."""
    period: float
    """The time of which its frames take a whole number, or 0."""
    share: float
    """Of the run's time."""


class Account:
    def __init__(self, tape: Tape) -> None:
        self._deltas, self._display = tape.deltas, tape.display
        self._levels = _levels(_paced_deltas(tape))
        self.paces, self._pace_of_group = _paces(tape.deltas, self._levels)
        """The one that takes most time comes first."""
        presenting = tape.present_time
        self.may_wait_for_a_display = waits_for_display(tape) is not False and (
            presenting is None or not len(tape) or float(presenting.mean()) > SHORTEST_WAIT
        )

    @property
    def usual_ms(self) -> float:
        return self.paces[0].usual if self.paces else 0.0

    @cached_property
    def refresh_hz(self) -> float | None:
        """The display's rate: as measured, or else the one that the frames keep to."""
        if self._display is not None and len(shown := self._display[self._display > 0][:SAMPLE]):
            return display_rate(grid_period(shown, _usual_frame(shown)))
        period = self.paces[0].period if self.paces else 0.0
        hz = self.display_of(period)
        # Frames that all take one period may be near a display's rate by chance.
        is_sure = hz and (abs(period * hz / 1000 - 1) < EXACTLY or self._some_wait_longer(period))
        return hz if is_sure else None

    def _some_wait_longer(self, period: float) -> bool:
        deltas = _sample(self._deltas)
        return bool(np.mean((deltas > 1.5 * period) & on_grid(deltas, period)) > LEAST_SHARE)

    def display_of(self, period: float) -> float | None:
        """The rate of a display with this period, if the game can be waiting for one."""
        return display_rate(period) if self.may_wait_for_a_display else None

    def usual(self, *, faster: bool = False) -> Floats:
        """The usual delta near each frame. Where the rate changes, it is the slower side's."""
        around = _around(self._levels, 1)
        side: Floats = around.min(axis=0) if faster else around.max(axis=0)
        return side.repeat(GROUP)[: len(self._deltas)]

    def period_at(self, frames: Ints) -> Floats:
        periods = np.array([*(pace.period for pace in self.paces), 0.0])
        return periods[self._pace_of_group[frames // GROUP]]

    def usual_at(self, frames: Ints) -> float:
        """The usual frame of the pace that most of some frames lie in."""
        number = int(np.bincount(self._pace_of_group[frames // GROUP]).argmax())
        if number < len(self.paces):
            return self.paces[number].usual
        return float(np.median(self._levels[frames // GROUP]))

    @cached_property
    def steady_period(self) -> float | None:
        """A timer or a display holds its rate from second to second; a game flat out does not."""
        deltas = _sample(self._deltas)
        usual = deltas[deltas < NEAR * self.usual_ms + TIMER_SPREAD]
        if len(usual) < max(FEWEST_STEADY, ON_TIME * len(deltas)):
            return None
        low, high = np.percentile(usual, [20, 80])
        usual = usual[(usual >= low - TIMER_SPREAD) & (usual <= high + TIMER_SPREAD)]
        if high > low + TIMER_SPREAD or (period := float(usual.mean())) < INSTANT:
            return None
        second = min(max(round(1000 / period), 1), len(usual))
        means = usual[: len(usual) // second * second].reshape(-1, second).mean(axis=1)
        holds = np.abs(means - period) < STEADY_MARGIN + STEADY_SHARE * period
        return period if holds.mean() >= ON_TIME else None

    @property
    def words(self) -> str:
        """As in "The usual frame is 16.7 ms (60 fps), which fits a display of 60 Hz."."""
        if self.usual_ms < INSTANT:
            return ""
        deltas = _sample(self._deltas)
        level = np.repeat(self._levels, GROUP)[: len(self._deltas)]
        if np.mean(np.abs(deltas - _sample(level)) < (NEAR - 1) * _sample(level) + 1) < 0.6:
            words = f"Frame times vary widely, around {_in_words(float(deltas.mean()))}"
        else:
            words = f"The usual frame is {_in_words(self.usual_ms)}"
            others = [pace for pace in self.paces[1:] if pace.share >= 0.05 and pace.usual]
            words += "".join(
                f", and {_in_words(p.usual)} for {p.share:.0%} of the run" for p in others
            )
        if self.refresh_hz is None:
            return f"{words}."
        how = "The display runs at" if self._display is not None else "The frames fit a display of"
        return f"{words}. {how} {self.refresh_hz:g} Hz."


@PerTape
def account_of(tape: Tape) -> Account:
    return Account(tape)


def _in_words(frame: float) -> str:
    return f"{frame:.1f} ms ({1000 / frame:.{1 if frame > 10 else 0}f} fps)"


def _sample(values: Floats) -> Floats:
    """Of a long column, some runs of consecutive values from all over it."""
    if len(values) <= SAMPLE:
        return values
    starts = np.linspace(0, len(values) - SAMPLE // 100, 100).astype(np.int64)
    sample: Floats = values[(starts[:, None] + np.arange(SAMPLE // 100)).ravel()]
    return sample


def _paced_deltas(tape: Tape) -> Floats:
    """A copy of the deltas in whole groups, less those that say nothing about the pace."""
    if not len(tape):
        return np.zeros(0)
    deltas = np.pad(tape.deltas, (0, -len(tape) % GROUP), "reflect")
    hidden = hidden_frames(tape)
    seen = np.delete(tape.deltas, hidden) if 0 < len(hidden) < len(tape) else tape.deltas
    median = float(np.median(_sample(seen)))
    short = np.flatnonzero(deltas < UNPACED * median)
    if len(short):
        burst = np.cumsum(np.diff(short, prepend=-2) > 1) - 1
        deltas[short[np.bincount(burst, deltas[short])[burst] < LASTING_BURST]] = median
    if len(hidden) > len(tape) / GROUP:  # as in an app that is mostly at rest
        deltas[hidden] = median
    return deltas


def _levels(deltas: Floats) -> Floats:
    """For each group, the usual delta. A few slow groups take the level on either side."""
    groups = deltas.reshape(-1, GROUP)
    groups.sort(axis=1)
    medians = groups[:, GROUP // 2]
    levels: Floats = _around(_around(medians, REACH).min(axis=0), REACH).max(axis=0)
    return levels


def _around(values: Floats, reach: int) -> Floats:
    """A row for each shift of some values, from `reach` back to `reach` on."""
    wide = np.pad(values, reach, "edge") if len(values) else values
    return np.array([wide[shift : shift + len(values)] for shift in range(2 * reach + 1)])


def _paces(deltas: Floats, levels: Floats) -> tuple[list[Pace], Ints]:
    """The commonest levels, and for each group its number among them; past the last if none."""
    found: list[tuple[Pace, Ints]] = []
    left, total = np.arange(len(levels)), float(levels.sum()) or 1.0
    while len(found) < MOST_PACES and len(left) > LEAST_SHARE * len(levels):
        level = float(np.quantile(_sample(levels[left]), 0.5, method="lower"))
        near = (levels[left] <= level * SAME_PACE) & (levels[left] * SAME_PACE >= level)
        groups, left = left[near], left[~near]
        chosen = groups[:: max(len(groups) * GROUP // SAMPLE, 1)]
        frames = (chosen[:, None] * GROUP + np.arange(GROUP)).ravel()
        own = deltas[frames[frames < len(deltas)]]
        usual = _usual_frame(own, level)
        found.append(
            (Pace(usual, grid_period(own, usual), float(levels[groups].sum()) / total), groups)
        )
    found.sort(key=lambda each: -each[0].share)
    numbers = np.full(len(levels), len(found))
    for number, (_, groups) in enumerate(found):
        numbers[groups] = number
    return [pace for pace, _ in found], numbers


def _usual_frame(deltas: Floats, guess: float | None = None) -> float:
    """The mean of the frames that are near the usual one. A coarse clock's median is no rate."""
    usual = float(np.median(deltas)) if guess is None else guess
    for _ in range(2):
        near = np.abs(deltas - usual) <= max((NEAR - 1) * usual, min(1.0, usual))
        usual = float(deltas[near].mean()) if near.any() else usual
    return usual
