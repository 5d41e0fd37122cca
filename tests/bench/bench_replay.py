"""Replay and the live tick against matter-js in Node, with the engine stubbed in both."""

from harness import faster, seconds, within

from deltas import even, jittered
from loopscope import Loop, Runner, Tape, play
from peers import in_node

HOUR = 3600
SAMPLE = 40_000  # frames that Node plays: enough for its compiler to settle


def node_tick(loop, deltas):
    run = {"settings": loop.values, "deltas": deltas[:SAMPLE].tolist(), "timed": True}
    return min(in_node("matter", [run] * 3)) / SAMPLE


def live_tick(deltas):
    times = deltas[:SAMPLE].cumsum().tolist()

    def engine(delta):
        pass

    def run():
        tick = Runner().tick
        for now in times:
            tick(engine, now)

    return seconds(run, 3) / SAMPLE


def measure():
    noisy, matter = jittered(60, HOUR, 1), Loop.of()
    tape = Tape(noisy)
    yield within("Replay of one hour at 60 Hz", seconds(lambda: play(tape, matter)), 0.025)
    for name, deltas, loop, target in (
        ("jittered deltas", noisy, matter, 100),
        ("even deltas", even(60, HOUR), matter, 20),
        ("smoothing off", noisy, matter.replace(frame_delta_smoothing=False), 2),
    ):
        tape = Tape(deltas)
        ours = seconds(lambda: play(tape, loop, compiled=True), 10) / len(tape)  # noqa: B023
        yield faster(f"Compiled frame, {name}: matter-js", ours, node_tick(loop, deltas), target)
    yield faster("Live tick, jittered: matter-js", live_tick(noisy), node_tick(matter, noisy), 2)
