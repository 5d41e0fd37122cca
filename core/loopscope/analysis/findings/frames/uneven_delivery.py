"""Frames come late: now and then, by whole refreshes, or at no steady rate at all."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.analysis.findings._long_frames import (
    WORK_OR_WAIT,
    severity_of,
    timer_says,
    where_to_look,
    work_says,
)
from loopscope.analysis.findings._patterns import union
from loopscope.analysis.metrics import duration
from loopscope.tapes.columns import Ints

CLOCKWORK = 0.05  # long frames whose spacing varies by less than this come from a timer
TOO_COMMON = 0.1  # of the frames: the game's usual frame is too near its limit
FEWEST_SPACINGS = 4
CATCHING_UP = 0.5  # of the usual frame; shorter ones after a long one make up for it
LONGEST_CATCH_UP = 16  # frames


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    """One finding, however many ways the frames are late."""
    delivery = evidence.delivery
    late = delivery.late if len(delivery.late) >= thresholds.FEWEST_REPEATS else delivery.late[:0]
    found = []
    if len(delivery.missed) and len(delivery.missed) >= len(late):
        found.append(_missed_refreshes(evidence, union(delivery.missed, late)))
    elif len(late):
        found.append(_long_frames(evidence, union(delivery.missed, late)))
    if len(delivery.scatter):
        found.append(_scatter(evidence, delivery.scatter))
    if found:
        worst, *others = sorted(found, key=lambda symptom: symptom.rank, reverse=True)
        yield worst.with_also(others)


def _long_frames(evidence: FrameEvidence, frames: Ints) -> Symptom:
    deltas, usual = evidence.trace.raw_delta[frames], evidence.account.usual_at(frames)
    return Symptom(
        severity_of(evidence, frames),
        frames,
        f"Uneven delivery: {len(frames):,} long frames",
        f"{len(frames):,} frames ({len(frames) / len(evidence.trace):.1%}) took far longer than "
        f"the usual {usual:.1f} ms. {_worst(evidence, frames)}{_rhythm(evidence, frames)}"
        f"{_catch_up(evidence, frames, usual)}",
        impact=min(
            3 * float((deltas - evidence.usual[frames]).sum()) / evidence.tape.duration + 0.1, 0.9
        ),
        otherwise=where_to_look(evidence, frames),
        measured=True,
    )


def _missed_refreshes(evidence: FrameEvidence, frames: Ints) -> Symptom:
    period, total = evidence.delivery.period, len(evidence.trace)
    taken = float(np.quantile(evidence.trace.raw_delta[frames], 0.5, method="lower"))
    if hz := evidence.account.display_of(period):
        what, waits = "a refresh", f"Frames fit a display of about {hz:g} Hz."
    else:
        what = "their turn"
        waits = f"Frames take whole periods of {period:.1f} ms, as if they waited for a timer."
    advice = where_to_look(evidence, frames)
    if len(frames) > TOO_COMMON * total and not evidence.is_the_games:
        either = (
            f"Either the work takes about {period:.0f} ms, or a timer that paces the game wakes "
            f"too late: the two are as likely. {WORK_OR_WAIT}"
        )
        advice = work_says(evidence, frames) or timer_says(period) or either
    longer = evidence.trace.raw_delta[frames].max() > taken + period / 2
    return Symptom(
        severity_of(evidence, frames),
        frames,
        f"{len(frames):,} of {total:,} frames missed {what}",
        f"{waits} {len(frames) / total:.1%} of them were late for it, and usually took "
        f"{taken:.1f} ms."
        + (f" {_worst(evidence, frames)}" if longer else "")
        + _rhythm(evidence, frames)
        + _catch_up(evidence, frames, period),
        impact=min(3 * len(frames) * period / evidence.tape.duration + 0.1, 0.9),
        otherwise=advice,
        measured=True,
    )


def _scatter(evidence: FrameEvidence, frames: Ints) -> Symptom:
    low, high = np.percentile(evidence.trace.raw_delta[frames], [5, 95]).tolist()
    stutters = high > thresholds.LONG_FACTOR * low + thresholds.LONG_MARGIN
    worst = _worst(evidence, union(frames, evidence.delivery.late))
    slow = frames[evidence.trace.raw_delta[frames] >= (low + high) / 2]
    return Symptom(
        "warning" if stutters else "info",
        frames,
        f"Frame times scatter from {low:.0f} to {high:.0f} ms",
        f"For {evidence.share(frames):.0%} of the run there is no steady rate: most frames differ "
        f"visibly from the one before. {worst}",
        impact=0.3 * evidence.share(frames),
        otherwise=where_to_look(evidence, slow),
        measured=True,
    )


def _worst(evidence: FrameEvidence, frames: Ints) -> str:
    deltas = evidence.trace.raw_delta[frames]
    worst = evidence.number(frames[deltas.argmax()])
    return f"The worst is frame {worst}, at {duration(deltas.max())}."


def _rhythm(evidence: FrameEvidence, frames: Ints) -> str:
    starts = frames[np.diff(frames, prepend=-2) > 1]  # several in a row are one event
    spacings = np.diff(evidence.tape.edges[starts])
    if len(spacings) < FEWEST_SPACINGS or spacings.std() > CLOCKWORK * spacings.mean():
        return ""
    return (
        f" They come regularly, every {duration(spacings.mean())}: look for a task on a timer, or "
        "for a frame cap that drifts against the display."
    )


def _catch_up(evidence: FrameEvidence, frames: Ints, usual: float) -> str:
    deltas = evidence.trace.raw_delta
    after = deltas[
        np.minimum(frames[:1000, None] + 1 + np.arange(LONGEST_CATCH_UP), len(deltas) - 1)
    ]
    hurried = np.logical_and.accumulate(after < CATCHING_UP * usual, axis=1)
    if not (count := int(np.median(hurried.sum(axis=1)))):
        return ""
    frames_of = "a frame of" if count == 1 else f"{count} frames of"
    short = np.median(after[hurried])
    return f" Each is followed by {frames_of} {short:.2g} ms, as the game catches up."


DETECTOR = Detector(detect, "missed refreshes", on_short_runs=True)
