"""Other people's programs, which we are checked and measured against. Installed on demand."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from filelock import FileLock

HOME = Path(__file__).parents[1] / ".peers"
NODE_PACKAGES = {"matter": "matter-js@0.20.0", "mainloop": "mainloop.js@1.0.4"}
NODE_PACKAGES |= {"phaser": "phaser@3.90.0"}
ENGINES = Path(__file__).parent / "core" / "reference" / "engines.js"


class MissingPeerError(Exception):
    pass


def installed(name, *commands):
    """The folder of a peer, after running the commands that make it, unless that is done."""
    folder = HOME / name
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):  # tests run in several processes
        if not (done := folder / ".installed").exists():
            print(f"Installing {name} in {HOME}", file=sys.stderr)
            for command in commands:
                if subprocess.run(command, stdout=sys.stderr).returncode:
                    raise MissingPeerError(f"{name} could not be installed")
            done.touch()
    return folder


def python_with(requirement):
    """The Python of a virtual environment that has one package, such as `pyglet==2.1.9`."""
    name = requirement.replace("==", "-")
    python = HOME / name / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    installed(
        name,
        [sys.executable, "-m", "venv", HOME / name],
        [python, "-m", "pip", "install", "--quiet", requirement],
    )
    return python


def ask(command, question, **options):
    """Run a program that reads JSON and answers in JSON."""
    text = json.dumps(question)
    answer = subprocess.run(
        command, input=text, stdout=subprocess.PIPE, text=True, check=True, **options
    )
    return json.loads(answer.stdout)


def in_node(policy, runs):
    """Play some runs through the published package that a policy models. See engines.js."""
    node, npm, package = shutil.which("node"), shutil.which("npm"), NODE_PACKAGES[policy]
    if not (node and npm):
        raise MissingPeerError("this needs Node.js and npm")
    install = [npm, "install", "--silent", "--ignore-scripts", "--no-package-lock", package]
    folder = installed(package, [*install, "--prefix", HOME / package])
    environment = os.environ | {"NODE_PATH": str(folder / "node_modules")}
    return ask([node, ENGINES, policy], runs, env=environment)
