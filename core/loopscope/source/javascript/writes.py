"""Finds the places where a script changes lasting state, and how it does."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from loopscope.source.javascript import vocabulary
from loopscope.source.javascript.scopes import NAMES, Scopes
from loopscope.source.javascript.syntax import (
    ASSIGNMENTS,
    FUNCTIONS,
    LOOPS,
    MEMBERS,
    ancestors,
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
    walk,
)
from loopscope.source.javascript.values import (
    Values,
    called,
    is_path,
    receiver,
    same_as,
    spelling,
    value_of,
)
from loopscope.source.model import Form

Kind = Literal[
    "assignment",
    "copy",
    "method",
    "setter",
    "hook",
    "style",
    "list",
    "odds",
    "step",
    "delta",
    "counter",
]
"""assignment  `x += v`, `a.x = v`
copy        `{...box, x: box.x + 2}`
method      `velocity.scale(0.98)`
setter      `sprite.setX(sprite.x + 2)`
hook        React's `setX(x + 2)`
style       a call that names a CSS variable
list        `trail.push(p)`
odds        `Math.random() < 0.02`
step        `world.step(1 / 60)`
delta       three.js's `clock.getDelta()`
counter     p5's `frameCount`
"""

COMPARISONS = frozenset({"<", ">", "<=", ">=", "==", "===", "!=", "!=="})
_NOT_STATE = vocabulary.CANVAS_STYLES | vocabulary.TEXT_FIELDS
_TEXTS = ("string", "template_string")


class Write(NamedTuple):
    kind: Kind
    node: Node
    form: Form
    target: Node
    """What is changed, or the object that is."""
    value: Node | None = None
    """What the change is made from."""
    terms: tuple[Node, ...] = ()
    """What else is read as it runs: a copy's source, a setter's numbers, the terms of odds."""
    is_uncertain: bool = False
    """Only a run can show whether it moves anything."""
    is_helper: bool = False
    """It only applies its arguments, as a vector's `add` does, so its caller answers for it."""


