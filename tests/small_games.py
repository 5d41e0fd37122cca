"""Small pygame games for the check's tests, and a way to paste its fixes into them."""

import re
import sys
import textwrap
from pathlib import Path

from loopscope.check.checking import check

TEMPLATE = """\
import random
import pygame
pygame.init()
screen = pygame.display.set_mode((64, 48))
clock = pygame.time.Clock()
{setup}
while True:
    dt = clock.tick({cap}) / 1000
    events = pygame.event.get()
    keys = pygame.key.get_pressed()
    pressed = any(e.type == pygame.KEYDOWN and e.key == pygame.K_SPACE for e in events)
{frame}
    pygame.display.flip()
"""


def write(folder, setup, frame, cap=""):
    path = Path(folder, "game.py")
    body = textwrap.indent(textwrap.dedent(frame).strip("\n"), "    ")
    path.write_text(TEMPLATE.format(setup=textwrap.dedent(setup).strip(), frame=body, cap=cap))
    return path


def checked(path, **options):
    options = {"seconds": 4, "hz": (30, 144), **options}
    return check([sys.executable, path.name], cwd=path.parent, **options)


def paste_fix(path, finding):
    """Do what a finding's code says, as a user would."""
    lines = path.read_text().splitlines()
    first = last = finding.line
    indent = re.match(" *", lines[first - 1])[0]
    code = [indent + line for line in finding.code.splitlines() if not line.startswith("#")]
    if span := re.search(r"In place of lines (\d+) to (\d+)", finding.code):
        first, last = map(int, span.groups())
    if step_end := re.search(r"after line (\d+): (.*)", finding.code):
        lines[int(step_end[1]) - 1] += f"\n{indent}    {step_end[2]}"
    lines[first - 1 : last] = code
    if once := re.search(r"Once, before the loop: (.*)", finding.code):
        lines.insert(lines.index("while True:"), once[1])
    if once := re.search(r"Once, in __init__: (.*)", finding.code):
        start = next(number for number, line in enumerate(lines) if "def __init__" in line)
        lines.insert(start + 1, f"        {once[1]}")
    path.write_text("\n".join(lines))
