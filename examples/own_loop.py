"""A loop that calls the probe itself. It sleeps a whole step after its work, so it runs slow.

loopscope record -o own.tape --seconds 5 -- python examples/own_loop.py
"""

import time

from loopscope import probe

STEP = 1000 / 60  # milliseconds

while True:
    probe.frame()
    with probe.update(STEP):
        time.sleep(0.004)  # the game's work
    time.sleep(STEP / 1000)
