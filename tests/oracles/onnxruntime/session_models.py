"""Writes small models, each with the graph that the installed ONNX Runtime saves of it at its default level.

    pip install onnx onnxruntime
    python tests/oracles/onnxruntime/session_models.py tests/data/onnxruntime/sessions

The test suite joins these pairs without a runtime. With onnxruntime-gpu it writes only `on_cuda`, and that
session's list of placements.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime


def gelu(x: str, y: str, dtype: str = "float", root: float = 2**0.5, half: float = 0.5) -> str:
    return f"""
        root = {scalar(root, dtype)} one = {scalar(1, dtype)} half = {scalar(half, dtype)}
        scaled = Div({x}, root) erf = Erf(scaled) lifted = Add(erf, one)
        gated = Mul({x}, lifted) {y} = Mul(gated, half)"""


def norm(x: str, y: str) -> str:
    return f"""
        two = {scalar(2)} epsilon = {scalar(1e-5)}
        mean = ReduceMean<axes = [-1]>({x}) centred = Sub({x}, mean) squared = Pow(centred, two)
        variance = ReduceMean<axes = [-1]>(squared) steadied = Add(variance, epsilon) deviation = Sqrt(steadied)
        normal = Div(centred, deviation) stretched = Mul(normal, w_scale) {y} = Add(stretched, w_bias)"""


def scalar(number: float, dtype: str = "float") -> str:
    spelled = int(np.float16(number).view(np.uint16)) if dtype == "float16" else number
    return f"Constant<value = {dtype} {{{spelled}}}>()"


def rounded(x: str, y: str, step: str = "step") -> str:
    return f" {y}_q = QuantizeLinear({x}, {step}, zero) {y} = DequantizeLinear({y}_q, {step}, zero) "


def quantised(dtype: str, body: str, outputs: str = "float[1, 4, 4, 4] y") -> str:
    stored = f"float step = {{0.05}}, float other_step = {{0.1}}, {dtype} zero = {{0}}, int8 signed_zero = {{0}}"
    return f"(float[1, 4, 4, 4] x, int8[4, 4, 1, 1] w) => ({outputs}) <{stored}> {{ {rounded('x', 'a')} {body} }}"


def quantised_conv(x: str, y: str) -> str:
    return f"{y}_w = DequantizeLinear(w, other_step, signed_zero) {y}_conv = Conv({x}, {y}_w) {rounded(y + '_conv', y)}"


NORM_WEIGHTS = "float[8] w_scale, float[8] w_bias"
FORK = f"{quantised_conv('a', 'b')} {quantised_conv('b', 'c')} sum = Add(b, c) {rounded('sum', 'y')}"

# An input whose name starts with w is a weight. Each node is named after its result.
MODELS = {
    "residual": (17, """(float[1, 16, 4, 4] x, float[16, 16, 1, 1] w1, float[16, 16, 1, 1] w2, float[16] w)
        => (float[1, 16, 4, 4] y) {
        conv1 = Conv(x, w1) norm1 = BatchNormalization(conv1, w, w, w, w) relu1 = Relu(norm1)
        conv2 = Conv(relu1, w2) sum = Add(conv2, relu1) y = Relu(sum) }"""),
    "half_gelu": (17, f"""(float16[2, 8] x, float16[8, 8] w) => (float16[2, 8] y) {{
        product = MatMul(x, w) {gelu("product", "y", "float16")} }}"""),
    "feed_forward": (17, f"""(float[batch, length, 8] x, {NORM_WEIGHTS}) => (float[batch, length, 8] y) {{
        {gelu("x", "hidden")} {norm("hidden", "y")} }}"""),
    "idle": (17, """(float[2, 8] x, float[8] w) => (float[2, 8] y) {
        same = Identity(x) left = Neg(same) right = Neg(same) known = Sqrt(w)
        both = Max(left, right) y = Sub(both, known) }"""),
    "exposed_norm": (17, f"""(float[2, 8] x, {NORM_WEIGHTS}) => (float[2, 8] y, float[2, 1] variance) {{
        {norm("x", "y")} }}"""),
    "shared_gelu": (17, f"(float[2, 8] x) => (float[2, 8] y, float[2, 8] z) {{ {gelu('x', 'y')} z = Neg(erf) }}"),
    "odd_gelu": (17, f"(float[2, 8] x) => (float[2, 8] y) {{ {gelu('x', 'y', half=0.4)} }}"),
    "rounded_gelu": (17, f"(float[2, 8] x) => (float[2, 8] y) {{ {gelu('x', 'y', root=1.4140625)} }}"),
    "transposed_norm": (13, f"""(float[1, 8, 4] x, {NORM_WEIGHTS}) => (float[1, 8, 4] y) {{
        last = Transpose<perm = [0, 2, 1]>(x) {norm("last", "normed")} y = Transpose<perm = [0, 2, 1]>(normed) }}"""),
    "moved_transpose": (13, """(float[2, 3, 4] x) => (float[4, 1, 2] y) {
        turned = Transpose<perm = [2, 1, 0]>(x) y = ReduceMax<axes = [1]>(turned) }"""),
    "skip_norm": (17, f"""(float[batch, length, 8] x, float[batch, steps, 8] skip, {NORM_WEIGHTS})
        => (float[batch, length, 8] y) {{ sum = Add(x, skip) y = LayerNormalization(sum, w_scale, w_bias) }}"""),
    "signed_fork": (17, quantised("int8", FORK)),
    "unsigned_fork": (17, quantised("uint8", FORK)),
    "sixteen_bits": (21, quantised("uint16", quantised_conv("a", "y"))),
    "quantised_tanh": (17, quantised("uint8", "tanh = Tanh(a)" + rounded("tanh", "y"))),
    "float_result": (17, quantised("uint8",
        "kernel = DequantizeLinear(w, other_step, signed_zero) y = Conv(a, kernel)")),
    "kept_relu": (17, quantised("uint8", "kernel = DequantizeLinear(w, other_step, signed_zero)"
        " conv = Conv(a, kernel) relu = Relu(conv)" + rounded("relu", "y")).replace(" zero = {0}", " zero = {128}")),
    "idle_end": (17, """(float[1, 16, 4, 4] x, float[16, 16, 1, 1] w) => (float[1, 16, 4, 4] y) {
        conv = Conv(x, w) relu = Relu(conv) y = Identity(relu) }"""),
    "cast_mask": (17, """(int64[8] mask, float16[8] x) => (float16[8] y) {
        half = Cast<to = 10>(mask) y = Pow(x, half) }"""),
    "other_scale": (17, quantised("uint8",
        "pool = MaxPool<kernel_shape = [1, 1]>(a)" + rounded("pool", "y", "other_step"))),
    "function": (17, """(float[4] x) => (float[4] y) { called = local.Twice(x) y = Abs(called) }
        <domain: "local", opset_import: ["": 17]> Twice (a) => (b) { once = Sin(a) b = Cos(once) }"""),
    "known_branch": (17, """(double[4] x) => (double[4] y) { flag = Constant<value = bool {0}>()
        y = If<then_branch = first () => (double[4] erf) { erf = Erf(x) },
               else_branch = second () => (double[4] tanh) { inner = Neg(x) tanh = Tanh(inner) }>(flag) }"""),
    "open_branch": (17, f"""(float[2, 8] x, bool flag) => (float[2, 8] y) {{
        y = If<then_branch = first () => (float[2, 8] result) {{ {gelu("x", "result")} }},
               else_branch = second () => (float[2, 8] result) {{ erf = Erf(x) result = Neg(erf) }}>(flag) }}"""),
    # These three do not load, and so have no saved graph.
    "relu_clip": (17, f"""(double[4] x) => (double[4] y) {{
        low = {scalar(-1, "double")} high = {scalar(6, "double")} relu = Relu(x) y = Clip(relu, low, high) }}"""),
    "no_kernel": (17, "(double[4] x) => (double[4] y) { y = Erf(x) }"),
    "odd_mode": (17, """(float[4] x) => (float[6] y) {
        pads = Constant<value = int64[2] {1, 1}>() y = Pad<mode = "odd">(x, pads) }"""),
}  # fmt: skip
ON_CUDA = (17, "(float[2, 8] x) => (float[2, 8] y) { before = Sin(x) hard = Hardmax(before) y = Cos(hard) }")


def name_nodes(graph: onnx.GraphProto, prefix: str) -> None:
    for node in graph.node:
        node.name = f"{prefix}{node.output[0]}_op"
        for attribute in node.attribute:
            if attribute.HasField("g"):
                name_nodes(attribute.g, f"{prefix}{attribute.g.name}/")


def model_of(opset: int, text: str) -> onnx.ModelProto:
    local = ', "local": 1' if "local" in text else ""
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": {opset}{local}]> model {text}')
    random = np.random.default_rng(0)
    for value in [value for value in model.graph.input if value.name.startswith("w")]:
        tensor = value.type.tensor_type
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        numbers = random.uniform(0.1, 1, [dim.dim_value for dim in tensor.shape.dim]) * (9 if dtype.kind == "i" else 1)
        model.graph.initializer.append(onnx.numpy_helper.from_array(numbers.astype(dtype), value.name))
        model.graph.input.remove(value)
    name_nodes(model.graph, "")
    return model


def write_on_cuda(folder: Path) -> None:
    onnx.save(model_of(*ON_CUDA), folder / "on_cuda.onnx")
    lines = (
        "import onnxruntime as o; s = o.SessionOptions(); s.log_severity_level = 0;"
        "s.optimized_model_filepath = 'on_cuda.saved.onnx';"
        "o.InferenceSession('on_cuda.onnx', s, providers=['CUDAExecutionProvider'])"
    )
    log = subprocess.run([sys.executable, "-c", lines], cwd=folder, capture_output=True, text=True, check=True).stderr
    placements = re.findall(r"\[V:[^\n]*IsAssignedToAnEp\][^\x1b\n]*", log)
    (folder / "on_cuda.log").write_text("\n".join(placements) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        return write_on_cuda(folder)
    for name, (opset, text) in MODELS.items():
        onnx.save(model_of(opset, text), folder / f"{name}.onnx")
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath, options.log_severity_level = str(folder / f"{name}.saved.onnx"), 4
        try:
            onnxruntime.InferenceSession(folder / f"{name}.onnx", options)
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            (folder / f"{name}.saved.onnx").unlink(missing_ok=True)
            print(f"{name} does not load: {error}")
    return None


if __name__ == "__main__":
    main()
