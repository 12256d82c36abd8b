"""Learns which dtypes one ATen overload takes and gives on one device, by calling it."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from pytorch_samples import Call, has_kernel, tensors_in
from registry_file import Entry
from torch.utils._pytree import tree_map_only

MIXED = [torch.bool, torch.int32, torch.int64, torch.float16, torch.bfloat16, torch.float32, torch.float64]
DTYPES = [torch.bool, torch.uint8, torch.int8, torch.int16, *MIXED[1:], torch.complex64, torch.complex128]
DTYPES += [torch.float8_e4m3fn, torch.float8_e5m2]
LABEL = re.compile(r'"([^"]+)" not implemented for')
ABOUT_DTYPES = re.compile(r"type|not implemented for|float|complex|bool|integ|half|long|double|precision", re.I)
ABOUT_VALUES = re.compile(r"without overflow|argument alpha|argument beta|Boolean (alpha|beta)|CUSOLVER|cuFFT|nvrtc")


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.").replace("_", "")


@dataclass
class Outcome:
    outputs: list[str] | None = None  # None if the call threw
    error: str = ""

    def refuses_dtype(self) -> bool:
        return bool(ABOUT_DTYPES.search(self.error)) and not ABOUT_VALUES.search(self.error)


class Probe:
    def __init__(self, op: Any, calls: list[Call], device: str) -> None:
        self.op, self.calls, self.device = op, calls, device
        self.operands = calls[0].operands()
        self.labels: set[str] = set()
        self.gives: dict[torch.dtype, list[str]] = {}

    def run(self, call: Call, first: torch.dtype, rest: torch.dtype | None = None, **ports: torch.dtype) -> Outcome:
        """The first operand gets `first`, the others `rest`, and a tensor of another role what `ports` says."""
        dtypes = itertools.chain([first], itertools.repeat(rest or first))

        def placed(name: str, value: Any) -> Any:
            if isinstance(value, torch.device):
                return torch.device(self.device)

            def convert(tensor: torch.Tensor) -> torch.Tensor:
                dtype = next(dtypes) if name in self.operands else ports.get(name, tensor.dtype)
                return tensor.to(dtype, copy=True).to(self.device)

            return tree_map_only(torch.Tensor, convert, value)

        try:
            result = self.op(**{name: placed(name, value) for name, value in call.arguments.items()})
        except Exception as error:
            return Outcome(error=str(error).partition("\n")[0])
        outputs = [name_of(tensor.dtype) for tensor in tensors_in(result)]
        return Outcome(outputs[:1] if len(set(outputs)) == 1 else outputs)

    def kernels(self) -> Entry:
        """Only some calls take the `unsure` dtypes. The `unseen` ones failed for another cause, such as a stand-in."""
        kernels, unsure, unseen = [], [], []
        for dtype in DTYPES:
            outcomes = [self.run(call, dtype) for call in self.calls]
            labels = {label for outcome in outcomes for label in LABEL.findall(outcome.error)}
            self.labels |= labels
            ran = [outcome.outputs for outcome in outcomes if outcome.outputs is not None]
            if not ran and any(outcome.refuses_dtype() for outcome in outcomes):
                continue
            if not ran:
                unseen.append(name_of(dtype))
            elif labels:
                unsure.append(name_of(dtype))
            if ran:
                self.gives[dtype] = ran[0]
            differs = ran and ran[0] and ran[0] != [name_of(dtype)]
            kernels.append({"inputs": [name_of(dtype)]} | ({"outputs": ran[0]} if differs else {}))
        return {"kernels": kernels, "unsure": unsure, "unseen": unseen, "labels": sorted(self.labels)}

    def mixing(self) -> Entry:
        """The rule that best tells what operands of two dtypes give, and the pairs that it gets wrong."""
        call = self.calls[0]
        if len(tensors_in([call.arguments[name] for name in self.operands])) < 2 or not self.gives:
            return {}
        seen = {pair: self.run(call, *pair) for pair in itertools.permutations(MIXED, 2)}
        seen = {pair: each for pair, each in seen.items() if each.outputs is not None or each.refuses_dtype()}
        rules: dict[str, Callable[[Any, Any], Any]] = {
            "agree": lambda first, rest: None,
            "promote": lambda first, rest: self.gives.get(torch.promote_types(first, rest)),
            "first": lambda first, rest: self.gives.get(first),
            "last": lambda first, rest: self.gives.get(rest),
        }
        misses = {
            name: {pair: each.outputs for pair, each in seen.items() if rule(*pair) != each.outputs}
            for name, rule in rules.items()
        }
        best = min(misses, key=lambda name: len(misses[name]))
        return {"mixing": best, "except": {" ".join(map(name_of, pair)): out for pair, out in misses[best].items()}}

    def ports(self) -> Entry:
        """The dtypes of the tensors that are no operands: indices, labels and masks."""
        call, ports = self.calls[0], {}
        if self.run(call, call.dtype).outputs is None:
            return {}
        for slot in call.slots():
            if slot in self.operands:
                continue
            outcomes = {dtype: self.run(call, call.dtype, **{slot: dtype}) for dtype in DTYPES}
            labels = {label for outcome in outcomes.values() for label in LABEL.findall(outcome.error)}
            taken = [name_of(dtype) for dtype, outcome in outcomes.items() if not outcome.refuses_dtype()]
            ports[slot] = {"dtypes": taken} | ({"labels": sorted(labels - self.labels)} if labels - self.labels else {})
        return {"ports": ports}

    def class_by_key(self) -> str:
        """What autocast does to an op that it knows, and whose result it leaves as it is."""
        if not has_kernel(self.op, f"Autocast{self.device.upper()}"):
            return ""
        takes_dtype = any(argument.name == "dtype" for argument in self.op._schema.arguments)
        return "float32_result" if takes_dtype and self.device == "cuda" else "widest"

    def autocast_class(self, call: Call) -> str:
        """From what it gives, so that a composite gets the class of the ops inside it."""
        plain_wide, plain_narrow = self.run(call, torch.float32), self.run(call, torch.bfloat16)
        with torch.autocast(self.device, torch.bfloat16):
            wide, narrow = self.run(call, torch.float32), self.run(call, torch.bfloat16)
        if "unsafe to autocast" in wide.error:
            return "banned"
        if wide.outputs != plain_wide.outputs and "bfloat16" in (wide.outputs or []):
            return "lower"
        if narrow.outputs != plain_narrow.outputs and narrow.outputs == plain_wide.outputs:
            return "float32_result" if self.class_by_key() == "float32_result" else "float32"
        return self.class_by_key() if narrow.outputs else ""

    def autocast(self) -> Entry:
        """A composite may call such an op only in some of its `autocast_modes`, or for causes that are not known."""
        classes = [self.autocast_class(call) for call in self.calls]
        if all(classes) or not any(classes):
            return {"autocast": classes[0]}
        modes = {call.arguments.get("mode") for call, kind in zip(self.calls, classes, strict=True) if kind}
        entry: Entry = {"autocast": next(filter(None, classes))}
        return entry | ({"autocast_varies": True} if None in modes else {"autocast_modes": sorted(map(str, modes))})

    def like(self, other: Entry) -> Entry:
        """For a device on whose stand-in the op crashes."""
        entry: Entry = {key: other[key] for key in ("kernels", "mixing", "except", "ports") if key in other}
        entry["unsure"] = [kernel["inputs"][0] for kernel in other["kernels"]]
        return entry | ({"autocast": self.class_by_key()} if self.class_by_key() else {})

    def entry(self) -> Entry:
        with torch.no_grad():
            entry = self.kernels() | self.mixing() | self.ports() | self.autocast()
        return {key: value for key, value in entry.items() if value or key == "kernels"}
