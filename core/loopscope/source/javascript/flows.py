"""Where values go in a script: into variables, functions, text, colours or the engine."""

from collections.abc import Iterable, Iterator

from tree_sitter import Node

from loopscope.source.javascript import vocabulary
from loopscope.source.javascript.scopes import NAMES, Scopes, names_in
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    CLASSES,
    FUNCTIONS,
    MEMBERS,
    arguments,
    bare,
    enclosing,
    field,
    last_name,
    name_of,
    operator,
    parameters,
    parts,
    target_of,
    text,
)
from loopscope.source.javascript.values import called, receiver
from loopscope.source.model import CLOCK, CONDITION, ENGINE, LOG, LOOK, RANDOM, TEXT, Flow

TESTS = frozenset(
    {"if_statement", "while_statement", "do_statement", "for_statement", "ternary_expression"}
)
PICTURE_PART_ARGUMENTS = 9
_SIDES = {
    "variable_declarator": ("name", "value"),
    "assignment_expression": ("left", "right"),
    "augmented_assignment_expression": ("left", "right"),
    "assignment_pattern": ("left", "right"),
    "for_in_statement": ("left", "right"),
    "pair": ("key", "value"),
    "field_definition": ("property", "value"),
}


class Flows:
    def __init__(self, scopes: Scopes, file: str) -> None:
        self._scopes, self._file = scopes, file

    def written(self, target: Node) -> tuple[str, ...]:
        """A target's symbols. Writing a part, such as `pos.x` or `pos[0]`, writes the whole too."""
        target = bare(target)
        if target.type in MEMBERS:
            name, holder = last_name(target), bare(field(target, "object"))
            if not name:
                return self.written(holder)
            is_part = name in vocabulary.COMPONENTS and holder.type in MEMBERS
            return (name, *(self.written(holder) if is_part else ()))
        if target.type in ("property_identifier", "private_property_identifier", "string"):
            return (text(target).strip("\"'"),)
        return tuple(map(self._symbol, names_in(target)))

    def read(self, value: Node | None, with_arguments: bool = True) -> tuple[str, ...]:
        """The symbols that make up a value; with or without the arguments of its calls."""
        found: list[str] = []
        waiting = [value] if value else []
        while waiting:
            symbols, inner = self._read(waiting.pop(), with_arguments)
            found += symbols
            waiting += inner[::-1]
        return tuple(dict.fromkeys(found))

    def at(self, node: Node) -> Iterator[Flow]:
        """Those that one node makes itself."""
        for value, target in self._destinations(node):
            if sources := self.read(value, with_arguments=False):
                yield Flow(sources, target)
        if node.type in FUNCTIONS:
            yield from self._parameters(node)
        elif node.type == "shorthand_property_identifier_pattern":
            yield Flow((text(node),), self._symbol(node))
        elif node.type == "call_expression" and _schedules(node):
            for callback in arguments(node):
                bound = receiver(callback) if called(callback) == "bind" else None
                yield Flow((CLOCK,), f"{self._callable(bound or callback)}(#0)")
        elif node.type in ASSIGNMENTS and target_of(node).type in MEMBERS:
            yield from _engine_reads(target_of(node))

    def _symbol(self, name: Node) -> str:
        """What a file declares at its top may be used by any other, so it goes by its bare name."""
        binding = self._scopes.binding(name)
        if not binding or not binding.function:
            return text(name)
        return f"{self._file}:{binding.function.start_byte}:{binding.name}"

    def _callable(self, function: Node) -> str:
        if function.type not in FUNCTIONS:
            return last_name(function)
        name = name_of(function)
        if name == "constructor" and (owner := enclosing(function, CLASSES)):
            return name_of(owner)
        return name or f"{self._file}:{function.start_byte}"

    def _read(self, node: Node, with_arguments: bool) -> tuple[list[str], list[Node]]:
        if node.type in NAMES:
            return [self._symbol(node)], []
        if node.type in MEMBERS:
            name = last_name(node)
            is_clock = name in vocabulary.CLOCK_FIELDS
            return [name] * bool(name) + [CLOCK] * is_clock, [field(node, "object")]
        if node.type == "ternary_expression":
            return [], [field(node, "consequence"), field(node, "alternative")]
        if node.type in ("call_expression", "new_expression"):
            name, subject = called(node), receiver(node)
            symbols = [f"{name}()"] + [CLOCK] * (name in vocabulary.CLOCK_CALLS)
            symbols += [RANDOM] * bool(vocabulary.RANDOM_CALL.fullmatch(name))
            is_passed_on = with_arguments or name in vocabulary.PURE_CALLS
            return symbols, [*filter(None, [subject]), *(arguments(node) if is_passed_on else ())]
        return [], [] if node.type in FUNCTIONS or node.type in CLASSES else parts(node)

    def _destinations(self, node: Node) -> Iterator[tuple[Node | None, str]]:
        """The values that one node hands on, each with the symbol that it goes into."""
        if node.type in _SIDES:
            target, value = map(node.child_by_field_name, _SIDES[node.type])
            is_title = target and text(target) == "document.title"
            symbols = (LOG,) if is_title else self.written(target) if target else ()
            yield from ((value, symbol) for symbol in symbols)
        elif node.type == "shorthand_property_identifier":
            yield node, text(node)
        elif node.type in TESTS:
            yield node.child_by_field_name("condition"), CONDITION
        elif node.type == "switch_statement":
            yield field(node, "value"), CONDITION
        elif node.type == "binary_expression" and operator(node) in ("&&", "||"):
            yield field(node, "left"), CONDITION
        elif node.type == "subscript_expression":
            yield field(node, "index"), LOOK
        elif node.type == "return_statement" and (function := enclosing(node)):
            is_getter = function.children[0].type == "get"
            yield node, self._callable(function) + ("" if is_getter else "()")
        elif node.type == "arrow_function" and field(node, "body").type != "statement_block":
            yield field(node, "body"), f"{self._callable(node)}()"
        elif node.type in ("call_expression", "new_expression"):
            yield from self._arguments(node)

    def _arguments(self, call: Node) -> Iterator[tuple[Node, str]]:
        name, given, subject = called(call), arguments(call), receiver(call)
        if subject and text(subject) == "console":
            yield from ((each, LOG) for each in given)
        elif subject and name in vocabulary.ADDING_METHODS:
            yield from ((each, symbol) for each in given for symbol in self.written(subject))
        elif name not in vocabulary.PURE_CALLS:
            for index, each in enumerate(given):
                yield each, _sink(name, index, len(given)) or f"{name}(#{index})"
            # A call that names a CSS variable writes it, or reads it.
            for variable in (text(each)[1:-1] for each in given if text(each)[1:3] == "--"):
                yield from ((each, variable) for each in given)

    def _parameters(self, function: Node) -> Iterator[Flow]:
        name = self._callable(function)
        for index, parameter in enumerate(parameters(function)):
            for each in names_in(parameter):
                yield Flow((f"{name}(#{index})",), self._symbol(each))


