"""Pages to check, with the right answers. These are model-labelled, from each page's source.

Our own are correct games, in core/pages/check, and twins of them with one line changed. The public
ones are the examples that ship in other people's npm packages, which are installed on demand.
"""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import web

PAGES = Path(__file__).parent / "core" / "pages" / "check"
THREE = "three@0.188.0"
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


class Own(NamedTuple):
    file: str
    verdict: str
    old: str = ""
    new: str = ""
    package: str = ""
    """With one, the page is bundled and minified."""
    line: str | None = None
    """Text of the line at fault, if that is not the new one."""

    @contextmanager
    def opened(self, folder):
        yield self.build(folder)

    def build(self, folder):
        text = (PAGES / self.file).read_text()
        assert self.old in text
        page = folder / (self.file if self.package else "index.html")
        page.write_text(text.replace(self.old, self.new, 1))
        return web.bundle(page, folder / "site", self.package) if self.package else page

    @property
    def lines(self):
        return [self.line or self.new] if self.verdict == "differs" else []


class Public(NamedTuple):
    package: str
    page: str
    verdict: str
    lines: list[str] = []  # noqa: RUF012  a tuple's default, and never changed
    """Text of each line that it is right to name."""

    @contextmanager
    def opened(self, _):
        """Its URL. It is served, as examples reach out of their own folders for their library."""
        root = web.node_modules(self.package) / self.package.rpartition("@")[0]
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Offline, directory=root)) as server:
            server.handle_error = lambda *_: None  # the browser hangs up when a run ends
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/{self.page}"
            finally:
                server.shutdown()


class _Offline(SimpleHTTPRequestHandler):
    """Keeps a page from its fonts, badges and analytics on other hosts."""

    def end_headers(self):
        allowed = "'self' 'unsafe-inline' 'unsafe-eval' blob: data:"
        self.send_header("Content-Security-Policy", f"default-src {allowed}")
        super().end_headers()

    def log_message(self, *_):
        pass


def _faulty(file, old, new, package="", line=None):
    return Own(file, "differs", old, new, package, line)


_ENGINE_LOOP = (
    "(function step() {\n  Engine.update(engine, 1000 / 60);\n  requestAnimationFrame(step);\n})();"
)
_COUNTED = """(function frame() {
    requestAnimationFrame(frame);
    if (++count < 9) return;
    count = 0;
    loop();
  })();"""
_CAPPED = "if (now - last < 1000 / 60 - 0.5) return void requestAnimationFrame(frame);\n    step();"
_STEPS = "for (behind += (now - last) / 1000; behind >= STEP; behind -= STEP) step();"
_RUNNER = "Runner.run(Runner.create(), engine);"
_SPAWN = "if ((untilEnemy -= dt) <= 0) {"
_CLOCK = "seconds = now / 1000;"

OWN = {
    "shooter": Own("shooter.html", "same"),
    "shooter, enemies": _faulty(
        "shooter.html", "this.y += this.speed * dt;", "this.y += this.speed / 60;"
    ),
    "shooter, on a key": _faulty(
        "shooter.html", "ship.x += direction * 240 * dt;", "ship.x += direction * 4;"
    ),
    "shooter, camera": _faulty("shooter.html", "* (1 - Math.pow(0.95, 60 * dt));", "* 0.05;"),
    "shooter, odds": _faulty("shooter.html", _SPAWN, "if (Math.random() < 0.04) {"),
    "shooter, counted": _faulty(
        "shooter.html", f"{_SPAWN}\n      untilEnemy += 0.5;", "if (untilEnemy++ % 30 === 0) {"
    ),
    "shooter, odds by time": Own("shooter.html", "same", _SPAWN, "if (Math.random() < 2.4 * dt) {"),
    "shooter, rounded": _faulty(
        "shooter.html", "moon.x += 50 * dt;", "moon.x += Math.round(50 * dt);"
    ),
    "jumper": Own("jumper.html", "same"),
    "jumper, Euler": _faulty(
        "jumper.html", "y += (vy - (GRAVITY * dt) / 2) * dt;", "y += vy * dt;"
    ),
    "crowd": Own("crowd.html", "same"),
    "crowd, one of 150": _faulty(
        "crowd.html",
        "xs[i] += 120 * dt;",
        "if (i === 97) xs[i] += 2;\n else xs[i] += 120 * dt;",
        line="xs[i] += 2;",
    ),
    "snake, on a timer": Own("snake.html", "same"),
    "snake, counted": _faulty(
        "snake.html", "setInterval(loop, 150);", _COUNTED, line="++count < 9"
    ),
    "bouncer, fixed step": Own("bouncer.html", "same"),
    "bouncer": _faulty("bouncer.html", _STEPS, "step();", line="+= ball.v"),
    "bouncer, throttled": _faulty("bouncer.html", _STEPS, _CAPPED, line="+= ball.v"),
    "runner": Own("runner.js", "same", package=web.ESBUILD),
    "runner, ground": _faulty("runner.js", "scroll += 150 * dt;", "scroll += 2.5;", web.ESBUILD),
    "elements": Own("elements.html", "same"),
    "elements, per frame": _faulty("elements.html", "distance += 90 * dt;", "distance += 1.5;"),
    "webgl": Own("webgl.html", "same"),
    "webgl, uniform": _faulty("webgl.html", "phase += 1.2 * dt;", "phase += 0.02;"),
    "webgl, one vertex": _faulty("webgl.html", "points[3] += 0.12 * dt;", "points[3] += 0.002;"),
    "audio, only read": Own("outside.html", "same"),
    "audio": Own("outside.html", "same", _CLOCK, "seconds = audio.currentTime;"),
    "worker": Own(
        "outside.html",
        "unknown",
        _CLOCK,
        "window.made ??= Object.assign(worker(), { onmessage: (e) => (seconds = e.data) });",
    ),
    "matter 0.19": Own("boxes.js", "differs", package=web.MATTER_19, line="Runner.run("),
    "matter 0.20": Own("boxes.js", "same", package=web.MATTER_20),
    "matter 0.20, own loop": _faulty(
        "boxes.js", _RUNNER, _ENGINE_LOOP, web.MATTER_20, "Engine.update("
    ),
    "phaser 3": Own("level.js", "same", package=web.PHASER_3),
    "phaser 3, cloud": _faulty(
        "level.js", "this.cloud.x += 0.06 * delta;", "this.cloud.x += 1;", web.PHASER_3
    ),
    "phaser 4": Own("level.js", "same", package=web.PHASER_4),
    "phaser 4, coin": _faulty(
        "level.js", "this.cloud.x += 0.06 * delta;", "this.coin.angle += 2;", web.PHASER_4
    ),
    "pixi 7": Own("fish.js", "same", package=web.PIXI_7),
    "pixi 7, all": _faulty("fish.js", "sprite.x += frames;", "sprite.x += 1;", web.PIXI_7),
    "pixi 8": Own("fish.js", "same", package=web.PIXI_8),
    "pixi 8, one": _faulty(
        "fish.js", "fish[4].rotation += 0.05 * frames;", "fish[4].rotation += 0.05;", web.PIXI_8
    ),
    "three": Own("cube.js", "same", package=THREE),
    "three, per frame": _faulty(
        "cube.js", "cube.rotation.y += 0.6 * dt;", "cube.rotation.y += 0.01;", THREE
    ),
}

