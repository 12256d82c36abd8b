"""Writes the small programs and the real messages of tests/data/paddle-3 with the installed Paddle 3.

usage: python make_paddle_3_files.py FOLDER
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import paddle
from paddle import nn
from paddle.static import InputSpec

STATIC = """paddle.enable_static(); paddle.set_flags({"FLAGS_use_onednn": True})
x = paddle.ones([1, 2, 4, 4], DTYPE); paddle.static.Executor().run(fetch_list=[CALL])"""
FAILING = {
    "dtype check": STATIC.replace("DTYPE", "'float16'").replace("CALL", "paddle.cosh(x)"),
    "double list": STATIC.replace("DTYPE", "'float32'").replace("CALL", "F.interpolate(x, scale_factor=2)"),
    "norm": STATIC.replace("DTYPE", "'float32'").replace("CALL", "F.layer_norm(x, [4, 4])"),
    "other dtype": "paddle.bmm(paddle.ones([1, 2, 2], 'float64'), paddle.ones([1, 2, 2]))",
    "integer and float": "paddle.ones([2]) * paddle.ones([2], 'int64')",
    "promotion": "paddle.ones([2]) * paddle.ones([2], 'float64')",
}


class Detector(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Conv2D(2, 4, 1)

    def forward(self, image: Any) -> Any:
        left, right = paddle.split(self.stem(image), 2, axis=1)
        joined = paddle.concat([left.mean(1, keepdim=True), right], 1)
        return nn.functional.interpolate(joined, scale_factor=2).sum([2, 3])


class Looping(nn.Layer):
    def forward(self, x: Any, count: Any) -> Any:
        x = paddle.tanh(x) if x.max() > 0 else paddle.clip(x, max=0.5, min=float("-inf"))
        while count > 0:
            x, count = paddle.sqrt(x), count - 1
        return x


def main() -> None:
    folder = Path(sys.argv[1])
    paddle.seed(1)
    for name, layer, inputs in (
        ("detector", Detector(), [InputSpec([-1, 2, 4, 4], name="image")]),
        ("recurrent", nn.LSTM(2, 2), [InputSpec([1, 3, 2], name="x")]),
        ("looping", Looping(), [InputSpec([2, 3], name="x"), InputSpec([1], "int64", "count")]),
    ):
        paddle.jit.save(paddle.jit.to_static(layer, inputs, full_graph=True), str(folder / name))
    for notes in folder.glob("*.info"):
        notes.unlink()
    messages = {}
    for name, code in FAILING.items():
        script = f"import paddle; F = paddle.nn.functional\n{code}"
        text = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
        messages[name] = re.findall(r"\w*Error: .*(?:\n +\[.*)*|got different data type.*", text)[-1]
    (folder / "messages.json").write_text(json.dumps(messages, indent=0) + "\n")


if __name__ == "__main__":
    main()
