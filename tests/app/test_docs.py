"""The examples in the docs run as they stand, and the links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from loopscope_app.lessons import course

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(code, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, code in enumerate(pattern.findall(page.read_text("utf-8")))
        if "./run" not in code
    ]


@pytest.mark.parametrize("code", blocks("python"))
def test_python_examples_run(code, tmp_path):
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True, timeout=120)


@pytest.mark.parametrize("code", blocks("sh"))
def test_shell_examples_run(code, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    rows = "".join(f"game.exe,1,0x1,{16 + n % 2}.2\n" for n in range(60))
    header = "Application,ProcessID,SwapChainAddress,MsBetweenPresents\n"
    (tmp_path / "capture.csv").write_text(header + rows)
    # A window would wait for its user, and --fail-on is shown tripping.
    script = re.sub(
        r"(?m)^(loopscope (--engine|open)(?!.*--screenshot)[^#\n]*)", r"\1 --seconds 1 ", code
    )
    script = re.sub(r"(?m)^(.*--fail-on[^#\n]*)", r"\1 || test $? = 1 ", script)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "SDL_VIDEODRIVER": "dummy"}
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, check=True, timeout=120)


@pytest.mark.parametrize("text", blocks("markdown"))
def test_the_example_lesson_can_be_solved(text, tmp_path):
    (tmp_path / "own.md").write_text(text, "utf-8")
    lesson = course.find(str(tmp_path / "own.md")).filled()
    assert [lesson.check(setup)[0].met for setup in (lesson.start, lesson.solved)] == [False, True]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.is_file()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
