"""One frame's arithmetic in plain words, read from its record and not worked out again.

Every sum is right as it is printed. So times are first rounded to whole hundredths of a
millisecond, and the hundredth that rounding may leave over goes into one of the terms.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from loopscope.loops.frame import CAPPED, OVER_BUDGET, WAITING, Frame
from loopscope.loops.settings import Setting
from loopscope.replay.trace import Trace

VISIBLE = 0.005  # a smaller change does not show in two decimals


class Step(NamedTuple):
    quantity: str
    """The plotted quantity that it is about, which gives it its colour."""
    text: str


class Explanation(NamedTuple):
    frame: Frame
    buffer_before: float
    """What the buffer held when the updates began."""
    steps: list[Step]

    def __str__(self) -> str:
        return " → ".join(step.text for step in self.steps)


def explain(trace: Trace, index: int) -> Explanation:
    frame, loop = trace.frame(index), trace.loop_at(index)
    settings = loop.declared if loop else {}
    steps = [Step("raw", f"{frame.raw_delta:.2f} ms arrived")]
    if not trace.has_updates:
        steps += _measured(trace, index)
    elif not trace.has_buffer:
        steps += [_updates(frame), Step("", "the game's own loop decided, out of our sight")]
    else:
        steps += _stages(frame, settings)
        if frame.threshold:
            steps += _buffer(frame, float(trace.results.time_buffer[index - 1]) if index else None)
        else:
            steps.append(_updates(frame))
        steps += _ending(frame, settings)
    return Explanation(frame, frame.time_buffer + frame.simulated + frame.lost_cap, steps)


def _hundredths(milliseconds: float) -> int:
    return round(round(milliseconds, 2) * 100)


def _text(hundredths: int) -> str:
    return f"{hundredths / 100:.2f}".replace("-", "−")


def _measured(trace: Trace, index: int) -> Iterator[Step]:
    if not trace.results.rendered[index]:
        yield Step("", "not drawn")
    elif (display := trace.tape.display) is not None and display[index]:
        yield Step("used", f"on screen {display[index]:.2f} ms after the frame before")
    elif display is not None:
        yield Step("lost", "dropped: it never reached the screen")


def _stages(frame: Frame, settings: dict[str, Setting]) -> Iterator[Step]:
    """From the raw delta to the one that was used."""
    times = frame.raw_delta, frame.accepted, frame.smoothed, frame.frame_delta
    raw, accepted, smoothed, used = map(_hundredths, times)
    if accepted < raw and frame.lost_long > 0:
        yield Step(
            "lost", f"too long: {_text(raw)} − {_text(raw - accepted)} lost = {_text(accepted)}"
        )
    elif accepted != raw:
        yield Step("used", f"counted as {_text(accepted)}")
    if smoothed != accepted:
        yield Step("used", f"smoothed to {_text(smoothed)}")
    if used != smoothed:
        verb = "snapped to" if "frame_delta_snapping" in settings else "used as"
        yield Step("used", f"{verb} {_text(used)}")


def _buffer(frame: Frame, before: float | None) -> Iterator[Step]:
    """From what the frame before left in the buffer to what this one leaves."""
    used, left = _hundredths(frame.frame_delta), _hundredths(frame.time_buffer)
    spent = frame.lost_clamp + frame.simulated + frame.lost_cap
    # Some loops also empty their buffer, as any does when the policy changes.
    reset = 0.0 if before is None else before + frame.frame_delta - spent - frame.time_buffer
    times = {"clamp": frame.lost_clamp, "updates": frame.simulated, "cap": frame.lost_cap}
    out = {name: _hundredths(time) for name, time in (times | {"reset": reset}).items()}
    held = left + sum(out.values()) - used
    if before is not None:
        over = held - _hundredths(before)
        if inexact := next((n for n in ("reset", "cap", "clamp") if abs(out[n]) > abs(over)), None):
            out[inexact] -= over
            held -= over
        elif abs(before) < VISIBLE:  # an empty buffer must read as empty
            held = 0
    yield Step("buffer", f"buffer: {_text(held)} + {_text(used)} = {_text(held + used)}")
    held += used
    for name, amount in out.items():
        if name == "updates":
            yield _updates(frame)
        if amount:
            sign = "−" if amount > 0 else "+"
            equation = f"{_text(held)} {sign} {_text(abs(amount))} = {_text(held - amount)}"
            quantity, words = _WAYS_OUT[name]
            yield Step(quantity, f"{words}: {equation}")
            held -= amount


_WAYS_OUT = {
    "clamp": ("lost", "buffer too full, time lost"),
    "updates": ("buffer", "buffer"),
    "cap": ("lost", "backlog dropped, time lost"),
    "reset": ("buffer", "the loop resets its buffer"),
}


def _updates(frame: Frame) -> Step:
    if not frame.updates:
        return Step("updates", "no update")
    cost = f" (took {frame.update_time:.2f} ms)" if frame.update_time > VISIBLE else ""
    if frame.updates == 1:
        return Step("updates", f"1 update of {frame.step:.2f}{cost}")
    # Two steps of 16.67 are not 33.33, so the step gets the digits that the product needs.
    total = _hundredths(frame.simulated)
    steps = (
        f"{total / 100 / frame.updates if digits > 8 else frame.step:.{digits}f}"
        for digits in count(2)
    )
    step = next(s for s in steps if abs(float(s) * frame.updates * 100 - total) < 0.499)
    return Step("updates", f"{frame.updates} updates × {step} = {_text(total)}{cost}")


def _ending(frame: Frame, settings: dict[str, Setting]) -> Iterator[Step]:
    yield _why_it_stopped(frame, {each.title: each.named for each in settings.values()})
    if frame.deferred:
        yield Step("deferred", f"{frame.deferred} deferred")
    if not frame.rendered:
        yield Step("", "not drawn")
    elif frame.alpha != 1:
        yield Step("error", f"drawn {frame.alpha:.0%} of the way to the newest state")


def _why_it_stopped(frame: Frame, names: dict[str, str]) -> Step:
    if frame.stop == CAPPED:
        return Step("deferred", f"stopped at the {names.get('update cap', 'update cap')}")
    if frame.stop == OVER_BUDGET:
        budget = names.get("time budget", "time budget")
        return Step("deferred", f"stopped: one more would pass the {budget}")
    if frame.stop == WAITING:
        return Step("buffer", "waiting: the timer or limiter is not due")
    if not frame.threshold:
        return Step("", "stopped: this loop runs one update a frame")
    short = _hundredths(frame.threshold) - _hundredths(frame.time_buffer)
    if short > 1 or 0 < frame.threshold - frame.time_buffer < 0.02:
        under = "under" if short > 1 else "just under"
        return Step("buffer", f"stopped: buffer {under} {frame.threshold:.2f}")
    return Step("buffer", "stopped: the loop planned no more updates")
