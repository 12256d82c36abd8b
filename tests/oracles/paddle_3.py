"""Sets the policy paddle-3 beside the installed Paddle 3 wheel, on the CPU, with oneDNN and without.

usage: python paddle_3.py KERNELSCOPE_CLI FOLDER

Saves the networks of paddle.vision, a transformer and a text recogniser into FOLDER, and some small models that try
one rule each. For each it compares every kernel key that lowering prints, the inserted ops, whether the run fails, and
how many reductions and poolings oneDNN really runs.
"""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle import nn
from paddle.nn import functional
from paddle.static import InputSpec
from paddle.vision import models

KEY = re.compile(
    r'kernel_key:<backend:(\w+)\|layout:([\w()]+)\|dtype:(\w+)>,kernel_name:"(\w+)".*?op_name:"\w+\.(\w+)"'
)
IMAGE, ROWS = [InputSpec([-1, 3, 224, 224])], [2, 4, 6, 6]


class Function(nn.Layer):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: Any, y: Any) -> Any:
        return self.function(x, y)


class Recogniser(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv2D(3, 8, 3, 2, 1), nn.BatchNorm2D(8), nn.Hardswish(), nn.MaxPool2D(2))
        self.sequence, self.head = nn.LSTM(8, 8, direction="bidirect"), nn.Linear(16, 10)

    def forward(self, image: Any) -> Any:
        columns = self.features(image).mean(2).transpose([0, 2, 1])
        return functional.softmax(self.head(self.sequence(columns)[0])).argmax(-1)


def small(function: Callable[..., Any], first: str = "float32", second: str = "", shape: list[int] = ROWS) -> Any:
    return Function(function), [InputSpec(shape, first), InputSpec(shape, second or first)]


def networks() -> dict[str, Callable[[], Any]]:
    names = ["resnet50", "mobilenet_v3_small", "shufflenet_v2_x0_5", "squeezenet1_1", "googlenet", "densenet121"]
    return {name: lambda name=name: (getattr(models, name)(), IMAGE) for name in names} | {
        "transformer": lambda: (nn.Transformer(64, 4, 2, 2, 128), [InputSpec([-1, 12, 64])] * 2),
        "recogniser": lambda: (Recogniser(), IMAGE),
        "reductions": lambda: small(lambda x, y: [x.sum(1), x.max([2, 3]), y.min(-1), y.mean(), x.mean([1, 3])]),
        "rank_six": lambda: small(lambda x, y: x.sum(-1) + y.mean(-1), shape=[1, 2, 2, 2, 2, 2]),
        "rank_six_bfloat16": lambda: small(lambda x, y: (x * y).mean(-1), "bfloat16", shape=[1, 2, 2, 2, 2, 2]),
        "pooling": lambda: small(lambda x, y: [functional.adaptive_avg_pool2d(x, size) for size in (3, 4)] + [y]),
        "gelu_bfloat16": lambda: small(lambda x, y: functional.gelu(x) + y, "bfloat16"),
        "matmul_mixed": lambda: small(lambda x, y: paddle.matmul(x, y).exp(), "float64", "float32"),
        "conv_mixed": lambda: small(functional.conv2d, "float64", "float32"),
        "bmm_mixed": lambda: small(paddle.bmm, "float64", "float32", [2, 3, 3]),
        "float_ids": lambda: small(lambda x, y: paddle._C_ops.embedding(x, y, -1, False), shape=[2, 2]),
        "loss_of_integers": lambda: small(functional.binary_cross_entropy, "float32", "int64"),
        "norm_mixed": lambda: small(
            lambda x, y: functional.layer_norm(x.reshape([1, 6]), [6], y), "float64", "float32", [6]
        ),
        "norm_two_axes": lambda: small(lambda x, y: functional.layer_norm(x + y, [6, 6])),
        "resize_by_size": lambda: small(lambda x, y: functional.interpolate(x + y, size=[9, 9], mode="bilinear")),
        "resize_bicubic": lambda: small(lambda x, y: functional.interpolate(x + y, scale_factor=2, mode="bicubic")),
        "padding": lambda: small(lambda x, y: functional.pad(x, [1] * 4, "reflect") + functional.pad(y, [1] * 4)),
        "casts": lambda: small(lambda x, y: (x.abs().astype("int64") > y.astype("int64")).astype("float32").sum()),
    }


