"""Writes the registry of the installed PyTorch wheel, which must be one for CUDA 13. It needs no GPU.

usage: python pytorch_registry.py OUT.json          (needs the packages expecttest and pyyaml)

Each overload is called on the CPU, and for CUDA on stand-in libraries. The kernels of MPS and XPU are those that the
wheel's native_functions.yaml lists.
"""

import importlib.resources
import multiprocessing
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pytorch_stand_ins
import torch
import yaml
from pytorch_probes import Probe
from pytorch_samples import Call, has_kernel, sample_calls
from registry_file import Entry, write_registry

DEVICES = ["CPU", "CUDA", "MPS", "XPU"]
COMPOSITES = {
    "CompositeExplicitAutogradNonFunctional": "explicit",
    "CompositeExplicitAutograd": "explicit",
    "CompositeImplicitAutograd": "implicit",
}


class Dispatch:
    def __init__(self) -> None:
        listing = importlib.resources.files("torchgen") / "packaged/ATen/native/native_functions.yaml"
        functions = yaml.load(listing.read_text(), yaml.CSafeLoader)
        self.functions = {function["func"].partition("(")[0]: function for function in functions}
        # Older wheels list only a few of XPU's kernels, which lay in another project.
        self.devices = [device for device in DEVICES if self.entry_for(torch.ops.aten.add.Tensor, device) == "own"]

    def overloads(self) -> Iterator[Any]:
        """Those that an export can hold."""
        for name in sorted(self.functions):
            base, _, overload = name.partition(".")
            op = getattr(getattr(torch.ops.aten, base, None), overload or "default", None)
            if op and "backward" not in base and not any(argument.is_out for argument in op._schema.arguments):
                yield op

    def entry_for(self, op: Any, device: str) -> str:
        function = self.functions.get(op.name().removeprefix("aten::"), {})
        delegate = self.functions.get(function.get("structured_delegate"), {})
        listed = ", ".join([*function.get("dispatch", {}), *delegate.get("dispatch", {})]).split(", ")
        if device in listed or has_kernel(op, device):
            return "own"
        # The composite of a structured op only calls its out overload.
        keys = [] if delegate else [key for key in COMPOSITES if has_kernel(op, key)]
        return COMPOSITES[keys[0]] if keys else "none"

    def description(self, op: Any, calls: list[Call]) -> Entry:
        entry: Entry = {"dispatch": [self.entry_for(op, device) for device in self.devices]}
        if calls:
            entry["operands"] = calls[0].operands()
            if calls[0].slots() != calls[0].operands():
                entry["tensors"] = calls[0].slots()
        # What every call comes down to on the CPU, and CUDA has too, another device most likely needs as well.
        leaves = set.intersection(*(call.leaves for call in calls)) if calls else set()
        portable = sorted((leaf for leaf in leaves if self.entry_for(leaf, "CUDA") != "none"), key=str)
        for device in self.devices[2:]:
            if lacking := [leaf.name() for leaf in portable if self.entry_for(leaf, device) == "none"]:
                entry.setdefault("needs", {})[device] = lacking[0]
            if has_kernel(op, f"Autocast{device}"):
                entry.setdefault("autocast_keys", []).append(device)
        return entry


def send_probe(probe: Probe, pipe: Connection) -> None:
    torch.cuda._is_in_bad_fork = lambda: False  # the stand-ins hold no state that a fork could spoil
    with torch.backends.cudnn.flags(enabled=False):  # the real cuDNN finds no device
        pipe.send(probe.entry())


def probed(probe: Probe) -> Entry | None:
    """In a process of its own, since an op whose sizes depend on data crashes on the stand-ins."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=send_probe, args=(probe, sender))
    child.start()
    sender.close()
    try:
        entry: Entry | None = receiver.recv() if receiver.poll(6) else None
    except EOFError:
        entry = None
    child.kill()
    child.join()
    return entry


def entries(dispatch: Dispatch) -> Iterator[Entry]:
    samples = sample_calls()
    for op in dispatch.overloads():
        base, _, overload = op.name().removeprefix("aten::").partition(".")
        name: Entry = {"op": base} | ({"overload": overload} if overload else {})
        calls = samples.get(op, [])
        yield name | dispatch.description(op, calls)
        entry = None
        for device in DEVICES[:2] if calls else []:
            if dispatch.entry_for(op, device) == "none":
                continue
            probe = Probe(op, calls, device.lower())
            if entry := probed(probe) or (entry and probe.like(entry)):
                yield name | {"backend": device} | entry


def main() -> int:
    if "STAND_IN_CAPABILITY" not in os.environ:
        with tempfile.TemporaryDirectory() as folder:
            environment = pytorch_stand_ins.environment(Path(folder), "8.0")
            return subprocess.run([sys.executable, *sys.argv], env=environment, check=False).returncode
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.cuda.init()
    path, dispatch = Path(sys.argv[1]), Dispatch()
    header = {
        "name": path.stem,
        "family": "pytorch",
        "framework": "PyTorch",
        "version": torch.__version__.partition("+")[0],
        "origin": f"the PyPI package torch {torch.__version__}, by resources/registries/generate/pytorch_registry.py",
        "licence": "BSD-3-Clause",
        "devices": dispatch.devices,
    }
    write_registry(path, header, list(entries(dispatch)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