class Writes:
    def __init__(self, scopes: Scopes) -> None:
        self._scopes, self._values = scopes, Values(scopes)

    def at(self, node: Node) -> Iterator[Write]:
        """Those that one node makes itself."""
        if node.type in ASSIGNMENTS:
            found = self._assignment(node)
        elif node.type == "call_expression":
            found = self._call(node)
        elif node.type == "binary_expression":
            found = self._odds(node) if operator(node) in COMPARISONS else None
        elif node.type in ("pair", "shorthand_property_identifier"):
            found = self._copy(node)
        elif node.type in ("identifier", "member_expression"):
            found = self._counter(node) if last_name(node) == "frameCount" else None
        else:
            return
        if found and not node.has_error and _runs_in_play(node):
            yield found

    def _assignment(self, node: Node) -> Write | None:
        target, value = target_of(node), value_of(node)
        is_definition = value and bare(value).type in (*FUNCTIONS, "class")
        is_ticket = value and _is_ticket(bare(value))
        if is_definition or is_ticket or not self._lasts(target) or _counts_a_loop(node, target):
            return None
        is_target = same_as(target)
        if node.type == "assignment_expression" and value:
            form = self._values.form(value, is_target)
        else:
            form = self._values.compound_form(node, is_target)
        if form == "set" and last_name(target) in _NOT_STATE:
            return None
        if form != "set" and (_remakes(node, value) or self._was_just_set(node, target)):
            form = "set"
        # `node = node.next` and `left = !left` move nothing, and look like what does.
        is_uncertain = form == "update" and not (value and arguments(bare(value)))
        is_helper = self._only_applies_arguments(value, target)
        return Write("assignment", node, form, target, value, (), is_uncertain, is_helper)

    def _lasts(self, target: Node) -> bool:
        if target.type in MEMBERS:
            holder = field(target, "object")
            is_private = last_name(target).startswith("#")
            return holder.type != "super" and (not is_private or is_path(holder))
        if target.type != "identifier":
            return False
        binding = self._scopes.binding(target)
        if not binding or binding.function != enclosing(target):
            return True
        loop = _waiting_loop(target)
        return bool(loop and binding.node.start_byte < field(loop, "body").start_byte)

    def _was_just_set(self, node: Node, target: Node) -> bool:
        """`x = base; x += shake` starts afresh on each frame, so nothing adds up."""
        holders = {spelling(target)}
        if last_name(target) in vocabulary.COMPONENTS and target.type in MEMBERS:
            holders.add(spelling(field(target, "object")))
        for earlier in _unconditional_before(node):
            if earlier.type == "assignment_expression" and spelling(target_of(earlier)) in holders:
                return not self._values.reads(field(earlier, "right"), same_as(target_of(earlier)))
            subject = receiver(earlier) if called(earlier) in vocabulary.RESETTING_METHODS else None
            if subject and spelling(subject) in holders:
                return True
        return False

    def _only_applies_arguments(self, value: Node | None, target: Node) -> bool:
        reads = [each for each in walk(value) if each.type in NAMES] if value else []
        fields = {last_name(each) for each in walk(value) if each.type in MEMBERS} if value else ()
        bindings = [self._scopes.binding(each) for each in reads]
        return (
            bool(reads)
            and all(each and each.kind == "parameter" for each in bindings)
            and all(each == last_name(target) for each in fields)
            and not any(each.type == "number" for each in walk(value or target))
        )

    def _copy(self, node: Node) -> Write | None:
        key, value = (node, node) if node.type != "pair" else map(bare, parts(node)[:2])
        if key.type not in ("property_identifier", "shorthand_property_identifier"):
            return None

        def is_source(each: Node) -> bool:
            if each.type == "member_expression":
                return last_name(each) == text(key) and is_path(each)
            return self._unpacked_field(each) == text(key)

        form = self._values.form(value, is_source)
        if form == "set" or not (form in ("add", "scale") or arguments(value)):
            return None
        sources = list(filter(is_source, self._values.expanded(value)))
        spread = [each for each in parts(node.parent) if each.type == "spread_element"]
        copied = {f"{spelling(parts(each)[0])}.{text(key)}" for each in spread}
        source = next((each for each in sources if spelling(each) in copied), sources[0])
        is_certain = spelling(source) in copied and form != "update"
        is_helper = self._only_applies_arguments(value, key) and not spread
        return Write("copy", node, form, key, value, (source,), not is_certain, is_helper)

    def _unpacked_field(self, name: Node) -> str:
        """`x` for a variable that comes from `const { x } = box`."""
        binding = self._scopes.binding(name) if name.type == "identifier" else None
        if binding and binding.node.type == "shorthand_property_identifier_pattern":
            return binding.name
        pair = binding.node.parent if binding else None
        return text(field(pair, "key")) if pair and pair.type == "pair_pattern" else ""

    def _call(self, call: Node) -> Write | None:
        name, given, subject = called(call), arguments(call), receiver(call)
        if "?." in text(field(call, "function")) or (subject and subject.type == "super"):
            return None
        if name == "getDelta" and subject:
            return Write("delta", call, "call", subject, is_uncertain=True)
        if name == "chance":  # Kaplay's
            return self._odds(call)
        if not _is_for_its_effect(call):
            return None
        if variable := next((each for each in given if _is_css_variable(each)), None):
            return Write("style", call, "set", variable, field(call, "arguments"))
        if subject is None:
            return self._hook(call)
        if name in vocabulary.STEPPING_METHODS:
            return Write("step", call, "call", subject, field(call, "arguments"), (), True)
        if name in vocabulary.ADDING_METHODS:
            is_scratch = any(
                (value := value_of(write)) and value.type == "array"
                for write in self._values.local_writes(subject)
            )
            return None if is_scratch else Write("list", call, "count", subject)
        # Matter's `Body.rotate(body, angle)` and gl-matrix's `vec3.add(out, out, step)`.
        repeats = len(given) > 1 and is_path(given[0]) and spelling(given[0]) == spelling(given[1])
        if given and (last_name(subject) == "Body" or repeats):
            subject = given[0]
        return (
            self._setter(call, subject) if name.startswith("set") else self._method(call, subject)
        )

    def _method(self, call: Node, subject: Node) -> Write | None:
        name, moving = called(call), vocabulary.MOVING_METHODS | vocabulary.VECTOR_METHODS
        while called(subject) in moving and (inner := receiver(subject)):
            subject = inner  # `velocity.add(push).scale(drag)`
        if name not in moving or not is_path(subject) or self._was_just_set(call, subject):
            return None
        is_vector = subject.type in MEMBERS and last_name(subject) in vocabulary.VECTOR_FIELDS
        is_certain = name in vocabulary.MOVING_METHODS or is_vector
        return Write("method", call, "call", subject, field(call, "arguments"), (), not is_certain)

    def _setter(self, call: Node, subject: Node) -> Write | None:
        """One that is handed its own object's value."""
        setter, given = called(call).lower(), field(call, "arguments")
        start = f"{spelling(subject)}."

        def is_own_value(node: Node) -> bool:
            name = (called(node).removeprefix("get") or last_name(node)).lower()
            is_set = name in vocabulary.COMPONENTS or name in setter[len("set") :]
            is_read = node.type in ("member_expression", "call_expression") and is_path(node)
            return is_read and bool(name) and is_set and spelling(node).startswith(start)

        values = [
            value
            for each in arguments(call)
            for value in (_literal_values(each) if each.type == "object" else [each])
        ]
        forms = [(self._values.form(value, is_own_value), value) for value in values]
        changed = [(form, value) for form, value in forms if form in ("add", "scale")]
        if not changed or not is_path(subject):
            return None
        terms = [next(filter(is_own_value, self._values.expanded(value))) for _, value in changed]
        return Write("setter", call, changed[0][0], subject, given, tuple(terms))

    def _hook(self, call: Node) -> Write | None:
        callee, given = field(call, "function"), arguments(call)
        binding = self._scopes.binding(callee) if callee.type == "identifier" else None
        pair = binding.node.parent if binding else None
        if not binding or not pair or pair.type != "array_pattern" or len(given) != 1:
            return None
        made = pair.parent.child_by_field_name("value") if pair.parent else None
        state, value = parts(pair)[0], given[0]
        if not made or called(made) != "useState" or state.type != "identifier":
            return None
        target = state
        if value.type == "arrow_function" and parameters(value):
            target, value = parameters(value)[0], field(value, "body")
        form = self._values.form(value, same_as(target))
        return Write("hook", call, form, state, value, is_uncertain=form == "update")

    def _odds(self, test: Node) -> Write | None:
        nodes = list(self._values.expanded(test, single=True))
        is_random = any(vocabulary.RANDOM_CALL.fullmatch(called(each)) for each in nodes)
        # A function of the game's own may draw the number, which only a run shows.
        may_be = any(called(each) not in ("", *vocabulary.PURE_CALLS) for each in walk(test))
        if not (is_random or may_be) or _repeats_a_loop(test):
            return None
        terms = {spelling(each): each for each in walk(test, FUNCTIONS) if _is_term(each)}
        return Write("odds", test, "odds", test, test, tuple(terms.values()), not is_random)

    def _counter(self, node: Node) -> Write | None:
        parent = node.parent
        is_own = node.type == "identifier" and self._scopes.binding(node)
        is_read = parent and parent.type in ("binary_expression", "arguments")
        if is_own or not is_read:
            return None
        return Write("counter", node, "add", node, is_uncertain=True)


