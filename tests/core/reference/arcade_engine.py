"""As engines.js, for the published Arcade. It runs in Arcade's own environment, with no window."""

import json
import sys
from types import SimpleNamespace

from arcade import Window, clock


def play(run):
    rate, events = 1 / round(1000 / run["settings"]["delta"]), []
    clock._setup_clock()
    clock._setup_fixed_clock(rate)
    window = SimpleNamespace(
        _fixed_rate=rate,
        _fixed_frame_cap=run["settings"]["fixed_frame_cap"],
        dispatch_event=lambda name, delta: events.append(name),
    )
    columns = {"updates": [], "time_buffer": []}
    for delta in run["deltas"]:
        events.clear()
        Window._dispatch_updates(window, delta / 1000)
        columns["updates"].append(events.count("on_fixed_update"))
        columns["time_buffer"].append(clock.GLOBAL_FIXED_CLOCK.accumulated * 1000)
    return columns


print(json.dumps([play(run) for run in json.load(sys.stdin)]))
