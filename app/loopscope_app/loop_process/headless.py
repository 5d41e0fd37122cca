"""Records the built-in loop with no window."""

import signal
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QTimer

from loopscope import Frame, Loop
from loopscope.devices import Device
from loopscope.formats.tape.lines import header_line
from loopscope.formats.tape.recorder import Recorder, TapeFile
from loopscope_app.loop_process.loop import LiveLoop
from loopscope_app.loop_process.setup_lines import live_origin
from loopscope_app.scenes import SceneSettings


def record_built_in(
    out: Path,
    loop: Loop,
    device: Device,
    *,
    name: str,
    seconds: float | None,
    overwrite: bool,
    on_start: Callable[[], object],
) -> int:
    """Run until `seconds` have passed or Ctrl-C is pressed. Returns how many frames there were."""
    app = QCoreApplication([])
    live, remaining = (
        LiveLoop(loop, device, SceneSettings().build()),
        (seconds or float("inf")) * 1000,
    )
    errors: list[BaseException] = []

    def count(frame: Frame) -> None:
        nonlocal remaining
        remaining -= frame.display
        if remaining < frame.display / 2:
            live.machine.stop()
            app.quit()

    def fail(kind: object, error: BaseException, traceback: object) -> None:
        errors.append(error)
        app.quit()

    header = header_line(name, hz=device.hz, origin=live_origin(device, SceneSettings()))
    with closing(TapeFile(out, header, overwrite=overwrite)) as file:
        live.recorders, live.on_frame = [Recorder(file.write)], count
        sys.excepthook = fail  # Qt hands it what is raised inside the event loop
        # By way of a timer, as a quit is lost if it comes before the event loop has begun.
        signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, app.quit))
        on_start()
        live.run()
        app.exec()
        sys.excepthook = sys.__excepthook__
        live.flush()
    if errors:
        raise errors[0]
    return live.recorders[0].frames
