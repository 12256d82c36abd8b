"""Writes the CPU kernel registry of the installed MindSpore 2.x wheel (Linux x86-64).

usage: python mindspore_cpu.py OUT.json

Python has no call that lists the signatures, but the wheel's libraries export the C++ function that kernel selection
itself uses. The structures below follow the headers that ship in the wheel; tests/oracles/mindspore_cpu.py checks the
result against MindSpore's own messages and dumps.
"""

import ctypes
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import mindspore
import numpy as np
from registry_file import Entry, write_registry

LIBRARIES = Path(mindspore.__file__).parent / "lib"
KINDS = {"Tensor": "tensor", "Number": "scalar", "Tuple": "tuple"}
# Short names keep the file small. A signature with any other type (Int, GLUInt) fits no tensor and is left out.
DTYPES = {"Bool": "bool", "BFloat16": "bf16", "Complex64": "complex64", "Complex128": "complex128"}
DTYPES |= {"String": "string", "Float": "float"}
DTYPES |= {f"{name}{bits}": f"{name[0].lower()}{bits}" for name in ("Int", "UInt", "Float") for bits in (8, 16, 32, 64)}


class Vector(ctypes.Structure):
    _fields_ = (("begin", ctypes.c_void_p), ("end", ctypes.c_void_p), ("capacity", ctypes.c_void_p))

    def items(self, kind: type[ctypes.Structure]) -> list[Any]:
        size = ctypes.sizeof(kind)
        if self.begin and (self.end - self.begin) % size:
            raise SystemExit(f"this wheel lays {kind.__name__} out differently")
        return [kind.from_address(at) for at in range(self.begin or 0, self.end or 0, size)]


class DataType(ctypes.Structure):
    _fields_ = (
        ("dtype", ctypes.c_int),
        ("format", ctypes.c_char_p),
        ("object_type", ctypes.c_int),
        ("is_optional", ctypes.c_bool),
    )


class TreeNode(ctypes.Structure):
    """A node of a std::map whose keys are strings."""

    _fields_ = (
        ("colour", ctypes.c_int),
        ("parent", ctypes.c_void_p),
        ("left", ctypes.c_void_p),
        ("right", ctypes.c_void_p),
        ("key", ctypes.c_char_p),
    )


class Map(ctypes.Structure):
    _fields_ = (("header", ctypes.c_void_p * 2), ("root", ctypes.c_void_p), ("rest", ctypes.c_void_p * 3))

    def names(self) -> Iterator[str]:
        pending = [self.root]
        while pending:
            if address := pending.pop():
                node = TreeNode.from_address(address)
                pending += [node.left, node.right]
                yield node.key.decode()


class HashMap(ctypes.Structure):
    """A robin_hood node map whose keys are strings. A byte for each slot says whether it is in use."""

    _fields_ = (
        ("pool_and_seed", ctypes.c_void_p * 3),
        ("slots", ctypes.c_void_p),
        ("used", ctypes.c_void_p),
        ("size", ctypes.c_size_t),
    )

    def names(self) -> list[str]:
        count = (self.used - self.slots) // ctypes.sizeof(ctypes.c_void_p)
        slots = ctypes.cast(self.slots, ctypes.POINTER(ctypes.POINTER(ctypes.c_char_p)))
        names = [slots[at][0].decode() for at, used in enumerate(ctypes.string_at(self.used, count)) if used]
        if len(names) != self.size:
            raise SystemExit("this wheel lays its hash maps out differently")
        return names


class KernelAttr(ctypes.Structure):
    _fields_ = (
        ("inputs", Vector),
        ("outputs", Vector),
        ("all_same", ctypes.c_bool),
        ("skip_check", ctypes.c_bool),
        ("real_tuple", ctypes.c_bool),
        ("group_all_same", ctypes.c_bool),
        ("all_same_inputs", ctypes.c_size_t),
        ("references", Map),
        ("all_references", ctypes.c_bool),
    )


