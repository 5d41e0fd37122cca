"""`check` on pages, in a real browser. bench_page_verdicts.py has many more."""

import pytest

import web
from loopscope import LoopscopeError, check
from page_corpus import OWN, PAGES, looping, page_of

QUICK = {"hz": [144], "seconds": 4}
BY_TIME = "const dt = (now - (frames || now)) / 1000; frames = now;"


def sources(result):
    return [line.source for finding in result.findings for line in finding.lines]


@pytest.mark.parametrize(
    "name",
    [
        *("shooter", "shooter, camera", "shooter, odds", "shooter, rounded", "jumper, Euler"),
        *("bouncer, fixed step", "snake, on a timer", "snake, counted", "matter 0.20"),
        *("matter 0.20, own loop", "pixi 8, one", "three, per frame", "audio", "worker"),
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


def test_a_css_variable_is_followed_through_its_helpers(tmp_path):
    helpers = "const { style } = document.documentElement; const nudge = (name, by) =>"
    helpers += " style.setProperty(name, +style.getPropertyValue(name) + by);"
    result = check(page_of(tmp_path, helpers + looping("nudge('--x', 0.2);")), **QUICK)
    assert sources(result) == ["nudge('--x', 0.2);"]


def test_a_canvas_that_fades_by_the_frame_is_a_note(tmp_path):
    veil = "context.fillStyle = '#0002'; context.fillRect(0, 0, 300, 150);"
    result = check(page_of(tmp_path, looping(f"{BY_TIME} x += 9 * dt;\n{veil}")), **QUICK)
    assert [(each.severity, each.source) for each in result.findings] == [("note", veil)]


def test_stock_matter_0_19_runs_too_fast(tmp_path):
    (found,) = check(OWN["matter 0.19"].build(tmp_path), **QUICK).findings
    assert (found.file, found.line) == ("src/boxes.js", 9)
    assert "matter-js@0.20" in found.explanation


def test_phasers_cool_down_is_a_start_up_effect_and_no_fault(tmp_path):
    result = check(OWN["phaser 3"].build(tmp_path), hz=[30], seconds=3)
    assert result.verdict == "same"
    assert any("start-up effect" in note and "0.50×" in note for note in result.notes)


def check_level(folder, source, package=web.PHASER_3):
    (folder / "level.js").write_text(source)
    page = web.bundle(folder / "level.js", folder / "site", package)
    return check(page, press=["right@0.2-3"], **QUICK)


def test_a_minified_bundle_is_reported_in_its_authors_words(tmp_path):
    ship = "class Ship extends Phaser.GameObjects.Rectangle {\npreUpdate() {\nthis.x += 2;\n}\n}"
    follow = "this.cameras.main.startFollow(this.player, false, 0.05, 0.05);"
    source = (PAGES / "level.js").read_text().replace("class Level", f"{ship}\nclass Level")
    made = f"this.add.existing(new Ship(this, 0, 9));\n{follow}\nthis.keys = "
    result = check_level(tmp_path, source.replace("this.keys = ", made))
    assert set(sources(result)) == {"this.x += 2;", follow}
    assert "Ship.x" in {each.name for found in result.findings for each in found.statements}
    assert any("setLerp" in each.explanation for each in result.findings)


@pytest.mark.parametrize(("package", "lines"), [("phaser@3.80.1", [5]), ("phaser@3.87.0", [])])
def test_only_an_old_phasers_matter_runs_too_fast(tmp_path, package, lines):
    source = """import Phaser from "phaser";
    function create() {
      this.matter.add.gameObject(this.add.rectangle(100, 0, 24, 32));
    }
    new Phaser.Game({ physics: { default: "matter" }, scene: { create } });"""
    result = check_level(tmp_path, source, package)
    assert [each.line for each in result.findings] == lines
    assert all("phaser@3.90" in each.explanation for each in result.findings)
    assert result.verdict == ("differs" if lines else "same")


def test_a_game_in_a_frame_from_another_site_is_checked(tmp_path):
    page_of(tmp_path, looping("x += 1;"), "game.html")
    with web.served(tmp_path) as port:
        frame = f"<iframe src='http://127.0.0.1:{port}/game.html'></iframe>"
        (tmp_path / "index.html").write_text(frame)
        found = check(f"http://localhost:{port}/", **QUICK).findings[0]
    assert found.file.endswith("game.html")
    assert (found.line, found.source) == (3, "x += 1;")


def test_a_title_page_that_leads_to_the_game_is_followed(tmp_path):
    page_of(tmp_path, looping("x += 1;"), "game.html")
    (tmp_path / "index.html").write_text("<a href='game.html'>Play</a>")
    assert check(tmp_path, **QUICK).findings[0].file == "game.html"


def test_a_crash_on_one_device_is_a_finding(tmp_path):
    page = page_of(tmp_path, looping("x = now / 10; if (++frames > 450) null.boom;"))
    found = next(each for each in check(page, **QUICK).findings if each.id == "crash")
    assert (found.devices, found.line) == (["144 Hz"], 3)


def test_a_game_that_fails_after_its_splash_screen_is_not_called_the_same(tmp_path):
    body = "x = now / 10; if (now > 1000) return void Promise.resolve().then(() => missing());"
    result = check(page_of(tmp_path, looping(body)), press=["space@2"], **QUICK)
    assert result.verdict == "unknown"
    assert "missing is not defined" in result.summary


def test_a_page_that_throws_as_it_loads_will_not_start(tmp_path):
    with pytest.raises(LoopscopeError, match=r"will not start.*missing.*index.html:2"):
        check(page_of(tmp_path, "missing();"), **QUICK)


def test_a_bundle_with_no_source_map_is_unknown_and_says_why(tmp_path):
    site = web.bundle(PAGES / "fish.js", tmp_path, web.PIXI_7, source_map=False)
    result = check(site, **QUICK)
    assert result.verdict == "unknown"
    assert any("game.js was not watched" in note for note in result.notes)
