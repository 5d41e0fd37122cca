"""Which of a log's series holds its frames. Where that is in doubt, the user is asked."""

import math

import numpy as np

from loopscope.errors import AmbiguousFileError, FileError
from loopscope.estimates.refresh import display_rate
from loopscope.formats.logs.labels import Role
from loopscope.formats.logs.series import FEW, UNKNOWN, Series
from loopscope.formats.sheets.heading import key

STATUS = 0.25  # a series with under this share of the values of the longest is on status lines
AGREEMENT = 1.3  # two usual frame times that are within this factor are the same one
LONG = 1.5  # times the usual frame: leaving out a longer one would hide a fault


def choose_series(found: list[Series], wanted: str | None) -> Series:
    found = [series for series in found if len(series)]
    if wanted:
        found = _called(found, wanted)
        if len(found) == 1:
            return found[0]
    candidates = _candidates(found)
    if not wanted:
        _refuse_several_to_a_line(candidates)
    if best := _best(candidates):
        return best
    if not any(len(series) > 1 or series.role is not Role.UNKNOWN for series in candidates):
        raise FileError(UNKNOWN)
    if all(series.role is Role.AVERAGE or series.alarms for series in candidates):
        return candidates[0]  # which is then refused, with the reason
    raise which_column([series.name for series in candidates])


def which_column(names: list[str]) -> AmbiguousFileError:
    return AmbiguousFileError(
        "it is not a known capture, and nothing says which numbers time its frames: choose with "
        f"--column ({', '.join(names):.200})",
        "column",
        names,
    )


def refuse_remarked_frames(chosen: Series, others: list[Series]) -> None:
    """People write a word beside the bad frame, which makes its line look like a status line."""
    if chosen.label:
        return
    for other in others:
        alike = (other.position, other.written_in) == (chosen.position, chosen.written_in)
        if not alike or len(other) >= STATUS * len(chosen) + 1:
            continue
        within = (other.lines > chosen.lines[0]) & (other.lines < chosen.lines[-1])
        suspect = within & (other.values > LONG * chosen.usual_frame)
        # A whole number is a count if the frames are in seconds, or if its line has other numbers.
        beside = [x.lines for x in others if x is not other and x.position]
        crowded = np.isin(other.lines, np.concatenate([chosen.lines, *beside]))
        suspect &= (other.values % 1 > 0) | ((chosen.usual_frame >= 1) & ~crowded)
        if suspect.any():
            raise FileError(
                f"line {other.lines[suspect.argmax()]} may be a long frame with a remark. If it "
                "is, put <- before the remark; if not, pass --kind deltas to leave it out"
            )


def _called(found: list[Series], wanted: str) -> list[Series]:
    for matches in (
        [series for series in found if series.name == wanted],
        [
            series
            for series in found
            if key(wanted) in (key(series.name), key(series.label) or None)
        ],
        [series for series in found if str(series.position) == wanted],
    ):
        if matches:
            return matches
    names = ", ".join(series.name for series in found)
    raise FileError(f"there is no column {wanted!r:.40}; there are {names:.200}")


def _candidates(found: list[Series]) -> list[Series]:
    """Those that are not on status lines, row numbers, process IDs or the console's own clock."""
    fields = [series for series in found if series.position]
    longest = max(map(len, fields), default=0)
    fields = [
        series
        for series in fields
        if len(series) >= STATUS * longest or (series.role is Role.DELTA and len(series) > FEW)
    ]
    last = max((series.position for series in fields), default=0)
    varied = [
        series
        for series in fields
        if series.fault
        or not (series.counts_rows or (series.position < last and _is_an_id(series)))
    ]
    return varied or [series for series in found if not series.position] or fields


def _refuse_several_to_a_line(candidates: list[Series]) -> None:
    """Like values side by side may be one run or several, and one column of them may be neither."""
    for first in candidates:
        after = [x for x in candidates if not x.label and x.position > first.position]
        alike = [x for x in after if not x.rises and not x.fault and agree(first, x)]
        if len(alike) >= 2 and not first.rises:
            raise FileError(
                "it seems to have several frames on a line: write one a line, or, if these are "
                "separate runs, choose one by its number with --column"
            )


def _is_an_id(series: Series) -> bool:
    unnamed = series.role in (Role.UNNAMED, Role.UNKNOWN)
    return unnamed and series.whole and len(series) > 1 and not np.ptp(series.values)


def _best(candidates: list[Series]) -> Series | None:
    def having(*roles: Role) -> list[Series]:
        return [series for series in candidates if series.role in roles]

    if deltas := having(Role.DELTA):
        raw = [series for series in deltas if series.is_real or "raw" in series.label.lower()]
        best = _only(raw or deltas)
        # A rare line may be the frames' own among much else, or a status line among the frames.
        rivals = having(Role.UNNAMED, Role.TIME, Role.RATE)
        return best if best and all(len(best) >= STATUS * len(x) for x in rivals) else None
    durations = [series for series in having(Role.TIME) if not series.rises]
    rates = having(Role.RATE)
    if stamps := having(Role.TIMESTAMP):
        return _only(stamps) if all(agree(stamps[0], x) for x in durations) else None
    if durations:
        beside_others = not durations[0].unit and _unexplained(having(Role.UNKNOWN, Role.UNNAMED))
        sure = not beside_others and all(agree(durations[0], rate) for rate in rates)
        return _only(durations) if sure else None
    if rates:
        bare = _only(_unexplained(having(Role.UNNAMED)))
        return _only(rates) if not bare else bare if agree(bare, rates[0]) else None
    if len(candidates) == 1 and _is_printed_by_update(candidates[0]):
        return candidates[0]
    # Any log has a clock: it times frames only if the log holds nothing else.
    best = _only(_unexplained(candidates) or candidates)
    if best and best.role in (Role.UNNAMED, Role.TIME) and (best.position or not best.rises):
        return best
    return None


def _is_printed_by_update(series: Series) -> bool:
    """Beside "update" may be its delta or its cost, but only a delta keeps to a display's rate."""
    if series.label.lower() != "update" or series.fault:
        return False
    mean = float(series.values.mean())
    return any(display_rate(mean * scale) for scale in (1000, 1, 0.001))


def _unexplained(candidates: list[Series]) -> list[Series]:
    return [x for x in candidates if not (x.rises and x.role in (Role.UNNAMED, Role.TIME))]


def _only(candidates: list[Series]) -> Series | None:
    return candidates[0] if len(candidates) == 1 else None


def agree(one: Series, other: Series) -> bool:
    """Whether two series tell of the same frame time, whatever their units."""
    times = one.usual_frame, other.usual_frame
    if min(times) <= 0:
        return False
    thousands = (math.log(times[0]) - math.log(times[1])) / math.log(1000)
    return abs(thousands - round(thousands)) <= math.log(AGREEMENT, 1000)
