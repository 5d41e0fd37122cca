"""Reads a script once, for both the model that the judge needs and the edits that watch it."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

from tree_sitter import Node

from loopscope.source.javascript import vocabulary
from loopscope.source.javascript.flows import TESTS, Flows
from loopscope.source.javascript.keys import keys_at
from loopscope.source.javascript.scopes import Scopes
from loopscope.source.javascript.syntax import (
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    Edit,
    ancestors,
    bare,
    enclosing,
    field,
    name_of,
    operator,
    parts,
    text,
)
from loopscope.source.javascript.values import called, receiver, spelling
from loopscope.source.javascript.watching import Watching
from loopscope.source.javascript.writes import Write, Writes
from loopscope.source.model import Code, Flow, Place, Statement

IGNORED = re.compile(r"(//|/\*)\s*loopscope:\s*ignore\b")
LONGEST_NAME = 60


class Spot(NamedTuple):
    """A place in the file that the author wrote."""

    place: Place
    column: int
    word: str
    """The name that is written there, or ""."""

    @property
    def id(self) -> str:
        return f"{self.place.file}:{self.place.line}:{self.column}"


class Author(Protocol):
    """What lies behind a script, which may have been compiled or bundled."""

    def wrote_any(self, start: int, end: int) -> bool:
        """Whether some of these bytes are the game's own code."""

    def spot(self, offset: int) -> Spot | None:
        """None in a library, or in what a compiler added."""


class Watched(NamedTuple):
    code: Code
    uncertain: set[str]
    """The statements that count only once a run has seen them move something."""
    edits: list[Edit]


def watch(programs: list[Node], name: str, author: Author, number: Callable[[str], int]) -> Watched:
    """`number` gives what the recorder is to call a statement."""
    scopes = Scopes()
    writes, flows, watching = Writes(scopes), Flows(scopes, name), Watching(scopes)
    statements: dict[str, Statement] = {}
    uncertain, every_flow, keys = set(), list[Flow](), list[str]()
    random_calls: Counter[str] = Counter()
    for node in _own_nodes(programs, author):
        every_flow += flows.at(node)
        keys += keys_at(node)
        for write in writes.at(node):
            if spot := author.spot(node.start_byte):
                statement = _statement(write, spot, flows, author)
                while statement.id in statements:  # two that start at one place
                    statement = statement._replace(id=f"{statement.id}+")
                statements[statement.id] = statement
                uncertain |= {statement.id} if write.is_uncertain else set()
                watching.watch(write, number(statement.id))
        if _draws_a_number(node) and (spot := author.spot(node.start_byte)):
            # Not by its line, which a patch may move or change.
            file = spot.place.file.rpartition("/")[2]
            random_calls[file] += 1
            watching.give_stream(node, zlib.crc32(file.encode(), random_calls[file]))
    code = Code([*statements.values()], [*dict.fromkeys(every_flow)], [*dict.fromkeys(keys)])
    return Watched(code, uncertain, watching.edits())


def _own_nodes(programs: list[Node], author: Author) -> Iterator[Node]:
    stack = programs[::-1]
    while stack:
        node = stack.pop()
        if not node.is_error and author.wrote_any(*node.byte_range):
            yield node
            stack += node.named_children[::-1]


def _draws_a_number(node: Node) -> bool:
    is_random = node.type == "call_expression" and vocabulary.RANDOM_CALL.fullmatch(called(node))
    return bool(is_random and not node.has_error and "?." not in text(node))


def _statement(write: Write, spot: Spot, flows: Flows, author: Author) -> Statement:
    is_odds = write.kind == "odds"
    target = write.terms[0] if write.kind == "setter" else write.target
    written = () if is_odds else flows.written(receiver(target) or target)
    reads = flows.read(write.value)
    if write.form == "add" and write.node.type != "augmented_assignment_expression":
        own = flows.read(write.terms[0] if write.terms else target)
        reads = tuple(each for each in reads if each not in own)
    last = author.spot(write.node.end_byte - 1) or spot
    return Statement(
        spot.id,
        spot.place,
        write.form,
        "" if is_odds else _name(write.terms[0] if write.terms else target, author)[:LONGEST_NAME],
        written,
        reads,
        tuple(dict.fromkeys(each for test in _tests(write.node) for each in flows.read(test))),
        any(IGNORED.search(each.place.source) for each in (spot, last)),
    )


def _tests(node: Node) -> Iterator[Node]:
    """The conditions that decide whether a node runs, within its function."""
    inner = node
    for outer in ancestors(node):
        if outer.type in FUNCTIONS:
            return
        test = outer.child_by_field_name("condition") if outer.type in TESTS else None
        if outer.type == "binary_expression" and operator(outer) in ("&&", "||"):
            test = field(outer, "left")
        if test and test != inner:
            yield test
        if outer.type == "statement_block":
            earlier = (each for each in parts(outer) if each.end_byte <= inner.start_byte)
            yield from (field(each, "condition") for each in earlier if _may_leave(each))
        inner = outer


def _may_leave(statement: Node) -> bool:
    """`if (…) return;`"""
    if statement.type != "if_statement":
        return False
    then = field(statement, "consequence")
    last = parts(then)[-1] if then.type == "statement_block" and parts(then) else then
    return last.type in ("return_statement", "continue_statement")


def _name(target: Node, author: Author) -> str:
    """As the author wrote it, with `this` replaced by what it stands for."""
    target = bare(target)
    if target.type in MEMBERS:
        holder = field(target, "object")
        return _name(holder, author) + spelling(target)[len("".join(text(holder).split())) :]
    if target.type == "this":
        return _this(target, author) or "this"
    spot = author.spot(target.start_byte) if target.type == "identifier" else None
    return (spot and spot.word) or spelling(target).strip("\"'")


def _this(node: Node, author: Author) -> str:
    """The class, the object or the constructor of a method; failing those, what made the object."""
    function = enclosing(node, FUNCTIONS - {"arrow_function"})
    for owner in ancestors(function or node):
        first = text(owner.children[0]) if owner.type == "assignment_expression" else ""
        if ".prototype" in first:
            return first.partition(".prototype")[0]
        if owner.type in CLASSES | FUNCTIONS | {"object"} and (name := name_of(owner)):
            written = owner.child_by_field_name("name") or (owner.parent or owner).children[0]
            if name != "prototype":
                return _name(written, author) if text(written) == name else name
    return name_of(function) if function else ""
