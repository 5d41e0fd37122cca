"""The step and the display have different rates, and whole steps are drawn."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import FINE_STEP, Evidence, plural
from loopscope.analysis.findings._finding import Symptom
from loopscope.analysis.findings._measures import JUDDER, jumps
from loopscope.analysis.findings._remedies import Remedy, another_loop, shorter_steps
from loopscope.tapes.columns import Mask

QUICK = 0.02  # a drift of this much a frame shows in every block


def detect(evidence: Evidence) -> Iterator[Symptom]:
    cadence = evidence.cadence
    judged, net = cadence.frames > 4, cadence.more - cadence.fewer
    quick = (np.abs(cadence.drift) >= QUICK) & (net * cadence.drift > 0)
    quick = judged & (quick | (~cadence.even & (np.minimum(cadence.fewer, cadence.more) > 1)))
    if quick.sum() >= min(max(int(judged.sum()), 1), 2):
        yield from _symptom(evidence, quick)
        return
    # A slow drift is told from chance by the odd frames adding up to it.
    slow = judged & cadence.even & ~quick
    drifted, happened = (cadence.drift * cadence.frames)[slow].sum(), net[slow].sum()
    agree = happened * drifted >= 0.3 and abs(happened - drifted) <= max(1.05, 0.3 * abs(drifted))
    # Deltas that merely wander drift one way and then the other.
    if agree and np.mean(cadence.drift[slow] * drifted > 0) > 0.8:
        yield from _symptom(evidence, slow)


def _symptom(evidence: Evidence, blocks: Mask) -> Iterator[Symptom]:
    trace, cadence = evidence.trace, evidence.cadence
    frames = evidence.frames(blocks)
    if not len(odd := frames[cadence.odd[frames]]):
        return
    step = evidence.typical(trace.results.step, odd)
    ratio = float(np.median(cadence.ratio[blocks]))
    if abs(ratio - round(ratio)) < QUICK:
        ratio = float(np.average(cadence.ratio[blocks], weights=cadence.frames[blocks]))
    whole, hz = max(round(ratio), 1), 1000 / (ratio * step)
    drift = max(abs(ratio - whole), 1e-9)
    error = float(np.abs(trace.animation_error[frames][trace.judged[frames]]).mean())

    count = whole + (1 if ratio > whole else -1)
    what = plural(count, "update") if count else "no update"
    if not (steady := cadence.even[blocks].mean() > 0.5):
        pattern = "the number of updates changes from frame to frame"
    elif drift < QUICK:
        pattern = f"a frame runs {what} every {1 / drift / hz:.3g} s, as the two drift apart"
    elif drift > 0.3:
        pattern = f"{drift:.0%} of frames run {what}"
    else:
        pattern = f"one frame in {1 / drift:.2g} runs {what}, a {drift * hz:.3g} Hz beat"
    # Each state shown twice, evenly, looks like the step's own rate: no worse.
    regular = ratio < 0.6 and abs(1 / ratio - round(1 / ratio)) < 0.01 and step < 17
    remedies: list[Remedy] = [{"interpolate": True}]
    # A step can be matched only to a rate that holds.
    if np.mean(np.abs(cadence.ratio[blocks] / ratio - 1) < 0.005) > 0.6:
        remedies += shorter_steps(ratio * step, step)
    yield Symptom(
        "info" if regular or step < FINE_STEP else "warning",
        odd,
        f"Beat: {1000 / step:.4g} Hz steps on {hz:.4g} Hz",
        f"With steps at {1000 / step:.4g} Hz and frames at {hz:.4g} Hz, {pattern}. There the speed "
        f"is right, but motion is uneven: the animation error is {error:.2g} ms.",
        impact=min(error / 20, 0.5) + 0.02,
        remedies=[*remedies, another_loop(evidence, odd)],
        measure=jumps(step) if drift < QUICK and steady else JUDDER,
        otherwise="Interpolate, or choose a step that divides evenly on every target display: "
        "240 Hz suits 60, 120 and 240.",
    )
