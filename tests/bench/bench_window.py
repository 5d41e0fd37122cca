"""The window against pyqtgraph as its examples use it. All is painted offscreen, in software."""

import itertools
import subprocess
import sys
import tempfile
import time

import numpy as np
from harness import Row, apart, faster, show, within

BARE = """
import pyqtgraph as pg
plot = pg.plot([1, 3, 2])
pg.QtCore.QTimer.singleShot(0, lambda: (plot.grab(), plot.close()))
pg.exec()
"""


def open_window(hz, seconds):
    from PySide6.QtWidgets import QApplication

    from loopscope import Device, simulate
    from user import User

    open_window.app = QApplication([])
    sys.setswitchinterval(0.0005)
    user = User()
    user.session.show_tape(simulate(Device(hz=hz, jitter=0.5), seconds=seconds).to_tape())
    return user.settle()


def median(step, count):
    times = []
    for index in range(count):
        start = time.perf_counter()
        step(index)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def textbook(size):
    import pyqtgraph as pg

    from loopscope.charts.lanes import LANES

    widget, plots = pg.GraphicsLayoutWidget(show=True), {}
    widget.resize(size)
    for row, lane in enumerate(LANES.values()):
        plots[lane] = plot = widget.addPlot(row, 0)
        plot.showGrid(x=True, y=True)
        plot.setLabel("left", lane.title, lane.unit)
        plot.setXLink(next(iter(plots.values())) if row else None)
    return widget, plots


def repaint(points, downsampled):
    """Ours also cuts the newest frames out of the recording, and works out their columns."""
    import pyqtgraph as pg
    from PySide6.QtWidgets import QApplication

    from loopscope.charts.scale import Span
    from loopscope_app.sources.source import LabelledTrace

    user = open_window(points / 10, 20)
    whole, source = user.session.whole, user.session.source
    for name in user.window.plots.known:  # the peer draws all five
        user.window.arrangement.panes.show(name, True)
    user.settle()
    # Each repaint comes a sixtieth of a second after the last.
    ends = [len(whole) - (120 - index) * points // 600 for index in range(120)]
    recordings = [whole.slice(0, end) for end in ends]
    source.growing = True
    source.changed.emit()
    user.view.show(Span(0, 10_000))
    user.view.follow()

    def ours(index):
        source.runs = (LabelledTrace("", recordings[index]),)
        user.session._take_runs()
        user.window.plots.refresh()
        user.window.plots.viewport().repaint()

    # The mean, so that it includes the whole picture that is drawn once a second.
    own = median(lambda _: [ours(index) for index in range(120)], 3) / 120
    user.window.hide()
    widget, plots = textbook(user.window.plots.size())
    items = []
    for lane, plot in plots.items():
        plot.addLegend()
        for series in lane.series:
            if series.style == "bars":
                plot.addItem(item := pg.BarGraphItem(x=[0], height=[0], width=1, brush="g"))
            else:
                item = plot.plot(pen=pg.mkPen("y", width=1), name=series.label)
                item.setDownsampling(auto=downsampled, method="peak")
            items.append((item, series.of(whole)))

    def theirs(index):
        rows = slice(ends[index] - points, ends[index])
        x = whole.tape.edges[rows]
        for item, values in items:
            if isinstance(item, pg.BarGraphItem):
                item.setOpts(x=x, height=values[rows], width=10_000 / points)
            else:
                item.setData(x, values[rows])
        widget.viewport().repaint()

    QApplication.processEvents()
    return own, median(theirs, 30)


def pan_and_zoom():
    """The peer draws one curve in each plot, and we draw all of ours."""
    from PySide6.QtWidgets import QApplication

    from loopscope.charts.scale import Span

    user = open_window(240, 10_000_000 / 240)
    trace, length = user.session.whole, user.view.bounds.length
    places = itertools.product((0.9, 0.5, 0.1, 0.01, 0.001), (0, 0.03, 0.06, 0.09))
    spans = [Span(start * length, (start + share) * length) for share, start in places]

    def ours(index):
        user.view.show(spans[index])
        user.window.plots.viewport().repaint()

    def mean(step):
        return float(np.mean([median(lambda _, i=i: step(i), 1) for i in range(len(spans))]))

    own = mean(ours)
    user.window.hide()
    widget, plots = textbook(user.window.plots.size())
    for lane, plot in plots.items():
        plot.showGrid(x=False, y=False)
        curve = plot.plot(trace.tape.edges[1:], lane.series[-1].of(trace), skipFiniteCheck=True)
        curve.setDownsampling(auto=True, method="peak")
        curve.setClipToView(True)
        plot.disableAutoRange()

    def theirs(index):
        next(iter(plots.values())).setXRange(*spans[index], padding=0)
        widget.viewport().repaint()

    QApplication.processEvents()
    theirs(1)
    return own, mean(theirs)


def slider(hours, minutes_in_view=None):
    """Each move comes as soon as the last has been drawn, as in a drag."""
    from PySide6.QtCore import QEventLoop

    from loopscope.charts.scale import Span

    user, waiting = open_window(60, hours * 3600), QEventLoop()
    session, control = user.session, user.find("maxFrameTime")
    if minutes_in_view:
        start = user.view.bounds.time(0.9)
        user.view.show(Span(start, start + minutes_in_view * 60_000))
    session.updated.connect(waiting.quit)

    def move(index):
        control.setValue(20 * (index % 12))
        while session.trace.loop != session.loop:
            waiting.exec()
        user.window.repaint()

    return median(move, 36)


def longest_freeze():
    """The longest that the GUI thread waits while a policy is compiled for the first time."""
    from user import pump, until

    user = open_window(60, 5)
    stamps = []
    user.session.simulate(user.session.setup.device)
    user.session.revise(seconds=3600)
    pump()
    until(lambda: stamps.append(time.perf_counter()) or len(user.session.whole) > 100_000)
    assert "numba" in sys.modules
    return float(np.diff(stamps).max()), stamps[-1] - stamps[0]


def start_up():
    from user import COMMAND

    def run(command):
        return median(lambda _: subprocess.run(command, check=True), 7)

    return run([*COMMAND, "--seconds", "0.001"]), run([sys.executable, "-c", BARE])


def measure():
    for scale, points in itertools.product("12", (600, 7200)):
        label = f"Repaint, {points:,} points, {scale}× scale"
        yield faster(label, *apart(repaint, points, False, QT_SCALE_FACTOR=scale), 20)
        label = "The same, with the peer's peak downsampling on"
        yield faster(label, *apart(repaint, points, True, QT_SCALE_FACTOR=scale), 2)
    yield faster("Pan and zoom on 10M frames, against peak downsampling", *apart(pan_and_zoom), 4)
    yield within("Slider to redrawn window, one hour at 60 Hz", apart(slider, 1), 3 / 60)
    yield within("The same, ten hours with a minute in view", apart(slider, 10, 1), 3 / 60)
    yield within("The same, with an hour in view", apart(slider, 10, 60), 3 / 60)
    yield within("The same, with all ten hours in view", apart(slider, 10), 3 / 60)
    with tempfile.TemporaryDirectory() as empty:
        frozen, took = apart(longest_freeze, NUMBA_CACHE_DIR=empty)
    yield within(f"Longest freeze of the window in a first compile of {show(took)}", frozen, 0.1)
    ours, bare = apart(start_up)
    label = "Start, first plotted frame and exit, against a bare pyqtgraph window"
    yield Row(
        label, show(ours), show(bare), f"{ours / bare:.2f}× as long", "1.5×", ours <= 1.5 * bare
    )
