"""Asks which game to run or check."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDoubleSpinBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QWidget,
)

from loopscope import LoopscopeError
from loopscope.hosts.target import UrlTarget, project_python
from loopscope_app.model.my_game import MyGame
from loopscope_app.ui import theme
from loopscope_app.ui.widgets.parts import button, column, describe, label, row

SHORTEST_CHECK, LONGEST_CHECK = 1, 600  # seconds
_GAMES = "Games (*.py *.pyw *.html *.htm);;All files (*)"
_TAPES = "Tapes (*.tape)"
_RUN = "Watch its frames as you play, find the line behind each stutter, and tune it live."
_CHECK = "Plays it unseen on slow and fast displays, and names the line behind any difference."


def _is_url(game: MyGame) -> bool:
    try:
        return isinstance(game.target(), UrlTarget)
    except LoopscopeError:
        return False


class GameDialog(QDialog):
    def __init__(self, parent: QWidget, recent: Sequence[MyGame], *, checking: bool) -> None:
        super().__init__(parent)
        self._recent = {game.text: game for game in recent}
        self._script: Path | None = None
        self.setWindowTitle("Check my game" if checking else "Run my game")
        self.setMinimumWidth(theme.em(50))
        self._make_fields()
        self._form = form = QFormLayout()
        browse = (
            button("File…", "Choose a script or an .html file.", self._ask_for_file),
            button("Folder…", "Choose a folder with an index.html.", self._ask_for_folder),
        )
        form.addRow("Game", games := row(self._games, *browse))
        games.setStretchFactor(self._games, 1)
        other = button("Other…", "Choose another Python.", self._ask_for_python)
        form.addRow("Python", pythons := row(self._python, other))
        self._python_row = pythons
        form.addRow("In folder", self._folder)
        form.addRow("Its files", self._source)
        form.addRow("Press", self._press)
        choose = button("Tape…", "Choose a tape that holds input.", self._ask_for_tape)
        form.addRow("Input from", inputs := row(self._input, choose))
        form.addRow("Devices", self._devices)
        form.addRow("Play for", self._seconds)
        form.setRowVisible(inputs, checking)
        for field in (self._press, self._devices, self._seconds):
            form.setRowVisible(field, checking)
        self._complaint = label(role="wrong")
        go = button("Check" if checking else "Run", "Start the game.", self.accept, primary=True)
        go.setDefault(True)
        words = f"{_CHECK if checking else _RUN} The game needs no changes."
        buttons = row(self._complaint, button("Cancel", "Close this.", self.reject), go)
        buttons.setStretchFactor(self._complaint, 1)
        self.setLayout(column(label(words), form, None, buttons, margin=14, spacing=12))
        self._games.editTextChanged.connect(self._on_game_changed)
        self._on_game_changed()

    def ask(self) -> MyGame | None:
        game = self._game() if self.exec() else None
        self.deleteLater()
        return game

    def accept(self) -> None:
        try:
            self._game().target()
        except LoopscopeError as error:
            empty = not self._games.currentText().strip()
            self._complaint.setText("Choose a game first." if empty else str(error))
        else:
            super().accept()

    def _make_fields(self) -> None:
        examples = "game.py, python -m game, http://localhost:5173, index.html or its folder"
        self._games = describe(QComboBox(), "Game", f"For instance {examples}.")
        self._games.setEditable(True)
        self._games.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self._games.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self._games.addItems(list(self._recent))
        if entry := self._games.lineEdit():
            entry.setPlaceholderText("A script, a command, a URL, an .html file or a folder")
            entry.selectAll()
        self._python = describe(QLineEdit(), "Python", "The one that has the game's packages.")
        self._folder = describe(QLineEdit(), "In folder", "Where the command is run.")
        self._folder.setPlaceholderText(str(Path.cwd()))
        self._source = describe(QLineEdit(), "Its files", "The folder that the server serves.")
        self._source.setPlaceholderText("Optional: the game's folder, so that it can be patched")
        self._press = describe(
            QLineEdit(), "Press", "space@1 taps a key at 1 s, and right@0.5-2 holds one."
        )
        self._press.setPlaceholderText(
            "The keys that the game uses, or for instance: space@1 right@0.5-2"
        )
        self._input = describe(QLineEdit(), "Input from", "Its keys and mouse are played back.")
        self._input.setPlaceholderText("Optional: a tape from loopscope record --keys")
        self._devices = describe(
            QLineEdit(), "Devices", "Each is compared with the game's own rate."
        )
        self._devices.setPlaceholderText("The usual four, or for instance: 165 weak-phone")
        self._seconds = describe(QDoubleSpinBox(), "Play for", "How long the game is played.")
        self._seconds.setRange(SHORTEST_CHECK, LONGEST_CHECK)
        self._seconds.setDecimals(0)
        self._seconds.setSuffix(" s")
        self._seconds.setValue(MyGame("").seconds)
        self._seconds.setFixedWidth(theme.em(7))

    def _game(self) -> MyGame:
        typed = MyGame(self._games.currentText().strip())
        # A script is remembered by its whole path, so that it is found from any folder.
        text = str(typed.script) if typed.script and Path(typed.text).exists() else typed.text
        source = self._source.text().strip() if _is_url(typed) else ""
        return MyGame(
            text,
            self._python.text().strip() if typed.script else "",
            self._folder.text().strip() or str(Path.cwd()) if typed.is_command else source,
            self._press.text().strip(),
            self._seconds.value(),
            self._devices.text().strip(),
            self._input.text().strip(),
        )

    def _on_game_changed(self) -> None:
        text = self._games.currentText().strip()
        game = self._recent.get(text) or MyGame(text)
        if text in self._recent:
            self._folder.setText(game.folder)
            self._source.setText(game.folder)
            self._press.setText(game.press)
            self._seconds.setValue(game.seconds)
            self._devices.setText(game.devices)
            self._input.setText(game.input)
        if (script := game.script) and script != self._script:
            self._python.setText(game.python or str(project_python(script)))
        self._script = script
        self._form.setRowVisible(self._python_row, script is not None)
        self._form.setRowVisible(self._folder, game.is_command)
        self._form.setRowVisible(self._source, _is_url(game))
        self._complaint.clear()

    def _start_folder(self) -> str:
        return str(self._script.parent) if self._script else ""

    def _ask_for_file(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Your game", self._start_folder(), _GAMES)[0]:
            self._games.setEditText(file)

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Your game", self._start_folder()):
            self._games.setEditText(folder)

    def _ask_for_tape(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Input", self._start_folder(), _TAPES)[0]:
            self._input.setText(file)

    def _ask_for_python(self) -> None:
        # A virtual environment's Python is a link, and is another Python once that is followed.
        keep_links = QFileDialog.Option.DontResolveSymlinks
        if file := QFileDialog.getOpenFileName(
            self, "Python", self._start_folder(), options=keep_links
        )[0]:
            self._python.setText(file)
