"""Writes the small exports, the trace and the real messages of tests/data/pytorch with the installed PyTorch.

usage: python make_files.py FOLDER
"""

import io
import json
import os
import re
import subprocess
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

sys.path.insert(0, str(Path(__file__).parents[3] / "resources/registries/generate"))
import pytorch_stand_ins  # noqa: E402

attention = functional.scaled_dot_product_attention


class Shifted(nn.Module):
    """A float32 buffer in a float16 model."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8)).half()
        self.register_buffer("shift", torch.ones(8))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layers[1](functional.gelu(self.layers[0](x) + self.shift))


class Regions(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(8, 8)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        with torch.autocast("cpu", torch.bfloat16):
            low = self.project(x)
            with torch.autocast("cpu", enabled=False):
                wide = x @ x.mT
        return torch.cond(wide.sum() > 0, lambda y: y.sin(), lambda y: y.cos(), (low,)).chunk(2, -1)[1]


class Attending(nn.Module):
    def forward(self, q: torch.Tensor, k: torch.Tensor, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        strided = q.mT.contiguous().mT
        return attention(q, k, k, mask, enable_gqa=True), attention(strided, q, q), attention(q, q, q, is_causal=True)


def without_folders(text: str) -> str:
    return re.sub(r"(/[\w.-]+)*/(site-packages|oracles/pytorch)/", "", text)


def save_graph(program: Any, path: Path) -> None:
    """Only the graph is kept."""
    torch.export.save(program, whole := io.BytesIO())
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            if name.endswith(("/model.json", "/archive_format")):
                target.writestr(name, without_folders(source.read(name).decode()))


def save_exports(folder: Path) -> None:
    rows = torch.ones(4, 8)
    save_graph(torch.export.export(Shifted(), (rows.half(),)), folder / "shifted.pt2")
    save_graph(torch.export.export(Regions(), (rows,)), folder / "regions.pt2")
    with torch.autocast("cpu", torch.bfloat16):
        save_graph(
            torch.export.export(nn.Sequential(nn.Linear(8, 8), nn.Linear(8, 8)), (rows,)), folder / "under_autocast.pt2"
        )
    with torch.device("meta"):
        inputs = (torch.ones(2, 8, 64, 32).half(), torch.ones(2, 2, 64, 32).half(), torch.ones(64, 64).bool())
    batch = torch.export.Dim("batch")
    save_graph(
        torch.export.export(Attending(), inputs, dynamic_shapes=({0: batch}, {0: batch}, None)),
        folder / "attention.pt2",
    )


def save_trace(path: Path) -> None:
    heads, convolution = torch.ones(1, 2, 8, 16), nn.Conv2d(3, 4, 3)
    with torch.no_grad(), torch.profiler.profile(record_shapes=True) as profile:
        with torch.profiler.record_function("step"):
            for batch in (1, 2, 2):
                convolution(torch.empty(batch, 3, 8, 8))
        attention(heads, heads, heads, dropout_p=0.5)
        with torch.autocast("cpu"):
            heads @ heads.mT
    profile.export_chrome_trace(str(path))
    trace = json.loads(path.read_text())
    events = [event for event in trace["traceEvents"] if event.get("cat") in ("cpu_op", "user_annotation")]
    path.write_text(
        json.dumps({"schemaVersion": trace["schemaVersion"], "deviceProperties": [], "traceEvents": events})
    )


def under(context: Any, call: Callable[[], Any]) -> Callable[[], Any]:
    def run() -> Any:
        with context():
            return call()

    return run


def failing_calls() -> dict[str, Callable[[], Any]]:
    x, cuda = torch.ones(4, 4), torch.ones(4, 4, device="cuda")
    image, heads, labels = x[None, None], cuda.repeat(1, 2, 4, 4), torch.zeros(4)
    float8 = x.to(torch.float8_e4m3fn)

    def only_flash() -> Any:
        return sdpa_kernel(SDPBackend.FLASH_ATTENTION)

    def float16_autocast() -> Any:
        return torch.autocast("cuda")

    return {
        "half pooling": lambda: functional.avg_pool3d(image[None].half(), 1),
        "long matrices": lambda: cuda.long() @ cuda.long(),
        "float8 product": lambda: float8.cuda() * float8.cuda(),
        "float8 promotion": lambda: float8 + x,
        "float bits": lambda: x & x,
        "long scores": lambda: functional.cross_entropy(x.long(), labels.long()),
        "float labels": lambda: functional.cross_entropy(x, labels),
        "int labels on cuda": lambda: functional.cross_entropy(cuda, labels.int().cuda()),
        "float ids": lambda: functional.embedding(x, x),
        "float index": lambda: x[labels],
        "long target": lambda: functional.binary_cross_entropy(x, x.long()),
        "in place": lambda: x.long().mul_(0.5),
        "linear": lambda: functional.linear(x, x.half(), labels.half()),
        "bias": lambda: functional.linear(x.half(), x.half(), labels),
        "double input": lambda: functional.linear(x.double(), x),
        "int8 weight": lambda: functional.linear(cuda.half(), cuda.char()),
        "bmm": lambda: torch.bmm(x[None], x[None].bfloat16()),
        "convolution": lambda: functional.conv2d(image.byte(), image, labels[:1]),
        "convolution on two devices": lambda: functional.conv2d(image.cuda(), image),
        "norm": lambda: functional.layer_norm(x, [4], labels.half(), labels.half()),
        "other half": under(lambda: torch.autocast("cpu"), lambda: torch.cat([x.half(), x.half()])),
        "banned loss": under(float16_autocast, lambda: functional.binary_cross_entropy(cuda, cuda)),
        "two devices": lambda: x + cuda,
        "histogram": lambda: torch.histogram(cuda),
        "sparse": lambda: x.to_sparse().cumsum(0),
        "quantised input": lambda: torch.quantize_per_tensor(x, 1, 0, torch.quint8).cumsum(0),
        "attention dtypes": lambda: attention(heads, heads, heads.half()),
        "attention mask": lambda: attention(heads, heads, heads, heads[0, 0].long()),
        "attention bias": lambda: attention(*[heads.half()] * 3, heads[0, 0]),
        "flash in float32": under(only_flash, lambda: attention(heads, heads, heads)),
        "flash with a mask": under(only_flash, lambda: attention(*[heads.half()] * 3, heads[0, 0].bool())),
        "no backend": under(lambda: sdpa_kernel([]), lambda: attention(image, image, image)),
    }


def save_messages(path: Path) -> None:
    messages = {}
    for name, call in failing_calls().items():
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            try:
                call()
            except (RuntimeError, IndexError) as error:
                lines = [
                    f"model.py:7: UserWarning: {each.message}" for each in caught if "Triggered" in str(each.message)
                ]
                text = "\n".join([*lines, f"{type(error).__name__}: {error}".partition("\n\n")[0]])
                messages[name] = re.sub(r"at /\S*/(aten|torch)/", r"at \1/", text)
    path.write_text(json.dumps(messages, indent=0) + "\n")


def main() -> int:
    if "STAND_IN_CAPABILITY" not in os.environ:
        with tempfile.TemporaryDirectory() as libraries:
            save_exports(Path(sys.argv[1]))
            save_trace(Path(sys.argv[1], "trace.json"))
            return subprocess.call(
                [sys.executable, *sys.argv], env=pytorch_stand_ins.environment(Path(libraries), "8.0")
            )
    save_messages(Path(sys.argv[1], "messages.json"))
    return 0


if __name__ == "__main__":
    sys.exit(main())
