"""Writes the kernel registry of the installed PaddlePaddle 2.6 wheel.

usage: python paddle_kernels.py OUT.json

The paddlepaddle-gpu wheel lists the GPU kernels too, and needs no GPU for that. Paddle has no call that tells which
input decides an op's key, so each op is offered to the executor with one input's dtype changed at a time, and the key
is read from the log. The kernels are unregistered first, so that nothing runs.
"""

import contextlib
import multiprocessing
import os
import re
import sys
import tempfile
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

os.environ["GLOG_vmodule"] = "interpreter_util=4"  # noqa: SIM112 - glog's own spelling, read as Paddle loads

import numpy as np  # noqa: E402
import paddle  # noqa: E402
from paddle.base import core  # noqa: E402
from registry_file import Entry, write_registry  # noqa: E402

DTYPES = {
    "bool": "bool",
    "int8_t": "int8",
    "int16_t": "int16",
    "int": "int32",
    "int64_t": "int64",
    "uint8_t": "uint8",
    "float16": "float16",
    "bfloat16": "bfloat16",
    "float": "float32",
    "double": "float64",
    "complex<float>": "complex64",
    "complex<double>": "complex128",
}
BACKENDS = ["CPU", "ONEDNN", "GPU", "GPUDNN"]
FLOAT32_CODE, FLOAT64_CODE = 5, 6
# For an attribute without a default, by its AttrType.
PLACEHOLDERS = {0: 1, 1: 1.0, 2: "", 3: [1], 4: [1.0], 5: [""], 6: False, 9: 1, 11: [1]}
KEY = r"\{data_type\[(.*?)\]; data_layout\[(.*?)\]; place\[Place\((\w*).*?\]; library_type\[(\w+)\]\}"


@dataclass(frozen=True)
class Key:
    backend: str
    layout: str
    dtype: str


def key_in(text: str, prefix: str = "") -> Key | None:
    found = re.search(prefix + KEY, text)
    if not found:
        return None
    dtype, layout, place, library = found.groups()
    backend = {"MKLDNN": "ONEDNN", "CUDNN": "GPUDNN"}.get(library, place.upper())
    return Key(backend, "ALL_LAYOUT" if "AnyLayout" in layout else layout, DTYPES.get(dtype.split("::")[-1], ""))


def registered_keys() -> dict[str, set[Key]]:
    listed = core._get_all_register_op_kernels("all")
    keys = {op: {key for text in texts if (key := key_in(text))} for op, texts in listed.items()}
    # That list misses an op whose kernel serves another op too, such as cast.
    by_kernel = core._get_registered_phi_kernels("all")
    for op in set(core.get_all_op_names()) - set(keys):
        for text in by_kernel.get(core._get_phi_kernel_name(op), []):
            backend, layout, dtype = text.replace("Undefined(AnyLayout)", "ALL_LAYOUT").strip("()").split(", ")
            keys.setdefault(op, set()).add(Key(backend, layout, dtype))
    return keys


def kernel_entries(op: str, keys: set[Key]) -> list[Entry]:
    """Strided kernels serve eager mode alone. Paddle lists kernels in hash order, so they are sorted."""
    keys = {key for key in keys if key.dtype in DTYPES.values() and key.layout != "STRIDED"}
    entries = []
    for backend in BACKENDS:
        own = [key for key in keys if key.backend == backend]
        own.sort(key=lambda key: (list(DTYPES.values()).index(key.dtype), key.layout))
        ports = [key.dtype if key.layout == "ALL_LAYOUT" else f"{key.dtype}:{key.layout}" for key in own]
        if ports:
            entries.append({"op": op, "backend": backend, "kernels": [{"inputs": [port]} for port in ports]})
    return entries


