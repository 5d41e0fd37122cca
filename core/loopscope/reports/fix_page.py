"""A check's page, with the diff that fixes it and the proof."""

from collections.abc import Iterator
from html import escape

from loopscope.fix.result import FixResult
from loopscope.reports.check_page import check_page, films
from loopscope.reports.fix_text import device_rows, sections

_LINE_COLOURS = {"+": "updates", "-": "lost", "@": "used"}


def fix_page(result: FixResult) -> bytes:
    return check_page(result.check_before, [*_fix(result)])


def _fix(result: FixResult) -> Iterator[str]:
    yield f"<h2>{result.headline}</h2><p>{escape(result.summary)}</p>"
    if result.change:
        yield f"<pre>{''.join(map(_diff_line, result.patch.splitlines()))}</pre>"
        yield '<table cellpadding="4"><tr align="left"><th>Device<th>Before<th>After'
        for row in device_rows(result):
            yield "<tr>" + "".join(f"<td>{escape(cell)}" for cell in row)
        yield "</table>"
    for heading, lines in sections(result).items():
        yield f"<h3>{heading}</h3><ul>{''.join(f'<li>{escape(line)}' for line in lines)}</ul>"
    if result.films:
        yield from films(list(result.films), result.check_before.findings[0].at)


def _diff_line(line: str) -> str:
    colour = _LINE_COLOURS.get(line[:1])
    text = escape(line) + "\n"
    return f'<span style="color:var(--{colour})">{text}</span>' if colour else text
