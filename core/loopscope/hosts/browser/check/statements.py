"""Reads the assignments in JavaScript, a line at a time. That is how games move things."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_PATH = r"[\w$#]+(?:\.[\w$#]+|\[[^\]\[]*\])*"
_ASSIGNMENT = re.compile(
    rf"(?P<target>(?<![\w$#.]){_PATH})\s*(?:(?P<operator>[-+*/]?=)(?![=>])|(?P<step>\+\+|--))"
    rf"|(?P<first>\+\+|--)(?P<stepped>{_PATH})"
)
_NAME = re.compile(rf"(?<![\w$#.])(?!\d){_PATH}")
_STRING = re.compile(r""""[^"]*"|'[^']*'""")
_COMMENT = re.compile(r"(?<!:)//.*|/\*.*?\*/|^\s*/?\*.*")
_FOR = re.compile(r"\bfor\s*\([^;]*;[^;]*;[^)]*\)")
_TIME = re.compile(
    r"^(dt|dT|delta|now|time|timestamp|seconds)$|^dt[A-Z_]|Dt$|^delta_?(T|time|MS|Ms|Sec)"
    r"|[eE]lapsed|[tT]ime(Delta|Passed|Diff|Scale)|[fF]rame(Time|Delta)|^getDelta$|[sS]econdsPassed"
)
_NOT_VARIABLES = re.compile(r"^(Math\b|(this|new|true|false|null|undefined|typeof|function)$)")


class Statement(NamedTuple):
    file: str
    line: int
    target: str
    operator: str
    """`x++` and `x = x + 1` both read as `x += 1`."""
    value: str
    start: int
    stop: int
    """Where it is in its line, unindented."""


def code_of(line: str) -> str:
    """With its strings, comments and `for` headers blanked, so that columns stay as they are."""
    for pattern in (_STRING, _COMMENT, _FOR):
        line = pattern.sub(lambda found: " " * len(found[0]), line)
    return line


def statements_in(file: str, number: int, line: str) -> Iterator[Statement]:
    code = code_of(line.strip())
    for found in _ASSIGNMENT.finditer(code):
        if sign := found["step"] or found["first"]:
            target = found["target"] or found["stepped"]
            yield Statement(file, number, target, f"{sign[0]}=", "1", *found.span())
            continue
        target, operator = found["target"], found["operator"]
        stop = found.end() + len(expression_at(code[found.end() :]).rstrip())
        value = code[found.end() : stop].strip()
        if operator == "=" and (again := re.match(rf"{re.escape(target)}\s*([-+*])(?!\1)", value)):
            rest = value[again.end() :].strip()
            if again[1] == "+" or is_one_term(rest):
                operator, value = f"{again[1]}=", rest
        yield Statement(file, number, target, operator, value, found.start(), stop)


def expression_at(code: str) -> str:
    """The expression with which some code begins."""
    depth = 0
    for at, letter in enumerate(code):
        depth += (letter in "([{") - (letter in ")]}")
        if depth < 0 or (depth == 0 and letter in ";,"):
            return code[:at]
    return code


def is_one_term(expression: str) -> bool:
    """Whether it can be multiplied without brackets."""
    while (bare := re.sub(r"\([^()]*\)|\[[^][]*\]", "", expression)) != expression:
        expression = bare
    return not re.search(
        r"[\w\s]\s*[-+]\s*\w*|[?|&<>%]", expression.lstrip("-").replace("* -", "*")
    )


def names_in(expression: str) -> list[str]:
    return [name for name in _NAME.findall(expression) if not _NOT_VARIABLES.match(name)]


def without_waves(expression: str) -> str:
    """`Math.sin(now)` reads the time, but is no smaller for a shorter frame."""
    while found := re.search(r"Math\.(sin|cos)\(", expression):
        stop = found.end() + len(expression_at(expression[found.end() :])) + 1
        expression = f"{expression[: found.start()]}1{expression[stop:]}"
    return expression


def last_word(name: str) -> str:
    return re.sub(r"\[[^]]*\]", "", name).rpartition(".")[2]


def is_time(name: str) -> bool:
    return bool(_TIME.search(last_word(name)))