def linked(every_flow: Iterable[Flow]) -> list[Flow]:
    """What only all of a game's files together can show.

    An argument that none of them takes goes to the engine, and a callback that none of them calls
    gets the time from it.
    """
    listed = list(every_flow)
    taken = {source for flow in listed for source in flow.sources if "(#" in source}
    given = {flow.target for flow in listed if "(#" in flow.target}
    own = {_function(each) for each in taken} - vocabulary.DRAWING_CALLS
    timed = [each for each in taken - given if _function(each) in vocabulary.TIMED_CALLBACKS]
    styles = {flow.target for flow in listed if flow.target.startswith("--")}
    passed_on = {each for each in given if _function(each) not in own}
    return [
        *(Flow(flow.sources, ENGINE) for flow in listed if flow.target in passed_on),
        *(Flow((each,), ENGINE) for each in sorted(styles)),
        *(Flow((CLOCK,), each) for each in sorted(timed)),
    ]


def _function(argument: str) -> str:
    return argument.partition("(")[0]


def _schedules(call: Node) -> bool:
    subject = receiver(call)
    is_ticker = subject and last_name(subject).lower() in ("ticker", "shared")
    return called(call) in vocabulary.SCHEDULERS or bool(is_ticker and called(call) == "add")


def _sink(function: str, index: int, count: int) -> str | None:
    if function in vocabulary.TEXT_CALLS and index == 0:
        return TEXT
    is_part = count == PICTURE_PART_ARGUMENTS and (
        1 <= index <= 4 if function == "drawImage" else index > 4
    )
    is_picture = function in vocabulary.PICTURE_CALLS and (index == 0 or is_part)
    return LOOK if is_picture or function in vocabulary.LOOK_CALLS else None


def _engine_reads(target: Node) -> Iterator[Flow]:
    name = last_name(target)
    sinks = (
        (vocabulary.TEXT_FIELDS, TEXT),
        (vocabulary.LOOK_FIELDS, LOOK),
        (vocabulary.ENGINE_FIELDS, ENGINE),
    )
    yield from (Flow((name,), sink) for names, sink in sinks if name in names)
