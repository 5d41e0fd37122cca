"""Logs as people write and paste them. Each gives the right frames, a question or a refusal."""

import gzip
import io
import random
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from loopscope import FileError, load
from loopscope.errors import AmbiguousFileError
from loopscope.formats.loading import load_text
from sample_logs import DELTAS, READ, SCRAPS, log, with_lines


@pytest.mark.parametrize("name", READ)
def test_a_log_is_read_as_it_was_pasted(name):
    tape = load_text(READ[name])
    assert tape.deltas == approx(DELTAS, abs=0.001)
    assert tape.description.startswith("Read as") and "clock shows" not in tape.description


@pytest.mark.parametrize(
    ("text", "deltas"),
    [
        ("16.5 ms\n1.204 s\n17 ms\n950µs\n", [16.5, 1204, 17, 0.95]),
        ("dt: 16.5ms\ndt: 1.2s\ndt: 1,204.5 ms\n", [16.5, 1200, 1204.5]),
        ("n,dt_ms\n" + "1,17\n" * 20 + '2,"1,250"\n', [17] * 20 + [1250]),
        ("n;dt_ms\n" + "1;17\n" * 20 + "2;1.250\n", [17] * 20 + [1250]),
        ("dt 17 ms\n" * 20 + "dt 1,250 ms\n", [17] * 20 + [1250]),
        ("dt\n" + "16,5\n" * 20 + "1,250\n", [16.5] * 20 + [1.25]),
        ("a.js:5 16.6\n3a.js:5 16.7\n2 a.js:5 33.4\n", [16.6, 16.7, 16.7, 16.7, 33.4, 33.4]),
        ("16.6 a.js:5:9\n16.7 2 a.js:5:9\n16.6 a.js:5:9\n", [16.6, 16.7, 16.7, 16.6]),
        ("dt=.016\ndt=1.7e-2\n", [16, 17]),
    ],
)
def test_each_value_counts_as_it_is_written(text, deltas):
    assert load_text(text).deltas == approx(deltas)


def test_a_unit_in_a_windows_code_page_is_understood(tmp_path):
    (tmp_path / "a.csv").write_bytes("n;dt (µs);note\n0;450;café\n1;460;café\n".encode("cp1252"))
    assert load(tmp_path / "a.csv").deltas == approx([0.45, 0.46])


def test_timestamps_of_a_coarse_clock_are_not_deltas():
    tape = load_text("".join(f"{n / 144 // 0.015625 * 0.015625:.4f}\n" for n in range(1441)))
    assert (len(tape), tape.duration) == (1440, approx(10_000, abs=16))


@pytest.mark.parametrize("text", ["dt\n16\n17\n-7\n16\n", "timestamp\n0\n16\n33\n26\n42\n"])
def test_a_clock_that_goes_back_is_kept_as_an_event(text):
    tape = load_text(text)
    assert tape.deltas.tolist() == [16, 17, 0, 16]
    assert [(e.frame, e.kind, e.data) for e in tape.events] == [(2, "clock-back", {"ms": 7})]


def test_a_pause_that_only_the_clock_saw_is_mentioned():
    tape = load_text(log("{clock} dt={ms}").replace("10:00:03", "10:00:33").replace(":04.", ":34."))
    assert tape.deltas.tolist() == DELTAS and "clock shows 30.0 s more" in tape.description


@pytest.mark.parametrize(("before", "after"), [("23", "00"), ("12", "01")])
def test_a_clock_goes_on_past_midnight(before, after):
    text = f"{before}:59:59.984 tick\n{after}:00:00.000 tick\n{after}:00:00.050 tick\n"
    tape = load_text(text, column="clock")
    assert tape.deltas == approx([16, 50]) and not tape.events


def test_no_column_is_offered_that_would_be_refused():
    with pytest.raises(AmbiguousFileError) as caught:
        load_text(log("speed: {ms} fuel: -{work} heat: {work}"))
    assert caught.value.choices == ["speed", "heat"]


def test_what_was_left_out_is_named():
    assert load_text(log("delta: {ms}\nfoes: {work}")).description.endswith("were left out: foes.")
    assert "left out" not in load_text(READ["positions"]).description


def test_deltas_that_creep_up_and_fall_back_are_not_timestamps():
    deltas = [16 + n % 20 / 10 for n in range(200)]
    assert load_text(log("{ms}", deltas=deltas)).deltas.tolist() == deltas


def test_a_clock_settles_a_unit():
    assert load_text(log("{clock} {pixi}")).deltas == approx(DELTAS, abs=0.001)


