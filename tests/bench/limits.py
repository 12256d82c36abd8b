"""Measures how time and memory grow up to a million nodes, and how soon input past each limit is refused.

    sudo apt install time && python tests/bench/limits.py

The refusals run with 1 GB of memory, not counting mapped files.
The exit status is 1 if one is late, or growth is past 13 times.
"""

import json
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from irregular_graph import irregular_graph
from processes import BIN, run

CLI = BIN / "kernelscope-cli"
MOST_GROWTH = 13
MOST_SECONDS = 5
CAP = 1 << 30
SOURCE = {"name": "x", "kind": "input", "dtype": "float32", "shape": [2]}
NODE = {"name": "n", "op": "ReLU", "inputs": ["x"]}
DATA = Path(__file__).resolve().parents[1] / "data"
TEXT_FILES = [
    "logs/ascend-1.8.log",
    "mindspore/ascend-1.3.ir",
    "mindspore/framework_raw.csv",
    "cann/ge_proto_00000001_Build.txt",
    "cann/op_summary.csv",
    "onnx/loop.profile.json",
    "paddle-3/detector.json",
    "pytorch/trace.json",
]
MODEL_FILES = ["onnx/loop.ort", "mindspore/net.mindir", "mindspore/net.pb", "paddle/classifier.pdmodel"]
# Where a million openings go, and their text.
NESTED = {
    "cann/ge_proto_00000001_Build.txt": ("output_desc {", " a {"),
    "onnx/loop.profile.json": ('"args":', "["),
    "paddle-3/detector.json": ('"ops":', "["),
    "pytorch/trace.json": ('"traceEvents":', "["),
}


def graph_text(**keys: object) -> str:
    return json.dumps({"kernelscope_graph": 1, "sources": [SOURCE], "nodes": [NODE], **keys})


def growth(folder: Path) -> bool:
    figures = []
    for nodes in (100_000, 1_000_000):
        path = folder / "large.graph.json"
        path.write_text(json.dumps(irregular_graph(nodes, 1)))
        figures.append(min(run(CLI, "select", path, "-o", "/dev/null") for _ in range(3)))
        print(f"{nodes} nodes: {figures[-1].seconds:.2f} s, {figures[-1].megabytes:.0f} MB")
    seconds, megabytes = figures[1].seconds / figures[0].seconds, figures[1].megabytes / figures[0].megabytes
    print(f"{seconds:.1f} times the time, {megabytes:.1f} times the memory")
    return max(seconds, megabytes) <= MOST_GROWTH


def past_each_limit(folder: Path) -> Iterator[tuple[str, str, Path]]:
    """The limit, the command and a file past it."""

    def written(name: str, start: str | bytes, size: int = 0) -> Path:
        path = folder / name
        with path.open("wb") as file:
            file.write(start.encode() if isinstance(start, str) else start)
            file.truncate(max(size, file.tell()))
        return path

    yield "text file", "select", written("a.json", graph_text().ljust(1 << 16), (1 << 30) + 1)
    yield "model file", "select", written("a.onnx", struct.pack("4B", 0x08, 8, 0x3A, 0), (2 << 30) + 1)
    yield "nesting", "select", written("a.json", '{"kernelscope_graph": 1, "nodes": ' + "[" * 10_000_000)
    nodes = ",".join(f'{{"name":"n{index}","op":"ReLU"}}' for index in range(4_000_001))
    yield "nodes", "select", written("a.json", f'{{"kernelscope_graph": 1, "nodes": [{nodes}]}}')
    yield "rank", "select", written("a.json", graph_text(sources=[{**SOURCE, "shape": [1] * 1_000_000}]))
    kernel = {"backend": "TBE", "inputs": ["float32"], "outputs": ["float32"]}
    yield "candidates", "select", written("a.json", graph_text(kernels={"ReLU": [kernel] * 100_000}))
    yield "tensor bytes", "run", written("a.json", graph_text(sources=[{**SOURCE, "shape": [1 << 33]}]))

    for name in TEXT_FILES:
        yield (
            f"size of {name}",
            "select",
            written(Path(name).name, (DATA / name).read_bytes().ljust(1 << 16), (1 << 30) + 1),
        )
    for name in MODEL_FILES:
        yield f"size of {name}", "select", written(Path(name).name, (DATA / name).read_bytes(), (2 << 30) + 1)
    for name, (after, opening) in NESTED.items():
        text = (DATA / name).read_text()
        assert after in text, name
        yield (
            f"nesting of {name}",
            "select",
            written(Path(name).name, text.replace(after, after + opening * 1_000_000, 1)),
        )
    with zipfile.ZipFile(folder / "a.pt2", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a/archive_format", "pt2")
        with archive.open("a/models/model.json", "w", force_zip64=True) as entry:
            for _ in range(1200):
                entry.write(b" " * (1 << 20))
    yield "unpacked size", "select", folder / "a.pt2"


def refusals(folder: Path) -> bool:
    held = True
    for limit, command, path in past_each_limit(folder):
        start = time.perf_counter()
        done = subprocess.run(
            [CLI, command, path],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
        )
        seconds = time.perf_counter() - start
        message = done.stderr.replace(f"{folder}/", "").replace("\n", " ")[:170]
        print(f"{limit:44}{seconds:5.2f} s  {message}")
        held = held and done.returncode == 2 and "limit" in message and seconds <= MOST_SECONDS
    return held


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(0 if all([refusals(Path(temporary)), growth(Path(temporary))]) else 1)
