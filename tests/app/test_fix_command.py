"""`loopscope fix` as a user runs it."""

import json
import subprocess
import sys

from small_games import write

FRAME = "x += 3  # <b>\npygame.draw.rect(screen, 'red', (x, 0, 2, 2))"


def fix(folder, *options):
    quick = "--seconds", "2", "--hz", "30", "--press", "space@1"
    command = [sys.executable, "-m", "loopscope_app", "fix", *quick, *options]
    return subprocess.run(
        [*command, "--", sys.executable, "game.py"], cwd=folder, capture_output=True
    )


def test_the_diff_is_piped_to_git_and_the_proof_is_kept_apart(tmp_path):
    write(tmp_path, "x = 0", FRAME, 60)
    done = fix(tmp_path, "--html", "fix.html")
    assert done.returncode == 0
    assert done.stderr.startswith(b"FIXED") and b"plays as before" in done.stderr
    page = (tmp_path / "fix.html").read_text("utf-8")
    assert "lag_ms" in page and "plays as before" in page and "# &lt;b&gt;" in page

    subprocess.run(["git", "apply"], input=done.stdout, cwd=tmp_path, check=True)
    again = fix(tmp_path)
    assert (again.returncode, again.stdout) == (0, b"")


def test_what_cannot_be_fixed_is_left_in_words(tmp_path):
    body = "import pymunk\nspace, body = pymunk.Space(), pymunk.Body(1, 1)\nbody.velocity = 9, 0"
    write(tmp_path, f"{body}\nspace.add(body)", "space.step(1 / 60)", 50)
    done = fix(tmp_path, "--json")
    data = json.loads(done.stdout)
    assert (done.returncode, data["patch"], data["fixed"], data["after"]) == (1, "", [], "differs")
    assert (data["left"][0]["id"], data["left"][0]["code"]) == ("step-mismatch", None)
