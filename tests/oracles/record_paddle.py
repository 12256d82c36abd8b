"""Runs seeded programs with the installed Paddle and writes what its executor logged, one case a line.

usage: python record_paddle.py OUT.jsonl COUNT SEED      (compare_frameworks.py calls this)
"""

import json
import multiprocessing
import os
import random
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

os.environ["GLOG_vmodule"] = "operator=6,interpreter_util=3,data_transfer=3"  # noqa: SIM112 - glog's own spelling
os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np  # noqa: E402
import paddle  # noqa: E402
from paddle.base.data_feeder import convert_dtype  # noqa: E402

Json = dict[str, Any]

CPP_NAMES = {"float": "float32", "double": "float64", "int": "int32"}
CPP_NAMES |= {"complex<float>": "complex64", "complex<double>": "complex128"}
DTYPES = ["float32"] * 8 + ["bfloat16"] * 3 + ["float16", "float64"] * 2
DTYPES += ["int32", "int64", "int16", "int8", "uint8", "bool", "complex64"]
REDUCTIONS = "reduce_sum reduce_mean reduce_max reduce_min reduce_prod reduce_amax reduce_amin frobenius_norm"
UNARY = "relu gelu tanh sigmoid sqrt abs erf exp log scale leaky_relu hard_swish sin floor log_softmax assign"
BINARY = "elementwise_add elementwise_sub elementwise_mul elementwise_div elementwise_max equal matmul_v2"
KEY = r"\{data_type\[(.*?)\]; data_layout\[(.*?)\]; place\[Place\(cpu\)\]; library_type\[(\w+)\]\}"
ERRORS = {
    "There are no kernels which are registered": "paddle.error-unimplemented",
    "does not have kernel for": "paddle.error-fluid",
    "float16 can only be used on": "paddle.float16-on-cpu",
    "input and filter data type should be consistent": "paddle.filter-differs",
    "Op's duplicable or different slot Variable": "paddle.mixed-slot",
    "Not supported convert": "paddle.not-promotable",
}


def dtype_of(variable: Any) -> str:
    return convert_dtype(variable.dtype).replace("uint16", "bfloat16")


def type_of(variable: Any) -> Json:
    return {"dtype": dtype_of(variable), "shape": list(variable.shape)}