@dataclass
class Form:
    """An op with one variable in each slot."""

    op: str
    inputs: list[str]
    outputs: list[str]
    attributes: dict[str, Any] = field(default_factory=dict)

    def add_to(self, block: Any) -> Any:
        op = block.append_op()
        op.set_type(self.op)
        for slot in self.inputs:
            op.set_input(slot, [f"in.{slot}"])
        for slot in self.outputs:
            op.set_output(slot, [f"out.{slot}"])
        for name, value in self.attributes.items():
            with contextlib.suppress(Exception):  # a block or a variable
                op._set_attr(name, value)
        return op

    def key_for(self, dtypes: dict[str, str]) -> Key | None:
        """The op's own key when its inputs are float32 but for `dtypes`; None if the op refuses them."""
        program, scope = core.ProgramDesc(), core.Scope()
        block = program.block(0)
        for slot in self.inputs:
            block.var(f"in.{slot}".encode()).set_persistable(True)
            values = np.ones((2, 2, 2, 2), dtypes.get(slot, "float32"))
            scope.var(f"in.{slot}").get_tensor().set(values, core.CPUPlace())
        for slot in self.outputs:
            block.var(f"out.{slot}".encode())
        self.add_to(block)
        place = core.Place()
        place.set_place(core.CPUPlace())
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            os.dup2(log.fileno(), 2)
            with contextlib.suppress(Exception):
                plan = core.Plan([core.Job("default")], {"default": program})
                core.StandaloneExecutor(place, plan, scope).run([], False)
            log.seek(0)
            return key_in(log.read(), "expected_kernel_key : ")

    def deciding_slot(self) -> str | None:
        for dtype in ("float64", "float16", "int8"):
            for slot in self.inputs:
                if (key := self.key_for({slot: dtype})) and key.dtype == dtype:
                    return slot
        return None

    def gradients(self) -> list["Form"]:
        program = core.ProgramDesc()
        for name in [f"in.{slot}" for slot in self.inputs] + [f"out.{slot}" for slot in self.outputs]:
            program.block(0).var(name.encode())
        try:
            ops, _ = core.get_grad_op_desc(self.add_to(program.block(0)), set(), [])
        except Exception:  # the op has no gradient
            return []
        own = [op for op in ops if op.type() == f"{self.op}_grad"]
        return [Form(op.type(), op.input_names(), op.output_names(), self.attributes) for op in own]

    def rule(self) -> Entry:
        """What decides the key, as far as the probes show it."""
        rule: Entry = {}
        inputs, outputs = ({slot: [slot] for slot in slots} for slots in (self.inputs, self.outputs))
        with contextlib.suppress(Exception):
            if slots := core.infer_no_need_buffer_slots(self.op, inputs, outputs, {}):
                rule["shape_only"] = sorted(slots)
        if not self.key_for({}):
            return rule
        if "dtype" in self.attributes:
            key = Form(self.op, self.inputs, self.outputs, self.attributes | {"dtype": FLOAT64_CODE}).key_for({})
            if key and key.dtype == "float64":
                rule["key_attribute"] = "dtype"
        rest = Form(self.op, list(self.inputs), self.outputs, self.attributes)
        while slot := rest.deciding_slot():
            rule.setdefault("key_slots", []).append(slot)
            rest.inputs.remove(slot)
        if {"X", "Y"} <= set(self.inputs):
            keys = [self.key_for({slot: "complex64"}) for slot in ("X", "Y")]
            if all(key and key.dtype == "complex64" for key in keys):
                rule["promotes"] = True
        return rule


def send_rules(form: Form, pipe: Connection) -> None:
    for each in [form, *form.gradients()]:
        pipe.send((each.op, each.rule()))


def probed_rules(form: Form) -> dict[str, Entry]:
    """In a process of its own, since an op may crash on inputs that make no sense to it."""
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(target=send_rules, args=(form, sender))
    child.start()
    sender.close()
    rules = {}
    with contextlib.suppress(EOFError):
        while receiver.poll(30):
            op, rule = receiver.recv()
            rules[op] = rule
    child.kill()
    child.join()
    return rules


def forms() -> list[Form]:
    result = []
    for proto in paddle.base.framework.get_all_op_protos():
        attributes = dict(core.get_op_attrs_default_value(proto.type.encode()))
        for attribute in proto.attrs:
            if attribute.name.endswith("dtype"):
                attributes.setdefault(attribute.name, FLOAT32_CODE)
            elif attribute.type in PLACEHOLDERS:
                attributes.setdefault(attribute.name, PLACEHOLDERS[attribute.type])
        # Paddle fills these in itself, and Python cannot give an empty list its type.
        attributes = {name: value for name, value in attributes.items() if value != []}
        slots = [[slot.name for slot in side] for side in (proto.inputs, proto.outputs)]
        result.append(Form(proto.type, slots[0], slots[1], attributes))
    return result


def main() -> None:
    path = Path(sys.argv[1]).resolve()
    kernels = registered_keys()
    old_style = core._get_all_register_op_kernels("fluid")
    kernel_names = {op: core._get_phi_kernel_name(op) for op in kernels}
    core.clear_kernel_factory()
    paddle.disable_signal_handler()
    rules: dict[str, Entry] = {}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for form in forms():
            if form.op in kernels:
                rules |= probed_rules(form)

    entries = []
    for op in sorted(kernels):
        description = rules.get(op, {})
        if op in old_style:
            description["fluid"] = True
        if kernel_names[op] not in (op, "deprecated"):
            description["kernel"] = kernel_names[op]
        if own := kernel_entries(op, kernels[op]):
            entries += ([{"op": op} | description] if description else []) + own
    package = "paddlepaddle-gpu" if core.is_compiled_with_cuda() else "paddlepaddle"
    header = {
        "name": path.stem,
        "family": "paddle",
        "framework": "PaddlePaddle",
        "version": paddle.__version__,
        "origin": f"the PyPI package {package} {paddle.__version__}, "
        "by resources/registries/generate/paddle_kernels.py",
        "licence": "Apache-2.0",
        "backends": [backend for backend in BACKENDS if any(entry.get("backend") == backend for entry in entries)],
    }
    write_registry(path, header, entries)
    sys.stdout.flush()
    os._exit(0)  # Paddle's own clean-up crashes once its kernels are gone


if __name__ == "__main__":
    main()
