import errno
import gzip
import json
from pathlib import Path

import numpy as np
import pytest

from deltas import even, rough, simulated
from loopscope import (
    FileError,
    Loop,
    ManualClock,
    ManualFrameSource,
    Runner,
    Tape,
    load,
    play,
    policies,
    record,
    reproduce,
    save,
    summarise,
)
from loopscope.formats.loading import built_in_tapes
from loopscope.formats.tape import reader
from loopscope.formats.tape.lines import header_line
from loopscope.formats.tape.reader import TapeReader, read_tape
from loopscope.formats.tape.recorder import Recorder, TapeFile
from loopscope.loops.frame import OVER_BUDGET
from loopscope.replay.playing import excerpt
from loopscope.tapes.events import Marker

VERSION_1 = Path(__file__).parent / "reference" / "version-1.tape"
HEADER = '{"format":"loopscope-tape","version":1}\n'
FRAMES = '{"type":"frames","raw_delta":[16,17]}\n'


class Game:
    """A running loop whose updates and listeners take uneven times."""

    def __init__(self, policy="matter"):
        self.clock, self.source = ManualClock(), ManualFrameSource()
        self.random = np.random.default_rng(1)
        self.runner = Runner(policy, clock=self.clock)
        self.runner.on("tick", lambda event: self.work(2))
        self.written = [header_line()]

    def work(self, most):
        self.clock.advance(self.random.uniform(0, most))

    def start(self):
        self.runner.run(lambda step: self.work(24), self.source, lambda alpha: self.work(5))

    def watch(self):
        self.runner.watchers = (Recorder(self.written.append, every=0),)

    def tape(self):
        return read(b"".join(self.written).decode())


def read(text):
    reading = TapeReader()
    reading.feed(text)
    reading.finish()
    return reading.tape()


def same(results, others):
    return all(np.array_equal(ours, theirs) for ours, theirs in zip(results, others, strict=True))


def eventful(policy="matter"):
    game = Game(policy)
    game.watch()
    game.start()
    game.source.run(rough(1, 120))
    name, setting = next(iter(game.runner.loop.declared.items()))
    game.runner.configure(**{name: setting.usual[3]})
    game.source.run(rough(2, 80))
    game.runner.loop = Loop.of("steady", delta=5)
    game.source.run(rough(3, 40))
    game.runner.loop = Loop.of(policy)
    game.start()
    game.source.run(rough(4, 40))
    return game


@pytest.mark.parametrize("policy", policies.NAMES)
def test_a_recording_is_reproduced_bit_for_bit_from_its_inputs(policy, tmp_path):
    tape = eventful(policy).tape()
    assert [change.frame for change in tape.changes] == [0, 120, 200, 240]
    assert (tape.results.stop == OVER_BUDGET).any()
    save(tape, tmp_path / "copy.tape")
    copy = load(tmp_path / "copy.tape")
    assert same(copy.results, tape.results)
    for compiled in (False, True):
        assert same(reproduce(copy, compiled=compiled).results, tape.results)


@pytest.mark.parametrize("policy", policies.NAMES)
def test_an_excerpt_stands_alone(policy, tmp_path):
    whole = eventful(policy).tape()
    for start, stop in [(0, 50), (1, 2), (77, 260), (120, 121), (200, 230), (239, 281)]:
        save(excerpt(whole, start, stop), tmp_path / "part.tape", overwrite=True)
        part = load(tmp_path / "part.tape")
        assert same(reproduce(part).results, whole.results.rows(start, stop))


def test_a_recording_that_starts_in_mid_run_has_no_priming_frame(tmp_path):
    game = Game()
    game.start()
    game.source.run(rough(5, 160))
    with record(game.runner, tmp_path / "late.tape", name="late"):
        game.source.run(rough(6, 60))
    game.source.step(16)
    tape = load(tmp_path / "late.tape")
    assert (tape.name, tape.deltas.tolist()) == ("late", rough(6, 60).tolist())
    assert same(reproduce(tape).results, tape.results)
    assert play(tape, tape.loop).results.frame_delta[0] == tape.results.frame_delta[0]


def test_a_recording_survives_an_engine_that_raises():
    game = Game()
    game.watch()
    game.start()
    game.source.run(even(60, 0.5))
    with pytest.raises(ZeroDivisionError):
        game.runner.tick(lambda step: 1 / 0, game.source.clock.advance(17))
    game.source.run(even(60, 0.5))
    tape = game.tape()
    assert len(tape) == 60
    assert same(reproduce(tape).results, tape.results)


def test_what_if_uses_each_frames_mean_cost():
    frames = {"raw_delta": [33, 1, 33], "updates": [2, 0, 1], "update_costs": [1, 3, 7]}
    tape = read(HEADER + json.dumps({"type": "frames", **frames}))
    trace = play(tape, Loop.of(delta=4))
    assert trace.update_cost.tolist() == [2, 2, 7]
    assert trace.raw_delta.tolist() == [33, 1, 33]


