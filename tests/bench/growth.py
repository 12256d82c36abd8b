"""How time and memory grow: every command and the window's main actions, on a usual size and on ten times that.

    sudo apt install time && cmake --build build --target window_bench
    python tests/bench/growth.py [--shape NAME] [--job NAME]

Each cell is the time and the peak memory at the larger size, as multiples of those at the smaller. A command counts as
a whole process, the best of its runs. The exit status is 1 if a cell is past 15 times the time or 12 times the memory.
"""

import argparse
import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from processes import BIN, Run, run
from regular_graphs import Network
from scale import print_table

SIZE = 10_000
MOST_TIME, MOST_MEMORY = 15, 12
SHAPE = [1, 16, 4, 4]
# An action that is done within one frame is timed as a frame, since the timer cannot tell more.
FRAME_MS = 16
FORMATS = ["json", "csv", "md", "html", "pdf", "svg", "png", "dot"]
JOBS = {
    "select": ["select"],
    **{f"select, {format}": ["select", "--format", format] for format in FORMATS},
    "explain": ["explain", "last"],
    "suggest": ["suggest", "--apply"],
    "diff": ["diff", "--to-disable", "TBE"],
    "costs": ["costs"],
    "convert": ["convert"],
    "run": ["run", "--rank-for", "0"],
    "precision": ["precision"],
}
ACTIONS = ["open", "search, and show the hit", "next finding", "set an attribute", "change the input's dtype", "undo"]


def layer(net: Network, name: str, x: str, index: int) -> str:
    """One in ten is reduced to float16, so that findings, conversions and fixes grow with the graph."""
    if index % 10 == 9:
        return net.op(name, "MaxPool", [x], SHAPE, ksize=1, strides=1, padding="valid")
    return net.op(name, ["ReLU", "Tanh", "Neg"][index % 3], [x], SHAPE)


def path_through(names: list[str]) -> Network:
    net = Network()
    x = net.source("x", SHAPE, "input")
    for index, name in enumerate(names):
        x = layer(net, name, x, index)
    net.op("last", "ReLU", [x], SHAPE)
    return net


def chain(size: int) -> dict[str, object]:
    return path_through([f"n{index}" for index in range(size)]).file()


def fan(size: int) -> dict[str, object]:
    net = Network()
    x = net.source("x", SHAPE, "input")
    net.op("last", "AddN", [layer(net, f"n{index}", x, index) for index in range(size)], SHAPE)
    return net.file()


def deep_scopes(size: int) -> dict[str, object]:
    return path_through(["/".join(f"s{bit}" for bit in f"{index:032b}") for index in range(size)]).file()


