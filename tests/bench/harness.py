"""What benchmarks share: a row of the table, and a way to time a call."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    ours: str
    peer: str = ""
    figure: str = ""
    """A ratio, or whatever else the target is about."""
    target: str = ""
    met: bool | None = None


def seconds(call, repeats=5, warm_up=True):
    """The best time of several, after one call to warm up: noise only ever adds."""
    if warm_up:
        call()
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def show(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}" if seconds < 999 else f"{seconds:,.0f} s"
    return f"{seconds * 1e9:.3g} ns"


def faster(measure, ours, peer, times):
    """A row for two times in seconds, of which ours should be `times` shorter."""
    ratio = peer / ours
    figure = f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.1f}×"
    return Row(measure, show(ours), show(peer), figure, f"{times:g}×", ratio >= times)


def within(measure, ours, limit):
    """A row for a time in seconds that has a limit and no peer."""
    return Row(measure, show(ours), target=f"under {show(limit)}", met=ours < limit)


def apart(function, *arguments, **environment):
    """Call a benchmark's function in a new process, with no screen and an empty data folder."""
    module = function.__module__
    call = f"{module}.{function.__name__}(*{arguments!r})"
    script = f"import {module}, json, os; print(json.dumps({call}), flush=True); os._exit(0)"
    folders = os.pathsep.join(map(str, Path(__file__).parents[:2]))
    with tempfile.TemporaryDirectory() as home:
        quiet = {"QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "default.warning=false"}
        environment = (
            os.environ | quiet | {"LOOPSCOPE_HOME": home, "PYTHONPATH": folders} | environment
        )
        output = subprocess.check_output([sys.executable, "-c", script], env=environment)
    return json.loads(output.splitlines()[-1])
