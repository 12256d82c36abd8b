"""Put ONNX's backend tests through `kernelscope-cli run`: each must be right, or refused with its op's name.

Needs onnx and numpy. Exits with 1 on a wrong answer, a crash or a refusal that names no op.
"""

import argparse
import collections
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

ROOT = Path(__file__).resolve().parents[2]


def expected_output(path: Path, declared: onnx.ValueInfoProto) -> np.ndarray:
    array = numpy_helper.to_array(onnx.load_tensor(str(path)))
    if declared.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16:
        return (array.view(np.uint16).astype(np.uint32) << 16).view(np.float32)
    return array


def mismatch(actual: np.ndarray, expected: np.ndarray, is_bfloat16: bool) -> str:
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype} {actual.shape} instead of {expected.dtype} {expected.shape}"
    if actual.dtype.kind != "f":
        return "" if np.array_equal(actual, expected) else "other values"
    # ONNX's own tolerances, with its allowance of two units in the last place for bfloat16.
    close = np.allclose(actual, expected, rtol=2**-6 if is_bfloat16 else 1e-3, atol=1e-7, equal_nan=True)
    return "" if close else f"off by {np.nanmax(np.abs(actual - expected)):.3g}"


def judge(cli: Path, test: Path) -> tuple[str, str]:
    graph = onnx.load(str(test / "model.onnx")).graph
    data = test / "test_data_set_0"
    weights = {weight.name for weight in graph.initializer}
    inputs = [value.name for value in graph.input if value.name not in weights]
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--input={name}={data / f'input_{index}.pb'}" for index, name in enumerate(inputs)]
        done = subprocess.run(
            [cli, "run", test / "model.onnx", "--save", folder, *flags], capture_output=True, text=True
        )
        if done.returncode not in (0, 1):
            error = done.stderr[done.stderr.find("error:") :].replace(str(test), "").strip()
            named = "no reference kernel" in error and any(node.op_type in error for node in graph.node)
            return "refused" if done.returncode == 2 and named else "FAILED", error
        for index, output in enumerate(graph.output):
            expected = expected_output(data / f"output_{index}.pb", output)
            is_bfloat16 = output.type.tensor_type.elem_type == onnx.TensorProto.BFLOAT16
            if problem := mismatch(np.load(Path(folder) / f"{index}.npy"), expected, is_bfloat16):
                return "WRONG", f"output {index}: {problem}"
    return "right", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("/usr/share/libonnx-testdata/data/node"))
    parser.add_argument("--cli", type=Path, default=ROOT / "build" / "bin" / "kernelscope-cli")
    parser.add_argument("--verbose", action="store_true", help="also list the refusals")
    args = parser.parse_args()

    counts: collections.Counter[str] = collections.Counter()
    for model in sorted(args.folder.glob("*/model.onnx")):
        verdict, detail = judge(args.cli, model.parent)
        counts[verdict] += 1
        if verdict.isupper() or (args.verbose and detail):
            print(verdict, model.parent.name, detail.partition("\n")[0], flush=True)
    print(", ".join(f"{count} {verdict}" for verdict, count in counts.most_common()))
    return 1 if not counts or any(verdict.isupper() for verdict in counts) else 0


if __name__ == "__main__":
    sys.exit(main())
