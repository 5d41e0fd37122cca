"""A check's findings as GitHub Actions commands, which put each one on its line."""

import os
from collections.abc import Iterator
from pathlib import Path

from loopscope.check.result import CheckResult

LEVELS = {"note": "notice", "warning": "warning", "error": "error"}
IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
IN_PROPERTY = {**IN_MESSAGE, ":": "%3A", ",": "%2C"}


def check_annotations(result: CheckResult, workspace: Path) -> Iterator[str]:
    """GitHub wants files named from the root of the checkout, `workspace`."""
    for finding in result.findings:
        message = f"{finding.message} {finding.explanation}".translate(str.maketrans(IN_MESSAGE))
        for place in finding.lines:
            is_inside = place.path and Path(place.path).is_relative_to(workspace)
            name = (
                Path(os.path.relpath(place.path, workspace)).as_posix() if is_inside else place.file
            )
            file = name.translate(str.maketrans(IN_PROPERTY))
            about = f"file={file},line={place.line},title=Loopscope {finding.id}"
            yield f"::{LEVELS[finding.severity]} {about}::{message}"
