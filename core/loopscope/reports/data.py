"""Reports for other programs."""

import re

import msgspec

from loopscope.analysis.assessment import Assessment
from loopscope.analysis.findings import cannot_tell, checked
from loopscope.analysis.metrics import summarise
from loopscope.estimates.identification import identify
from loopscope.replay.trace import Trace
from loopscope.reports import words


def report_json(assessment: Assessment) -> bytes:
    trace, findings = assessment.trace, assessment.findings
    tape, loop = trace.tape, trace.loop
    about = {
        "name": tape.name,
        "source": tape.provenance.tool or None,
        "stream": tape.stream or None,
        "mode": _mode(trace),
        "what_if": trace.what_if,
        "fits": [{"policy": f.loop.name, "settings": f.loop.values} for f in identify(tape).fits],
        "policy": loop and loop.name,
        "settings": loop and loop.values,
    }
    judged = {
        "verdict": assessment.verdict,
        "summary": words.verdict(trace, findings + assessment.ignored, assessment.doubt) or None,
        "checked": [] if cannot_tell(trace) else checked(trace),
        "findings": findings,
        "ignored": assessment.ignored,
        "budgets": [
            {"id": each.id, "limit": each.limit, "measured": each.measured, "met": each.met}
            for each in assessment.budgets
        ],
        "baseline": [each._asdict() for each in assessment.differences] or None,
    }
    return encode(about | msgspec.structs.asdict(summarise(trace)) | judged)


def _mode(trace: Trace) -> str:
    if trace.mode == "observed" and trace.tape.loop and trace.has_buffer:
        return "recorded"  # the loop that it names accounts for every frame
    return "held" if trace.mode == "played" else trace.mode


def encode(value: object) -> bytes:
    text = msgspec.json.format(msgspec.json.encode(value)).decode()
    # JSON lets these stand, but a terminal obeys them.
    return re.sub("[\x7f-\x9f]", lambda control: f"\\u{ord(control[0]):04x}", text).encode() + b"\n"
