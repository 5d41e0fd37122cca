"""Which lines of a page ran again and again. One that seldom ran is no part of its loop."""

import re
from collections.abc import Sequence

import numpy as np

from loopscope.hosts.browser.devtools import Params

FEWEST_RUNS = 8
_INLINE = re.compile(r"<script\b[^>]*>(.*?)</script", re.IGNORECASE | re.DOTALL)


def seldom_run(text: str, script: Params) -> set[int]:
    """Line numbers in a file, from the `ScriptCoverage` of a script that is all or part of it."""
    ranges: Sequence[Params] = [each for part in script["functions"] for each in part["ranges"]]
    length = max((each["endOffset"] for each in ranges), default=0)
    # The browser counts in UTF-16 units. A script of another length is a bundle, or has changed.
    units = np.frombuffer(text.encode("utf-16-le", "replace"), "<u2")
    spans = [(0, len(text)), *(found.span(1) for found in _INLINE.finditer(text))]
    starts = [_length(text[:start]) for start, stop in spans if _length(text[start:stop]) == length]
    if len(starts) != 1 or not length:
        return set()
    counts = np.zeros(length, np.int64)
    for each in sorted(ranges, key=lambda each: each["startOffset"] - each["endOffset"]):
        counts[each["startOffset"] : each["endOffset"]] = each["count"]  # inner ranges come last
    own = slice(starts[0], starts[0] + length)
    lines = (np.cumsum(units == ord("\n")) + 1)[own]
    is_code = units[own] > ord(" ")
    return set(lines.tolist()) - set(lines[is_code & (counts >= FEWEST_RUNS)].tolist())


def _length(text: str) -> int:
    return len(text.encode("utf-16-le", "replace")) // 2
