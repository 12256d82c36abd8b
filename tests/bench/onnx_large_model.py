"""Selects a model with 1 GB of weights, beside Python's onnx.load of the same file.

    apt install time; pip install onnx
    python tests/bench/onnx_large_model.py

Both read from the page cache. Our time is the whole process's; onnx.load's is that of the call alone, without starting
Python or importing onnx. Each is the best of three.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import onnx
from onnx import TensorProto, helper

CLI = Path(__file__).resolve().parents[2] / "build/bin/kernelscope-cli"
WIDTH = 1024
RUNS = 3
LOAD = "import onnx, sys, time; start = time.perf_counter(); onnx.load(sys.argv[1]); print(time.perf_counter() - start)"


def write_model(path: Path, megabytes: int) -> None:
    graph = helper.make_graph([], "layers", [helper.make_tensor_value_info("x0", TensorProto.FLOAT, ["n", WIDTH])], [])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
    weight = bytes(4 * WIDTH * WIDTH)
    layers = megabytes * 2**20 // len(weight)
    for layer in range(layers):
        model.graph.initializer.add(name=f"w{layer}", data_type=TensorProto.FLOAT, dims=[WIDTH, WIDTH], raw_data=weight)
        model.graph.node.add(op_type="MatMul", input=[f"x{layer}", f"w{layer}"], output=[f"y{layer}"])
        model.graph.node.add(op_type="Relu", input=[f"y{layer}"], output=[f"x{layer + 1}"])
    model.graph.output.append(helper.make_tensor_value_info(f"x{layers}", TensorProto.FLOAT, ["n", WIDTH]))
    onnx.save(model, path)


def measure(*command: object) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output. GNU time reports the peak: a child of ours would start with our own."""
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=True)
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1024)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.onnx"
        write_model(path, parser.parse_args().megabytes)
        ours = [measure(CLI, "select", path, "--format", "json") for _ in range(RUNS)]
        theirs = [measure(sys.executable, "-c", LOAD, path) for _ in range(RUNS)]
        our_time, their_time = min(run[0] for run in ours), min(float(run[2]) for run in theirs)
        print(f"{path.stat().st_size / 2**20:.0f} MB model")
        print(f"kernelscope-cli select  {our_time:6.3f} s  {max(run[1] for run in ours):6.0f} MB")
        print(f"onnx.load {onnx.__version__:13} {their_time:6.3f} s  {max(run[1] for run in theirs):6.0f} MB")
        print(f"{their_time / our_time:.1f} times sooner")


if __name__ == "__main__":
    main()
