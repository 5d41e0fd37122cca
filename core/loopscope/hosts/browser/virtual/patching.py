"""Carries a patch of the author's files over into a script that was compiled or bundled from them.

The result is what the dev server or the bundler would have made of the patched files, so that a
patch can be played without touching either. Each changed statement takes the place of its compiled
form, without its types and with the bundle's names for the variables.
"""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from tree_sitter import Node

from loopscope.errors import LoopscopeError
from loopscope.hosts.browser.source_map import Integers, SourceMap
from loopscope.hosts.browser.virtual.authors import Text
from loopscope.source.javascript.scopes import NAMES, Scopes
from loopscope.source.javascript.syntax import (
    FUNCTIONS,
    ancestors,
    enclosing,
    last_name,
    line_of,
    parse,
    parts,
    text,
    walk,
)

_LISTS = ("program", "statement_block", "class_body")
_TYPES = (
    "type_annotation",
    "type_arguments",
    "type_parameters",
    "accessibility_modifier",
    "override_modifier",
)
_CASTS = ("as_expression", "satisfies_expression", "non_null_expression")


class _Change(NamedTuple):
    old: Node | None
    new: Node | None
    holder: Node
    """The old list, such as a block, in which a statement is added; or else the old node."""
    position: int = 0
    """Of the old statement before which it is added."""


class _Piece(NamedTuple):
    code: bytes
    origin: int | None = None
    """Where it is in the author's new file."""


class _Replacement(NamedTuple):
    start: int
    end: int
    pieces: list[_Piece]
    source: int


def patched(
    script: bytes, source_map: SourceMap, sources: Mapping[int, tuple[bytes, bytes]]
) -> tuple[bytes, SourceMap]:
    """`sources` has the old and new text of some of the map's sources. The map that comes back
    leads into the new text. Raises LoopscopeError if the script is too unlike its sources."""
    (served,) = parse(script, "served.js")
    segments = source_map.segments.copy()
    offsets = Text(script).offset(segments[:, 0], segments[:, 1])
    replacements: list[_Replacement] = []
    for index, (old, new) in sources.items():
        rows = np.flatnonzero(segments[:, 2] == index)
        written = Text(old).offset(segments[rows, 3], segments[rows, 4])
        name = source_map.sources[index].partition("?")[0]
        for before, after in zip(parse(old, name), parse(new, name), strict=True):
            module = _Module(name, index, served, written, offsets[rows], before, after)
            replacements += map(module.carry, _changes_in_list(before, after))
        segments[rows, 3], segments[rows, 4] = _follow(
            old, new, segments[rows, 3], segments[rows, 4]
        )

    result, done, moved, added = bytearray(), 0, offsets.copy(), []
    for start, end, pieces, index in sorted(replacements, key=lambda each: each[:2]):
        result += script[done:start]
        for piece in pieces:
            added += [] if piece.origin is None else [(len(result), index, piece.origin)]
            result += piece.code
        moved[(offsets >= start) & (offsets < end)] = -1
        moved[offsets >= end] = offsets[offsets >= end] + len(result) - end
        done = end
    result += script[done:]
    text_after, new_rows = Text(bytes(result)), np.array(added, np.int64).reshape(-1, 3)
    kept = segments[moved >= 0]
    kept[:, 0], kept[:, 1] = text_after.positions(moved[moved >= 0])
    tables = [kept]
    for index, (_, new) in sources.items():
        at, _, origins = new_rows[new_rows[:, 1] == index].T
        columns = (*text_after.positions(at), index, *Text(new).positions(origins), -1)
        tables.append(np.column_stack(np.broadcast_arrays(*columns)))
    return bytes(result), source_map.with_segments(np.concatenate(tables))


