"""The page that takes the dashboard's place while a check runs, and shows its result."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from loopscope.check.result import CheckResult, DeviceRun
from loopscope.reports.check_text import held_back_text, places_text
from loopscope_app.model.checking import Checking
from loopscope_app.model.fixing import Fixing, fix_game
from loopscope_app.notices import Notices
from loopscope_app.ui import theme
from loopscope_app.ui.check.curves import Curves
from loopscope_app.ui.check.devices import DeviceCards, colour_of
from loopscope_app.ui.check.faults import Faults, listed
from loopscope_app.ui.fix.dialog import FixDialog
from loopscope_app.ui.fix.pictures import Pictures
from loopscope_app.ui.my_game import MyGameRequests
from loopscope_app.ui.saving import Saving
from loopscope_app.ui.widgets.banner import Banner
from loopscope_app.ui.widgets.parts import (
    Tag,
    boxed,
    button,
    card,
    column,
    label,
    progress_bar,
    row,
    scrolling,
)
from loopscope_app.ui.widgets.snippet import Code

MARGIN = 14
MOST_FOUND = 7  # lines, while the check is under way
PICTURES_SHARE = 62  # per cent of the width
MIDDLE_WEIGHT, CURVES_WEIGHT = 5, 2  # their shares of a height that is too small for both
_TAG_COLOURS = {"same": "updates", "differs": "lost", "unknown": "buffer"}
_UNDER_WAY = (
    "A copy of it is being played unseen, on a virtual clock, so your files stay as they are."
)


def _method(result: CheckResult) -> str:
    played = f"Played for up to {result.seconds:g} s on each device, on a virtual clock."
    compared = [f"Compared {listed(result.compared)}."] if result.compared else []
    return " ".join([played, *result.notes, *compared, held_back_text(result)]).strip()


class CheckPage(QWidget):
    def __init__(
        self,
        checking: Checking,
        notices: Notices,
        requests: MyGameRequests,
        saving: Saving,
        learn: Callable[[str], object],
    ) -> None:
        super().__init__()
        self._checking, self._saving, self._learn = checking, saving, learn
        self._fixer: FixDialog | None = None
        self._fixed_result: CheckResult | None = None
        """The result that the dialog belongs to."""
        banner = Banner(notices, ("saved", "error", "fault"))
        parts = self._make_header(requests), banner, self._make_progress(), self._make_result()
        self.setLayout(layout := column(*parts, margin=MARGIN, spacing=10))
        for stretchy in (self._result, self._state):
            layout.setStretchFactor(stretchy, 1)
        checking.progressed.connect(self._show_progress)
        checking.pointed.connect(self._show_playing)
        for signal in (checking.changed, theme.changes().changed):
            signal.connect(self._refresh)
        self._refresh()

    def export(self) -> None:
        from loopscope.reports.check_page import check_page
        from loopscope.reports.fix_page import fix_page

        if (result := self._checking.result) and (game := self._checking.game):
            fix = (
                self._fixer.fixing.result if self._fixer and self._fixed_result is result else None
            )
            page = partial(fix_page, fix) if fix else partial(check_page, result)
            self._saving.ask_to_export(lambda _: page(), f"{game.name} check")

    def fix(self) -> None:
        """A patch that was found for this result is shown again, and not looked for again."""
        checking = self._checking
        if not (checking.game and checking.result):
            return
        if self._fixer and not (
            self._fixer.fixing.result and self._fixed_result is checking.result
        ):
            self._fixer.deleteLater()
            self._fixer = None
        if not self._fixer:
            fixing = Fixing(self, checking.game, fix_game(checking.game, checking.result))
            fixing.changed.connect(self._show_buttons)
            after = {"Check again": checking.again}
            self._fixer = FixDialog(self, fixing, after, self.export)
            self._fixed_result = checking.result
        checking.play(False)
        self._fixer.open()

    def _show_fix(self) -> None:
        if self._fixer:
            self._fixer.open()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The pictures and the fault take the height that they need, and the plot the rest."""
        width, beside = self.width() - 2 * MARGIN, self._checking.finding is not None
        if beside:
            share = 0 if self.pictures.isHidden() else width * PICTURES_SHARE // 100
            heights = (
                self.pictures.height_at(share),
                self.faults.heightForWidth(width - share - MARGIN),
            )
        else:  # with no fault to show, the pictures have the whole width
            heights = self.pictures.height_at(width), self.faults.heightForWidth(width)
        directions = QBoxLayout.Direction
        self._middle_parts.setDirection(
            directions.LeftToRight if beside else directions.BottomToTop
        )
        self._side.setMaximumHeight(self.height() if beside else heights[1] + 2)
        self._middle.setMaximumHeight((max(heights) if beside else sum(heights) + MARGIN) + 2)

    def _make_header(self, requests: MyGameRequests) -> QWidget:
        self._name, self._engine = label(role="title", wrap=False), label(role="muted", wrap=False)
        self._name.setMinimumWidth(1)
        self._export = button("Export report…", "Save all this as one web page.", self.export)
        self._again = button(
            "Check again", "After an edit, see what it fixed.", self._checking.again
        )
        self._fix = button(
            "Fix it", "Find a patch, and prove it. No file changes yet.", self.fix, primary=True
        )
        self._applied = button("Applied fix…", "See the patch, or undo it.", self._show_fix)
        return boxed(
            row(
                button("← Dashboard", "Go back to the plots.", requests.leave_check),
                self._name,
                self._engine,
                None,
                button("Change…", "Check another game, or with other keys.", requests.ask_to_check),
                button(
                    "Run it", "Play this game, with the plots and sliders.", requests.run_checked
                ),
                self._export,
                self._again,
                self._applied,
                self._fix,
                spacing=8,
            )
        )

    def _make_progress(self) -> QWidget:
        self._bar, self._doing, self._problem = progress_bar(), label(role="large"), label()
        self._bar.setAccessibleName("Progress")
        self._problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        cancel = button("Stop", "Stop the check, and show what is known.", self._checking.cancel)
        self._found_title, self._found = label("Found so far", "title"), Code()
        self._found.setAccessibleName("Found so far")
        self._working = card(
            "info",
            self._doing,
            label(_UNDER_WAY, "muted"),
            row(self._bar, cancel, spacing=10),
            self._found_title,
            self._found,
            spacing=9,
        )
        self._failed = card("error", label("Not checked", "large"), self._problem, spacing=9)
        self._state = boxed(
            row(None, cards := column(None, self._working, self._failed, None), None)
        )
        for each in (self._working, self._failed):
            each.setFixedWidth(theme.em(46))
        cards.setContentsMargins(0, 0, 0, theme.em(6))
        return self._state

    def _make_result(self) -> QWidget:
        checking = self._checking
        self._tag, self._summary = Tag(scale=1.15), label(role="large")
        verdict = row(self._tag, self._summary, spacing=12)
        verdict.setStretchFactor(self._summary, 1)
        self.devices, self.faults = DeviceCards(), Faults(checking, self._learn)
        self.pictures, self.curves = Pictures(checking, self._colour_of), Curves(checking)
        self._play = button(
            "Play", "Play or pause (Space).", lambda: checking.play(not checking.playing)
        )
        self._play.setParent(self.curves)  # in the corner that its axes leave
        self._side = side = scrolling(self.faults)
        self._middle_parts = middle = row(self.pictures, side, spacing=MARGIN)
        self._middle = boxed(middle)
        middle.setStretchFactor(self.pictures, PICTURES_SHARE)
        middle.setStretchFactor(side, 100 - PICTURES_SHARE)
        self._method = label(role="muted")
        self._method.setAccessibleName("How it was checked")
        parts = verdict, self.devices, self._middle, self.curves, self._method
        self._result = boxed(whole := column(*parts, spacing=11))
        whole.addStretch()
        whole.setStretchFactor(self._middle, MIDDLE_WEIGHT)
        whole.setStretchFactor(self.curves, CURVES_WEIGHT)
        return self._result

    def _refresh(self) -> None:
        checking, result, busy = self._checking, self._checking.result, self._checking.job.busy
        name = checking.game.name if checking.game else ""
        self._name.setText(name)
        self._engine.setText(result.engine if result else "")
        self._doing.setText(f"Checking {name}…")
        self._problem.setText(checking.problem[:1].upper() + checking.problem[1:])
        self._working.setVisible(busy)
        self._failed.setVisible(bool(checking.problem))
        self._state.setVisible(busy or bool(checking.problem))
        self._again.setEnabled(not busy)
        self._show_buttons()
        # An earlier verdict must not be taken for one on the game as it is now.
        current = result is not None and not busy and not checking.problem
        self._export.setEnabled(current)
        self._result.setVisible(current)
        self._show_progress()
        if result and current:
            self._tag.say(result.verdict.upper(), _TAG_COLOURS[result.verdict])
            self._summary.setText(result.summary)
            self.devices.show_result(result)
            self.faults.show_result(result)
            self.curves.show_finding()
            self._play.setFixedSize(theme.em(4.4), theme.em(1.9))
            pictured, plotted = bool(result.pictured), bool(self.curves.curves)
            self.pictures.setVisible(pictured)
            self.curves.setVisible(pictured or plotted)
            self._method.setText(_method(result))
            self._fit()

    def _show_progress(self) -> None:
        self._bar.setValue(round(100 * self._checking.job.progress))
        known = self._checking.so_far
        places = [place for each in known.findings for place in each.lines] if known else []
        text = "\n".join(line.strip() for line in places_text(places, MOST_FOUND))
        if text != self._found.toPlainText():
            self._found.setPlainText(text)
        for each in (self._found_title, self._found):
            each.setVisible(bool(places))

    def _show_buttons(self) -> None:
        checking, result = self._checking, self._checking.result
        is_current = not (checking.job.busy or checking.problem)
        is_applied = bool(self._fixer and self._fixer.fixing.undo_command)
        is_this = self._fixed_result is result
        self._fix.setVisible(
            bool(is_current and result and result.findings) and not (is_applied and is_this)
        )
        self._applied.setVisible(is_applied and not checking.job.busy)

    def _colour_of(self, run: DeviceRun) -> str:
        return colour_of(self._checking.result, run.device) if self._checking.result else "text"

    def _show_playing(self) -> None:
        self._play.setText("Pause" if self._checking.playing else "Play")
