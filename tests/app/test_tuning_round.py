"""The round of tune, edit, run and compare, and the figures that go with it."""

import sys
import time

import psutil
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSlider

from loopscope import Device, Loop, simulate
from loopscope.analysis.metrics import score
from loopscope.analysis.outcomes import Outcome
from loopscope_app import notices
from loopscope_app.model import planning
from loopscope_app.model.layout import Tab
from loopscope_app.model.my_game import MyGame
from loopscope_app.ui.panels.findings import FindingCard
from user import pump, until

GAME = """\
import pygame

pygame.display.set_mode((80, 60))
clock = pygame.time.Clock()
while True:
    pygame.display.flip()
    clock.tick(40)
"""
STEPPING = """\
import pygame, pymunk

pygame.display.set_mode((80, 60))
clock, space = pygame.time.Clock(), pymunk.Space()
while True:
    space.step(1 / 60)
    pygame.display.flip()
    clock.tick(60)
"""


@pytest.fixture
def script(tmp_path, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    (tmp_path / "game.py").write_text(GAME)
    return tmp_path / "game.py"


def run_again(user):
    before = user.session.source
    user.click("Run again")
    until(lambda: user.session.source is not before and len(user.recorded) > 15)
    return user.session.source.game.values


def test_run_again_keeps_the_device_and_sliders_and_compares_until_an_edit_wins(user, script):
    user.window.my_game.run(MyGame(str(script), sys.executable))
    until(lambda: user.all("frame cap"))
    user.frames(6)
    user.choose("device", "75hz")
    user.slide("frame cap", 20)
    until(lambda: any("20 fps" in event.text for event in user.recorded.tape.track("setting")))
    user.frames(30)
    assert run_again(user)["frame_cap"] == 20
    assert user.frames(6).raw_delta.mean() > 45
    assert "device = 75hz" in [event.text for event in user.recorded.tape.track("setting")]
    assert user.window.panels[Tab.COMPARE].isVisible()
    user.sees("the run before, since its last change")
    assert user.session.source.runs[1].trace.raw_delta[3:].mean() > 45

    script.write_text(GAME.replace("40", "30"))
    assert run_again(user)["frame_cap"] == 30


def test_a_borrowed_runner_is_steered_undone_and_kept_by_run_again(user, script):
    script.write_text(STEPPING)
    user.window.my_game.run(MyGame(str(script), sys.executable))
    user.sees("It steps once a frame, at game.py:6")
    assert not user.all("step")
    user.click("Borrow Loopscope's runner")
    until(lambda: user.all("step") and "buffer" in user.window.plots.lanes)
    user.slide("step", 1000 / 120)
    until(lambda: user.recorded.results.step[-1] == pytest.approx(1000 / 120))

    user.click("Borrow Loopscope's runner")
    until(lambda: not user.all("step"))
    user.window.do.undo.trigger()
    until(lambda: user.all("step") and user.find("step Hz").text() == "120 Hz")
    run_again(user)
    until(lambda: user.recorded.results.step[-1] == pytest.approx(1000 / 120))
    assert user.find("Borrow Loopscope's runner").isChecked()


def test_the_compact_form_has_three_sliders_and_three_plots_and_stays_on_top(user):
    user.open("sustained-overload").click("Compact")
    compact = user.window.compact
    pump()
    assert compact.windowFlags() & Qt.WindowType.WindowStaysOnTopHint
    assert not user.window.isVisible()
    sliders = [each for each in compact.findChildren(QSlider) if each.isVisible()]
    assert [each.accessibleName() for each in sliders] == ["delta", "maxFrameTime", "maxUpdates"]
    assert list(compact.plots.lanes) == ["delta", "buffer", "updates"]
    sliders[2].setValue(sliders[2].position_of(4))
    assert user.settle().session.trace.loop.values["max_updates"] == 4
    compact.close()
    assert user.window.isVisible()


def test_findings_and_tune_offer_one_choice_when_the_machine_cannot_keep_up(user):
    user.session.simulate(Device(update_cost=6))
    user.session.revise(loop=Loop.of("accumulator", delta=1000 / 240, max_updates=1000))
    user.sees("This machine cannot keep up: choose")
    plan = user.settle().window.planning.tuning
    assert user.all("Apply: Slow motion")
    assert not user.all("Apply fix")
    user.press("Ctrl+5")
    assert user.settle().window.planning.tuning is plan
    user.click("Apply: A longer step")
    user.sees("It did as promised")
    assert user.window.analysis.latest.summary.speed == pytest.approx(1, abs=0.02)


def test_a_promise_that_a_live_run_does_not_keep_is_said_and_undone(user, monkeypatch):
    monkeypatch.setattr(planning, "MEASURING", 1000.0)
    user.go_live().slide("refresh rate", 20)
    before, loop = user.session.loop, Loop.of(max_updates=4)
    at_60_hz = Outcome(loop, {"": score(simulate("60hz", loop))})
    user.window.planning.apply(planning.Offer("", "", at_60_hz))
    user.sees("It did worse than promised")
    assert "60.0 fps" in user.text()
    user.click("Undo")
    assert user.session.loop == before
    assert "promised" not in user.text()


def test_the_status_bar_and_stats_give_the_same_figures_of_the_same_span(user):
    user.go_live().press("Ctrl+3")
    until(lambda: user.window.analysis.figures and len(user.window.analysis.figures.trace) > 20)
    status, latest = user.window.status.figures, user.window.analysis.figures
    stats = [cell.text() for cell in user.window.panels[Tab.STATS].findChildren(QLabel)]
    assert status["fps"].text() in stats
    assert status["span"].text() == f"{latest.scope}:"
    assert latest.scope in stats


def test_no_card_changes_under_the_pointer(user):
    user.open("sustained-overload")
    card = next(each for each in user.window.findChildren(FindingCard) if each.isVisible())
    card.setAttribute(Qt.WidgetAttribute.WA_UnderMouse)
    analysis = user.window.analysis
    analysis.latest = analysis.latest._replace(findings=[])  # as when a live fault passes
    analysis.changed.emit()
    pump()
    assert card.isVisible()
    card.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    until(lambda: not user.all("Show"))


def test_banners_go_with_their_cause_and_show_no_backticks(user, monkeypatch):
    monkeypatch.setattr(notices, "PASSING_MILLISECONDS", 50)
    shown = user.open("144hz").session.notices
    shown.post("saved", "Saved")
    shown.post("error", "`x` is wrong: try `loopscope check`")
    assert "x is wrong: try “loopscope check”" in user.text()
    until(lambda: list(shown.shown) == ["error"])
    user.slide("maxUpdates", 4)
    assert not shown.shown


def test_a_computer_that_holds_the_live_loop_up_is_named_and_the_loop_is_not_blamed(user):
    process = psutil.Process(user.go_live().session.source.link.pid)
    user.frames(130)
    for _ in range(4):
        process.suspend()
        time.sleep(0.15)
        process.resume()
        user.frames(20)
    seen = len(user.recorded)
    until(lambda: user.window.analysis.latest and len(user.window.analysis.latest.trace) >= seen)
    findings = user.window.analysis.latest.findings
    assert "busy-machine" in [finding.id for finding in findings]
    assert not [finding.title for finding in findings if finding.severity != "info"]
