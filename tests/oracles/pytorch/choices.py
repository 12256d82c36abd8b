"""Sets our backends of attention and convolution beside PyTorch's own choosers, on seeded calls.

usage: python choices.py KERNELSCOPE_CLI [--cases 10000] [--seed 1] [--record FILE]

CUDA is the installed wheel on stand-in libraries, one process for each capability. Each smallest change that we advise
is also made, by running our lines, and must win the backend that we name.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode

sys.path.insert(0, str(Path(__file__).parents[3] / "resources/registries/generate"))
import pytorch_stand_ins  # noqa: E402

DEVICES = ["cpu", "6.1", "7.0", "7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "12.0"]
ATTENTION = {
    "FLASH": SDPBackend.FLASH_ATTENTION,
    "EFFICIENT": SDPBackend.EFFICIENT_ATTENTION,
    "CUDNN": SDPBackend.CUDNN_ATTENTION,
    "MATH": SDPBackend.MATH,
}
CONVOLUTION = {"Mkldnn": "ONEDNN", "Cudnn": "CUDNN", "CudaDepthwise": "DEPTHWISE", "Nnpack": "NNPACK", "Slow": "NATIVE"}
FLOATS = [torch.float16] * 4 + [torch.bfloat16] * 3 + [torch.float32] * 2 + [torch.float64]
Case = dict[str, Any]


class Cases:
    def __init__(self, draw: random.Random, device: str, training: bool) -> None:
        self.draw, self.device, self.training = draw, device, training

    def rarely(self, usual: Any, *others: Any) -> Any:
        return self.draw.choice(others) if self.draw.random() < 0.12 else usual

    def tensor(self, shape: list[int], dtype: torch.dtype) -> torch.Tensor:
        stride, offset = (self.rarely(1, 1, 1, 2), self.rarely(0, 0, 1, 4, 8))
        whole = torch.empty([*shape[:-1], shape[-1] * stride + 8], dtype=dtype, device=self.device)
        return whole[..., offset::stride][..., : shape[-1]] if stride == 1 else whole[..., ::stride][..., : shape[-1]]

    def attention(self) -> Case:
        pick, dtype = self.draw.choice, self.draw.choice(FLOATS)
        batch, heads, length = pick([1, 2, 3]), pick([1, 2, 4, 8]), self.rarely(pick([5, 16, 64]), 1, 1, 0)
        size = pick([8, 16, 32, 64, 64, 80, 128, 128, 160, 192, 200, 224, 232, 256, 264, 512, 1, 4, 20, 36, 7])
        key_heads = pick([heads, heads, heads, 1, max(heads // 2, 1)])
        key = [self.rarely(batch, 1), key_heads, pick([length, length, 32, 1]), size]
        value = [key[0], self.rarely(key_heads, 1, heads), key[2], self.rarely(size, 64, 128, 20)]
        shapes = [[batch, heads, length, size], key, value]
        rank = self.rarely(4, 2, 3, 3, 5)
        shapes = [([2, *shape])[-rank:] for shape in shapes]
        tensors = [self.tensor(shape, dtype).requires_grad_(self.training) for shape in shapes]
        options = {"dropout_p": pick([0.0] * 4 + [0.1, 0.25]), "enable_gqa": rank > 2 and self.draw.random() < 0.5}
        if self.draw.random() < 0.35:
            mask = [pick([batch, 1]), pick([heads, 1]), pick([length, length, 1]), key[2]][
                -min(pick([4, 4, 2, 3]), rank) :
            ]
            tensors.append(self.tensor(mask, pick([torch.bool, dtype])))
            tensors[3].requires_grad_(tensors[3].is_floating_point() and self.rarely(False, True))
        options["is_causal"] = len(tensors) == 3 and self.draw.random() < 0.4
        strides = {
            "last_strides": [each.stride(-1) for each in tensors],
            "storage_offsets": [each.storage_offset() for each in tensors],
        }
        return {
            "op": "scaled_dot_product_attention", "tensors": tensors, "options": options, "attrs": options | strides,
                "real": attention_backend(tensors, options)}  # fmt: skip

    def convolution(self) -> Case:
        pick, axes = self.draw.choice, self.rarely(2, 1, 1, 3)
        channels, side, size = (
            pick([3, 16, 32, 128, 256, 512]),
            pick([6, 7, 14, 28, 56][: 5 if axes < 3 else 2]),
            pick([1, 3, 3, 5]),
        )
        groups, transposed, dtype = pick([1, 1, channels]), self.rarely(False, True), pick(FLOATS)
        image = torch.empty([pick([1, 1, 2, 16, 17]), channels, *[side] * axes], dtype=dtype, device=self.device)
        if channels_last := axes == 2 and self.rarely(False, True):
            image = image.contiguous(memory_format=torch.channels_last)
        weight = image.new_empty([channels, channels // groups, *[size] * axes])
        stride, dilation = [pick([1, 1, 2, 3])] * axes, [self.rarely(1, 2)] * axes
        arguments = (image, weight, None, stride, [4] * axes, dilation, transposed, [0] * axes, groups)
        real = torch._C._select_conv_backend(*arguments).name.replace(
            "???", "Mkldnn"
        )  # its transposed form has no name
        attributes = {
            "stride": stride,
            "dilation": dilation,
            "groups": groups,
            "transposed": transposed,
            "channels_last": channels_last,
        }
        return {"op": "convolution", "tensors": [image, weight], "attrs": attributes,
                "real": next(name for start, name in CONVOLUTION.items() if real.startswith(start))}  # fmt: skip


class FusedKernelWatch(TorchDispatchMode):
    backend = "MATH"

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op.name().startswith("aten::_scaled_dot_product_") and "math" not in op.name():
            self.backend = op.name().split("_")[4].upper()
            raise RuntimeError("seen")
        return op(*args, **(kwargs or {}))


def backend_of_real_call(tensors: list[Any], options: dict[str, Any]) -> str | None:
    with FusedKernelWatch() as watch:
        try:
            torch.nn.functional.scaled_dot_product_attention(*tensors, **options)
        except RuntimeError as error:
            if str(error).startswith(("No available kernel", "No viable backend")):
                return None
    return watch.backend


def attention_backend(tensors: list[Any], options: dict[str, Any]) -> str | None:
    # Asked by itself, the chooser loses the gradients of 3-D inputs, which a real call keeps.
    if tensors[0].dim() == 3 and tensors[0].numel():
        return backend_of_real_call(tensors, options)
    try:
        chosen = torch._fused_sdp_choice(*tensors, **options)
    except RuntimeError:
        return None
    return next((name for name, backend in ATTENTION.items() if backend.value == chosen), None)


def backend_after(change: dict[str, Any], case: Case) -> str | None:
    names = dict(zip(["q", "k", "v", "mask"], [*case["tensors"], None], strict=False))
    names |= {"torch": torch, "F": torch.nn.functional, "options": dict(case["options"])}
    exec(change["code"], names)
    return attention_backend([names[name] for name in ("q", "k", "v", "mask")], names["options"])


def graph_of(cases: list[Case], target: dict[str, Any]) -> dict[str, Any]:
    """Each node lies in a scope that is named after PyTorch's choice."""
    sources, nodes = [], []
    for number, case in enumerate(cases):
        names = [f"{letter}{number}" for letter in "qkvm"[: len(case["tensors"])]]
        for name, tensor in zip(names, case["tensors"], strict=True):
            kind = "weight" if name[0] == "m" and tensor.requires_grad else "input"
            sources.append({"name": name, "kind": kind, "dtype": str(tensor.dtype)[6:], "shape": list(tensor.shape)})
        nodes.append({"name": f"{case['real']}/{number}", "op": case["op"], "inputs": names, "attrs": case["attrs"]})
    return {"kernelscope_graph": 1, "target": target, "sources": sources, "nodes": nodes}


