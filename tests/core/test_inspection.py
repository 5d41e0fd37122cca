"""Figures, explanations, anomalies and breakpoints: the ways to look into a trace."""

import numpy as np
import pytest

from deltas import even, jittered, joined, played, rough, with_gap
from loopscope import ManualFrameSource, Runner, summarise
from loopscope.analysis.anomalies import anomalies
from loopscope.analysis.breakpoints import Breakpoints
from loopscope.analysis.explain import explain


def test_a_freeze_counts_in_frame_times_but_not_in_speed():
    summary = summarise(played(joined([10] * 99, 5000, [10] * 99, 50, 30), "variable"))
    assert (summary.frames, summary.duration_ms, summary.pauses) == (201, 7060, 1)
    assert (summary.delta_ms.median, summary.delta_ms.max) == (10, 5000)
    assert summary.one_percent_low_fps == 1000 / 2525
    assert (summary.fps, summary.updates_per_second) == pytest.approx((201 / 7.06, 200 / 2.06))


def test_lost_time_is_split_by_cause():
    lost = summarise(played([400], "accumulator", delta=10)).lost_ms
    assert (lost.long_frames, lost.buffer_clamp, lost.update_cap) == (150, 0, 200)
    assert summarise(played(even(20))).lost_ms.buffer_clamp == pytest.approx(3333, abs=100)


def test_judder_is_measured_between_drawn_frames():
    summary = summarise(played(even(120), "accumulator", max_fps=30))
    assert summary.animation_error_ms == pytest.approx(0, abs=1e-9)


def test_a_frame_is_explained_in_order():
    trace = played(joined(even(60, 1), 37.2), update_cost=2.1, frame_delta_smoothing=False)
    assert str(explain(trace, 60)) == (
        "37.20 ms arrived → snapped to 37.04 → buffer: 16.66 + 37.04 = 53.70 → 2 updates × 16.667 "
        "= 33.33 (took 4.20 ms) → buffer: 53.70 − 33.33 = 20.37 → stopped: buffer under 25.00"
    )


@pytest.mark.parametrize(
    ("trace", "words"),
    [
        (played([100]), "too long: 100.00 − 83.33 lost = 16.67"),
        (played(even(20)), "stopped at the update cap (maxUpdates)"),
        (played(even(20)), "time lost: 91.67 − 16.67 = 75.00"),
        (played(even(60), delta=4, update_cost=12), "one more would pass the time budget"),
        (played([5], "throttle"), "not due → not drawn"),
        (played([25], "accumulator", delta=20), "drawn 25% of the way"),
        (played([25], "per-frame"), "one update a frame"),
    ],
)
def test_an_explanation_says_why(trace, words):
    assert words in str(explain(trace, len(trace) - 1))


def test_anomalies_are_where_trouble_begins():
    assert anomalies(played(jittered(60, 10, 1))).tolist() == []
    assert anomalies(played(with_gap(5000))).tolist() == [300]
    echo = played(with_gap(60))
    assert anomalies(echo).tolist() == [300, *np.flatnonzero(echo.results.updates == 2)]
    assert anomalies(played([])).tolist() == []


def test_breakpoints_hit_the_same_frames_live_and_on_a_trace():
    breakpoints = Breakpoints(50, 2, no_update=True, defers=True, loses_time=True)
    deltas, runner = joined(rough(0), even(16, 1)), Runner(frame_delta_smoothing=False)
    trace = played(deltas, frame_delta_smoothing=False)
    runner.run(abs, source := ManualFrameSource())
    frames = [runner.tick(abs, source.clock.advance(delta)) for delta in deltas.tolist()]
    hits = breakpoints.hits(trace.raw_delta, trace.results)
    assert len(hits) == 5
    for words, column in hits.items():
        assert 0 < column.sum() < len(trace)
        assert column.tolist() == [breakpoints.hits(f.raw_delta, f)[words] for f in frames]
    assert Breakpoints().hits(trace.raw_delta, trace.results) == {}
