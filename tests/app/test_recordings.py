"""The unsaved recordings on disk."""

import numpy as np

from loopscope import ManualFrameSource, Runner, reproduce
from loopscope.formats.tape.lines import header_line
from loopscope.formats.tape.recorder import Recorder
from loopscope.tapes.events import Marker
from loopscope_app.loop_process import recordings
from loopscope_app.loop_process.parts import PartWriter
from loopscope_app.loop_process.recordings import Recording


def recorded(parts):
    """A recording of so many parts, with a hundred frames in each."""
    recording, runner, source = Recording.new(), Runner(), ManualFrameSource()
    writer = PartWriter(recording, header_line())
    recorder = Recorder(writer.write)
    runner.watchers = (recorder,)
    runner.run(bool, source)
    for _ in range(parts):
        source.run(np.random.default_rng(0).uniform(10, 30, 100))
        recorder.flush()
        writer.begin_part(recorder.frames, header_line())
        recorder.store_state()
    return recording


def size(recording):
    return sum(part.stat().st_size for part in recording.parts)


def test_pruning_drops_the_oldest_parts_and_the_rest_still_replays():
    recording = recorded(4)
    recordings.prune(size(recording) * 0.6)
    tape = recording.read()
    assert len(tape) == 200
    assert np.array_equal(reproduce(tape).results.time_buffer, tape.results.time_buffer)


def test_a_run_in_progress_has_a_limit_of_its_own_and_is_not_offered():
    recording = recorded(3)
    lock = recording.lock()
    recordings.prune(0)
    assert len(recording.parts) == 3
    recordings.prune(0, running_limit=0)
    assert len(recording.parts) == 1
    assert recordings.interrupted() is None
    lock.unlock()
    assert recordings.interrupted() == recording


def test_a_folder_from_the_first_release_opens_whole():
    recording = recorded(2)
    (recording.folder / "markers.json").write_text('[{"type":"marker","frame":150,"text":"mine"}]')
    (recording.folder / "changes.json").write_text('[{"type":"marker","frame":9,"text":"144hz"}]')
    tape = recording.read()
    assert (len(tape), tape.markers) == (200, (Marker(9, "144hz"), Marker(150, "mine")))
