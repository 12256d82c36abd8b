"""Apply the suggested fixes to every case of a folder, and check them by selecting the written file afresh.

    python3 tests/oracles/check_fixes.py FOLDER

FOLDER holds cases/**/NAME.graph.json or NAME.onnx. The check fails if a fix adds an unmatched node, if the stated
effect is not the fresh selection's, or if under 95% of the nodes that Casts alone can mend are mended. Whether Casts
can mend a node that is left is decided here, not by the product: some candidate has the node's number of ports, and
each port's dtype can be reached through Casts that have a kernel.
"""

import argparse
import functools
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

CLI = str(Path(__file__).resolve().parents[2] / "build/bin/kernelscope-cli")
DTYPES = [
    "bool",
    "float16",
    "float32",
    "float64",
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
]


def report(*arguments: str, text: str | None = None) -> Any:
    done = subprocess.run([CLI, *arguments, "--format", "json"], input=text, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


def unmatched(selection: Any) -> set[str]:
    return {node["name"] for node in selection["nodes"] if node["status"] == "unmatched"}


@functools.cache
def reachable(target: str) -> dict[str, set[str]]:
    """For each dtype, those that a chain of Casts with kernels leads to."""
    graph = {
        "kernelscope_graph": 1,
        "target": json.loads(target),
        "sources": [{"name": dtype, "kind": "input", "dtype": dtype, "shape": [2]} for dtype in DTYPES],
        "nodes": [
            {"name": f"{a}>{b}", "op": "Cast", "inputs": [a], "outputs": [{"dtype": b, "shape": [2]}]}
            for a in DTYPES
            for b in DTYPES
        ],
    }
    missing = unmatched(report("select", "-", text=json.dumps(graph)))
    reach = {a: {a} | {b for b in DTYPES if f"{a}>{b}" not in missing} for a in DTYPES}
    for via in DTYPES:
        for found in reach.values():
            if via in found:
                found |= reach[via]
    return reach


def casts_can_mend(graph: Any, traced: Any) -> bool:
    types = {source["name"]: source["dtype"] for source in graph["sources"]}
    for node in graph["nodes"]:
        for index, output in enumerate(node.get("outputs", [])):
            types[f"{node['name']}:{index}"] = types[node["name"] if index == 0 else ""] = output["dtype"]
    node = next(node for node in graph["nodes"] if node["name"] == traced["name"])
    if (
        graph.get("dialect") == "onnx"
    ):  # every dtype of a model's kernels has a Cast, so only the version can stand in the way
        return traced["why"]["rule"].endswith(("dtype", "dtypes", "combination"))
    reach = reachable(json.dumps(graph.get("target", {})))
    inputs, outputs = [types[name] for name in node["inputs"]], [output["dtype"] for output in node["outputs"]]
    for candidate in traced["candidates"]:
        takes, gives = ([port.split(":")[0] for port in candidate[side]] for side in ("inputs", "outputs"))
        if (len(takes), len(gives)) == (len(inputs), len(outputs)):
            hops = [*zip(inputs, takes, strict=True), *zip(gives, outputs, strict=True)]
            if all(b in reach.get(a, {a}) for a, b in hops):
                return True
    return False


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    cases = parser.parse_args().folder / "cases"
    files = sorted([*cases.rglob("*.graph.json"), *cases.rglob("*.onnx")])
    faults, mended, missed, hopeless = [], 0, [], 0
    with tempfile.TemporaryDirectory() as scratch:
        fixed = Path(scratch) / "fixed.json"
        for file in files:
            before = unmatched(report("select", str(file)))
            stated = report("suggest", str(file), "--apply", "-o", str(fixed))
            fresh = report("select", str(fixed))
            if unmatched(fresh) - before:
                faults.append(f"{file.name}: a fix added an unmatched node")
            if stated["after"] != fresh["summary"]:
                faults.append(f"{file.name}: the stated effect is not a fresh selection's")
            mended += len(before - unmatched(fresh))
            graph = json.loads(fixed.read_text())
            for node in fresh["nodes"]:
                if node["status"] == "unmatched" and casts_can_mend(graph, node):
                    missed.append(f"{file.name}: {node['name']} was not mended")
                elif node["status"] == "unmatched":
                    hopeless += 1
    print(*faults, *missed, sep="\n")
    print(
        f"{len(files)} cases: {mended} of the {mended + len(missed)} nodes that Casts can mend were mended;"
        f" Casts cannot mend {hopeless} more"
    )
    return 1 if faults or not files or mended < 0.95 * (mended + len(missed)) else 0


if __name__ == "__main__":
    sys.exit(main())
