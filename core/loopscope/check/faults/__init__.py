"""The kinds of fault, one in each file. They word what the judge has found, and decide nothing."""

from loopscope.check.faults import (
    crash,
    damping,
    frame_odds,
    frame_timer,
    integration,
    lost_press,
    per_frame,
    rate_dependent,
    step_mismatch,
    truncation,
)
from loopscope.check.faults.kind import FaultId, Kind
from loopscope.check.suspect import Suspect

# The most particular comes first, and `rate_dependent` takes whatever is left.
_IN_ORDER = (
    *(lost_press, step_mismatch, frame_odds, truncation, integration, damping, frame_timer),
    *(per_frame, rate_dependent, crash),
)
KINDS: dict[FaultId, Kind] = {module.KIND.id: module.KIND for module in _IN_ORDER}


def kind_of(suspect: Suspect) -> Kind:
    return next(kind for kind in KINDS.values() if kind.explains(suspect))
