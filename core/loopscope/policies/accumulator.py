"""The textbook fixed step: clamp, scale, accumulate, update up to a cap, interpolate."""

from typing import Annotated

from msgspec import Struct

from loopscope.loops.frame import CAPPED, Frame
from loopscope.loops.settings import UNSET, Setting
from loopscope.policies import _common as common
from loopscope.policies._policy import Duration, Policy, State
from loopscope.policies._stages import accumulate, clamp_long, defer, spend, whole_rate


class Settings(Struct, frozen=True):
    delta: Annotated[float, common.step(label="fixedFps", engine_unit="Hz")] = 1000 / 60
    max_frame_delta: Annotated[float, common.long_frame(label="maxFrameDelta")] = 250.0
    max_updates: Annotated[int, common.update_cap(label="maxStepsPerFrame")] = 5
    max_fps: Annotated[
        float,
        common.fps_cap(
            label="maxFps", help="Draw no more often than this. Updates still run on every frame."
        ),
    ] = UNSET
    time_scale: Annotated[
        float,
        Setting(
            "timeScale",
            "Game time for each unit of wall time: slow motion or fast forward on purpose.",
            high=100,
            unit="×",
            usual=(0.1, 0.25, 0.5, 1, 2, 4),
            gameplay=True,
        ),
    ] = 1.0
    interpolate: Annotated[bool, common.interpolation()] = True
    keep_backlog: Annotated[
        bool,
        Setting(
            "keepBacklog",
            "At the cap, owe the remaining time and do not drop it. The game catches up later, "
            "or falls ever further behind.",
            never_turned_on=True,
        ),
    ] = False


class AccumulatorState(State):
    undrawn: Duration = 0.0


def limit_drawing(state: AccumulatorState, max_fps: float, frame: Frame) -> None:
    interval = 1000 / max_fps
    state.undrawn += frame.accepted
    frame.rendered = state.undrawn >= interval or state.ticks == 0
    state.undrawn %= interval


def begin(state: AccumulatorState, settings: Settings, frame: Frame) -> None:
    clamp_long(frame, settings.max_frame_delta)
    frame.lost_long *= settings.time_scale
    frame.frame_delta *= settings.time_scale
    accumulate(state, frame, frame.frame_delta, settings.delta)
    if settings.max_fps > 0:
        limit_drawing(state, settings.max_fps, frame)


def due(state: AccumulatorState, settings: Settings, frame: Frame) -> bool:
    return frame.updates < frame.planned and frame.updates < settings.max_updates


def end(state: AccumulatorState, settings: Settings, frame: Frame) -> None:
    spend(state, frame, settings.interpolate)
    if frame.planned == frame.updates:
        return
    if settings.keep_backlog:
        defer(state, frame)
        return
    frame.stop = CAPPED
    frame.lost_cap = state.time_buffer
    state.time_buffer = 0.0
    if settings.interpolate:
        frame.alpha = 0.0


def snippet(settings: Settings) -> str:
    return f"""const loop = {{
  fixedFps: {common.number(whole_rate(settings.delta))},
  maxFrameDelta: {common.period(settings.max_frame_delta)},
  maxStepsPerFrame: {settings.max_updates},
  maxFps: {common.number(settings.max_fps) if settings.max_fps > 0 else "Infinity"},
  timeScale: {common.number(settings.time_scale)},
  interpolate: {common.boolean(settings.interpolate)},
  keepBacklog: {common.boolean(settings.keep_backlog)},
}};"""


POLICY = Policy(
    name="accumulator",
    summary="The textbook fixed step, with a clamp, a cap and interpolation.",
    checked="its known results",
    settings=Settings,
    state=AccumulatorState,
    snippet=snippet,
    begin=begin,
    due=due,
    end=end,
    update_cap=lambda settings: settings.max_updates,
)
