"""Writes the stand-ins that the policy cann uses without an installation, and for ops whose rows only their code knows.

usage: python cann_stand_ins.py OUT.json

They are model-written from what such ops are for. Nothing in them comes from CANN's own tables, whose licence forbids
that, so every verdict that rests on one is marked as assumed.
"""

import json
import sys
from pathlib import Path
from typing import Any

FLOATS = ["float16", "float32", "bfloat16"]
NUMBERS = [*FLOATS, "int32", "int64"]
ANY = [*NUMBERS, "bool", "int8", "uint8"]
OWN = "blank"  # whatever dtype the node has there
# As is usual for mixed precision: matrix work is narrowed, and what sums or grows quickly is not.
BLACK = {"Exp", "Log", "Pow", "Softplus", "SoftmaxV2", "LogSoftmaxV2", "LayerNorm"}
BLACK |= {"ReduceSum", "ReduceMean", "ReduceProd", "Cumsum"}

Entry = dict[str, Any]


def row(inputs: list[str], outputs: list[str], **marks: Any) -> Entry:
    if any(port.startswith("bfloat16") for port in inputs + outputs):
        marks["float32_cube"] = True  # only those chips have bfloat16
    return {"inputs": inputs, "outputs": outputs, **marks}


def ports(count: int) -> list[Entry]:
    """The last one repeats."""
    return [{"param_type": "dynamic" if index == count - 1 else "required"} for index in range(count)]


def entries(ops: str, rows: list[Entry], **marks: Any) -> list[Entry]:
    declared = {"inputs": ports(len(rows[0]["inputs"])), "outputs": ports(len(rows[0]["outputs"]))}
    return [
        {"op": op, "backend": "AICORE", **declared, **({"mix_list": "black"} if op in BLACK else {}), **marks}
        | {"kernels": rows}
        for op in ops.split()
    ]


def alike(dtypes: list[str], inputs: str = "T", outputs: str = "T") -> list[Entry]:
    """A row for each dtype, which takes the place of T."""
    return [row(inputs.replace("T", dtype).split(), outputs.replace("T", dtype).split()) for dtype in dtypes]


def cube_rows(data: str, weights: str, **marks: Any) -> list[Entry]:
    pairs = [("float16", "float16"), ("float16", "float32"), ("float32", "float32"), ("bfloat16", "bfloat16")]
    return [
        row([f"{given}:{data}", f"{given}:{weights}", result], [f"{result}:{data}"], **marks)
        | ({"float32_cube": True} if given != "float16" else {})
        for given, result in pairs
        if given == "float16" or marks.get("float32_cube", True)
    ]


def ai_core() -> list[Entry]:
    unary = "Acos Asin Atan Ceil Cos Cosh Elu Erf Exp Floor Gelu HardSigmoid HardSwish LeakyRelu Log Reciprocal Relu"
    unary += " Relu6 Round Rsqrt Selu Sigmoid Sin Sinh Softplus Softsign Sqrt Tan Tanh"
    moving = "Transpose Expand Tile StridedSliceV2 GatherV2 GatherNd GatherElements Split SplitV"
    matrices = cube_rows("ND", "ND", float32_cube=True)
    matrices += cube_rows("FRACTAL_NZ", "FRACTAL_NZ", float32_cube=False, heavy=True)
    images = [row([f"{dtype}:NC1HWC0"], [f"{dtype}:NC1HWC0"]) for dtype in ("float16", "float32")]
    casts = [row([given], [result]) for given in ANY for result in ANY]
    cube = {"heavy": True, "mix_list": "white"}
    return [
        *entries(unary, alike(FLOATS), pattern="formatAgnostic"),
        *entries("Abs Neg Sign Square", alike(NUMBERS), pattern="formatAgnostic"),
        *entries("LogicalNot", alike(["bool"]), pattern="formatAgnostic"),
        *entries("Cast", casts, pattern="formatAgnostic"),
        *entries("Add Sub Mul Div RealDiv Maximum Minimum Mod", alike(NUMBERS), pattern="broadcast"),
        *entries("Pow PRelu ClipByValue AccumulateNV2", alike([*FLOATS, "int32"]), pattern="broadcast"),
        *entries(
            "Equal NotEqual Less LessEqual Greater GreaterEqual", alike(NUMBERS, "T", "bool"), pattern="broadcast"
        ),
        *entries("LogicalAnd LogicalOr", alike(["bool"]), pattern="broadcast"),
        *entries("SelectV2", alike(ANY, "bool T")),
        *entries(moving, alike(ANY, f"T {OWN}")),
        *entries("PadV3", alike(NUMBERS, f"T {OWN} T")),
        *entries("ConcatD", alike(ANY)),
        *entries("Fill", alike(ANY, OWN)),
        *entries("Shape", alike(ANY, "T", OWN), no_kernel=True),
        *entries("Range", alike(["float32", "int32", "int64"])),
        *entries(
            "Reshape Flatten Identity Squeeze SqueezeV3 Unsqueeze UnsqueezeV3", alike(ANY, f"T {OWN}"), no_kernel=True
        ),
        *entries("ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd Cumsum", alike([*FLOATS, "int32"], f"T {OWN}")),
        *entries("ArgMaxV2 ArgMin", alike(FLOATS, f"T {OWN}", OWN)),
        *entries("SoftmaxV2 LogSoftmaxV2 LayerNorm InstanceNorm BiasAdd", alike(FLOATS)),
        *entries("BatchNorm", alike(FLOATS, "T float32", "T float32"), pattern="formatAgnostic"),
        *entries("MaxPoolV3 AvgPoolV2", images),
        *entries("GlobalAveragePool", alike(FLOATS)),
        *entries("Conv2D Conv2DTranspose DepthwiseConv2D", cube_rows("NC1HWC0", "FRACTAL_Z"), **cube),
        *entries("Conv3D Conv3DTranspose", cube_rows("NDC1HWC0", "FRACTAL_Z_3D"), **cube),
        *entries("MatMul MatMulV2 BatchMatMul BatchMatMulV2", matrices, mix_list="white"),
    ]


def main() -> None:
    core = ai_core()
    # An entry of AI CPU without kernels takes every dtype.
    cpu = [{"op": entry["op"], "backend": "AICPU"} for entry in core if not entry.get("heavy")]
    head = {
        "kernelscope_registry": 1,
        "name": "cann-stand-ins",
        "family": "cann",
        "framework": "CANN",
        "origin": "Kernelscope's own stand-ins, from resources/registries/generate/cann_stand_ins.py",
        "licence": "Apache-2.0",
        "assumed": "The kernels are assumed, since no CANN installation was given.",
    }
    lines = ",\n".join(json.dumps(entry, separators=(",", ":")) for entry in core + cpu)
    Path(sys.argv[1]).write_text(f'{json.dumps(head)[:-1]}, "ops": [\n{lines}\n]}}\n')


if __name__ == "__main__":
    main()
