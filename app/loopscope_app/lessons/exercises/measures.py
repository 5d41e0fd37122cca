"""What an exercise can ask of a loop. Each has a value for each frame, or NaN where it has none."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from loopscope.tapes.columns import Floats
from loopscope_app.lessons.exercises.playing import PAUSE, STEP, Play

HITCH = 100.0
CATCHING_UP = 500.0  # after a hitch, the time that a loop has to make it up
SETTLING = 4 * STEP  # before there are two states to draw between
# Fixed steps, interpolation and drawing before moving each show a slightly older picture.
MAY_TRAIL, MAY_LEAD = 2.1 * STEP, 1.1 * STEP


class GoalMeasure(NamedTuple):
    of: Callable[[Play, Play], Floats]
    """Of a play, and of the exercise's starting code played at 60 Hz."""
    words: str
    """What a value outside the goal means."""
    unit: str = " ms"


def _lead(play: Play) -> Floats:
    """Game time less real time. It counts from the first frame, whose time a loop may not know."""
    lead = np.cumsum(play.simulated) - play.played
    return lead - float(lead[0])


def _behind(play: Play, home: Play) -> Floats:
    if play.machine.device.update_cost >= STEP:  # no loop can keep up
        return np.full(len(play), np.nan)
    hitches = np.where((play.gaps > HITCH) & (play.gaps <= PAUSE), play.times, -np.inf)
    return np.where(play.times - np.maximum.accumulate(hitches) < CATCHING_UP, np.nan, -_lead(play))


def _speed(play: Play, home: Play) -> Floats:
    speed = np.full(len(play), np.nan)
    speed[-1] = play.simulated.sum() / max(play.played[-1], 1)
    return speed


def _step(play: Play, home: Play) -> Floats:
    """Of each frame's steps, the least usual."""
    usual = np.median([step for row in play.rows for step in row.steps] or [0])
    steps = (max(row.steps, key=lambda s: abs(s - usual), default=np.nan) for row in play.rows)
    return np.fromiter(steps, float)


def _frame_time(play: Play, home: Play) -> Floats:
    return np.where(play.gaps > HITCH, np.nan, play.deltas)


def _in_time(play: Play, pixels: Floats) -> Floats:
    return pixels * 1000 / play.machine.speed


def _judder(play: Play, home: Play) -> Floats:
    error = np.abs(_in_time(play, np.diff(play.drawn, prepend=0)) - play.deltas)
    return np.where(play.times - play.deltas < SETTLING, np.nan, error)


def _off_course(play: Play, home: Play) -> Floats:
    times = np.linspace(play.played - play.deltas - MAY_TRAIL, play.played + MAY_LEAD, 9)
    allowed = course_at(home, times)
    off: Floats = np.maximum(allowed.min(axis=0) - play.drawn, play.drawn - allowed.max(axis=0))
    return off.clip(0)


def course_at(home: Play, times: Floats) -> Floats:
    """Where the starting code draws the ball at 60 Hz, carried on a little past both ends."""
    first, last = np.diff(home.drawn[:2]).sum(), np.diff(home.drawn[-2:]).sum()
    places = np.concatenate(([home.drawn[0] - first], home.drawn, [home.drawn[-1] + 3 * last]))
    return np.interp(times, np.concatenate(([0], home.times, [home.times[-1] + 3 * STEP])), places)


def _by_press(play: Play) -> tuple[list[int], list[list[int]]]:
    """The frame of each press; and for each, how many updates ran before each of its jumps."""
    frames: list[int] = []
    waits: list[list[int]] = []
    updates = 0
    for frame, row in enumerate(play.rows):
        if row.pressed:
            frames, waits, updates = [*frames, frame], [*waits, []], 0
        if waits:
            waits[-1] += [updates + index for index in row.jumps]
        updates += len(row.steps)
    return frames, waits


def _of_presses(value: Callable[[list[int]], float]) -> Callable[[Play, Play], Floats]:
    def measure(play: Play, home: Play) -> Floats:
        values, (frames, waits) = np.full(len(play), np.nan), _by_press(play)
        values[frames] = [value(each) for each in waits]
        return values

    return measure


MEASURES = {
    "off_course": GoalMeasure(
        _off_course, "The ball is {:,.0f} px from where it should be.", " px"
    ),
    "step": GoalMeasure(_step, "An update was given a step of {:,.1f} ms."),
    "behind": GoalMeasure(_behind, "The game is {:,.0f} ms behind real time."),
    "ahead": GoalMeasure(lambda play, _: _lead(play), "The game has jumped {:,.0f} ms ahead."),
    "speed": GoalMeasure(_speed, "The game has run at {:.2f}× speed.", "×"),
    "frame_time": GoalMeasure(_frame_time, "The player waited {:,.0f} ms for this frame."),
    "picture_behind": GoalMeasure(
        lambda play, _: _in_time(play, play.x - play.drawn),
        "The ball is drawn where it was {:,.0f} ms ago.",
    ),
    "picture_ahead": GoalMeasure(
        lambda play, _: _in_time(play, play.drawn - play.x),
        "The ball is drawn {:,.1f} ms ahead, where it has not been yet.",
    ),
    "judder": GoalMeasure(_judder, "The picture moved {:,.1f} ms more or less than dt."),
    "jumps": GoalMeasure(_of_presses(len), "The key was pressed once, and made {:.0f} jumps.", ""),
    "press_wait": GoalMeasure(
        _of_presses(lambda waits: waits[0] if waits else np.nan),
        "The key was pressed, and {:.0f} updates ran before the jump.",
        "",
    ),
}
