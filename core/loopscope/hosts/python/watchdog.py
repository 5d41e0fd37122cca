"""Waits for a run to end, and tells a hang from a machine that is only busy."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from loopscope.hosts.processes import ProcessTree
from loopscope.probe.files import HUNG, PROGRESS

# Seconds that a game may spend with no frame, on a processor or asleep. Its wait for a processor
# does not count.
FRAME_PATIENCE, LOADING_PATIENCE = 10.0, 40.0
GRACE = 3.0  # more of them, for it to say where it is. C code that holds the interpreter cannot.
POLL_SECONDS, PULSE_SECONDS, SAMPLE_SECONDS = 0.004, 0.1, 0.5
ASLEEP_SHARE = 0.03  # of a processor; the probe's own thread takes less


def wait(tree: ProcessTree, folder: Path, pulse: Callable[[float], object]) -> str:
    """Returns what was wrong, if the game had to be given up on."""
    reached, spent, meter = -1.0, 0.0, _Meter(tree)
    while not _has_ended(tree, folder):
        with suppress(OSError, ValueError):  # it is not there yet, or half written
            if (now := float((folder / PROGRESS).read_text())) != reached:
                reached, spent, meter = now, 0.0, _Meter(tree)
        pulse(max(reached, 0.0))
        spent += meter.read()
        patience = LOADING_PATIENCE if reached < 0 else FRAME_PATIENCE
        problem = f"no frame came for {patience:g} s"
        if spent > patience + GRACE:
            return problem
        if spent > patience and not (folder / HUNG).exists():
            (folder / "next").write_text(problem)
            (folder / "next").replace(folder / HUNG)
    return ""


def _has_ended(tree: ProcessTree, folder: Path) -> bool:
    """Waits a moment for it. A launcher may have left its game running."""
    until = time.monotonic() + PULSE_SECONDS
    while tree.process.poll() is None and time.monotonic() < until:
        time.sleep(POLL_SECONDS)
    if any(folder.glob("*.frames")):
        return True if tree.process.poll() is not None else _has_lingered(folder)
    if tree.process.poll() is None:
        return False
    if not tree.alive:
        return True
    time.sleep(PULSE_SECONDS)
    return False


def _has_lingered(folder: Path) -> bool:
    """A launcher may go on after its game has reported."""
    return any(time.time() - each.stat().st_mtime > GRACE for each in folder.glob("*.frames"))


class _Meter:
    def __init__(self, tree: ProcessTree) -> None:
        self._tree, self._at = tree, time.monotonic()
        self._used: float | None = None

    def read(self) -> float:
        """The seconds that the game has had since the last reading."""
        passed = time.monotonic() - self._at
        if passed < SAMPLE_SECONDS:
            return 0.0
        before, used, is_runnable = self._used, 0.0, False
        for process in self._tree.members():
            with suppress(psutil.Error):
                used += sum(process.cpu_times()[:2])
                is_runnable |= psutil.LINUX and process.status() in ("running", "disk-sleep")
        self._at, self._used = time.monotonic(), used
        computed = max(used - (used if before is None else before), 0.0)
        is_asleep = before is not None and not is_runnable and computed < ASLEEP_SHARE * passed
        # No more than one sample's worth, in case the whole machine was asleep.
        return min(passed, 2 * SAMPLE_SECONDS) if is_asleep else min(computed, passed)
