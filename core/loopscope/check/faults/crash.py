"""An exception, a failing exit status or a hang, on some devices only."""

from loopscope.check.faults.kind import Kind

KIND = Kind(
    "crash",
    cause="",
    cure="",
    effect="",
    lesson=None,
    explains=lambda _: False,
)
