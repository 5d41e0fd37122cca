"""The experiments of a check, in order: get into the game, stop the clock, compare devices."""

import os
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import closing

import numpy as np
from msgspec.structs import replace

from loopscope.check import inputs, wording
from loopscope.check.differences import Differences
from loopscope.check.effects import Effects
from loopscope.check.exploring import SCOUT_SECONDS, Explorer
from loopscope.check.frame_counting import FrameCounting
from loopscope.check.inputs import Press
from loopscope.check.observations import Observations
from loopscope.check.played import Played
from loopscope.check.program import Program
from loopscope.check.reasons import reasons
from loopscope.check.result import CheckResult
from loopscope.check.runner import Runs
from loopscope.check.suspect import Suspect
from loopscope.check.trials import Trials
from loopscope.check.verdict import conclude
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.errors import LoopscopeError
from loopscope.hosts.runs import Game, Input, Request, Run, Stops
from loopscope.progress import Progress
from loopscope.source.model import Statement

SPARE_SECONDS = 1.0
# A fault follows the frame rate, so it barely shows at these shares of the home rate. Chaos and
# chance show in full.
CONTROLS = (0.98, 0.96)
CONTROL_INPUT_DELAY = 9.0  # ms; half a frame moves some presses to the next
MOST_RETRIES = 5  # without a key that ended the game
PICTURES_A_SECOND, MOST_PICTURES = 10.0, 100
CLEAREST_HZ = 144  # to picture: plainly faster than the reference, and a display that people own
SAME_LENGTH = 1e-4  # seconds, between two frames


