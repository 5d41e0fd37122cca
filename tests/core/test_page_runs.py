"""One run of a page on the virtual clock, in a real browser."""

import threading
import wave
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import psutil
import pytest

import web
from loopscope import LoopscopeError
from loopscope.devices import Device
from loopscope.devices.schedule import schedule_device
from loopscope.hosts.browser.virtual import tab
from loopscope.hosts.browser.virtual.game import BrowserGame
from loopscope.hosts.runs import Input, Request, Stops
from loopscope.hosts.target import parse_target
from page_corpus import CANVAS, OWN, PAGES, looping, page_of


def opened(page, **options):
    return closing(BrowserGame(parse_target(page), **options))


def play(game, seconds=1, device=None, **more):
    """A run, and its tracks by the names of their targets."""
    schedule = schedule_device(device, seconds + 1) if device else None
    run = game.run(Request(schedule, seconds, **more), lambda _: None)
    names = {e.id: e.name for code in game.code(more.get("patch", {})) for e in code.statements}
    tracks = {}
    for track in run.tracks:
        tracks.setdefault(names[track.statement], []).append(track)
    return run, tracks


def run(page, **options):
    with opened(page) as game:
        return play(game, **options)


def last(tracks):
    return tracks[-1].before[-1] + tracks[-1].change[-1]


def test_watching_changes_nothing_that_a_script_does(tmp_path):
    source = (PAGES / "syntax.js").read_text()
    code = f"{source}\nfetch('plain.txt').then((r) => r.text()).then((text) => {{"
    code += "const plain = new Function(text + '; return everyWrite')(); let agreed = 0;"
    code += looping("agreed += plain() === everyWrite();") + "});"
    (tmp_path / "plain.txt").write_text(source)
    played, tracks = run(page_of(tmp_path, code))
    assert last(tracks["agreed"]) == len(played.times)
    assert {"count", "box.pos.x", "Hidden.#x"} <= tracks.keys()


def test_a_game_may_have_a_map_and_a_node_of_its_own(tmp_path):
    _, tracks = run(page_of(tmp_path, "function Map() {} class Node {}" + looping("x += 1;")))
    assert last(tracks["x"]) == 61


def test_each_run_starts_afresh_with_the_same_clocks(tmp_path):
    body = "x = now + performance.now() + Date.now() % 1e6 + new Event('').timeStamp"
    body += " + Math.random() + crypto.getRandomValues(new Uint8Array(1))[0] + saved;"
    setup = "const saved = localStorage.length + sessionStorage.length + document.cookie.length;"
    setup += "onpagehide = () => { localStorage.a = sessionStorage.a = document.cookie = 'a=1' };"
    with opened(page_of(tmp_path, setup + looping(body))) as game:
        first, second = (play(game)[1]["x"][0].before for _ in range(2))
    assert len(first) == 60
    assert first.tolist() == second.tolist()


def test_the_clock_is_stopped_and_statements_are_held(tmp_path):
    with opened(page_of(tmp_path, looping("x += 2; frames = now;"))) as game:
        played, tracks = play(game, stops=Stops(every=13, frames=6))
        assert played.stopped[:7] == [14, 15, 16, 17, 18, 19, 33]
        assert tracks["frames"][0].change[13:19] == pytest.approx([1] * 6)
        _, held = play(game, held=[tracks["x"][0].statement])
        assert held.keys() == {"frames"}


@pytest.mark.parametrize(
    ("setup", "body", "name"),
    [
        ("let s = { x: 0 };", "s = { ...s, x: s.x + 2 };", "s.x"),
        ("let s = { x: 0 };", "s = structuredClone(s); s.x += 2;", "s.x"),
        ("const s = new Float32Array(3);", "s[1] += 2;", "s[1]"),
        ("const s = { p: { x: 0, add(d) { this.x += d; } } };", "s.p.add(2);", "s.p"),
        ("const s = { x: 0, move() { this.x += 2; } };", "s.move();", "s.x"),
    ],
)
def test_a_step_is_one_track_of_one_statement(tmp_path, setup, body, name):
    _, tracks = run(page_of(tmp_path, setup + looping(body)))
    moving = {
        key: [t.change.tolist() for t in each if t.change.any()] for key, each in tracks.items()
    }
    assert {key: each for key, each in moving.items() if each} == {name: [[2] * 60]}


