"""Each command as a whole process. The first run has an empty cache of compiled code."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import Row, seconds, show

from user import COMMAND

LENGTHS = {"10 s": 10, "10 min": 600, "100 min": 6000}


def timed(label, command, folder):
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache, "LOOPSCOPE_HOME": cache}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": True}

        def run():
            subprocess.run(command, cwd=folder, env=environment, **quiet)

        first, warm = (seconds(run, repeats, warm_up=False) for repeats in (1, 3))
    return Row(label, show(warm), figure=f"first run {show(first)}")


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield timed(
            "For scale: Python importing NumPy", [sys.executable, "-c", "import numpy"], folder
        )
        for arguments in ("--help", "report 144hz", "tune", "lesson 8 --screenshot a.png"):
            yield timed(f"`{arguments}`", [*COMMAND, *arguments.split()], folder)
        for length, count in LENGTHS.items():
            for label, arguments in {
                "simulate": f"simulate -o a.tape --device slow-laptop --seconds {count} --force",
                "report": "report a.tape",
                "report --html": "report a.tape --html a.html --force",
                "replay --policy": "replay a.tape --policy godot",
                "tune": "tune a.tape",
                "open --screenshot": "open a.tape --screenshot a.png",
            }.items():
                yield timed(f"`{label}`, {length}", [*COMMAND, *arguments.split()], folder)
