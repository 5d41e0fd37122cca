"""Each cure for JavaScript, played in Node at several frame rates."""

import json
import subprocess
from types import SimpleNamespace

import pytest

import web
from loopscope.errors import LoopscopeError
from loopscope.fix.javascript import candidates, tuned
from loopscope.fix.patcher import Problem, Tuning
from loopscope.hosts.browser.source_map import SourceMap
from loopscope.hosts.browser.virtual.patching import patched
from loopscope.source.javascript.project import Project
from loopscope.source.javascript.syntax import line_of, walk
from loopscope.source.javascript.writes import Writes
from loopscope.source.model import Place, Statement

# Plays a script for three seconds at each rate, and prints what its `result()` then gives.
PLAYER = """
const results = [30, 60, 144].map((hz) => {
  let now = 0, waiting = new Map(), ids = 0, seed = 1;
  const page = {
    performance: { now: () => now },
    requestAnimationFrame: (callback) => (waiting.set(++ids, callback), ids),
    cancelAnimationFrame: (id) => waiting.delete(id),
    ctx: { fillRect() {} },
    spend: (ms) => (now += ms),
    random: () => (seed = (seed * 16807) % 2147483647) / 2147483647,
  };
  require("vm").runInNewContext("Math.random = random;" + process.argv[1], page);
  for (let frame = 0; frame <= 3 * hz; frame++) {
    now = (frame * 1000) / hz;
    for (const [id, callback] of [...waiting]) if (waiting.delete(id)) callback(now);
  }
  return page.result();
});
console.log(JSON.stringify(results));
"""
TIMED = """\
let last = -1000 / 60, x = 0, v = 0, n = 0;
{setup}
function frame(now) {{
  const dt = (now - last) / 1000;
  last = now;
  {body}
  ctx.fillRect(x, 0, 9, 9);
  requestAnimationFrame(frame);
}}
requestAnimationFrame(frame);
function result() {{ return x; }}
"""


def play(script):
    done = subprocess.run(["node", "-e", PLAYER, script], capture_output=True, text=True)
    assert not done.stderr, done.stderr
    return json.loads(done.stdout)


def best_patch(sources, kind="per-frame", counts_frames=False):
    """The first candidate for the lines that end in `// fault`."""
    project = Project(sources)
    statements = [
        Statement(
            f"{file}:{line}:{node.start_point[1]}",
            Place(file, line, "", file),
            write.form,
            "",
            (),
            (),
        )
        for program, file in project.programs.items()
        for node in walk(program)
        if b"// fault" in sources[file].splitlines()[(line := line_of(node)) - 1]
        for write in Writes(project.scopes).at(node)
    ]
    result = SimpleNamespace(counts_frames=counts_frames, home_fps=60)
    findings = [SimpleNamespace(id=kind, statements=statements)]
    problem = Problem(result, findings, sources, {}, SimpleNamespace(tracks=[]))
    return next(each for each in candidates(problem) if each.files)


def assert_cured(script, tolerance=0.02, **problem):
    candidate = best_patch({"game.js": script.encode()}, **problem)
    fixed = candidate.files["game.js"].decode()
    before, after = play(script), play(fixed)
    assert before != pytest.approx([before[1]] * 3, rel=tolerance)
    assert after[1] == pytest.approx(before[1], rel=1e-6), fixed
    assert after == pytest.approx([before[1]] * 3, rel=tolerance), fixed
    return fixed, candidate


@pytest.mark.parametrize(
    ("setup", "body"),
    [
        ("", "x += 2 + 10 * dt; // fault"),
        ("", "x = (x + 3) % 1000; // fault"),
        ("x = 100;", "x *= 0.99; // fault"),
        ("", "x += (100 - x) / 200; // fault"),
        ("", "x = x * 0.995 + 100 * 0.005; // fault"),
        ("", "x = 0.99 * x + 2; // fault"),
        ("const lerp = (a, b, t) => a + (b - a) * t;", "x = lerp(x, 100, 0.005); // fault"),
        ("const toward = (a, b, by) => Math.min(a + by, b);", "x = toward(x, 9000, 2); // fault"),
        ("", "v += 0.5; // fault\n  x += v; // fault"),
        ("", "x += Math.floor(390 * dt); // fault"),
        ("", "n++; // fault\n  if (n % 7 === 0) x += 1;"),
        ("", "n++; // fault\n  n = n % 1000;\n  x = n;"),
        ("n = 100;", "n--; // fault\n  if (n === 0) { n = 1000; x = now; }"),
        ("let box = { x: 0 };", "box = { ...box, x: box.x + 2 }; // fault\n  x = box.x;"),
        (
            "class Rock {\n  move() {\n    x += 2; // fault\n  }\n}\n"
            "const rock = new Rock();\nfunction update() { rock.move(); }\nupdate();",
            "update();",
        ),
    ],
)
def test_a_line_that_counts_frames_goes_by_time_and_plays_as_before_at_home(setup, body):
    fixed, _ = assert_cured(TIMED.format(setup=setup, body=body), 0.05 if "n % 7" in body else 0.02)
    assert "stepsDue" not in fixed


