"""A game's files taken together: what a name stands for, what it holds, and who calls whom.

Fields go by their name, narrowed to one class where the source shows which. That can be wrong, so
whatever is built on it must be tried. Names are searched for when asked about, so that a few lines
in a large bundle cost little.
"""

import operator as arithmetic
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from tree_sitter import Node

from loopscope.source.javascript.scopes import NAMES, Binding, Scopes
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    CLASSES,
    FUNCTIONS,
    ancestors,
    arguments,
    bare,
    enclosing,
    field,
    last_name,
    name_of,
    operator,
    parameters,
    parse,
    parts,
    target_of,
    text,
    walk,
)

Symbol = Binding | str
"""A declared variable, the name of an undeclared one, or `.name` for a field."""

MOST_STEPS = 8  # from a name to its value: constants may refer to each other in a circle
_OPERATORS = {
    "+": arithmetic.add,
    "-": arithmetic.sub,
    "*": arithmetic.mul,
    "/": arithmetic.truediv,
}
_VALUE_FIELD = {
    "variable_declarator": "value",
    "pair": "value",
    "field_definition": "value",
    "public_field_definition": "value",
    "assignment_expression": "right",
}


class Project:
    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self.sources = sources
        self.scopes = Scopes()
        self.programs = {each: name for name in sources for each in parse(sources[name], name)}
        self._functions: dict[Node, list[Node]] = {}
        # Each answer is kept for as long as the project is.
        self.mentions, self.symbol = cache(self._mentions), cache(self._symbol)
        self.calls, self.reach = cache(self._calls), cache(self._reach)
        self._uses_of, self._classes = cache(self._find_uses), cache(self._find_classes)
        self.constant = cache(self._constant)
        self._owners, self.writes = cache(self._find_owners), cache(self._writes)

    def file_of(self, node: Node) -> str:
        return self.programs[program_of(node)]

    def _mentions(self, name: str) -> list[Node]:
        """Each variable or property of this name, in any file."""
        found = self.search(rf"{re.escape(name)}(?![\w$])") if name else ()
        return [each for each in found if "identifier" in each.type and text(each) == name]

    def search(self, pattern: str) -> Iterator[Node]:
        """The smallest node around each match of a regular expression."""
        for program, name in self.programs.items():
            matches = re.compile(pattern.encode()).finditer(
                self.sources[name], program.start_byte, program.end_byte
            )
            yield from filter(None, (program.descendant_for_byte_range(*m.span()) for m in matches))

    def _symbol(self, node: Node) -> Symbol:
        node = bare(node)
        if node.type not in NAMES:
            return f".{last_name(node)}"
        own = self.scopes.binding(node)
        if own and own.kind != "import":
            return own
        # It is another file's: an export, or a global of a plain script.
        shared = (self.scopes.declared(program).get(text(node)) for program in self.programs)
        return next((each for each in shared if each and each.kind != "import"), text(node))

    def uses(self, node: Node) -> list[Node]:
        """Each expression or declaration that names the same variable or field."""
        symbol = self.symbol(node)
        is_field = isinstance(symbol, str) and symbol.startswith(".")
        return self._uses_of(symbol, frozenset(self._owners(node) if is_field else ()))

    def _find_uses(self, symbol: Symbol, owners: frozenset[str]) -> list[Node]:
        if isinstance(symbol, Binding) and symbol.scope.type != "program":
            return self.scopes.uses(symbol)
        name = symbol.name if isinstance(symbol, Binding) else symbol
        named = self.mentions(name.removeprefix("."))
        if not name.startswith("."):
            return [each for each in named if each.type in NAMES and self.symbol(each) == symbol]
        found = [_with_object(each) for each in named if "property" in each.type]
        alike = [each for each in found if owners and owners & (self._owners(each) or owners)]
        return alike if any(map(write_of, alike)) else found  # else a base class has it

    def inherited_uses(self, node: Node) -> list[Node]:
        """Those of a field in the classes that its own extends, or that extend its own."""
        own, is_field = self._owners(node), bare(node).type == "member_expression"
        named = (each for each in self._uses_of(self.symbol(node), frozenset()) if is_field)
        return [
            each
            for each in named
            if any(
                self._extends(a, b) or self._extends(b, a) for a in own for b in self._owners(each)
            )
        ]

    def _extends(self, name: str, base: str) -> bool:
        name, base = re.escape(name), re.escape(base)
        forms = (
            f"class {name} extends {base}",
            rf"{name}\.prototype *= *(new |Object.create\(){base}",
        )
        return any(self.search(rf"\b({'|'.join(forms)})\b"))

    def _writes(self, node: Node) -> list[Node]:
        """The assignments, declarators, pairs and class fields that give it a value."""
        return [write for use in self.uses(node) if (write := write_of(use))]

    def definition(self, node: Node, depth: int = 2) -> Node:
        """What a name stands for, if it is given only one value. Otherwise the node itself."""
        node = bare(node)
        for _ in range(MOST_STEPS):
            values = [value_of(each) for each in self.writes(node)] if is_name(node) else []
            if is_name(node) and self.is_parameter(node):
                values += self.passed(node)[:2] or self._default(node)
            if len(values) > 1 and depth and node.type == "member_expression":
                # Of many fields with one name, such as `options.fps`, the object tells which it is.
                literal = self.definition(field(node, "object"), depth - 1)
                is_never_set = all(each.type == "pair" for each in self.writes(node))
                pairs = (each for each in self.writes(node) if each.parent == literal)
                values = list(map(value_of, pairs)) if is_never_set else []
            if len(values) != 1 or not values[0]:
                break
            node = bare(values[0])
        return node

    def _default(self, parameter: Node) -> list[Node]:
        function, index = self.position(parameter)
        declared = parameters(function)[index]
        default = declared.child_by_field_name("right") or declared.child_by_field_name("value")
        return [default] if default else []

    def is_parameter(self, node: Node) -> bool:
        symbol = self.symbol(node)
        return isinstance(symbol, Binding) and symbol.kind == "parameter"

    def is_local(self, node: Node, function: Node | None) -> bool:
        symbol = self.symbol(node)
        return isinstance(symbol, Binding) and function is not None and symbol.function == function

    def _constant(self, node: Node, steps: int = MOST_STEPS) -> float | None:
        """The value of arithmetic on numbers, and on names that never change."""
        node = self.definition(node)
        with suppress(ValueError, ZeroDivisionError):
            if node.type == "number":
                return float(text(node))
            if node.type not in ("unary_expression", "binary_expression"):
                return None
            values = [self.constant(each, steps - 1) for each in parts(node)] if steps else []
            match node.type, operator(node), values:
                case "unary_expression", "-", [float(value)]:
                    return -value
                case "binary_expression", sign, [float(left), float(right)] if sign in _OPERATORS:
                    return float(_OPERATORS[sign](left, right))
        return None

    def functions(self, node: Node) -> list[Node]:
        """The game's own functions that an expression may stand for."""
        node = bare(node)
        if node not in self._functions:
            self._functions[node] = []
            self._functions[node] = list(dict.fromkeys(self._find_functions(node)))
        return self._functions[node]

    def callees(self, call: Node) -> list[Node]:
        return self.functions(field(call, "function")) if call.type == "call_expression" else []

    def _calls(self, function: Node) -> list[Node]:
        if (name := name_of(function)) == "constructor" or name[:1].isupper():
            made = (
                _with_object(each).parent
                for each in self.mentions(owner_of(function) if name == "constructor" else name)
            )
            if calls := [each for each in made if each and each.type == "new_expression"]:
                return calls
        holder = function.parent
        own = function.child_by_field_name("name")
        if holder and holder.type == "variable_declarator":
            own = field(holder, "name")
        is_variable = (
            own is not None and own.type == "identifier" and function.type != "function_expression"
        )
        mentions = map(_with_object, self.mentions(name))
        named = list(self.uses(own) if own and is_variable else mentions)
        stores = (each.parent for each in named if each.parent and value_of(each.parent) == each)
        named += [use for each in stores for use in self.uses(parts(each)[0])]  # `state = play`
        around = (each.parent for each in named if each.parent)
        return list(dict.fromkeys(call for call in around if function in self.callees(call)))

    def passed(self, parameter: Node) -> list[Node]:
        """What the game's own calls give to a parameter: those that surely call it, if any do."""
        function, index = self.position(parameter)
        calls = self.calls(function)
        sure = [call for call in calls if len(self.callees(call)) == 1]
        return [given[index] for given in map(arguments, sure or calls) if index < len(given)]

    def position(self, parameter: Node) -> tuple[Node, int]:
        """The function whose parameter a name is, and which one."""
        symbol = self.symbol(parameter)
        assert isinstance(symbol, Binding)
        ends = [each.end_byte for each in parameters(symbol.scope)]
        return symbol.scope, sum(end < symbol.node.end_byte for end in ends)

    def _reach(self, node: Node) -> dict[Node, None]:
        """All the code that may run when this does, short of what it schedules for later."""
        found: dict[Node, None] = {}
        waiting, seen = [node], {node}
        while waiting:
            for each in _run_now(waiting.pop()):
                found[each] = None
                called = self.callees(each)
                if last_name_called(each) in ("forEach", "map", "filter"):
                    called = [one for given in arguments(each) for one in self.functions(given)]
                waiting += [function for function in called if function not in seen]
                seen.update(called)
        return found

    def _find_functions(self, node: Node) -> Iterator[Node]:
        if node.type in FUNCTIONS:
            yield node
        elif last_name_called(node) == "bind":
            yield from self.functions(parts(field(node, "function"))[0])
        elif last_name_called(node) == "useCallback" and arguments(node):
            yield from self.functions(arguments(node)[0])
        elif last_name(node) in ("call", "apply") and node.type == "member_expression":
            yield from self.functions(field(node, "object"))
        elif is_name(node):
            for use in self.uses(node):
                if use.parent and use.parent.child_by_field_name("name") == use:
                    yield from [use.parent] if use.parent.type in FUNCTIONS else []
                if (write := write_of(use)) and (value := value_of(write)):
                    yield from self.functions(value)

    def _find_owners(self, use: Node) -> set[str]:
        """The classes or objects that a field may belong to here. Empty if it cannot be told."""
        use = bare(use)
        if use.type != "member_expression":
            return {owner_of(use)} - {""}
        holder = bare(field(use, "object"))
        if holder.type == "this":
            return {owner_of(use)} - {""}
        if last_name(holder) == "prototype":
            return {last_name(parts(holder)[0])}
        items = self._list_of(holder)
        return self._classes(last_name(items or holder), items is not None)

    def _find_classes(self, name: str, is_list: bool) -> set[str]:
        """Goes by the `new` or the literal that is put into a variable, or pushed onto a list."""
        named = map(_with_object, self.mentions(name) if len(name) > 1 else ())
        if is_list:
            pushes = (
                each.parent for each in named if each.parent and last_name(each.parent) == "push"
            )
            values = [value for each in pushes if each.parent for value in arguments(each.parent)]
        else:
            values = [value for each in named if (w := write_of(each)) and (value := value_of(w))]
        made = {last_name(field(v, "constructor")) for v in values if v.type == "new_expression"}
        return made | {name_of(value) for value in values if value.type == "object"} - {""}

    def _list_of(self, item: Node) -> Node | None:
        if item.type == "subscript_expression":
            return field(item, "object")
        binding = self.scopes.binding(item) if item.type in NAMES else None
        if binding and binding.scope.type == "for_in_statement":
            return field(binding.scope, "right")
        call = call_given(binding.scope) if binding and binding.kind == "parameter" else None
        if call and last_name_called(call) == "forEach":
            return next(iter(parts(field(call, "function"))), None)
        return None


