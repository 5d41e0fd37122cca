"""The room that the plots get, their axes, and what is remembered of both."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from loopscope import Device, Tape, simulate
from loopscope.charts.scale import Span
from loopscope_app.model.panes import MAIN_PLOTS
from loopscope_app.sources import replayed
from loopscope_app.sources.source import LabelledTrace
from loopscope_app.ui import theme
from user import LEFT, pump, until


def heights(user):
    for _ in range(5):
        pump()
    return {name: plot.area.height() for name, plot in user.window.plots.lanes.items()}


def rows_of(user, lane, colour):
    """For each pixel of a plot, whether it has this colour."""
    area = user.window.plots.lanes[lane].area.toRect()
    image = user.window.plots.grab(area).toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1)
    return pixels == theme.now.colour(colour).rgb()


def test_the_main_plots_get_100_pixels_even_under_a_banner(user):
    user.open("one-slow-frame").session.notices.post("welcome", "A banner")
    assert (user.window.width(), user.window.height()) == (1280, 720)
    assert min(heights(user)[name] for name in MAIN_PLOTS) >= 100
    assert user.window.stage.isVisible()


def test_what_is_hidden_and_resized_is_remembered(user, new_user):
    user.open("one-slow-frame").click("Show stage")
    assert list(heights(user)) == [*MAIN_PLOTS, "speed", "error"]
    user.click("Show speed")
    before, viewport = heights(user), user.window.plots.viewport()
    title = user.window.plots.lanes["buffer"].heading.area.center()
    QTest.mousePress(viewport, LEFT, pos=title)
    QTest.mouseMove(viewport, title + QPoint(0, 40))
    QTest.mouseRelease(viewport, LEFT, pos=title + QPoint(0, 40))
    after = heights(user)
    assert [after[n] - before[n] for n in MAIN_PLOTS] == pytest.approx([40, -40, 0], abs=2)
    user.leave()

    later = new_user().open("one-slow-frame")
    later.window.resize(1280, 720)
    assert heights(later) == after
    assert not later.window.stage.isVisible()


def test_a_plot_or_the_stage_is_shown_alone(user):
    plots = user.open("one-slow-frame").window.plots
    QTest.mouseDClick(plots.viewport(), LEFT, pos=plots.lanes["buffer"].heading.area.center())
    assert list(heights(user)) == ["buffer"]
    assert heights(user)["buffer"] > 450
    user.pick(user.window.dashboard.pane_bar.menu, "Only stage")
    assert user.window.stage.isVisible()
    assert not plots.isVisible()
    user.pick(user.window.dashboard.pane_bar.menu, "Reset")
    assert list(heights(user)) == list(MAIN_PLOTS)


def test_show_makes_an_echo_fill_its_plot(user):
    user.open("one-slow-frame").click("Show")
    drawn = np.flatnonzero(rows_of(user, "delta", "used").any(axis=1))
    assert np.ptp(drawn) > heights(user)["delta"] / 2
    user.press("0")
    assert user.window.plots.lanes["delta"].range == (0, 80)


def test_the_wheel_over_an_axis_zooms_it_about_the_pointer(user):
    plots = user.open("one-slow-frame").window.plots
    span, place = user.view.span, QPointF(10, plots.lanes["delta"].area.bottom() - 20)
    under = plots.lanes["delta"].value_at(place.y())
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(place, place, QPoint(), QPoint(0, 1200), *nothing, False)
    QApplication.sendEvent(plots.viewport(), event)
    assert plots.lanes["delta"].range.length < 10
    assert plots.lanes["delta"].value_at(place.y()) == pytest.approx(under)
    assert user.view.span == span
    QTest.mouseDClick(plots.viewport(), LEFT, pos=place.toPoint())
    assert plots.lanes["delta"].range == (0, 80)


def test_slow_frames_that_fill_much_of_the_view_are_on_the_scale(user):
    user.session.show_tape(Tape(np.append(np.full(400, 16.0), np.full(12, 400.0))))
    assert user.settle().window.plots.lanes["delta"].range.top >= 400


def test_compared_loops_show_the_raw_hitch_that_they_smooth_away(user):
    user.open("one-slow-frame").pick(user.window.menus.comparisons, "phaser")
    top = user.settle().window.plots.lanes["delta"].range.top
    raw = rows_of(user, "delta", "raw")
    assert 1 - raw.any(axis=1).argmax() / len(raw) == pytest.approx(60 / top, abs=0.03)


def test_a_scrolled_picture_is_what_would_be_drawn_afresh(user):
    user.session.show_tape(simulate(Device(hz=50), seconds=14).to_tape())
    whole, source, plots = user.settle().session.whole, user.session.source, user.window.plots
    source.runs, source.growing = (LabelledTrace("", whole.slice(0, 600)),), True
    source.changed.emit()
    user.view.show(Span(0, 10_000))
    user.view.follow()
    for end in range(600, 680):
        source.runs = (LabelledTrace("", whole.slice(0, end)),)
        source.changed.emit()
        plots.grab()
    scrolled = rows_of(user, "updates", "updates").sum(axis=0)
    plots.show_only(None)
    afresh = rows_of(user, "updates", "updates").sum(axis=0)
    # One frame in five runs two updates, and each such bar is within a pixel of its place.
    bars = [np.flatnonzero(np.diff(each[-150:-5]) > 10) for each in (scrolled, afresh)]
    assert len(bars[1]) > 20
    assert bars[0][1:20] == pytest.approx(bars[1][1:20], abs=1)


def test_a_preview_of_all_of_a_long_tape_keeps_its_one_hitch(user, monkeypatch):
    deltas = np.full(420_000, 16.0)
    deltas[300_123] = 45
    user.session.show_tape(Tape(deltas))
    user.settle().session.set({"policy": "per-frame"})
    user.settle()
    may_finish = threading.Event()
    monkeypatch.setattr(replayed, "prepared", lambda trace: may_finish.wait(60) and trace)
    user.session.set({"delta": 10})
    until(lambda: user.session.previewing)
    shown = user.session.trace
    may_finish.set()
    assert shown.results.step[-1] == 10
    place = user.view.span.fraction(shown.tape.edges[shown.raw_delta.argmax()])
    assert place == pytest.approx(300_123 / 420_000, abs=0.002)