def test_a_count_stays_whole_where_a_base_class_draws_by_it():
    setup = (
        "class Sprite { draw() { x += this.frame % 1 ? 1000 : 0; } }\n"
        "class Blast extends Sprite {\n  frame = 0;\n"
        "  step(dt) {\n    this.frame++; // fault\n  }\n}\n"
        "const blast = new Blast();"
    )
    script = TIMED.format(setup=setup, body="blast.step(dt);\n  blast.draw();")
    assert play(best_patch({"game.js": script.encode()}).files["game.js"].decode()) == [0] * 3


def test_odds_are_scaled_and_draw_the_same_numbers_at_home():
    body = "for (let i = 0; i < 200; i++) if (Math.random() > 0.95) x += 1;"
    assert_cured(TIMED.format(setup="", body=body.replace(") x +=", ") // fault\n x +=")), 0.1)


@pytest.mark.parametrize("order", [1, -1])
def test_a_jump_is_as_high_at_every_rate_as_it_was_at_home(order):
    steps = ["v -= 4000 * dt;", "n += v * dt; // fault"][::order]
    body = "\n  ".join([*steps, "x = Math.max(x, n);"])
    assert_cured(TIMED.format(setup="v = 800;", body=body), 0.01, kind="integration")


def test_a_clamp_that_is_too_low_is_raised_in_place():
    script = TIMED.format(
        setup="const LONGEST = 0.02;", body="x += 9 * Math.min(dt, LONGEST); // fault"
    )
    fixed, _ = assert_cured(script, kind="rate-dependent")
    assert fixed == script.replace("0.02", "0.1")


def test_a_fixed_step_that_runs_once_a_frame_at_most_gets_no_second_loop():
    body = "n += dt;\n  if (n >= 0.02) {\n    n -= 0.02;\n    step();\n  }"
    script = TIMED.format(setup="function step() {\n  x += 1; // fault\n}", body=body)
    fixed, _ = assert_cured(script, kind="rate-dependent")
    assert "while (n >= 0.02)" in fixed and "stepsDue" not in fixed


def test_a_press_is_kept_until_a_step_has_used_it():
    body = (
        "if (now >= 250 * v + 100) { pressed = true; v++; }\n  n += dt;\n"
        "  while (n >= 0.0166) {\n    n -= 0.0166;\n    use();\n  }\n  pressed = false; // fault"
    )
    setup = "let pressed = false;\nfunction use() { if (pressed) x += 1; }"
    assert_cured(TIMED.format(setup=setup, body=body), kind="lost-press")


COUNTING = """\
let x = 0, id;
function move() {
  x += 2; // fault
}
function paint() { ctx.fillRect(x, 0, 9, 9); }
function result() { return x; }
"""


@pytest.mark.parametrize(
    ("loop", "is_separated"),
    [
        ("function loop() {\n  move();\n  paint();\n  requestAnimationFrame(loop);\n}", True),
        (
            "let n = 0;\nfunction loop() {\n  move();\n  paint();\n  n++;\n"
            "  requestAnimationFrame(loop);\n}",
            True,
        ),
        ("function loop() {\n  requestAnimationFrame(loop);\n  move(), paint();\n}", False),
        (
            "function loop() {\n  id = requestAnimationFrame(loop);\n  move();\n  paint();\n"
            "  if (x > 1e9) cancelAnimationFrame(id);\n}",
            False,
        ),
        (
            "let then = -99;\nfunction loop(now) {\n  requestAnimationFrame(loop);\n"
            "  if (now - then < 16) return;\n  then = now;\n  move();\n  paint();\n}",
            True,
        ),
    ],
)
def test_a_game_that_counts_frames_gets_one_change_at_its_loop(loop, is_separated):
    script = f"{COUNTING}{loop}\nrequestAnimationFrame(loop);\n"
    fixed, candidate = assert_cured(script, counts_frames=True)
    assert COUNTING in fixed
    assert bool(candidate.limits) != is_separated


def test_a_catch_up_does_not_repeat_drawing_that_is_slow():
    loop = "function loop() {\n  requestAnimationFrame(loop);\n  move(), paint();\n}\n"
    script = COUNTING.replace("ctx.fillRect", "spend(25); ctx.fillRect") + loop
    script += "requestAnimationFrame(loop);"
    fixed = best_patch({"game.js": script.encode()}, counts_frames=True).files["game.js"]
    assert play(fixed.decode())[0] == play(script)[0]


