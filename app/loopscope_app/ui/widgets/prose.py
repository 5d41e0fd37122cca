"""A lesson's Markdown, with the names of quantities in the colours of their plots."""

import re
from html import unescape

from markdown_it import MarkdownIt
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from loopscope_app.ui import theme

_MARKDOWN = MarkdownIt("commonmark", {"html": False}).disable(["image", "link", "autolink"])
_MARKDOWN.enable("table")
_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(ms|s|px|Hz|fps)\b)")
_WORDS = {
    "raw": "raw",
    "used": "delta|used|smooth|frame time",
    "deferred": "defer|lost|lose",
    "buffer": "buffer|threshold",
    "updates": "update",
    "speed": "speed",
    "error": "animation error|judder",
}


def plain(markdown: str) -> str:
    """The words alone, on one line."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", _MARKDOWN.render(markdown))).split())


def _coloured(bold: re.Match[str]) -> str:
    name = next((n for n, words in _WORDS.items() if re.search(words, bold[1].lower())), "text")
    return f'<b style="color:{theme.now.colour(name).name()}">{bold[1]}</b>'


class Prose(QLabel):
    def __init__(self, markdown: str = "") -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setWordWrap(True)
        self.setMinimumWidth(1)
        self._html = _BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", _MARKDOWN.render(markdown))
        theme.changes().changed.connect(self._colour)
        self._colour()

    def _colour(self) -> None:
        edge = theme.now.colour("line").name()
        style = f"""p {{ margin: 5px 0 }} pre {{ margin: 0; white-space: pre-wrap }}
            table {{ border-collapse: collapse; margin: 5px 0 }}
            td, th {{ border: 1px solid {edge}; padding: 2px 7px }}"""
        html = re.sub(r"<strong>(.*?)</strong>", _coloured, self._html, flags=re.DOTALL)
        html = html.replace("\n</code></pre>", "</code></pre>")
        self.setText(f"<style>{style}</style>{html}")
