"""Compares `select --runtime` and `select --optimised` with a real session of the installed ONNX Runtime.

    pip install onnx onnxruntime
    python tests/oracles/onnxruntime/default_session.py MODEL.onnx... [--level basic] [--unnamed] [--pin]

For each model it makes a session in Python, which saves its graph and a profile. Then it checks that `executed` holds
the same nodes, that each has its lineage, and that the profile's time is joined. With --values it also checks the
lineage by its meaning: a paired value must hold the same numbers in both graphs.
"""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnx
import onnxruntime

CLI = Path(__file__).resolve().parents[3] / "build/bin/kernelscope-cli"
RUNTIME = Path(onnxruntime.__file__).parent
LEVELS = {"disabled": "DISABLE_ALL", "basic": "ENABLE_BASIC", "extended": "ENABLE_EXTENDED", "all": "ENABLE_ALL"}
LENGTH = 12
# Quantised values drift apart by whole steps, layer after layer. A value that is paired wrongly is off by about 1.
WRONG_PAIR = 0.5


def nodes_of(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        if node.op_type != "Constant":  # a saved subgraph may keep them, but they never run
            yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from nodes_of(attribute.g)


def sizes_of(model: onnx.ModelProto) -> dict[str, int]:
    names = [dim.dim_param for value in model.graph.input for dim in value.type.tensor_type.shape.dim if dim.dim_param]
    return {name: 1 if "batch" in name else LENGTH for name in names}


def feeds_of(model: onnx.ModelProto) -> dict[str, np.ndarray]:
    random, sizes = np.random.default_rng(0), sizes_of(model)
    weights = {tensor.name for tensor in model.graph.initializer}
    feeds = {}
    for value in model.graph.input:
        if value.name in weights:
            continue
        tensor = value.type.tensor_type
        shape = [dim.dim_value or sizes.get(dim.dim_param, 1) for dim in tensor.shape.dim]
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        numbers = (
            random.uniform(0.5, 1, shape)
            if dtype.kind == "f"
            else np.full(shape, LENGTH if "length" in value.name else 1)
        )
        feeds[value.name] = numbers.astype(dtype)
    return feeds


def real_session(
    path: Path, model: onnx.ModelProto, level: str, pins: dict[str, int], folder: Path
) -> list[str] | None:
    """The flags that give the saved graph and the profile; None if the model does not load."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, "ORT_" + LEVELS[level])
    options.optimized_model_filepath = str(folder / "saved.onnx")
    options.enable_profiling, options.profile_file_prefix, options.log_severity_level = True, str(folder / "profile"), 4
    for name, size in pins.items():
        options.add_free_dimension_override_by_name(name, size)
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception:  # ONNX Runtime's errors share no narrower base.
        return None
    try:
        session.run(None, feeds_of(model))
    except Exception:
        return []
    profile = session.end_profiling()
    return ["--profile", profile] if "_kernel_time" in Path(profile).read_text() else []


def report_of(command: str, path: Path, *flags: object) -> dict[str, Any]:
    done = subprocess.run([CLI, command, path, "--format", "json", *map(str, flags)], capture_output=True, text=True)
    if done.returncode > 1:
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def wrong_pairs(path: Path, model: onnx.ModelProto, flags: list[str], folder: Path) -> tuple[list[str], int]:
    inputs = []
    for index, (name, value) in enumerate(feeds_of(model).items()):
        np.save(folder / f"{index}.npy", value)
        inputs += ["--input", f"{name}={folder}/{index}.npy"]
    nodes = [node for node in report_of("run", path, *flags, *inputs)["nodes"] if node["total"]["elements"]]
    return [node["name"] for node in nodes if node["total"]["relative"] > WRONG_PAIR], len(nodes)


def check(source: Path, args: argparse.Namespace, folder: Path) -> bool:
    model, path = onnx.load(source), source
    if args.unnamed:
        for node in nodes_of(model.graph):
            node.name = ""
        onnx.save(model, path := folder / source.name)
    pins = sizes_of(model) if args.pin else {}
    flags = [word for name, size in pins.items() for word in ("--dim", f"{name}={size}")]
    asking = [*flags, "--runtime", str(RUNTIME), "--level", args.level]
    profile = real_session(path, model, args.level, pins, folder)
    asked = report_of("select", path, *asking, *(profile or []))
    if "session" not in asked:
        print(f"{source.stem:20} no session: {asked['warnings']}")
        return False
    if profile is None or not asked["session"]["loads"]:
        print(f"{source.stem:20} loads: {profile is not None} really, {asked['session']['loads']} by the probe")
        return profile is None and not asked["session"]["loads"]

    real = list(nodes_of(onnx.load(folder / "saved.onnx", load_external_data=False).graph))
    joined = report_of("select", path, *flags, "--optimised", folder / "saved.onnx")
    executed = asked["executed"]
    same = collections.Counter(node.op_type for node in real) == collections.Counter(node["op"] for node in executed)
    alike = sorted(node["stands_for"] for node in executed) == sorted(node["stands_for"] for node in joined["executed"])
    orphans = [node["name"] for node in executed if not node["stands_for"] and not node.get("inserted")]
    times = asked.get("profile")
    share = 1 - times["unjoined_microseconds"] / max(times["microseconds"], 1) if times else None
    wrong, paired = wrong_pairs(path, model, asking, folder) if args.values and profile else ([], 0)
    print(
        f"{source.stem:20} {len(asked['nodes']):5} written {len(executed):5} run  ops {'equal' if same else 'DIFFER'}"
        f"  saved graph {'alike' if alike else 'DIFFERS'}  {len(orphans)} without lineage"
        + (f"  {share:.2%} of the time joined" if share is not None else "")
        + (f"  {len(wrong)} of {paired} pairs differ" if paired else ""),
        *orphans[:3],
        *wrong[:3],
    )
    return same and alike and len(orphans) <= len(executed) / 1000 and (share is None or share >= 0.99) and not wrong


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--level", choices=LEVELS, default="all")
    parser.add_argument("--unnamed", action="store_true", help="take the nodes' names away first")
    parser.add_argument("--pin", action="store_true", help="pin the symbolic dimensions")
    parser.add_argument("--values", action="store_true", help="compare the numbers of paired values")
    args = parser.parse_args()
    failed = 0
    for model in args.models:
        with tempfile.TemporaryDirectory() as folder:
            failed += not check(model, args, Path(folder))
    print(f"ONNX Runtime {onnxruntime.__version__}: {len(args.models) - failed} of {len(args.models)} pass")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