def nested_bodies(size: int) -> dict[str, object]:
    """Calls of ONNX functions, five deep, with two ops at each level."""
    nodes = [{"name": "in", "op": "Relu", "inputs": ["a"]}, {"name": "out", "op": "Tanh", "inputs": ["in"]}]
    body = {"params": ["a"], "nodes": nodes, "outputs": ["out"]}
    for _ in range(4):
        call = {"name": "out", "op": "Block", "domain": "local", "inputs": ["in"], "body": body}
        body = {"params": ["a"], "nodes": [nodes[0], call], "outputs": ["out"]}
    net = Network()
    x = net.source("x", SHAPE, "input")
    for index in range(size // 10):
        x = net.op(f"n{index}", "Block", [x], SHAPE)
        net.nodes[-1].update(domain="local", body=body)
    net.op("last", "Relu", [x], SHAPE)
    return net.file(target={"policy": "onnxruntime", "opsets": {"": 17, "local": 1}})


def many_candidates(size: int) -> dict[str, object]:
    """The table grows, under 100 ops that share no trace."""
    net = Network()
    for index in range(100):
        shape = [1, 16, 1, index + 1]
        net.op(f"n{index}" if index else "last", "ReLU", [net.source(f"x{index}", shape, "input")], shape)
    formats = ["DefaultFormat", "NC1HWC0", "NHWC", "FRACTAL_NZ", "FracZ"]
    ports = [f"{dtype}:{format}" for format in formats for dtype in ("int32", "float16", "float32", "int8")]
    pairs = [{"backend": "TBE", "inputs": [first], "outputs": [second]} for first in ports for second in ports]
    return net.file(kernels={"ReLU": [pairs[index % len(pairs)] for index in range(size // 10)]})


def long_log(size: int) -> str:
    """Of another run, so that each message finds its node by scope. Twenty lines of training lie between two."""
    message = "Operator:[net/ReLU-op{}] don't support int64, reduce precision from int64 to int32.\n"
    return "".join(message.format(index) + "epoch: 1 step: 2, loss is 0.5\n" * 20 for index in range(size))


def logged_chain(size: int) -> dict[str, object]:
    return path_through([f"net/ReLU-op{index + 1_000_000}" for index in range(size)]).file()


SHAPES: dict[str, Callable[[int], dict[str, object]]] = {
    "chain": chain,
    "fan": fan,
    "deep scopes": deep_scopes,
    "nested bodies": nested_bodies,
    "many candidates": many_candidates,
    "long log": logged_chain,
}


def written(folder: Path, shape: str, size: int) -> list[str]:
    """The file, and the flags that go with it."""
    graph, log = folder / f"{size}.graph.json", folder / f"{size}.log"
    graph.write_text(json.dumps(SHAPES[shape](size)))
    if shape != "long log":
        return [str(graph)]
    log.write_text(long_log(size))
    return [str(graph), "--log", str(log)]


def command(job: str, file: list[str], runs: int) -> Run:
    name, *flags = JOBS[job]
    call = [BIN / "kernelscope-cli", name, *file, *flags, "-o", "/dev/null"]
    return min(run(*call, quiet=True) for _ in range(runs))


def window(file: list[str]) -> dict[str, Run]:
    """A log is opened alone. Memory is the peak of the whole session."""
    whole = run(BIN / "window_bench", file[-1], quiet=True)
    medians = dict(re.findall(r"^  (\S.*?) +(\d+) +\d+ +\d+$", whole.output, re.MULTILINE))
    return {action: Run(max(int(medians[action]), FRAME_MS) / 1000, whole.megabytes, "") for action in ACTIONS}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shape", action="append", choices=SHAPES, help="only these")
    parser.add_argument("--job", action="append", choices=[*JOBS, "window"], help="only these")
    parser.add_argument("--folder", type=Path, help="leave the last graphs here")
    parser.add_argument("--runs", type=int, default=2)
    arguments = parser.parse_args()
    shapes = arguments.shape or list(SHAPES)
    cells: dict[str, list[str]] = {}
    held = True
    with tempfile.TemporaryDirectory() as temporary:
        for shape in shapes:
            files = [written(arguments.folder or Path(temporary), shape, size) for size in (SIZE, 10 * SIZE)]
            for job in arguments.job or [*JOBS, "window"]:
                if job == "window":
                    one, ten = map(window, files)
                    pairs = {f"window: {action}": (one[action], ten[action]) for action in ACTIONS}
                else:
                    pairs = {job: (command(job, files[0], arguments.runs), command(job, files[1], arguments.runs))}
                for name, (small, large) in pairs.items():
                    time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
                    held = held and time <= MOST_TIME and memory <= MOST_MEMORY
                    cells.setdefault(name, []).append(f"{time:.1f}/{memory:.1f}")
                    figures = f"{small.seconds:.2f} → {large.seconds:.2f} s, {large.megabytes:.0f} MB"
                    print(f"{shape}, {name}: {figures}, {cells[name][-1]}", file=sys.stderr, flush=True)
    print_table(["", *shapes], [[name, *row] for name, row in cells.items()])
    return 0 if held else 1


if __name__ == "__main__":
    sys.exit(main())
