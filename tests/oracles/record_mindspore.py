"""Compiles seeded networks with the installed MindSpore 2 on the CPU and writes what it dumped, one case a line.

usage: python record_mindspore.py OUT.jsonl COUNT SEED      (compare_frameworks.py calls this)

A case's graph is MindSpore's own: the final dump without the Casts that the backend added, or after a failure the last
dump before selection. So the front end's checks, promotions and rewrites are no part of the comparison.
"""

import importlib.util
import itertools
import json
import os
import random
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ |= {"MS_DEV_SAVE_GRAPHS": "2", "GLOG_v": "4"}

import mindspore  # noqa: E402
import numpy as np  # noqa: E402

Json = dict[str, Any]

DTYPES = ["float16", "float64"] * 4 + ["float32", "int64", "int16", "bfloat16"] * 2
DTYPES += ["int32", "int8", "uint8", "uint16", "uint32", "bool_", "complex64"]
UNARY = (
    "Abs ACos Acosh Asin Asinh Atan Atanh Ceil CeLU Cos Cosh Elu Erf Erfc Exp Expm1 FastGeLU Floor GeLU HShrink "
    "HSigmoid HSwish Inv Log Log1p LogSoftmax Mish Neg OnesLike Reciprocal ReLU ReLU6 Rint Round Rsqrt SeLU Sigmoid "
    "Sign SiLU Sin Sinh Softmax Softplus SoftShrink Softsign Sqrt Square Tan Tanh Tril Triu L2Normalize LRN IsNan "
    "IsFinite LogicalNot Invert MatrixInverse"
)
BINARY = (
    "Add Atan2 BatchMatMul BitwiseAnd Div DivNoNan Equal FloorDiv FloorMod Greater GreaterEqual Less LessEqual "
    "LogicalAnd Maximum Minimum Mod Mul NotEqual Pow RealDiv SquaredDifference Sub Xlogy Hypot"
)
# x is the value so far; y, v, m and w are inputs of its first dtype, of rank 4, 1, 2 and a filter's shape.
KEEP_SHAPE = [f"ops.{op}()(x)" for op in UNARY.split()] + [f"ops.{op}()(x, y)" for op in BINARY.split()]
KEEP_SHAPE += [
    "ops.Conv2D(2, 1)(x, w)",
    "ops.BiasAdd()(x, v)",
    "ops.PReLU()(x, v)",
    "ops.MaxPool()(x)",
    "ops.AvgPool()(x)",
    "ops.BatchNorm()(x, v, v, v, v)[0]",
    "ops.LayerNorm(3, 3)(x, v, v)[0]",
    "ops.AddN()((x, y, x))",
    "ops.Transpose()(x, (0, 1, 3, 2))",
    "ops.Gather()(x, i, 1)",
    "ops.CumSum()(x, 1)",
    "ops.CumProd()(x, 1)",
    "ops.Select()(ops.Less()(x, y), x, y)",
    "ops.ReverseV2([1])(x)",
    "ops.Sort()(x)[0]",
    "ops.TopK()(x, 2)[0]",
    "ops.Dropout()(x)[0]",
    "ops.cast(x, mindspore.float16)",
    "ops.cast(x, mindspore.int64)",
] * 3
REDUCTIONS = ["ReduceSum", "ReduceMean", "ReduceMax", "ReduceMin", "ReduceProd"]
LAST = [f"ops.{op}()(x, 1)" for op in [*REDUCTIONS, "ExpandDims"]] + [
    "ops.MatMul()(x.reshape(8, 2), m)",
    "ops.Concat(1)((x, y, x))",
    "ops.Stack()((x, y))",
    "ops.Split(1, 2)(x)",
    "ops.Unstack()(x)",
    "ops.Argmax()(x)",
    "ops.Argmin()(x)",
    "ops.ArgMaxWithValue()(x)",
    "ops.Flatten()(x)",
    "ops.Tile()(x, (1, 2, 1, 1))",
    "ops.BroadcastTo((2, 2, 2, 2, 2))(x)",
    "ops.Slice()(x, (0, 0, 0, 0), (1, 1, 1, 1))",
    "ops.StridedSlice()(x, (0,), (1,), (1,))",
    "ops.Pad(((0, 0), (0, 0), (1, 1), (1, 1)))(x)",
    "ops.OneHot()(i, 3, v[0], v[1])",
    "ops.GatherNd()(x, i)",
    "ops.UnsortedSegmentSum()(x, i, 2)",
    "ops.ResizeNearestNeighbor((4, 4))(x)",
    "ops.ResizeBilinearV2()(x, (4, 4))",
    "ops.L2Loss()(x)",
    "ops.SoftmaxCrossEntropyWithLogits()(m, m)",
    "ops.SparseSoftmaxCrossEntropyWithLogits()(m, i)",
    "ops.SigmoidCrossEntropyWithLogits()(x, y)",
    "ops.BinaryCrossEntropy()(x, y, None)",
    "ops.SmoothL1Loss()(x, y)",
    "ops.Conv2DTranspose(2, 1)(x, w, (2, 2, 2, 2))",
]
NETWORK = """import mindspore
from mindspore import nn, ops

class Network(nn.Cell):
    def construct(self, x, y, v, m, w, i):
        {body}
        return x
"""
DTYPE = r"(?:BFloat|Float|U?Int|Complex)\d+|Bool|String"
STRUCTURE = ("MakeTuple", "TupleGetItem", "Return", "Depend")