def compare(arguments: argparse.Namespace) -> Counter[str]:
    draw, counts = random.Random(f"{arguments.seed} {arguments.device}"), Counter[str]()
    device = "cpu" if arguments.device == "cpu" else "cuda"
    for training, off in (
        (False, []),
        (True, []),
        (False, ["MATH"]),
        (True, ["FLASH", "EFFICIENT", "MATH"][: 3 if device == "cuda" else 1]),
    ):
        target = {
            "policy": "pytorch",
            "release": ".".join(torch.__version__.split(".")[:2]),
            "device": device,
            "training": training,
            "disabled_backends": off,
        }
        target |= {"capability": arguments.device} if device == "cuda" else {}
        maker, count = Cases(draw, device, training), arguments.cases // len(DEVICES) * (1 if off else 4) // 10
        with torch.set_grad_enabled(training):
            maker.attention()  # the first choice settles the order of the backends
            with sdpa_kernel([backend for name, backend in ATTENTION.items() if name not in off]):
                cases = [maker.attention() for _ in range(count)] + [
                    maker.convolution() for _ in range(0 if off else count // 2)
                ]
                graph = json.dumps(graph_of(cases, target), separators=(",", ":"))
                command = [arguments.cli, "select", "-", "--format", "json"]
                report = json.loads(subprocess.run(command, input=graph, capture_output=True, text=True).stdout)
                for case, node in zip(cases, report["nodes"], strict=True):
                    ours = None if node["selected"] is None else node["candidates"][node["selected"]]["backend"]
                    checks = [(case["op"], ours, case["real"])]
                    if change := node.get("smallest_change"):
                        checks.append(("smallest change", change["wins"], backend_after(change, case)))
                    for kind, said, real in checks:
                        counts.update([kind, f"{kind}, agreeing"] if said == real else [kind])
                        if said != real:
                            shapes = [(list(each.shape), each.dtype, each.requires_grad) for each in case["tensors"]]
                            print(
                                kind,
                                target,
                                shapes,
                                case["attrs"],
                                change,
                                f"ours {said}, real {real}",
                                file=sys.stderr,
                            )
        if arguments.record:
            with arguments.record.open("a") as file:
                print(graph, file=file)
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cli")
    parser.add_argument("--cases", type=int, default=10000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--record", type=Path, help="append the calls and PyTorch's choices, as one graph a line")
    parser.add_argument("--device", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.device:
        warnings.simplefilter("ignore")
        torch.set_num_threads(2)
        print(json.dumps(compare(arguments)))
        return 0
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for device in DEVICES:
            environment = os.environ if device == "cpu" else pytorch_stand_ins.environment(Path(folder), device)
            counts.update(
                json.loads(subprocess.check_output([sys.executable, *sys.argv, "--device", device], env=environment))
            )
    kinds = [kind for kind in counts if not kind.endswith("agreeing")]
    for kind in kinds:
        print(f"{kind}: {counts[f'{kind}, agreeing']} of {counts[kind]} agree with PyTorch {torch.__version__}")
    return 0 if all(counts[f"{kind}, agreeing"] >= 0.998 * counts[kind] for kind in kinds) else 1


if __name__ == "__main__":
    sys.exit(main())
