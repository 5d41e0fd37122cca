"""Patches for JavaScript and TypeScript, in files of their own or inline in a page."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from loopscope.fix.javascript import in_place
from loopscope.fix.javascript.fixed_step import fixed_step
from loopscope.fix.javascript.lines import by_time
from loopscope.fix.javascript.tuning import tuned
from loopscope.fix.patcher import Candidate, Problem
from loopscope.hosts.runs import Run
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import main_loops
from loopscope.source.javascript.project import Project, is_name
from loopscope.source.javascript.syntax import line_of, walk
from loopscope.source.javascript.writes import Write, Writes
from loopscope.source.model import Statement

__all__ = ["candidates", "tuned"]

COUNTING = ("per-frame", "damping", "frame-timer")
USUAL_RATE = 60
NEARLY = 0.03  # a rate this near the usual one is taken for it
SKIPPED = 2.5  # times its usual gap: the line did not run in between


def candidates(problem: Problem) -> Iterator[Candidate]:
    times = FrameTimes(Project(problem.sources))
    faults = [
        in_place.Fault(finding.id, write, _period(problem.home, statement))
        for finding in problem.findings
        for statement in finding.statements
        if (write := _write_of(times.project, statement))
    ]
    writes, rate = [each.write for each in faults], _home_rate(problem, faults)
    steps = [each.node for each in writes if each.kind == "step" and not times.is_timed(each.node)]
    whole_game = partial(fixed_step, times, [each.node for each in writes], rate, is_whole=True)
    physics = [partial(fixed_step, times, steps, rate, is_whole=False)] if steps else []
    lines = partial(by_time, times, writes, rate)
    cures: list[Callable[[], Candidate | None]] = [partial(in_place.edited, times, faults)]
    cures += (
        [whole_game, lines] if _counts_frames(problem, times) else [*physics, lines, whole_game]
    )
    for cure in cures if faults else ():
        try:
            candidate = cure()
        except ValueError as reason:  # the source does not allow this one
            candidate = Candidate({}, str(reason))
        if candidate:
            yield candidate


def _counts_frames(problem: Problem, times: FrameTimes) -> bool:
    """Also if the game has no frame time at all, as when only a timer of its goes by the clock."""
    loops = [each for each in main_loops(times) if each.requests]
    code = (node for each in loops for node in times.project.reach(each.function))
    has_no_time = loops and not times.engine and not any(map(times.unit, filter(is_name, code)))
    return problem.result.counts_frames or bool(has_no_time)


def _period(home: Run, statement: Statement) -> float:
    """The usual milliseconds between two frames in which it runs. 0 if it is rare."""
    tracks = [each for each in home.tracks if each.statement == statement.id]
    gaps = np.concatenate([[], *(np.diff(home.times[each.frames]) for each in tracks)])
    return 1000 * float(gaps[gaps <= SKIPPED * np.median(gaps)].mean()) if len(gaps) else 0.0


def _home_rate(problem: Problem, faults: list[in_place.Fault]) -> float:
    """That of the lines which count frames, since a game may skip some of the display's."""
    periods = [each.period for each in faults if each.period and each.kind in COUNTING]
    is_own = periods and problem.result.counts_frames
    rate = 1000 / min(periods) if is_own else problem.result.home_fps or USUAL_RATE
    return USUAL_RATE if abs(rate / USUAL_RATE - 1) < NEARLY else round(rate)


def _write_of(project: Project, statement: Statement) -> Write | None:
    """A source map gives a column only roughly, so this takes the nearest on the line."""
    place = statement.place
    ending = statement.id.rstrip("+").removeprefix(f"{place.file}:{place.line}:")
    column, _, engine = ending.partition(":")
    programs = (each for each, name in project.programs.items() if name == place.path)
    nodes = [n for each in programs for n in walk(each) if line_of(n) == place.line]
    writes = [found for node in nodes for found in Writes(project.scopes).at(node)]
    if engine:  # what an engine moves is booked to the call that steps or starts it
        calls = (each for each in nodes if each.type in ("call_expression", "new_expression"))
        writes = [Write("step", each, "call", each) for each in calls]

    def distance(write: Write) -> tuple[bool, int]:
        return write.form != statement.form, abs(write.node.start_point[1] - int(column))

    return min(writes, key=distance, default=None)
