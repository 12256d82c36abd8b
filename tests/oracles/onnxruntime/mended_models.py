"""Has `suggest --apply` mend models, and tries each result and its printed lines with the installed packages.

    pip install onnx onnxruntime
    python tests/oracles/onnxruntime/mended_models.py [MODEL.onnx...]

Without arguments it takes its own models, each of which has a trap. A mended model must pass ONNX's checker, load, and
give the numbers that ONNX's reference evaluator gives for the original. The printed lines must make the same model.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime
from onnx.reference import ReferenceEvaluator

CLI = Path(__file__).resolve().parents[3] / "build/bin/kernelscope-cli"
DOUBLES = "(double[4] x) => (double[4] y)"
LOCAL = '<domain: "local", opset_import: ["": 17, "local": 1]>'
TRAPS = {
    "cancellation": """(float[4] x) => (float[4] y) <double big = {1e12}> {
        wide = Cast<to = 11>(x) up = Add(wide, big) down = Sub(up, big) erf = Erf(down) y = Cast<to = 1>(erf) }""",
    "large_integers": """(int64[4] x) => (int64[4] y) <int64 big = {1099511627776}> {
        up = Add(x, big) y = Relu(up) }""",
    "scatter_indices": """(double[4] x, double[1] u) => (double[4] y) <int32[1, 1] at = {2}> {
        put = ScatterND(x, at, u) y = Erf(put) }""",
    "island": f"{DOUBLES} {{ a = Erf(x) b = Erf(a) c = Tan(b) y = Erf(c) }}",
    "inner_output": "(double[4] x) => (double[4] a, double[4] y) { a = Erf(x) y = Tan(a) }",
    "same_output_twice": "(double[4] x) => (double[4] y, double[4] z) { y = Erf(x) z = Identity(y) }",
    "filled": """(float[4] x) => (float[4] y) { s = Shape(x) c = ConstantOfShape<value = double[1] {0.5}>(s)
        erf = Erf(c) narrow = Cast<to = 1>(erf) y = Add(x, narrow) }""",
    "eye": "(int16[2, 2] x) => (int16[2, 2] y) { y = EyeLike(x) }",
    "wrong_declaration": "(float[4] x) => (float[4] y) <float16[4] a> { a = Neg(x) y = Abs(a) }",
    "stale_cast": "(float16[4] x) => (float16[4] y) <float16[4] a> { a = Cast<to = 1>(x) y = Add(a, x) }",
    "scan": """(double[4] x, double[3, 4] rows) => (double[4] y, double[3, 4] z) {
        y, z = Scan<num_scan_inputs = 1, body = b (double[4] state, double[4] row) => (double[4] next, double[4] out) {
            sum = Add(state, row) next = Erf(sum) out = Tan(next) }>(x, rows) }""",
    "nested_branches": """(double[4] x, bool c) => (double[4] y) { a = Erf(x)
        y = If<then_branch = t () => (double[4] p) {
            p = If<then_branch = u () => (double[4] r) { r = Erf(a) },
                   else_branch = v () => (double[4] r) { r = Tan(x) }>(c) },
            else_branch = e () => (double[4] p) { p = Erf(a) }>(c) }""",
    "shared_function": f"""(double[4] x, float[4] f) => (double[4] y, float[4] z) {{ y = local.F(x) z = local.F(f) }}
        {LOCAL} F (a) => (b) {{ b = Erf(a) }}""",
    "nested_functions": f"""{DOUBLES} {{ a = local.Outer<slope = 0.3>(x) y = local.Outer<slope = 0.6>(a) }}
        {LOCAL} Inner (a) => (b) {{ b = Erf(a) }}
        {LOCAL} Outer <slope> (a) => (b) {{ k = Constant<value_float: float = @slope>() c = CastLike(k, a)
            m = Mul(a, c) b = local.Inner(m) }}""",
    "quoted_names": f'{DOUBLES} {{ "a \\" b" = Erf(x) y = Neg("a \\" b") }}',
    "top_k": "(int16[4] x) => (int16[2] y, int64[2] at) <int64[1] k = {2}> { y, at = TopK(x, k) }",
    "pool": "(double[1, 1, 4] x) => (double[1, 1, 2] y) { y = AveragePool<kernel_shape = [2], strides = [2]>(x) }",
}  # fmt: skip


def feeds_of(model: onnx.ModelProto) -> dict[str, Any]:
    weights = {tensor.name for tensor in model.graph.initializer}
    feeds: dict[str, Any] = {}
    for value in (value for value in model.graph.input if value.name not in weights):
        is_sequence = value.type.HasField("sequence_type")
        tensor = (value.type.sequence_type.elem_type if is_sequence else value.type).tensor_type
        shape = [dimension.dim_value or 2 for dimension in tensor.shape.dim]
        numbers = (np.arange(int(np.prod(shape))) + len(feeds)) % 3 + 0.25
        array = numbers.reshape(shape).astype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
        feeds[value.name] = [array] if is_sequence else array
    return feeds


def meaning_of(model: onnx.ModelProto) -> list[Any]:
    """Nothing for a model that is ill-typed, or that draws random numbers."""
    if any(node.op_type.startswith("Random") for node in model.graph.node):
        return []
    try:
        return list(ReferenceEvaluator(model).run(None, feeds_of(model)))
    except Exception:  # The evaluator's errors share no narrower base.
        return []


def plain_text(model: onnx.ModelProto) -> list[str]:
    """Without what means nothing: the way that elements are encoded, and the order of attributes."""

    def tidy(graph: Any) -> None:
        for node in graph.node:
            node.attribute.sort(key=lambda attribute: attribute.name)
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    tidy(attribute.g)

    tidy(model.graph)
    return onnx.printer.to_text(model).splitlines()


def outcome_of(original: Path, mended: Path) -> str:
    command: list[Any] = [CLI, "suggest", original, "--apply", "-o", mended, "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        return "not mended: " + done.stderr.strip()
    try:
        onnx.checker.check_model(mended, full_check=not onnx.load(original).graph.sparse_initializer)
        session = onnxruntime.InferenceSession(mended, providers=["CPUExecutionProvider"])
        outputs = session.run(None, feeds_of(onnx.load(mended)))
        for wanted, given in zip(meaning_of(onnx.load(original)), outputs, strict=False):
            np.testing.assert_allclose(np.asarray(given, float), np.asarray(wanted, float), rtol=1e-2, atol=1e-3)
        names = {"model": onnx.load(original)}
        for fix in json.loads(done.stdout)["suggestions"]:
            exec("" if fix["optional"] else "\n".join(fix["code"]), names)
        np.testing.assert_equal(plain_text(names["model"]), plain_text(onnx.load(mended)))
    except Exception as error:  # Three libraries' errors share no narrower base.
        return f"wrong: {type(error).__name__} {' '.join(str(error).split())[:300]}"
    return "mended"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="*", type=Path)
    models = parser.parse_args().models
    onnxruntime.set_default_logger_severity(4)
    tally: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in ({} if models else TRAPS).items():
            models.append(Path(scratch, f"{name}.onnx"))
            header = '<ir_version: 10, opset_import: ["": 17, "local": 1]> g '
            onnx.save(onnx.parser.parse_model(header + text), models[-1])
        for model in models:
            outcome = outcome_of(model, Path(scratch, "mended model.onnx"))
            tally[outcome.split(":")[0]] += 1
            if outcome != "mended":
                print(f"{model.stem}: {outcome}")
    print(f"{tally['mended']} of {tally.total()} mended, {tally['wrong']} wrong")
    return 1 if tally["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main())
