"""A game's Python files taken together: who calls whom, and what its constants are worth.

Calls are matched to functions by name and number of arguments. That can match too many, which
makes a patch more careful than it need be, and the proof has the last word.
"""

import ast
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile

from loopscope.fix.patcher import Sources
from loopscope.source.model import Statement
from loopscope.source.python.edit import CannotEdit, Module
from loopscope.source.python.loops import last_name, own_nodes

Function = ast.FunctionDef | ast.AsyncFunctionDef
Variable = ast.Name | ast.Attribute

ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


class Project:
    def __init__(self, sources: Sources) -> None:
        self.modules: dict[str, Module] = {}
        for path, content in sources.items():
            with suppress(SyntaxError, ValueError):  # such as newer syntax than we can read
                self.modules[path] = Module(path, content)
        self._homes = {node: module for module in self.modules.values() for node in module.nodes}
        self.nodes = list(self._homes)
        self.functions: dict[str, list[Function]] = defaultdict(list)
        self.calls: dict[str, list[ast.Call]] = defaultdict(list)
        self.uses: dict[str, list[Variable]] = defaultdict(list)
        """Each place where a variable or a field of this name is read or written."""
        self.classes: dict[str, ast.ClassDef] = {}
        self._imported = {n.asname or n.name for n in self.nodes if isinstance(n, ast.alias)}
        for node in self.nodes:
            if isinstance(node, Function):
                self.functions[node.name].append(node)
            elif isinstance(node, ast.Call):
                self.calls[last_name(node)].append(node)
            elif isinstance(node, Variable):
                self.uses[last_name(node)].append(node)
            elif isinstance(node, ast.ClassDef):
                self.classes[node.name] = node

    def module(self, node: ast.AST) -> Module:
        return self._homes[node]

    def text(self, node: ast.expr | ast.stmt) -> str:
        return self.module(node).text(node)

    def parent(self, node: ast.AST) -> ast.AST:
        return self.module(node).parent(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        return self.module(node).ancestors(node)

    def function(self, node: ast.AST) -> Function | None:
        return self.module(node).function(node)

    def scope(self, node: ast.AST) -> Function | ast.Module:
        return self.function(node) or self.module(node).tree

    def owner(self, function: ast.AST | None) -> ast.ClassDef | None:
        """The class of a method that has a `self`."""
        if isinstance(function, Function) and [a.arg for a in function.args.args[:1]] == ["self"]:
            parent = self.parent(function)
            return parent if isinstance(parent, ast.ClassDef) else None
        return None

    def locate(self, statement: Statement) -> ast.expr | None:
        """The expression that a watched statement changes or, for odds, tests."""
        module = self.modules.get(statement.place.path)
        position = tuple(map(int, statement.id.split(":")[-2:]))
        nodes = (node for node in (module.nodes if module else ()) if isinstance(node, ast.expr))
        found = [node for node in nodes if (node.lineno, node.col_offset) == position]
        node = next((each for each in found if not isinstance(each, ast.BoolOp | ast.Tuple)), None)
        if statement.form != "odds" and isinstance(node, ast.Call):
            return getattr(node.func, "value", node)
        return node

    def parameters(self, function: Function) -> list[ast.arg]:
        return function.args.args[bool(self.owner(function)) :]

    def callees(self, call: ast.Call) -> list[Function]:
        """The game's own functions that a call may run."""
        name = last_name(call)
        if presents(call):
            return []
        if name in self.classes:
            return [
                each
                for each in self.functions["__init__"]
                if self.owner(each) is self.classes[name]
            ]
        found = [each for each in self.functions.get(name, ()) if self._fits(call, each)]
        if isinstance(call.func, ast.Name):
            found = [each for each in found if not self.owner(each)]
            return [each for each in found if self.module(each) is self.module(call)] or found
        holder = last_name(getattr(call.func, "value", call))
        if holder == "self":
            owner = self.owner(self.function(call))
            return [each for each in found if self.owner(each) is owner] or found
        if holder in self._imported:
            return found
        return [each for each in found if not isinstance(self.parent(each), ast.Module)]

    def callers(self, function: Function) -> list[ast.Call]:
        return [call for call in self.calls[function.name] if function in self.callees(call)]

    def _fits(self, call: ast.Call, function: Function) -> bool:
        most, given = len(self.parameters(function)), len(call.args) + len(call.keywords)
        is_open = function.args.vararg or function.args.kwarg or function.args.kwonlyargs
        is_unpacked = any(isinstance(each, ast.Starred) for each in call.args)
        return bool(is_open or is_unpacked) or most - len(function.args.defaults) <= given <= most

    def reach(self, statements: Iterable[ast.AST], avoid: Iterable[ast.AST] = ()) -> set[ast.AST]:
        """All that may run when these statements do, except what lies behind the avoided nodes."""
        waiting, avoided, found = list(statements), set(avoid), set()
        while waiting:
            node = waiting.pop()
            if node in found or node in avoided or isinstance(node, Function | ast.ClassDef):
                continue
            found.add(node)
            waiting += ast.iter_child_nodes(node)
            if isinstance(node, ast.Call):
                waiting += [each for callee in self.callees(node) for each in callee.body]
        return found

    def writes(self, variable: Variable) -> list[Variable]:
        """Each place that may set this variable, or a field of its name."""
        found = [use for use in self.uses[last_name(variable)] if isinstance(use.ctx, ast.Store)]
        scope = self.scope(variable)
        if isinstance(variable, ast.Attribute):
            return found
        names: list[Variable] = [use for use in found if isinstance(use, ast.Name)]
        is_global = any(
            isinstance(node, ast.Global) and variable.id in node.names for node in own_nodes(scope)
        )
        if isinstance(scope, Function) and not is_global:
            local = [use for use in names if self.scope(use) is scope]
            if local or variable.id in (each.arg for each in scope.args.args):
                return local
        return [use for use in names if self.module(use) is self.module(variable)] or names

    def definition(self, variable: ast.expr) -> ast.expr | None:
        """The value of a variable that is set in one place only."""
        writes = self.writes(variable) if isinstance(variable, Variable) else []
        statement = self.parent(writes[0]) if len(writes) == 1 else None
        return statement.value if isinstance(statement, ast.Assign | ast.AnnAssign) else None

    def value(self, node: ast.expr | None, depth: int = 8) -> float | None:
        """What an expression of constants is worth."""
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return node.value
        if isinstance(node, ast.BinOp) and type(node.op) in ARITHMETIC:
            left, right = self.value(node.left, depth), self.value(node.right, depth)
            return ARITHMETIC[type(node.op)](left, right) if left is not None and right else None
        return self.value(self.definition(node), depth - 1) if node and depth else None

    def constant(self, near: ast.AST, name: str, value: str, comment: str) -> str:
        """Define a constant for the code around a node, once in a file, and give its name."""
        module = self.module(near)
        for statement in module.tree.body:  # an earlier patch may have defined it
            if isinstance(statement, ast.Assign) and module.text(statement) == f"{name} = {value}":
                return name
        fresh = self.fresh_name(near, name)
        self.define(near, f"{fresh} = {value}  # {comment}")
        return fresh

    def fresh_name(self, near: ast.AST, wanted: str) -> str:
        """A name that hides nothing, even what `from settings import *` brings."""
        module = self.module(near)
        has_star = any(isinstance(node, ast.alias) and node.name == "*" for node in module.nodes)
        globals_ = (use for use in self.uses.get(wanted, ()) if not self.function(use))
        return module.fresh_name(f"{wanted}_2" if has_star and any(globals_) else wanted)

    def define(self, near: ast.AST, line: str) -> None:
        """Add a line at the top level of a file, ahead of the code around a node."""
        module = self.module(near)
        holder = [near, *module.ancestors(near)][-2]
        body = module.tree.body
        assert isinstance(holder, ast.stmt)
        earlier = body[: body.index(holder)]
        if isinstance(holder, Function | ast.ClassDef | ast.If):
            # With the imports and constants, unless it needs something that comes later.
            needed = {node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)}
            while earlier and not _is_preamble(earlier[-1], needed):
                earlier.pop()
            if earlier:
                module.define_after(earlier[-1], line)
                return
        module.insert_before(holder, [line])

    def lasting(self, near: ast.AST, name: str) -> str:
        """A new variable for the code around a node. It starts at 0 and lasts between frames."""
        name, function = self.fresh_name(near, name), self.function(near)
        loops = [each for each in self.ancestors(near) if isinstance(each, ast.While)]
        if loops:
            self.module(near).insert_before(loops[0], [f"{name} = 0.0"])
        elif owner := self.owner(function):
            return self.field(owner, name)
        elif function:
            self.define(function, f"{name} = 0.0")
            self.declare_global(function, name)
        return name

    def field(self, owner: ast.ClassDef, name: str) -> str:
        """Give each object of a class a new field, which starts at 0."""
        module, value = self.module(owner), "0.0"
        setup = next((each for each in owner.body if getattr(each, "name", "") == "__init__"), None)
        has_heirs = any(
            last_name(base) == owner.name for c in self.classes.values() for base in c.bases
        )
        if isinstance(setup, Function) and not has_heirs:
            # Ahead of any call that might already need it.
            plain = list(takewhile(lambda each: not self._calls_own(each), setup.body))
            fields = [each for each in plain if isinstance(each, ast.Assign)] or plain
            if fields:
                module.insert_after(fields[-1], [f"self.{name} = {value}"])
            else:
                module.insert_before(setup.body[0], [f"self.{name} = {value}"])
        else:
            first = next(each for each in owner.body if isinstance(each, Function))
            module.insert_before(first, [f"{name} = {value}", ""])
        return f"self.{name}"

    def _calls_own(self, statement: ast.stmt) -> bool:
        """Whether it calls a method of its own object."""
        calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
        return any(last_name(getattr(call.func, "value", call)) == "self" for call in calls)

    def declare_global(self, function: Function, name: str) -> None:
        first = function.body[bool(ast.get_docstring(function))]
        self.module(function).insert_before(first, [f"global {name}"])

    def take_edits(self) -> dict[str, bytes]:
        """The files that the edits so far would change. Editing then starts afresh."""
        try:
            if not any(module.edit_count for module in self.modules.values()):
                raise CannotEdit("nothing was changed")
            return {path: each.edited() for path, each in self.modules.items() if each.edit_count}
        finally:
            self.discard_edits()

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Take back the edits that are made within this, if one of them cannot be made."""
        counts = {module: module.edit_count for module in self.modules.values()}
        try:
            yield
        except CannotEdit:
            for module, count in counts.items():
                module.discard_edits(count)
            raise

    def discard_edits(self) -> None:
        for module in self.modules.values():
            module.discard_edits()


def presents(node: ast.AST) -> bool:
    """Whether it is the call that shows a pygame frame."""
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    holder, method = last_name(node.func.value), node.func.attr
    if holder == "display":
        return method in ("flip", "update")
    return method in ("flip", "present") and not node.args and holder != "self"


def factor(project: Project, node: ast.expr) -> str:
    """An expression's text, in brackets if it needs them to be multiplied."""
    is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div)
    return project.text(node) if is_product else operand(project, node)


def operand(project: Project, node: ast.expr) -> str:
    """An expression's text, in brackets unless it is one term."""
    is_one = isinstance(node, Variable | ast.Constant | ast.Call | ast.Subscript)
    return project.text(node) if is_one else f"({project.text(node)})"


def _is_preamble(statement: ast.stmt, needed: set[str]) -> bool:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    names = {last_name(each) for each in getattr(statement, "targets", ())}
    return bool(names & needed) or any(name.isupper() for name in names)
