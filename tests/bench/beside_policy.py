"""Times `select` under the policy cann beside ascend, on the same graphs of 100,000 nodes.

python tests/bench/beside_policy.py
"""

import argparse
import tempfile
from pathlib import Path

from processes import BIN, run
from scale import SHAPES, graph_file, print_table


def measure(graph: Path, runs: int) -> list[str]:
    seconds: dict[str, list[float]] = {"ascend": [], "cann": []}
    for _ in range(runs):  # by turns, so that a busy moment hits both alike
        for policy, times in seconds.items():
            times.append(run(BIN / "kernelscope-cli", "select", graph, "--policy", policy).seconds)
    old, new = min(seconds["ascend"]), min(seconds["cann"])
    return [f"{old:.2f}", f"{new:.2f}", f"{new / old:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--folder", type=Path, help="keep the graphs here for the next run")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        rows = []
        for shape in SHAPES:
            graph = graph_file(arguments.folder or Path(temporary), shape, 100_000)
            rows.append([shape, *measure(graph, arguments.runs)])
    print_table(["graph", "ascend, s", "cann, s", "ratio"], rows)


if __name__ == "__main__":
    main()
