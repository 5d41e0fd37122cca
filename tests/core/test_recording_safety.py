"""Whatever the game or the disk does, no tape is lost and no process is left."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loopscope import load, probe
from loopscope.hosts.processes import is_running
from loopscope.hosts.protocol import Ended, Halted, Pause
from loopscope.hosts.python import recording as python_game
from recording import (
    FOREVER,
    PROBE,
    game,
    in_a_scratch_folder,  # noqa: F401
    needs_posix,
    recorded,
    run,
    steered,
    until,
    wait_for,
)

RECORD = [sys.executable, "-m", "loopscope_app", "record", "-o", "game.tape"]
NOTE_PID = "import os; open('pid', 'w').write(str(os.getpid()))"


def with_room(size, *arguments):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return subprocess.run([*RECORD, *arguments], preexec_fn=limit, capture_output=True, text=True)


@needs_posix
@pytest.mark.parametrize("room", [0, 60, 6000])
@pytest.mark.parametrize("built_in", [False, True])
def test_a_full_disk_keeps_the_good_tape(out, room, built_in):
    out.write_text("precious")
    command = ["--hz", "240"] if built_in else ["--", *game(FOREVER)]
    done = with_room(room, "--force", "--seconds", "3", *command)
    assert (done.returncode, out.read_text()) == (2, "precious"), done.stderr
    assert "Traceback" not in done.stderr
    for partial in Path().glob("game.*.tape"):
        assert partial.name in done.stderr
        assert partial.read_text().endswith("\n") and len(load(partial)) > 0


@needs_posix
def test_the_game_goes_on_when_the_disk_fills_and_no_line_is_torn(out):
    loop = "for _ in range(400): probe.frame(); time.sleep(0.005)\nprint('game over')"
    done = with_room(6000, "--", *game(PROBE, loop))
    assert (done.returncode, done.stdout) == (2, "game over\n")
    assert out.read_text().endswith("\n") and len(load(out)) > 0


def test_killing_the_recorder_ends_the_game_and_keeps_both_tapes(out):
    out.write_text("precious")
    with subprocess.Popen([*RECORD, "--force", "--", *game(NOTE_PID, FOREVER)]) as recorder:
        wait_for(Path("game.new.tape"))
        recorder.kill()
    until(lambda: not is_running(int(Path("pid").read_text())))
    assert out.read_text() == "precious" and len(load("game.new.tape")) > 0


def test_a_game_that_records_itself_keeps_both_tapes(out):
    script = """
        from loopscope import Runner, record
        runner = Runner("accumulator")
        for frame in range(30):
            if frame == 10:
                with record(runner, "own.tape"):
                    for inner in range(5): runner.tick(lambda delta: None, 90 + inner)
            runner.tick(lambda delta: None, frame * 10)
    """
    assert (len(recorded(game(script), out)), len(load("own.tape"))) == (34, 5)


def test_each_runner_has_a_tape(out):
    script = """
        from loopscope import Runner
        for frames in (9, 20):
            runner = Runner("accumulator")
            for frame in range(frames): runner.tick(lambda delta: None, frame * 10)
    """
    assert (len(recorded(game(script), out)), len(load("game-2.tape"))) == (8, 19)


def test_a_launcher_may_exit_before_its_game(out):
    Path("real.py").write_text(PROBE + "for _ in range(9): time.sleep(0.05); probe.frame()")
    launcher = "import subprocess, sys; subprocess.Popen([sys.executable, 'real.py'])"
    assert len(recorded(game(launcher), out)) == 8


@pytest.mark.parametrize("patience", [15, 0])
def test_a_child_that_saves_for_its_game_is_never_ended(out, monkeypatch, patience):
    monkeypatch.setattr(python_game, "CHILDREN_SECONDS", patience)
    script = """
        import subprocess
        saving = "import time; time.sleep(1); open('save', 'w').write('41 hours')"
        subprocess.Popen([sys.executable, "-c", saving])
        probe.frame(); probe.frame()
        sys.exit(5)
    """
    assert run(game(PROBE, script), out).status == 5
    assert Path("save").exists() or not patience
    wait_for(Path("save"))


def test_the_games_input_is_its_own(out):
    command = game(PROBE, "for line in sys.stdin: probe.frame(); print(line.upper(), end='')")
    done = subprocess.run([*RECORD, "--", *command], input=b"a\nb\nc\n", capture_output=True)
    assert (done.stdout.split(), done.stderr, len(load(out))) == ([b"A", b"B", b"C"], b"", 2)


def test_closing_a_paused_game_lets_it_save(out):
    command = game("import atexit; atexit.register(open, 'saved', 'w')", NOTE_PID, FOREVER)
    with steered(command, out) as running:
        running.ask(Pause(), Halted)
    assert running.next(Ended) == Ended(0, str(out.absolute()))
    assert Path("saved").exists() and not is_running(int(Path("pid").read_text()))


@needs_posix
def test_a_game_that_will_not_go_is_killed(out, monkeypatch):
    monkeypatch.setattr(python_game, "GRACE_SECONDS", 0.2)
    loop = """
        import signal
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        while True:
            try: probe.frame(); time.sleep(0.005)
            except SystemExit: pass
    """
    with steered(game(NOTE_PID, PROBE, loop), out):
        pass
    assert not is_running(int(Path("pid").read_text())) and len(load(out)) > 0


def test_the_probe_can_be_copied_into_a_game(out):
    shutil.copytree(Path(probe.__file__).parent, "loopscope_probe")
    script = """
        import loopscope_probe as probe
        probe.start("game.tape")
        for _ in range(5): probe.frame()
    """
    python, name = game(script)
    subprocess.run([python, "-S", "-E", name], check=True)
    assert len(load(out)) == 4


def test_the_clocks_that_stand_in_pass_for_the_real_ones(out):
    script = """
        import pickle, threading
        class Timer:
            now, rest = time.perf_counter, time.sleep
        for _ in range(3): probe.frame(); Timer().rest(0); Timer().now()
        assert pickle.loads(pickle.dumps([time.sleep, time.time])) == [time.sleep, time.time]
        assert threading.active_count() == 1
    """
    assert len(recorded(game(PROBE, script), out, live=True)) == 2


@needs_posix
def test_a_game_reads_its_terminal_and_gets_its_ctrl_c(out):
    import pty

    script = """
        answer = int(input())
        try:
            while True: probe.frame(); time.sleep(0.005)
        except KeyboardInterrupt:
            sys.exit(answer)
    """
    # As a shell would, it makes the terminal the controlling one of what it then runs.
    shell = "import os, sys; os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-c", shell, *RECORD, "--", *game(PROBE, script)]
    with (
        subprocess.Popen(command, stdin=terminal) as recorder,
        os.fdopen(keyboard, "wb", 0) as keys,
    ):
        os.close(terminal)
        keys.write(b"42\n")
        wait_for(out)
        keys.write(b"\x03")
        assert recorder.wait(60) == 42


def test_a_game_that_ends_well_with_no_frame_does_not_pass_for_a_recording(out):
    out.write_text("an older tape")
    command = [*RECORD, "--force", "--", sys.executable, "-c", "pass"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, out.read_text()) == (2, "an older tape")
    assert "no frames were seen" in done.stderr
