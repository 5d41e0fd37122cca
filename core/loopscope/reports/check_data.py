"""A check's result as plain data, for `--json`."""

from typing import Any

from loopscope.check.result import CheckResult

_FINDING_KEYS = ("id", "severity", "devices", "variable", "file", "line", "message", "code")
_MORE_KEYS = ("source", "explanation", "consequences", "lesson")


def check_data(result: CheckResult) -> dict[str, Any]:
    return {
        "verdict": result.verdict,
        "summary": result.summary,
        "next_step": result.next_step or None,
        "runs": [
            {
                "device": run.device,
                "hz": run.hz,
                "fps": round(run.fps, 2),
                "speed": None if run.speed is None else round(run.speed, 3),
                "verdict": run.verdict,
            }
            for run in result.runs
        ],
        "findings": [
            {key: getattr(finding, key) for key in (*_FINDING_KEYS, *_MORE_KEYS)}
            for finding in result.findings
        ],
        "compared": list(result.compared),
        "notes": list(result.notes),
        "engine": result.engine,
        "seconds": result.seconds,
    }
