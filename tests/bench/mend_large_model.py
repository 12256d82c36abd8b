"""Mends a model of 2.5 GB, beside loading and saving it with Python's onnx, and has ONNX Runtime run the result.

    apt install time; pip install onnx onnxruntime
    python tests/bench/mend_large_model.py

One model's weights are copied as they are. The other's are bfloat16, which the CPU provider cannot multiply, so each is
converted on its way. That one is a single file under 2 GB, and its mended copy is past that limit.
"""

import os
import sys
import tempfile
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from processes import BIN, run

WIDTH, LAYERS = 4096, 40
PEER = (
    "import onnx, sys; onnx.save(onnx.load(sys.argv[1]), sys.argv[2], save_as_external_data=True, location='peer.data')"
)


def write_model(path: Path, dtype: int) -> None:
    """Each layer moves the elements on by one place. A float64 Erf, which has no kernel, comes last."""
    graph = helper.make_graph([], "layers", [helper.make_tensor_value_info("x0", dtype, [1, WIDTH])], [])
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    shift = np.roll(np.eye(WIDTH), 1, axis=1).astype(helper.tensor_dtype_to_np_dtype(dtype))
    for layer in range(LAYERS):
        model.graph.initializer.append(numpy_helper.from_array(shift, f"w{layer}"))
        model.graph.node.append(helper.make_node("MatMul", [f"x{layer}", f"w{layer}"], [f"x{layer + 1}"]))
    model.graph.node.append(helper.make_node("Cast", [f"x{LAYERS}"], ["wide"], to=TensorProto.DOUBLE))
    model.graph.node.append(helper.make_node("Erf", ["wide"], ["y"]))
    model.graph.output.append(helper.make_tensor_value_info("y", TensorProto.DOUBLE, [1, WIDTH]))
    onnx.save(model, path, save_as_external_data=dtype == TensorProto.FLOAT, location="weights.data")


def gives_right_answer(path: Path) -> bool:
    outputs = onnxruntime.InferenceSession(path).run(None, {"x0": np.eye(1, WIDTH, dtype=np.float32)})
    return bool(np.allclose(outputs[0], 0.8427008 * np.eye(1, WIDTH, LAYERS)))


def main() -> None:
    print("| weights | written, MB | s | peak MB | onnx: s | peak MB | right in ONNX Runtime |")
    print("|---|---|---|---|---|---|---|")
    for title, dtype in (("float32, external", TensorProto.FLOAT), ("bfloat16, inside", TensorProto.BFLOAT16)):
        with tempfile.TemporaryDirectory() as scratch:
            source, mended = Path(scratch, "large.onnx"), Path(scratch, "mended.onnx")
            write_model(source, dtype)
            ours = run(BIN / "kernelscope-cli", "suggest", source, "--apply", "-o", mended, quiet=True)
            theirs = run(sys.executable, "-c", PEER, source, Path(scratch, "peer.onnx"))
            written = sum(file.stat().st_size for file in Path(scratch).glob("mended*")) / 2**20
            print(
                f"| {title} | {written:,.0f} | {ours.seconds:.1f} | {ours.megabytes:.0f} | {theirs.seconds:.1f}"
                f" | {theirs.megabytes:,.0f} | {'yes' if gives_right_answer(mended) else 'no'} |"
            )


if __name__ == "__main__":
    main()
