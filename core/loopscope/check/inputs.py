"""The keys and clicks that a check plays: from --press, from a tape, or the usual ones."""

import math
import re
from collections.abc import Iterator, Sequence

import msgspec
from msgspec.structs import replace

from loopscope.check.runs import Input
from loopscope.errors import FileError, SettingError
from loopscope.tapes.tape import Tape

# A sixth of a second is a whole number of frames at 30, 60, 144 and 240 Hz, so a key that is held
# for some sixths is down for equally long on each.
TAP = 1 / 6
CLICKS = {"click": "left", "right-click": "right"}
SPELLINGS = {"enter": "return", "esc": "escape"}
NAMED_KEYS = re.compile(
    r"space|return|escape|tab|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
    r"|f([1-9]|1[0-2])|(l|r|left |right )?(shift|ctrl|alt)|."
)
_CLICK_AT = re.compile(rf"({'|'.join(CLICKS)}):(\d{{1,5}}),(\d{{1,5}})")
_PRESS = re.compile(r"(.+)@(\d+\.?\d*|\.\d+)(?:-(\d+\.?\d*|\.\d+))?")

# Keys, when, and for how many taps. The times fall at different points of a frame, so that a game
# which loses presses between its steps does lose some. Each move has time to die away.
_USUAL = (
    ("return", 0.404, 1),
    ("space", 0.721, 1),
    ("click", 1.011, 1),
    ("right d", 1.304, 6),
    ("space", 2.927, 1),
    ("left a", 3.804, 5),
    ("up w", 4.911, 3),
    ("space", 5.756, 1),
    ("down s", 6.504, 3),
    ("click", 7.123, 1),
    ("space", 7.438, 1),
    ("right-click", 7.852, 1),
    ("up", 8.273, 1),
    ("space", 9.007, 1),
)
_POINTER = ((2.5, 420, 260), (6.9, 150, 120))
USUAL_SECONDS = 10
USUAL_NOTE = "With no input given, it pressed Return, Space, the arrows and WASD, and clicked."


def usual(seconds: float) -> list[Input]:
    """Enough to get past a title screen, move, jump and fire."""
    events: list[Input] = []
    for start in range(0, math.ceil(seconds), USUAL_SECONDS):
        for keys, at, taps in _USUAL:
            for key in keys.split():
                events += _held(key, start + at, start + at + taps * TAP)
        events += (Input((start + at) * 1000, "move", x=x, y=y) for at, x, y in _POINTER)
    return sorted(events, key=lambda event: event.at)


def scripted(presses: Sequence[str], tape: Tape | None) -> list[Input]:
    events = [event for press in presses for event in _parsed(press)]
    if tape is not None:
        events += _recorded(tape)
    return sorted(events, key=lambda event: event.at)


def _parsed(press: str) -> Iterator[Input]:
    if not (found := _PRESS.fullmatch(press.strip().lower())):
        raise SettingError(f"--press takes KEY@AT or KEY@AT-UNTIL in seconds, not {press!r:.40}")
    key, at = SPELLINGS.get(found[1], found[1]), float(found[2])
    until = float(found[3] or at + TAP)
    if until <= at:
        raise SettingError(f"--press {press:.40} lets go of the key before it is pressed")
    if click := _CLICK_AT.fullmatch(key):
        return (
            replace(each, x=int(click[2]), y=int(click[3])) for each in _held(click[1], at, until)
        )
    if key not in CLICKS and not NAMED_KEYS.fullmatch(key):
        raise SettingError(
            f"there is no key {key!r:.40}; use a character, or a name such as space, return, left, "
            "shift, f1, click or click:X,Y"
        )
    return _held(key, at, until)


def _held(key: str, at: float, until: float) -> Iterator[Input]:
    for moment, down in ((at, True), (until, False)):
        yield Input(moment * 1000, "button" if key in CLICKS else "key", CLICKS.get(key, key), down)


def _recorded(tape: Tape) -> list[Input]:
    try:
        events = msgspec.convert([event.data for event in tape.track("input")], list[Input])
    except msgspec.ValidationError as error:
        raise FileError(f"the tape's input cannot be read: {error}") from None
    if not events:
        raise FileError("the tape holds no input: record it with `loopscope record --keys`")
    return events
