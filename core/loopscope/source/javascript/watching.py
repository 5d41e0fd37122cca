"""Edits a script so that each write reports to the page's recorder, `virtual/watch/calls.js`.

Each edit wraps an expression in a call that gives back its value. Every part of the expression is
still evaluated once and in order, and no edit adds or removes a line.
"""

import json

from tree_sitter import Node

from loopscope.source.javascript.scopes import Scopes
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    Edit,
    arguments,
    contains,
    field,
    last_name,
    parts,
    text,
)
from loopscope.source.javascript.values import spelling
from loopscope.source.javascript.writes import Write

RECORDER = "__loopscope"


class Watching:
    """Give it the writes of a file from the outside in."""

    def __init__(self, scopes: Scopes) -> None:
        self._scopes = scopes
        self._edits: list[tuple[tuple[int, ...], Edit]] = []
        self._marked: set[Node] = set()

    def edits(self) -> list[Edit]:
        return [edit for _, edit in sorted(self._edits)]

    def give_stream(self, call: Node, seed: int) -> None:
        """The random numbers that a call draws come from a stream of its own."""
        self._wrap(call, f"drawn({RECORDER}.stream({seed}),")

    def watch(self, write: Write, number: int) -> None:
        node, target = write.node, write.target
        unless_held = f"end({number},{RECORDER}.isHeld({number})||"
        match write.kind:
            case "assignment":
                self._assignment(write, number)
            case "copy":
                source, key = _one_line(write.terms[0]), json.dumps(text(target))
                literal = node.parent or node
                self._wrap(literal, f"copy({number},{key},()=>{source},{write.is_helper:d},")
            case "method":
                self._wrap(node, unless_held)
                self._wrap(target, f"subject({number},")
            case "step":
                self._wrap(node, unless_held)
                self._wrap(target, f"world({number},")
                for length in arguments(node)[:1]:
                    if length.type != "spread_element":
                        self._wrap(length, f"seconds({number},")
            case "setter":
                owner, terms = _one_line(target), _record(write.terms, len(spelling(target)) + 1)
                self._wrap(node, f"end({number},{RECORDER}.setter({number},{owner},{terms})||")
            case "hook":
                setter = text(field(node, "function"))
                self._wrap(arguments(node)[0], f"hook({number},{setter},()=>{text(target)},")
            case "style":
                self._wrap(node, f"end({number},{RECORDER}.style({number},{text(target)})||")
            case "list":
                self._wrap(target, f"list({number},")
            case "odds":
                draws = f"{RECORDER}.draws()" if write.is_uncertain else "-1"
                self._wrap(node, f"odds({number},{_record(write.terms)},{draws},")
            case "delta" | "counter":
                self._wrap(node, f"{write.kind}({number},")

    def _assignment(self, write: Write, number: int) -> None:
        node, target = write.node, write.target
        if target.type == "identifier" or last_name(target).startswith("#"):
            name = _one_line(target)
            is_variable = target.type == "identifier"
            owner = self._closure(target) if is_variable else _one_line(field(target, "object"))
            # A global may not exist until this assignment makes it.
            is_global = is_variable and not self._scopes.binding(target)
            before = f'typeof {name}=="undefined"?void 0:{name}' if is_global else name
            start = f"end({number},{RECORDER}.variable({number},{owner},{before})?{name}:"
            self._wrap(node, start, f",{name})")
            return
        self._wrap(node, f"end({number},")
        start = f"field({number},{write.is_helper:d},"
        if target.type == "member_expression":
            self._wrap(field(target, "object"), start, f",{json.dumps(last_name(target))})")
            return
        self._wrap(target, start, f"[{RECORDER}.key]")
        for bracket in target.children:
            if new := {"[": ",(", "]": "))"}.get(bracket.type):
                self._edits.append(((bracket.start_byte, 2), Edit(*bracket.byte_range, new)))

    def _closure(self, variable: Node) -> str:
        """An object that stands for one call of the function whose variable this is."""
        binding = self._scopes.binding(variable)
        if not binding or not binding.function:
            return "null"
        scope = binding.scope
        block = field(scope, "body") if scope.type in FUNCTIONS else scope
        if block.type != "statement_block" or not contains(block, variable):
            return "null"
        name = f"{RECORDER}{block.start_byte}"
        if block not in self._marked:
            self._marked.add(block)
            at = next(each for each in parts(block) if not _is_directive(each)).start_byte
            self._edits.append(((at, 0, 0), Edit(at, at, f";const {name}={{}};")))
        return name

    def _wrap(self, node: Node, start: str, end: str = ")") -> None:
        """At one place, calls close before others open, and the outer of two is outside."""
        first, last = node.byte_range
        size, order = last - first, len(self._edits)
        self._edits.append(((first, 1, -size, order), Edit(first, first, f" {RECORDER}.{start}")))
        self._edits.append(((last, 0, size, -order), Edit(last, last, end)))


def _is_directive(statement: Node) -> bool:
    """Such as "use strict", which must stay first."""
    return statement.type == "expression_statement" and statement.children[0].type == "string"


def _one_line(node: Node) -> str:
    """A path's text, without the comments and line breaks in it."""
    if node.type == "string" or not node.children:
        return "" if node.is_extra else text(node)
    return " ".join(map(_one_line, node.children))


def _record(terms: tuple[Node, ...], prefix: int = 0) -> str:
    """A function that reads some values, by name."""
    fields = (f"{json.dumps(spelling(each)[prefix:])}:{_one_line(each)}" for each in terms)
    return f"()=>({{{','.join(fields)}}})"