class _Module:
    """One of the author's files, and the part of the served script that was made from it."""

    def __init__(
        self,
        name: str,
        index: int,
        served: Node,
        written: Integers,
        offsets: Integers,
        old: Node,
        new: Node,
    ) -> None:
        self._name, self._index, self._served = name, index, served
        self._written, self._offsets = written, offsets
        self._old_names = [each for each in walk(old) if each.type in NAMES]
        # A bundle has one scope for all its modules, so each needs its own name for a new constant.
        self._new_names = Scopes().declared(new).keys() - Scopes().declared(old).keys()

    def carry(self, change: _Change) -> _Replacement:
        old, new = change.old, change.new
        if old is None:
            assert new
            place = self._gap(change.holder, change.position)
            near = [*parts(change.holder), change.holder][change.position].start_byte
            return self._replacement(place, place, b"\n;%s\n", new, near)
        served = self._compiled(old)
        if new is None:
            return _Replacement(*served.byte_range, [_Piece(b";")], self._index)
        form = (
            b"(%s)"
            if old.type == "number"
            else b"%s\n"
            if old.type != "formal_parameters"
            else b"%s"
        )
        return self._replacement(*served.byte_range, form, new, old.start_byte)

    def _replacement(self, start: int, end: int, form: bytes, new: Node, near: int) -> _Replacement:
        before, after = form.split(b"%s")
        pieces = [_Piece(before), *self._pieces(new, near), _Piece(after)]
        return _Replacement(start, end, pieces, self._index)

    def _pieces(self, node: Node, near: int) -> Iterator[_Piece]:
        if node.type.startswith("jsx"):
            raise self._refusal(node)
        if node.type in _TYPES or (
            node.type == "?" and node.parent and node.parent.type == "optional_parameter"
        ):
            return
        code = node.text or b""
        if node.type in NAMES:
            name = self._served_name(text(node), near)
            is_short = node.type != "identifier" and name != text(node)
            yield _Piece((f"{text(node)}: {name}" if is_short else name).encode(), node.start_byte)
        elif not node.children:
            yield _Piece(code, node.start_byte)
        elif node.type in _CASTS:
            yield from self._pieces(node.children[0], near)
        else:
            done = 0
            for each in node.children:
                yield _Piece(code[done : each.start_byte - node.start_byte])
                yield from self._pieces(each, near)
                done = each.end_byte - node.start_byte

    def _served_name(self, name: str, near: int) -> str:
        """What the bundler made of the nearest use of a name, such as `x2` or `module_1.x`."""
        if name in self._new_names:
            return f"{name}${self._index}"
        uses = (each.start_byte for each in self._old_names if text(each) == name)
        for start in sorted(uses, key=lambda each: abs(each - near)):
            for token in self._tokens(start, start + 1):
                holder = token.parent or token
                if enclosing(token, {"import_statement", "export_clause"}):
                    continue
                if text(token) == name and token.type in NAMES:
                    return name
                members = (each for each in walk(holder) if each.type == "member_expression")
                member = next((each for each in members if last_name(each) == name), None)
                if member or token.type in NAMES:
                    return text(member or token)
        return name

    def _tokens(self, start: int, end: int) -> list[Node]:
        """What was made from this part of the old file, in that file's order."""
        rows = np.flatnonzero((self._written >= start) & (self._written < end))
        offsets = self._offsets[rows[np.argsort(self._written[rows], kind="stable")]].tolist()
        found = (self._served.descendant_for_byte_range(each, each + 1) for each in offsets)
        return [each for each in found if each and not each.children]

    def _compiled(self, old: Node) -> Node:
        if old.type == "formal_parameters" and old.parent:
            body = self._tokens(*old.parent.children[-1].byte_range)
            function = enclosing(body[0], FUNCTIONS) if body else None
            served = function.child_by_field_name("parameters") if function else None
        elif old.type == "number":
            served = next(
                (each for each in self._tokens(*old.byte_range) if each.type == "number"), None
            )
        else:
            served = self._statement(old)
            served = served if served and self._is_made_from(served, old) else None
        if served is None:
            raise self._refusal(old)
        return served

    def _is_made_from(self, served: Node, old: Node) -> bool:
        """A minifier joins statements, and one of them cannot then be replaced alone."""
        is_inside = (self._offsets > served.start_byte) & (self._offsets < served.end_byte - 1)
        origins = self._written[is_inside]
        return bool(np.all((origins >= old.start_byte) & (origins <= old.end_byte)))

    def _statement(self, old: Node) -> Node | None:
        tokens = self._tokens(*old.byte_range)
        around = (each for token in tokens[:1] for each in ancestors(token) if each.parent)
        wanted = (
            ("class_body",)
            if old.parent and old.parent.type == "class_body"
            else (*_LISTS[:2], "switch_case", "export_statement")
        )
        found = next((each for each in around if each.parent and each.parent.type in wanted), None)
        is_member = old.parent and old.parent.type == "class_body"
        return None if found and is_member and found.type != old.type else found

    def _gap(self, holder: Node, index: int) -> int:
        """Where to add a statement. Types leave nothing in the script, so it may be further on."""
        statements = parts(holder)
        for each in statements[index:] + statements[:index][::-1]:
            if served := self._statement(each):
                served = (
                    served.parent
                    if served.parent and served.parent.type == "export_statement"
                    else served
                )
                return served.start_byte if each in statements[index:] else served.end_byte
        raise self._refusal(holder)

    def _refusal(self, node: Node) -> LoopscopeError:
        return LoopscopeError(
            f"a change to {self._name}:{line_of(node)} cannot be tried in the script that was made "
            "from it. Run the game from its dev server, or from a build that is not minified."
        )


