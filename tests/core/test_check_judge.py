"""What a check makes of whole games: its verdict, the lines that it names, and what it admits."""

import pytest

from small_games import checked, write

MOVES = "x += 100 * dt\npygame.draw.circle(screen, 'red', (x, 9), 3)\n"


def sources(result):
    return [[place.source for place in each.lines] for each in result.findings]


def test_speeds_are_measured_and_a_fast_machine_makes_it_an_error(tmp_path):
    result = checked(write(tmp_path, "x = 0", "x += 3"))
    assert [run.speed for run in result.runs] == pytest.approx([1, 0.5, 2.4], abs=0.01)
    assert [run.fps for run in result.runs] == pytest.approx([60, 30, 144], abs=0.1)
    assert result.findings[0].severity == "error"
    assert result.summary.startswith("The whole game counts frames. It is right only at 60 fps")
    assert [curve.device for curve in result.findings[0].curves] == [r.device for r in result.runs]


def test_a_capped_game_is_at_home_at_its_cap_and_slow_only_below_it(tmp_path):
    result = checked(write(tmp_path, "x = 0", "x += 2", cap=120))
    assert [(each.severity, each.devices) for each in result.findings] == [("warning", ["30 Hz"])]
    assert [run.fps for run in result.runs] == pytest.approx([125, 30, 125], abs=0.5)
    assert "0.24× as fast on a machine that reaches only 30 fps" in result.summary


def test_a_game_whose_cap_every_device_reaches_is_the_same_and_is_told_why(tmp_path):
    result = checked(write(tmp_path, "x = 0", "x += 2", cap=30))
    assert (result.verdict, result.counts_frames) == ("same", True)
    assert "its cap of 30 fps" in result.summary


def test_every_faulty_line_comes_in_one_check_grouped_by_cause(tmp_path):
    frame = MOVES + "a += 1.5\nb -= 2\nv += 500 * dt * keys[pygame.K_RIGHT]\nv *= 0.9\n"
    frame += "pygame.draw.circle(screen, 'red', (a + v, b), 3)"
    result = checked(write(tmp_path, "x = a = b = v = 0.0", frame))
    assert sources(result) == [["a += 1.5", "b -= 2"], ["v *= 0.9"]]
    assert result.summary.startswith("The game goes by time, but 3 lines depend")


def test_a_step_that_is_copied_or_taken_back_is_not_blamed(tmp_path):
    frame = """
        hero.x += 5
        moved = hero.x - 100
        hero.x = 100
        world += moved
        wall.x = world
        wall.x += 1
        wall.x -= 1
    """
    setup = "hero, wall, world = pygame.Rect(100, 0, 8, 8), pygame.Rect(0, 0, 8, 8), 0"
    assert sources(checked(write(tmp_path, setup, frame))) == [["hero.x += 5"]]


def test_a_change_that_no_statement_explains_is_still_reported(tmp_path):
    setup = "import itertools\nx, counter = 0, itertools.count()"
    frame = "x = counter.__next__()\npygame.draw.circle(screen, 'red', (x, 9), 3)"
    assert sources(checked(write(tmp_path, setup, frame))) == [["x = counter.__next__()"]]


@pytest.mark.parametrize(
    ("use", "severity"),
    [("screen.fill(['red', 'blue'][shown])", "note"), ("x += 200 * dt * shown", "error")],
)
def test_a_counter_is_a_note_if_holding_it_changes_only_the_look(tmp_path, use, severity):
    frame = MOVES + f"count += 1\nif count > 9:\n    count, shown = 0, 1 - shown\n{use}"
    result = checked(write(tmp_path, "x = count = shown = 0", frame))
    assert [(each.source, each.severity) for each in result.findings] == [("count += 1", severity)]


def test_a_comment_accepts_a_line(tmp_path):
    frame = MOVES + "y += 2  # loopscope: ignore\nscreen.set_at((0, y), 'red')"
    result = checked(write(tmp_path, "x = y = 0", frame))
    assert (result.verdict, result.findings) == ("same", [])
    assert any(note.startswith("Accepted by a comment: game.py:") for note in result.notes)


def test_a_loop_that_only_catches_up_is_right(tmp_path):
    frame = """
        late = max(late + dt - 0.016, 0)
        steps, late = 1 + int(late // 0.016), late % 0.016
        for _ in range(steps):
            x += 2
            camera += (x - camera) * 0.1
    """
    assert checked(write(tmp_path, "x = late = camera = 0", frame, cap=60)).verdict == "same"


def test_a_line_that_never_ran_is_named_in_the_headline(tmp_path):
    frame = MOVES + "if pygame.time.get_ticks() > 60000:\n    y += 2"
    result = checked(write(tmp_path, "x = y = 0", frame))
    assert (result.verdict, [each.source for each in result.unchecked]) == ("same", ["y += 2"])
    assert f"game.py:{result.unchecked[0].line}" in result.summary
    assert "record --keys" in result.next_step


MENU = """
    for event in events:
        if event.type == pygame.MOUSEBUTTONDOWN and leave.collidepoint(event.pos):
            raise SystemExit
        if {start}:
            playing = True
    cloud += 20 * dt
    if playing:
        x += 3
        y += 3
"""
BUTTONS = """
    leave, start = pygame.Rect(0, 0, 14, 14), pygame.Rect(48, 0, 14, 14)
    cloud = x = y = playing = 0
"""


