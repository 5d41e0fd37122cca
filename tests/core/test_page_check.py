"""`check` on pages, in a real browser. bench_page_verdicts.py has many more."""

import psutil
import pytest
from loopscope.check.runs import Input, Request
from loopscope.hosts.browser.check import tab
from loopscope.hosts.browser.check.game import BrowserGame

import web
from loopscope import LoopscopeError, check
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.hosts.target import parse_target
from page_corpus import OWN, PAGES

QUICK = {"hz": [144], "seconds": 3}
CANVAS = (
    "<canvas></canvas><script>const context = document.querySelector('canvas').getContext('2d');\n"
)


def page_of(folder, code, name="index.html"):
    (folder / name).write_text(f"{CANVAS}{code}</script>")
    return folder / name


def looping(body):
    """A loop that runs `body` on its third line, and draws at `x`."""
    return (
        "let x = 0, frames = 0; requestAnimationFrame(function frame(now) {\n"
        f"{body}\ncontext.fillRect(x, 0, 5, 5); requestAnimationFrame(frame); }});"
    )


def run(page, hz=60, seconds=1, **more):
    game = BrowserGame(parse_target(page))
    try:
        request = Request(schedule_device(Device(hz=hz), seconds + 1), seconds, **more)
        return game.run(request, lambda _: None)
    finally:
        game.close()


@pytest.mark.parametrize(
    "name",
    [
        *("shooter", "bouncer, fixed step", "snake, on a timer", "audio, only read", "matter 0.20"),
        *("crowd, one of 150", "snake, counted", "elements, per frame", "webgl, one vertex"),
        *("webgl, uniform", "matter 0.20, own loop", "pixi 8, one", "three, per frame"),
        *("audio", "worker"),
    ],
)
def test_a_page_gets_its_verdict_and_its_line(name, tmp_path):
    page = OWN[name]
    result = check(page.build(tmp_path), **QUICK)
    assert result.verdict == page.verdict, result.summary
    if page.verdict == "differs":
        assert page.lines[0] in result.findings[0].source
    if page.verdict == "unknown":
        assert name in result.summary.lower()


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("shooter, enemies", "per-frame"),
        ("shooter, camera", "damping"),
        ("shooter, odds", "frame-odds"),
        ("shooter, counted", "frame-timer"),
        ("shooter, rounded", "truncation"),
        ("jumper, Euler", "integration"),
    ],
)
def test_our_fix_makes_the_check_pass(name, kind, tmp_path):
    page = OWN[name].build(tmp_path)
    options = {"hz": [30, 144], "seconds": 4}
    found = check(page, **options).findings[0]
    assert (found.id, found.file, found.path) == (kind, "index.html", str(page))
    mended = page.read_text().replace(found.source, found.code)
    page.write_text(mended.replace("let last", "let due = 0;\nlet last"))
    assert check(page, **options).verdict == "same"


def test_stock_matter_0_19_runs_too_fast(tmp_path):
    result = check(OWN["matter 0.19"].build(tmp_path), **QUICK)
    assert result.runs[1].speed == pytest.approx(2.4, abs=0.02)
    (found,) = result.findings
    assert (found.file, found.line) == ("src/boxes.js", 9)
    assert "matter-js@0.20" in found.code


def test_phasers_cool_down_is_a_start_up_effect_and_no_fault(tmp_path):
    result = check(OWN["phaser 3"].build(tmp_path), hz=[30], seconds=3)
    assert result.verdict == "same"
    assert any("start-up effect" in note and "0.50×" in note for note in result.notes)


def test_a_fix_for_phaser_uses_its_delta(tmp_path):
    found = check(OWN["phaser 3, cloud"].build(tmp_path), **QUICK).findings[0]
    assert (found.file, found.code) == ("src/level.js", "this.cloud.x += 60 * delta / 1000;")


def test_a_game_in_a_frame_from_another_site_is_checked(tmp_path):
    page_of(tmp_path, looping("x += 1;"), "game.html")
    with web.served(tmp_path) as port:
        frame = f"<iframe src='http://127.0.0.1:{port}/game.html'></iframe>"
        (tmp_path / "index.html").write_text(frame)
        found = check(f"http://localhost:{port}/", **QUICK).findings[0]
    assert (found.file, found.line, found.source) == ("game.html", 3, "x += 1;")


def test_a_title_page_that_leads_to_the_game_is_followed(tmp_path):
    page_of(tmp_path, looping("x += 1;"), "game.html")
    (tmp_path / "index.html").write_text("<a href='game.html'>Play</a>")
    assert check(tmp_path, **QUICK).findings[0].file == "game.html"


def test_every_clock_reads_the_same_in_each_launch(tmp_path):
    body = "x = now + performance.now() + Date.now() % 1e6 + new Date().getMilliseconds()"
    body += (
        " + Math.random() + new Event('').timeStamp + crypto.getRandomValues(new Uint8Array(1))[0];"
    )
    page = page_of(tmp_path, f"fetch('index.html').then(() => {{ {looping(body)} }});")
    first, second = (run(page).series["x", 0].values for _ in range(2))
    assert len(first) == 61
    assert first.tolist() == second.tolist()


