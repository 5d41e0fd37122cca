"""The figures that a lesson can quote and set as its goal, each measured on a real run."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from loopscope import Tape, Trace, summarise
from loopscope.analysis.metrics import score
from loopscope_app import scenes
from loopscope_app.scenes import picture_frames
from loopscope_app.sources.setup import Setup

SETTLED = 5  # frames; every loop starts with a stumble
COMPARED_UPDATE = 60


class Bounds(Struct, frozen=True, forbid_unknown_fields=True):
    min: float = -math.inf
    max: float = math.inf

    def miss(self, value: float) -> float:
        """Above zero outside the range, and more the further outside."""
        return max(self.min - value, value - self.max)


class Experiment:
    """One setup, run once and measured in as many ways as are asked for."""

    def __init__(self, setup: Setup, tape: Tape | None) -> None:
        self.setup, self.tape = setup, tape
        self._readings: dict[str, float] = {}

    @cached_property
    def trace(self) -> Trace:
        return self.setup.run(self.tape)

    def measure(self, name: str) -> float:
        if name in _OF_RUNS:
            return float(_OF_RUNS[name].of(self))
        if name not in self._readings:
            scene = self.setup.changed({"scene": _of_scenes()[name]}).scene_settings.build()
            picture_frames(scene, self.trace)
            self._readings |= scene.readings()
        return self._readings[name]

    @cached_property
    def comparisons(self) -> dict[str, "Experiment"]:
        return {
            comparison.label: Experiment(
                self.setup.changed(comparison.changes, stored=True), self.tape
            )
            for comparison in self.setup.comparisons
        }


class Figure(NamedTuple):
    label: str
    format: str
    of: Callable[[Experiment], float | np.floating]


def _settled(column: np.ndarray) -> np.ndarray:
    return column[SETTLED:] if len(column) > SETTLED else np.zeros(1)


def _lag(run: Experiment) -> float:
    """How far the picture is behind the time that the loop has taken in."""
    results = run.trace.results
    return float(_settled(results.time_buffer + (1 - results.alpha) * results.step).mean())


def _noise(run: Experiment) -> float:
    """The usual change from one frame to the next."""
    return float(np.median(_settled(np.abs(np.diff(run.trace.results.frame_delta)))))


def _disagreement(run: Experiment) -> float:
    """The widest gap between the runs' scenes, each after the same number of updates."""
    states = []
    for each in (run, *run.comparisons.values()):
        results, scene = each.trace.results, each.setup.scene_settings.build()
        steps = np.repeat(results.step, results.updates.clip(0, COMPARED_UPDATE))
        for step in steps[:COMPARED_UPDATE].tolist():
            scene.update(step)
        states.append(scene.poses()[:, :2])
    return float(np.ptp(states, axis=0).max())


def _shown_fps(run: Experiment) -> float:
    summary = summarise(run.trace)
    return summary.fps if summary.shown_fps is None else summary.shown_fps


def _dropped(run: Experiment) -> float:
    return float(_settled(run.trace.results.rendered & ~run.trace.drawn).mean())


def _share(test: Callable[[np.ndarray], np.ndarray]) -> Callable[[Experiment], np.floating]:
    return lambda run: test(_settled(run.trace.results.updates)).mean()


_OF_RUNS = {
    "speed": Figure("speed", "{:.2f}×", lambda run: score(run.trace).speed),
    "top_speed": Figure("highest speed", "{:.2f}×", lambda run: _settled(run.trace.speed).max()),
    "fps": Figure("frame rate", "{:.1f} fps", lambda run: summarise(run.trace).fps),
    "shown_fps": Figure("frames shown", "{:.1f} fps", _shown_fps),
    "dropped": Figure("frames never shown", "{:.0%}", _dropped),
    "update_rate": Figure(
        "updates", "{:.1f} a second", lambda run: summarise(run.trace).updates_per_second or 0
    ),
    "animation_error": Figure(
        "animation error", "{:.2f} ms", lambda run: score(run.trace).animation_error_ms
    ),
    "most_updates": Figure(
        "most updates in a frame", "{:.0f}", lambda run: _settled(run.trace.results.updates).max()
    ),
    "empty_frames": Figure("frames with no update", "{:.0%}", _share(lambda count: count == 0)),
    "double_frames": Figure(
        "frames with several updates", "{:.0%}", _share(lambda count: count > 1)
    ),
    "longest_step": Figure(
        "longest step", "{:.0f} ms", lambda run: _settled(run.trace.results.step).max()
    ),
    "lost": Figure("lost time", "{:,.0f} ms", lambda run: run.trace.lost.sum()),
    "noise": Figure("noise in the used dt", "{:.2f} ms", _noise),
    "lag": Figure("lag", "{:.0f} ms", _lag),
    "disagreement": Figure(f"gap after update {COMPARED_UPDATE}", "{:.1f} px", _disagreement),
}


_LABELS = {"tunnelled": "shots through the wall", "presses_doubled": "presses used twice"}


@cache
def _of_scenes() -> dict[str, str]:
    """The scene that has each reading."""
    built = {name: scenes.SceneSettings(name, bodies=1).build() for name in scenes.NAMES}
    return {reading: name for name, scene in built.items() for reading in scene.readings()}


def names() -> list[str]:
    return [*_OF_RUNS, *_of_scenes()]


def label(name: str) -> str:
    return _OF_RUNS[name].label if name in _OF_RUNS else _LABELS.get(name, name.replace("_", " "))


def show(name: str, value: float) -> str:
    return (_OF_RUNS[name].format if name in _OF_RUNS else "{:.0f}").format(value)