def run_and_print(prefix: str) -> None:
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, names, results = paddle.static.load_inference_model(prefix, executor)
    feeds = {}
    for op in program.global_block().ops:
        if op.name() == "pd_op.data" and op.attrs()["name"] in names:
            dtype = op.result(0).dtype.name.lower().replace("bfloat16", "uint16")
            feeds[op.attrs()["name"]] = np.ones([abs(size) for size in op.result(0).shape], dtype)
    paddle.set_flags({"FLAGS_print_ir": True})
    executor.run(program, feeds, results)


def real_answer(prefix: Path, onednn: bool) -> dict[str, Any]:
    flags = {"FLAGS_use_onednn": str(int(onednn)), "ONEDNN_VERBOSE": "1"}
    done = subprocess.run([sys.executable, __file__, prefix], env=os.environ | flags, capture_output=True, text=True)
    lowered = done.stdout.rpartition("IR before lowering")[2].partition("IR after lowering")[2].partition("\n}")[0]
    keys = [key for key in KEY.findall(lowered) if key[4] not in ("data", "fetch")]
    plain = [
        (kernel, backend, re.sub("Undefined.*", "ALL_LAYOUT", layout), dtype)
        for backend, layout, dtype, kernel, _ in keys
    ]
    return {
        "fails": done.returncode != 0,
        "keys": [key for key in plain if key[0] not in ("onednn_to_paddle_layout", "cast")],
        "casts and layout ops": sum(key[0] in ("onednn_to_paddle_layout", "cast") for key in plain),
        "on oneDNN": len(re.findall(r"primitive,exec,cpu,(reduction|pooling),", done.stdout)),
    }


def our_answer(cli: str, prefix: Path, onednn: bool) -> dict[str, Any]:
    command = [cli, "select", f"{prefix}.json", "--set", f"use_onednn={str(onednn).lower()}", "--format", "json"]
    done = subprocess.run(command, capture_output=True, text=True)
    report = json.loads(done.stdout)
    nodes = [node for node in report["nodes"] if node.get("key")]
    ran = [
        node["candidates"][node["selected"]]["backend"]
        for node in nodes
        if node["mixed"] and node["selected"] is not None and node["op"] not in ("cast", "pad3d")
    ]
    return {
        "fails": done.returncode != 0,
        "keys": [(node["kernel_name"], *node["key"].values()) for node in nodes if node["op"] != "cast"],
        "casts and layout ops": len(report["conversions"]) + sum(node["op"] == "cast" for node in nodes),
        "on oneDNN": ran.count("ONEDNN"),
    }


def main() -> int:
    cli, folder = sys.argv[1], Path(sys.argv[2])
    wrong = 0
    for name, make in networks().items():
        if not (prefix := folder / name / "inference").with_suffix(".json").exists():
            layer, inputs = make()
            layer.eval()
            paddle.jit.save(paddle.jit.to_static(layer, inputs, full_graph=True), str(prefix))
        for onednn in (False, True):
            real, ours = real_answer(prefix, onednn), our_answer(cli, prefix, onednn)
            differing = [key for key in (["fails"] if real["fails"] else real) if real[key] != ours[key]]
            outcome = "fails" if real["fails"] else f"{len(real['keys'])} keys"
            print(
                f"{name}, oneDNN {'on' if onednn else 'off'}: {outcome}, {'differs' if differing else 'as predicted'}"
            )
            for key in differing:
                both = (Counter(real[key]), Counter(ours[key])) if key == "keys" else None
                print("   ", key, *((both[0] - both[1], both[1] - both[0]) if both else (real[key], ours[key])))
            wrong += bool(differing)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(run_and_print(sys.argv[1]) if len(sys.argv) == 2 else main())
