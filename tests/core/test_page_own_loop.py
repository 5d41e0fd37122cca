"""The sliders reach a loop that a page's author wrote."""

import numpy as np
import pytest

import web
from loopscope import Device
from loopscope.hosts.protocol import Borrow, Hitch, Release, Resume, SetDevice, SetLoop
from recorded_page import RecordedPage

HEAD = """\
const ctx = document.body.appendChild(document.createElement("canvas")).getContext("2d");
const seen = (globalThis.seen = { steps: [], frames: [] });
function update(step) { seen.steps.push(step); }
function render() { ctx.fillRect(0, 0, 9, 9); seen.frames.push(seen.steps.splice(0)); }
let last = performance.now(), lag = 0;
requestAnimationFrame(frame);
"""
TEXTBOOK = """\
const FPS = 50, STEP = 1000 / FPS, DT = 1 / FPS;
function frame(now) {
  lag += now - last;
  last = now;
  while (lag >= STEP) { update(DT); lag -= STEP; }
  render();
  requestAnimationFrame(frame);
}
"""
LIMITED = """\
function frame(now) {
  const dt = Math.min((now - last) / 1000, 0.1);
  last = now;
  lag += dt;
  let count = 0;
  while (lag >= 0.02) {
    update(0.02);
    lag -= 0.02;
    if (++count > 1) { lag = 0; break; }
  }
  render();
  requestAnimationFrame(frame);
}
"""
NEXT_TICK = """\
const STEP = 20;
function frame(now) {
  while (now > last) { update(STEP / 1000); last += STEP; }
  render();
  requestAnimationFrame(frame);
}
"""
COUNTED = """\
const game = { step: 0.02 };
function frame(now) {
  lag += (now - last) / 1000;
  last = now;
  const steps = Math.floor(lag / game.step);
  lag -= steps * game.step;
  for (let i = 0; i < steps; i++) update(game.step);
  render();
  requestAnimationFrame(frame);
}
"""
ONCE = """\
function frame(now) {
  const dt = (now - last) / 1000;
  last = now;
  update(dt);
  render();
  requestAnimationFrame(frame);
}
"""


def opened(tmp_path, loop, bundled=False):
    if bundled:
        (tmp_path / "main.js").write_text(HEAD + loop)
        site = web.bundle(tmp_path / "main.js", tmp_path / "site")
    else:
        site = tmp_path / "index.html"
        site.write_text(f"<body><script>{HEAD}{loop}</script>")
    return RecordedPage(site, tmp_path / "a.tape")


def after_a_hitch(page, *commands):
    """The steps that the game's own update is given in the frame after a stall of 400 ms."""
    page.halt()
    for command in commands:
        page.game.send(command)
    page.game.send(Hitch(400))
    page.evaluate("void seen.frames.splice(0)")
    page.game.send(Resume())
    page.run(6)
    return max(page.evaluate("seen.frames"), key=sum)


@pytest.mark.parametrize("loop", [TEXTBOOK, LIMITED, NEXT_TICK, COUNTED], ids=range(4))
def test_the_sliders_set_the_step_clamp_and_cap_whether_or_not_the_game_has_them(tmp_path, loop):
    with opened(tmp_path, loop, bundled=loop is TEXTBOOK) as page:
        page.run(1)
        own = page.until(lambda: page.abilities.values)
        clamped = after_a_hitch(
            page, SetLoop({"delta": 10, "max_frame_delta": 205, "max_updates": 50})
        )
        capped = after_a_hitch(page, SetLoop({"max_updates": 7}))
        released = after_a_hitch(page, Release())
        abilities, tape = page.abilities, page.finish()
    assert len(clamped) in (20, 21) and clamped[0] == pytest.approx(0.01)
    assert len(capped) == 7
    assert released[0] == 0.02 and (len(released) == 2 if loop is LIMITED else len(released) >= 19)
    limits = (100, 2) if loop is LIMITED else (1e6, 100_000)
    assert own == dict(zip(("delta", "max_frame_delta", "max_updates"), (20, *limits), strict=True))
    assert abilities.values == own and abilities.policy == tape.loop.name == "accumulator"
    line = (HEAD + loop).splitlines()[int(abilities.loop_site.rpartition(":")[2]) - 1]
    assert line.split()[0] in ("while", "for")


def test_the_tape_has_the_games_real_buffer_and_updates(tmp_path):
    with opened(
        tmp_path, TEXTBOOK.replace("render();", "render(); (seen.lags ??= []).push(lag);")
    ) as page:
        page.run(40)
        page.halt()
        seen, results = page.evaluate("seen"), page.finish().results
    assert results.time_buffer[-20:].tolist() == seen["lags"][-20:]
    assert results.updates[-20:].tolist() == [len(each) for each in seen["frames"][-20:]]


def test_an_update_borrows_our_runner_and_gets_its_own_time_back(tmp_path):
    with opened(tmp_path, ONCE) as page:
        page.run(5)
        offered = page.abilities
        page.game.send(SetDevice.of(Device(hz=30)))
        borrowed = after_a_hitch(page, Borrow(True))
        assert page.abilities.borrowed
        tuned = after_a_hitch(page, SetLoop({"delta": 5, "max_updates": 12}))
        buffers = page.tape.results.time_buffer[-4:]
        own = after_a_hitch(page, Borrow(False))
        assert page.abilities == offered
    assert "borrow" in offered.controls and offered.loop_site == "index.html:10"
    assert borrowed == pytest.approx([1 / 60] * 5) and tuned == [0.005] * 12
    assert np.all((buffers >= 0) & (buffers < 5))
    assert len(own) == 1 and own[0] > 0.35


def test_a_counter_that_looks_like_a_buffer_gets_no_sliders_and_one_line_says_why(tmp_path):
    loop = """function frame() {
      lag += 0.3;
      while (lag >= 6.28) { update(1); lag -= 6.28; }
      render();
      requestAnimationFrame(frame);
    }"""
    with opened(tmp_path, loop) as page:
        page.run(30)
        assert not page.abilities.values and "no fixed step" in page.abilities.cannot["loop"]
