"""Saves the small models of tests/data/paddle with the installed Paddle 2.6, and what its executor logs for the first.

usage: python make_paddle_models.py FOLDER
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

os.environ["FLAGS_use_mkldnn"] = "1"  # noqa: SIM112 - Paddle's own spelling

import record_paddle  # noqa: E402, I001 - switches the log on before Paddle loads
import numpy as np  # noqa: E402
import paddle  # noqa: E402
from paddle import nn  # noqa: E402


class Classifier(nn.Layer):
    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(nn.Conv2D(3, 4, 3), nn.BatchNorm2D(4), nn.ReLU(), nn.MaxPool2D(2))
        self.head = nn.Linear(4, 2)

    def forward(self, image: Any) -> Any:
        features = self.features(image)
        centred = features - features.mean(axis=1, keepdim=True)
        return nn.functional.softmax(self.head(paddle.erf(centred).mean(axis=[2, 3])))


class Branching(nn.Layer):
    def forward(self, x: Any, axis: Any) -> Any:
        total = paddle.sum(x, axis=axis)
        return paddle.static.nn.cond(total.max() > 0, lambda: paddle.tanh(x), lambda: paddle.exp(x))


def logged_run(prefix: str) -> dict[str, Any]:
    paddle.enable_static()
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, feeds, fetches = paddle.static.load_inference_model(prefix, executor)
    strategy = paddle.static.BuildStrategy()
    strategy.enable_inplace = False
    with tempfile.TemporaryFile("w+") as log:
        os.dup2(log.fileno(), 2)
        image = np.ones((1, 3, 8, 8), "float32")
        executor.run(paddle.static.CompiledProgram(program, strategy), feed={feeds[0]: image}, fetch_list=fetches)
        log.seek(0)
        text = log.read()
    keys = [node["key"] for node in record_paddle.observed_in(text, "")["nodes"]]
    return {"version": paddle.__version__, "keys": keys, "transfer_layout": text.count("Insert transfer_layout")}


def main() -> None:
    folder, spec = Path(sys.argv[1]), paddle.static.InputSpec
    models = {
        "classifier": (Classifier(), [spec([None, 3, 8, 8], "float32", "image")]),
        "branching": (Branching(), [spec([2, 3], "float32", "x"), spec([1], "int64", "axis")]),
    }
    with tempfile.TemporaryDirectory() as temporary:
        for name, (model, inputs) in models.items():
            model.eval()
            paddle.jit.save(model, f"{temporary}/{name}", inputs)
            program = paddle.base.core.ProgramDesc(Path(f"{temporary}/{name}.pdmodel").read_bytes())
            # The call stacks hold the paths of the machine that saved the model.
            for block in map(program.block, range(program.num_blocks())):
                for op in map(block.op, range(block.op_size())):
                    op.remove_attr("op_callstack")
            (folder / f"{name}.pdmodel").write_bytes(program.serialize_to_string())
        (folder / "classifier.onednn.json").write_text(json.dumps(logged_run(f"{temporary}/classifier")) + "\n")


if __name__ == "__main__":
    main()
