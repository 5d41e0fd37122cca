"""The samples of a V8 profile, and the code that took up a stretch of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise, takewhile
from typing import Any, NamedTuple

from loopscope.hosts.browser import scripts
from loopscope.hosts.browser.devtools import Params
from loopscope.hosts.browser.places import Place

INTERVAL = 5.0  # ms: a hitch of 25 ms has five samples, and the page loses under 1% of its time
LATE = 2 * INTERVAL  # a longer gap between samples is time that the machine gave to other work
GARBAGE = "(garbage collector)"
IMPOSED = "busy"  # the function of ours that spends a device's costs
DEEPEST = 30  # calls of a stack that are kept


class Call(NamedTuple):
    function: str
    url: str
    line: int
    column: int


Stack = tuple[Call, ...]


class Sample(NamedTuple):
    time: float
    """On the page's real clock."""
    ms: float
    kept_waiting: float
    """The time before it in which the page was not run."""
    stack: Stack
    """The innermost call first."""


class Culprit(NamedTuple):
    kind: str
    place: Place | None


def read_samples(profile: Params, end: float) -> list[Sample]:
    """`end` is when the profile ended, on the clock that the samples are to be on."""
    nodes: dict[int, Any] = {node["id"]: node for node in profile["nodes"]}
    stacks: dict[int, Stack] = {}
    waiting = [(profile["nodes"][0], Stack())]
    while waiting:
        node, callers = waiting.pop()
        frame = node["callFrame"]
        call = Call(frame["functionName"], frame["url"], frame["lineNumber"], frame["columnNumber"])
        stacks[node["id"]] = stack = (call, *callers)
        waiting += [(nodes[child], stack) for child in node.get("children", ())]
    gaps = [gap / 1000 for gap in profile.get("timeDeltas", ())]
    start = end - (profile["endTime"] - profile["startTime"]) / 1000
    samples = []
    for node, time, gap in zip(profile.get("samples", ()), accumulate(gaps), gaps, strict=True):
        ms = INTERVAL if gap > LATE else max(gap, 0)
        samples.append(Sample(start + time, ms, max(gap - ms, 0), stacks[node]))
    return samples


class Blame:
    """Adds samples up by the innermost function that is the game's own."""

    def __init__(self, samples: Iterable[Sample], find: Callable[[Call], Place]) -> None:
        self.ms: dict[Culprit, float] = {}
        self.stacks: dict[Culprit, list[Place]] = {}
        """The stack in which each spent the most time."""
        self.culprits: dict[Stack, Culprit] = {}
        """That of each stack that has one."""
        by_stack: dict[Stack, float] = defaultdict(float)
        for sample in samples:
            by_stack[sample.stack] += sample.ms
        for stack, ms in sorted(by_stack.items(), key=lambda item: -item[1]):
            places = [find(call) for call in stack if call.url not in ("", scripts.NAME)]
            if any(call.url == scripts.NAME and call.function == IMPOSED for call in stack):
                culprit = Culprit("device", None)
            elif stack[0].function == GARBAGE:
                culprit = Culprit("gc", None)
            elif places:
                depth = _own_function(places)
                culprit = Culprit("code", places[depth])
                places = places[max(depth - DEEPEST // 2, 0) :]
            else:
                continue  # idle, or the browser's own work
            self.culprits[stack] = culprit
            self.ms[culprit] = self.ms.get(culprit, 0.0) + ms
            self.stacks.setdefault(culprit, places[:DEEPEST])

    def describe(self, culprit: Culprit) -> dict[str, Any]:
        """As a `cause` or `hang` event has it."""
        if culprit.place is None:
            return {}
        return _fields(culprit.place) | {"stack": list(map(_fields, self.stacks[culprit]))}


def absorb_interruptions(samples: list[Sample], rare: set[Stack]) -> list[Sample]:
    """Collections and waits between two samples in `rare` stacks become the time of the first."""
    result = list(samples)
    running = [at for at, sample in enumerate(samples) if sample.stack[0].function != GARBAGE]
    for before, after in pairwise(running):
        if {samples[before].stack, samples[after].stack} <= rare:
            for at in range(before + 1, after + 1):
                time, ms, kept_waiting, _ = samples[at]
                result[at] = Sample(time, ms + kept_waiting, 0.0, samples[before].stack)
    return result


def _own_function(places: list[Place]) -> int:
    """The depth of the innermost. A callback with no name counts as the function that called it."""
    first = next((depth for depth, place in enumerate(places) if not place.library), 0)
    callers = takewhile(lambda each: not each[1].library, enumerate(places[first:], first))
    return next((depth for depth, place in callers if place.function), first)


def _fields(place: Place) -> dict[str, Any]:
    return {"function": place.function or "(anonymous)", "file": place.file, "line": place.line}