class Case:
    """A Paddle program and the same as a graph file. Every axis has size 2, so that most ops fit most values."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.program = paddle.static.Program()
        self.block = self.program.global_block()
        self.sources: list[Json] = []
        self.nodes: list[Json] = []
        self.values = [self.source(self.random.choice(DTYPES), self.random.choice([0, 1, 2, 3, 4, 4, 4, 4, 5, 6]))]
        steps: list[Callable[[Any], None]] = [self.reduce] * 4 + [self.reduce_grad, self.unary, self.binary] * 2
        steps += [self.convolve, self.rearrange] * 2 + [self.normalise, self.join, self.gather]
        for _ in range(self.random.randint(1, 4)):
            self.random.choice(steps)(self.random.choice(self.values[-2:]))

    def source(self, dtype: str, shape: int | list[int], kind: str = "") -> Any:
        kind = kind or self.random.choice(["input", "weight"])
        variable = self.block.create_var(
            name=f"s{len(self.sources)}",
            dtype=dtype.replace("bfloat16", "uint16"),
            shape=[2] * shape if isinstance(shape, int) else shape,
            persistable=kind == "weight",
        )
        self.sources.append({"name": variable.name, "kind": kind} | type_of(variable))
        return variable

    def partner(self, x: Any, shape: list[int]) -> Any:
        mixed = self.random.random() < 0.2
        return self.source(self.random.choice(["float32", "float64", "complex64"]) if mixed else dtype_of(x), shape)

    def add(self, op: str, inputs: Json, attributes: Json, outputs: str = "Out") -> None:
        name = f"n{len(self.nodes)}"
        made = {
            slot: self.block.create_var(name=f"{name}.{slot}" if at else name)
            for at, slot in enumerate(outputs.split())
        }
        attributes = attributes | {"use_mkldnn": self.random.random() < 0.7}
        listed = {slot: given if isinstance(given, list) else [given] for slot, given in inputs.items()}
        # Through the description, since the Python layer knows no gradient ops and drops some attributes.
        added = self.block.desc.append_op()
        added.set_type(op)
        for slot, variables in listed.items():
            added.set_input(slot, [variable.name for variable in variables])
        for slot, variable in made.items():
            added.set_output(slot, [variable.name])
        for key, value in attributes.items():
            added._set_attr(key, value)
        added.check_attrs()
        added.infer_var_type(self.block.desc)
        added.infer_shape(self.block.desc)
        self.block._sync_with_cpp()
        flat = [(slot, variable) for slot, variables in listed.items() for variable in variables]
        self.values.append(self.block.var(name))
        self.nodes.append(
            {
                "name": name,
                "op": op,
                "inputs": [each.name for _, each in flat],
                "slots": [slot for slot, _ in flat],
                "attrs": attributes,
                "outputs": [type_of(self.values[-1])],
            }
        )

    def axes(self, rank: int) -> Json:
        count = self.random.randint(min(rank, 1), min(rank, 3))
        axes = list(range(rank - count, rank)) if self.random.random() < 0.5 else self.random.sample(range(rank), count)
        self.random.shuffle(axes)
        dim = [axis - rank * self.random.randint(0, 1) for axis in axes] or [self.random.choice([-1, 0])]
        return {"dim": dim, "reduce_all": self.random.random() < 0.2, "keep_dim": self.random.random() < 0.6}

    def reduce(self, x: Any) -> None:
        self.add(self.random.choice(REDUCTIONS.split() + REDUCTIONS.split()[:4]), {"X": x}, self.axes(len(x.shape)))

    def reduce_grad(self, x: Any) -> None:
        attributes = self.axes(len(x.shape)) | {"keep_dim": True, "in_dtype": -1}
        attributes["out_dtype"] = self.random.choice([-1] * 6 + [0, 5, 6])
        reduced = {axis % max(len(x.shape), 1) for axis in attributes["dim"]}
        shape = [1 if attributes["reduce_all"] or axis in reduced else size for axis, size in enumerate(x.shape)]
        op = self.random.choice(["reduce_sum_grad", "reduce_mean_grad"])
        self.add(op, {"X": x, "Out@GRAD": self.partner(x, shape)}, attributes, "X@GRAD")

    def unary(self, x: Any) -> None:
        self.add(self.random.choice(UNARY.split()), {"X": x}, {})

    def binary(self, x: Any) -> None:
        self.add(self.random.choice(BINARY.split()), {"X": x, "Y": self.partner(x, list(x.shape))}, {})

    def convolve(self, x: Any) -> None:
        layout = {"data_format": self.random.choice(["NCHW", "NCHW", "NHWC"])}
        if self.random.random() < 0.4:
            window = self.random.choice([{"ksize": [1, 1]}, *({"ksize": [n, n], "adaptive": True} for n in (2, 3))])
            return self.add("pool2d", {"X": x}, layout | window | {"pooling_type": "avg"})
        channels = x.shape[1 if layout["data_format"] == "NCHW" else 3]
        self.add("conv2d", {"Input": x, "Filter": self.partner(x, [2, channels, 1, 1])}, layout, "Output")

    def normalise(self, x: Any) -> None:
        if self.random.random() < 0.5:
            return self.add("softmax", {"X": x}, {"data_format": self.random.choice(["AnyLayout", "NCHW", "NHWC"])})
        axis = self.random.randint(1, len(x.shape) - 1)
        self.add("layer_norm", {"X": x}, {"begin_norm_axis": axis, "is_test": True}, "Y Mean Variance")

    def rearrange(self, x: Any) -> None:
        op, attributes, outputs = self.random.choice(
            [
                ("reshape2", {"shape": list(x.shape)}, "Out XShape"),
                ("squeeze2", {"axes": [0]}, "Out XShape"),
                ("transpose2", {"axis": list(range(len(x.shape)))[::-1]}, "Out XShape"),
                ("flatten_contiguous_range", {"start_axis": 0, "stop_axis": 1}, "Out XShape"),
                ("cast", {"in_dtype": int(x.dtype), "out_dtype": self.random.choice([2, 5, 6, 22])}, "Out"),
                ("split", {"axis": 0, "num": 1}, "Out"),
                ("slice", {"axes": [0], "starts": [0], "ends": [1]}, "Out"),
                ("clip", {"min": 0.0, "max": 1.0}, "Out"),
            ]
        )
        self.add(op, {"Input" if op == "slice" else "X": x}, attributes, outputs)

    def join(self, x: Any) -> None:
        op = self.random.choice(["concat", "sum", "stack"])
        self.add(op, {"X": [x, self.partner(x, list(x.shape))]}, {}, "Y" if op == "stack" else "Out")

    def gather(self, x: Any) -> None:
        op, table, indexes = self.random.choice([("gather", "X", "Index"), ("lookup_table_v2", "W", "Ids")])
        self.add(op, {indexes: self.source("int64", 1), table: x}, {})

    def outputs(self) -> list[str]:
        read = {name for node in self.nodes for name in node["inputs"]}
        return [node["name"] for node in self.nodes if node["name"] not in read]

    def run(self) -> None:
        feed = {}
        for source in self.sources:
            values = np.ones(source["shape"], source["dtype"].replace("bfloat16", "uint16"))
            if source["kind"] == "input":
                feed[source["name"]] = values
            else:
                paddle.static.global_scope().var(source["name"]).get_tensor().set(values, paddle.CPUPlace())
        strategy = paddle.static.BuildStrategy()
        strategy.enable_inplace = False  # the one graph pass that the executor would run first
        program = paddle.static.CompiledProgram(self.program, strategy)
        paddle.static.Executor(paddle.CPUPlace()).run(program, feed=feed, fetch_list=self.outputs())

    def graph(self) -> Json:
        graph = {"kernelscope_graph": 1, "target": {"policy": "paddle"}, "sources": self.sources}
        return graph | {"nodes": self.nodes, "outputs": self.outputs()}


def dtype_named(cpp_name: str) -> str:
    name = cpp_name.split("::")[-1]
    return CPP_NAMES.get(name, name.removesuffix("_t"))


def key_of(found: re.Match[str]) -> Json:
    dtype, layout, library = found.groups()[-3:]
    return {
        "backend": {"MKLDNN": "ONEDNN", "PLAIN": "CPU"}[library],
        "layout": "ALL_LAYOUT" if "AnyLayout" in layout else layout,
        "dtype": dtype_named(dtype),
    }


def observed_in(log: str, error: str) -> Json:
    """The nodes that Paddle reached, in order. Transforms are given only for a run that came to its end."""
    selected = re.finditer(r"(\w+) : finally selected kernel_key: " + KEY, log)
    nodes = [{"matched": True, "key": key_of(found)} for found in selected if found[1] not in ("feed", "fetch_v2")]
    for words, rule in ERRORS.items():
        if words in error:
            sought = list(re.finditer(r"op type:\w+, expected_kernel_key:" + KEY, log))
            nodes.append({"matched": False, "key": key_of(sought[-1]) if "error-" in rule else None, "rule": rule})
    if error:
        return {"nodes": nodes}
    inserted = re.findall(r"Insert (transfer_\w+) (?:for variable|with) ([sn]\d+)\S*\(.*\) -> .*\((.*)\)\.", log)
    conversions = [f"{op} {value} {dtype_named(target)}" for op, value, target in inserted]
    return {"nodes": nodes, "conversions": sorted(conversions)}


def record(seed: int, path: Path) -> None:
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        os.dup2(log.fileno(), 2)
        try:
            case = Case(seed)
        except Exception:  # Paddle's shape inference refused the program
            return
        error = ""
        try:
            case.run()
        except Exception as raised:
            error = str(raised)
        log.seek(0)
        observed = observed_in(log.read(), error)
    if observed["nodes"]:
        line = {"seed": seed, "version": paddle.__version__, "graph": case.graph(), "observed": observed}
        with path.open("a") as out:
            out.write(json.dumps(line, separators=(",", ":")) + "\n")


def main() -> None:
    path, count, first = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    paddle.enable_static()
    paddle.disable_signal_handler()
    path.write_text("")
    for seed in range(first, first + 10 * count):
        if path.read_text().count("\n") == count:
            return
        # A process for each case: a kernel may crash, and oneDNN remembers the last model's layout.
        child = multiprocessing.get_context("fork").Process(target=record, args=(seed, path))
        child.start()
        child.join()


if __name__ == "__main__":
    main()
