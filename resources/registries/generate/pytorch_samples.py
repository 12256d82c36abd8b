"""Finds real calls of each ATen overload, by watching PyTorch run the samples of its own op database."""

import contextlib
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map_only

MOST_DRAWN, MOST_KEPT = 24, 5


def has_kernel(op: Any, key: str) -> bool:
    """In C++. The overload's own method also counts decompositions in Python, which eager mode never runs."""
    return torch._C._dispatch_has_kernel_for_dispatch_key(op.name(), key)


def tensors_in(value: Any) -> list[torch.Tensor]:
    return [leaf for leaf in tree_leaves(value) if isinstance(leaf, torch.Tensor)]


@dataclass
class Call:
    arguments: dict[str, Any]
    dtype: torch.dtype  # that the sample was drawn for
    leaves: set[Any] = field(default_factory=set)  # the overloads that a composite comes down to

    def slots(self) -> list[str]:
        return [name for name, value in self.arguments.items() if tensors_in(value)]

    def operands(self) -> list[str]:
        return [
            name for name in self.slots() if tensors_in(self.arguments[name])[0].dtype == self.dtype and name != "index"
        ]

    def words(self) -> tuple[str, ...]:
        """A mode or an equation may lead to another kernel."""
        return tuple(value for value in self.arguments.values() if isinstance(value, str))

    def merit(self) -> tuple[bool | int, ...]:
        """A plain call shows most: an empty tensor skips the kernel, and one without dimensions promotes otherwise."""
        tensors = tensors_in(self.arguments)
        numbers = [value for value in self.arguments.values() if isinstance(value, (float, complex))]
        return (
            bool(self.operands()),
            self.dtype == torch.float32,
            all(tensor.numel() for tensor in tensors),
            self.arguments.get("dtype") is None,
            all(tensor.dim() for tensor in tensors),
            len(self.slots()),
            len(tensors) > 1,
            -len(self.operands()) if "target" in self.arguments else len(self.operands()),
            not numbers,
            all(tensor.numel() > 1 for tensor in tensors),
        )


class Watcher(TorchDispatchMode):
    """In inference mode it sees composites whole, as an export does. It then follows them down."""

    def __init__(self) -> None:
        super().__init__()
        self.calls: dict[Any, list[Call]] = defaultdict(list)
        self.inner_calls: dict[Any, list[Call]] = defaultdict(list)
        self.dtype = torch.float32
        self.open: list[Call] = []

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        named = dict(zip((argument.name for argument in op._schema.arguments), args, strict=False)) | (kwargs or {})
        if op.namespace != "aten" or any(tensor.layout != torch.strided for tensor in tensors_in(named)):
            return op(*args, **(kwargs or {}))
        call = Call(tree_map_only(torch.Tensor, torch.clone, named), self.dtype)
        self.open.append(call)
        try:
            result = NotImplemented
            if has_kernel(op, "CompositeImplicitAutograd") and not has_kernel(op, "CPU"):
                with self:
                    result = op._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args, **(kwargs or {}))
            if result is NotImplemented:
                result = op(*args, **(kwargs or {}))
                for outer in self.open[:-1]:
                    outer.leaves.add(op)
        finally:
            self.open.pop()
        (self.inner_calls if self.open else self.calls)[op].append(call)
        return result


def further_calls() -> Iterator[Callable[[], Any]]:
    """What models call, and the database does not."""
    aten, functional = torch.ops.aten, torch.nn.functional
    x, image, vector = torch.rand(4, 6), torch.rand(2, 4, 6, 6), torch.rand(4)
    rows, mask = torch.tensor([0, 2]), x > 0.5
    for layer in (torch.nn.LSTM(6, 6), torch.nn.GRU(6, 6), torch.nn.RNN(6, 6), torch.nn.LSTMCell(6, 6)):
        yield lambda layer=layer: layer(x)  # type: ignore[misc]
    yield lambda: (x[1:, 0], x[rows], x[rows, rows], x.type_as(x), x.detach(), x.to("cpu"), aten.alias(x))
    yield lambda: (aten.lift_fresh_copy(x), aten.detach_(x), aten._to_copy(x), aten.copy_(x.clone(), x))
    yield lambda: (aten.copy(x, x), aten.index_put_(x.clone(), [mask], x[mask]), aten.numpy_T(x), aten.item(x[0, 0]))
    yield lambda: (aten.mul.Scalar(x, 2), aten.add.Scalar(x, 2), aten.div.Scalar(x, 2), aten.sub.Scalar(x, 2))
    yield lambda: (x == 1, x != 1, x < 1, x <= 1, x > 1, x >= 1, x**2, 2**x, x % 2, 1 - x, x // 2, x.clamp(0, 1))
    yield lambda: (torch.where(mask, x, 0), torch.where(mask, 0, x), x.clamp_min(0), x.clamp_max(1), x.clip(0, 1))
    yield lambda: (functional.relu(x.clone(), True), functional.silu(x.clone(), True), functional.hardswish(x, True))
    yield lambda: (functional.hardtanh(x, inplace=True), functional.leaky_relu(x, inplace=True))
    yield lambda: (functional.hardsigmoid(x, True), functional.relu6(x, True), functional.dropout(x, 0.1, False, True))
    yield lambda: aten._native_batch_norm_legit_no_training(image, vector, vector, vector, vector, 0.1, 1e-5)
    yield lambda: functional.interpolate(image, scale_factor=2, mode="bicubic", antialias=True)


def integer_calls() -> Iterator[Callable[[], Any]]:
    x = torch.arange(6)
    yield lambda: (x & x, x | x, x ^ x, x & 1, x | 1, x << 1, x >> 1, x.clone().__iand__(x), x.clone().__ior__(x))


def run_database(watcher: Watcher) -> None:
    for info in op_db:
        dtypes = [dtype for dtype in (torch.float32, torch.int64, torch.complex64) if dtype in info.dtypes]
        if not dtypes:
            continue
        watcher.dtype = dtypes[0]
        torch.manual_seed(0)
        with contextlib.suppress(Exception):
            for sample in itertools.islice(info.sample_inputs("cpu", dtypes[0]), MOST_DRAWN):
                for function in filter(None, (info.op, info.inplace_variant)):
                    first = tree_map_only(torch.Tensor, torch.clone, sample.input)
                    with contextlib.suppress(Exception), watcher:
                        function(first, *sample.args, **sample.kwargs)


def sample_calls() -> dict[Any, list[Call]]:
    """For each overload a few calls whose tensors have the same roles, the plainest first."""
    watcher = Watcher()
    with torch.inference_mode():
        run_database(watcher)
        for watcher.dtype, runs in ((torch.float32, further_calls()), (torch.int64, integer_calls())):
            for run in runs:
                with watcher:
                    run()
    chosen = {}
    for op, calls in (watcher.inner_calls | watcher.calls).items():
        calls.sort(key=Call.merit, reverse=True)
        alike = [call for call in calls if call.merit()[:4] == calls[0].merit()[:4]]
        alike = [call for call in alike if call.operands() == calls[0].operands() and call.dtype == calls[0].dtype]
        if calls[0].operands():
            by_words = {call.words(): call for call in reversed(alike)}
            chosen[op] = alike[:: -(-len(alike) // MOST_KEPT)] + list(by_words.values())[:MOST_KEPT] * (
                len(by_words) > 1
            )
    return chosen
