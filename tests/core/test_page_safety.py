"""Pages that fail, hang, flood or lie, and recorders that are killed."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

import web
from loopscope import LoopscopeError, load
from loopscope.games.launch import start_game
from loopscope.hosts.browser.recording.game import FATAL_SECONDS
from loopscope.hosts.browser.recording.messages import read_message
from loopscope.hosts.browser.site import ORIGIN, Site
from loopscope.hosts.protocol import Crashed, Output, Unwritten
from recorded_page import PATIENCE, RecordedPage, build

LOOP = """<canvas id="c"></canvas><script>
requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  c.getContext("2d").fillRect(0, 0, 1, 1);
  globalThis.each?.();
});
</script>"""


@pytest.fixture(autouse=True)
def scratch(monkeypatch):
    """The temporary folder, in which no test may leave a file or a process."""
    # The browser's socket goes in it, and must have a short path.
    with tempfile.TemporaryDirectory(prefix="t") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield folder
        wait_until(lambda: not browser_processes(folder) and not any(Path(folder).iterdir()))


def wait_until(condition):
    give_up = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def browser_processes(scratch):
    every = psutil.process_iter(["cmdline"])
    return [each for each in every if scratch in " ".join(each.info["cmdline"] or ())]


def main_process(scratch):
    [keeper] = [each for each in browser_processes(scratch) if "keeper.py" in str(each.cmdline())]
    return keeper.children()[0]


def page_of(tmp_path, html=LOOP, **options):
    (site := tmp_path / "site").mkdir(exist_ok=True)
    (site / "index.html").write_text(html)
    return RecordedPage(site, tmp_path / "a.tape", **options)


def command(*words):
    return [sys.executable, "-m", "loopscope_app", "record", "--headless", *map(str, words)]


def test_the_command_records_a_file_and_opens_no_port(tmp_path, scratch):
    out = tmp_path / "a.tape"
    with subprocess.Popen(command("-o", out, build(tmp_path) / "index.html")) as recorder:
        wait_until(out.exists)
        processes = [psutil.Process(recorder.pid), *browser_processes(scratch)]
        ports = [port for each in processes if each.is_running() for port in each.net_connections()]
        recorder.send_signal(signal.SIGINT)
    assert not [port for port in ports if port.status == psutil.CONN_LISTEN]
    assert recorder.returncode == 0 and len(load(out)) > 0


def test_a_page_reads_nothing_outside_its_folder_and_nothing_hidden(tmp_path):
    (tmp_path / "site").mkdir()
    for name in ("secret.txt", "site/.env", "site/level 1.txt"):
        (tmp_path / name).write_text("text")
    (tmp_path / "site" / "link.txt").symlink_to(tmp_path / "secret.txt")
    secret = (tmp_path / "secret.txt").as_uri()
    urls = ["level 1.txt", "../secret.txt", "..%2fsecret.txt", "link.txt", ".env", secret]
    script = f"""<script type="module">
    const read = (url) => fetch(url).then((answer) => answer.text(), () => "");
    const part = await fetch("level 1.txt", {{ headers: {{ Range: "bytes=1-2" }} }});
    console.log(...(await Promise.all({json.dumps(urls)}.map(read))), await part.text(), "done");
    </script>"""
    with page_of(tmp_path, script) as page:
        page.until(lambda: "done" in str(page.of_kind(Output)))
    printed = "".join(report.text for report in page.of_kind(Output))
    assert [line.split() for line in printed.splitlines() if "done" in line] == [
        ["text", "ex", "done"]
    ]


@pytest.mark.parametrize("name", ["..", "%2e%2e/a", "..%5ca", "C:%5ca", "a%00", "x" * 5000, "/a"])
def test_odd_names_are_not_served(tmp_path, name):
    (tmp_path / "a").touch()
    (folder := tmp_path / "site").mkdir()
    (folder / "index.html").touch()
    assert Site.of(folder).file(f"{ORIGIN}/{name}") is None


def test_no_browser_is_said_plainly(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("LOOPSCOPE_BROWSER", raising=False)
    with pytest.raises(LoopscopeError, match="no browser was found: install Chrome"):
        start_game("localhost:1234", tmp_path / "a.tape")


def test_a_browser_that_will_not_start_is_said_plainly(tmp_path, monkeypatch):
    monkeypatch.setenv("LOOPSCOPE_BROWSER", sys.executable)
    with page_of(tmp_path) as page:
        assert page.ended().failed and "did not start" in page.ended().problem


def test_a_page_that_does_not_load_is_one_line_and_spares_the_old_tape(tmp_path):
    (out := tmp_path / "a.tape").write_text("old")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/"
        done = subprocess.run(command("-o", out, "--force", url), capture_output=True, text=True)
    complaint = (
        f"loopscope: {url} did not load: nothing is listening there. Is the server running?\n"
    )
    assert (done.returncode, done.stderr, out.read_text()) == (2, complaint, "old")


def test_a_missing_page_is_not_recorded(tmp_path):
    with (
        web.served(tmp_path) as port,
        RecordedPage(f"localhost:{port}/gone.html", tmp_path / "a.tape") as page,
    ):
        assert "did not load: the server answered 404" in page.ended().problem


@pytest.mark.parametrize(
    ("html", "words"),
    [
        ("<script>start()</script>", "first error: ReferenceError: start is not defined"),
        ('<script src="gone.js"></script>', "404 (Not Found) http://loopscope.localhost/gone.js"),
        ("<script>function load() { console.log(1); for (;;); } load()</script>", "hung in load"),
    ],
)
def test_a_page_with_no_frames_is_told_why(tmp_path, html, words):
    with page_of(tmp_path, html) as page:
        page.until(lambda: page.of_kind(Output))
        page.game.stop()
        ended = page.ended()
    assert ended.failed and ended.tape is None and words in ended.problem


def test_a_page_that_hangs_keeps_its_tape_which_says_where(tmp_path):
    # Well after the half second for which a canvas is on trial.
    with RecordedPage(build(tmp_path, hangAt=150), tmp_path / "a.tape") as page:
        page.until(lambda: page.tape.track("hang"))
        tape = page.finish()
    hang = tape.track("hang")[-1]
    assert (hang.frame, hang.data["function"]) == (len(tape) - 1, "findPath")
    assert hang.data["file"] == "src/plain.js" and hang.data["ms"] > 2000


def test_a_page_that_floods_its_console_is_still_recorded(tmp_path):
    flood = "each = () => { for (let n = 0; n < 300; n++) console.log('\\x1b[2J\\ud800'); throw 1 }"
    with page_of(tmp_path, f"{LOOP}<script>{flood}</script>") as page:
        page.run(30)
        page.finish()
    assert len(page.of_kind(Crashed)) == 1
    for report in page.of_kind(Output):
        assert report.text.count("\n") <= 201 and b"\x1b" not in report.text.encode()


@pytest.mark.parametrize(
    "forgery",
    [
        "{ type: 'frames', raw_delta: [-1] }",
        "{ type: 'frames', raw_delta: [1], updates: [6e10] }",
        "{ type: 'frames', raw_delta: [8e7] }",
        "{ type: 'frames', raw_delta: Array(3e6).fill(0) }",
    ],
)
def test_a_page_that_forges_frames_leaves_a_tape_that_opens(tmp_path, forgery):
    with page_of(tmp_path) as page:
        page.run(5)
        forge = f"function () {{ return this.type === 'frames' ? {forgery} : this }}"
        page.evaluate(f"Object.prototype.toJSON = {forge}; 0")
        page.until(lambda: page.of_kind(Unwritten))
        page.game.stop()
        ended = page.ended()
    assert ended.failed and "the page sent" in ended.problem
    assert 5 <= len(tape := load(ended.tape)) < 1e5 and tape.duration < 1e6


@pytest.mark.parametrize("text", ["", "[]", '{"lines": 1}', "[" * 100_000, '"\ud800"'])
def test_what_is_not_a_message_is_refused(text):
    with pytest.raises(LoopscopeError):
        read_message(text)


@pytest.mark.parametrize("how", ["closed", "crashed", "killed"])
def test_a_page_or_browser_that_goes_leaves_its_tape(tmp_path, scratch, how):
    with page_of(tmp_path) as page:
        page.run(5)
        if how == "killed":
            main_process(scratch).kill()
        else:
            method = "Page.close" if how == "closed" else "Page.crash"
            page.game.page.devtools.send(method, page.game.page.session)
        ended = page.ended()
    assert not ended.failed and len(load(ended.tape)) >= 5
    assert (ended.status, "crashed" in ended.problem) == (
        (1, True) if how == "crashed" else (0, False)
    )


def test_a_rare_function_is_blamed_even_if_the_machine_stops_it(tmp_path, scratch):
    save = """function save() {
      const spin = (ms) => { for (const end = Date.now() + ms; Date.now() < end; ); };
      spin(300);
      console.log("saving");
      for (let last = Date.now(), now; (now = Date.now()) - last < 1900; ) last = now;
      spin(300);
    }"""
    with page_of(tmp_path, f"{LOOP}<script>{save}</script>") as page:
        page.run(30)
        page.evaluate("each = () => { each = null; save() }; 0")
        page.until(lambda: page.of_kind(Output))
        renderers = [
            each for each in browser_processes(scratch) if "--type=renderer" in str(each.cmdline())
        ]
        for each in renderers:
            each.suspend()
        time.sleep(2.5)
        for each in renderers:
            each.resume()
        page.run(30)
        tape = page.finish()
    worst = max(tape.track("cause"), key=lambda event: event.number("ms"))
    assert worst.data["kind"] == "code" and worst.number("ms") > 2000


def test_a_timed_recording_that_is_cut_short_does_not_succeed(tmp_path, scratch):
    with RecordedPage(build(tmp_path), tmp_path / "a.tape", seconds=600) as page:
        page.run(5)
        main_process(scratch).kill()
        ended = page.ended()
    assert ended.status == 1 and "closed before 600 s" in ended.problem
    assert len(load(ended.tape)) >= 5


@pytest.mark.parametrize(("then", "status"), [("requestAnimationFrame = () => 0", 1), ("", 0)])
def test_an_error_fails_a_recording_only_if_it_stops_the_game(tmp_path, then, status):
    with page_of(tmp_path) as page:
        page.run(5)
        page.evaluate(f"each = () => {{ each = null; {then}; null.boom }}; 0")
        (crash,) = page.until(lambda: page.of_kind(Crashed))
        if status:
            time.sleep(3 * FATAL_SECONDS)
        else:
            page.run(200)
        page.game.stop()
        ended = page.ended()
    assert (ended.status, "error" in ended.problem) == (status, bool(status))
    assert "at frame" in str(crash) and "loopscope.js" not in str(crash)


def test_a_game_with_no_canvas_that_is_closed_at_once_leaves_its_tape(tmp_path):
    site = build(tmp_path, surface="elements", lastDraw=40)
    with RecordedPage(site, tmp_path / "a.tape", live=False) as page:
        page.until(lambda: page.game.page and page.evaluate("globalThis.counted?.length") == 40)
        page.devtools("Page.close")
        assert len(load(page.ended().tape)) > 10


def test_a_full_disk_keeps_the_frames_so_far(tmp_path):
    out = tmp_path / "a.tape"
    words = command("-o", out, "--seconds", 4, build(tmp_path))
    with psutil.Popen(words, stderr=subprocess.PIPE, text=True) as recorder:
        wait_until(lambda: out.exists() and b"raw_delta" in out.read_bytes())
        recorder.rlimit(psutil.RLIMIT_FSIZE, (out.stat().st_size + 50,) * 2)
        complaint = recorder.communicate()[1]
    assert recorder.returncode == 2 and "the frames until then are in a.tape" in complaint
    assert len(load(out)) > 0 and out.read_bytes().endswith(b"\n")


def test_a_browser_that_is_stuck_is_killed(tmp_path, scratch):
    with page_of(tmp_path) as page:
        page.run(5)
        main_process(scratch).suspend()
        assert len(page.finish()) >= 5


@pytest.mark.parametrize("hung", [False, True])
def test_a_killed_recorder_leaves_its_tape_and_nothing_else(tmp_path, scratch, hung):
    out, site = tmp_path / "a.tape", build(tmp_path, hangAt=60 if hung else -1)
    with subprocess.Popen(command("-o", out, site), env=os.environ) as recorder:
        wait_until(
            lambda: out.exists() and (b'"hang"' if hung else b"raw_delta") in out.read_bytes()
        )
        assert browser_processes(scratch)
        recorder.kill()
    assert len(load(out)) > 0
