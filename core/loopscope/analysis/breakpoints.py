"""Conditions that pause a loop. The same rules test one live frame, or a whole trace at once."""

from typing import Any

from msgspec import Struct


class Breakpoints(Struct, frozen=True):
    longer_than: float | None = None
    updates_at_least: int | None = None
    no_update: bool = False
    defers: bool = False
    loses_time: bool = False

    def hits(self, raw_delta: Any, results: Any) -> dict[str, Any]:
        """Whether each condition that is on holds, by its wording. Takes a Frame or Results."""
        hits = {}
        if self.longer_than is not None:
            hits[f"is longer than {self.longer_than:g} ms"] = raw_delta > self.longer_than
        if self.updates_at_least is not None:
            most = self.updates_at_least
            hits[f"runs {most} or more updates"] = results.updates >= most
        if self.no_update:
            hits["runs no update"] = results.updates == 0
        if self.defers:
            hits["defers updates"] = results.deferred > 0
        if self.loses_time:
            hits["loses time"] = results.lost_long + results.lost_clamp + results.lost_cap > 1e-6
        return hits
