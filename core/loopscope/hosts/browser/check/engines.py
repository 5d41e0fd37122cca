"""Faults that are inside an engine, where the game's own line only sets them going."""

import re

from loopscope.check.runs import Advice, Fault, Place
from loopscope.hosts.browser.check.log import Ending
from loopscope.hosts.browser.check.source import Source

MATTER_FIX = "npm install matter-js@0.20  # whose Runner steps only while the game is behind"
PHASER_FIX = "npm install phaser@3.90  # from 3.85, its Matter steps only while the game is behind"
_CAMERA = re.compile(r"([\w$.]+)\s*\.(startFollow|setLerp)\(.*\);?$")


class EngineFaults:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._ending = Ending()

    def learn(self, ending: Ending) -> None:
        if ending.per_frame_runner or ending.follow.frames:
            self._ending = ending

    def advise(self, fault: Fault) -> Advice | None:
        ending = self._ending
        is_phaser = "phaser" in ending.engines
        if fault.variable.startswith("Camera.scroll") and ending.follow.frames and not fault.writes:
            place = next(iter(self._source.own(ending.follow.frames)), None)
            code = _follow_by_time(place, ending.follow.lerp, fault.fps) if place else None
            return Advice(place, code, "cause", "damping") if fault.kind == "damping" else None
        # Phaser copies each body's position to its sprite.
        is_body = fault.variable.startswith(("Body", "physics")) or (is_phaser and not fault.writes)
        if ending.per_frame_runner and is_body:
            frames = ending.phaser_game if is_phaser else ending.steps.frames
            place = next(iter(self._source.own(frames)), None)
            return Advice(place, PHASER_FIX if is_phaser else MATTER_FIX, "cause", "per-frame")
        return None


def _follow_by_time(place: Place, lerp: tuple[float, float], fps: float) -> str | None:
    if not (found := _CAMERA.match(place.text)):
        return None
    shares = ", ".join(f"1 - (1 - {share:g}) ** ({fps:.0f} * delta / 1000)" for share in lerp)
    return (
        f"{place.text}\n"
        f'{found[1]}.scene.events.on("update", (time, delta) =>\n'
        f"  {found[1]}.setLerp({shares}));"
    )
