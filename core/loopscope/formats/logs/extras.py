"""What else a log holds beside its frame times: their work, the rate that was meant, a clamp."""

import re

import numpy as np

from loopscope.formats.logs.labels import Role, words_of
from loopscope.formats.logs.series import MOSTLY, Series
from loopscope.formats.sheets.numbers import UNITS
from loopscope.tapes.columns import Floats, measured

_COLUMNS = {
    "cpu_time": "work|cpu|busy|logic",
    "gpu_time": "gpu",
    "present_time": "swap|present|flip",
    "sleep_time": "sleep|slept",
}
_UPDATING, _DRAWING = "update|physics", r"render\w*|draw\w*"
_MEANT = "target|cap|limit|expected|wanted|desired"
TOP = 10  # lines
FITS = 1.2  # times the frame's own time; what is usually longer is no part of it
LOWEST_MEANT, HIGHEST_MEANT = 5, 1000  # fps
SAME_TIME = 0.05  # of the real time
CLAMPED = 1.5  # times the delta, which a frame must take for the delta to be cut short


def _named(series: Series, pattern: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in words_of(series.label))


def work_columns(others: list[Series], deltas: Floats, unit: str) -> dict[str, Floats]:
    """A tape's columns of work, from the series that give a part of every frame."""

    def part(pattern: str) -> Floats | None:
        for series in others:
            # A frame needs two timestamps, so a log of those has one line more.
            lines_fit = len(series) - len(deltas) in (0, 1)
            if series.role is Role.PART and lines_fit and _named(series, pattern):
                if series.unit == "fps" or "%" in series.label or _named(series, "load|usage"):
                    continue
                times = series.values[-len(deltas) :] * UNITS[series.unit or unit]
                if np.mean(times <= FITS * deltas) > 0.5:
                    return measured(times, len(deltas))
        return None

    columns = {name: part(pattern) for name, pattern in _COLUMNS.items()}
    updating, drawing = part(_UPDATING), part(_DRAWING)
    if columns["cpu_time"] is None and updating is not None and drawing is not None:
        columns["cpu_time"] = updating + drawing  # one of them alone is not all the work
    return {name: column for name, column in columns.items() if column is not None}


def says_meant_rate(series: Series) -> bool:
    """The most fps is a setting if it is given once at the top, and else a figure about the run."""
    is_a_cap = series.unit == "fps" and _named(series, "max") and len(series) == 1
    return bool(series.unit) and (_named(series, _MEANT) or (is_a_cap and series.lines[0] < TOP))


def meant_rate(others: list[Series]) -> float | None:
    """The rate of a line such as "target fps: 120" or "target: 16.67 ms"."""
    for series in others:
        if len(series) and says_meant_rate(series) and not np.ptp(series.values):
            value = float(series.values[0])
            hz = value if series.unit == "fps" else 1000 / (value * UNITS[series.unit] or np.inf)
            if LOWEST_MEANT <= hz <= HIGHEST_MEANT:
                return round(hz, 1)
    return None


def game_time(chosen: Series, others: list[Series], deltas: Floats, unit: str) -> Floats | None:
    """Beside the real time of each frame, the delta that the game was given, if that differs."""
    if not chosen.is_real:
        return None
    for series in others:
        if (
            series.role is Role.DELTA
            and len(series) == len(deltas)
            and not _named(series, "scaled")
        ):
            steps: Floats = np.maximum(series.values, 0) * UNITS[series.unit or unit]
            if abs(steps.sum() - deltas.sum()) > SAME_TIME * deltas.sum():
                return steps
    return None


def real_times(others: list[Series], deltas: Floats) -> Floats | None:
    """If the delta is stuck while the fps counter on its line is far lower, the counter's times."""
    longest = float(deltas.max())
    if longest <= 0 or np.mean(deltas == longest) < MOSTLY:
        return None
    for series in others:
        if series.role is Role.RATE and len(series) == len(deltas) and series.values.min() > 0:
            times: Floats = 1000 / series.values
            if np.median(times) > CLAMPED * longest:
                return np.where(deltas == longest, times, deltas)
    return None
