"""Measures `select` and the first picture at 100,000 nodes beside another build, such as that of the last release.

sudo apt install xvfb time && cmake --build build --target scale_bench    # in both checkouts
python tests/bench/beside_build.py OTHER/build/bin
"""

import argparse
import tempfile
from pathlib import Path

from processes import BIN, private_display, run
from scale import SHAPES, graph_file

NODES = 100_000


def compared(commands: list[list[str | Path]], runs: int, until: str | None = None) -> list[str]:
    """Least time and peak memory of the other build's command, of ours, and their ratios."""
    results = [[run(*command, until=until) for command in commands] for _ in range(runs)]  # by turns
    cells = []
    for field, digits in ("seconds", 2), ("megabytes", 0):
        other, own = (min(getattr(pair[side], field) for pair in results) for side in (0, 1))
        cells.append(f"{other:.{digits}f} → {own:.{digits}f} ({own / other:.2f})")
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("other", type=Path, help="the other build's bin folder")
    parser.add_argument("--runs", type=int, default=9)
    args = parser.parse_args()

    print("| graph | select, s | select, MB | first picture, s | first picture, MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, private_display():
        for shape in SHAPES:
            graph = graph_file(Path(folder), shape, NODES)
            builds = (args.other, BIN)
            selects = compared([[build / "kernelscope-cli", "select", graph] for build in builds], args.runs)
            windows = [[build / "scale_bench", graph, "--first-picture"] for build in builds]
            pictures = compared(windows, args.runs, until="drawn")
            print("| " + " | ".join([shape, *selects, *pictures]) + " |", flush=True)


if __name__ == "__main__":
    main()
