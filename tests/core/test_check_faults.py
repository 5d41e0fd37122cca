"""Each kind of fault, from its own examples; and correct games that must not be blamed."""

import ast
import random

import pytest

from loopscope.check.faults import KINDS
from small_games import checked, write

EXAMPLES = {
    f"{kind.id}-{number}": (kind.id, example)
    for kind in KINDS.values()
    for number, example in enumerate(kind.examples)
}


def line_of(finding, game):
    return game.read_text().splitlines()[finding.line - 1].strip()


@pytest.mark.parametrize(("kind", "example"), EXAMPLES.values(), ids=EXAMPLES)
def test_a_broken_example_is_named_and_its_fixed_one_is_the_same(tmp_path, kind, example):
    game = write(tmp_path, example.setup, example.broken, example.cap)
    broken = checked(game)
    assert broken.verdict == "differs"
    assert [(each.id, each.file) for each in broken.findings] == [(kind, "game.py")]
    [place] = broken.findings[0].lines
    assert place.source.endswith("# fault") and place.source == line_of(broken.findings[0], game)

    fixed = checked(write(tmp_path, example.setup, example.fixed, example.cap))
    assert fixed.verdict == "same", fixed
    assert fixed.fixed_since(broken) == broken.findings


def renamed(source, seed):
    """Every variable gets a name that suggests something else."""
    tree = ast.parse(source)
    stored = [n for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    own = sorted({node.id for node in stored})
    misleading = "dt delta fps frames lag x y player timer alpha speed score elapsed now acc t"
    names = dict(zip(own, random.Random(seed).sample(misleading.split(), len(own)), strict=True))
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return ast.unparse(tree)


@pytest.mark.parametrize("seed", range(4))
def test_names_decide_nothing(tmp_path, seed):
    _, example = random.Random(seed).choice(list(EXAMPLES.values()))
    game = write(tmp_path, example.setup, example.broken, example.cap)
    outcomes = []
    for source in (ast.unparse(ast.parse(game.read_text())), renamed(game.read_text(), seed)):
        game.write_text(source)
        result = checked(game)
        found = [(each.id, each.severity, each.line, each.devices) for each in result.findings]
        outcomes.append((result.verdict, found))
    assert outcomes[0] == outcomes[1] and outcomes[0][1]


CORRECT = {
    "meters and counters": (
        "x, frames, fps, smooth, history = 0.0, 0, 0.0, 0.0, []",
        """
        step = 90 * dt
        x += step
        frames += 1
        fps = 0.9 * fps + 0.1 / max(dt, 0.001)
        history = [*history[-20:], dt]
        if frames % 30 == 0:
            pygame.display.set_caption(f"{frames} frames, {fps:.0f} fps")
        """,
    ),
    "fixed steps, drawn between": (
        "x = before = lag = 0.0\nv = 300",
        """
        lag += dt
        while lag >= 1 / 50:
            lag -= 1 / 50
            before, x = x, x + v / 50
            v = -v if not 0 <= x <= 200 else v
        alpha = lag * 50
        drawn_x = before + (x - before) * alpha
        """,
    ),
    "a camera that goes by time": (
        "x = camera = 0.0",
        "x += 100 * dt\ncamera += (x - camera) * 5 * dt",
    ),
    "a camera in fixed steps, and a smoothed frame time": (
        "x = camera = acc = delta = 0.0",
        """
        delta += (dt * 1000 - delta) * 0.1
        acc += dt * 1000
        while acc >= 16:
            acc -= 16
            x += 2
            camera += (x - camera) * 0.1
        """,
    ),
    "chaos": (
        """
        import pymunk
        space = pymunk.Space()
        space.gravity = 0, 900
        for ends in (((0, 0), (100, 300)), ((100, 300), (200, 0))):
            space.add(wall := pymunk.Segment(space.static_body, *ends, 10))
            wall.elasticity = 1
        for index in range(12):
            body = pymunk.Body(1, 10)
            body.position = 50 + 9 * index, -30 * index
            space.add(body, ball := pymunk.Circle(body, 9))
            ball.elasticity = 0.9
        """,
        "space.step(dt)",
    ),
    "a rally": (
        "ball, speed, bat = pygame.Vector2(160, 120), pygame.Vector2(260, 170), 100.0",
        """
        bat += 150 * dt * ((ball.y > bat + 4) - (ball.y < bat - 4))
        ball += speed * dt
        if not 0 < ball.y < 240:
            speed.y = abs(speed.y) * (1 if ball.y < 120 else -1)
        if not 0 < ball.x < 320 and (ball.x - 160) * speed.x > 0:
            speed.update(-1.05 * speed.x, 12 * (ball.y - bat))
        """,
    ),
    "chance": (
        "drops = []",
        """
        if random.random() < 8 * dt:
            drops.append({"y": 0.0, "speed": random.uniform(50, 400)})
        for drop in drops:
            drop["y"] += drop["speed"] * dt
        drops = [drop for drop in drops if drop["y"] < 300]
        shake_x = random.randint(-3, 3)
        """,
    ),
    "hops on a timer": (
        "x = 0\npygame.time.set_timer(pygame.USEREVENT, 200)",
        "x += 20 * sum(event.type == pygame.USEREVENT for event in events)",
    ),
}


@pytest.mark.parametrize(("setup", "frame"), CORRECT.values(), ids=CORRECT)
def test_what_rightly_differs_is_no_fault(tmp_path, setup, frame):
    result = checked(write(tmp_path, setup, frame), hz=())
    assert (result.verdict, result.findings) == ("same", [])
    assert result.compared
    assert [run.speed or 1 for run in result.runs] == pytest.approx([1] * 5, abs=0.1)
