"""How a run was made, in words: its origin, its settings and their changes."""

from collections.abc import Sequence
from datetime import UTC, tzinfo
from typing import NamedTuple

from loopscope.charts.lanes import setting_changes
from loopscope.devices import Device
from loopscope.loops.settings import declared
from loopscope.replay.trace import Trace
from loopscope.tapes.setup import device_name, device_of, number, scene_of
from loopscope.tapes.tape import Tape

UNKNOWN = "–"
DRAG = 1000.0  # ms; changes to one setting that come this fast are one move of its slider


class Moment(NamedTuple):
    time: float
    text: str


def facts(tape: Tape, zone: tzinfo | None = UTC) -> dict[str, str]:
    """What is known of its origin. With no zone, the date is in local time."""
    origin = tape.origin
    began = origin.began and origin.began.astimezone(zone)
    known = {
        "game": origin.game,
        "commit": origin.commit.replace("-dirty", ", with uncommitted changes"),
        "engine": tape.engine,
        "versions": ", ".join(f"{name} {number}" for name, number in origin.versions.items()),
        "date": f"{began:%Y-%m-%d %H:%M:%S}{' UTC' if zone else ''}" if began else "",
        "machine": origin.machine,
        "stream": tape.stream,
        "Loopscope": origin.loopscope,
    }
    return {name: text for name, text in known.items() if text}


def settings(trace: Trace, *, all_of_the_device: bool = False) -> dict[str, str]:
    """The settings that a run ended with. A device's are left out where they are the default."""
    tape = trace.tape
    scene = {name.replace("_", " "): str(value) for name, value in scene_of(tape).items()}
    found = _device_settings(tape, all_of_the_device) | scene
    asked = [tape.hz or 0, *(event.number("hz") for event in tape.track("rate"))][-1]
    if asked and tape.provenance.tool:
        found["frame rate asked for"] = f"{asked:g} fps"
    if not (loop := trace.loop):
        return found | _game_settings(tape)
    values = {it.named: it.show(loop.values[name]) for name, it in loop.declared.items()}
    return found | {"loop": loop.name} | values


def differing(traces: Sequence[Trace]) -> dict[str, list[str]]:
    """Each setting or fact on which the runs that have it disagree, with its value in each run."""
    known = [settings(each, all_of_the_device=True) | facts(each.tape) for each in traces]
    # A run that lacks one of these did not change it, which is a difference too.
    changed = {name for each in traces if not each.loop for name in _game_settings(each.tape)}
    rows = {}
    for name in dict.fromkeys(name for each in known for name in each if name != "date"):
        values = [each.get(name, "not changed" if name in changed else UNKNOWN) for each in known]
        if len(set(values) - {UNKNOWN}) > 1:
            rows[name] = values
    if all(device_of(each.tape).get("name") == "custom" for each in traces):
        rows.pop("device", None)  # the name is made of its settings, which have rows of their own
    return rows


def changes(trace: Trace) -> list[Moment]:
    """When settings were changed. Of a dragged slider, only where it came to rest."""
    found: list[Moment] = []
    for frame, text in sorted(setting_changes(trace, 0, len(trace))):
        time = float(trace.tape.edges[frame])
        same = found and found[-1].text.partition(" = ")[0] == text.partition(" = ")[0]
        if same and time - found[-1].time < DRAG:
            found.pop()
        found.append(Moment(time, text))
    return found


def _device_settings(tape: Tape, with_defaults: bool) -> dict[str, str]:
    if not (device := device_of(tape)):
        return {"device": "none imposed"} if tape.origin.loopscope and tape.origin.game else {}
    found = {"device": device_name(device)}
    if "vsync" in device and (with_defaults or device["vsync"] != "on"):
        found["vsync"] = str(device["vsync"])
    for name, setting in declared(Device).items():
        value = number(device, name)
        if value is not None and (with_defaults or value != setting.default):
            found[setting.title] = setting.show(value)
    return found


def _game_settings(tape: Tape) -> dict[str, str]:
    """What the window changed in a running game, which only the text of the events holds."""
    events = (event for event in tape.track("setting") if not event.word("what"))
    pairs = (part.partition(" = ") for event in events for part in event.text.split(", "))
    return {name: value for name, _, value in pairs if value and name != "device"}
