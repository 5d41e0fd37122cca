"""What is read from a script: its statements, where their values go, and its keys."""

import itertools

import pytest

from loopscope.check.program import Program
from loopscope.hosts.browser.virtual.authors import File
from loopscope.source.javascript.flows import linked
from loopscope.source.javascript.reading import watch
from loopscope.source.javascript.syntax import apply, parse
from loopscope.source.model import CONDITION, ENGINE, LOG, LOOK, TEXT, Code, Place


def read(text, name="game.js"):
    body, numbers = text.encode(), itertools.count()
    watched = watch(parse(body, name), name, File(body, Place(name, 0)), lambda _: next(numbers))
    edited = apply(body, watched.edits)
    assert edited.count(b"\n") == body.count(b"\n")
    assert not any(program.has_error for program in parse(edited, name))
    return watched


def program_of(text):
    code = read(text).code
    return Program([code, Code([], linked(code.flows), [])])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("x += v", "add x"),
        ("this.a.x--", "add Ship.a.x"),
        ("x = x + 1 & 255", "add x"),
        ("x = Math.min(x + v, 9) % w", "add x"),
        ("const nx = this.x + v; if (free(nx)) this.x = nx", "add Ship.x"),
        ("let n = x; n += v; x = n", "add x"),
        ("e.style.left = `${parseFloat(e.style.left) + 2}px`", "add e.style.left"),
        ("e.style.left = e.offsetLeft + 2 + 'px'", "add e.style.left"),
        ("x += (goal - x) * 0.1", "scale x"),
        ("x = x * 0.92 + goal * 0.08", "scale x"),
        ("x = toward(x, goal, 0.05)", "update x"),
        ("x = base; x += shake", "set x, set x"),
        ("list = list.filter(alive)", "set list"),
        ("return { ...box, x: box.x + 2 }", "add box.x"),
        ("this.velocity.scale(0.98)", "call Ship.velocity"),
        ("s.setX(s.x + 2)", "add s.x"),
        ("Body.setAngle(b, b.angle * 0.9)", "scale b.angle"),
        ("const [n, setN] = useState(0); later(() => setN((old) => old + 1))", "add n"),
        ("trail.push(p)", "count trail"),
        ("const r = Math.random(); if (r < 0.02) spawn()", "odds "),
        ("let sum = 0; sum += v; const all = []; all.push(sum)", ""),
        ("for (i = 0; i < 9; i++) c.fillStyle = 'red'", ""),
        ("this.id = requestAnimationFrame(loop)", ""),
        ("let drops = Math.random() * 9; while (--drops > 0) rain()", ""),
        ("let n = 0; while (true) { n += 1; await frame() }", "add n"),
    ],
)
def test_a_statement_has_its_form_and_its_name(body, expected):
    watched = read(f"class Ship {{ async move() {{ {body} }} }}")
    sure = [each for each in watched.code.statements if each.id not in watched.uncertain]
    assert ", ".join(f"{each.form} {each.name}" for each in sure) == expected


@pytest.mark.parametrize(
    ("use", "sinks"),
    [
        ("c.fillRect(n, 0, 5, 5)", {ENGINE}),
        ("paint(n); function paint(at) { c.arc(at, 0, 5, 0, 7) }", {ENGINE}),
        ("sprite.x = n", {ENGINE}),
        ("c.drawImage(pictures[n % 4], 0, 0)", {LOOK}),
        ("c.drawImage(sheet, n * 8, 0, 8, 8, 0, 0, 8, 8)", {LOOK}),
        ("c.fillStyle = `hsl(${n} 50% 50%)`", {LOOK}),
        ("c.fillText('Score ' + n, 0, 9)", {TEXT}),
        ("console.log(n)", {LOG}),
        ("if (n > 9) spawn()", {CONDITION}),
    ],
)
def test_a_value_is_followed_to_where_it_ends(use, sinks):
    program = program_of(f"function frame() {{ n += 1; {use} }}")
    assert program.sinks(program.steps[0]) == sinks


def test_the_frames_time_is_known_by_where_it_comes_from():
    program = program_of("""
        requestAnimationFrame(function frame(a) { move((a - b) / 1000); b = a; });
        function move(c) { x += 2 * c; y += 2 * dt; }
        class Level { update(_, q) { this.z += q; } }""")
    assert {e.name for e in program.steps if program.reads_time(e)} == {"x", "Level.z"}


def test_inline_scripts_keep_the_pages_lines():
    page = (
        "<p>é</p>\n<script type=x-shader>a</script>\n<script>\nf = () => x++ // loopscope: ignore"
    )
    (statement,) = read(page + "\n</script>", "index.html").code.statements
    assert (statement.place.line, statement.ignored) == (4, True)


def test_keys_are_found_however_they_are_spelled():
    code = read("""
        const KEY = { FIRE: 88 }, width = 65;
        switch (e.keyCode) { case 13: go("a"); }
        if (e.key === "p" || held.ArrowUp) input.keyboard.on("keydown-Z", f);""").code
    assert code.keys == ["x", "return", "p", "up", "z"]