def _changes_in_list(old: Node, new: Node) -> Iterator[_Change]:
    before, after = parts(old), parts(new)
    for kind, start, end, new_start, new_end in _opcodes(
        list(map(_key, before)), list(map(_key, after))
    ):
        waiting = list(range(start, end))
        for each in after[new_start:new_end] if kind != "equal" else ():
            alike = next(
                (index for index in waiting if _heading(before[index]) == _heading(each)), None
            )
            if alike is None:
                yield _Change(None, each, old, waiting[0] if waiting else end)
                continue
            while (index := waiting.pop(0)) != alike:
                yield _Change(before[index], None, old)
            yield from _changes(before[alike], each) or [_Change(before[alike], each, old)]
        yield from (_Change(before[index], None, old) for index in waiting if kind != "equal")


def _changes(old: Node, new: Node) -> list[_Change] | None:
    """None if the statement around them must be replaced as a whole."""
    if _key(old) == _key(new):
        return []
    if old.type == "number" or old.type == new.type == "formal_parameters":
        return [_Change(old, new, old)]
    if old.type == new.type and old.type in _LISTS:
        return list(_changes_in_list(old, new))
    before, after = ([n for n in each.children if not n.is_extra] for each in (old, new))
    if old.type != new.type or not before or len(before) != len(after):
        return None
    inner = list(map(_changes, before, after))
    if None in inner:
        return [_Change(before[-1], after[-1], old)] if old.type == "export_statement" else None
    return [change for each in inner for change in each or ()]


def _key(node: Node) -> bytes:
    return b"".join((node.text or b"").split())


def _heading(node: Node) -> tuple[str, list[str]]:
    """Enough of a statement's start to know it again after an edit."""
    start = re.split(r"[(={]", text(node), maxsplit=1)[0]
    return node.type, re.findall(r"[\w$]+", start)


def _opcodes(old: list[bytes], new: list[bytes]) -> list[tuple[str, int, int, int, int]]:
    return list(SequenceMatcher(None, old, new, autojunk=False).get_opcodes())


def _follow(
    old: bytes, new: bytes, lines: Integers, columns: Integers
) -> tuple[Integers, Integers]:
    """Where places in the old text are in the new."""
    before, after = old.split(b"\n"), new.split(b"\n")
    moved = np.zeros(len(before), np.int64)
    for _, start, end, new_start, new_end in _opcodes(
        [n.strip() for n in before], [n.strip() for n in after]
    ):
        # Added lines, such as a comment, come above the line that is changed.
        moved[start:end] = np.clip(
            np.arange(new_end - (end - start), new_end), new_start, len(after) - 1
        )
    indents = [np.array([len(n) - len(n.lstrip()) for n in each]) for each in (before, after)]
    lines = np.minimum(lines, len(before) - 1)
    return moved[lines], np.maximum(columns - indents[0][lines] + indents[1][moved[lines]], 0)
