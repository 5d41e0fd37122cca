"""The Code button for a running game: the sliders' values, as a proven patch of its own loop."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from loopscope import Device, Loop, LoopscopeError
from loopscope.hosts.protocol import Abilities
from loopscope.progress import Progress
from loopscope_app.model.fixing import Fixing, source_of
from loopscope_app.model.my_game import MyGame
from loopscope_app.ui.fix.dialog import FixDialog

if TYPE_CHECKING:
    from loopscope.fix.result import FixResult


def show_loop_patch(
    parent: QWidget,
    game: MyGame,
    abilities: Abilities,
    loop: Loop,
    device: Device | None,
    run_again: Callable[[], object],
) -> FixDialog:
    def search(progress: Progress) -> "FixResult":
        from loopscope.fix.patcher import Tuning
        from loopscope.fix.tuning import patch_loop

        if loop.policy.name != "accumulator":
            raise LoopscopeError(f"only the accumulator can be written as a patch, not {loop.name}")
        path, _, line = abilities.loop_site.rpartition(":")
        clamp, cap = (_limit(loop, name) for name in ("max_frame_delta", "max_updates"))
        tuning = Tuning(
            float(loop.values["delta"] or 0), clamp, int(cap) if cap else None, path, int(line)
        )
        return patch_loop(
            game.target(),
            tuning,
            device=device,
            press=game.keys,
            seconds=game.seconds,
            source=source_of(game),
            progress=progress,
        )

    dialog = FixDialog(parent, Fixing(parent, game, search), {"Run again": run_again})
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.open()
    return dialog


def _limit(loop: Loop, name: str) -> float | None:
    """A slider at its very top stands for no limit."""
    value = float(loop.values[name] or 0)
    return value if 0 < value < loop.declared[name].high else None
