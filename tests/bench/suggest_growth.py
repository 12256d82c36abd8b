"""How `suggest` grows: each kind of graph at one size, and at ten times that.

    apt install time; pip install onnx
    python tests/bench/suggest_growth.py

Each figure is the best of three runs of the whole process, beside `select` on the larger file.
"""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import onnx
from onnx import TensorProto, helper
from processes import BIN, run

OPS = "Sqrt Tanh Exp Neg Abs Log Sigmoid ReLU Square Rsqrt Reciprocal Floor Erf Softplus Sin Cos Asin Acos Atan Ceil"
DTYPES = "float64 int64 int16 int8 uint8 bool uint16 uint32 bfloat16 int32"


def source(name: str, dtype: str = "float32") -> dict[str, Any]:
    return {"name": name, "kind": "input", "dtype": dtype, "shape": [2, 16, 4, 4]}


def node(name: str, op: str, inputs: list[str], **more: Any) -> dict[str, Any]:
    return {"name": name, "op": op, "inputs": inputs, **more}


def graph(sources: list[Any], nodes: list[Any]) -> bytes:
    return json.dumps({"kernelscope_graph": 1, "sources": sources, "nodes": nodes}).encode()


def unknown_ops(count: int) -> bytes:
    outputs = [{"dtype": "float32", "shape": [2]}]
    return graph([source("x")], [node(f"n{i}", f"Custom{i}", ["x"], outputs=outputs) for i in range(count)])


def many_inputs(count: int) -> bytes:
    names = [f"x{i}" for i in range(count)]
    return graph([source(name, "float64") for name in names], [node("sum", "AddN", names)])


def separate_causes(count: int) -> bytes:
    sources = [source(f"x{i}", "float64") for i in range(count)]
    return graph(sources, [node(f"n{i}", "Pow", [f"x{i}"] * 2) for i in range(count)])


def many_outputs(count: int) -> bytes:
    values = [helper.make_tensor_value_info(f"y{i}", TensorProto.DOUBLE, [4]) for i in range(count)]
    nodes = [helper.make_node("Erf", ["x"], [value.name]) for value in values]
    whole = helper.make_graph(nodes, "g", [helper.make_tensor_value_info("x", TensorProto.DOUBLE, [4])], values)
    model: onnx.ModelProto = helper.make_model(whole, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    return model.SerializeToString()


def awkward_ops(count: int) -> bytes:
    awkward = range(count // 100)
    sources = [source("x")] + [source(f"s{i}", DTYPES.split()[i // 20]) for i in awkward]
    chain = [node(f"n{i}", "ReLU", [f"n{i - 1}" if i else "x"]) for i in range(count)]
    return graph(sources, chain + [node(f"p{i}", OPS.split()[i % 20], [f"s{i}"]) for i in awkward])


CASES: list[tuple[str, Callable[[int], bytes], int]] = [
    ("distinct unknown ops", unknown_ops, 20),
    ("inputs of one `float64` AddN", many_inputs, 1_000),
    ("Pow nodes, each with its own cause", separate_causes, 10_000),
    ("ONNX: `float64` Erf nodes, each an output", many_outputs, 10_000),
    ("nodes, one in a hundred awkward", awkward_ops, 2_000),
]


def main() -> None:
    print("| graph | size | s | MB | s at ten times | MB | times as long (≤ 15) | `select` there, s |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for title, make, size in CASES:
            small, large = Path(scratch, "small"), Path(scratch, "large")
            small.write_bytes(make(size))
            large.write_bytes(make(10 * size))
            one, ten, select = (
                min(
                    (run(BIN / "kernelscope-cli", command, file, quiet=True) for _ in range(3)),
                    key=lambda done: done.seconds,
                )
                for command, file in (("suggest", small), ("suggest", large), ("select", large))
            )
            print(
                f"| {title} | {size:,} | {one.seconds:.2f} | {one.megabytes:.0f} | {ten.seconds:.2f}"
                f" | {ten.megabytes:.0f} | {ten.seconds / one.seconds:.1f} | {select.seconds:.2f} |"
            )


if __name__ == "__main__":
    main()