def split_outside_brackets(text: str) -> list[str]:
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "([{<") - (letter in ")]}>")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def dtypes_in(text: str) -> list[str]:
    """`Tuple[Tensor[Float16]*2]` is two."""
    found = re.findall(rf"({DTYPE})\]?(?:\*(\d+))?", re.split(r", (?:TupleShape|NoShape|\()", text)[0])
    return [name.lower() for name, count in found for _ in range(int(count or 1))]


class Dump:
    """The few forms of an IR dump that these networks give. It is on purpose not Kernelscope's own reader."""

    def __init__(self, text: str) -> None:
        self.sources: list[Json] = []
        self.nodes: list[Json] = []
        self.devices: list[Json] = []
        self.casts: list[str] = []
        self.values: dict[str, list[str]] = {}
        for name, dtype in re.findall(rf"^(%para\w+): <Tensor\[({DTYPE})\]", text, re.MULTILINE):
            self.values[name] = [self.source("input", dtype.lower())]
        for chunk in re.split(r"\n(?=  (?:%\d+\(|Return\())", text)[1:]:
            head, *lines = chunk.split("\n      : ")
            found = re.match(
                r"  (?:(%\d+)\(.*?\) = )?(?:PrimFunc_)?(\w+)\((.*?)\)( \{inst.*| \w+_attrs:.*)?$", head, re.S
            )
            operands = split_outside_brackets(found[3])
            self.read(found[1], found[2], operands, found[4] or "", [line.split("\n")[0] for line in lines])

    def source(self, kind: str, dtype: str) -> str:
        self.sources.append({"name": f"s{len(self.sources)}", "kind": kind, "dtype": dtype})
        return self.sources[-1]["name"]

    def operand(self, text: str, inferred: str) -> list[str]:
        if text.startswith("%"):
            return self.values[text]
        if not dtypes_in(inferred):
            return [""]
        return [self.source("constant" if inferred.startswith("<Tensor") else "scalar", dtypes_in(inferred)[0])]

    def read(self, name: str, op: str, operands: list[str], attributes: str, lines: list[str]) -> None:
        if op == "TupleGetItem":
            self.values[name] = [self.values[operands[0]][int(re.findall(r"\((\d+)\)", operands[1])[0])]]
            return
        before, _, after = lines[0].strip(" :").partition(" -> ")
        types = split_outside_brackets(before[1:-1])
        inputs = [value for pair in zip(operands, types, strict=True) for value in self.operand(*pair)]
        if op in STRUCTURE:
            self.values[name] = self.outputs = inputs
            return
        device = [line.split(" -> ") for line in lines if "xDefaultFormat" in line]
        ports = [[dtype.lower() for dtype in re.findall(r"<(\w+)xDefault", side)] for line in device for side in line]
        if "is_backend_cast: Bool(1)" in attributes:
            self.values[name] = inputs
            self.casts.append(f"Cast {inputs[0]} {ports[1][0]}")
            return
        node, outputs = f"n{len(self.nodes)}", dtypes_in(after)
        self.values[name] = [f"{node}:{index}" if index else node for index in range(len(outputs))]
        self.nodes.append(
            {"name": node, "op": op, "inputs": inputs, "outputs": [{"dtype": dtype} for dtype in outputs]}
        )
        given = len(inputs) - next(count for count, value in enumerate([*inputs[::-1], "end"]) if value)
        self.devices.append({"matched": True, "inputs": ports[0][:given], "outputs": ports[1]} if ports else {})

    def graph(self) -> Json:
        used = {value for node in self.nodes for value in node["inputs"]} | set(self.outputs)
        sources = [source for source in self.sources if source["name"] in used]
        graph = {"kernelscope_graph": 1, "target": {"policy": "mindspore-cpu-2"}, "sources": sources}
        return graph | {"nodes": self.nodes, "outputs": self.outputs}


