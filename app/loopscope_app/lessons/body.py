"""The Markdown of a lesson file: its sections, options, code and tables."""

import re
from itertools import pairwise
from typing import NamedTuple

from markdown_it import MarkdownIt

from loopscope import FileError
from loopscope_app.lessons.lesson import QUOTE
from loopscope_app.lessons.listing import ALIASES, CodeBlock
from loopscope_app.lessons.question import Guess, LessonQuestion, Option

SECTIONS = ("predict", "run", "write", "change", "code", "hint", "why")
REPEATABLE = ("run", "hint")
_OPTION = re.compile(r"^[-*+] +\[([ xX]|-?\d+\.?\d*)\] +(.+)\n?((?: +\S.*\n?)*)", re.MULTILINE)
_TABLE_RULE = re.compile(r"^ *\|?( *:?-+:? *\|)+( *:?-+:? *)?$")


class Section(NamedTuple):
    name: str
    text: str
    line: int
    """Of its heading."""


def read_sections(body: str) -> tuple[str, list[Section]]:
    """The title, and what is under each heading. What is under the title has no name."""
    tokens, lines = MarkdownIt().parse(body), body.split("\n")
    headings = [
        (token.tag, words.content, token.map)
        for token, words in pairwise(tokens)
        if token.type == "heading_open" and token.tag in ("h1", "h2") and token.map
    ]
    if not headings or headings[0][0] != "h1":
        raise FileError(f"line {len(lines) - body.lstrip().count(chr(10))}: begin with a # title")
    for token in tokens:
        if token.type == "paragraph_open" and token.map:
            _check_table(lines, *token.map)
    ends = [place[0] for _, _, place in headings[1:]] + [len(lines)]
    sections: list[Section] = []
    for (_, words, (first, after)), end in zip(headings, ends, strict=True):
        name = words.lower() if sections else ""
        again = name not in REPEATABLE and any(section.name == name for section in sections)
        if sections and (name not in SECTIONS or again):
            allowed = ", ".join(map(str.title, SECTIONS))
            raise FileError(
                f"line {first + 1}: the sections are {allowed}; only Run and Hint may be repeated"
            )
        sections.append(Section(name, "\n".join(lines[after:end]).rstrip(), after))
    return headings[0][1], sections


def _check_table(lines: list[str], start: int, stop: int) -> None:
    """Markdown would drop a row's extra cells without a word, or show the table as text."""
    rule = next((at for at in range(start + 1, stop) if _TABLE_RULE.match(lines[at])), None)
    if rule is None:
        return
    counts = [_cells(line) for line in lines[rule - 1 : stop]]
    for number, count in enumerate(counts, rule):
        if count != counts[0]:
            raise FileError(
                f"line {number}: the table's heading has {counts[0]} cells, and this row {count}"
            )


def _cells(row: str) -> int:
    row = QUOTE.sub("x", row).replace("\\|", "x").strip()
    return row.removeprefix("|").removesuffix("|").count("|") + 1


def read_question(section: Section, guess: Guess | None) -> LessonQuestion:
    """The lines indented under an option are the reply to it."""
    options = []
    for found in _OPTION.finditer(section.text):
        mark, text, more = found[1], found[2].strip(), " ".join(found[3].split())
        right, numbered = mark in "xX", mark not in " xX"
        if not right and numbered != bool(guess):
            line = section.line + 1 + section.text.count("\n", 0, found.start())
            wanted = "a number that people guess, as in - [1.5]" if guess else "a space or an x"
            raise FileError(f"line {line}: the brackets must hold {wanted}")
        options.append(
            Option(mark, right, f"{text} {more}") if guess else Option(text, right, more)
        )
    if not guess and (len(options) < 2 or sum(option.right for option in options) != 1):
        raise FileError(f"line {section.line}: list options as - [ ], and the right one as - [x]")
    return LessonQuestion(_OPTION.sub("", section.text).strip(), tuple(options), guess)


def read_code(section: Section) -> tuple[dict[int, CodeBlock], str]:
    """Each fenced block by its line, and the words around them."""
    blocks, lines = {}, section.text.split("\n")
    for token in MarkdownIt().parse(section.text):
        if token.type == "fence" and token.map:
            (first, end), (language, *rest) = token.map, token.info.split() or [""]
            language = ALIASES.get(language.lower(), language.lower())
            conditions = tuple(word for word in rest if "=" in word)
            blocks[section.line + 1 + first] = CodeBlock(language, conditions, token.content)
            lines[first:end] = [""] * (end - first)
    return blocks, "\n".join(lines).strip()
