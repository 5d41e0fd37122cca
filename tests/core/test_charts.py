import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loopscope.charts.envelope import Curve, group, outline, plateaus
from loopscope.charts.scale import Span, clock, round_up, time_ticks


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    frames=st.sampled_from([1, 7, 300, 5000, 200_000]),
    width=st.integers(10, 400),
    start=st.floats(0, 0.9),
    share=st.floats(0.001, 1),
    seed=st.integers(0, 99),
)
def test_thinning_keeps_every_extreme_within_a_pixel_of_its_place(
    frames, width, start, share, seed
):
    random = np.random.default_rng(seed)
    deltas = random.uniform(5, 25, frames)
    deltas[random.integers(frames)] *= random.choice([1, 1e4])
    edges, values = np.cumsum([0, *deltas]), random.normal(size=frames)
    span = Span(start * edges[-1], (start + (1 - start) * share) * edges[-1])
    groups = group(edges, span, width)
    low, high = Curve(values).extremes(groups)

    seen = np.flatnonzero((edges[1:] > span.start) & (edges[:-1] < span.stop))
    holder = np.searchsorted(groups.bounds, seen, "right") - 1
    assert (low[holder] <= values[seen]).all()
    assert (values[seen] <= high[holder]).all()
    left, right = (span.fraction(edges[seen + side]).clip(0, 1) * width for side in (0, 1))
    assert (left - groups.x[holder] < 2.5).all()
    assert (groups.x[holder + 1] - right < 2.5).all()
    assert len(low) <= 2 * width + 2


def test_flat_stretches_are_merged():
    x, heights = np.arange(6.0), np.array([1, 1, 0, 2, 2.0])
    assert outline(x, np.array([heights, heights])).tolist() == [
        [0, 1],
        [2, 1],
        [2, 0],
        [3, 0],
        [3, 2],
        [5, 2],
    ]
    assert np.array(plateaus(x, heights)).T.tolist() == [[0, 2, 1], [3, 5, 2]]


def test_a_span_zooms_about_its_anchor_and_stays_in_bounds():
    assert Span(0, 1000).zoomed(0.5, 800) == Span(400, 900)
    assert Span(900, 1300).within(Span(0, 1000)) == Span(600, 1000)
    assert Span(-50, 5000).within(Span(0, 1000)) == Span(0, 1000)


@pytest.mark.parametrize(
    ("span", "labels"),
    [
        (Span(-10_000, 0), ["−10 s", "−5 s", "0 s"]),
        (Span(59_985, 60_012), ["59.99 s", "1:00.00", "1:00.01"]),
        (Span(0, 7_200_000), ["0 s", "30:00", "1:00:00", "1:30:00", "2:00:00"]),
    ],
)
def test_time_ticks_are_round(span, labels):
    assert list(time_ticks(span, 4).values()) == labels


def test_axis_ends_and_clock_times():
    assert [round_up(value) for value in (1.1, 36, 40, 81)] == [2, 40, 40, 100]
    assert clock(np.float64(59_960), 1) == "1:00.0"
