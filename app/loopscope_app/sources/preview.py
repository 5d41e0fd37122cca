"""A quick look at a what-if on a long tape: the part in view, while the whole is played."""

from typing import NamedTuple

import numpy as np

from loopscope import Tape, Trace, play
from loopscope.charts.lanes import prepared
from loopscope.charts.scale import Span
from loopscope_app.sources.setup import Setup

LONG_TAPE = 400_000  # frames; a shorter tape is played whole in about two refreshes
SETTLING = 5000.0  # ms played before the view, in which a loop forgets how it was started
SAMPLES, SAMPLE_FRAMES = 600, 160  # about one for each pixel, each long enough to show an echo
MOST_FRAMES = 250_000  # in view; of more, only samples are played


class Preview(NamedTuple):
    """The loop's buffer starts empty, so single frames can differ from the whole replay's."""

    span: Span
    trace: Trace
    sampled: bool = False
    """Its frames are spread over the view, and are not at their own times."""


def worth_previewing(recorded: Trace, setup: Setup) -> bool:
    """Reacting frames come at other times, so none of them can be found ahead."""
    return len(recorded) >= LONG_TAPE and not (setup.reacting or setup.comparisons)


def preview(recorded: Trace, setup: Setup, span: Span) -> Preview:
    start, stop = recorded.frame_at(span.start - SETTLING), recorded.frame_at(span.stop) + 1
    if stop - start > MOST_FRAMES:
        return Preview(span, _sampled(recorded.tape, setup, start, stop), sampled=True)
    part = recorded.slice(start, stop).tape
    trace = play(part, setup.loop_on(recorded.tape), update_cost=setup.update_cost)
    return Preview(span, prepared(trace))


def _sampled(tape: Tape, setup: Setup, start: int, stop: int) -> Trace:
    """From each equal part, the frames round its longest, so that no hitch drops out of sight."""
    size = (stop - start) // SAMPLES
    longest = tape.deltas[start : start + SAMPLES * size].reshape(SAMPLES, size).argmax(axis=1)
    parts = start + size * np.arange(SAMPLES + 1)
    firsts = parts[:-1] + np.clip(longest - SAMPLE_FRAMES // 4, 0, size - SAMPLE_FRAMES)
    rows = (firsts[:, None] + np.arange(SAMPLE_FRAMES)).ravel()
    sample = Tape(tape.deltas[rows], display=None if tape.display is None else tape.display[rows])
    cost = setup.update_cost
    if cost is None and tape.mean_update_cost is not None:
        cost = float(tape.mean_update_cost[rows].mean())
    trace = prepared(play(sample, setup.loop_on(tape), update_cost=cost))
    # Every column is worked out by now, so only where the frames are drawn changes.
    places = np.arange(len(rows) + 1) / SAMPLE_FRAMES
    vars(trace.tape)["edges"] = np.interp(places, np.arange(SAMPLES + 1), tape.edges[parts])
    return trace
