"""Candidate patches for a Python game, in the order that a programmer would try them."""

from collections.abc import Callable, Iterator
from functools import partial

from loopscope.fix.patcher import Candidate, Problem
from loopscope.fix.python.callbacks import fixed_step
from loopscope.fix.python.catch_up import catch_up
from loopscope.fix.python.lines import faults, fix_lines
from loopscope.fix.python.project import Project
from loopscope.fix.python.tuning import tuned
from loopscope.source.python.edit import CannotEdit

__all__ = ["candidates", "tuned"]


def candidates(problem: Problem) -> Iterator[Candidate]:
    project = Project(problem.sources)
    targets = [fault.target for fault in faults(project, problem)]
    at_loop: list[Callable[[], Candidate]] = [
        partial(cure, project, targets, problem.result) for cure in (catch_up, fixed_step)
    ]
    if not problem.result.cap and all(each.severity == "note" for each in problem.findings):
        at_loop = []  # a look is not worth a limit on the whole game's rate
    if problem.is_patched:
        at_loop = []  # it would make the earlier patch needless, and is tried by itself
    scaled, stepped = (partial(fix_lines, project, problem, in_steps) for in_steps in (False, True))
    cures: list[Callable[[], Candidate]] = (
        [*at_loop, scaled, stepped] if problem.result.counts_frames else [scaled, *at_loop, stepped]
    )
    for cure in cures:
        try:
            yield cure()
        except CannotEdit as reason:
            project.discard_edits()
            yield Candidate({}, str(reason))
