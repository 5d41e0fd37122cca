"""One line that wrote a faulty variable: is it the cause, and if so, what should it say?"""

import ast

from loopscope.check import names
from loopscope.check.python.expressions import ROUNDINGS
from loopscope.check.python.fixes import Fixer
from loopscope.check.python.source import Source, called, mentions_time, reads, targets
from loopscope.check.runs import Advice, Fault, Kind, Write

MOST_HOPS = 3  # through local names, from the line that writes to the line that works it out
BOUNDS = ("", "min", "max", "clamp")  # calls that only keep a value in its range
COPIES = ("Vec2d", "Vec2", "Vector2", "Vector3", "tuple", "list", "copy")
MOVES = ("move", "move_ip")
RARE_WRITES = 2  # a line that ran no more often than this answers a timer, and is none itself


class Line:
    def __init__(
        self, source: Source, statement: ast.stmt, write: Write, fault: Fault, engine: str
    ) -> None:
        self._source, self._write, self._fault = source, write, fault
        self._statement = statement
        chain = _with_definitions(source, statement, write.delta_name)
        self._update = _own_update(chain)
        self._place = source.place(self._update) if self._update else write.place
        delta_name = write.delta_name
        self._fixer = Fixer(source, self._update or statement, delta_name, fault.fps, engine)
        values = [each.value for each in chain if hasattr(each, "value") and each.value]
        own = fault.variable.rpartition(".")[2]
        self._is_timed = any(mentions_time(value, delta_name, own) for value in values)
        rounds = any(called(node) in ROUNDINGS for value in values for node in ast.walk(value))
        self._drops_fractions = write.drops_fractions or rounds
        self._is_rare = fault.kind == "frame-timer" and write.count <= RARE_WRITES

    def advice(self) -> Advice:
        fault, fixer = self._fault, self._fixer
        if fault.kind == "frame-odds":
            return Advice(self._place)
        if fault.kind in ("truncation", "rate-dependent") and (reset := self._timer_reset()):
            return reset
        if self._update is None:
            # Such as `step = speed * dt`, which is meant to differ.
            is_working = fault.kind == "rate-dependent" and not names.is_position(fault.variable)
            return Advice(self._place, role="bookkeeping" if is_working else "consequence")
        if fault.kind == "integration":
            return self._cause(fixer.mean_speed())
        is_truncated = fault.kind == "truncation" or (fault.whole and self._is_timed)
        if is_truncated and self._drops_fractions:
            return self._cause(fixer.carried(), "truncation")
        if fault.kind == "truncation" or self._is_rare:
            return self._consequence()
        if isinstance(self._update, ast.For):
            return self._cause(None)
        if isinstance(self._update, ast.Expr):
            return self._library_call(called(self._update.value))
        return self._arithmetic()

    def _arithmetic(self) -> Advice:
        kind, fixer = self._fault.kind, self._fixer
        if self._is_timed and kind == "rate-dependent":
            return self._timed_twice() or self._consequence()
        if self._is_timed:
            is_constant = kind in ("per-frame", "damping") and not self._write.delta_name
            return self._cause(fixer.real_delta()) if is_constant else self._consequence()
        if damped := fixer.damped():
            return self._cause(damped, "damping")
        if kind == "rate-dependent":
            return self._consequence()
        if kind == "frame-timer":
            return self._cause(fixer.counted())
        return self._cause(fixer.scaled(self._write.drops_fractions), "per-frame")

    def _timed_twice(self) -> Advice | None:
        """Finds a `vy = -jump * dt` behind a `y += vy * dt`."""
        source, delta_name = self._source, self._write.delta_name
        amount = getattr(self._update, "value", ast.Pass())
        for node in ast.walk(source.tree):
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.BinOp):
                [speed, *_] = targets(node)
                is_speed = reads(amount, speed) and not reads(node.value, speed)
                is_delta = mentions_time(node.targets[0], delta_name)
                if is_speed and not is_delta and mentions_time(node.value, delta_name):
                    fixer = Fixer(source, node, delta_name, self._fault.fps, "")
                    return Advice(source.place(node), fixer.untimed(), "cause")
        return None

    def _timer_reset(self) -> Advice | None:
        """Finds the `timer = 0` in an `if timer >= period:` that the line is under."""
        source, delta_name = self._source, self._write.delta_name
        timers = {
            ast.unparse(node.target)
            for node in ast.walk(source.tree)
            if isinstance(node, ast.AugAssign) and mentions_time(node.value, delta_name)
        }
        for guard in source.ancestors(self._statement):
            match guard:
                case ast.If(ast.Compare(timer, [ast.Gt() | ast.GtE()], [period]), body):
                    name = ast.unparse(timer)
                    for each in body if name in timers else ():
                        if ast.unparse(each) in (f"{name} = 0", f"{name} = 0.0"):
                            fixer = Fixer(source, each, delta_name, self._fault.fps, "")
                            code = fixer.keeping_rest(timer, period)
                            return Advice(source.place(each), code, "cause", "rate-dependent")
        return None

    def _library_call(self, name: str) -> Advice:
        kind = self._fault.kind
        if kind == "rate-dependent":
            is_physics = self._fault.variable == "physics"
            return self._cause(None) if is_physics else self._consequence()
        if name.startswith(("set", "clamp")):
            return self._consequence()
        is_move = name in MOVES and not self._is_timed
        code = self._fixer.scaled(drops_fractions=True) if is_move else self._fixer.in_steps()
        return self._cause(code, "frame-timer" if kind == "frame-timer" else "per-frame")

    def _cause(self, code: str | None, kind: Kind | None = None) -> Advice:
        return Advice(self._place, code, "cause", kind)

    def _consequence(self) -> Advice:
        return Advice(self._place, role="consequence")


def _with_definitions(source: Source, statement: ast.stmt, delta_name: str) -> list[ast.stmt]:
    """A statement, and those that give the local names in it their values."""
    chain, goals = [statement], _goals(statement)
    for each in chain:
        for node in ast.walk(getattr(each, "value", None) or ast.Pass()):
            if (
                isinstance(node, ast.Name)
                and node not in goals
                and not mentions_time(node, delta_name)
            ):
                found = source.definition(node.id, each)
                if found and found not in chain and len(chain) <= MOST_HOPS:
                    chain.append(found)
    return chain


def _goals(statement: ast.stmt) -> set[ast.AST]:
    """What it eases towards, as in `(goal - x) * 0.1`. A timed goal does not time the easing."""
    found: set[ast.AST] = set()
    for node in ast.walk(statement):
        match node:
            case ast.BinOp(ast.BinOp(op=ast.Sub()) as gap, ast.Mult() | ast.Div()) | ast.BinOp(
                _, ast.Mult(), ast.BinOp(op=ast.Sub()) as gap
            ) if any(reads(gap, target) for target in targets(statement)):
                found.update(ast.walk(gap))
            case ast.Call(args=[*ends, _]) if "lerp" in called(node):
                found.update(each for end in ends for each in ast.walk(end))
    return found


def _own_update(chain: list[ast.stmt]) -> ast.stmt | None:
    """The statement that works out a variable's new value from its old one, if any does."""
    if isinstance(chain[0], ast.AugAssign | ast.For | ast.Expr):
        return chain[0]
    for each in chain:
        value = getattr(each, "value", None)
        if value and any(reads(value, target) for target in targets(chain[0])):
            parts = ast.walk(value)
            if any(
                isinstance(node, ast.BinOp) or called(node) not in BOUNDS + COPIES for node in parts
            ):
                return each
    return None