def program_of(node: Node) -> Node:
    return [node, *ancestors(node)][-1]


def is_name(node: Node) -> bool:
    return node.type in NAMES or node.type == "member_expression"


def last_name_called(node: Node) -> str:
    """`c` of the call `a.b.c()`. It is "" for anything but a call."""
    return last_name(field(node, "function")) if node.type == "call_expression" else ""


def call_given(argument: Node) -> Node | None:
    """The call that has this as an argument."""
    holder = argument.parent
    return holder.parent if holder and holder.type == "arguments" else None


def write_of(use: Node) -> Node | None:
    holder = use.parent
    if holder and holder.type in ASSIGNMENTS:
        return holder if target_of(holder) == use else None
    return holder if holder and value_of(holder) not in (None, use) else None


def value_of(write: Node) -> Node | None:
    """What a plain write stores. None for `x += 1` and the like."""
    name = _VALUE_FIELD.get(write.type)
    return write.child_by_field_name(name) if name else None


def owner_of(node: Node) -> str:
    """The name of the class, constructor or object in whose definition this stands."""
    for each in ancestors(node):
        name = name_of(each) if each.type in (*CLASSES, *FUNCTIONS, "object") else ""
        target = text(target_of(each)) if each.type == "assignment_expression" else ""
        if ".prototype" in target:
            return target.partition(".prototype")[0].rpartition(".")[2]
        if each.type in CLASSES or (each.type in FUNCTIONS and name[:1].isupper()):
            return name
        if each.type == "object" and name != "prototype" and _is_member(node, each):
            return name
    return ""


def _is_member(node: Node, literal: Node) -> bool:
    """A key of the literal, or code in one of its methods: not `this.x` as a plain value."""
    return node.type != "member_expression" or enclosing(node) != enclosing(literal)


def _with_object(name: Node) -> Node:
    """`a.b` for the `b` in it."""
    holder = name.parent
    is_field = holder and holder.type == "member_expression" and "property" in name.type
    return holder if holder and is_field else name


def _run_now(node: Node) -> Iterator[Node]:
    for each in walk(node, skip=FUNCTIONS):
        yield each
        call = call_given(each) if each.type in FUNCTIONS and each != node else None
        if call and not re.search(
            r"(?i)frame|timeout|interval|listener|^on", last_name_called(call)
        ):
            yield from _run_now(each)
