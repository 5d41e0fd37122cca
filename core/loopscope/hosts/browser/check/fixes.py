"""Rewrites a line of JavaScript so that it goes by time, and plays as it did at `fps`."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from loopscope.hosts.browser.check.statements import Statement, code_of, is_one_term

REACH = 60  # lines above a statement, in which to look for the frame's time
RARE = 0.25
STEP = re.compile(r"\.step\(\s*[^,()]+\)|\bEngine\.update\([^,()]+(,[^,()]+)?\)")
ODDS = re.compile(
    r"Math\.random\(\)\s*(?P<sign>[<>])=?\s*(?P<odds>[\w$.]+(\s*/\s*[\w$.]+)?)(?=\s*[)&|?])"
)
ROUNDING = re.compile(r"(?:Math\.(?:round|floor|trunc|ceil)|parseInt|~~)\((.*)\)|\((.*)\)\s*\|\s*0")
_LERP = re.compile(r"(?P<gap>\([^()]*-[^()]*\))\s*(?P<sign>[*/])\s*(?P<share>[\w$.]+)")
_CLASS = re.compile(r"\bclass\s+[\w$]+(?:\s+extends\s+([\w$.]+))?")
_DELTA = r"(dt|delta|deltaTime|deltaSeconds)"
_FUNCTION = re.compile(r"\bfunction\b|=>|^\s*(?!if|for|while|switch)[\w$]+\s*\([^()]*\)\s*\{?\s*$")


class Delta(NamedTuple):
    seconds: str = "dt"
    remark: str = " // dt: the seconds since the last frame"


def delta_near(lines: Sequence[str], number: int, engine: str) -> Delta:
    """What gives the frame's time in seconds at a line, going by the blocks around it."""
    indent = _indent(lines[number - 1])
    for line in map(code_of, reversed(lines[max(number - REACH, 0) : number])):
        if not line.strip() or _indent(line) > indent:
            continue
        is_around, indent = _indent(line) < indent, _indent(line)
        if "phaser" in engine and (found := re.search(r"update\b.*\(\s*\w+\s*,\s*(\w+)", line)):
            return Delta(f"{found[1]} / 1000", "")
        if found := re.search(r"([\w$.]*[tT]icker[\w.]*)\.add\(", line):
            return Delta(f"{found[1]}.deltaMS / 1000", "")
        is_header = is_around and _FUNCTION.search(line)
        declared = rf"\b{_DELTA}\b" if is_header else rf"\b(?:const|let|var) {_DELTA}\b"
        if found := re.search(declared, line):
            return _in_seconds(found[1], lines)
        if is_header and "=>" not in line:
            break
    return _phaser_delta(lines[:number]) if "phaser" in engine else Delta()


def _phaser_delta(above: Sequence[str]) -> Delta:
    """A scene has the game as `this.game`, and an object in a scene has not."""
    classes = _CLASS.findall("\n".join(map(code_of, above)))
    if not classes or classes[-1].endswith("Scene"):
        return Delta("this.game.loop.delta / 1000", "" if classes else " // if `this` is the scene")
    is_phasers = re.search(r"\b(GameObjects|Physics)\.|^(Sprite|Image|Container)$", classes[-1])
    remark = "" if is_phasers else " // if `this.scene` is its scene"
    return Delta("this.scene.game.loop.delta / 1000", remark)


def _in_seconds(name: str, lines: Sequence[str]) -> Delta:
    """The unit of a variable shows where it is worked out."""
    for line in map(code_of, lines):
        if found := re.search(rf"\b{name}\s*=(?!=)([^;]*)", line):
            if re.search(r"/\s*(1000|1e3)|\*\s*0?\.001|getDelta", found[1]):
                return Delta(name, "")
            if re.fullmatch(r"[\w$.() ]+-[\w$. ]+", found[1]):
                return Delta(f"{name} / 1000", "")
    return Delta(name, f" // if {name} is in seconds")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _replaced(line: str, statement: Statement, text: str, delta: Delta) -> str:
    if statement.value == "1" and re.match(r"\s*[<>=%]", line[statement.stop :]):
        text = f"({text})"  # `++count < 4`
    return line[: statement.start] + text + line[statement.stop :] + delta.remark


def _frames(fps: float, delta: Delta) -> str:
    return f"{fps:.0f} * {delta.seconds}"


