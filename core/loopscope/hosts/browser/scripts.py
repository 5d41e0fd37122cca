"""Joins our JavaScript modules into one script that a page can be given, with no need for Node.

The modules keep to two forms, which the lint rules enforce: `import { a, b } from "./file.js";`
and `export` before `function`, `class` or `const`.
"""

import json
import re
from functools import cache
from pathlib import Path

import loopscope_resources

ROOT = loopscope_resources.ROOT / "browser"
NAME = "loopscope.js"  # what stacks and profiles call the script
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "(\.[^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function\*?|class|const) (\w+))", re.MULTILINE)
# A game may well have a `Map`, a `Node` or an `Animation` of its own.
_OWN_GLOBALS = "const { Map, Set, Node, Element, Event, Animation, Promise } = globalThis;\n"
_SNIPPET_HEAD = """\
// Loopscope's browser recorder. Paste all of this into the page's console, then run one of:
//
//   loopscope.record()                    any page: ten seconds of its frames and draws
//   loopscope.record({ runner, engine })  a Matter game: also its settings and updates
//   loopscope.record({ game })            the same for Phaser, and { ticker } for Pixi
//   loopscope.record({ seconds: 60 })     loopscope.stop() ends it sooner
//
// It downloads a tape for `loopscope open`, and sends nothing anywhere.
globalThis.loopscope?.stop?.();
"""


def script(entry: str, options: object = None) -> str:
    """A script that calls `start(options)` of a module, such as "recording/main.js"."""
    return (
        f"{_joined((ROOT / entry).resolve())}.start({json.dumps(options)});\n//# sourceURL={NAME}\n"
    )


def snippet() -> str:
    """The recorder that is pasted into a page's console."""
    return _SNIPPET_HEAD + script("recording/snippet.js")


@cache
def _joined(entry: Path) -> str:
    """An expression whose value is the module's exports."""
    names: dict[Path, str] = {}
    parts = []

    def add(path: Path) -> str:
        if path not in names:
            text = _IMPORT.sub(
                lambda found: f"const {found[1]} = {add((path.parent / found[2]).resolve())};\n",
                path.read_text("utf-8"),
            )
            exports = ", ".join(name for _, name in _EXPORT.findall(text))
            names[path] = name = f"module{len(names)}"
            body = _EXPORT.sub(r"\1", text)
            parts.append(f"const {name} = (() => {{\n{body}return {{ {exports} }};\n}})();\n")
        return names[path]

    last = add(entry)
    return f'(() => {{\n"use strict";\n{_OWN_GLOBALS}{"".join(parts)}return {last};\n}})()'