_P2, _CANNON, _PAPER = "p2@0.7.1", "cannon@0.6.2", "paper@0.12.18"
_LITTLE = "littlejsengine@1.11.4"
PUBLIC = {
    "p2 box": Public(_P2, "examples/canvas/box.html", "differs", ["world.step(1/60)"]),
    "p2 sensors": Public(_P2, "examples/canvas/sensors.html", "differs", ["world.step(1/60)"]),
    "p2 with Pixi 1": Public(_P2, "examples/pixijs/box.html", "differs", ["world.step(1/60)"]),
    "p2 character": Public(_P2, "examples/canvas/character.html", "same"),
    "p2 interpolation": Public(_P2, "examples/canvas/interpolation.html", "same"),
    "p2 worker": Public(_P2, "examples/canvas/worker.html", "unknown"),
    "cannon with three": Public(_CANNON, "examples/threejs.html", "differs", ["world.step("]),
    "cannon cloth": Public(_CANNON, "examples/threejs_cloth.html", "differs", ["world.step("]),
    "cannon worker": Public(_CANNON, "examples/worker.html", "unknown"),
    "sketch particles": Public(
        "sketch-js@1.1.3",
        "examples/particles.html",
        "differs",
        ["+= this.v", "*= this.drag", "*= 0.96", "this.theta +=", "* 0.1"],
    ),
    "mainloop planets": Public("mainloop.js@1.0.4", "demo/index.html", "same"),
    "particles.js": Public(
        "particles.js@2.0.0", "demo/index.html", "differs", ["+= p.vx", "+= p.vy"]
    ),
    # Labelled "same" until it was run: as published, it throws just after its splash screen.
    "littlejs breakout": Public(_LITTLE, "examples/breakout/index.html", "unknown"),
    "littlejs starter": Public(_LITTLE, "examples/starter/index.html", "same"),
    "littlejs platformer": Public(_LITTLE, "examples/platformer/index.html", "same"),
    "paper star": Public(
        _PAPER,
        "dist/paperjs/examples/Animated/AnimatedStar.html",
        "differs",
        ["item.rotate(", "event.count"],
    ),
    "paper space": Public(
        _PAPER,
        "dist/paperjs/examples/Animated/Space.html",
        "differs",
        ["item.position +=", "vector = vector +"],
    ),
    "paperoids": Public(
        _PAPER,
        "dist/paperjs/examples/Games/Paperoids.html",
        "differs",
        ["position +=", "rotate(", "angle"],
    ),
}

# These were first run once the faults that the others showed had been mended.
_ANIMATED = "dist/paperjs/examples/Animated"
HELD_BACK = {
    "p2 car": Public(_P2, "demos/car.html", "same"),
    "p2 springs": Public(_P2, "demos/springs.html", "same"),
    "p2 rays": Public(_P2, "examples/canvas/rayreflect.html", "differs", ["world.step(1/60)"]),
    "cannon bounce": Public(_CANNON, "demos/bounce.html", "same"),
    "littlejs box2d": Public(_LITTLE, "examples/box2d/index.html", "same"),
    "littlejs module": Public(_LITTLE, "examples/module/index.html", "same"),
    "paper smoothing": Public(
        _PAPER, f"{_ANIMATED}/Smoothing.html", "differs", ["event.count", "pathHeight +="]
    ),
    "paper extruded": Public(
        _PAPER, f"{_ANIMATED}/Extruded.html", "differs", ["event.count", ".rotate("]
    ),
}
