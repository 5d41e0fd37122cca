"""`fix`: checks a game, tries candidate patches in turn, and keeps the best that is proven."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from loopscope.check.checking import Plan, ignored_kinds, plan
from loopscope.check.opening import open_game
from loopscope.check.result import CheckResult
from loopscope.devices import Device
from loopscope.errors import LoopscopeError
from loopscope.fix import as_before, own_files, python
from loopscope.fix.patcher import Candidate, Patcher, Problem, Tuner
from loopscope.fix.proof import Checked, Prover
from loopscope.fix.result import FixResult
from loopscope.hosts.target import GameWords, Target, parse_target
from loopscope.progress import Progress
from loopscope.source.model import Place
from loopscope.tapes.tape import Tape

# Of candidates. Each takes about as long as the first check.
MOST_CHECKS, MOST_CHECKS_FOR_NOTES = 4, 2

Folder = str | os.PathLike[str] | None


def fix(
    game: Target | GameWords,
    *,
    hz: Sequence[float] = (),
    devices: Sequence[str | Device] = (),
    seconds: float | None = None,
    press: Sequence[str] = (),
    input: Tape | str | os.PathLike[str] | None = None,
    ignore: Collection[str] = (),
    pictures: bool = False,
    network: bool = False,
    source: Folder = None,
    write: bool = False,
    cwd: Folder = None,
    progress: Progress | None = None,
) -> FixResult:
    """A patch that makes a game play the same everywhere, and at home as it did before.

    It takes the options of `check`. `source` is the folder behind a URL. No file changes without
    `write`.
    """
    chosen = plan(hz, devices, seconds, press, input)
    with proving(game, chosen, ignored_kinds(ignore), network, source, cwd, progress) as prover:
        search = _Search(prover)
        search.run()
        result = search.result()
        if pictures and result.change:
            result = replace(result, films=prover.films(search.best.checked))
    if write and result.change:
        result = replace(result, undo=result.change.apply(), left=result.check_after.findings)
    if progress:
        progress(1.0)
    return result


@contextmanager
def proving(
    game: Target | GameWords,
    chosen: Plan,
    ignore: Collection[str],
    network: bool,
    source: Folder,
    cwd: Folder,
    progress: Progress | None,
) -> Iterator[Prover]:
    target, here = parse_target(game), Path(cwd or "").absolute()
    behind = here / source if source else None
    if behind and not behind.is_dir():
        raise LoopscopeError(f"{source}: there is no such folder")
    with closing(
        open_game(target, here if cwd else None, network=network, source=behind)
    ) as opened:
        folders = own_files.game_folders(target, here, behind)
        yield Prover(opened, chosen, ignore, here, folders, progress)


def patchers(language: str) -> tuple[Patcher, Tuner]:
    if language.lower() == "python":
        return python.candidates, python.tuned
    from loopscope.fix import javascript  # it loads a parser that Python games do not need

    return javascript.candidates, javascript.tuned


class _Attempt(NamedTuple):
    checked: Checked
    steps: tuple[Candidate, ...] = ()
    """The candidates that make up its patch, each on top of the one before."""
    likeness: as_before.Likeness | None = None


class _Search:
    def __init__(self, prover: Prover) -> None:
        self._prover = prover
        self.best = _Attempt(prover.original)
        self._rejected: list[tuple[Candidate, str]] = []
        self._tried: list[dict[str, bytes]] = []
        self._checks = 0
        self._unfit: list[str] = []

    def run(self) -> None:
        """Try each candidate. If none fixes all, go on from the one that fixed most."""
        start = None
        while start is not self.best and not self._is_over():
            self._try_from(start := self.best)

    def _is_over(self) -> bool:
        result = self.best.checked.result
        left = result.findings if result.verdict == "differs" else []
        only_notes = all(each.severity == "note" for each in left)
        return not left or self._checks >= (MOST_CHECKS_FOR_NOTES if only_notes else MOST_CHECKS)

    def _try_from(self, start: _Attempt) -> None:
        checked = start.checked
        sources = {**self._prover.sources, **checked.patch.after}
        faults = checked.result.findings
        home, is_patched = checked.procedure.home, bool(start.steps)
        problem = Problem(checked.result, faults, sources, checked.statements, home, is_patched)
        for candidate in patchers(checked.result.language)[0](problem):
            attempt = self._try(start, candidate)
            # One cure can uncover another fault: gravity that goes by time shows integration error.
            kinds = {each.id for each in attempt.checked.result.findings} if attempt else set()
            is_uncovered = kinds and kinds.isdisjoint(each.id for each in faults)
            if attempt and is_uncovered and not self._is_over():
                self._try_from(attempt)
            if self._is_over():
                return

    def _try(self, start: _Attempt, candidate: Candidate) -> _Attempt | None:
        """Gives the attempt if it leaves the home run alone, whatever it fixes."""
        if not candidate.files:
            self._unfit.append(candidate.summary)
            return None
        files = {**start.checked.patch.after, **candidate.files}
        if files in self._tried or not files.keys() <= self._prover.sources.keys():
            return None
        self._tried.append(files)
        patch = self._prover.patch(files)
        if patch.touches_ignored_line:
            self._unfit.append("a line that would change is marked to be ignored")
            return None
        likeness = self._prover.compare_at_home(patch)
        if likeness.difference:
            self._reject(candidate, f"But at home, {likeness.difference}.")
            return None
        self._checks += 1
        attempt = _Attempt(self._prover.check(patch), (*start.steps, candidate), likeness)
        result = attempt.checked.result
        if self._is_better(attempt.checked):
            self.best = attempt
        else:
            reason = next((each.message for each in result.findings), result.summary)
            self._reject(candidate, f"But then: {reason}")
        return attempt

    def _reject(self, candidate: Candidate, why: str) -> None:
        self._rejected.append((candidate, f"{candidate.summary} {why}"))

    def _still_faulty(self, checked: Checked) -> set[str]:
        """Its faulty statements by the ids that they had at first, and its crashes."""
        old = self._prover.original.statements
        old_ids = as_before.counterparts(old, checked.statements, checked.patch)
        return {
            name
            for finding in checked.result.findings
            for name in [old_ids.get(e.id, f"new {e.id}") for e in finding.statements]
            or [finding.id]
        }

    def _is_better(self, checked: Checked) -> bool:
        """It fixes more than the best so far, and makes nothing faulty that was right."""
        if checked.result.verdict == "unknown" or checked.result.is_cut_short:
            return False
        left, at_first = self._still_faulty(checked), self._still_faulty(self._prover.original)
        return left <= at_first and len(left) < len(self._still_faulty(self.best.checked))

    def result(self) -> FixResult:
        checked, steps, likeness = self.best
        before, patch = self._prover.original.result, checked.patch
        rejected = [why for each, why in self._rejected if each not in steps]
        if not likeness:
            why = self._why_no_patch(before)
            word = "Not fixed" if before.verdict == "differs" else "No patch"
            left_over = before.findings
            return FixResult(patch, [], left_over, before, before, word, why, rejected=rejected)
        left = self._still_faulty(checked)
        fixed = [
            replace(finding, code=patch.text, lines=[*dict.fromkeys(gone)] or finding.lines)
            for finding in before.findings
            if (gone := [each.place for each in finding.statements if each.id not in left])
            or not (finding.statements or finding.id in left)
        ]
        return FixResult(
            patch,
            fixed,
            [replace(f, lines=[self._as_now(p) for p in f.lines]) for f in checked.result.findings],
            before,
            checked.result,
            "Partly fixed" if checked.result.findings else "Fixed",
            " ".join(dict.fromkeys(step.summary for step in steps)),
            [likeness.in_words(before.home_fps), checked.in_words()],
            [*dict.fromkeys(step.limits for step in steps if step.limits)],
            self._prover.never_ran(checked),
            rejected,
        )

    def _as_now(self, place: Place) -> Place:
        """A place in the patched game, as it is numbered in the user's file."""
        patch = self.best.checked.patch
        if place.path not in patch.after:
            return place
        kept = patch.kept_lines(place.path).items()
        then, now = max((pair for pair in kept if pair[1] <= place.line), default=(0, 0))
        return place._replace(line=then + (now < place.line))

    def _why_no_patch(self, result: CheckResult) -> str:
        if result.verdict == "unknown":
            return f"There is nothing to go on. {result.summary} {result.next_step}".strip()
        if not result.findings:
            return "There is nothing to fix."
        places = [place for finding in result.findings for place in finding.lines]
        if places and not any(place.path in self._prover.sources for place in places):
            if any(place.path for place in places):
                return "The lines are in a library, a bundle or another folder, so they stay."
            return "The game's files are not known. Name their folder with --source."
        if self._rejected:
            return "No patch passed its proof."
        reasons = "; ".join(dict.fromkeys(self._unfit))
        return f"No patch is known for these lines as they are written{reasons and ': '}{reasons}."
