"""Reads roundings and odds out of Python expressions."""

import ast

from loopscope.check.python.source import called

ROUNDINGS = {"int", "round", "floor", "ceil", "trunc"}


def unrounded(node: ast.expr) -> ast.expr:
    return node.args[0] if isinstance(node, ast.Call) and called(node) in ROUNDINGS else node


def chance_of(test: ast.Compare | ast.UnaryOp) -> str | None:
    """The odds of `randint(1, 50) == 1`, `not randrange(50)` and their like."""
    draw = unrounded(test.left if isinstance(test, ast.Compare) else test.operand)
    if (
        isinstance(draw, ast.BinOp)
        and isinstance(draw.op, ast.Mult)
        and called(draw.left) == "random"
    ):
        low, count = "0", ast.unparse(draw.right)
    elif (
        isinstance(draw, ast.Call)
        and called(draw) in ("randint", "randrange")
        and len(draw.args) in (1, 2)
    ):
        low, high = ["0", *map(ast.unparse, draw.args)][-2:]
        extra = int(called(draw) == "randint")
        count = f"({high}) - ({low}) + {extra}"
        if low.isdigit():
            offset = extra - int(low)
            count = (
                str(int(high) + offset)
                if high.isdigit()
                else f"({high}) {offset:+}"
                if offset
                else high
            )
    else:
        return None
    if isinstance(test, ast.UnaryOp) or isinstance(test.ops[0], ast.Eq):
        return f"1 / ({count})"
    if isinstance(test.ops[0], ast.Lt | ast.LtE):
        extra = int(isinstance(test.ops[0], ast.LtE))
        return f"(({ast.unparse(test.comparators[0])}) - ({low}) + {extra}) / ({count})"
    return None
