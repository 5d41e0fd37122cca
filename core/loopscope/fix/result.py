"""What `fix` found: for the reports, the window and scripts."""

from collections.abc import Sequence

from msgspec import Struct

from loopscope.check.result import CheckFinding, CheckResult, DeviceRun, Verdict
from loopscope.fix.patch import Patch
from loopscope.source.model import Place


class FixResult(Struct, frozen=True):
    change: Patch
    """Empty if there is nothing to fix, or if no candidate was proven."""
    fixed: Sequence[CheckFinding]
    left: Sequence[CheckFinding]
    check_before: CheckResult
    check_after: CheckResult
    headline: str
    """A word or two, such as "Partly fixed"."""
    summary: str
    """What the patch does, or why there is none."""
    proof: Sequence[str] = ()
    """What was played, and what it showed."""
    limits: Sequence[str] = ()
    """What the patch leaves that a check cannot see."""
    never_ran: Sequence[Place] = ()
    """Statements that the patch writes, and that no run reached."""
    rejected: Sequence[str] = ()
    """Each candidate that failed, with the reason."""
    films: Sequence[DeviceRun] = ()
    """The game before and after, on the machine where it was worst."""
    undo: str = ""
    """If the files were changed, how to change them back."""

    @property
    def patch(self) -> str:
        """A unified diff."""
        return self.change.text

    @property
    def before(self) -> Verdict:
        return self.check_before.verdict

    @property
    def after(self) -> Verdict:
        return self.check_after.verdict

    def __repr__(self) -> str:
        return f"<{self.before} → {self.after}: {self.summary}>"
