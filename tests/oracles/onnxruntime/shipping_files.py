"""Writes tests/data/shipping: small models, and their sample inputs as NumPy and ONNX really save them."""

from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper

FOLDER = Path(__file__).resolve().parents[2] / "data/shipping"
NORM = """(float[1, 4] x, float[4] gain) => (float[1, 4] y) {
    ["flip"] a = Neg(x) ["norm/square"] square = Mul(a, a) ["norm/mean"] mean = ReduceMean<axes = [1]>(square)
    ["norm/root"] root = Sqrt(mean) ["divide"] b = Div(a, root) ["scale"] y = Mul(b, gain) }"""
DOUBLES = "(double[4] x, double[4] w) => (double[4] y, double[4] z) { y = Erf(x) z = Tan(w) }"


def model_of(text: str) -> onnx.ModelProto:
    return onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 17]> g ' + text)


def main() -> None:
    for name in ("small", "test_data_set_0"):
        (FOLDER / name).mkdir(parents=True, exist_ok=True)
    onnx.save(model_of(NORM), FOLDER / "norm.onnx")
    onnx.save(model_of(DOUBLES), FOLDER / "doubles.onnx")
    small = {"x": np.array([[1, -2, 3, 4]], np.float32), "gain": np.array([1, 0.5, 2, 1], np.float32)}
    np.savez_compressed(FOLDER / "large.npz", x=small["x"] * 300, gain=small["gain"])
    for index, (name, array) in enumerate(small.items()):
        np.save(FOLDER / f"small/{name}.npy", array)
        onnx.save_tensor(numpy_helper.from_array(array, name), FOLDER / f"test_data_set_0/input_{index}.pb")
    weights = model_of("(float[1, 32] x) => (float[1, 32] y) { y = MatMul(x, w) }")
    weights.graph.initializer.append(numpy_helper.from_array(np.eye(32, dtype=np.float32), "w"))
    (FOLDER / "weights.data").unlink(missing_ok=True)
    onnx.save(weights, FOLDER / "weights.onnx", save_as_external_data=True, location="weights.data")


if __name__ == "__main__":
    main()
