"""The menu bar, and the menus that list what there is when they are opened."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar

from loopscope import Loop, policies
from loopscope.formats.loading import built_in_tapes
from loopscope_app.lessons import course
from loopscope_app.model.layout import Layout, Tab
from loopscope_app.model.session import Session
from loopscope_app.model.transport import Transport
from loopscope_app.sources.setup import Comparison
from loopscope_app.ui.actions import Act, Actions
from loopscope_app.ui.lesson_mode import LessonMode
from loopscope_app.ui.opening import Opening
from loopscope_app.ui.widgets.parts import literal

Entries = Iterable[tuple[str, Act] | None]
"""The text and the effect of each. None is a separator."""


class MenuBar(QMenuBar):
    def __init__(
        self,
        session: Session,
        transport: Transport,
        layout: Layout,
        actions: Actions,
        opening: Opening,
        lessons: LessonMode,
    ) -> None:
        super().__init__()
        self._session, self._layout, self._opening = session, layout, opening
        self._transport, a = transport, actions
        self._actions = actions
        self.sources = self._listing("Source", self._sources)
        self.comparisons = self._listing("Compare with", self._comparisons)
        self.exports = self._fill(
            self._submenu("Export"),
            [a.export_report, a.export_plots, a.copy_markdown],
            [a.save, a.save_selection, a.save_what_if],
        )
        built_in = self._listing("Built-in tapes", self._built_in_tapes)
        self._menu(
            "&File",
            [a.run_game, a.check_game],
            [a.recordings, a.open, a.paste, built_in],
            [a.describe, a.keep_selection, self.exports],
            [a.quit],
        )
        self._menu(
            "L&oop",
            [a.run, a.previous_frame, a.next_frame, a.stop, a.back_to_live, a.run_again],
            [a.undo, a.redo, a.reset, a.code],
            [a.hitch, a.switch_tab],
            [self.sources, self.comparisons],
        )
        self.view = self._menu(
            "&View",
            a.zoom_and_pan,
            [a.previous_anomaly, a.next_anomaly, a.marker, *a.selecting],
            a.tabs,
            [a.compact, a.dark, a.presenting, a.mute],
        )
        self._lessons = {
            name: self._entry(self, f"{number}. {title}", partial(lessons.go_to, name))
            for number, (name, title) in enumerate(course.titles().items(), 1)
        }
        menu = self._menu(
            "&Lessons", [a.course, a.open_lesson], self._lessons.values(), [a.hand_in, a.collect]
        )
        menu.aboutToShow.connect(self._show_progress)
        self._menu("&Help", [a.shortcuts, a.browser_recorder])

    def _menu(self, title: str, *groups: Iterable[QAction | QMenu]) -> QMenu:
        return self._fill(self.addMenu(title), *groups)

    @staticmethod
    def _fill(menu: QMenu, *groups: Iterable[QAction | QMenu]) -> QMenu:
        for group in groups:
            if not menu.isEmpty():
                menu.addSeparator()
            for item in group:
                menu.addAction(item.menuAction() if isinstance(item, QMenu) else item)
        return menu

    def _submenu(self, title: str) -> QMenu:
        menu = QMenu(title, self)
        menu.menuAction().setMenuRole(QAction.MenuRole.NoRole)
        return menu

    def _listing(self, title: str, entries: Callable[[], Entries]) -> QMenu:
        menu = self._submenu(title)

        def fill() -> None:
            menu.clear()
            for entry in entries():
                if entry:
                    menu.addAction(self._entry(menu, *entry))
                else:
                    menu.addSeparator()

        menu.aboutToShow.connect(fill)
        return menu

    @staticmethod
    def _entry(owner: QMenu | QMenuBar, text: str, act: Act) -> QAction:
        action = QAction(literal(text), owner)
        action.setMenuRole(QAction.MenuRole.NoRole)
        action.triggered.connect(lambda: act())
        return action

    def _show_progress(self) -> None:
        for number, (name, title) in enumerate(course.listing().items(), 1):
            self._lessons[name].setText(literal(f"{number}. {title}"))

    def _built_in_tapes(self) -> Entries:
        for name, path in built_in_tapes().items():
            title = name.replace("-", " ").capitalize().replace("hz", " Hz")
            yield title, partial(self._opening.open, [str(path)])

    def _sources(self) -> Entries:
        session = self._session
        yield "Run my game…", self._actions.run_game.trigger
        yield "Live loop", self._transport.to_built_in_loop
        if session.own_loop:
            yield "This recording, as a tape", session.study_recording
        yield "Simulated device", lambda: session.simulate(session.setup.device)
        yield None
        yield from self._built_in_tapes()

    def _comparisons(self) -> Entries:
        if loop := self._session.loop:
            yield "These settings, pinned", partial(self._compare, loop)
        yield "A recording…", self._actions.recordings.trigger
        yield "A file…", partial(self._opening.ask_to_open, compare=True)
        yield None
        yield from ((name, partial(self._compare, Loop.of(name))) for name in policies.NAMES)

    def _compare(self, loop: Loop) -> None:
        self._session.compare(Comparison.of(loop))
        self._layout.show_tab(Tab.COMPARE)
