"""A small file of each capture format, all of which hold the same frames."""

import json
from itertools import pairwise

DELTAS = [16.5, 17.25, 16.125, 33.5, 16.75, 15.5, 16.25, 17.0]
STREAM = "Application,ProcessID,SwapChainAddress"


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def presents(extra_names="", extra=(), deltas=DELTAS):
    header = f"{STREAM},MsBetweenPresents,MsBetweenDisplayChange{extra_names}"
    return table(header, [("game.exe", 7, "0xA1", d, 16.5, *extra) for d in deltas])


def mangohud(deltas, scale=1, every=None):
    rows, elapsed = [], 0
    for delta in deltas:
        elapsed += round((every or delta) * 1e6)
        rows.append((round(1000 / delta), delta * scale, 12, 40, elapsed))
    system = "os,cpu,gpu,ram\nSome Linux,Some CPU,Some GPU,1024\n"
    return system + table("fps,frametime,cpu_load,gpu_load,elapsed", rows)


def capframex(*runs):
    return json.dumps({"Info": {"GameName": "Game"}, "Runs": [{"CaptureData": r} for r in runs]})


def trace(callbacks=2):
    events, now = [], 5000
    for delta in [0, *DELTAS]:
        now += delta * 1000
        thread = {"pid": 3, "tid": 4}
        events.append({"name": "BeginMainThreadFrame", "ph": "I", "ts": now - 40, **thread})
        events += [
            {"name": "FireAnimationFrame", "ph": "X", "ts": now + 300 * n, "dur": 250, **thread}
            for n in range(callbacks)
        ]
    return events[::-1]


TIMES = [5e7 + sum(DELTAS[:n]) for n in range(len(DELTAS) + 1)]


def framestats(times, window="Game", rests=False):
    """Unless the app rests between frames, each is intended a refresh after the last."""
    lateness = [
        0,
        *(0 if rests else max(b - a - 16.7, 0) for a, b in pairwise(times)),
    ]
    rows = [
        (0, 77, *(round((time + after) * 1e6) for after in (-late, 0, 1, 5, 8, 11)), "")
        for time, late in zip(times, lateness, strict=False)
    ]
    names = "Flags,FrameTimelineVsyncId,IntendedVsync,Vsync,HandleInputStart,SyncQueued,SwapBuffers"
    return (
        "** Graphics info for pid 9 [org.demo] **\nTotal frames rendered: 9\n"
        f"\torg.demo/.{window}/android.view.ViewRootImpl@1f (visibility=0)\n---PROFILEDATA---\n"
        f"{table(names + ',GpuCompleted,', rows)}---PROFILEDATA---\n"
    )


def latency(times):
    rows = [(0, 0, 0), *((round(t * 1e6) - 999, round(t * 1e6), 5 * 10**13) for t in times)]
    return table("16666667", [*rows, (5 * 10**13, 2**63 - 1, 2**63 - 1)]).replace(",", "\t")


def unreal():
    """Its rows grow as new figures appear, and it ends with the whole heading and its settings."""
    names = "EVENTS,FrameTime,GameThreadTime,RenderThreadTime,GPUTime"
    rows = [
        ("Boss" if d > 30 else "", d, d - 11, 5.5, 7.25, *[1] * n) for n, d in enumerate(DELTAS)
    ]
    return table(names, [*rows, (names, "Ticks/Total"), ("[HasHeaderRowAtEnd],1,[platform],PC",)])


TABLES = {
    "Unreal CSV profiler": unreal(),
    "PresentMon 1": presents(),
    "PresentMon 2.0": table(
        f"{STREAM},CPUBusy,CPUWait,DisplayedTime", [("g", 7, 0, d - 2, 2, "NA") for d in DELTAS]
    ),
    "PresentMon 2.1": table(
        f"{STREAM},FrameTime,CPUBusy,CPUWait", [("g", 7, 0, d, 1.5, 1.5) for d in DELTAS]
    ),
    "PresentMon 2.3": presents(",MsCPUBusy,FrameType", (4.5, "Application")),
    "PresentMon saved by CapFrameX": "//GameName=Game,,,\n//Comment=a, b\n" + presents(),
    "OCAT": presents(",Motherboard,OS").replace("16.5\n", '16.5,"A; B",Windows\n', 1),
    "FrameView": presents(",GPU,Resolution,Frame Gen Multiplier", ("GPU   ", "800x600", "NA")),
    "MangoHud": mangohud(DELTAS),
    "MangoHud in microseconds": mangohud(DELTAS, 1000),
    "frame log": table("frame,scene,dt", [(n, "cave", d / 1000) for n, d in enumerate(DELTAS)]),
    "frame log of one column": table("frame_time_ms", zip(DELTAS)),
    "frame log with no names": table("", zip(DELTAS)).lstrip(),
}
DOCUMENTS = {
    "Android gfxinfo": framestats(TIMES),
    "Android gfxinfo, its table alone": framestats(TIMES).split("---PROFILEDATA---")[1],
    "SurfaceFlinger": latency(TIMES),
    "SurfaceFlinger below its command": "C:>adb shell dumpsys --latency Game#0\n" + latency(TIMES),
    "frame log from a console": "".join(f"10:00:00 a.js:3 dt={d}ms, 3 foes\n" for d in DELTAS),
    "CapFrameX": capframex({"MsBetweenPresents": DELTAS, "PcLatency": [float("nan")]}),
    "Chrome trace": json.dumps({"traceEvents": trace()}),
    "Chrome trace left open": json.dumps(trace())[:-1] + ",\n",
    "Chrome trace with no callbacks": json.dumps(trace(0)),
    "frame log in JSON": json.dumps(DELTAS, indent=1),
}
FILES = TABLES | DOCUMENTS