@pytest.mark.parametrize(
    ("text", "option", "answer", "deltas"),
    [
        ("a,b\n5.5,20\n6.5,10\n", "column", "b", [20, 10]),
        (log("delta: {ms}\nunscaled delta: {work}"), "column", "delta", DELTAS),
        (log("[client] dt {ms}\n[server] dt {work}"), "column", "client dt", DELTAS),
        (log("a.js:3 {work}\na.js:9 {ms}"), "column", "a.js:9 2", DELTAS),
        (log("speed: {ms}"), "column", "speed", DELTAS),
        (log("render took {ms} ms"), "column", "render took", DELTAS),
        (log("took {work} ms at {fps} fps"), "column", "at", DELTAS),
        ("10:00:00.000 tick\n10:00:00.016 tick\n10:00:00.050 tick\n", "column", "clock", [16, 34]),
        (log("{pixi}"), "unit", "frames", DELTAS),
        ("69444\n138890\n69450\n", "unit", "100ns", [6.9444, 13.889, 6.945]),
        ("9990\n0\n10000\n0\n0\n10010\n", "unit", "100ns", [0.999, 0, 1, 0, 0, 1.001]),
        ("0.5\n0.4\n0.5\n", "unit", "s", [500, 400, 500]),
        ("gap: 138787 400138787\ngap: 125726 400264513\n", "unit", "ns", [0.138787, 0.125726]),
        ('dt_us\n"16,500"\n"16,250"\n', "unit", "ms", [16.5, 16.25]),
        (log("{fps}"), "kind", "rates", DELTAS),
        ("60\n59\n61\n", "kind", "deltas", [60, 59, 61]),
        ("10\n20\n30\n", "kind", "timestamps", [10, 10]),
        ("16\n17\n19\n23\n31\n47\n79\n143\n", "kind", "deltas", [16, 17, 19, 23, 31, 47, 79, 143]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_is_in_doubt_is_asked(text, option, answer, deltas):
    with pytest.raises(AmbiguousFileError, match=f"--{option}") as caught:
        load_text(text)
    assert caught.value.option == option
    assert answer in caught.value.choices
    assert load_text(text, **{option: answer}).deltas == approx(deltas, abs=0.001)


LONG = DELTAS * 10
SMOOTHED = np.convolve(DELTAS, np.ones(10) / 10, "valid").tolist()
SPIKES = "4100 - 0.0191\n12800 - 0.0338\n30500 - 0.0712\n44000 - 0.0183\n61000 - 0.0335\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (log("{clock} dt={s}", every=2), "is sampled.*own clock spans"),
        (log("[{second}] {s}", every=60, deltas=LONG), "is sampled"),
        (log("time: {t:.0f}\ndt: {ms}", every=10), "is sampled"),
        ("time,dt\n" + log("{t},{ms}", every=10), "is sampled"),
        ("time,fps\n" + log("{t},{fps}", every=10), "is sampled"),
        ("timestamp,fps\n" + log("{t},{fps}", every=10), "is sampled"),
        ("timestamp_ms,foes\n" + log("{t},3", every=60, deltas=LONG), "a line about every 1"),
        (log("frame {n} dt {ms}", every=30), "frame numbers go up by about 30"),
        (log("{late} dt={s}", every=2), "is sampled.*own clock spans 4"),  # past midnight
        (log("time={t:.0f}ms dt=400.{n}ms"), "not a line a frame"),
        (
            "Time,Memory [MB],Framerate [FPS]\n" + log("{clock},6417,{fps}", 60, LONG),
            "row about every 1",
        ),
        ("27.5 ms, 144 fps\n8.2 ms, 143 fps\n7.3 ms, 141 fps\n" * 20, "may be sampled"),
        (SPIKES, "only some frames.*spans 56.9 s"),
        (log("{clock} dt={ms}\n{clock} dt={ms}"), "not a line a frame"),
        (log("Long frame: {ms} ms", every=30), "only the frames that were too long"),
        (log("[Violation] 'requestAnimationFrame' handler took {ms}ms"), "too long"),
        (log("FPS: {fps:.0f}"), "counter is averaged or sampled"),
        (log("{fps} fps", deltas=SMOOTHED), "counter is averaged"),
        (log("{fps} fps", deltas=np.repeat(DELTAS, 10).tolist()), "counter is averaged"),
        (log("avg frame time: {ms} ms"), "several frames"),
        (log("{ms} ms/frame"), "several frames"),
        ("Project FPS: 60 (16.66 mspf)\nProject FPS: 59 (16.94 mspf)\n" * 9, "averaged"),
        ("dt 16.667, fps 60\ndt 16.949, fps 59\ndt 17.241, fps 58\n", "from an fps counter"),
        (log("dt {ms}").replace("50.0", "1.2 s"), "line 61: .* unit"),
        (log("frame times: {ms}, {ms}, {ms}"), "several frames on a line"),
        (log("{ms}").replace("50.0", "50.0 what is this?"), "line 61 may be a long frame"),
        (log("{ms}ms").replace("50.0ms", "50.0ms GC"), "line 61 may be a long frame"),
        (log("{s}").replace("0.05\n", "0.05Loading level 2\n"), "line 61 may be a long frame"),
        (log("{ms}").replace("50.0", "..."), "line 61: .* not a number"),
        (log("dt -{ms}"), "negative in 240 of 240"),
        ("[16.6, 16.7, 16.6, …]", "cut this list short"),
        ("It stutters on my GTX 1060.\nPlease help\n", "not a tape"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_would_be_misread_is_refused(text, cause):
    with pytest.raises(FileError, match=cause):
        load_text(text)


def test_a_column_can_be_chosen_by_its_place_but_not_against_the_clock():
    assert load_text(log("pos {work} speed {ms}"), column="4").deltas.tolist() == DELTAS
    with pytest.raises(FileError, match="own clock"):
        load_text(SPIKES, column="3")
    with pytest.raises(FileError, match="own clock"):
        load_text(log("{clock} dt={s}", every=2), kind="deltas")


def test_slow_frames_are_not_in_doubt_with_a_unit_or_away_from_a_displays_rate():
    assert load_text("60\n59\n61\n", unit="ms").deltas.tolist() == [60, 59, 61]
    assert load_text("63\n62\n63\n").deltas.tolist() == [63, 62, 63]


def test_microseconds_are_not_in_doubt_down_to_30_fps():
    assert load_text("33333\n33340\n33320\n").deltas == approx([33.333, 33.34, 33.32])


@pytest.mark.parametrize(("fps", "refused"), [(38, True), (41, False), (88, False), (92, True)])
def test_frame_times_that_the_logs_own_counter_contradicts_are_refused(fps, refused):
    text = with_lines(log("dt: {s}"), "FPS: 0", f"FPS: {fps}", f"FPS: {fps}")
    if refused:
        with pytest.raises(FileError, match=f"make 60 fps, .* counter shows {fps}"):
            load_text(text)
    assert load_text(text, kind="deltas" if refused else None).deltas == approx(DELTAS)


def test_a_user_can_insist_that_each_line_is_a_frame():
    assert load_text("60 fps\n50 fps\n", kind="rates").deltas == approx([1000 / 60, 20])
    assert len(load_text(SPIKES, kind="deltas")) == 5
    assert load_text("16\n" * 9 + "500 foes\n16\n", kind="deltas").deltas.tolist() == [16] * 10


@pytest.mark.parametrize(("factor", "sampled"), [(1.4, False), (1.6, True)])
def test_a_clock_may_run_half_as_fast_again_as_the_frames(factor, sampled):
    text = "".join(f"t={n * 16 * factor:.1f}ms dt=16ms\n" for n in range(2000))
    if sampled:
        with pytest.raises(FileError, match="sampled"):
            load_text(text)
    else:
        assert "clock shows" in load_text(text).description


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(log("dt={s}").encode("utf-16"))))
    tape = load("-")
    assert (tape.name, tape.deltas) == ("standard input", approx(DELTAS))
    with pytest.raises(FileError, match=r"^standard input: it is empty"):
        load("-")


CAPPED = """
import sys
if sys.platform == "linux":
    import resource
    resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30, 3 * 2**30))
import loopscope
for path in sys.argv[1:]:
    try:
        loopscope.load(path)
        print("read")
    except loopscope.FileError as error:
        print(error)
"""


def load_capped(paths):
    """What came of loading each, in a process with little memory."""
    command = [sys.executable, "-X", "utf8", "-W", "error", "-c", CAPPED, *map(str, paths)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_a_small_archive_of_too_many_frames_is_refused_before_it_is_held(tmp_path):
    starts = {
        "": "16\n",
        "dt=16\n": "dt=16\n",
        "dt=17\n": "16 " * 99 + "\n",
        "n,dt\n": "1,16\n",
        "Application,ProcessID,SwapChainAddress,MsBetweenPresents\n": "g,1,0,16\n",
        "[": "16,",
        "16 16 ": "16 ",
        '{"deltas":[': "16,",
        '{"Runs":[{"CaptureData":{"MsBetweenPresents":[': "16,",
        '{"traceEvents":[': "{},",
    }
    paths = [tmp_path / f"{n}.gz" for n in range(len(starts))]
    for path, (start, item) in zip(paths, starts.items(), strict=True):
        megabyte = gzip.compress(item.encode() * (2**20 // len(item)))
        path.write_bytes(gzip.compress(start.encode()) + megabyte * 400)
    answers = load_capped(paths)
    assert len(answers) == len(paths)
    assert all("limit" in answer or "may be up to" in answer for answer in answers), answers


def test_a_damaged_log_gives_a_tape_or_one_line_of_refusal(tmp_path):
    chance, paths = random.Random(1), []
    for whole in READ.values():
        for _ in range(8):
            text = whole[: chance.choice([30, 200, 900])]
            for _ in range(chance.randint(1, 5)):
                at = chance.randrange(len(text) + 1)
                text = text[:at] + chance.choice(SCRAPS) + text[at + chance.choice([0, 1, 4, 30]) :]
            paths.append(tmp_path / str(len(paths)))
            paths[-1].write_bytes(text.encode())
    answers = load_capped(paths)
    assert len(answers) == len(paths) and max(map(len, answers)) < 1000
    assert 0 < answers.count("read") < len(paths)
