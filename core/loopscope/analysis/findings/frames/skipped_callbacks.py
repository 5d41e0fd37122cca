"""A page draws on only some of its animation frames, at uneven intervals."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis import thresholds
from loopscope.analysis.findings._evidence import Evidence
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.replay.trace import Trace

UNEVEN = 0.05  # of the draws


def _applies(trace: Trace) -> bool:
    is_a_page = trace.tape.language == "javascript"
    return is_a_page and not trace.has_updates and not trace.results.rendered.all()


def detect(evidence: Evidence) -> Iterator[Symptom]:
    draws, period = np.flatnonzero(evidence.results.rendered), evidence.account.usual_ms
    if len(draws) < thresholds.FEWEST_FRAMES or not period:
        return
    gaps = np.diff(evidence.tape.edges[draws + 1])
    low, high = np.percentile(gaps, [100 * UNEVEN, 100 * (1 - UNEVEN)]).tolist()
    if high - low < period / 2:
        return
    fps = 1000 / float(gaps.mean())
    yield Symptom(
        "info",
        draws,
        f"It draws {fps:.0f} times a second, unevenly",
        f"The page's one loop is called about {1000 / period:.0f} times a second, and draws "
        f"nothing on some calls. Its draws are {low:.1f} to {high:.1f} ms apart.",
        impact=0.1,
        otherwise="If a frame cap skips them, choose one that divides the display's rate. If it "
        "draws only when something changes, all is well.",
        measured=True,
    )


DETECTOR = Detector(detect, "", "cap-the-drawing", _applies)
