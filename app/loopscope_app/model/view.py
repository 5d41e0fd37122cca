"""The one owner of zoom, cursor and selection. All are times, so they outlast a replay."""

from collections.abc import Mapping

from PySide6.QtCore import QObject, Signal

from loopscope.charts.scale import Range, Span

LIVE_SPAN = 10_000.0
LONGEST_LIVE_SPAN = 60_000.0


class View(QObject):
    moved = Signal()
    pointed = Signal()
    selected = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.reset(growing=False)

    def reset(self, *, growing: bool) -> None:
        self.bounds = self.span = Span(0, LIVE_SPAN)
        self.growing = self.following = growing
        self.cursor: float | None = None
        self.hover: float | None = None
        self.selection: Span | None = None
        self.ranges: Mapping[str, Range] = {}
        """The vertical axes that are zoomed, by plot. The others follow their data."""
        self._fitted = not growing

    @property
    def live(self) -> bool:
        """Whether the plots end at the newest frame, and move on with it."""
        return self.growing and self.following

    @property
    def moment(self) -> float | None:
        """The time that values are read at."""
        return None if self.live else self.cursor if self.hover is None else self.hover

    def cover(self, bounds: Span, *, growing: bool) -> None:
        """Take in new data. Whoever brings it says that things have changed."""
        self.bounds, self.growing = bounds, growing
        if self.following:
            self.span = Span(bounds.stop - min(self.span.length, LONGEST_LIVE_SPAN), bounds.stop)
        if not self.live:
            self.span = (bounds if self._fitted else self.span).within(bounds)

    def follow(self) -> None:
        self.following, self._fitted, self.cursor, self.hover = True, False, None, None
        self.span, self.ranges = Span(0, max(self.span.length, LIVE_SPAN)), {}
        self.cover(self.bounds, growing=self.growing)
        self.select(None)
        self.moved.emit()
        self.pointed.emit()

    def show(self, span: Span) -> None:
        self.following, self.span = False, span.within(self.bounds)
        self._fitted = span.length >= self.bounds.length
        self.moved.emit()

    def show_ranges(self, ranges: Mapping[str, Range | None]) -> None:
        """Zoom some vertical axes. None lets one follow its data again."""
        self.ranges = {name: each for name, each in {**self.ranges, **ranges}.items() if each}
        self.moved.emit()

    def fit(self) -> None:
        self.ranges = {}
        self.show(self.bounds)

    def pan(self, fraction: float) -> None:
        self.show(self.span.moved(fraction * self.span.length))

    def zoom(self, factor: float, anchor: float | None = None) -> None:
        if self.live:
            self.span = self.span.zoomed(factor, self.span.stop)
            self.cover(self.bounds, growing=True)
            self.moved.emit()
        else:
            seen = self.cursor is not None and 0 <= self.span.fraction(self.cursor) <= 1
            centre = self.cursor if seen and self.cursor is not None else self.span.time(0.5)
            self.show(self.span.zoomed(factor, centre if anchor is None else anchor))

    def point(self, time: float | None) -> None:
        """Put the cursor at `time`, and bring it into sight."""
        self.cursor, self.hover = time if time is None else self.bounds.clamp(time), None
        if self.cursor is not None:
            place = self.span.fraction(self.cursor)
            if not 0 <= place <= 1:
                self.pan(place - (0.1 if place > 1 else 0.5))
            elif self.live:
                self.show(self.span)
        self.pointed.emit()

    def hover_at(self, time: float | None) -> None:
        self.hover = time if time is None else self.bounds.clamp(time)
        self.pointed.emit()

    def select_from_cursor(self) -> None:
        if self.cursor is not None:
            self.select(Span(self.cursor, (self.selection or self.span).stop))

    def select_to_cursor(self) -> None:
        if self.cursor is not None:
            self.select(Span((self.selection or self.span).start, self.cursor))

    def select(self, span: Span | None) -> None:
        span = span and Span(*sorted(map(self.bounds.clamp, span)))
        if (span := span if span and span.length else None) != self.selection:
            if span and self.live:
                self.show(self.span)
            self.selection = span
            self.selected.emit()
