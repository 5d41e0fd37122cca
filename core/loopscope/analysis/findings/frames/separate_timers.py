"""A game updates on one timer and draws on another, and the two do not keep step."""

from collections.abc import Iterator

import numpy as np

from loopscope.analysis.findings._evidence import Evidence, plural
from loopscope.analysis.findings._finding import Detector, Symptom
from loopscope.replay.trace import Trace

OUT_OF_STEP = 0.05  # of the draws; two timers at one rate slip less often than this


def applies(trace: Trace) -> bool:
    """A loop with a limiter is judged by that. A page's skipped callback is no update."""
    if trace.tape.language == "javascript" and not trace.has_updates:
        return False
    limited = trace.loop and any(trace.loop.values.get(name) for name in ("max_fps", "limit"))
    seen = trace.mode in ("observed", "measured") and not limited
    return seen and not trace.results.rendered.all()


def detect(evidence: Evidence) -> Iterator[Symptom]:
    rendered = evidence.results.rendered
    draws = np.flatnonzero(rendered & evidence.calm)
    if len(draws) < 2:
        return
    since = np.diff(np.flatnonzero(rendered), prepend=-1)[evidence.calm[rendered]]
    usual = int(np.bincount(since).argmax())
    odd = since != usual
    if (share := float(odd.mean())) < OUT_OF_STEP:
        return
    seconds = float(evidence.trace.raw_delta[evidence.calm].sum()) / 1000
    updates, other = int(evidence.calm.sum()) / seconds, int(np.median(since[odd]))
    yield Symptom(
        "warning",
        draws[odd],
        f"{len(draws) / seconds:.0f} draws a second, for {updates:.0f} updates",
        f"Updates and draws run on separate timers: {share:.0%} of draws come after "
        f"{plural(other, 'update')}, and most of the rest after {usual}. So motion is uneven.",
        impact=share,
        otherwise="Draw at the rate of the updates, or at a whole fraction of it.",
        measured=True,
    )


DETECTOR = Detector(detect, "updates against draws", "beats", applies)
