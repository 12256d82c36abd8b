"""`precision` beside onnxconverter-common and NVIDIA's AutoCast, on the models of `precision_models.py`.

    apt install time; pip install onnxconverter-common nvidia-modelopt[onnx]
    python tests/bench/precision.py FOLDER [--tolerance T] [MODEL...]

Each tool gets the same samples (one that takes only one, the first). The error is the worst in ONNX Runtime on the
inputs that were held back. Its CPU provider computes most float16 ops in float32 and drops the Casts between them,
which would hide an overflow, so each float16 value is made to pass through two Identity nodes.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper
from processes import BIN, run

MODELS = ["flan-t5-small", "t5-small", "minilm", "distilgpt2", "resnet50"]
PEERS = ["onnxconverter-common, plain", "onnxconverter-common, auto", "AutoCast"]
MOST_SECONDS = 300


def outputs_of(model: onnx.ModelProto, inputs: dict[str, np.ndarray]) -> Any:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)


def error_between(truth: Any, outputs: Any) -> float:
    return float(
        np.max([np.abs(got - wanted).max() / np.abs(wanted).max() for wanted, got in zip(truth, outputs, strict=True)])
    )


def dtypes_of(model: onnx.ModelProto) -> dict[str, int]:
    graph = onnx.shape_inference.infer_shapes(model).graph
    dtypes = {
        value.name: value.type.tensor_type.elem_type for value in [*graph.input, *graph.value_info, *graph.output]
    }
    return dtypes | {weight.name: weight.data_type for weight in graph.initializer}


def round_at_ports(model: onnx.ModelProto, dtypes: dict[str, int]) -> None:
    nodes = []
    for node in model.graph.node:
        nodes.append(node)
        for index, name in enumerate(node.output):
            if dtypes.get(name) == TensorProto.FLOAT16 and node.op_type != "Constant":
                node.output[index] = f"{name}/made"
                nodes.append(helper.make_node("Identity", [f"{name}/made"], [f"{name}/held"]))
                nodes.append(helper.make_node("Identity", [f"{name}/held"], [name]))
    model.graph.ClearField("node")
    model.graph.node.extend(nodes)


def measure(source: Path, converted: Path, unseen: list[dict[str, np.ndarray]]) -> str:
    original, model = onnx.load(source), onnx.load(converted)
    dtypes = dtypes_of(model)
    wide = sum(
        node.op_type not in ("Cast", "Constant", "Shape", "Size")
        and TensorProto.FLOAT in map(dtypes.get, [*node.input[:1], *node.output])
        for node in model.graph.node
    )
    floats = (TensorProto.FLOAT, TensorProto.FLOAT16)
    casts = sum(
        node.op_type == "Cast" and {dtypes.get(node.input[0]), dtypes.get(node.output[0])} == set(floats)
        for node in model.graph.node
    )
    round_at_ports(model, dtypes)
    try:
        error = f"{np.max([error_between(outputs_of(original, x), outputs_of(model, x)) for x in unseen]):.1e}"
    except Exception:
        error = "does not load"
    return f"{wide} | {casts} | {error}"


def convert_with(peer: str, source: Path, target: Path, tolerance: float) -> None:
    sample = source.with_suffix("") / "0.npz"
    if peer == "AutoCast":
        from modelopt.onnx.autocast import convert_to_mixed_precision

        model = convert_to_mixed_precision(str(source), keep_io_types=True, calibration_data=str(sample.parent))
    elif peer.endswith("auto"):
        from onnxconverter_common import auto_convert_mixed_precision

        model = auto_convert_mixed_precision(
            onnx.load(source),
            dict(np.load(sample)),
            lambda truth, got: error_between(truth, got) <= tolerance,
            keep_io_types=True,
        )
    else:
        from onnxconverter_common import convert_float_to_float16

        model = convert_float_to_float16(onnx.load(source), keep_io_types=True)
    onnx.save(model, target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--tolerance", type=float, default=0.01)
    parser.add_argument("--only-ours", action="store_true")
    parser.add_argument("--convert", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    folder, tolerance = arguments.folder, arguments.tolerance
    if arguments.convert:
        convert_with(
            arguments.convert[0], folder / f"{arguments.models[0]}.onnx", Path(arguments.convert[1]), tolerance
        )
        return
    print("| model | tool | ops kept wide | Casts | error on the unseen inputs | s |\n|---|---|---|---|---|---|")
    for name in arguments.models:
        source, unseen = (
            folder / f"{name}.onnx",
            [dict(np.load(file)) for file in (folder / f"{name}.unseen").iterdir()],
        )
        for tool in ["Kernelscope", *([] if arguments.only_ours else PEERS)]:
            with tempfile.TemporaryDirectory() as scratch:
                target = Path(scratch, "narrow.onnx")
                ours = [BIN / "kernelscope-cli", "precision", source, "--input", folder / name, "-o", target]
                theirs = [sys.executable, __file__, folder, name, "--convert", tool, target]
                try:
                    done = run(
                        "timeout",
                        MOST_SECONDS,
                        *(theirs if tool in PEERS else ours),
                        "--tolerance",
                        tolerance,
                        quiet=True,
                    )
                    result = (
                        f"{measure(source, target, unseen) if target.exists() else 'fails | |'} | {done.seconds:.1f}"
                    )
                except SystemExit:
                    result = f"no answer in {MOST_SECONDS} s | | |"
                print(f"| {name} | {tool} | {result} |", flush=True)


if __name__ == "__main__":
    main()