def test_version_1_stays_readable():
    tape = load(VERSION_1)
    assert (tape.name, len(tape), tape.markers) == ("Version 1", 60, (Marker(12, "a jump"),))
    assert [str(change.loop) for change in tape.changes] == [
        "matter",
        "matter with step (delta) = 1000/240 ms",
        "steady with smoothing (smooth_off_grid) = off",
    ]
    assert same(reproduce(tape).results, tape.results)


def test_a_tape_written_by_hand_needs_only_deltas():
    loop = '{"type":"loop","policy":"godot","settings":{"physics_ticks_per_second":125}}\n'
    trace = play(read(HEADER + loop + FRAMES + "\n" + FRAMES))
    assert (trace.loop, len(trace)) == (Loop.of("godot", delta=8), 4)
    assert trace.simulated.sum() == pytest.approx(66, abs=12)


def test_other_languages_spellings_of_numbers_are_understood():
    header = '{"format":"loopscope-tape","version":1.0,"name":null}\n'
    tape = read(header + '{"type":"frames","raw_delta":["16.5"],"updates":[2.0],"rendered":[0]}')
    assert (tape.name, tape.deltas[0], tape.results.updates[0]) == ("", 16.5, 2)
    assert not tape.results.rendered[0]


def test_text_may_arrive_in_any_pieces():
    game, reading = eventful(), TapeReader()
    text = b"".join(game.written).decode()
    for start in range(0, len(text), 97):
        reading.feed(text[start : start + 97])
    assert same(reading.tape().results, game.tape().results)


def test_files_that_continue_each_other_are_one_tape(tmp_path):
    game = eventful()
    header, *lines = game.written
    for name, part in (("a", lines[:100]), ("b", lines[100:])):
        (tmp_path / name).write_bytes(header + b"".join(part))
    assert same(read_tape(tmp_path / "a", tmp_path / "b").results, game.tape().results)


def test_a_torn_last_line_is_harmless():
    *whole, last = eventful().written
    before = b"".join(whole[:8]).decode()
    for cut in range(len(last) - 1):
        assert len(read(before + last[:cut].decode())) == 6
    assert len(read(before + "\0" * 300)) == 6


def test_forgetting_keeps_a_tape_that_can_be_reproduced():
    game, reading = Game(), TapeReader()
    game.watch()
    game.start()
    for seed in range(5):
        game.source.run(rough(seed, 100))
        game.runner.watchers[0].store_state()
    game.written.append(b'{"type":"marker","frame":10,"text":"old"}\n')
    game.written.append(b'{"type":"marker","frame":450,"text":"new"}\n')
    reading.feed(b"".join(game.written).decode())
    whole = reading.tape()
    reading.forget(keep=150)
    game.source.run(rough(9, 20))
    reading.feed(b"".join(game.written[-21:]).decode())

    kept = reading.tape()
    assert (kept.first_frame, len(kept), kept.markers) == (300, 220, (Marker(150, "new"),))
    assert kept.start_time == whole.edges[300]
    assert same(kept.results, game.tape().results.rows(300, 520))
    assert same(reproduce(kept).results, kept.results)
    assert len(whole) == 500


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"type":"frames","raw_delta":[16,-1]}', "negative"),
        ('{"type":"frames","raw_delta":[16,NaN]}', "NaN is not a finite"),
        ('{"type":"frames","raw_delta":[1],"shown":["nan"]}', "shown"),
        ('{"type":"frames","raw_delta":[1e999]}', "not finite"),
        ('{"type":"frames","raw_delta":[1e9]}', "86400000"),
        ('{"type":"frames","raw_delta":[16,"a"]}', "raw_delta"),
        ('{"type":"frames","raw_delta":[16],"updates":[1,1]}', "updates has 2 values where 1"),
        ('{"type":"frames","raw_delta":[16],"updates":[2],"update_costs":[1]}', "update_costs"),
        ('{"type":"frames","raw_delta":[1],"updates":[9000000000]}', "up to 2,000,000,000"),
        ('{"type":"frames","raw_de', "cut short"),
        ('{"type":"exec"}', "exec"),
        ('{"type":"loop","policy":"os.system"}', "no policy"),
        ('{"type":"loop","policy":"matter","settings":{"delta":0}}', "delta must be"),
        ('{"type":"loop","policy":"matter","state":{"history_end":9999}}', "history_end"),
    ],
)
def test_damage_is_refused_with_the_line_and_the_cause(line, cause, tmp_path):
    (path := tmp_path / "bad.tape").write_text(HEADER + FRAMES + line + "\n" + FRAMES)
    with pytest.raises(FileError, match=f"bad.tape: line 3: .*{cause}"):
        load(path)


def test_a_newer_version_is_refused():
    with pytest.raises(FileError, match=r"line 1: .*version 3.*update Loopscope"):
        read('{"format":"loopscope-tape","version":3,"hz":"any"}\n' + FRAMES)


