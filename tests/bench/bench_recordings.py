"""Opening the list of recordings, from the click until it is painted."""

import time

from harness import apart, within

RECORDINGS = 1000


def open_the_list():
    from PySide6.QtWidgets import QApplication

    from deltas import jittered, measured
    from loopscope.formats.tape.writer import tape_lines
    from loopscope_app import jobs
    from loopscope_app.loop_process.recordings import Recording
    from user import User, until

    tape = b"".join(tape_lines(measured(jittered(60, 5)).tape))
    for number in range(RECORDINGS):
        (recording := Recording.new()).part_from(0).write_bytes(tape)
        recording.settle()
        if number % 5 == 0:
            recording.store_about(f"Run {number}", "")
    app, times = QApplication([]), []
    for _ in ("before any tape has been read", "in a later window"):
        user = User()
        app.processEvents()
        start = time.perf_counter()
        user.window.do.recordings.trigger()
        user.window.do.recordings_list.grab()
        times.append(time.perf_counter() - start)
        assert user.window.do.recordings_list.table.rowCount() == RECORDINGS
        until(lambda: not jobs.any_busy())
        user.leave()
    return times


def measure():
    first, later = apart(open_the_list)
    yield within("Open a list of 1,000 recordings, the first time", first, 0.3)
    yield within("Open a list of 1,000 recordings, with verdicts and plots", later, 0.3)
