"""How a setting is declared, and how a typed or stored value becomes a valid one."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from typing import Final, Literal, get_type_hints

from msgspec import Struct, structs

from loopscope.errors import SettingError

Value = float | int | bool | None

UNSET: Final = -1
"""What policy arithmetic sees for a setting that users see as None."""

_TRUTH = {"true": True, "on": True, "yes": True, "1": True}
_TRUTH |= {"false": False, "off": False, "no": False, "0": False}
_UNSET_WORDS = ("none", "null", "auto", "off", "")
_TITLES = {
    "delta": "step",
    "interval": "step",
    "max_frame_delta": "clamp",
    "max_frame_time": "time budget",
    "max_updates": "update cap",
    "fixed_frame_cap": "update cap",
    "max_fps": "frame cap",
    "limit": "frame cap",
    "time_scale": "time scale",
    "interpolate": "interpolation",
    "keep_backlog": "keep backlog",
    "frame_delta_smoothing": "smoothing",
    "delta_smoothing": "smoothing",
    "smooth_step": "smoothing",
    "smooth_off_grid": "smoothing",
    "frame_delta_snapping": "snapping",
    "frame_delta_history_size": "history",
    "delta_history": "history",
    "delta_sample_size": "history",
    "min_frame_delta": "shortest frame",
    "min": "lowest rate",
    "min_fps": "lowest rate",
    "target": "expected rate",
    "panic_max": "cool-down",
    "fixed_step": "fixed step",
    "is_fixed": "fixed step",
    "carry_remainder": "carry remainder",
    "physics_jitter_fix": "jitter fix",
    "update_rate": "update timer",
    "draw_rate": "draw timer",
}
"""One label for each idea that several engines have under names of their own."""
_QUANTITY = re.compile(r"([-+.\de]+)(?:/([.\d]+))?(ms|s|hz|fps|%|×)?")


@dataclass(frozen=True)
class Setting:
    """One declaration, from which validation, `--set`, controls and the tuner all work."""

    label: str
    """The engine's own name for it."""
    help: str
    low: float = 0
    high: float = 1
    unit: str = ""
    usual: tuple[float, ...] = ()
    """Values worth trying, ascending: the slider's span and detents, and the tuner's grid."""
    unset: str = ""
    """The word for None, if None is allowed."""
    engine_unit: Literal["", "Hz", "s"] = ""
    """The unit of a time given under `label` or `also`, if it is not milliseconds."""
    also: tuple[str, ...] = ()
    gameplay: bool = False
    """Changing it changes how the game plays, so advice leaves it alone if it can."""
    never_turned_on: bool = False
    """A search only turns this switch off: on, it would improve a figure and not the game."""
    is_a_limit: bool = False
    """Its highest value stands for no limit."""
    whole_hz: bool = False
    """The engine takes this time as a whole rate."""
    at_least: str = ""
    """Another setting, to which the engine raises this one if it is lower."""
    off_unless_stored: bool = False
    """A file that does not name this setting has it off, for files older than it never do."""

    # Filled in from the field that this annotates.
    name: str = ""
    kind: type = float
    default: Value = None

    @property
    def title(self) -> str:
        """What people read: the same for one idea in every engine."""
        return _TITLES.get(self.name, self.label)

    @property
    def named(self) -> str:
        """The title with the engine's own name beside it, as in "update cap (maxUpdates)"."""
        return self.title if self.title == self.label else f"{self.title} ({self.label})"

    def parse(self, value: object, spelling: str = "") -> Value:
        """Validate `value`, given under the name `spelling`."""
        spelling = spelling or self.name
        text = str(value).lower().replace(" ", "")
        if self.kind is bool:
            if text not in _TRUTH:
                raise SettingError(f"{spelling} must be true or false, not {value!r:.40}")
            return _TRUTH[text]
        if self.unset and text in _UNSET_WORDS:
            return None
        if self.is_a_limit and text == "none":
            return int(self.high) if self.kind is int else float(self.high)
        unit = "" if _plain(spelling) == _plain(self.name) else self.engine_unit
        number = self._number(value, text, unit.lower())
        if self.unset and number == 0 and self.low > 0:
            return None
        if not self.low <= number <= self.high or (self.kind is int and number % 1):
            raise SettingError(f"{spelling} must be {self.allowed(unit)}, not {value!r:.40}")
        return int(number) if self.kind is int else number

    def for_engine(self, value: object, spelling: str = "") -> Value:
        """As `parse`, but only what the real engine can be given."""
        parsed = self.parse(value, spelling)
        if not (self.whole_hz and parsed):
            return parsed
        rate = round(1000 / parsed)
        # A time such as 16.67 ms stands for the nearest rate, but 59.94 ticks is a mistake.
        if _plain(spelling) == _plain(self.label) and not math.isclose(rate * parsed, 1000):
            raise SettingError(f"{spelling} must be a whole number, not {value!r:.40}")
        return 1000 / rate

    def _number(self, value: object, text: str, unit: str) -> float:
        try:
            if isinstance(value, Real) and not isinstance(value, bool):
                number = float(value)
            elif match := _QUANTITY.fullmatch(text):
                number, unit = float(match[1]) / float(match[2] or 1), match[3] or unit
            else:
                return math.nan
            if self.unit == "ms" and unit in ("hz", "fps"):
                return 1000 / number
            if self.unit == "ms" and unit == "s":
                return number * 1000
        except (ValueError, ArithmeticError):
            return math.nan
        same = ("hz", "fps") if self.unit in ("Hz", "fps") else (self.unit,)
        return number if not unit or unit in same else math.nan

    def allowed(self, unit: str = "") -> str:
        """The valid values, in words."""
        if self.kind is bool:
            return "true or false"
        low, high = sorted(_in_unit(bound, unit) for bound in (self.low, self.high))
        whole = self.kind is int or (self.whole_hz and unit.lower() == "hz")
        kind = "a whole number" if whole else "a number"
        words = f"{kind} from {low:.10g} to {high:.10g} {unit or self.unit}".strip()
        return f"{words}, or {self.unset}" if self.unset else words

    def show(self, value: Value, unit: str = "") -> str:
        """A value as people read it."""
        if value is None:
            return self.unset
        if self.kind is bool:
            return "on" if value else "off"
        if self.is_a_limit and value >= self.high:
            return "none"
        return f"{round(_in_unit(value, unit), 5 if unit else 2):g} {unit or self.unit}".strip()

    def instruct(self, value: Value, *, named: bool = True) -> str:
        """As in "set the update cap (maxUpdates) to 4". A hand-written loop has no such names."""
        name = self.named if named else self.title
        if self.kind is bool:
            return f"turn {self.show(value)} {name}"
        if not (named and self.engine_unit and value) and self._as_fraction(value) is None:
            return f"set the {name} to {self.show(value)}"
        exact = (
            f"{self.label} = {self._in_engine_unit(value)}" if named else self._as_fraction(value)
        )
        return f"set the {self.title} to {self.show(value)} ({exact})"

    def advise(self, value: Value, *, named: bool = True) -> str:
        """As in "update cap (maxUpdates) = 4", in the engine's own unit."""
        if not named:
            return f"{self.title} = {self.show(value)}"
        return f"{self.named} = {self._in_engine_unit(value)}"

    def _in_engine_unit(self, value: Value) -> str:
        exact = None if self.engine_unit == "Hz" else self._as_fraction(value)
        return exact or self.show(value, self.engine_unit)

    def _as_fraction(self, value: Value) -> str | None:
        """Two decimals of a step would be another rate, and beat against the display."""
        if not (self.gameplay and self.unit == "ms" and value):
            return None
        rate = round(1000 / value)
        if round(value, 2) == value or not math.isclose(rate * value, 1000):
            return None
        return f"1/{rate} s" if self.engine_unit else f"1000/{rate} ms"


@cache
def declared(owner: type[Struct]) -> dict[str, Setting]:
    """The fields of `owner` that are annotated with a `Setting`."""
    hints = get_type_hints(owner, include_extras=True)
    return {
        field.name: replace(
            mark,
            name=field.name,
            kind=hints[field.name].__origin__,
            default=None if field.default == UNSET else field.default,
        )
        for field in structs.fields(owner)
        for mark in getattr(hints[field.name], "__metadata__", ())
        if isinstance(mark, Setting)
    }


def find(settings: Iterable[Setting], spelling: str) -> Setting | None:
    """The setting called `spelling`, by us or by its engine, in any letter case."""
    wanted = _plain(spelling)
    for setting in settings:
        if wanted in map(_plain, (setting.name, setting.label, *setting.also)):
            return setting
    return None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _in_unit(milliseconds: float, unit: str) -> float:
    if unit == "Hz":
        return 1000 / milliseconds
    return milliseconds / 1000 if unit == "s" else milliseconds
