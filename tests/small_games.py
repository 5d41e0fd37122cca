"""Small pygame games for the check's tests."""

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
