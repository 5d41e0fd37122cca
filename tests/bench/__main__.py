"""Runs benchmarks, and prints a Markdown table for each.

A benchmark is a file bench_NAME.py here, whose `measure()` yields rows. One that sets ON_REQUEST
runs only when it is named.
"""

import argparse
import inspect
import os
import sys
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
NAMES = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # users have cached bytecode
    sys.path.append(str(HERE.parent))
    from harness import Row

    from peers import MissingPeerError

    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)}")
    parser.add_argument(
        "--captures", nargs="+", default=[], metavar="FILE", help="real captures to judge steady on"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {unknown.pop()!r}; there are {', '.join(NAMES)}")

    for name in arguments.names or NAMES:
        module = import_module(f"bench_{name}")
        if getattr(module, "ON_REQUEST", False) and not arguments.names:
            continue
        measure = module.measure
        wants_captures = "captures" in inspect.signature(measure).parameters
        print(f"### {name}\n\n| Measure | Ours | Peer | Figure | Target |\n|---|---|---|---|---|")
        try:
            for cells in measure(arguments.captures) if wants_captures else measure():
                row = Row(*cells)
                verdict = "" if row.met is None else ": met" if row.met else ": **missed**"
                print(f"| {' | '.join(map(str, row[:5]))}{verdict} |", flush=True)
        except MissingPeerError as error:
            print(f"\nThe rest is skipped: {error}.")
        print()


if __name__ == "__main__":
    main()
