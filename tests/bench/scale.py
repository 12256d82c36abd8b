"""Measures the command line beside Python's json.load, and the window beside the command line, at 100,000 nodes.

sudo apt install xvfb time && cmake --build build --target scale_bench
python tests/bench/scale.py
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from irregular_graph import irregular_graph, tangled_graph
from processes import BIN, private_display, run, window
from regular_graphs import SHAPES as REGULAR
from regular_graphs import regular_graph

IRREGULAR = {"irregular": irregular_graph, "tangled": tangled_graph}
SHAPES = [*REGULAR, *IRREGULAR]
LOAD = "import json, sys, time; t = time.monotonic(); kept = json.load(open(sys.argv[1])); print(time.monotonic() - t)"
COMMAND_LINE = ["graph", "select, s", "json.load, s", "ratio", "to 10,000 nodes", "MB"]
WINDOW = [
    "graph",
    "first picture, s",
    "to select",
    "MB",
    "op cards in it",
    "slowest search, ms",
    "with neighbours",
    "frame at reading zoom, ms",
    "at any zoom, ms",
    "longest stall, ms",
]


def graph_file(folder: Path, shape: str, nodes: int) -> Path:
    path = folder / f"{shape}-{nodes}.graph.json"
    if not path.exists():
        path.write_text(json.dumps(IRREGULAR[shape](nodes, 1) if shape in IRREGULAR else regular_graph(shape, nodes)))
    return path


def measure(shape: str, large: Path, small: Path, runs: int) -> tuple[list[str], list[str]]:
    selects, loads, smalls, pictures = [], [], [], []
    for _ in range(runs):  # by turns, so that a busy moment hits all alike
        selects.append(run(BIN / "kernelscope-cli", "select", large))
        loads.append(float(run(sys.executable, "-c", LOAD, large).output))
        smalls.append(run(BIN / "kernelscope-cli", "select", small).seconds)
        pictures.append(window(large, "--first-picture")[0].seconds)
    select, load, picture = min(selects), min(loads), min(pictures)
    whole, found = window(large)
    if not found["problems_before_layout"]:
        raise SystemExit(f"{shape}: the problems waited for the layout")
    action, stall = max(found["stalls_ms"].items(), key=lambda item: item[1])
    return [
        shape,
        f"{select.seconds:.2f}",
        f"{load:.2f}",
        f"{select.seconds / load:.2f}",
        f"{select.seconds / min(smalls):.1f}",
        f"{select.megabytes:.0f}",
    ], [
        shape,
        f"{picture:.2f}",
        f"{picture / select.seconds:.2f}",
        f"{whole.megabytes:.0f}",
        str(found["first_op_cards"]),
        f"{found['search_ms']:.0f}",
        f"{found['searches_shown']} of {found['searches']}",
        f"{found['reading_frame_ms']:.1f}",
        f"{found['any_frame_ms']:.1f}",
        f"{stall:.0f} ({action})",
    ]


def print_table(heading: list[str], rows: list[list[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="only these")
    parser.add_argument("--folder", type=Path, help="keep the graphs here for the next run")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary, private_display():
        results = []
        for shape in arguments.shape or SHAPES:
            folder = arguments.folder or Path(temporary)
            large, small = (graph_file(folder, shape, nodes) for nodes in (100_000, 10_000))
            results.append(measure(shape, large, small, arguments.runs))
    print_table(COMMAND_LINE, [row for row, _ in results])
    print_table(WINDOW, [row for _, row in results])


if __name__ == "__main__":
    main()
