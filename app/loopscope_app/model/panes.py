"""Which of the stage, the plots and the game's output are shown, and how tall each is."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from typing import Annotated

import msgspec
from PySide6.QtCore import QObject, Signal

STAGE, OUTPUT = "stage", "output"
MAIN_PLOTS = ("delta", "buffer", "updates")
MAIN_HEIGHT, OTHER_HEIGHT = 102, 36  # pixels: the least that each gets by default


class _Choices(msgspec.Struct):
    shown: dict[str, bool] = {}
    sizes: dict[str, Annotated[float, msgspec.Meta(gt=0, le=1e5)]] = {}
    """A plot's weight beside the other plots, or the height of the stage or the output."""
    alone: str | None = None


class Panes(QObject):
    """It holds only what the user chose. Everything else follows from the room that there is."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._chosen = _Choices()

    @property
    def alone(self) -> str | None:
        return self._chosen.alone

    def is_shown(self, name: str) -> bool:
        return self._chosen.shown.get(name, name != OUTPUT)

    def size(self, name: str) -> float | None:
        return self._chosen.sizes.get(name)

    def show(self, name: str, shown: bool) -> None:
        if name != self.alone:
            self._chosen.shown[name] = shown
        self.show_alone(None)

    def show_alone(self, name: str | None) -> None:
        self._chosen.alone = name
        self.changed.emit()

    def resize(self, sizes: Mapping[str, float]) -> None:
        self._chosen.sizes |= {name: max(size, 1) for name, size in sizes.items()}
        self.changed.emit()

    def resize_plots(self, heights: Mapping[str, int]) -> None:
        """Keep these proportions, and each plot's place beside those that are not shown."""
        weight = sum(self._weights(list(heights)).values()) / sum(heights.values())
        self.resize({name: height * weight for name, height in heights.items()})

    def reset(self) -> None:
        self._chosen = _Choices()
        self.changed.emit()

    def least_room(self, plots: Sequence[str], heading: int) -> int:
        """What the main plots need, with those that the user asked for."""
        least = self._least_heights(plots)
        return sum(least[name] + heading for name in least if not self._optional(name, least))

    def share(self, plots: Sequence[str], room: int, heading: int) -> dict[str, int]:
        """The height of each plot that is shown. The others give way to the main ones."""
        if self.alone in plots:
            return {str(self.alone): room - heading}
        least = self._least_heights(plots)
        for name in reversed(list(least)):
            if self._optional(name, least) and sum(least.values()) + heading * len(least) > room:
                del least[name]
        weights = self._weights(least)
        pixels = (room - heading * len(weights)) / (sum(weights.values()) or 1)
        return {name: int(weight * pixels) for name, weight in weights.items()}

    def to_text(self) -> str:
        return msgspec.json.encode(self._chosen).decode()

    def restore(self, text: str) -> None:
        with suppress(msgspec.DecodeError):
            self._chosen = msgspec.json.decode(text, type=_Choices)
            self.changed.emit()

    def _least_heights(self, plots: Collection[str]) -> dict[str, int]:
        shown = [name for name in plots if self.is_shown(name)]
        main = sorted(shown, key=lambda name: name not in MAIN_PLOTS)[: len(MAIN_PLOTS)]
        return {name: MAIN_HEIGHT if name in main else OTHER_HEIGHT for name in shown}

    def _optional(self, name: str, least: Mapping[str, int]) -> bool:
        return least[name] < MAIN_HEIGHT and name not in self._chosen.shown

    def _weights(self, plots: Collection[str]) -> dict[str, float]:
        return {name: self.size(name) or h for name, h in self._least_heights(plots).items()}
