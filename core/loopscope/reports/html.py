"""What all of our pages share. Each is one file that needs no other, and runs no script."""

from collections.abc import Iterable
from html import escape

from loopscope.charts import colours

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1, h3, article p { margin: .2em 0 } small { opacity: .75 } figure { margin: .6rem 0 }
article, pre { background: #8881; padding: .6rem 1rem; margin: .6rem 0; border-radius: 6px }
article { border-left: 4px solid var(--grade, var(--used)) } pre { overflow: auto }
.warning { --grade: var(--buffer) } .error { --grade: var(--lost) }
svg { width: 100%; font-size: 11px } text { fill: currentColor; opacity: .8 }
line { stroke: #8884 } polyline { fill: none; stroke-linejoin: round }
"""


def document(title: str, style: str, body: Iterable[str]) -> bytes:
    """`body` is HTML, and `title` is plain text."""
    light, dark = (
        "".join(f"--{name}:{colour};" for name, colour in each.items())
        for each in (colours.ON_LIGHT, colours.ON_DARK)
    )
    head = f"""<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><title>{escape(title)} · Loopscope</title>
<style>:root{{{light}}} @media (prefers-color-scheme: dark){{:root{{{dark}}}}}
{_STYLE}{style}</style>"""
    return "\n".join([head, *body, "</html>\n"]).encode(errors="replace")