def is_lerp(statement: Statement) -> bool:
    found = _LERP.fullmatch(statement.value)
    return found is not None and statement.target in found["gap"]


def by_time(line: str, statement: Statement, fps: float, delta: Delta) -> str:
    """For a statement that adds, damps or closes a gap by the same amount on each frame."""
    target, operator, value = statement.target, statement.operator, statement.value
    frames = _frames(fps, delta)
    if operator in ("*=", "/="):
        value = f"Math.pow({value}, {frames})"
    elif is_lerp(statement) and (found := _LERP.fullmatch(value)):
        share = found["share"] if found["sign"] == "*" else f"1 / {found['share']}"
        value = f"{found['gap']} * (1 - Math.pow(1 - {share}, {frames}))"
    elif value == "1":
        value = frames
    else:
        value = f"{value} * {frames}" if is_one_term(value) else f"({value}) * {frames}"
    return _replaced(line, statement, f"{target} {operator} {value}", delta)


def unrounded(line: str, statement: Statement) -> str | None:
    if not (found := ROUNDING.fullmatch(statement.value)):
        return None
    text = f"{statement.target} {statement.operator} {found[1] or found[2]}"
    return _replaced(line, statement, text, Delta(remark=" // round it only where it is drawn"))


def by_mean_speed(line: str, move: Statement, gain: Statement) -> str:
    """For a move by a speed that changes within the frame: use its mean over the frame."""
    has_gained = gain.line <= move.line
    sign = "-" if has_gained == (gain.operator == "+=") else "+"
    half = f"{gain.value} / 2" if is_one_term(gain.value) else f"({gain.value}) / 2"
    value = move.value.replace(gain.target, f"({gain.target} {sign} {half})", 1)
    return _replaced(line, move, f"{move.target} {move.operator} {value}", Delta(remark=""))


def is_rare_chance(code: str) -> bool:
    """A condition with fixed, long odds. Even odds pick a side or a colour, and start nothing."""
    found = ODDS.search(code)
    if not found or not re.search(r"\bif\b", code):
        return False
    if not re.fullmatch(r"\d*\.\d+", found["odds"]):
        return found["odds"].isupper() or bool(re.fullmatch(r"1\s*/\s*\d\d+", found["odds"]))
    return (float(found["odds"]) if found["sign"] == "<" else 1 - float(found["odds"])) <= RARE


def odds_by_time(line: str, fps: float, delta: Delta) -> str | None:
    if not (found := ODDS.search(line)):
        return None
    odds = found["odds"] if found["sign"] == "<" else f"(1 - {found['odds']})"
    text = f"Math.random() < {odds} * {_frames(fps, delta)}"
    return line[: found.start()] + text + line[found.end() :] + delta.remark


def every_so_often(line: str, fps: float, delta: Delta) -> str | None:
    """For a condition such as `frames % 90 === 0`."""
    found = re.search(r"(\+\+)?[\w$.]+(\+\+)?\s*%\s*(?P<period>[\w$.]+)\s*===?\s*0\b", line)
    if not found:
        return None
    test = f"(due -= {delta.seconds}) <= 0 && (due += {found['period']} / {fps:.0f})"
    fixed = line[: found.start()] + test + line[found.end() :]
    return f"// Keep `let due = 0;` outside the loop.\n{fixed}{delta.remark}"


def steps_by_time(line: str, fps: float, delta: Delta) -> str:
    step = f"1 / {fps:.0f}"
    if re.search(rf"\b{re.escape(delta.seconds)}\b", line):  # that name is taken, by the fixed step
        delta = Delta("elapsed", " // elapsed: the seconds since the last frame")
    return (
        "// Keep `let behind = 0;` outside the loop.\n"
        f"behind += {delta.seconds};{delta.remark}\n"
        f"while (behind >= {step}) {{\n  behind -= {step};\n  {line}\n}}"
    )


def call_by_time(line: str, fps: float, delta: Delta) -> str | None:
    """For a call such as `mesh.rotateY(0.01)`."""
    found = re.search(r"\.(rotate|translate)[XYZ]?\((?P<amount>-?[\w$.]+)\)", line)
    if not found:
        return None
    at = found.end("amount")
    return f"{line[:at]} * {_frames(fps, delta)}{line[at:]}{delta.remark}"
