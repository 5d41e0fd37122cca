"""Adds hooks to a page's hand-written loops as their scripts load, for engines/own_loop.js.

A hook changes nothing until a slider is moved. It adds no line, and does nothing in a worker.
"""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from loopscope.hosts.browser.interception import Served
from loopscope.hosts.browser.places import LIBRARY, join
from loopscope.source.javascript.accumulators import (
    Accumulator,
    accumulators,
    hands_on_step,
    step_reads,
)
from loopscope.source.javascript.frame_time import FrameTimes
from loopscope.source.javascript.loops import Update, updates
from loopscope.source.javascript.project import Project
from loopscope.source.javascript.syntax import Edit, apply, contains, field, parse, text

HOOK = "globalThis.__loopscopeLoop?.({})"
STEP = "__loopscopeStep"
_SCRIPT_TAG = re.compile(rb"<script\b[^<>]*>", re.IGNORECASE)
_SOURCE = re.compile(rb"""src=["']?([^"'\s>]+)""")
_HASH_POLICY = re.compile(rb"'sha\d{3}-")
# A bundle of Phaser or Kaplay, which run the loop themselves, takes seconds to read.
_ENGINE = re.compile(rb"panicMax|onFixedUpdate")


class Position(NamedTuple):
    """In a script as its server sent it. Lines and columns count from 0."""

    url: str
    line: int
    column: int


class _Shift(NamedTuple):
    line: int
    column: int
    added: int


class OwnLoops:
    def __init__(self) -> None:
        self._positions: list[Position] = []
        self._shifts: dict[str, list[_Shift]] = {}
        self._hashed: set[str] = set()
        """The scripts that the browser would refuse if they were changed."""

    def position(self, number: int | None) -> Position | None:
        """Of the loop that a page names by its hook's number."""
        is_known = number is not None and 0 <= number < len(self._positions)
        return self._positions[number] if number is not None and is_known else None

    def original(self, url: str, line: int, column: int) -> Position:
        """Where a place in a running script was before the hooks, as its source map needs."""
        for shift in self._shifts.get(url, ()):
            if shift.line == line and shift.column < column:
                column = max(column - shift.added, shift.column)
        return Position(url, line, column)

    def rewrite(self, served: Served) -> bytes:
        url, source, is_html = served.url, served.body, served.is_html
        if is_html:
            tags = (tag for tag in _SCRIPT_TAG.findall(source) if b"integrity" in tag)
            names = (found[1] for tag in tags if (found := _SOURCE.search(tag)))
            self._hashed |= {join(url, name.decode(errors="replace")) for name in names}
        is_hashed = url in self._hashed or (is_html and _HASH_POLICY.search(source))
        if is_hashed or LIBRARY.search(url.partition("?")[0]) or _ENGINE.search(source):
            return source
        name = "page.html" if is_html else "script.js"
        try:
            edits = sorted(self._edits(url, Project({name: source})), key=lambda edit: edit[:2])
            result = apply(source, edits)
        except (ValueError, RecursionError):  # a script that we cannot read is left as it is
            return source
        if edits and any(program.has_error for program in parse(result, name)):
            return source
        self._shifts[url] = [
            _Shift(*_line_and_column(source, start), len(new) - (end - start))
            for start, end, new in edits
        ]
        return result

    def _edits(self, url: str, project: Project) -> Iterator[Edit]:
        times = FrameTimes(project)
        taken: list[Node] = []
        for loop in accumulators(times):
            reads = step_reads(project, loop)
            # Of two loops with one step, such as a game and its replay, each would scale it.
            reads = [each for each in reads if each not in taken]
            taken += [loop.loop, *reads]
            yield from _accumulator_hooks(times, loop, reads, self._hook(url, project, loop.loop))
        for update in updates(times):
            if not any(contains(statement, n) for statement in update.statements for n in taken):
                yield from _update_hooks(update, self._hook(url, project, update.statements[0]))

    def _hook(self, url: str, project: Project, loop: Node) -> str:
        source = project.sources[project.file_of(loop)]
        position = Position(url, *_line_and_column(source, loop.start_byte))
        if position not in self._positions:
            self._positions.append(position)
        return HOOK.format(self._positions.index(position))