@pytest.mark.parametrize("limit", ["MAX_FRAMES", "MAX_BYTES", "MAX_STATES", "MAX_UPDATES"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(reader, limit, 1)
    with pytest.raises(FileError, match="up to"):
        load(VERSION_1)


def test_a_short_file_cannot_demand_much_memory():
    costed = '{"type":"frames","raw_delta":[1],"updates":[1],"update_costs":[1]}\n'
    with pytest.raises(FileError, match="lacks the costs"):
        read(HEADER + costed + '{"type":"frames","raw_delta":[1],"updates":[1900000000]}\n')


def test_a_full_disk_ends_the_recording_and_not_the_game(tmp_path, monkeypatch):
    class SmallDisk:
        def __init__(self, file):
            self.file = file

        def __getattr__(self, name):
            return getattr(self.file, name)

        def __enter__(self):
            return self

        def __exit__(self, *error):
            self.file.close()

        def write(self, data):
            if self.file.tell() >= 6000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return self.file.write(data[: 6000 - self.file.tell()])

    game, path, real_open = Game(), tmp_path / "full.tape", Path.open
    game.start()
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", lambda *a, **k: SmallDisk(real_open(*a, **k)))
        with pytest.warns(UserWarning, match="No space left") as said, record(game.runner, path):
            for _ in range(50):
                game.source.step(16)
                game.runner.watchers[0].flush()
    assert len(said) == 1
    assert path.read_bytes().endswith(b"}\n")
    assert 0 < len(load(path)) < 50


def test_nothing_is_overwritten_unasked_or_left_half_written(tmp_path):
    (path := tmp_path / "mine.tape").write_text("precious")
    with pytest.raises(FileError, match="exists already"):
        save(Tape([16]), path)
    with pytest.raises(FileError, match="exists already"):
        TapeFile(path, header_line())
    with pytest.raises(ZeroDivisionError):
        save(Tape(even(60, 100)), path, overwrite=True, progress=lambda done: 1 / (done == 0))
    with pytest.raises(FileError, match="missing"):
        save(Tape([16]), tmp_path / "missing" / "a.tape")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "precious")


def test_a_simulated_run_keeps_everything_through_a_file(tmp_path):
    trace = simulated("slow-laptop", "matter", delta=5)
    save(trace.to_tape().with_markers([Marker(3, "é\n\u2028")]), tmp_path / "run.tape")
    (tmp_path / "run.gz").write_bytes(gzip.compress((tmp_path / "run.tape").read_bytes()))
    tape = load(tmp_path / "run.gz")
    assert (tape.hz, tape.markers) == (60, (Marker(3, "é\n\u2028"),))
    assert summarise(play(tape)) == summarise(trace)
    assert same(reproduce(tape).results, trace.results)


@pytest.mark.parametrize("policy", policies.NAMES)
def test_a_frame_tape_keeps_deltas_and_settings(policy, tmp_path):
    tape = simulated("browser-1ms", policy, seconds=1).tape
    save(tape, tmp_path / "frames.json")
    copy = load(tmp_path / "frames.json")
    assert (copy.deltas.tolist(), copy.loop) == (tape.deltas.tolist(), tape.loop)


@pytest.mark.parametrize(
    ("options", "loop"),
    [
        ({"maxFrameTime": 50}, Loop.of(max_frame_time=50)),
        ({"fixedFps": 50, "maxFps": None}, Loop.of("accumulator", delta=20)),
        ({"policy": "bevy"}, Loop.of("bevy")),
    ],
)
def test_a_frame_tapes_options_choose_its_loop(options, loop, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"options": options, "deltas": [16]}))
    assert play(load(tmp_path / "a.json")).loop == loop


@pytest.mark.parametrize(
    "deltas", ["[16,-2]", "[NaN]", "[Infinity]", '["NaN"]', "[null]", "16", "[16"]
)
def test_a_bad_frame_tape_is_refused(deltas, tmp_path):
    (tmp_path / "a.json").write_text(f'{{"deltas":{deltas}}}')
    with pytest.raises(FileError, match="not a valid frame tape"):
        load(tmp_path / "a.json")


def test_built_in_tapes_open_by_name_or_by_title():
    assert len(built_in_tapes()) == 7
    for name in built_in_tapes():
        tape = load(name)
        assert tape.description
        assert load(tape.name).deltas.tolist() == tape.deltas.tolist()
    with pytest.raises(FileError, match="tab-switch"):
        load("no-such-tape")


def test_a_state_may_write_whole_numbers_with_a_point(tmp_path):
    lines = [
        {"format": "loopscope-tape", "version": 2},
        {"type": "loop", "policy": "accumulator", "state": {"ticks": 5.0}},
    ]
    (tmp_path / "a.tape").write_text("\n".join(map(json.dumps, lines)))
    assert load(tmp_path / "a.tape").changes[0].state.ticks == 5
