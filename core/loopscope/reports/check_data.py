"""A check's result as plain data, for `--json`."""

from collections.abc import Iterable
from typing import Any

import msgspec

from loopscope.check.result import CheckFinding, CheckResult
from loopscope.source.model import Place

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
        "findings": [finding_data(finding) for finding in result.findings],
        "unchecked": _places(result.unchecked),
        "held_back": msgspec.to_builtins(list(result.held_back)),
        "presses": list(result.presses),
        "compared": list(result.compared),
        "notes": list(result.notes),
        "engine": result.engine,
        "seconds": result.seconds,
    }


def finding_data(finding: CheckFinding) -> dict[str, Any]:
    fields = {key: getattr(finding, key) for key in (*_FINDING_KEYS, *_MORE_KEYS)}
    return fields | {"lines": _places(finding.lines)}


def _places(places: Iterable[Place]) -> list[dict[str, Any]]:
    return [{"file": each.file, "line": each.line, "source": each.source} for each in places]
