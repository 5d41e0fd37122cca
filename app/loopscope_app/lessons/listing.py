"""The code beside a lesson, in the student's language and with their settings in it."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from loopscope import SettingError
from loopscope_app.sources.setup import Setup

LANGUAGES = {"python": "Python", "js": "JavaScript"}
ALIASES = {"py": "python", "javascript": "js"}
_CONDITION = re.compile(r"(\w+)(!?=)(\S+)")
_VALUE = re.compile(r"\$(\w+)")


class CodeBlock(NamedTuple):
    language: str
    conditions: tuple[str, ...]
    """Such as `policy=matter` or `max_fps!=off`. It is shown when all of them hold."""
    text: str

    def applies(self, setup: Setup) -> bool:
        return all(_holds(condition, setup) for condition in self.conditions)


@dataclass(frozen=True)
class Listing:
    blocks: tuple[CodeBlock, ...] = ()
    controls: tuple[str, ...] = ()
    """`$name` stands for the value of one of these."""

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(block.language for block in self.blocks))

    def text(self, setup: Setup, language: str) -> str:
        """In another language, if the lesson has no code in this one."""
        language = language if language in self.languages else next(iter(self.languages), "")

        def value(found: re.Match[str]) -> str:
            return _value(setup, found[1], language) if found[1] in self.controls else found[0]

        shown = (b.text for b in self.blocks if b.language == language and b.applies(setup))
        return _VALUE.sub(value, "".join(shown)).rstrip()


def _holds(condition: str, setup: Setup) -> bool:
    if not (parts := _CONDITION.fullmatch(condition)):
        raise SettingError(f"write a condition as name=value or name!=value, not {condition!r:.40}")
    name, sign, wanted = parts.groups()
    if name == "policy":
        loop, other = setup.loop, setup.changed({name: wanted}).loop
        same = bool(loop and other and loop.name == other.name)
    else:
        setting, value = setup.setting(name)
        same = value == setting.parse(wanted)
    return same == (sign == "=")


def _value(setup: Setup, name: str, language: str) -> str:
    value = setup.setting(name)[1]
    if value is None or isinstance(value, bool):
        return str(value) if language == "python" else str(value).lower().replace("none", "null")
    return f"{value:.5g}"