def _runs_in_play(node: Node) -> bool:
    """Not only as a script loads, or as an object is made."""
    function = enclosing(node)
    return name_of(function) != "constructor" if function else bool(_waiting_loop(node))


def _waiting_loop(node: Node) -> Node | None:
    """A loop around a node that awaits or yields, and so may last for many frames."""
    for outer in ancestors(node):
        if outer.type in FUNCTIONS:
            return None
        if outer.type in LOOPS and any(
            each.type in ("await_expression", "yield_expression") for each in walk(outer, FUNCTIONS)
        ):
            return outer
    return None


def _is_ticket(value: Node) -> bool:
    """Polyfills have many names, such as `requestAnimFrame`."""
    return called(value) in vocabulary.TIMERS or "requestanim" in called(value).lower()


def _repeats_a_loop(test: Node) -> bool:
    """A random number of passes, or a search for a free place, is no chance of an event."""
    outer = next(each for each in ancestors(test) if not each.type.endswith("_expression"))
    return outer.type in LOOPS


def _counts_a_loop(node: Node, target: Node) -> bool:
    """The `i` of `for (i = 0; i < n; i++)`, when it is declared further out or not at all."""
    loop = next(each for each in ancestors(node) if each.type != "sequence_expression")
    loop = loop.parent if loop.type == "expression_statement" and loop.parent else loop
    if loop.type != "for_statement" or node.start_byte >= field(loop, "body").start_byte:
        return False
    start = loop.child_by_field_name("initializer")
    return any(
        each.type == "assignment_expression" and spelling(target_of(each)) == spelling(target)
        for each in (walk(start) if start else ())
    )


def _remakes(node: Node, value: Node | None) -> bool:
    """`a = a.filter(…)`, `a = a || b` and `a += "<p>"` read their target, and step no number."""
    value = bare(value) if value else node
    if operator(node) == "+=":
        return value.type in _TEXTS or any(each.type in _TEXTS for each in parts(value)[:2])
    return called(value) in vocabulary.LIST_METHODS or operator(value) in ("||", "??")


def _unconditional_before(node: Node) -> Iterator[Node]:
    """The expressions that have surely run earlier in the same call, the nearest first."""
    for outer in (node, *ancestors(node)):
        if outer.type in FUNCTIONS or (outer.type in LOOPS and _waiting_loop(node)):
            return
        if outer.parent and outer.parent.type in ("statement_block", "sequence_expression"):
            earlier = outer
            while sibling := earlier.prev_named_sibling:
                earlier = sibling
                yield from parts(earlier) if earlier.type == "expression_statement" else [earlier]


def _is_for_its_effect(call: Node) -> bool:
    """Whether a call's result is unused. An arrow function's may be, so it counts."""
    inner = call
    for outer in ancestors(call):
        is_last = parts(outer)[-1] == inner
        if outer.type in ("expression_statement", "arrow_function"):
            return True
        if outer.type == "sequence_expression" and not is_last:
            return True
        is_branch = outer.type == "ternary_expression" and field(outer, "condition") != inner
        is_guarded = is_last and operator(outer) in ("&&", "||")
        if not (is_branch or is_guarded or outer.type.startswith(("sequence", "parenthesized"))):
            return False
        inner = outer
    return False


def _is_css_variable(node: Node) -> bool:
    return node.type == "string" and text(node)[1:3] == "--" and text(node)[3:4].isalpha()


def _literal_values(literal: Node) -> list[Node]:
    return [field(each, "value") for each in parts(literal) if each.type == "pair"]


def _is_term(node: Node) -> bool:
    """A whole variable or field that is read, and not called."""
    parent = node.parent
    is_part = parent and (parent.type in MEMBERS or parent.child_by_field_name("function") == node)
    return (node.type in MEMBERS or node.type == "identifier") and not is_part and is_path(node)
