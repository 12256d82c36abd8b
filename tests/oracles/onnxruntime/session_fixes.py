"""Runs the lines that `suggest --runtime` prints, in the installed ONNX Runtime.

    pip install onnx onnxruntime
    python tests/oracles/onnxruntime/session_fixes.py MODEL.onnx...

After each fix, a real session must hold as many nodes as `suggest` said. It also prints how many convolutions are
left in floats, the time of a run on one thread, and how far the outputs moved.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from default_session import RUNTIME, feeds_of, nodes_of, report_of  # It turns telemetry off first.

# isort: split
import numpy as np
import onnx
import onnxruntime

RUNS = 7


def outcome(path: Path, lines: list[str], folder: Path) -> dict[str, Any] | None:
    options = onnxruntime.SessionOptions()
    options.optimized_model_filepath = str(folder / "saved.onnx")
    options.log_severity_level, options.intra_op_num_threads = 4, 1
    model = onnx.load(path)
    scope = {"model": model, "options": options, "onnxruntime": onnxruntime}
    exec("from onnx import TensorProto, helper, numpy_helper\n" + "\n".join(lines), scope)
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    except Exception:  # ONNX Runtime's errors share no narrower base.
        return None
    ops = [node.op_type for node in nodes_of(onnx.load(folder / "saved.onnx").graph)]
    result: dict[str, Any] = {"nodes": len(ops), "convs": sum(op in ("Conv", "FusedConv") for op in ops)}
    if not any("dimension_override" in line for line in lines):
        times, feeds = [], feeds_of(model)
        for _ in range(RUNS):
            start = time.perf_counter()
            result["output"] = session.run(None, feeds)[0].astype(np.float64)
            times.append(time.perf_counter() - start)
        result["time"] = f", {min(times) * 1e3:.1f} ms"
    return result


def text_of(result: dict[str, Any] | None) -> str:
    return (
        f"{result['nodes']} nodes, {result['convs']} float Conv{result.get('time', '')}" if result else "does not load"
    )


def check(path: Path, folder: Path) -> bool:
    before, applied, right = outcome(path, [], folder), [], True
    for fix in report_of("suggest", path, "--runtime", RUNTIME)["suggestions"]:
        after = outcome(path, applied + fix["code"], folder)
        holds = after is not None and after["nodes"] == fix["after"]["executed"]
        moved = ""
        if before and after and "output" in after:
            distance = np.abs(after["output"] - before["output"]).max() / np.abs(before["output"]).max()
            moved = f"; outputs moved by {distance:.1e}"
        print(f"{path.stem}: {fix['title']}: {text_of(before)} -> {text_of(after)}{moved}{'' if holds else '  WRONG'}")
        right &= holds
        applied += [] if fix["optional"] else fix["code"]
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    with tempfile.TemporaryDirectory() as folder:
        return int(not all([check(model, Path(folder)) for model in parser.parse_args().models]))


if __name__ == "__main__":
    sys.exit(main())
