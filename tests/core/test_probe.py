"""Real games, run in processes of their own under the probe."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

import peers
from loopscope import LoopscopeError, diagnose, load, play, reproduce
from loopscope.hosts.python import recording as python_game
from recording import (
    EXAMPLES,
    FOREVER,
    ON_A_SCREEN,
    PROBE,
    PYGAME,
    game,
    in_a_scratch_folder,  # noqa: F401
    needs_posix,
    needs_screen,
    record_command,
    recorded,
    run,
    wait_for,
)


def test_pygame_frames_and_pymunk_steps(out):
    loop = """
        import pymunk
        space, backdrop = pymunk.Space(), pymunk.Space()
        for frame in range(30):
            assert isinstance(clock.tick(120), int)
            for _ in range(frame % 3):
                space.step(0.004)
                backdrop.step(0.1)
            if frame % 2:
                pygame.display.flip()
        assert clock.get_fps() > 0 and isinstance(clock, pygame.Clock)
    """
    tape = recorded(game(PYGAME, loop), out)
    assert (tape.engine, tape.language, tape.hz) == ("pygame", "python", 120)
    assert tape.provenance.kind == "observed"
    assert tape.results.updates.tolist() == [frame % 3 for frame in range(1, 30)]
    assert tape.results.rendered.any() and not tape.results.rendered.all()
    assert set(tape.results.step) == {4}
    assert len(tape.update_costs) == 30 and (tape.update_costs > 0).all()
    assert (tape.deltas % 1).any()  # pygame's own clock counts whole milliseconds


@pytest.mark.parametrize(
    "body",
    [
        "clock.tick(); pygame.display.flip()",
        "clock.tick_busy_loop(framerate=500)",
        "pygame.display.flip(); pygame.display.update()",
        "clock.tick(); [pygame.display.update((n, 0, 1, 1)) for n in range(3)]",
        "clock.tick(); clock.tick(); pygame.display.flip()",
        "pygame.time.Clock().tick(); pygame.display.flip()",
    ],
)
def test_a_pass_of_a_pygame_loop_is_one_frame(out, body):
    assert len(recorded(game(PYGAME, f"for _ in range(20): {body}"), out)) == 19


def test_a_splash_screen_is_not_the_game(out):
    loop = "pygame.display.flip()\nfor _ in range(20): clock.tick(500)"
    tape = recorded(game(PYGAME, loop), out)
    assert (len(tape), tape.hz) == (19, 500)


def test_drawing_times_a_game_that_has_stopped_ticking(out):
    loop = """
        for _ in range(5): clock.tick(); pygame.display.flip()
        pygame.time.wait(1100)
        for _ in range(30): pygame.display.flip()
    """
    assert len(recorded(game(PYGAME, loop), out)) > 30


def test_classic_pygame_in_an_environment_without_loopscope(out):
    loop = """
        import importlib.util
        assert not importlib.util.find_spec("loopscope") and not hasattr(pygame, "IS_CE")
        import loopscope_probe as probe
        for _ in range(20):
            clock.tick(500)
            with probe.update(2):
                pygame.display.flip()
    """
    tape = recorded(game(PYGAME, loop, python=peers.python_with("pygame==2.6.1")), out)
    assert tape.results.updates.tolist() == [1] * 19


def test_a_juddering_game_gets_its_cause(out):
    tape = recorded([sys.executable, str(EXAMPLES / "pygame_judder.py")], out, seconds=4)
    assert "beat" in [finding.id for finding in diagnose(play(tape))]


@needs_screen
def test_pyglet(out):
    command = [*ON_A_SCREEN, sys.executable, str(EXAMPLES / "pyglet_game.py")]
    tape = recorded(command, out, seconds=1)
    assert tape.provenance.tool == "pyglet"
    assert tape.results.updates.sum() == len(tape.update_costs) > 0
    assert len(set(tape.results.step)) > 1


@needs_screen
@pytest.mark.parametrize("handler", ["on_fixed_update", "on_update"])
def test_arcade_counts_each_update_once(out, handler):
    script = f"""
        import arcade, pymunk
        space, steps = pymunk.Space(), []

        class Level(arcade.View):
            def {handler}(self, delta_time):
                space.step(0.02)
                steps[-1] += 1

        class Game(arcade.Window):
            def _dispatch_frame(self, delta_time):
                if len(steps) == 40:
                    return arcade.exit()
                steps.append(0)
                super()._dispatch_frame(delta_time)

        Game(64, 64, fixed_rate=0.02, antialiasing=False).run(Level())
        open("steps.txt", "w").write(" ".join(map(str, steps)))
    """
    command = game(script, python=peers.python_with("arcade==3.3.3"))
    tape = recorded([*ON_A_SCREEN, *command], out)
    assert tape.provenance.tool == "arcade" and len(tape) >= 38
    assert np.array_equal(tape.results.updates, np.loadtxt("steps.txt")[1 : len(tape) + 1])
    assert tape.results.step[-1] == 20
    assert (tape.loop and tape.loop.name) == ("arcade" if handler == "on_fixed_update" else None)


def test_a_runner_is_recorded_in_full(out):
    loop = """
        from loopscope import Runner
        runner = Runner("accumulator", delta=10)
        for frame in range(50):
            clock.tick()
            runner.tick(lambda delta: None, frame * 25)
    """
    tape = recorded(game(PYGAME, loop), out)
    assert (tape.loop.name, tape.provenance.kind) == ("accumulator", "recorded")
    assert tape.deltas.tolist() == [25] * 49
    assert np.array_equal(reproduce(tape).results.shown, tape.results.shown)
    assert list(Path().glob("*.tape")) == [out]


def test_a_loop_can_record_itself_and_overwrites_nothing(out):
    loop = """
        for frame in range(12):
            if frame == 2:
                probe.start("game.tape")
                os.chdir("..")
            probe.frame()
            with probe.update(5), probe.update(1):
                pass
    """
    out.write_text("precious")
    subprocess.run(game(PROBE, loop), check=True)
    assert out.read_text() == "precious"
    assert load("game-2.tape").results.step.tolist() == [5] * 9


def test_a_crash_keeps_the_tape_and_the_games_own_output(out, capfd):
    command = game(PROBE, "for _ in range(9): probe.frame()\nprint('score')\n1 / 0")
    alone = subprocess.run(command).returncode, capfd.readouterr()
    assert (record_command(command, out), capfd.readouterr()) == alone
    assert alone[0] == 1 and len(load(out)) == 8


@needs_posix
def test_a_killed_game_leaves_what_was_flushed(out):
    loop = """
        while not os.path.exists("game.tape"):
            probe.frame()
            time.sleep(0.005)
        os.kill(os.getpid(), 9)
    """
    assert record_command(game(PROBE, loop), out) == 128 + 9
    assert len(load(out)) > 0


@needs_posix
@pytest.mark.parametrize(
    ("send", "number", "status"), [("killpg", "SIGINT", 7), ("kill", "SIGTERM", 143)]
)
def test_the_game_decides_what_a_signal_means(out, send, number, status):
    command = game(f"try:\n{textwrap.indent(FOREVER, '  ')}except KeyboardInterrupt: sys.exit(7)")
    recorder = (
        "import sys, pathlib\nfrom loopscope.games.launch import start_game, wait_for\n"
        f"sys.exit(wait_for(start_game({command}, pathlib.Path('game.tape'))).status)"
    )
    with subprocess.Popen([sys.executable, "-c", recorder], start_new_session=True) as process:
        wait_for(out)
        getattr(os, send)(process.pid, getattr(signal, number))
    assert process.returncode == status
    assert len(load(out)) > 0


@pytest.mark.parametrize(
    "fault", ["with probe.update('long'): pass", "probe._observer.tape.output._file.close()"]
)
def test_a_fault_in_the_probe_does_not_stop_the_game(out, capfd, fault):
    loop = f"""
        while not os.path.exists("game.tape"):
            probe.frame()
            time.sleep(0.005)
        {fault}
        for _ in range(60):
            probe.frame()
            time.sleep(0.005)
    """
    assert len(recorded(game(PROBE, loop), out)) > 0
    assert capfd.readouterr().err.count("the recording stopped") == 1


def test_an_engine_that_cannot_be_patched_still_runs(out, capfd):
    Path("pygame.py").write_text("print('mine')")
    assert record_command(game("import pygame"), out) == 0
    stdout, stderr = capfd.readouterr()
    assert stdout == "mine\n" and "pygame cannot be recorded" in stderr


def test_an_existing_sitecustomize_still_runs(out, monkeypatch):
    Path("theirs").mkdir()
    Path("theirs/sitecustomize.py").write_text("answer = 42")
    monkeypatch.setenv("PYTHONPATH", "theirs")
    script = "import sitecustomize\nassert sitecustomize.answer == 42\nprobe.frame(); probe.frame()"
    assert len(recorded(game(PROBE, script), out)) == 1


def test_a_launcher_leaves_the_tape_to_its_children(out):
    launcher = """
        import subprocess
        for frames in (5, 9):
            loop = f"from loopscope import probe\\nfor _ in range({frames}): probe.frame()"
            subprocess.run([sys.executable, "-c", loop])
    """
    assert len(recorded(game(PROBE, launcher), out)) == 4
    assert len(load("game-2.tape")) == 8


@needs_posix
def test_a_forked_worker_does_not_repeat_the_frames(out):
    loop = """
        for frame in range(10):
            probe.frame()
            if frame == 5 and not os.fork():
                sys.exit()
        os.wait()
    """
    assert len(recorded(game(PROBE, loop), out)) == 9
    assert list(Path().glob("*.tape")) == [out]


def test_seconds_lets_the_game_clean_up(out):
    command = game("import atexit; atexit.register(open, 'saved', 'w')", FOREVER)
    assert len(recorded(command, out, seconds=0.3)) > 0
    assert Path("saved").exists()


def test_seconds_ends_a_game_that_hangs(out, monkeypatch):
    monkeypatch.setattr(python_game, "LOADING_SECONDS", 0.1)
    monkeypatch.setattr(python_game, "GRACE_SECONDS", 0.1)
    assert record_command(game("import time; time.sleep(100); exit(1)"), out, seconds=0.1) == 0


def test_an_old_tape_goes_only_when_there_is_a_new_one(out):
    out.write_text("precious")
    with pytest.raises(LoopscopeError, match="exists already"):
        record_command(game(""), out)
    with pytest.raises(LoopscopeError, match="cannot run no-such-game"):
        record_command(["no-such-game"], out, overwrite=True)
    ended = run(game("exit(3)"), out, overwrite=True)
    assert ended.status == 3 and "no frames were seen" in ended.problem
    assert out.read_text() == "precious"
    assert len(recorded(game(PROBE, "probe.frame(); probe.frame()"), out, overwrite=True)) == 1
    assert sorted(map(str, Path().iterdir())) == ["game.py", "game.tape"]


@pytest.mark.parametrize(
    ("name", "seconds", "cause"),
    [
        ("none/a.tape", None, "No such"),
        (".", None, "not a file"),
        ("a.csv", 1, "convert"),
        ("a.tape", 0, "above 0"),
    ],
)
def test_bad_input_is_refused_before_the_game_starts(out, name, seconds, cause):
    with pytest.raises(LoopscopeError, match=cause):
        record_command(game("open('ran', 'w')"), Path(name), seconds=seconds)
    assert not Path("ran").exists()
