"""Replays the real MindSpore recordings of a data folder and compares them with Kernelscope's verdicts.

usage: python3 check_recordings.py KERNELSCOPE_CLI DUMPS_FOLDER

The folder's README.md lists each file with its number of nodes. Exits with 1 on any difference that is not explained.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

Report = dict[str, Any]

# Recorded kernels that our candidates cannot hold, and why.
EXPLAINED_MISSES = {"AtomicAddrClean": "a pass after selection adds it with a kernel of its own; it registers none"}


def select(cli: str, *arguments: str | Path) -> Report:
    done = subprocess.run([cli, "select", *arguments, "--format", "json"], capture_output=True, text=True, check=False)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    report: Report = json.loads(done.stdout)
    return report


def expect(what: str, found: int, wanted: int) -> bool:
    print(f"{'ok  ' if found == wanted else 'FAIL'} {what}: {found} of {wanted}")
    return found == wanted


def nodes_accounted_for(report: Report) -> int:
    """The ops, and the nodes that a notice says were folded away or hold nothing to select."""
    text = json.dumps(report)
    if census := re.search(r"The file has \d+ nodes?: \d+ with a kernel to choose([^.]*)\.", text):
        return len(report["nodes"]) + sum(map(int, re.findall(r"\d+", census[1])))
    if unselected := re.search(r"nothing to select among its (\d+)", text):
        return int(unselected[1])
    return len(report["nodes"])


def check_node_counts(cli: str, folder: Path) -> list[bool]:
    rows = re.findall(r"^\| `([^`]+)` \|(?:[^|]*\|){3} (\d+)", (folder / "README.md").read_text(), re.MULTILINE)
    results = [expect("files listed", len(rows), len(list(folder.iterdir())) - 1)]
    return results + [expect(name, nodes_accounted_for(select(cli, folder / name)), int(count)) for name, count in rows]


def priority_of_transdata(cli: str, source_format: str) -> str:
    """The priority format of a TransData that reads a feature map of rank 4, as all three of LeNet's do."""
    tensor = {"dtype": "float32", "shape": [32, 16, 5, 5]}
    graph = {
        "kernelscope_graph": 1,
        "target": {"policy": "ascend"},
        "sources": [{"name": "x", "kind": "input", "device": f"float32:{source_format}", **tensor}],
        "nodes": [{"name": "t", "op": "TransData", "inputs": ["x"], "outputs": [tensor]}],
    }
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "t.graph.json")
        path.write_text(json.dumps(graph))
        return str(select(cli, path)["nodes"][0]["priority_format"])


def check_lenet(cli: str, folder: Path) -> list[bool]:
    report = select(cli, folder / "ascend-2020-lenet-after-select.pb")
    nodes = report["nodes"]
    agreeing = sum(node["priority_format"] == node["recorded"]["priority_format"] for node in nodes)
    # The three TransData are folded away. Two read the default format and one NC1HWC0; each recorded NC1HWC0.
    agreeing += sum(priority_of_transdata(cli, f) == "NC1HWC0" for f in ("DefaultFormat", "NC1HWC0", "DefaultFormat"))
    same_edges = sum("Before input" not in node["recorded"]["text"] for node in nodes)
    return [
        expect("LeNet priority formats", agreeing, 46),
        expect("LeNet Casts", report["summary"]["casts"], 13),
        expect("LeNet TransData", report["summary"]["transdata"], 3),
        expect("LeNet ops with the recorded conversions before each input", same_edges, len(nodes)),
    ]


def check_wide_and_deep(cli: str, folder: Path) -> list[bool]:
    nodes = select(cli, folder / "ascend-2020-widedeep-profile.csv")["nodes"]
    misses = Counter(node["op"] for node in nodes if not node["among_candidates"])
    print(f"     Wide&Deep kernels among the candidates: {len(nodes) - misses.total()} of {len(nodes)}")
    for op, count in sorted(misses.items()):
        print(f"       {count} {op}: {EXPLAINED_MISSES.get(op, 'NOT EXPLAINED')}")
    explained = sum(count for op, count in misses.items() if op in EXPLAINED_MISSES)
    return [expect("Wide&Deep misses explained", explained, misses.total())]


def check_cpu_lenet(cli: str, folder: Path) -> list[bool]:
    nodes = select(cli, folder / "cpu-1.6-lenet-after-select.ir")["nodes"]
    return [expect("CPU LeNet kernels as recorded", sum(node["recorded"]["agrees"] is True for node in nodes), 44)]


def main() -> int:
    if len(sys.argv) != 3:
        raise SystemExit(__doc__)
    cli, folder = sys.argv[1], Path(sys.argv[2])
    checks = (check_node_counts, check_lenet, check_wide_and_deep, check_cpu_lenet)
    results = [result for check in checks for result in check(cli, folder)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