def test_a_tickers_callback_is_stepped_through_a_state_function():
    script = COUNTING + (
        "const ticker = { add(f) { const g = () => (f(1), later(g)); later(g); } };\n"
        "const later = globalThis['request' + 'AnimationFrame'], state = move;\n"
        "ticker.add((delta) => state(delta));\n"
    )
    assert "stepsDue" in assert_cured(script, counts_frames=True)[0]


def test_a_step_that_ends_the_game_is_the_last_even_in_a_catch_up():
    body = "move();\n  paint();\n  if (x < 100) requestAnimationFrame(loop);"
    loop = f"function loop() {{\n  {body}\n}}\nloop();"
    fixed = best_patch({"game.js": (COUNTING + loop).encode()}, counts_frames=True).files["game.js"]
    assert play(fixed.decode()) == [100] * 3


def test_a_page_keeps_its_encoding_line_endings_and_style():
    script = TIMED.format(setup="", body="x += 2 // fault é").replace(";", "").replace("  ", "\t")
    page = f"<p>café</p>\n<script>\n{script}</script>\n".replace("\n", "\r\n").encode("latin-1")
    fixed = best_patch({"index.html": page}).files["index.html"]
    added = b"const BASE_FPS = 60 // the rate that the game is tuned for\r\n\r\n"
    assert fixed.replace(added, b"") == page.replace(b"x += 2", b"x += 2 * dt * BASE_FPS")


COUNTED = "function update(step) { x += step; v++; }\nfunction result() { return [x, v]; }\n"


@pytest.mark.parametrize(
    "body",
    [
        "n += dt;\n  while (n >= STEP) {\n    update(1 / FPS);\n    n -= STEP;\n  }",
        "n += Math.min(dt, 1);\n  for (let i = 0; i < 9 && n >= STEP; i++) {\n"
        "    update(STEP);\n    n -= STEP;\n  }",
        "update(dt);",
    ],
)
@pytest.mark.parametrize(("clamp", "cap", "steps"), [(25, 9, 5), (250, 4, 4)])
def test_the_sliders_become_the_games_own_step_clamp_and_cap(body, clamp, cap, steps):
    script = TIMED.format(setup="const FPS = 50, STEP = 1 / FPS;", body=body) + COUNTED
    line = next(
        n
        for n, each in enumerate(script.splitlines(), 1)
        if each.startswith(("  while", "  for", "  update"))
    )
    fixed = tuned({"game.js": script.encode()}, Tuning(5, clamp, cap, "game.js", line)).files
    slow, _, fast = play(fixed["game.js"].decode())
    assert slow[1] == pytest.approx(steps * 91, abs=3)
    assert fast == pytest.approx([3, 600], rel=0.01)


def test_a_line_with_no_loop_is_refused():
    with pytest.raises(LoopscopeError, match="line 1 has no loop"):
        tuned({"game.js": b"let x;"}, Tuning(5, None, None, "game.js", 1))


ROCK = """\
const speed: number = 2;
export class Rock {
  public x = 0;
  move(): void {
    this.x += speed as number; // fault
  }
}
"""
MAIN = """\
import { Rock } from "./rock";
interface Unused { x: number }
const rock = new Rock(), speed = 0.5;
let last = -1000 / 60, y = 0;
function frame(now: number): void {
  const dt = now - last;
  last = now;
  rock.move();
  y += speed; // fault
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);
(globalThis as any).result = () => rock.x + y;
"""


def bundled_and_patched(tmp_path, minify):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "rock.ts").write_text(ROCK)
    (tmp_path / "main.ts").write_text(MAIN)
    web.bundle(tmp_path / "main.ts", tmp_path, minify=minify)
    source_map = SourceMap((tmp_path / "game.js.map").read_bytes())
    old = {"src/rock.ts": ROCK.encode(), "src/main.ts": MAIN.encode()}
    new = best_patch(old).files
    texts = {source_map.sources.index(name): (old[name], new[name]) for name in new}
    return new, *patched((tmp_path / "game.js").read_bytes(), source_map, texts)


def test_a_patch_of_typescript_is_played_in_the_bundle_that_was_made_before_it(tmp_path):
    new, script, source_map = bundled_and_patched(tmp_path, minify=False)
    assert play(script.decode()) == pytest.approx([2.5 * 181] * 3)
    assert b"move(dt: number): void" in new["src/rock.ts"]
    for code in ("this.x +=", "last = now"):
        row, line = next(
            (n, each) for n, each in enumerate(script.decode().split("\n")) if code in each
        )
        origin = source_map.origin(row, line.index(code))
        written = new[origin.source].decode().splitlines()[origin.line]
        assert written[origin.column :].startswith(code)


def test_a_bundle_whose_statements_were_joined_is_refused(tmp_path):
    with pytest.raises(LoopscopeError, match="not minified"):
        bundled_and_patched(tmp_path, minify=True)
