"""The keys and clicks that a check plays: from --press, from a tape, or the usual ones."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, Self

import msgspec

from loopscope.errors import FileError, SettingError
from loopscope.hosts.runs import Input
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
_POINTING = re.compile(r"(click|right-click|move):(\d{1,5}),(\d{1,5})")
_PRESS = re.compile(r"(.+)@(\d+\.?\d*|\.\d+)(?:-(\d+\.?\d*|\.\d+))?")
_BETWEEN_PRESSES = re.compile(r"(?<=[\d.])\s+")

# The times fall at different points of a frame, so that a game which loses presses between its
# steps does lose some. Each move has time to die away. Return starts many games again.
USUAL = """
    return@0.404 space@0.721 click@1.011 right@1.304-2.304 d@1.304-2.304 move:420,260@2.5
    space@2.927 left@3.804-4.804 a@3.804-4.804 up@4.911-5.411 w@4.911-5.411 space@5.756-6.256
    down@6.504-7.004 s@6.504-7.004 move:150,120@6.9 click@7.123 space@7.438 right-click@7.852
    up@8.273 space@9.007
"""
USUAL_SECONDS = 10
OTHER_KEYS_FROM, OTHER_KEYS_APART, MOST_OTHER_KEYS = 0.55, 0.45, 8  # a share of the run; seconds
START_AGAIN_EVERY = 3.3  # seconds, in case the game is over


class Press(NamedTuple):
    key: str
    at: float
    until: float

    @classmethod
    def tap(cls, key: str, at: float) -> Self:
        return cls(SPELLINGS.get(key, key), round(at, 3), round(at, 3) + TAP)

    def __str__(self) -> str:
        """As `--press` takes it."""
        until = "" if math.isclose(self.until - self.at, TAP) else f"-{self.until:g}"
        return f"{self.key}@{self.at:g}{until}"

    def later(self, seconds: float) -> "Press":
        at = round(self.at + seconds, 3)
        return Press(self.key, at, at + self.until - self.at)


def usual(seconds: float, opening: Sequence[Press], other_keys: Sequence[str]) -> list[Press]:
    """Enough to move, jump and fire, after the presses that get past the menus."""
    start = opening[-1].at if opening else 0.0
    rounds = range(0, math.ceil(seconds), USUAL_SECONDS)
    presses = [each.later(start + delay) for delay in rounds for each in parsed([USUAL])]
    for again in range(math.ceil(seconds / START_AGAIN_EVERY)):
        presses += (each.later(again * START_AGAIN_EVERY) for each in opening)
    for index, key in enumerate(other_keys[:MOST_OTHER_KEYS]):
        at = OTHER_KEYS_FROM * seconds + index * OTHER_KEYS_APART
        presses += [Press.tap(key, at), Press.tap(key, at + 0.22)]  # twice, in case it pauses
    return sorted((each for each in presses if each.at < seconds), key=lambda each: each.at)


def may_play(key: str) -> bool:
    """It can be pressed, and is not one of the keys that leave a game or its window."""
    key = SPELLINGS.get(key, key)
    return bool(NAMED_KEYS.fullmatch(key)) and not re.fullmatch(r"escape|f\d+", key)


def is_worth_trying(key: str) -> bool:
    return may_play(key) and f" {SPELLINGS.get(key, key)}@" not in USUAL


def parsed(texts: Iterable[str]) -> list[Press]:
    """Each text holds a press, or several with spaces between."""
    return [_parsed(each) for text in texts for each in _BETWEEN_PRESSES.split(text.strip())]


def events(presses: Iterable[Press], tape: Tape | None = None) -> list[Input]:
    found = [event for press in presses for event in _events(press)]
    if tape is not None:
        found += _recorded(tape)
    return sorted(found, key=lambda event: event.at)


def _parsed(press: str) -> Press:
    if not (found := _PRESS.fullmatch(press.lower())):
        raise SettingError(f"--press takes KEY@AT or KEY@AT-UNTIL in seconds, not {press!r:.40}")
    key, at = SPELLINGS.get(found[1], found[1]), float(found[2])
    until = float(found[3] or at + TAP)
    if until <= at:
        raise SettingError(f"--press {press:.40} lets go of the key before it is pressed")
    if key not in CLICKS and not _POINTING.fullmatch(key) and not NAMED_KEYS.fullmatch(key):
        raise SettingError(
            f"there is no key {key!r:.40}; use a character, or a name such as space, return, left, "
            "shift, f1, click, click:X,Y or move:X,Y"
        )
    return Press(key, at, until)


def _events(press: Press) -> Iterator[Input]:
    key, x, y = press.key, None, None
    if pointing := _POINTING.fullmatch(key):
        key, x, y = pointing[1], int(pointing[2]), int(pointing[3])
    if key == "move":
        yield Input(press.at * 1000, "move", x=x, y=y)
        return
    for moment, down in ((press.at, True), (press.until, False)):
        name = CLICKS.get(key, key)
        yield Input(round(moment * 1000, 6), "button" if key in CLICKS else "key", name, down, x, y)


def _recorded(tape: Tape) -> list[Input]:
    try:
        events = msgspec.convert([event.data for event in tape.track("input")], list[Input])
    except msgspec.ValidationError as error:
        raise FileError(f"the tape's input cannot be read: {error}") from None
    if not events:
        raise FileError("the tape holds no input: record it with `loopscope record --keys`")
    return events