def test_input_arrives_before_the_first_frame_at_its_time(tmp_path):
    listen = "onkeydown = (e) => (x = e.keyCode); onmousedown = (e) => (x = e.clientX);"
    events = [Input(250, "key", "left", True), Input(510, "button", "left", True, 70, 20)]
    played = run(page_of(tmp_path, listen + looping("")), hz=50, input=events)
    (series,) = (each for (name, _), each in played.series.items() if name.endswith("x"))
    assert series.values.tolist() == [0, 37, 70]
    assert played.times[series.frames] == pytest.approx([0, 0.26, 0.52])


def test_a_busy_wait_ends(tmp_path):
    body = "for (const until = Date.now() + 30; Date.now() < until; ); x += 1;"
    assert run(page_of(tmp_path, looping(body))).fps == pytest.approx(30, abs=1)


def test_a_game_that_reads_its_pixels_finds_them_painted(tmp_path):
    body = "if (context.getImageData(x + 4, 0, 1, 1).data[3]) x += 1;"
    assert run(page_of(tmp_path, looping(body))).series["x", 0].values[-1] == 60


def test_a_reload_ends_the_run(tmp_path):
    played = run(page_of(tmp_path, looping("if (++x === 31) location.reload();")))
    assert played.seconds == pytest.approx(0.5, abs=0.02)
    assert "reloaded" in played.notes[0]


def test_a_crash_on_one_device_is_a_finding(tmp_path):
    page = page_of(tmp_path, looping("x = now / 10; if (++frames > 250) null.boom;"))
    found = check(page, **QUICK).findings[0]
    assert (found.id, found.devices, found.line) == ("crash", ["144 Hz"], 3)


def test_a_game_that_fails_after_its_splash_screen_is_not_called_the_same(tmp_path):
    body = "x = now / 10; if (now > 1000) return void Promise.resolve().then(() => missing());"
    result = check(page_of(tmp_path, looping(body)), **QUICK)
    assert result.verdict == "unknown"
    assert "missing is not defined" in result.summary
    assert "3.0 s in" not in result.summary


def test_a_page_that_throws_as_it_loads_will_not_start(tmp_path):
    with pytest.raises(LoopscopeError, match=r"will not start.*missing.*index.html:2"):
        check(page_of(tmp_path, "missing();"), **QUICK)


def test_a_page_that_hangs_is_stopped(tmp_path, monkeypatch):
    before = set(psutil.Process().children(recursive=True))
    monkeypatch.setattr(tab, "HUNG_SECONDS", 5.0)
    played = run(page_of(tmp_path, looping("if (++x > 40) for (;;);")))
    assert played.crash.hung
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.mark.parametrize("name", ["webgl", "elements"])
def test_pictures_show_the_game_moving(name, tmp_path):
    pictures = run(OWN[name].build(tmp_path), pictures=3).pictures
    assert [each.time for each in pictures[1:3]] == pytest.approx([1 / 3, 2 / 3], abs=0.02)
    assert all(each.image.startswith(b"\xff\xd8") for each in pictures)
    assert len({each.image for each in pictures}) == len(pictures)


def test_modules_that_are_imported_late_are_waited_for(tmp_path):
    (tmp_path / "first.js").write_text("await import('./second.js');")
    (tmp_path / "second.js").write_text(looping("x += 1;"))
    played = run(page_of(tmp_path, "onload = () => import('./first.js');"))
    assert played.series["x", 0].frames.tolist() == list(range(61))


def test_a_look_alike_that_ran_only_once_is_not_blamed(tmp_path):
    code = """const at = [0];
    function move() {
      at[0] += 2;
    }
    requestAnimationFrame(function frame() {
      move();
      context.fillRect(at[0], 0, 5, 5);
      requestAnimationFrame(frame);
    });
    at[0] += 10;"""
    assert check(page_of(tmp_path, code), **QUICK).findings[0].source == "at[0] += 2;"


def test_a_name_is_not_taken_for_a_time_because_another_file_has_one_like_it(tmp_path):
    (tmp_path / "meter.js").write_text("function since(then) {\nvar ms = Date.now() - then;\n}")
    (tmp_path / "game.js").write_text(looping("var ms = 2;\nx += ms;\nsince(0);"))
    page = page_of(tmp_path, '</script><script src="meter.js"></script><script src="game.js">')
    assert check(page, **QUICK).findings[0].source == "x += ms;"


def test_a_wave_that_is_added_on_each_frame_gets_a_fix_that_passes(tmp_path):
    page = page_of(
        tmp_path,
        "let last;"
        + looping(
            "const dt = (now - (last ?? now)) / 1000;\nlast = now;\nx += 2 + Math.sin(now / 300);"
        ),
    )
    found = check(page, **QUICK).findings[0]
    assert found.code == "x += (2 + Math.sin(now / 300)) * 60 * dt;"
    page.write_text(page.read_text().replace(found.source, found.code))
    assert check(page, **QUICK).verdict == "same"