@pytest.mark.parametrize(
    ("start", "press"),
    [
        ("event.type == pygame.MOUSEBUTTONDOWN and start.collidepoint(event.pos)", "click:55,7@"),
        ("event.type == pygame.KEYDOWN and event.key == pygame.K_g", "g@"),
    ],
)
def test_it_finds_the_way_past_a_menu_and_says_how(tmp_path, start, press):
    game = write(tmp_path, BUTTONS, MENU.format(start=start))
    result = checked(game, hz=[30])
    assert sources(result) == [["x += 3", "y += 3"]]
    assert any(each.startswith(press) for each in result.presses)
    assert sources(checked(game, hz=[30], press=" ".join(result.presses))) == sources(result)


def test_a_menu_that_it_cannot_pass_earns_no_same(tmp_path):
    result = checked(write(tmp_path, BUTTONS, MENU.format(start="event.type == 12345")), hz=[30])
    assert result.verdict == "unknown" and "menu" in result.summary
    assert [each.source for each in result.unchecked] == ["x += 3", "y += 3"]


def test_a_key_that_quits_is_left_out(tmp_path):
    result = checked(write(tmp_path, "x = 0", MOVES + "if pressed:\n    break"), hz=[30])
    assert result.verdict == "same" and "quit when space was pressed" in result.notes[0]
    assert not any(each.startswith("space") for each in result.presses)


def test_findings_are_told_before_the_check_ends(tmp_path):
    told = []
    checked(write(tmp_path, "x = 0", "x += 3"), so_far=told.append)
    assert sources(told[0]) == [["x += 3"]] and told[0].is_cut_short and len(told[0].runs) == 1


def test_a_game_that_reads_its_own_picture_is_judged_with_its_drawing(tmp_path):
    frame = "screen.fill('red')\nif screen.get_at((0, 0)).r:\n    x += 3"
    assert sources(checked(write(tmp_path, "x = 0", frame))) == [["x += 3"]]


@pytest.mark.parametrize(
    ("ending", "verdict", "words"),
    [
        ("1 / 0", "differs", "ZeroDivisionError"),
        ("sys.exit('no level')", "differs", "status 1, after printing: no level"),
        ("sys.exit()", "unknown", "last frame came after 1.0 s"),
    ],
)
def test_ending_early_on_one_device_earns_no_same(tmp_path, ending, verdict, words):
    frame = f"x += 100 * dt\nif x > 102 and 0.005 < dt < 0.01:\n    {ending}"
    result = checked(write(tmp_path, "import sys\nx = 0.0", frame))
    assert result.verdict == verdict and words in result.summary


def test_a_crash_in_a_frame_that_we_invented_is_no_finding(tmp_path):
    frame = MOVES + "assert x < 5 or dt > 0.002\ny += 2\nscreen.set_at((0, y), 'red')"
    assert sources(checked(write(tmp_path, "x = y = 0", frame))) == [["y += 2"]]


UNKNOWN = {
    "Nothing moved": ("x = 0", "x += keys[pygame.K_ESCAPE]"),
    "two identical runs": ("import os\nx = 0", "x += os.urandom(1)[0] * dt"),
    "crashes at game.py": ("x = 0.0", "x += 50 * dt\nassert x < 90"),
}


@pytest.mark.parametrize("reason", UNKNOWN)
def test_unknown_comes_with_its_reason_and_a_next_step(tmp_path, reason):
    result = checked(write(tmp_path, *UNKNOWN[reason]), hz=[144])
    assert (result.verdict, result.findings) == ("unknown", [])
    assert reason in result.summary and result.next_step
    assert [run.speed for run in result.runs] == [None, None]


def test_a_crash_everywhere_is_told_beside_a_fault_and_fixes_nothing(tmp_path):
    before = checked(write(tmp_path, "x, y = 0, 99.0", "x += 3\ny *= 0.99"), hz=[144])
    frame = "x += 3\nassert pygame.time.get_ticks() < 2000"
    after = checked(write(tmp_path, "x = 0", frame), hz=[144])
    assert sources(after) == [["x += 3"]]
    assert any("crashes at game.py" in note for note in after.notes)
    assert after.fixed_since(before) == []


def test_a_key_that_is_only_tapped_is_still_judged(tmp_path):
    result = checked(
        write(
            tmp_path, "x = y = 0", MOVES + "y += 2 * keys[pygame.K_q]\nscreen.set_at((0, y), 'red')"
        )
    )
    assert sources(result) == [["y += 2 * keys[pygame.K_q]"]]


def test_a_helper_that_a_timer_also_calls_is_still_found(tmp_path):
    setup = """
        pygame.time.set_timer(pygame.USEREVENT, 100)
        piece = pygame.Rect(0, 0, 4, 4)
        def drop():
            piece.y += 1
    """
    frame = """
        if any(event.type == pygame.USEREVENT for event in events):
            drop()
        if keys[pygame.K_DOWN]:
            drop()
    """
    result = checked(write(tmp_path, setup, frame), hz=[30], press="down@2-2.4")
    assert sources(result) == [["piece.y += 1"]]


def test_a_movement_too_brief_for_a_stop_is_still_found(tmp_path):
    # It moves in frames 2 to 6, and the first stop comes after the eighth.
    frame = MOVES + "if x > 0 and y < 50:\n    y += 10\nscreen.set_at((0, y), 'red')"
    assert sources(checked(write(tmp_path, "x = y = 0", frame))) == [["y += 10"]]


def test_a_catch_up_is_right_for_a_movement_too_brief_to_time(tmp_path):
    frame = """
        late = max(late + dt - 0.016, 0)
        steps, late = 1 + int(late // 0.016), late % 0.016
        for _ in range(steps):
            x += 2 * keys[pygame.K_RIGHT]
    """
    game = write(tmp_path, "x = late = 0", frame, cap=60)
    assert checked(game, hz=[30], press="right@1-1.3").verdict == "same"
