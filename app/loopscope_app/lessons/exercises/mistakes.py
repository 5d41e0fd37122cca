"""The usual mistakes in a loop, each known by what the loop does and not by how it is written."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from loopscope_app.lessons.exercises.measures import HITCH
from loopscope_app.lessons.exercises.playing import PAUSE, STEP, Play

ERRORS = {
    "endless": "A `while` loop ends only when its condition becomes false. Does its body change "
    "what the condition tests, for example with `buffer -= STEP`?",
    "NameError": "Check the spelling. A variable that lasts from frame to frame needs its first "
    "value above the `for` line.",
    "IndentationError": "The lines of a block start at the same place, four spaces further in "
    "than the `for`, `while` or `if` above them.",
}


class Seen(NamedTuple):
    """The first failure, and all the plays."""

    measure: str
    play: Play
    frame: int
    value: float
    plays: list[Play]
    failed: Collection[Play]

    @property
    def most_updates(self) -> int:
        return max(int(play.updates.max()) for play in self.plays)

    @property
    def fast(self) -> list[Play]:
        """On the machines whose frames are shorter than a step."""
        steady = (play for play in self.plays if play.gaps.max() < HITCH)
        return [play for play in steady if np.median(play.deltas) < 0.9 * STEP]

    @property
    def fails_when_fast(self) -> bool:
        return any(play in self.failed for play in self.fast)

    def after_gap(self, shortest: float) -> bool:
        return bool((self.play.gaps[: self.frame + 1] > shortest).any())

    def always(self, test: Callable[[Play], object]) -> bool:
        return all(map(test, self.plays))


class Mistake(NamedTuple):
    name: str
    measures: str
    """Those that it fails, separated by spaces."""
    test: Callable[[Seen], object]
    hint: str


def _ignores_dt(seen: Seen) -> bool:
    first = seen.plays[0].drawn[:10]
    return bool(first.any()) and seen.always(lambda play: np.array_equal(play.drawn[:10], first))


def _wrong_everywhere(seen: Seen) -> bool:
    return len(seen.failed) == len(seen.plays)


def _only_unseen(seen: Seen) -> bool:
    return all(play.machine.unseen for play in seen.failed)


def _steps_follow_dt(seen: Seen) -> bool:
    rows = (row for play in seen.plays for row in play.rows)
    return all(abs(step - row.delta) < 1e-6 for row in rows for step in row.steps)


def _stands_between_updates(seen: Seen) -> bool:
    still = (np.diff(play.drawn)[play.updates[1:] == 0] == 0 for play in seen.fast)
    return all(each.all() for each in still)


def _goes_back(seen: Seen) -> bool:
    return any((np.diff(play.drawn)[play.updates[1:] == 0] < 0).any() for play in seen.fast)


def _shows_newest_between_updates(seen: Seen) -> bool:
    return all(np.allclose((play.drawn - play.x)[play.updates == 0], 0) for play in seen.fast)


def _jumps(seen: Seen) -> bool:
    return any(row.jumps for play in seen.plays for row in play.rows)


def _any(seen: Seen) -> bool:
    return True


# The first that fits is the one that is shown.
MISTAKES = (
    Mistake(
        "no drawing",
        "off_course picture_behind judder",
        lambda seen: not any(row.draws for row in seen.play.rows),
        "Nothing is drawn. Call `draw` once in each frame, after the updates.",
    ),
    Mistake(
        "tuned constant",
        "off_course",
        _ignores_dt,
        "The ball moves the same on each frame, however long the frame was. No constant suits "
        "every screen: use `dt`.",
    ),
    Mistake(
        "wrong at 60 Hz too",
        "off_course",
        _wrong_everywhere,
        "It is wrong at 60 Hz too. The old number was for one frame of 1/60 s, and `dt` is in "
        "seconds. `dt * 60` is how many of those frames have passed.",
    ),
    Mistake(
        "rounded position",
        "off_course",
        lambda seen: seen.always(lambda play: not (play.drawn % 1).any()),
        "The position is rounded to a whole number on each frame, and the roundings add up. Keep "
        "its fraction.",
    ),
    Mistake(
        "wrong on long frames",
        "off_course",
        lambda seen: not seen.fails_when_fast,
        "This is close for short frames, and wrong for long ones. One long frame must do exactly "
        "what two frames of half its length do. A distance adds up, so multiply it by the time. "
        "A share is multiplied again on each frame, so raise it to a power.",
    ),
    Mistake(
        "tuned to screens",
        "off_course",
        _only_unseen,
        "It works on the screens that you can see, and not on others. Use one rule for any `dt`.",
    ),
    Mistake(
        "wrong use of dt",
        "off_course",
        _any,
        "It depends on `dt`, but in the wrong way. Work out by hand what it does when `dt` is "
        "1/30. That must equal two frames of 1/60. For a lerp, think of the share that is kept.",
    ),
    Mistake(
        "step is dt",
        "step",
        _steps_follow_dt,
        "`update` is given `dt`, which differs on every machine. Give it `STEP`, and use `dt` "
        "only to decide how many times to call it.",
    ),
    Mistake(
        "milliseconds",
        "step behind",
        lambda seen: seen.most_updates == 0 or (seen.measure == "step" and seen.value > 1000),
        "Is `update` called, and with seconds? `dt` is in seconds, so a step is `1 / 60`.",
    ),
    Mistake(
        "uneven steps",
        "step",
        _any,
        "Every step must be exactly `STEP`. Time that is too short for a step waits for the next "
        "frame.",
    ),
    Mistake(
        "one update a frame",
        "behind ahead",
        lambda seen: seen.always(lambda play: (play.updates == 1).all()),
        "Every frame runs one update, so the speed follows the screen. Add `dt` to a buffer, and "
        "run one update for each whole step in it.",
    ),
    Mistake(
        "buffer reset on each frame",
        "behind ahead",
        lambda seen: any(not play.updates.any() for play in seen.fast),
        "A fast screen never runs an update, because no single frame is as long as a step. The "
        "buffer must add up over frames: set it to 0 once, above the loop, and use `+=`.",
    ),
    Mistake(
        "buffer set to zero",
        "behind",
        lambda seen: seen.fails_when_fast and seen.most_updates > 0 and not seen.after_gap(HITCH),
        "The time that is left over after an update is thrown away. Is the buffer set to zero? "
        "Take one step out of it, and keep the rest: `buffer -= STEP`.",
    ),
    Mistake(
        "if for while",
        "behind",
        lambda seen: seen.most_updates == 1,
        "No frame runs more than one update, and a slow screen needs several. `if` runs its "
        "block once. `while` repeats it.",
    ),
    Mistake(
        "hitch dropped",
        "behind",
        lambda seen: seen.after_gap(HITCH),
        "The time of a short hitch was thrown away. Keep it in the buffer, and work it off over "
        "the next frames. Drop only what is too long to be a hitch.",
    ),
    Mistake(
        "limit too low",
        "behind speed",
        _any,
        "This machine could do more, but the loop does not let it. The limit is too low: a "
        "20 Hz screen needs three updates in every frame.",
    ),
    Mistake(
        "pause in one frame",
        "ahead",
        lambda seen: seen.play.gaps[seen.frame] > PAUSE,
        "The whole pause is played in one frame, and the player sees none of it. Limit how much "
        "of `dt` goes into the buffer.",
    ),
    Mistake(
        "fast forward",
        "ahead",
        lambda seen: seen.after_gap(PAUSE),
        "The pause is still in the buffer, so the game fast-forwards. A limit on updates only "
        "spreads that out. Limit how much time goes into the buffer.",
    ),
    Mistake(
        "too many updates",
        "ahead",
        _any,
        "More time is simulated than has passed. Each update must take exactly `STEP` out of the "
        "buffer, and only `dt` may go in.",
    ),
    Mistake(
        "spiral",
        "frame_time",
        _any,
        "The frame before this one ran too many updates. Each long frame asks for more updates, "
        "which make the next one longer. Stop after a few, even if time is left in the buffer.",
    ),
    Mistake(
        "ball ignored",
        "judder picture_ahead picture_behind",
        lambda seen: _only_unseen(seen) and seen.fails_when_fast,
        "The ball does not always go at the same speed. Work out where to draw it from `ball.x`.",
    ),
    Mistake(
        "blend over 1",
        "picture_ahead",
        lambda seen: not seen.fails_when_fast,
        "If the updates stop early, the buffer holds more than one step, and `buffer / STEP` is "
        "over 1. Limit it with `min(..., 1)`.",
    ),
    Mistake(
        "extrapolation",
        "picture_ahead",
        _any,
        "This guesses the future, and would draw the ball inside a wall. Start from the position "
        "before the last update, and go part of the way to `ball.x`.",
    ),
    Mistake(
        "no interpolation",
        "judder",
        lambda seen: seen.always(lambda play: np.array_equal(play.drawn, play.x)),
        "The ball is drawn at its newest position, which changes only on an update. Remember "
        "where it was before the last update, and draw between the two.",
    ),
    Mistake(
        "previous on each frame",
        "judder picture_behind",
        lambda seen: seen.fast and _shows_newest_between_updates(seen),
        "The old position is saved once a frame, so a frame with no update forgets it. Save it "
        "inside the `while` loop, just before `update`.",
    ),
    Mistake(
        "reversed blend",
        "judder",
        _goes_back,
        "The ball moves backwards between updates. An empty buffer should draw the old position, "
        "and a nearly full one the new.",
    ),
    Mistake(
        "constant blend",
        "judder",
        _stands_between_updates,
        "The picture stands still between updates. Draw on every frame, and blend by how full "
        "the buffer is: `buffer / STEP`.",
    ),
    Mistake(
        "wrong blend",
        "judder picture_behind",
        _any,
        "Draw between the position before the last update and `ball.x`. How far between is "
        "`buffer / STEP`, taken after the updates: a number from 0 to 1.",
    ),
    Mistake(
        "no jump",
        "jumps",
        lambda seen: not _jumps(seen),
        "No update is told of a press. Pass it on: `update(STEP, jump=...)`.",
    ),
    Mistake(
        "press lost",
        "jumps",
        lambda seen: seen.value == 0,
        "`pressed()` is true for one frame only, and that frame ran no update. Keep the press in "
        "a variable that later frames do not overwrite.",
    ),
    Mistake(
        "press doubled",
        "jumps",
        _any,
        "Several updates saw the same press. Clear it inside the `while` loop, straight after "
        "the update that used it.",
    ),
    Mistake(
        "press late",
        "press_wait",
        _any,
        "Read `pressed()` before the frame's updates, so that the first of them can use it.",
    ),
)


def recognise(seen: Seen) -> Mistake | None:
    for mistake in MISTAKES:
        if seen.measure in mistake.measures.split() and mistake.test(seen):
            return mistake
    return None