class Procedure:
    def __init__(
        self,
        game: Game,
        devices: dict[str, Device],
        seconds: float,
        input: Sequence[Input] | None,
        progress: Progress | None,
        patch: Mapping[str, bytes] | None = None,
    ) -> None:
        """With no `input`, the check finds its own."""
        self.game, self.devices, self.seconds = game, devices, seconds
        self.input = list(input or ())
        self._is_exploring, self._patch = input is None, patch or {}
        self._progress = progress
        self._draws = False
        self._presses: list[Press] = []
        self._notes: list[str] = []
        self._runs: Runs
        self._tell: Callable[[], None]
        self.trials: Trials

    @property
    def home(self) -> Run:
        return self.trials.home.run

    def result(
        self,
        ignore: Collection[str] = (),
        pictures: bool = False,
        so_far: Callable[[CheckResult], object] | None = None,
    ) -> CheckResult:
        """`so_far` is given what is known after each experiment that finds something."""

        def tell() -> None:
            if so_far and self.trials.faults:
                so_far(self._concluded(ignore))

        self._tell = tell
        with closing(Runs(self.game, self._progress)) as self._runs:
            explorer = self._explored() if self._is_exploring else None
            while not self._experiment(explorer):
                self._draws = True
            self._notes = explorer.notes if explorer else []
            self.trials.is_complete = True
            result = self._concluded(ignore)
            if pictures:
                result = self._illustrated(result)
        if self._progress:
            self._progress(1.0)
        return result

    def _explored(self) -> Explorer:
        """A short run with the clock stopped shows the way in, and often the first faults."""
        explorer = Explorer(self._scout, self._program, self.seconds)
        self._use(explorer.script())
        seconds = min(self.seconds, SCOUT_SECONDS)
        [scout] = self._runs.all([self._stopping()._replace(seconds=seconds)])
        if len(scout.times):
            self._begin_trials(scout, scout)
            explorer.drop_what_quit(scout, self._presses)
            explorer.explore(scout)
        elif scout.crash and scout.crash.hung:
            raise LoopscopeError(_not_started(scout))
        return explorer

    def _experiment(self, explorer: Explorer | None) -> bool:
        """False if skipping the drawing changed the game, so that it all has to be done again."""
        for retries in range(MOST_RETRIES, -1, -1):
            if explorer:
                self._use(explorer.script())
            # This run draws. It shows that skipping that is safe, and that runs repeat.
            repeat = self._runs.start(self.request(None)._replace(draws=True))
            [home] = self._runs.all([self.request(None)])
            if (
                home.crash
                and not self._draws
                and not _is_repeat(home, *self._runs.results([repeat]))
            ):
                return False
            if not (retries and explorer and explorer.drop_what_quit(home, self._presses)):
                break
            repeat.cancelled.set()
        if not len(home.times):
            raise LoopscopeError(_not_started(home))
        names = [name for name, device in self.devices.items() if not _is_like(home, device)]
        names.sort(key=lambda name: -self.devices[name].hz)
        stopping = self._runs.start(self._stopping())
        started = [self._runs.start(self.request(self.devices[name])) for name in names]
        self._begin_trials(home, *self._runs.results([stopping]))
        played = dict(zip(names, map(Played, self._runs.results(started)), strict=True))
        trials = self.trials
        trials.runs = {name: played.get(name, trials.home) for name in self.devices}
        trials.program = self._program()
        if trials.home.has_frames:
            self._judge()
        [again] = self._runs.results([repeat])
        if not (self._draws or _is_repeat(home, again)):
            return False
        unlike = trials.home.unlike(Played(again))
        trials.unrepeatable = sorted(
            {each.name for each in trials.program.statements.values() if each.id in unlike} - {""}
        )
        if trials.unrepeatable and home.uncontrolled:
            trials.suspects = []  # what a real clock drives differs by accident
        return True

    def _begin_trials(self, home: Run, stopped: Run) -> None:
        """With the faults that are plain without any further run."""
        self.trials = trials = Trials(
            self._program(),
            self.devices,
            self.input,
            self._is_exploring,
            Played(home),
            Played(stopped),
        )
        if trials.home.has_frames:
            is_play = Effects(trials.program, trials.home).is_plainly_play
            seen = Observations(trials)
            found, trials.by_time = FrameCounting(seen).counting_frames(), seen.by_time
            trials.suspects = [e for e in found if is_play(e.statement) and not e.reads_time]
            self._tell()

    def _judge(self) -> None:
        trials = self.trials
        seen, effects = Observations(trials), Effects(trials.program, trials.home)
        counting, differences = FrameCounting(seen), Differences(seen)

        def add(suspects: Sequence[Suspect]) -> None:
            known = {each.statement for each in trials.suspects}
            new = [each for each in suspects if each.statement not in known]
            tried = [each.statement for each in new if not each.statement.ignored]
            trials.effects |= effects.of(tried, self._hold)
            trials.suspects += new
            self._tell()

        def causes(*effects: str) -> list[Statement]:
            statements = (each.statement for each in trials.suspects)
            return [each for each in statements if trials.effects.get(each, "play") in effects]

        trials.suspects, trials.by_time = [], seen.by_time
        add([*differences.wrong_clocks(), *counting.counting_frames()])
        if not causes("play"):
            add(counting.unexplained(causes("look", "none")))
        known = causes("play", "look")
        if any(trials.effects.get(e.statement) != "none" for e in differences.differing(known, [])):
            add(differences.differing(known, self._controls()))
        faulty = {each.statement for each in trials.suspects}
        trials.by_time = [*seen.by_time, *(e for e in seen.on_timers() if e not in faulty)]
        trials.too_random = sorted({each.name for each in differences.too_random})
        trials.consequences = counting.consequences([each.statement for each in trials.suspects])
        trials.speeds = seen.typical_speeds([each.statement for each in trials.suspects])
        if os.environ.get("LOOPSCOPE_DEBUG"):
            print(*reasons(trials, seen), sep="\n", file=sys.stderr)

    def _hold(self, groups: list[list[Statement]]) -> list[Played]:
        held = [self.request(None)._replace(held=[e.id for e in group]) for group in groups]
        return [*map(Played, self._runs.all(held))]

    def _controls(self) -> list[Played]:
        late = [replace(event, at=event.at + CONTROL_INPUT_DELAY) for event in self.input]
        first, second = (self.request(Device(hz=each * self.home.fps)) for each in CONTROLS)
        runs = map(Played, self._runs.all([first._replace(input=late), second]))
        return [each for each in runs if each.has_frames]

    def _concluded(self, ignore: Collection[str]) -> CheckResult:
        result, home = conclude(self.trials, ignore), self.home
        notes = [*self._notes, *result.notes]
        if home.seconds < self.seconds - SPARE_SECONDS and not home.crash:
            notes.append(f"The game gave no more frames after {home.seconds:.1f} s.")
        return replace(
            result,
            notes=notes,
            presses=[*map(str, self._presses)],
            game=self.game.name,
            language=self.game.language,
            seconds=self.seconds,
        )

    def _illustrated(self, result: CheckResult) -> CheckResult:
        """With pictures of the reference, and of the device that shows the first finding best."""
        differing = [name for each in result.findings[:1] for name in each.devices]
        others = [name for name in differing if name in self.devices] or list(self.devices)
        fast = [name for name in others if self.devices[name].hz > self.home.fps]
        other = min(fast, key=lambda n: abs(self.devices[n].hz - CLEAREST_HZ), default=others[0])
        rate = min(PICTURES_A_SECOND, MOST_PICTURES / self.seconds)
        shown = {self.trials.reference: None, other: self.devices[other]}
        requests = [self.request(e)._replace(pictures=rate, draws=True) for e in shown.values()]
        taken = dict(zip(shown, self._runs.all(requests), strict=True))
        runs = [
            replace(run, pictures=taken[run.device].pictures) if run.device in taken else run
            for run in result.runs
        ]
        return replace(result, runs=runs)

    def _scout(self, scripts: Sequence[tuple[list[Press], float]]) -> list[Run]:
        home = self.request(None)
        return self._runs.all(
            [home._replace(input=inputs.events(each), seconds=seconds) for each, seconds in scripts]
        )

    def _stopping(self) -> Request:
        """At 60 Hz, where a stopped frame is much shorter than any other, whatever the cap."""
        return self.request(Device())._replace(stops=Stops())

    def _use(self, presses: list[Press]) -> None:
        self._presses, self.input = presses, inputs.events(presses)

    def _program(self) -> Program:
        return Program(self.game.code(self._patch))

    def request(self, device: Device | None) -> Request:
        """With no device, at home."""
        schedule = schedule_device(device, self.seconds + SPARE_SECONDS) if device else None
        return Request(schedule, self.seconds, self.input, draws=self._draws, patch=self._patch)


def _is_repeat(run: Run, again: Run) -> bool:
    return len(run.times) == len(again.times) and not Played(run).unlike(Played(again))


def _is_like(home: Run, device: Device) -> bool:
    """A machine that is only faster than the game's own cap changes nothing."""
    lengths = np.diff(home.times)
    if home.follows_display or not home.cap or not len(lengths) or home.crash:
        return False
    is_steady = device == Device(device.name, device.description, hz=device.hz)
    is_always_capped = np.ptp(lengths[lengths < 2 * np.median(lengths)]) < SAME_LENGTH
    return bool(is_steady and is_always_capped and 1 / device.hz < lengths.min())


def _not_started(run: Run) -> str:
    if not (crash := run.crash):
        return "the game will not start: it gave no frames"
    trouble = "cannot be checked" if crash.took_run else "will not start"
    place = f" ({wording.where(crash.place)})" if crash.place else ""
    return f"the game {trouble}: {crash.message}{place}"
