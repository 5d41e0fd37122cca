"""The game gets fewer frames than it asks for, or than it usually has, or too few."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings import _causes as causes
from loopscope.analysis.findings._delivery import FrameEvidence
from loopscope.analysis.findings._evidence import BLOCK, rate
from loopscope.analysis.findings._finding import Cause, Detector, Symptom
from loopscope.analysis.findings._long_frames import WORK_OR_WAIT, timer_says, work_says
from loopscope.analysis.metrics import duration
from loopscope.tapes.columns import Floats, Ints, Mask

FILM_RATE = 24.0  # below it, motion looks like a series of pictures
SMOOTH_RATE = 60.0  # a game that has this has enough, unless it asks for more
HIGHEST_MEANT = 500.0  # no display is faster, so a higher cap is only a ceiling
DIP = 0.1  # one second must be this far under its target: a stray long frame is not
NEARLY_ALL = 0.9  # of the frames
HELD_PERCENTILE = 75  # of the seconds
FALL = 0.8  # of the rate that is held, or of a smooth one: an uncapped game wanders by less
CULPRIT = 0.3  # of the time by which frames are late
LASTING = 0.1  # of the run; a shorter dip is told by its long frames
LASTING_SECONDS = 3  # unless it goes on for this long


def detect(evidence: FrameEvidence) -> Iterator[Symptom]:
    if evidence.from_a_device and not evidence.target_fps:
        return
    seconds = evidence.total(evidence.trace.raw_delta * evidence.calm) / 1000
    judged = (seconds > BLOCK / 4000) & ~evidence.overloaded
    fps = evidence.total(evidence.calm) / np.maximum(seconds, 1e-9)
    target = np.full(len(fps), evidence.target_fps) if evidence.target_fps else evidence.asked
    enough = np.where(target > HIGHEST_MEANT, SMOOTH_RATE, target)
    if evidence.target_fps:
        enough = target
    yield from _symptom(evidence, judged & _short_of(enough, fps), target)
    low = (target == 0) & (fps < FILM_RATE * (1 - thresholds.MISSED_RATE))
    too_low = list(_symptom(evidence, judged & low, target))
    yield from too_low or _fall(evidence, judged & (target == 0), fps)


def _short_of(target: Floats, fps: Floats) -> Mask:
    missed = fps < target * (1 - thresholds.MISSED_RATE)
    always = np.count_nonzero(missed) > np.count_nonzero(target) / 2
    return missed if always else fps < target * (1 - DIP)


def _symptom(evidence: FrameEvidence, blocks: Mask, target: Floats) -> Iterator[Symptom]:
    frames = np.flatnonzero(evidence.by_frame(blocks) & evidence.running)
    if not len(frames) or (evidence.share(frames) < LASTING and blocks.sum() < LASTING_SECONDS):
        return
    fps, wanted = evidence.fps(frames), float(np.median(target[blocks]))
    took = (
        f"For {duration(evidence.trace.raw_delta[frames].sum())} a frame takes {1000 / fps:.1f} ms"
    )
    if wanted:
        asks = "should have" if evidence.target_fps else "asks for"
        title = f"It {asks} {wanted:.4g} fps and gets {rate(fps)}"
        message = f"{took}, where {1000 / wanted:.1f} ms was meant."
    else:
        title, message = (
            f"The rate is only {rate(fps)} fps",
            f"{took}: too slow to look like motion.",
        )
    # Vsync holds a game to its display, whatever higher cap it has.
    hz = evidence.account.refresh_hz or 0
    held_by_display = hz >= SMOOTH_RATE and abs(fps / hz - 1) < thresholds.WRONG_SPEED
    advice = _advice(evidence, frames, wanted)
    if held_by_display:
        advice = f"That is the rate of a {hz:g} Hz display, so vsync may be what holds it there."
    is_smooth = held_by_display or fps > 2 * SMOOTH_RATE
    yield Symptom(
        "info" if is_smooth and not evidence.target_fps else "warning",
        frames,
        title,
        message,
        impact=(1 - fps / (wanted or SMOOTH_RATE)) * evidence.share(frames) / 2,
        otherwise=advice,
        measured=True,
        lesson="sleeping-is-not-pacing" if wanted else None,
        explains=_explained(evidence, frames),
    )


def _explained(evidence: FrameEvidence, frames: Ints) -> tuple[str, ...]:
    """Late frames are why the rate is low. Hitches are, if they have its culprit."""
    late = "uneven-delivery", "cycle"
    return (*late, "hitch") if _culprit(evidence, frames) else late


def _culprit(evidence: FrameEvidence, frames: Ints) -> Cause | None:
    """The longest cause, if it is of more than a few of the frames."""
    known = causes.causes_of(evidence.tape, frames)
    meant = 1000 / (float(evidence.asked.max()) or SMOOTH_RATE)
    time = float(np.maximum(evidence.trace.raw_delta[frames] - meant, 0).sum())
    return known[0] if known and known[0].ms > CULPRIT * time else None


def _fall(evidence: FrameEvidence, blocks: Mask, fps: Floats) -> Iterator[Symptom]:
    """With no target, the rate that the game holds for much of the run stands in for one."""
    held = float(np.percentile(fps[blocks], HELD_PERCENTILE)) if blocks.any() else 0.0
    fallen = blocks & (fps < FALL * min(held, SMOOTH_RATE))
    frames = np.flatnonzero(evidence.by_frame(fallen) & evidence.running)
    explained = evidence.delivery.missed, evidence.delivery.cycle, evidence.delivery.long
    slow = frames[evidence.trace.raw_delta[frames] > 1000 / (FALL * (held or 1))]
    if not len(slow) or np.isin(slow, np.concatenate(explained)).mean() > 0.5:
        return
    yield Symptom(
        "warning",
        slow,
        f"The rate falls from {held:.3g} to {rate(evidence.fps(slow))} fps",
        f"For {duration(evidence.trace.raw_delta[slow].sum())} a frame takes "
        f"{1000 / evidence.fps(slow):.1f} ms, where the game otherwise needs {1000 / held:.1f}.",
        impact=evidence.share(slow) / 4,
        otherwise=_advice(evidence, slow, 0),
        measured=True,
    )


def _advice(evidence: FrameEvidence, frames: Ints, wanted: float) -> str:
    tape = evidence.tape
    if evidence.under_a_device(frames):
        return "A device was imposed, and its rate and costs count in that. Compare a run without."
    if wanted and tape.sleep_time is not None:
        spare = evidence.typical(tape.sleep_time, frames)
        fits = tape.deltas[frames] - tape.sleep_time[frames] < 1000 / wanted
        if fits.mean() > NEARLY_ALL:
            return (
                f"The work fits, but the game sleeps {spare:.1f} ms a frame: its timer wakes late, "
                "or it also sleeps elsewhere. Use one pacer: vsync, or absolute deadlines."
            )
    if culprit := _culprit(evidence, frames):
        return f"The longest cause: {causes.name(culprit)}. {causes.cure(culprit, tape, frames)}"
    if said := work_says(evidence, frames):
        return said
    if wanted and (said := timer_says(evidence.account.usual_at(frames))):
        return said
    return f"Either the work takes that long, or the game waits for something. {WORK_OR_WAIT}"


DETECTOR = Detector(detect, "the frame rate")