class Wheel:
    """A C++ function that returns an object takes the place for it as a hidden first argument."""

    def __init__(self) -> None:
        # The CPU plug-in loads, and registers its kernels, when the first op runs.
        mindspore.set_device("CPU")
        mindspore.ops.relu(mindspore.Tensor(np.ones(1, np.float32))).asnumpy()
        self.cpu = ctypes.CDLL(str(LIBRARIES / "libmindspore_cpu.so"))
        self.standard = ctypes.CDLL("libstdc++.so.6")

    def string(self, text: str) -> Any:
        """A reference to a std::string of the old ABI, which is one pointer."""
        result = ctypes.byref(ctypes.c_char_p())
        self.standard._ZNSsC1EPKcRKSaIcE(result, text.encode(), ctypes.byref(ctypes.c_char()))
        return result

    def type_name(self, type_id: int) -> str:
        label = self.cpu._ZN9mindspore11TypeIdLabelERKNS_6TypeIdE
        label.restype = ctypes.POINTER(ctypes.c_char_p)
        name = label(ctypes.byref(ctypes.c_int(type_id)))[0].decode()
        return name.removeprefix("kNumberType").removeprefix("kObjectType")

    def ops(self) -> list[str]:
        factory_of = self.cpu._ZN9mindspore6kernel11FactoryBase11GetInstanceERKSs
        factory_of.restype = ctypes.c_void_p
        factory = factory_of(self.string("N9mindspore6kernel18NativeCpuKernelModE"))
        return sorted(Map.from_address(factory + ctypes.sizeof(ctypes.c_void_p)).names())

    def signatures(self, op: str) -> list[KernelAttr]:
        result = Vector()
        self.cpu._ZN9mindspore6kernel18NativeCpuKernelMod19GetCpuSupportedListERKSs(
            ctypes.byref(result), self.string(op)
        )
        return result.items(KernelAttr)

    def expandable_ops(self) -> list[str]:
        """The ops that MindSpore rewrites into others where it finds no kernel."""
        library = ctypes.CDLL(str(LIBRARIES / "libmindspore_backend_common.so"))
        return HashMap.in_dll(library, "_ZZN9mindspore8expander16IRBuilderFactory8InstanceEvE8instance").names()


def described(wheel: Wheel, signature: KernelAttr) -> tuple[Entry, Entry] | None:
    """What the signature may share with its neighbours, and its own ports."""
    inputs, outputs = signature.inputs.items(DataType), signature.outputs.items(DataType)
    if any(wheel.type_name(port.dtype) not in DTYPES for port in inputs + outputs):
        return None
    shared: Entry = {}
    kinds = ["optional " * port.is_optional + KINDS[wheel.type_name(port.object_type)] for port in inputs]
    if any(kind != "tensor" for kind in kinds):
        shared["input_kinds"] = kinds
    if signature.all_same:
        shared["all_same"] = True
    if signature.skip_check:
        shared["skip_check"] = True
    dtypes = [[DTYPES[wheel.type_name(port.dtype)] for port in side] for side in (inputs, outputs)]
    return shared, {"inputs": dtypes[0], "outputs": dtypes[1]}


def entries_of(wheel: Wheel, op: str) -> list[Entry]:
    signatures = wheel.signatures(op)
    usable = [pair for signature in signatures if (pair := described(wheel, signature))]
    if signatures and not usable:  # such as PyExecute, whose ports have no type until it runs
        usable = [({"skip_check": True}, {"inputs": [], "outputs": []})]
    return [
        {"op": op, "backend": "CPU", **shared, "kernels": [ports for _, ports in run]}
        for shared, run in itertools.groupby(usable, key=lambda pair: pair[0])
    ]


def main() -> None:
    path, wheel = Path(sys.argv[1]), Wheel()
    entries = [entry for op in wheel.ops() for entry in entries_of(wheel, op)]
    entries += [{"op": op, "expands": True} for op in wheel.expandable_ops()]
    header = {
        "name": path.stem,
        "family": "mindspore-cpu-2",
        "framework": "MindSpore",
        "version": mindspore.__version__,
        "origin": f"the PyPI package mindspore {mindspore.__version__}, "
        "by resources/registries/generate/mindspore_cpu.py",
        "licence": "Apache-2.0",
    }
    write_registry(path, header, sorted(entries, key=lambda entry: entry["op"]))


if __name__ == "__main__":
    main()
