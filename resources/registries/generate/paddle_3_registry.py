"""Writes the registry of the installed PaddlePaddle 3 wheel: its op table and its kernels.

usage: python paddle_3_registry.py OUT.json          (needs a C++17 compiler)

PyPI has no GPU wheel of Paddle 3, so the GPU kernels are borrowed from paddle-2.6.json beside OUT.json.
"""

import ctypes
import json
import subprocess
import sys
import sysconfig
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import paddle
from registry_file import Entry, write_registry

DTYPES = ["bool", "int8", "int16", "int32", "int64", "uint8", "float16", "bfloat16", "float32", "float64"]
DTYPES += ["complex64", "complex128", "float8e4m3fn", "float8e5m2"]
Keys = dict[str, dict[str, set[str]]]  # dtypes, by kernel and backend


def run_a_program() -> None:
    """Lowering registers the oneDNN dialect."""
    paddle.enable_static()
    with paddle.static.program_guard(program := paddle.static.Program()):
        result = paddle.ones([1])
    paddle.static.Executor(paddle.CPUPlace()).run(program, fetch_list=[result])


def op_table() -> dict[str, Entry]:
    package = Path(paddle.__file__).parent
    with tempfile.TemporaryDirectory() as folder:
        library, table = Path(folder, "table.so"), Path(folder, "table.jsonl")
        includes = [package / "include", package / "include/third_party", sysconfig.get_path("include")]
        command = ["c++", "-std=c++17", "-w", "-shared", "-fPIC", *(f"-I{path}" for path in includes), "-o", library]
        source = Path(__file__).with_name("paddle_3_op_table.cpp.in")
        command += ["-x", "c++", source, "-x", "none", package / "base/libpaddle.so"]
        subprocess.run(list(map(str, command)), check=True)
        ctypes.CDLL(str(library)).write_op_table(bytes(table))
        return {(row := json.loads(line))["op"]: row for line in table.read_text().splitlines()}


def own_keys() -> Keys:
    """Strided kernels serve eager mode alone."""
    keys: Keys = defaultdict(lambda: defaultdict(set))
    for kernel, texts in paddle.base.core._get_registered_phi_kernels("all").items():
        for text in texts:
            backend, layout, dtype = text[1:-1].split(", ")
            if backend in ("CPU", "ONEDNN") and layout != "STRIDED":
                keys[kernel][backend].add(dtype.replace("_", ""))
    return keys


def borrow_gpu_keys(older: Path, keys: Keys) -> set[str]:
    """Gives the kernels that the older release knows."""
    entries = json.loads(older.read_text())["ops"]
    kernel_of = {entry["op"]: entry["kernel"] for entry in entries if "kernel" in entry}
    known = set()
    for entry in entries:
        known.add(kernel := kernel_of.get(entry["op"], entry["op"]))
        if entry.get("backend") in ("GPU", "GPUDNN"):
            keys[kernel][entry["backend"]] |= {each["inputs"][0].partition(":")[0] for each in entry["kernels"]}
    keys["shape64"]["GPU"] = keys["shape"]["GPU"]  # the same kernel with a wider result
    return known | {"shape64"}


def entries(table: dict[str, Entry], keys: Keys, known_on_gpu: set[str]) -> Iterator[Entry]:
    for name, row in sorted(table.items()):
        dialect, _, op = name.partition(".")
        twin = table.get(f"onednn_op.{op}")
        is_sparse = op.endswith(("_sp", "_sp_", "_sr"))
        if is_sparse or not (dialect == "pd_op" or (dialect == "onednn_op" and f"pd_op.{op}" not in table)):
            continue
        kernel = row["kernel"]
        description = {key: row[key] for key in ("inputs", "tensor_attributes", "key_dtype", "key_backend")} | {
            "kernel": kernel if kernel != op else "",
            "casts": [each for each in row["casts"] if each in row["parameters"]],
            "unread": [each for each in row["inputs"] if kernel and each not in row["parameters"]],
            "twin": bool(twin),
            "mixed": twin and twin["mixed"],
            "double_lists": twin and twin["double_lists"],
            "gpu_unknown": kernel not in known_on_gpu,
        }
        yield {"op": op} | {key: value for key, value in description.items() if value}
        for backend in ("CPU", "ONEDNN", "GPU", "GPUDNN"):
            if dtypes := [dtype for dtype in DTYPES if dtype in keys[kernel][backend]]:
                yield {"op": op, "backend": backend, "kernels": [{"inputs": [dtype]} for dtype in dtypes]}


def main() -> None:
    path = Path(sys.argv[1])
    run_a_program()
    keys = own_keys()
    known_on_gpu = borrow_gpu_keys(path.with_name("paddle-2.6.json"), keys)
    header = {
        "name": path.stem,
        "family": "paddle-3",
        "framework": "PaddlePaddle",
        "version": paddle.__version__,
        "origin": f"the PyPI package paddlepaddle {paddle.__version__}, and paddlepaddle-gpu 2.6.2 for the GPU, "
        "by resources/registries/generate/paddle_3_registry.py",
        "licence": "Apache-2.0",
        "borrowed": ["GPU", "GPUDNN"],
    }
    write_registry(path, header, list(entries(op_table(), keys, known_on_gpu)))


if __name__ == "__main__":
    main()
