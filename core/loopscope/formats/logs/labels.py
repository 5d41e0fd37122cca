"""What the name of a column, or the label before a number, says about its values."""

import re
from enum import Enum, auto
from typing import NamedTuple

from loopscope.formats.sheets.numbers import unit_named


class Role(Enum):
    DELTA = auto()
    TIMESTAMP = auto()
    TIME = auto()  # a duration or a clock: only its values can tell
    RATE = auto()
    FRAME = auto()  # a frame's number if it rises, and else perhaps its length
    PART = auto()  # a time that is not the whole frame, such as that of drawing
    AVERAGE = auto()  # or any other figure about several frames
    UNKNOWN = auto()
    UNNAMED = auto()


class Meaning(NamedTuple):
    role: Role
    unit: str = ""


ALARM = re.compile(
    r"long|slow|spikes?|hitch(es)?|jank|lag|stutters?|stall|freeze|late|missed|skipped|dropped"
    r"|exceeded|violation|davey|detected|big|large|high|too|very"
)
"""Words that mark a line as being about a bad frame."""
LEVEL = re.compile(
    r"trace|verbose|debug|info|log(temp)?|warn(ing)?|error|root|console|print|stdout"
)
"""Words that a logger adds."""

_FILLER = re.compile("in|is|was|of|the|a|this|current|value|get|as")
_DELTA = re.compile(
    r"(dt(ime)?|δt?|deltas?|delta(t|times?)|time(delta|diff)|elapsedgametime|sincelast(frame|tick|update)?"
    r"|betweenframes|frame(times?|duration|interval|length|gap|took|period))(raw|real)?$"
)
_RATE = re.compile(r"fps|framerate|framesper")
_TIMESTAMP = re.compile(r"(frame|raf|unix|epoch)?(timestamps?|ts|now)|framestart(time)?")
_TIME = re.compile(
    r"t|ft|(wall|real|game|total|up|date)?times?|elapsed(time)?|interval|duration|ticks?|(game|wall)?clock"
    r"|(time)?step|gap|diff|took|period|date|(real)?timesincestart(up)?|nanotime|currenttime"
)
_FRAME = re.compile(r"frames?(no|nr|num(ber)?|count(er)?|index|id)?|(render|draw|loop)count(er)?")
_AVERAGE = re.compile(
    r"avg|average[ds]?|mean|median|min|max|minimum|maximum|worst|best|p\d\d|smooth(ed)?|mspf|per"
)
_PART = re.compile(
    r"cpu|gpu|render(ing|ed)?|draw(ing)?|work|physics|fixed|sleep|slept|wait(ed)?|idle|swap|present"
    r"|busy|logic|flip|cap|limit|wanted|desired|target|budget|expected|mouse|scroll|load(ed|ing)?|gc|handler"
)


def words_of(label: str) -> list[str]:
    return re.findall(r"[^\W_]+|\ufffds", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).lower())


def meaning(label: str) -> Meaning:
    words = [word for word in words_of(label[-200:]) if not _FILLER.fullmatch(word)]
    if words and not unit_named(words[-1]) and _DELTA.search(words[-1].removesuffix("ms")):
        words[-1:] = re.split("(ms)$", words[-1])[:2]  # as in FRAMETIMEMS
    if _RATE.search("".join(words)):
        averaged = any(_AVERAGE.fullmatch(word) for word in words if word != "per")
        fixed = any(map(_PART.fullmatch, words))
        return Meaning(Role.AVERAGE if averaged else Role.PART if fixed else Role.RATE, "fps")
    unit = next(filter(None, map(unit_named, words)), "")
    role = _role([word for word in words if not unit_named(word)], unit)
    if role is Role.UNKNOWN and (member := label[-200:].rpartition(".")[2]) != label[-200:]:
        role = meaning(member).role if member.isalpha() else role  # as in Time.time
    return Meaning(role, unit)


def _role(words: list[str], unit: str) -> Role:
    name = "".join(words)
    if _FRAME.fullmatch(name):
        return Role.DELTA if unit else Role.FRAME
    if any(map(_AVERAGE.fullmatch, words)):
        return Role.AVERAGE
    if any(map(_PART.fullmatch, words)):
        return Role.PART
    if any(_DELTA.match("".join(words[start:])) for start in range(len(words))):
        return Role.DELTA
    if "update" in words:
        return Role.PART
    if _TIMESTAMP.fullmatch(name):
        return Role.TIMESTAMP
    if _TIME.fullmatch(name) or (unit and not name):
        return Role.RATE if unit == "fps" else Role.TIME
    return Role.UNKNOWN if name else Role.UNNAMED