def _accumulator_hooks(
    times: FrameTimes, found: Accumulator, reads: list[Node], hook: str
) -> Iterator[Edit]:
    loop = found.loop
    limits = [limit for _, limit in found.clamps] + ([found.cap] if found.cap else [])
    scale = f"({hook}.scale ?? 1)"
    facts = {
        "ahead": found.is_ahead,
        "once": found.runs_once,
        "counted": found.counting is not None,
        "setsSpeed": not hands_on_step(times.project, found),
        "overCap": found.over_cap,
        "keepsBacklog": found.keeps_backlog,
    }
    # Time is dropped by taking it from the buffer, or by adding it to the time that is done.
    drop = _one_line(f"{text(found.variable)} {'+=' if found.clock else '-='} {hook}")
    state = _one_line(f"{found.buffer}, {text(found.step)}")
    begin = f"{drop}.begin({state}, {json.dumps(facts)}) ?? 0"
    outer = loop.parent if loop.parent and loop.parent.type == "labeled_statement" else loop
    if found.counting:
        yield _insert(found.first.start_byte, f";{begin};")
    yield _insert(outer.start_byte, "try { ")
    if found.runs_once:
        yield Edit(loop.start_byte, loop.start_byte + len("if"), "while")
    test = field(loop, "condition")
    test = test.named_children[0] if test.type == "parenthesized_expression" else test
    # In the test, since a minifier moves what fills the buffer into the head of a `for`.
    yield _insert(test.start_byte, f"({begin}, ")
    for read in reads:
        if not any(contains(limit, read) for limit in limits):
            name = f"{text(read)}: " if read.type == "shorthand_property_identifier" else ""
            yield from _around(read, f"{name}(", f" * {scale})")
    for time, limit in found.clamps:
        yield _limit(limit, f"{hook}.clamp", times.unit(time) or 0)
    if found.cap:
        yield _limit(found.cap, f"{hook}.cap")
    yield _insert(test.end_byte, f") && ({hook}.admit({_one_line(found.buffer)}) ?? true)")
    yield _insert(loop.end_byte, f" }} finally {{ {drop}.end({_one_line(found.buffer)}) ?? 0; }}")


def _update_hooks(update: Update, hook: str) -> Iterator[Edit]:
    delta, unit = update.deltas[0]
    steps = f"{hook}.steps({_one_line(text(delta))} * {unit}) ?? [null]"
    for _, limit in update.clamps:
        yield _limit(limit, f"{hook}.clamp", 0)
    yield _insert(update.statements[0].start_byte, f"for (const {STEP} of {steps}) {{ ")
    for delta, unit in update.deltas:
        name = f"{text(delta)}: " if delta.type == "shorthand_property_identifier" else ""
        yield from _around(delta, f"{name}({STEP} === null ? ", f" : {STEP} / {unit})")
    yield _insert(update.statements[-1].end_byte, " }")


def _limit(limit: Node, call: str, *more: float) -> Edit:
    given = ", ".join([_one_line(text(limit)), *map(str, more)])
    return Edit(limit.start_byte, limit.end_byte, f"({call}({given}) ?? ({text(limit)}))")


def _around(node: Node, before: str, after: str) -> Iterator[Edit]:
    yield _insert(node.start_byte, before)
    yield _insert(node.end_byte, after)


def _insert(place: int, code: str) -> Edit:
    return Edit(place, place, code)


def _one_line(code: str) -> str:
    return " ".join(code.split())


def _line_and_column(source: bytes, place: int) -> tuple[int, int]:
    start = source.rfind(b"\n", 0, place) + 1
    before = source[start:place].decode(errors="replace")
    return source.count(b"\n", 0, place), len(before.encode("utf-16-le")) // 2