def compile_network(seed: int, folder: Path) -> str:
    """The error, if any."""
    chance = random.Random(seed)
    steps = chance.choices(KEEP_SHAPE, k=chance.randint(0, 2)) + [chance.choice(KEEP_SHAPE + LAST * 3)]
    script = folder / f"network_{seed}.py"
    script.write_text(NETWORK.format(body="\n        ".join(f"x = {step}" for step in steps)))
    dtype = getattr(mindspore, chance.choice(DTYPES))
    shapes = [(2, 2, 2, 2), (2, 2, 2, 2), (2,), (2, 2), (2, 2, 1, 1)]
    inputs = [mindspore.Tensor(np.ones(shape, np.float32), dtype) for shape in shapes]
    inputs.append(mindspore.Tensor(np.zeros(2, chance.choice(["int32", "int64", "int16"]))))
    os.environ["MS_DEV_SAVE_GRAPHS_PATH"] = str(folder)
    try:
        spec = importlib.util.spec_from_file_location(script.stem, script)
        module = sys.modules[script.stem] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        module.Network().compile(*inputs)
    except Exception as error:
        return str(error)
    return ""


def failure_in(dump: Dump, error: str) -> Json | None:
    named = re.search(r"(?:Select CPU operator|Unsupported op )\[(\w+)\]", error)
    failed = [index for index, node in enumerate(dump.nodes) if named and node["op"] == named[1]]
    if len(failed) != 1:
        return None  # the message does not single out a node of the dump
    signatures = re.findall(r"input\[(\w+)[\w ]*\], output\[(\w+)", error)
    seen = {"matched": False, "signatures": " ".join(f"{first}>{result}".lower() for first, result in signatures)}
    return {"nodes": [{"matched": True}] * failed[0] + [seen]}


def record(seed: int) -> Json | None:
    """Nothing where the front end refused the network."""
    with tempfile.TemporaryDirectory() as folder:
        error = compile_network(seed, Path(folder))
        dumps = list(Path(folder).glob("hwopt_common_after_graph_*.ir" if error else "graph_build_*.ir"))
        if len(dumps) != 1:
            return None
        dump = Dump(dumps[0].read_text())
    observed = failure_in(dump, error) if error else {"nodes": dump.devices, "conversions": sorted(dump.casts)}
    if not observed or not dump.nodes:
        return None
    return {"seed": seed, "version": mindspore.__version__, "graph": dump.graph(), "observed": observed}


def main() -> None:
    path, count, first = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    mindspore.set_context(mode=mindspore.GRAPH_MODE)
    mindspore.set_device("CPU")
    cases = filter(None, map(record, range(first, first + 10 * count)))
    with path.open("w") as out:
        for case in itertools.islice(cases, count):
            print(json.dumps(case, separators=(",", ":")), file=out, flush=True)


if __name__ == "__main__":
    main()