def level_with(create="", update=""):
    source = (PAGES / "level.js").read_text()
    source = source.replace("this.keys = ", f"{create}\nthis.keys = ")
    return source.replace("this.cloud.x += ", f"{update}\nthis.cloud.x += ")


def check_level(folder, source, package=web.PHASER_3):
    (folder / "level.js").write_text(source)
    return check(web.bundle(folder / "level.js", folder / "site", package), **QUICK)


def test_fixes_for_phasers_objects_and_camera_pass(tmp_path):
    ship = "class Ship extends Phaser.GameObjects.Rectangle {\npreUpdate() {\nthis.x += 2;\n}\n}"
    follow = "this.cameras.main.startFollow(this.player, false, 0.05, 0.05);"
    source = level_with(f"this.add.existing(new Ship(this, 0, 9)).setName('ship');\n{follow}")
    source = source.replace("class Level", f"{ship}\nclass Level")
    findings = check_level(tmp_path, source).findings
    assert {each.source for each in findings} == {"this.x += 2;", follow}
    for each in findings:
        source = source.replace(each.source, each.code)
    assert check_level(tmp_path, source).verdict == "same"


def test_more_than_phasers_positions_are_compared(tmp_path):
    create = """this.ring = this.add.circle(50, 50, 5);
    this.bob = this.add.blitter(0, 0, "__WHITE").create(0, 9);
    [this.dial, this.turn] = [this.add.graphics(), 0];
    this.add.renderTexture(0, 0, 8, 8);"""
    faults = ["this.ring.radius += 0.5;", "this.bob.x += 1;", "this.turn += 0.01;"]
    faults.append("this.cameras.main.rotation += 0.002;")
    update = "\n".join([*faults, "this.dial.clear().slice(50, 50, 40, 0, this.turn).fillPath();"])
    result = check_level(tmp_path, level_with(create, update))
    assert {each.source for each in result.findings} == set(faults)
    assert any("inside a RenderTexture" in note for note in result.notes)


def test_an_old_phasers_matter_runs_too_fast_and_a_new_ones_does_not(tmp_path):
    source = """import Phaser from "phaser";
    function create() {
      this.matter.add.gameObject(this.add.rectangle(100, 0, 24, 32));
    }
    new Phaser.Game({ physics: { default: "matter" }, scene: { create } });"""
    (found,) = check_level(tmp_path, source, "phaser@3.80.1").findings
    assert found.line == 5 and web.PHASER_3.startswith(found.code.split()[2])
    assert check_level(tmp_path, source).verdict == "same"


def test_a_page_that_does_nothing_but_reload_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "MOST_DOCUMENTS", 3)
    with pytest.raises(LoopscopeError, match="loaded itself 3 times"):
        check(page_of(tmp_path, "location.reload();"), **QUICK)


def test_what_a_page_logs_costs_nothing(tmp_path):
    """The browser would turn each argument into text, and send it."""
    body = "console.log('%s', { toString: () => (x = -1) }); x += 1;"
    assert run(page_of(tmp_path, looping(body))).series["x", 0].values[-1] > 50


def test_the_renderer_of_an_old_matter_adds_no_findings(tmp_path):
    page = OWN["matter 0.19"]._replace(package="matter-js@0.12.0").build(tmp_path)
    assert {name.partition(".")[0] for name, _ in run(page).series} == {"Body"}


def test_a_device_on_which_the_fault_was_not_seen_is_not_called_the_same(tmp_path):
    body = "x = now / 10; if (now - last < 25) context.fillRect(9, frames * 1.5, 2, 2);\n"
    page = page_of(tmp_path, "let last = 0;" + looping(f"{body}frames += 1; last = now;"))
    result = check(page, hz=[30, 144], seconds=3)
    assert [each.verdict for each in result.runs[1:]] == ["unknown", "differs"]


def test_a_click_lands_on_the_game_after_the_pointer_has_left_it(tmp_path):
    events = [Input(100, "move", x=900, y=500), Input(300, "button", "left", True)]
    page = page_of(tmp_path, "context.canvas.onmousedown = (e) => (x = e.offsetX);" + looping(""))
    (series,) = (
        each for (name, _), each in run(page, input=events).series.items() if name.endswith("x")
    )
    assert series.values.tolist() == [0, 150]


@pytest.mark.parametrize(("step", "lines"), [("5", [6]), ("300 * dt", [])])
def test_a_key_that_moves_a_bobbing_player_by_the_frame_is_found(tmp_path, step, lines):
    keys = "let last, down; onkeydown = () => (down = true); onkeyup = () => (down = false);"
    body = "const dt = (now - (last ?? now)) / 1000;\nlast = now;\n"
    body += f"x += Math.sin(now / 200) * 6 * dt;\nif (down) x += {step};"
    page = page_of(tmp_path, keys + looping(body))
    result = check(page, hz=[30, 144], seconds=5, press=["down@2.2-2.7"])
    assert [each.line for each in result.findings] == lines
    assert result.verdict == ("differs" if lines else "same")