def test_each_closure_of_a_crowd_is_an_owner_and_a_few_are_followed(tmp_path):
    setup = "const all = [...Array(50).keys()].map((v) => { let at = 0; return () => (at += v); });"
    _, tracks = run(page_of(tmp_path, setup + looping("all.forEach((move) => move());")))
    assert [(each.owner, each.change[0]) for each in tracks["at"]] == [(n, n) for n in range(6)]


def test_input_comes_at_its_time_and_a_held_key_repeats(tmp_path):
    listen = "onkeydown = (e) => (frames += e.repeat); onmousedown = (e) => (x = e.clientX);"
    events = [Input(250, "key", "left", True), Input(510, "button", "left", True, 70, 20)]
    events.append(Input(905, "key", "left", False))
    page = page_of(tmp_path, listen + looping(""))
    played, tracks = run(page, device=Device(hz=50), input=events)
    assert (played.times[tracks["x"][0].frames], last(tracks["x"])) == (pytest.approx([0.52]), 70)
    assert last(tracks["frames"]) == 5


def test_animations_and_sounds_end_on_the_virtual_clock(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(8000 * 4))
    code = """let animated = 0, faded = 0, played = 0, synthesized = 0;
    const { canvas } = context, sound = new Audio("a.wav"), audio = new AudioContext();
    document.head.innerHTML = "<style>@keyframes in { to { margin: 9px } }</style>";
    canvas.addEventListener("webkitAnimationEnd", () => animated++);
    canvas.ontransitionend = () => faded++;
    sound.onended = () => played++;
    onkeydown = () => {
      canvas.style.cssText = "animation: in 2s; transition: opacity 3s; opacity: 0.5";
      sound.play();
      const tone = new AudioBufferSourceNode(audio, { buffer: audio.createBuffer(1, 8000, 8000) });
      tone.onended = () => synthesized++;
      tone.start();
    };"""
    tap = [Input(500, "key", "a", True), Input(550, "key", "a", False)]
    played, tracks = run(page_of(tmp_path, code + looping("")), seconds=5, input=tap)
    ends = {name: played.times[each[0].frames].tolist() for name, each in tracks.items()}
    expected = {"synthesized": [1.5], "animated": [2.5], "faded": [3.5], "played": [4.5]}
    assert ends == {name: pytest.approx(at, abs=0.04) for name, at in expected.items()}


def test_low_power_mode_slows_a_loop_on_a_timer(tmp_path):
    page = page_of(tmp_path, "let x = 0; setInterval(() => context.fillRect(x++, 0, 5, 5), 10);")
    timers_only = Device.named("low-power-phone").replace(update_cost=0, render_cost=0)
    _, tracks = run(page, seconds=3, device=timers_only)
    assert tracks["x"][0].change.sum() == pytest.approx(100, abs=4)


SENDER = """
const send = () => {
  for (const method of ["PUT", "POST", "DELETE"])
    fetch("/save?token=secret", { method }).catch(() => {});
  fetch("/score?points=9").catch(() => {});
  new Image().src = "/track";
  navigator.sendBeacon("/beacon");
  new WebSocket(`ws://${location.host}/socket`);
  new EventSource("/events");
};
const worker = "fetch(location.origin + '/worker', { method: 'POST' });"
  + "new WebSocket(location.origin + '/w');";
new Worker(URL.createObjectURL(new Blob([worker])));
onpagehide = () => fetch("/last", { method: "POST", keepalive: true });
fetch("/api/settings");
""" + looping("if (++x === 20) { send(); fetch('/level2.json'); }")


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            served.seen.add(f"{self.command} {self.path.partition('?')[0]}")
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(f"<link rel=icon href=data:,>{CANVAS}{SENDER}</script>".encode())

        do_GET = do_PUT = do_POST = do_DELETE = answer
        log_message = lambda *_: None  # noqa: E731

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.seen, served.handle_error = set(), lambda *_: None
        served.url = f"http://127.0.0.1:{served.server_port}"
        threading.Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        served.shutdown()


def test_a_page_loads_what_it_needs_and_sends_nothing(server):
    with opened(f"{server.url}/?token=secret") as game:
        played, _ = play(game)
        assert "secret" not in f"{game.name} {played.held_back} {game.code({})}"
    assert server.seen == {"GET /", "GET /api/settings", "GET /level2.json"}
    refused = {each.target.replace(server.url, "") for each in played.held_back}
    assert {"PUT /save", "GET /score", "POST /beacon", "GET /events"} <= refused
    assert any(each.startswith("WebSocket") for each in refused)


