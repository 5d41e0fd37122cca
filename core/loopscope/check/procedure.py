"""The runs of a check, in order: the reference, the devices, the controls, lines and pictures."""

from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from loopscope.check import inputs
from loopscope.check.findings import REFERENCE, Explained, explain
from loopscope.check.judge import suspicions
from loopscope.check.result import CheckResult
from loopscope.check.runner import run_all
from loopscope.check.runs import Crash, Game, Input, Request, Run, Watch
from loopscope.check.trials import Suspicion, Trials
from loopscope.check.verdict import conclude
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.errors import LoopscopeError
from loopscope.progress import Progress

SPARE_SECONDS = 1.0
# A fault follows the frame rate, so it barely shows on these. Chaos and chance show in full.
CONTROLS = (Device(hz=57, jitter=3, seed=1), Device(hz=63, jitter=3, seed=2))
CONTROL_INPUT_DELAY = 9.0  # ms; half a frame moves some presses to the next
MOST_WATCHED = 32
WATCH_SECONDS = 1.0
PICTURES_A_SECOND, MOST_PICTURES = 10.0, 100
FEWEST_FRAMES = 2
QUITS_WITHIN = 1.5  # seconds; a game that lasts longer has shown something with the keys pressed
CLEAREST_HZ = 144  # to picture: plainly faster than the reference, and a display that people own


class Procedure:
    def __init__(
        self,
        game: Game,
        devices: dict[str, Device],
        seconds: float,
        script: list[Input],
        progress: Progress | None,
    ) -> None:
        self._game, self._devices, self._seconds, self._progress = game, devices, seconds, progress
        self._input = script or inputs.usual(seconds)
        self._is_usual = not script
        self._notes = [] if script else [inputs.USUAL_NOTE]

    def result(self, ignore: Collection[str], pictures: bool) -> CheckResult:
        reference, repeat = self._run_reference()
        others = [name for name in self._devices if name != REFERENCE]
        requests = [self._request(self._devices[name]) for name in others]
        runs = dict(zip(others, self._run(requests, 0.2, 0.7), strict=True))
        played = {name: run for name, run in runs.items() if len(run.times) >= FEWEST_FRAMES}
        trials = Trials(reference, repeat, played if reference.fps else {}, self._input)
        trials.is_input_a_guess = self._is_usual
        # What a real clock drives differs by accident.
        is_accident = bool(reference.uncontrolled and trials.unrepeatable)
        explained = [] if is_accident or not trials.devices else self._investigate(trials)
        result = conclude(trials, self._devices, {REFERENCE: reference, **runs}, explained, ignore)
        if pictures:
            result = self._illustrated(result)
        if self._progress:
            self._progress(1.0)
        return replace(
            result,
            notes=[*self._notes, *result.notes],
            game=self._game.name,
            language=self._game.language,
            engine=reference.engine,
            seconds=self._seconds,
        )

    def _run_reference(self) -> list[Run]:
        """Twice, to see whether anything is beyond our control."""
        runs = self._run([self._request(Device())] * 2, 0.0, 0.15)
        if not len(runs[0].times):
            crash = runs[0].crash
            trouble = "cannot be checked" if crash and crash.took_run else "will not start"
            raise LoopscopeError(
                f"the game {trouble}: {_told(crash) if crash else 'it gave no frames'}"
            )
        if self._is_usual and self._was_ended_by_input(runs[0]):
            usual, self._input = self._input, []
            quiet = self._run([self._request(Device())] * 2, 0.15, 0.2)
            if quiet[0].seconds > runs[0].seconds + inputs.TAP:
                crash = runs[0].crash
                how, why = ("crashed", f": {_told(crash)}") if crash else ("quit", ".")
                self._notes = [f"The game {how} when the usual keys were pressed, so none was{why}"]
                return quiet
            self._input = usual
        if runs[0].seconds < self._seconds - SPARE_SECONDS and not runs[0].crash:
            self._notes.append(f"The game gave no more frames after {runs[0].seconds:.1f} s.")
        return runs

    def _was_ended_by_input(self, run: Run) -> bool:
        """Many demos quit on any key."""
        is_early = run.seconds < min(self._seconds - inputs.TAP, QUITS_WITHIN)
        return (
            is_early
            and not (run.crash and run.crash.hung)
            and run.seconds > self._input[0].at / 1000 - inputs.TAP
        )

    def _investigate(self, trials: Trials) -> list[Explained]:
        """The controls and the tracing are run only if there is something to ask them."""
        if not suspicions(trials):
            return []
        late = [replace(event, at=event.at + CONTROL_INPUT_DELAY) for event in self._input]
        first, second = map(self._request, CONTROLS)
        controls = self._run([first._replace(input=late), second._replace(seed=1)], 0.7, 0.85)
        trials.controls = [run for run in controls if len(run.times) >= FEWEST_FRAMES]
        found = suspicions(trials)
        watches: dict[str, list[Watch]] = {}
        for each in _worth_tracing(found):
            stop = (
                min(each.stop, each.start + WATCH_SECONDS) if each.measure == "speed" else each.stop
            )
            watches.setdefault(each.traced_on or REFERENCE, []).append(
                Watch(*each.key, each.start, stop)
            )
        requests = [
            self._request(self._devices[name])._replace(
                watch=own, seconds=min(max(watch.stop for watch in own) + inputs.TAP, self._seconds)
            )
            for name, own in watches.items()
        ]
        writes = [write for run in self._run(requests, 0.85, 0.9) for write in run.writes]
        return explain(self._game, trials, found, writes)

    def _illustrated(self, result: CheckResult) -> CheckResult:
        """With pictures of the reference, and of the device that shows the first finding best."""
        candidates = result.findings[0].devices if result.findings else list(self._devices)
        others = [name for name in candidates if name != REFERENCE] or list(self._devices)[1:]
        rates = {name: self._devices[name].hz for name in others}
        fast = [name for name in others if rates[name] > Device().hz]
        other = min(fast, key=lambda name: abs(rates[name] - CLEAREST_HZ), default=others[0])
        rate = min(PICTURES_A_SECOND, MOST_PICTURES / self._seconds)
        shown = [REFERENCE, other]
        requests = [self._request(self._devices[name])._replace(pictures=rate) for name in shown]
        taken = dict(zip(shown, self._run(requests, 0.9, 1.0), strict=True))
        runs = [
            replace(run, pictures=taken[run.device].pictures) if run.device in taken else run
            for run in result.runs
        ]
        return replace(result, runs=runs)

    def _request(self, device: Device) -> Request:
        return Request(
            schedule_device(device, self._seconds + SPARE_SECONDS), self._seconds, self._input
        )

    def _run(self, requests: list[Request], start: float, stop: float) -> list[Run]:
        return run_all(self._game, requests, self._progress, (start, stop))


def _worth_tracing(found: list[Suspicion]) -> list[Suspicion]:
    """The first of them, but with room for each kind: a cause may rank below its consequences."""
    untraced = [each for each in found if not each.write]
    turns: Counter[str] = Counter()
    ranked = []
    for each in untraced:
        turns[each.kind] += 1
        ranked.append((turns[each.kind], each))
    return [each for _, each in sorted(ranked, key=lambda pair: pair[0])][:MOST_WATCHED]


def _told(crash: Crash) -> str:
    return crash.message + (f" ({crash.place.file}:{crash.place.line})" if crash.place else "")