def test_with_the_network_a_page_may_send(server):
    with opened(server.url, network=True) as game:
        assert not play(game)[0].held_back
    assert {"PUT /save", "GET /score"} <= server.seen


def test_a_page_that_cannot_start_offline_names_the_option(tmp_path):
    page_of(tmp_path, f"fetch('/login', {{ method: 'POST' }}).then(() => {{ {looping('')} }});")
    with web.served(tmp_path) as port:
        played, _ = run(f"http://127.0.0.1:{port}/")
    assert not len(played.times)
    assert "/login, which only --network allows" in played.crash.message


def test_a_patch_reaches_a_served_page_and_not_its_file(tmp_path):
    page = page_of(tmp_path, looping("x += 1;"))
    old = page.read_bytes()
    with web.served(tmp_path) as port, opened(f"localhost:{port}", source=tmp_path) as game:
        _, tracks = play(game, patch={str(page): old.replace(b"x += 1", b"x += 3")})
        assert set(tracks["x"][0].change) == {3}
        assert set(play(game)[1]["x"][0].change) == {1}
    assert page.read_bytes() == old


def test_buttons_are_found_in_the_page_and_on_the_canvas(tmp_path):
    code = "context.canvas.onclick = () => {}; context.font = '20px monospace';"
    code += "document.body.insertAdjacentHTML('beforeend', '<button style=\"position: fixed;"
    code += " left: 500px; top: 300px; width: 40px; height: 20px\">Go</button>');"
    played, _ = run(page_of(tmp_path, code + looping("context.fillText('PLAY', 30, 130);")))
    found = np.array([(each.x, each.y) for each in played.buttons[:2]])
    assert found == pytest.approx(np.array([(520, 310), (62, 131)]), abs=4)


def test_a_busy_wait_ends(tmp_path):
    body = "for (const until = Date.now() + 30; Date.now() < until; ); x += 1;"
    assert run(page_of(tmp_path, looping(body)))[0].fps == pytest.approx(30, abs=1)


def test_a_game_that_reads_its_pixels_finds_them_painted(tmp_path):
    body = "if (context.getImageData(x + 4, 0, 1, 1).data[3]) x += 1;"
    assert last(run(page_of(tmp_path, looping(body)))[1]["x"]) == 60


def test_a_game_that_reloads_when_it_is_over_goes_on(tmp_path):
    played, tracks = run(page_of(tmp_path, looping("if (++x === 40) location.reload();")))
    assert played.seconds == pytest.approx(1, abs=0.02)
    assert [(each.owner, each.before[0]) for each in tracks["x"]] == [(0, 1), (1, 1)]


def test_modules_that_are_imported_late_are_waited_for(tmp_path):
    (tmp_path / "first.js").write_text("await import('./second.js');")
    (tmp_path / "second.js").write_text(looping("x += 1;"))
    _, tracks = run(page_of(tmp_path, "onload = () => import('./first.js');"))
    assert tracks["x"][0].frames.tolist() == list(range(1, 61))


def test_a_page_that_hangs_is_stopped(tmp_path, monkeypatch):
    before = set(psutil.Process().children(recursive=True))
    monkeypatch.setattr(tab, "HUNG_SECONDS", 1.0)
    played, _ = run(page_of(tmp_path, looping("if (++x > 40) for (;;);")))
    assert played.crash.hung
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_page_that_only_waits_has_not_hung(tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "HUNG_SECONDS", 1.0)
    silent = "new Worker(URL.createObjectURL(new Blob([''])))"  # it is waited for, for 1.5 s
    played, _ = run(page_of(tmp_path, looping(f"if (++x === 9) {silent};")))
    assert not played.crash


def test_a_page_that_does_nothing_but_reload_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(tab, "MOST_DOCUMENTS", 3)
    assert "loaded itself 3 times" in run(page_of(tmp_path, "location.reload();"))[0].crash.message


def test_a_key_that_pages_lack_is_refused(tmp_path):
    with pytest.raises(LoopscopeError, match="no key called"):
        run(page_of(tmp_path, looping("")), input=[Input(1, "key", "nosuch", True)])


@pytest.mark.parametrize("name", ["webgl", "elements"])
def test_pictures_show_the_game_moving(name, tmp_path):
    pictures = run(OWN[name].build(tmp_path), pictures=3)[0].pictures
    assert [each.time for each in pictures[1:3]] == pytest.approx([1 / 3, 2 / 3], abs=0.02)
    assert all(each.image.startswith(b"\xff\xd8") for each in pictures)
    assert len({each.image for each in pictures}) == len(pictures)
